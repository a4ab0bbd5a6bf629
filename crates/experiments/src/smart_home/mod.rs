//! The simulated home of the PBRE paper: a room with a lamp, a curtain and one inhabitant, and
//! three services that light it.
//!
//! A setting changes nothing but the light of its own step, so a run is a sequence of
//! [`Situation`]s, each with a reward for every [`Setting`].
//!
//! ```
//! use autex_experiments::smart_home::{STEPS_PER_DAY, Service};
//!
//! let service = Service::V3;
//! let day: Vec<_> = service.situations(0).take(STEPS_PER_DAY).collect();
//! let settings: Vec<_> = day.iter().map(|&now| service.best_setting(now)).collect();
//! assert!(day.iter().zip(&settings).all(|(now, &setting)| now.is_satisfied_by(setting)));
//! assert_eq!(service.dataset(&day, &settings)?.rows(), 288);
//! # Ok::<(), autex_pbre::Error>(())
//! ```

mod room;
mod service;

pub use room::{Curtain, Inhabitant, Setting, Situation};
pub use service::{STEPS_PER_DAY, Service};

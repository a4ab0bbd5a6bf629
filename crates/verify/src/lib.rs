//! Proves that a recurrent network follows an automaton on words of every length.
//!
//! [`prove`] searches for a [`Certificate`], and [`check`] accepts or rejects one. The two share
//! only the [`bounds`].
//!
//! ```
//! use autex_automata::{Moore, State};
//! use autex_models::{Model, ModelOptions};
//! use autex_verify::{Claim, Config, Outcome, prove};
//!
//! let path = "../../fixtures/networks/tomita2-gru.safetensors";
//! let mut model = Model::open(path, &ModelOptions::default())?;
//! // (10)*, with a sink as its last state.
//! let transitions = [2, 1, 0, 2, 2, 2].map(State).to_vec();
//! let claim = Claim::new(&Moore::from_table(2, transitions, vec![Some(1), Some(0), Some(0)])?);
//! assert!(matches!(prove(&mut model, &claim, &Config::default())?, Outcome::Proved(_)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod bounds;
mod certificate;
mod check;
mod claim;
pub mod confirm;
mod digest;
mod error;
mod search;

pub use certificate::{Certificate, Region};
pub use check::check;
pub use claim::Claim;
pub use error::{Flaw, Unsupported, VerifyError};
pub use search::{Config, Obstacle, Outcome, Partial, prove};

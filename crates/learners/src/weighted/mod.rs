//! Weighted automata from samples: first [`Draft`]s are read off a Hankel [`Table`], by a
//! [`Spectral`] fit for a regressor and by [`Clusters`] for a language model. A [`GradientFit`] then
//! improves them.

mod clusters;
mod draft;
mod gradient_fit;
mod spectral;
mod table;
mod target;

pub use clusters::Clusters;
pub use draft::{Draft, Tape};
pub use gradient_fit::GradientFit;
pub use spectral::Spectral;
pub use table::{Row, Table};
pub use target::Target;

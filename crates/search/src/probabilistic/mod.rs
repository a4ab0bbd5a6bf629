//! Probabilistic deterministic automata: [of a language model](Probabilistic), or
//! [of traces alone](Frequencies). Both merge states at rising prices, which gives a range of sizes.

mod frequencies;
mod language_model;
mod sizes;

pub use self::frequencies::{Frequencies, TraceLosses};
pub use self::language_model::Probabilistic;

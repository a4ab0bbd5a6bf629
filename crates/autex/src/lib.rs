//! Turns a trained neural network into an automaton, a grammar or a few rules.

mod automaton;
pub mod files;
pub mod model;
pub mod rules;

pub use automaton::{Automaton, AutomatonError, Difference, FileFormat, Machine, Output};

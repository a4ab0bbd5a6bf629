//! Turns a trained neural network into an automaton, a grammar or a few rules.

mod automaton;
mod extract;
pub mod files;
pub mod model;
pub mod rules;

pub use automaton::{Automaton, AutomatonError, Difference, FileFormat, Machine, Output};
pub use extract::{
    Exception, ExtractError, ExtractOptions, Extraction, Fact, Kind, LearnerKind, LengthPoint,
    OracleKind, Progress, Round, SizePoint, extract, extract_with_progress,
};

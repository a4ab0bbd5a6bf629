//! Turns a trained neural network into an automaton, a grammar or a few rules.

mod audit;
mod automaton;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod extract;
pub mod files;
mod html;
pub mod model;
mod picture;
mod reason;
mod repetition;
pub mod rules;
#[cfg(feature = "train")]
pub mod train;

pub use audit::{Audit, AuditError, AuditOptions, Violation, ViolationKind, audit};
pub use automaton::{Automaton, AutomatonError, Difference, FileFormat, Machine, Output};
pub use extract::{
    Exception, ExtractError, ExtractOptions, Extraction, Fact, Kind, LearnerKind, LengthPoint,
    OracleKind, Progress, Round, SizePoint, extract, extract_with_progress,
};
pub use html::HtmlReport;
pub use repetition::abbreviate;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

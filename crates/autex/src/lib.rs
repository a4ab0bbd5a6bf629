//! Turns a trained neural network into an automaton, a grammar or a few rules, and finds the
//! inputs on which it breaks its specification.
//!
//! ```
//! use autex::model::{Model, ModelOptions};
//! use autex::{AuditOptions, ExtractOptions, audit, extract};
//!
//! let path = "../../fixtures/networks/tomita3-gru.safetensors";
//! let mut model = Model::open(path, &ModelOptions::default())?;
//! let learned = extract(&mut model, &ExtractOptions::default())?.automaton;
//! assert_eq!(learned.states(), 5);
//!
//! // On long words, the network strays from what it has learned.
//! let found = audit(&mut model, &learned, &AuditOptions::default())?;
//! assert!(found.violations().all(|violation| violation.word.len() > 10));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`model`] opens checkpoints, programs and closures. [`extract()`], [`audit()`] and [`prove()`]
//! work on those, and [`rules`] on tables.

mod audit;
mod automaton;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod extract;
pub mod files;
mod html;
mod picture;
mod proof;
mod reason;
mod repetition;
pub mod rules;
#[cfg(feature = "train")]
pub mod train;

pub use audit::{
    Audit, AuditError, AuditOptions, Edit, Mistake, Nearest, Neighbour, Pattern, Verdict,
    Violation, ViolationKind, audit, audit_near, expectation,
};
pub use autex_models as model;
pub use autex_verify as verify;
pub use automaton::{Automaton, AutomatonError, Difference, FileFormat, Machine, Output};
pub use extract::{
    Exception, ExtractError, ExtractOptions, Extraction, Fact, Kind, LearnerKind, LengthPoint,
    OracleKind, Progress, Round, SizePoint, extract, extract_with_progress,
};
pub use html::HtmlReport;
pub use proof::{
    Proof, ProofVerdict, ProveError, ProveOptions, check_certificate, expectation_of, prove,
};
pub use repetition::abbreviate;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

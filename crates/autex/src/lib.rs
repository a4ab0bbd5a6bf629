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
//! work on those, [`learn()`] on [`Traces`], and [`rules`] on tables.

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod extract;
pub mod rules;
pub mod train;

pub use autex_automata::code::Language;
pub use autex_automata::formats::{Labelling, Labels, TraceOptions, Traces, files};
pub use autex_automata::{
    Automaton, AutomatonError, Comparison, Difference, FileFormat, Machine, Output, abbreviate,
};
pub use autex_models as model;
pub use autex_report::{HtmlReport, OutputFormat};
pub use autex_search as search;
pub use autex_search::{
    Config, Exception, ExtractError, ExtractOptions, Extraction, Fact, Heuristic, Kind,
    LearnerKind, LengthPoint, OracleKind, Progress, Round, SizePoint, Sketch, Stop, learn,
    learn_with_progress,
};
pub use autex_verify as verify;
pub use autex_verify::{
    Audit, AuditConfig, AuditError, AuditOptions, CertificateCheck, Edit, Mistake, Nearest,
    Neighbour, Pattern, Proof, ProofVerdict, ProveError, ProveOptions, Provisos, Verdict,
    Violation, ViolationKind, audit, audit_against, audit_near, check_certificate, prove,
};
pub use extract::{extract, extract_with_progress, holds_traces};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

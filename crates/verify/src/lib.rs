//! Finds the words on which a network breaks an automaton, or proves that there are none.
//!
//! [`audit()`] searches any model for violations. [`prove()`] covers words of every length: it
//! searches for a [`Certificate`], which [`check()`] accepts or rejects. Those two share only the
//! [`bounds`].
//!
//! ```
//! use autex_automata::Automaton;
//! use autex_models::{Model, ModelOptions};
//! use autex_verify::{ProofVerdict, ProveOptions, prove};
//!
//! let path = "../../fixtures/networks/tomita2-gru.safetensors";
//! let mut model = Model::open(path, &ModelOptions::default())?;
//! let pairs = Automaton::from_regex("(10)*", model.alphabet())?;
//! let proof = prove(&mut model, Some(&pairs), &ProveOptions::default())?;
//! assert_eq!(proof.verdict, ProofVerdict::Proved);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod audit;
pub mod bounds;
mod certificate;
mod check;
mod claim;
mod confirm;
mod coverage;
mod digest;
mod error;
mod mistake;
mod proof;
mod provisos;
mod search;
mod specification;

pub use audit::{
    Audit, AuditConfig, AuditError, AuditOptions, Beam, BreedingConfig, Cause, ClassError,
    ErrorRate, Example, Fault, LengthError, NearCounts, Nearest, Neighbour, Pattern, PatternConfig,
    Verdict, Violation, ViolationKind, WrongMove, audit, audit_against, audit_near,
};
pub use autex_automata as automata;
pub use autex_learners::Stop;
pub use autex_words::Edit;
pub use bounds::Runtimes;
pub use certificate::{Certificate, Region};
pub use claim::Claim;
pub use coverage::check;
pub use error::{Flaw, Unsupported, VerifyError};
pub use mistake::Mistake;
pub use proof::{
    CertificateCheck, Proof, ProofVerdict, ProveError, ProveOptions, check_certificate, prove,
};
pub use provisos::Provisos;
pub use search::{ClaimConfig, ClaimOutcome, Obstacle, Partial, prove as prove_claim};
pub use specification::{Labeller, Mismatch};

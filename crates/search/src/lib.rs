//! Finds the small automaton that a noisy model follows, and says how faithful it is.
//!
//! ```
//! use autex_search::{Closure, ExtractOptions, extract};
//!
//! // An even number of `a`, but for a slip on one long word.
//! let mut model = Closure::acceptor("ab".parse()?, |word| {
//!     let count = word.iter().filter(|symbol| symbol.0 == 0).count();
//!     count % 2 == 0 || (count, word.len()) == (17, 17)
//! });
//! let extraction = extract(&mut model, &ExtractOptions::default())?;
//! assert_eq!(extraction.automaton.states(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! One driver serves every kind of automaton. In each epoch it draws a training set, and lets each
//! proposer offer machines to a Pareto front, which keeps the best of each size on a validation
//! set. One rule stops it. Words that chose nothing then give the figures.
//!
//! Messages name an option by its field in [`ExtractOptions`], in backticks.

mod access;
mod auto;
mod closure;
mod config;
mod counter;
mod driver;
mod error;
mod extract;
mod extraction;
mod findings;
mod finite;
mod front;
mod given;
mod job;
mod journal;
mod options;
mod procedural;
mod thinning;
mod weighted;

pub use autex_automata as automata;
pub use autex_learners::Stop;
pub use closure::Closure;
pub use config::{Config, Heuristic};
pub use error::ExtractError;
pub use extract::{extract, extract_with_progress};
pub use extraction::{Exception, Extraction, Fact, LengthPoint, Round, SizePoint, Sketch};
pub use journal::Progress;
pub use options::{ExtractOptions, Kind, LearnerKind, OracleKind, UnknownName};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

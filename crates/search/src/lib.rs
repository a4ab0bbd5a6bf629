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
//! One driver serves every kind of automaton. In each epoch it draws validation and training words,
//! and lets each [`Proposer`] offer machines to a Pareto front, which keeps the best of each size.
//! One rule stops it. Only then does it open the test words, which give the figures.
//!
//! To add a source of machines, see [`Proposer`]. To add a kind of machine, see
//! [`kind::MachineKind`]. The settings are in [`config`].
//!
//! Messages name an option by its field in [`ExtractOptions`], in backticks.
//!
//! # Terms
//!
//! - A *slip* is a word on which the network departs from the language that it otherwise follows.
//! - *Ordinary words* are those that a kind draws to train, validate and test on. Counterexamples and
//!   pumped words, which are sought for their errors, are not among them.
//! - The *given words* are the user's. A machine's *own words* are walks through it with their near
//!   misses, and a language model's are those that it generates.
//! - The *guide* is a small machine through which words are drawn when a class is rare.
//! - A *nest* is a word with matched parts inside each other, such as u·aⁿ·v·bⁿ·w. Its depth is n.
//! - A *ladder* is a DFA that imitates a count up to some limit, with a *rung* of states for each value.
//! - The *control* of a counter automaton is its finite part, which reads each symbol together with the
//!   signs of the counters.

mod access;
pub mod additive;
mod answer;
mod auto;
mod baseline;
mod closure;
pub mod config;
pub mod counter;
mod details;
mod driver;
mod error;
mod exceptions;
mod extract;
mod extraction;
pub mod finite;
mod front;
mod grouping;
mod job;
mod journal;
pub mod kind;
mod measure;
mod measurement;
mod names;
mod options;
mod plan;
pub mod probabilistic;
pub mod procedural;
mod readable;
mod split;
pub mod traces;
pub mod weighted;

pub use autex_automata as automata;
pub use autex_learners::Stop;
pub use autex_words as words;
pub use closure::Closure;
pub use config::Config;
pub use details::{Details, Fact};
pub use error::ExtractError;
pub use exceptions::Exception;
pub use extract::{Extractor, extract, extract_with_progress};
pub use extraction::{Extraction, KindsTried, Sketch};
pub use front::SizePoint;
pub use job::Job;
pub use journal::{Progress, Round};
pub use kind::{Proposer, Search, Status};
pub use measurement::LengthPoint;
pub use names::{Heuristic, Kind, LearnerKind, OracleKind, UnknownName};
pub use options::ExtractOptions;
pub use traces::{learn, learn_with_progress};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

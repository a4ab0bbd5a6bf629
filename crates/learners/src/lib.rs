//! Active automata learning: a [`Learner`] asks a model about words and proposes an automaton, an
//! [`Oracle`] looks for a word on which the two differ, and [`Learning`] runs the loop.
//!
//! ```
//! use autex_learners::{Dfa, Learning, MooreLearner, Stop, Symbol, Ttt};
//!
//! // Any function of a word is a model, and a known automaton is an exact oracle.
//! let mut model = |word: &[Symbol]| word.iter().filter(|bit| bit.0 == 1).count() % 5 == 0;
//! let mut oracle = Dfa::explore(2, 0, |ones, bit| (ones + bit.0) % 5, |&ones| ones == 0);
//!
//! let outcome = Learning::new().run(&mut Ttt::new(2), &mut oracle, &mut model);
//! assert_eq!(outcome.stop, Stop::Converged);
//! assert_eq!(outcome.hypothesis.states(), 5);
//! ```

#[cfg(feature = "weighted")]
mod balle_mohri;
mod breakpoint;
mod cache;
#[cfg(feature = "cluster")]
pub mod cluster;
pub mod counter;
mod exhaustive;
mod finite_machine;
pub mod fit;
pub mod k_testable;
mod kearns_vazirani;
mod last_output;
mod learning;
mod lookahead;
mod lstar;
pub mod merging;
pub mod probabilistic;
mod roles;
#[cfg(feature = "weighted")]
pub mod scorecard;
pub mod spa;
mod teacher;
mod threads;
mod transducer;
mod truncating;
mod ttt;
#[cfg(feature = "weighted")]
pub mod weighted;

pub use autex_automata::{
    self as automata, Alphabet, BlackBox, Deadline, Dfa, Mealy, ModelError, Moore, Symbol, Word,
    Words,
};
#[cfg(feature = "weighted")]
pub use balle_mohri::BalleMohri;
pub use cache::{Answers, Cache};
pub use exhaustive::Exhaustive;
pub use finite_machine::FiniteMachine;
pub use kearns_vazirani::KearnsVazirani;
pub use last_output::LastOutput;
pub use learning::{Learning, Outcome, Round, Stop};
pub use lookahead::Lookahead;
pub use lstar::{LStar, RivestSchapire};
pub use roles::{Hypothesis, Learner, MooreLearner, Oracle};
pub use teacher::{Counterexample, Teacher};
pub use transducer::Transducer;
pub use truncating::Truncating;
pub use ttt::Ttt;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

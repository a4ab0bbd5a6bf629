//! Active automata learning.

mod balle_mohri;
mod learning;
mod roles;
pub mod spa;
mod teacher;

pub use autex_automata::{self as automata, BlackBox, Deadline, Dfa, ModelError, Moore, Symbol};
pub use balle_mohri::BalleMohri;
pub use learning::{Learning, Outcome, Round, Stop};
pub use roles::{Counterexample, Hypothesis, Learner, MooreLearner, Oracle};
pub use teacher::Teacher;

//! Finite, weighted and procedural automata, with their algorithms and file formats, and the two
//! traits through which learners see a model: [`BlackBox`] and [`WhiteBox`].
//!
//! ```
//! use autex_automata::{Alphabet, Dfa};
//!
//! let bits: Alphabet = "01".parse()?;
//! let multiple_of = |n| Dfa::explore(2, 0, |rest, bit| (2 * rest + bit.0) % n, |&rest| rest == 0);
//!
//! let both = multiple_of(2).product(&multiple_of(3), |a, b| a & b)?;
//! assert_eq!(both.minimise(), multiple_of(6).minimise());
//!
//! let witness = both.difference(&multiple_of(3))?.expect("3 is odd");
//! assert_eq!(bits.format(&witness), "11");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alphabet;
mod automaton;
pub mod code;
pub mod counter;
mod deadline;
pub mod formats;
mod function;
mod mealy;
mod meter;
mod model;
mod moore;
mod pdfa;
#[cfg(feature = "picture")]
pub mod picture;
mod repetition;
pub mod scorecard;
pub mod spa;
mod symbol_set;
mod task;
#[cfg(feature = "weighted")]
mod wfa;
mod word;
mod word_model;

pub use alphabet::{Alphabet, AlphabetError};
pub use automaton::{
    Automaton, AutomatonError, Difference, FileFormat, Machine, Output, OverClasses,
};
pub use counter::Comparison;
pub use deadline::Deadline;
pub use function::WordFunction;
pub use mealy::{Mealy, NamedMealy};
pub use meter::{Allowance, Meter};
pub use model::{BlackBox, ModelError, WhiteBox};
pub use moore::{Class, Dfa, Label, Moore, NamedMoore, State, TableError};
#[cfg(feature = "weighted")]
pub use nalgebra;
pub use pdfa::{Move, Pdfa, Probability};
pub use repetition::{Repetition, abbreviate};
pub use symbol_set::SymbolSet;
pub use task::{Task, UnknownTask};
#[cfg(feature = "weighted")]
pub use wfa::Wfa;
pub use word::{Symbol, Word, Words};
pub use word_model::{ModelReading, Predictor, View, WordModel};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

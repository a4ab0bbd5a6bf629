//! Equivalence oracles, which look for words on which a model and an automaton differ.
//!
//! For DFAs and Moore machines, [`Testing`] and [`KnownWords`] need only a black box, while
//! `Abstraction` and [`Novelty`] read a white box's states. [`Combined`] joins them. The other
//! kinds of automaton have their oracles in `weighted` and [`procedural`].
//!
//! ```
//! use autex_oracles::learners::{Learning, MooreLearner, Symbol, Ttt};
//! use autex_oracles::{Combined, Testing};
//!
//! // Only a long run of one symbol shows that this model is not constant.
//! let mut model = |word: &[Symbol]| word.windows(30).any(|run| run == [Symbol(1); 30]);
//! let mut oracle =
//!     Combined::in_turns().with(Testing::random(2, 0..=20, 0)).with(Testing::pumping(2, 100, 0));
//!
//! let outcome = Learning::new().run(&mut Ttt::new(2), &mut oracle, &mut model);
//! assert_eq!(outcome.hypothesis.states(), 31);
//! ```

#[cfg(feature = "abstraction")]
mod abstraction;
pub mod baselines;
mod combined;
mod conformance;
mod known;
mod mealy;
mod novelty;
pub mod procedural;
mod testing;
mod visits;
#[cfg(feature = "weighted")]
pub mod weighted;

#[cfg(feature = "abstraction")]
pub use abstraction::Abstraction;
pub use autex_learners::{self as learners, automata};
pub use combined::Combined;
pub use conformance::{WMethod, WpMethod};
pub use known::KnownWords;
pub use mealy::MealyTesting;
pub use novelty::Novelty;
pub use testing::Testing;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

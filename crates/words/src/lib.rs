//! Makes and keeps words, for every search that asks a model about them.
//!
//! ```
//! use autex_words::{Counting, Sample, Sampler, Symbol};
//! use autex_words::automata::Moore;
//!
//! // Labels random words by a function, and measures a machine on them.
//! let mut model = |word: &[Symbol]| u32::from(word.len() % 2 == 0);
//! let words = Sampler::new(2, 0).random(100, 10..=10);
//! let mut sample = Sample::default();
//! sample.ask(&words, Counting::EveryPrefix, &mut model)?;
//! assert_eq!(sample.agreement(&Moore::constant(2, 1)).accuracy(), 0.5);
//! # Ok::<(), autex_words::automata::ModelError>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | enumerate | [`all_words`], [`shortest_words`] |
//! | draw at random, or through an automaton | [`Sampler`], [`CounterWalks`], [`lengths`] |
//! | edit, splice and pump | [`Sampler`], [`near_misses`], [`Edit`], [`Pump`] |
//! | find rare words | [`RareSearch`] on a [`Breeder`], or a [`Survey`] where the model gives verdicts alone |
//! | shrink | [`Shrinker`] |
//! | keep a model's answers | [`Sample`] |
//! | group like symbols | [`SymbolClasses`] |

mod agreement;
mod brackets;
mod breeder;
mod counter_walks;
mod edit;
mod enumeration;
pub mod lengths;
mod pace;
mod pump;
mod rare;
mod sample;
mod sampler;
mod shrinker;
mod survey;
mod symbol_classes;

pub use agreement::{Agreement, ClassMachine, wilson_interval};
pub use autex_automata::{self as automata, Symbol, Word, Words};
pub use brackets::near_misses;
pub use breeder::{Breeder, BreederConfig};
pub use counter_walks::CounterWalks;
pub use edit::Edit;
pub use enumeration::{all_words, completion, count_words, shortest_words};
pub use pace::Pace;
pub use pump::Pump;
pub use rare::{Landscape, RareSearch, squared_distance};
pub use sample::{Counting, Sample, Trace};
pub use sampler::Sampler;
pub use shrinker::Shrinker;
pub use survey::Survey;
pub use symbol_classes::SymbolClasses;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

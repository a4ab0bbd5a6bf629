//! A trained network, a program or a closure as a [`Model`]: with the names of its symbols and the
//! meaning of its outputs.
//!
//! ```
//! use autex_automata::BlackBox;
//! use autex_models::{Model, ModelOptions};
//!
//! let path = "../../fixtures/networks/tomita4-gru.safetensors";
//! let mut model = Model::open(path, &ModelOptions::default())?;
//! let three_zeros = model.alphabet().parse("10001")?;
//! assert_eq!(model.classifier()?.answer_one(&three_zeros)?, 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assembly;
mod basis;
mod check;
mod description;
mod error;
mod feeding;
mod forks;
mod forward;
mod forward_half;
mod function;
mod language_model;
mod metadata;
mod metered;
mod model;
mod open;
mod options;
mod outputs;
mod padding;
mod probes;
mod program;
mod questions;
mod reading;
mod replay;
mod retrained;
mod runnable;
mod selection;
mod symbols;
mod task;
mod threshold;
mod ties;
mod together;
mod unsettled;
mod vectors;
mod vocabulary;
mod word_model;

pub use autex_automata::{self as automata, Task};
pub use autex_checkpoints::{Assumption, Fallback};
pub use autex_neural::{Classifier, RawModel, Regressor, Stepper};
pub use basis::Basis;
pub use check::Check;
pub use description::Description;
pub use error::OpenError;
pub use feeding::Side;
pub use forward::forward_over_rows;
pub use language_model::{LanguageModel, Scores};
pub use model::Model;
pub use open::is_checkpoint;
pub use options::{Answer, BadAnswer, ModelOptions};
pub use outputs::are_probabilities;
pub use program::end_programs;
pub use questions::question;
pub use unsettled::Unsettled;
pub use vectors::Vectors;
pub use vocabulary::{parse_vocabulary, read_vocabulary};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

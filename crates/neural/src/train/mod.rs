//! Training of acceptors, classifiers, regressors and language models over words, from nothing
//! ([`recurrent`]) or from a network ([`Origin`]). It runs on our own kernels.
//!
//! The feature `train` adds libtorch. That is a second [`Backend`], and it trains classifiers (`mlp`)
//! and Q-networks (`dqn`) over rows of numbers.
//!
//! Every random choice is drawn from the seed, never from libtorch's global generator, and
//! libtorch is kept to one thread. So on a CPU one seed gives one network, whatever trains beside it.
//!
//! ```
//! use autex_automata::Dfa;
//! use autex_neural::train::{Examples, Schedule, Shape, recurrent, representative_words};
//!
//! let ends_in_one = Dfa::explore(2, false, |_, bit| bit.0 == 1, |&last| last);
//! let examples = |count, seed| {
//!     Examples::prefixes(&ends_in_one, representative_words(&ends_in_one, count, 1..=10, seed)?)
//! };
//! let (shape, schedule) = (Shape::default(), Schedule::default());
//! let trained = recurrent(&examples(500, 0)?, &examples(100, 1)?, &shape, &schedule, |_| {})?;
//! assert_eq!(trained.outcome.validation.accuracy, Some(1.0));
//! let file: Vec<u8> = trained.to_safetensors(&"01".parse()?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod examples;
mod file;
mod fit;
mod fused;
#[cfg(feature = "train")]
mod libtorch;
mod objective;
mod recurrent;
mod resume;
mod sample;
mod tensors;
mod word_set;

use std::fmt::Display;
use std::ops::RangeInclusive;

pub use examples::Examples;
pub use fit::{Backend, Epoch, Outcome, Schedule, Score, Stop};
#[cfg(feature = "train")]
pub use libtorch::{DqnOptions, DqnProgress, Environment, TrainedRows, dqn, mlp};
pub use recurrent::{Shape, Trained, recurrent};
pub use resume::Origin;
pub use sample::representative_words;

use crate::weights::WeightsError;

/// Why no network was trained.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TrainError {
    /// The examples or the options cannot be used.
    #[error("{0}")]
    Input(String),
    /// The loss or a weight is no longer a finite number.
    #[error("training diverged; lower the learning rate")]
    Diverged,
    /// libtorch failed.
    #[error("libtorch failed: {0}")]
    Torch(String),
}

impl From<WeightsError> for TrainError {
    fn from(error: WeightsError) -> Self {
        match error {
            WeightsError::NotFinite(_) => Self::Diverged,
            _ => Self::Input(error.to_string()),
        }
    }
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), TrainError> {
    if holds { Ok(()) } else { Err(TrainError::Input(fault())) }
}

fn require_within<T: PartialOrd + Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), TrainError> {
    let (least, most) = (range.start(), range.end());
    require(range.contains(&value), || format!("{name} must be {least} to {most}, but is {value}"))
}

//! Why there is no model.

use autex_automata::{AlphabetError, ModelError};
use autex_neural::checkpoint::LoadError;
use autex_neural::weights::WeightsError;

use crate::files::FileError;

/// Why there is no model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// One of the other faults, with the name of the file that has it.
    #[error(transparent)]
    File(#[from] FileError),
    /// The checkpoint holds no network that can be run.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The weights do not fit together.
    #[error(transparent)]
    Weights(#[from] WeightsError),
    /// The alphabet is none.
    #[error(transparent)]
    Alphabet(#[from] AlphabetError),
    /// The model failed on the first words that it was asked.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The model's outputs are not those of its [`Check`](super::Check).
    #[error("{0}")]
    Mismatch(String),
    /// The options do not suit the model.
    #[error("{0}")]
    Options(String),
}

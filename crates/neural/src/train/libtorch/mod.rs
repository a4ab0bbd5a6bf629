//! What libtorch trains: networks over rows of numbers, and those over words where it is chosen.

mod autograd;
mod dqn;
mod rows;
mod stack;
mod words;

pub use dqn::{DqnOptions, DqnProgress, Environment, dqn};
pub use rows::{TrainedRows, mlp};
pub(super) use words::fit_words;

use super::TrainError;

impl From<tch::TchError> for TrainError {
    fn from(error: tch::TchError) -> Self {
        Self::Torch(error.to_string())
    }
}

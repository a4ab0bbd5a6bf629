//! A saved network as the model behind a table.

use std::path::Path;

use autex_checkpoints::{Checkpoint, Conventions, Format};

use super::encoding::Scaling;
use crate::files::FileError;

/// What a checkpoint cannot say about its inputs and outputs.
///
/// What is left open here must be settled by the table's column of the network's own decisions, or
/// by [`assumes_usual`](Self::assumes_usual). Otherwise the network is refused.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NetworkOptions {
    /// How numbers are scaled.
    pub scaling: Scaling,
    /// For a text column, its categories in the order of its one-hot inputs. The usual ones are
    /// those in the table, in alphabetical order.
    pub categories: Vec<(String, Vec<String>)>,
    /// Each target with its states, in the order of the outputs. By default there is one target,
    /// `decision`, whose states are the numbers of the outputs.
    pub actuators: Vec<(String, Vec<String>)>,
    /// If the outputs are quantities and no scores, a name for each.
    pub quantities: Vec<String>,
    /// Above this, a single output means the second state. It is 0.5 after a sigmoid. Otherwise
    /// the usual one is 0.5 if the output is from 0 to 1 in every row, and else 0.
    pub threshold: Option<f64>,
    /// Whether a recurrent network starts anew in each row. Usually it carries its state on.
    pub independent_rows: bool,
    /// Answers to what the file leaves open, such as `("activation", "tanh")`.
    pub conventions: Vec<(String, String)>,
    /// Whether each question that nothing else answers has its usual answer.
    pub assumes_usual: bool,
}

/// An MLP, a recurrent Q-network or an ONNX graph over the rows of a table.
pub struct Network {
    /// The file's name, for messages.
    pub(super) name: String,
    pub(super) checkpoint: Checkpoint,
    pub(super) options: NetworkOptions,
    /// The answers of the user and of the file's metadata.
    pub(super) conventions: Conventions,
    /// Whether the file says that it is run in the usual way, as those of `autex train` do.
    is_for_autex: bool,
}

impl Network {
    /// Reads a checkpoint, without running any code from it. How it is run is settled once it
    /// [meets a table](super::extract_from_table).
    pub fn open(path: &Path, options: NetworkOptions) -> Result<Self, FileError> {
        let checkpoint = Checkpoint::open(path).map_err(|error| FileError::new(path, error))?;
        let is_for_autex =
            checkpoint.format() == Format::Safetensors && checkpoint.metadata("task").is_some();
        // The reader itself takes the activation.
        let is_answer = |key: &str| key != "activation" && crate::model::question(key).is_some();
        let stored =
            checkpoint.all_metadata().iter().filter(|(key, _)| is_for_autex && is_answer(key));
        let stored = stored.map(|(key, value)| (key.clone(), value.clone()));
        let mut conventions = Conventions::from_iter(stored.chain(options.conventions.clone()));
        if is_for_autex || options.assumes_usual {
            conventions = conventions.usual();
        }
        checkpoint.rows(&mut conventions.clone()).map_err(|error| FileError::new(path, error))?;
        let name = path.file_name().unwrap_or_default().display().to_string();
        Ok(Self { name, checkpoint, options, conventions, is_for_autex })
    }

    pub(super) fn assumes_usual(&self) -> bool {
        self.is_for_autex || self.options.assumes_usual
    }

    /// Whether the user has said anything about how it is run.
    pub(super) fn has_word(&self) -> bool {
        let options = &self.options;
        options.assumes_usual
            || options.independent_rows
            || options.threshold.is_some()
            || options.scaling != Scaling::Unstated
            || !options.categories.is_empty()
            || !options.conventions.is_empty()
    }
}

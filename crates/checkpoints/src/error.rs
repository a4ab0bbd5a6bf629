//! Why a file gave no network.

use std::fmt::Display;

use autex_neural::weights::WeightsError;

/// Why a file gave no network. The message does not name the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file is no checkpoint.
    #[error("this is not a safetensors, torch.save or ONNX file, nor one of Keras")]
    UnknownFormat,
    /// The file is cut short or corrupt.
    #[error("the file is truncated or damaged: {0}; save or copy it again")]
    Damaged(String),
    /// The file is past a limit of size or nesting.
    #[error("{0}, which is the limit")]
    Limit(String),
    /// A tensor belongs to no layer.
    #[error(
        "tensor {name} of shape {shape:?} fits nowhere in the network, which is read as an \
         embedding, recurrent layers or a transformer's blocks, and a head"
    )]
    #[non_exhaustive]
    Misplaced {
        /// Its name in the file.
        name: String,
        /// Its shape.
        shape: Vec<usize>,
    },
    /// The head is wider than the top layer. The convention `pooling=all-layers` may explain it.
    #[error("tensor {0} reads more values than the top layer gives")]
    WideHead(String),
    /// The network has these heads, and the convention `head` names none.
    #[error("the network has several heads: {}", .0.join(", "))]
    Heads(Vec<String>),
    /// A tensor is missing, misshapen or not finite.
    #[error("tensor {name} {fault}")]
    #[non_exhaustive]
    Tensor {
        /// Its name in the file.
        name: String,
        /// What is wrong with it.
        fault: String,
    },
    /// The file holds a model that autex cannot run itself.
    #[error("{0}")]
    Unsupported(String),
    /// The model does not read symbols.
    #[error("{0}, so it reads real-valued inputs, and an automaton needs symbols")]
    RealValued(String),
    /// A convention was given a value that it cannot have.
    #[error("{0}")]
    Convention(String),
    /// The layers do not fit together.
    #[error(transparent)]
    Weights(#[from] WeightsError),
}

impl LoadError {
    pub(super) fn damaged(cause: impl Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    pub(super) fn saved_model() -> Self {
        let command = super::export::SAVED_MODEL;
        Self::Unsupported(format!(
            "this is a TensorFlow SavedModel; save the model as .keras, or convert its folder with `{command}`"
        ))
    }

    pub(super) fn diverged(name: &str, value: f32) -> Self {
        let advice = "as when training has diverged; use an earlier checkpoint";
        Self::tensor(name, format!("holds {value}, {advice}"))
    }

    pub(super) fn tensor(name: &str, fault: impl Display) -> Self {
        Self::Tensor { name: name.escape_debug().to_string(), fault: fault.to_string() }
    }
}

//! What the class and the attributes of a pickled module say about it.

use super::pickle::{Id, Pickle};
use crate::checkpoint::state_dict::Kind;
use crate::weights::{Activation, Cell};

/// The name of a module's class, if it is one of PyTorch's own.
pub(super) fn torch_class<'a>(pickle: &Pickle<'a>, module: Id) -> Option<&'a str> {
    let ((package, class), _) = pickle.call(module)?;
    package.trim_start_matches("__torch__.").starts_with("torch.nn.modules.").then_some(class)
}

pub(super) fn kind(pickle: &Pickle, module: Id, attributes: Id) -> Kind {
    let attribute = |name| pickle.get(attributes, name);
    let text = |name| attribute(name).and_then(|id| pickle.text(id));
    let number = |name| attribute(name).and_then(|id| pickle.number(id)).map(|x| x as f32);
    let Some(class) = torch_class(pickle, module) else { return Kind::Inert };
    Kind::Activation(match class {
        "Embedding" if number("max_norm").is_none() => {
            let padding = attribute("padding_idx").and_then(|id| pickle.size(id));
            return Kind::Embedding { padding };
        }
        "Linear" => return Kind::Linear,
        "RNN" | "RNNCell" => {
            return Kind::Recurrent(match text("nonlinearity").or(text("mode")) {
                Some("tanh" | "RNN_TANH") => Some(Cell::Tanh),
                Some("relu" | "RNN_RELU") => Some(Cell::Relu),
                _ => None,
            });
        }
        "GRU" | "GRUCell" | "LSTM" | "LSTMCell" => return Kind::Recurrent(None),
        "LayerNorm" | "BatchNorm1d" if number("elementwise_affine") != Some(0.0) => {
            return Kind::Norm { epsilon: number("eps").unwrap_or(1e-5) };
        }
        "ReLU" => Activation::Relu,
        "LeakyReLU" => Activation::LeakyRelu(number("negative_slope").unwrap_or(0.01)),
        "ELU" => Activation::Elu(number("alpha").unwrap_or(1.0)),
        "Tanh" => Activation::Tanh,
        "Sigmoid" => Activation::Sigmoid,
        "GELU" if text("approximate") == Some("tanh") => Activation::GeluTanh,
        "GELU" => Activation::Gelu,
        "SiLU" => Activation::Silu,
        "Softplus" if number("beta").is_none_or(|beta| beta == 1.0) => Activation::Softplus,
        "Softmax" => Activation::Softmax,
        "LogSoftmax" => Activation::LogSoftmax,
        "Module" | "Sequential" | "Identity" | "Flatten" => return Kind::Inert,
        _ if ["Dropout", "Loss", "List", "Dict"].iter().any(|part| class.contains(part)) => {
            return Kind::Inert;
        }
        _ => return Kind::Unsupported(class.chars().take(80).collect()),
    })
}

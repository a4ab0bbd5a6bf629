//! What the class and the attributes of a pickled module say about it.

use super::pickle::{Id, Pickle};
use crate::checkpoint::state_dict::Kind;
use crate::weights::{Activation, Cell, Reduction, Window};

/// The name of a module's class, if it is one of PyTorch's own.
pub(super) fn torch_class<'a>(pickle: &Pickle<'a>, module: Id) -> Option<&'a str> {
    let ((package, class), _) = pickle.call(module)?;
    package.trim_start_matches("__torch__.").starts_with("torch.nn.modules.").then_some(class)
}

pub(super) fn kind(pickle: &Pickle, module: Id, attributes: Id, has_members: bool) -> Kind {
    let attribute = |name| pickle.get(attributes, name);
    let text = |name| attribute(name).and_then(|id| pickle.text(id));
    let number = |name| attribute(name).and_then(|id| pickle.number(id)).map(|x| x as f32);
    // A size along one axis is a number, or a tuple of one.
    let size =
        |name| attribute(name).and_then(|id| pickle.size(*pickle.items(id).first().unwrap_or(&id)));
    let window = || {
        let is_same = text("padding") == Some("same");
        Some(Window {
            size: size("kernel_size")?,
            stride: size("stride")?,
            dilation: size("dilation").unwrap_or(1),
            margins: (!is_same).then(|| [size("padding").unwrap_or(0); 2]),
        })
    };
    let named = |class: &str| class.chars().take(80).collect();
    let Some(class) = torch_class(pickle, module) else {
        let class = pickle.call(module).map_or("", |((_, class), _)| class);
        return if has_members { Kind::Container } else { Kind::Unknown(named(class)) };
    };
    Kind::Activation(match class {
        "Embedding" if number("max_norm").is_none() => {
            let padding = attribute("padding_idx").and_then(|id| pickle.size(id));
            return Kind::Embedding { padding };
        }
        "Linear" => return Kind::Linear,
        "Conv1d" if text("padding_mode").is_none_or(|mode| mode == "zeros") => {
            return Kind::Convolution(window().map(|window| (window, size("groups").unwrap_or(1))));
        }
        "MaxPool1d" | "AvgPool1d" if number("ceil_mode") == Some(0.0) => {
            let reduction = match number("count_include_pad") {
                None => Reduction::Max,
                Some(0.0) => Reduction::Mean,
                Some(_) => Reduction::MeanWithMargins,
            };
            let unsupported = || Kind::Unsupported(class.into());
            return window().map_or_else(unsupported, |window| Kind::Pool(window, reduction));
        }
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
        "SELU" => Activation::Selu,
        "Mish" => Activation::Mish,
        "Softsign" => Activation::Softsign,
        "Hardsigmoid" => Activation::HardSigmoid(1.0 / 6.0),
        "Softplus" if number("beta").is_none_or(|beta| beta == 1.0) => Activation::Softplus,
        "Softmax" => Activation::Softmax,
        "LogSoftmax" => Activation::LogSoftmax,
        "Module" => return Kind::Container,
        "Sequential" | "Identity" | "Flatten" => return Kind::Inert,
        _ if ["Dropout", "Loss", "List", "Dict"].iter().any(|part| class.contains(part)) => {
            return Kind::Inert;
        }
        _ => return Kind::Unsupported(named(class)),
    })
}

//! What the class and the attributes of a pickled module say about it.

use super::attributes::{foreign_hook, unknown};
use super::pickle::{Id, Pickle, Value};
use crate::discovery::{EPSILONS, SLOPES};
use crate::state_dict::Kind;
use autex_neural::weights::{Activation, Cell, Reduction, Window};

/// Where the values of a position lie in the tensor that a `Sequential` hands on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// Only code knows.
    Unknown,
    /// Along the last axis, as after a linear layer.
    Last,
    /// Along the axis before the positions, as after a convolution.
    Channels,
}

/// A module in a pickle.
pub(super) struct Pickled<'a> {
    pub(super) pickle: &'a Pickle<'a>,
    pub(super) id: Id,
    pub(super) attributes: Id,
}

/// Whether `torch.jit.save` wrote the object. Its tensors and modules are then plain attributes,
/// and its constants, such as a slope, are in its code.
pub(super) fn is_scripted(pickle: &Pickle, id: Id) -> bool {
    pickle.call(id).is_some_and(|((package, _), _)| package.starts_with("__torch__"))
}

impl<'a> Pickled<'a> {
    /// The name of its class, if that is one of PyTorch's own.
    pub(super) fn torch_class(&self) -> Option<&'a str> {
        let ((package, class), _) = self.pickle.call(self.id)?;
        package.trim_start_matches("__torch__.").starts_with("torch.nn.modules.").then_some(class)
    }

    pub(super) fn class(&self) -> String {
        let class = self.pickle.call(self.id).map_or("", |((_, class), _)| class);
        class.chars().take(80).collect()
    }

    /// What it does to an input that has this `layout`, which becomes that of its output.
    pub(super) fn kind(&self, has_members: bool, layout: &mut Layout) -> Kind {
        let given = std::mem::replace(layout, Layout::Unknown);
        if let Some(hook) = foreign_hook(self.pickle, self.attributes) {
            return Kind::Unsupported(format!(
                "has the forward hook {:.80}, whose code is not in the file; remove the hook \
                 before saving, or export the network to ONNX",
                hook.escape_debug().to_string()
            ));
        }
        // An instance may be given a `forward` in place of that of its class.
        if self.attribute("forward").is_some() {
            return self.unsupported(" with a `forward` of its own");
        }
        let Some(class) = self.torch_class() else {
            return if has_members { Kind::Container } else { Kind::Unknown(self.class()) };
        };
        let unknown = unknown(self.pickle, class, self.attributes).filter(|_| !self.is_scripted());
        if let Some(name) = unknown {
            let name = name.escape_debug().to_string();
            return self.unsupported(&format!(" with the attribute `{name:.80}`"));
        }
        let needed = match class {
            "Linear" | "LayerNorm" | "RNN" | "GRU" | "LSTM" => Layout::Last,
            "Conv1d" | "MaxPool1d" | "AvgPool1d" => Layout::Channels,
            _ => given,
        };
        if given != Layout::Unknown && given != needed {
            return self.unsupported(" that takes the positions for the values of one");
        }
        *layout = match class {
            "Embedding" => Layout::Last,
            "Flatten" | "Module" => Layout::Unknown,
            _ => needed,
        };
        self.of_class(class, given).unwrap_or_else(|key| match key {
            "" => self.unsupported(""),
            _ => self.unsupported(&format!(" with this `{key}`")),
        })
    }

    /// The error is the attribute whose value we cannot follow, or empty for the class itself.
    fn of_class(&self, class: &str, layout: Layout) -> Result<Kind, &'static str> {
        let need = |key, is_met: bool| is_met.then_some(()).ok_or(key);
        let need_unset = |key| {
            let value = self.attribute(key).map(|id| self.pickle.value(id));
            need(key, matches!(value, None | Some(Value::None | Value::Int(0))))
        };
        let need_set = |key| need(key, self.attribute(key).is_none() || need_unset(key).is_err());
        Ok(Kind::Activation(match class {
            "Embedding" => {
                need_unset("max_norm")?;
                let padding = self.attribute("padding_idx").and_then(|id| self.pickle.size(id));
                return Ok(Kind::Embedding { padding });
            }
            "Linear" | "NonDynamicallyQuantizableLinear" | "_LinearWithBias" => {
                return Ok(Kind::Linear);
            }
            "MultiheadAttention" => {
                need_unset("add_zero_attn")?;
                return Ok(Kind::Attention { heads: self.size("num_heads") });
            }
            "TransformerEncoderLayer" => {
                let function = self.attribute("activation").and_then(|id| self.pickle.global(id));
                let activation = match function {
                    Some(("torch.nn.functional", "relu")) => Some(Activation::Relu),
                    Some(("torch.nn.functional" | "torch._C._nn", "gelu")) => {
                        Some(Activation::Gelu)
                    }
                    _ => None,
                };
                let is_norm_first = self.size("norm_first").map(|flag| flag != 0);
                return Ok(Kind::EncoderLayer { is_norm_first, activation });
            }
            "Conv1d" => {
                need("padding_mode", self.text("padding_mode").is_none_or(|mode| mode == "zeros"))?;
                need_unset("transposed")?;
                let groups = self.size("groups").unwrap_or(1);
                return Ok(Kind::Convolution(self.window().map(|window| (window, groups))));
            }
            "MaxPool1d" | "AvgPool1d" => {
                need_unset("ceil_mode")?;
                need_unset("return_indices")?;
                let reduction = match class {
                    "MaxPool1d" => Reduction::Max,
                    _ if need_set("count_include_pad").is_ok() => Reduction::MeanWithMargins,
                    _ => Reduction::Mean,
                };
                return Ok(Kind::Pool(self.window().ok_or("")?, reduction));
            }
            "RNN" | "RNNCell" => {
                // An `RNN` goes by its mode, and only a cell by the name that it was given.
                return Ok(Kind::Recurrent(
                    match self.text("mode").or(self.text("nonlinearity")) {
                        Some("tanh" | "RNN_TANH") => Some(Cell::Tanh),
                        Some("relu" | "RNN_RELU") => Some(Cell::Relu),
                        Some(_) => return Err("nonlinearity"),
                        None => None,
                    },
                ));
            }
            "GRU" | "GRUCell" | "LSTM" | "LSTMCell" => return Ok(Kind::Recurrent(None)),
            "LayerNorm" | "BatchNorm1d" => {
                need_set("elementwise_affine")?;
                need_set("track_running_stats")?;
                let axes = self.attribute("normalized_shape").map(|id| self.axes(id));
                need("normalized_shape", axes.is_none_or(|axes| axes == 1))?;
                return self
                    .with("eps", "norm-epsilon", &EPSILONS, |epsilon| Kind::Norm { epsilon });
            }
            "ReLU" => {
                need_unset("threshold")?;
                need_unset("value")?;
                Activation::Relu
            }
            "LeakyReLU" => {
                let kind = |slope| Kind::Activation(Activation::LeakyRelu(slope));
                return self.with("negative_slope", "negative-slope", &SLOPES, kind);
            }
            "ELU" => {
                let kind = |alpha| Kind::Activation(Activation::Elu(alpha));
                return self.with("alpha", "elu-alpha", &[("1", 1.0)], kind);
            }
            "GELU" => match self.text("approximate") {
                None if self.is_scripted() => {
                    let forms = [("exact", Activation::Gelu), ("tanh", Activation::GeluTanh)];
                    let answers = forms.map(|(name, form)| (name, Kind::Activation(form)));
                    return Ok(Kind::Open { question: "gelu", answers: answers.into() });
                }
                None | Some("none") => Activation::Gelu,
                Some("tanh") => Activation::GeluTanh,
                Some(_) => return Err("approximate"),
            },
            "Softplus" => {
                // From 20 on, the function is the identity to within the precision of an f32.
                need("threshold", self.number("threshold").is_none_or(|from| from >= 20.0))?;
                need("beta", self.number("beta").is_none_or(|beta| beta == 1.0))?;
                let kind = |_| Kind::Activation(Activation::Softplus);
                return self.with("beta", "softplus-beta", &[("1", 1.0)], kind);
            }
            "Softmax" => return Ok(self.softmax(Activation::Softmax, layout)),
            "LogSoftmax" => return Ok(self.softmax(Activation::LogSoftmax, layout)),
            "Tanh" => Activation::Tanh,
            "Sigmoid" => Activation::Sigmoid,
            "SiLU" => Activation::Silu,
            "SELU" => Activation::Selu,
            "Mish" => Activation::Mish,
            "Softsign" => Activation::Softsign,
            "Hardsigmoid" => Activation::HardSigmoid(1.0 / 6.0),
            "Module" | "TransformerEncoder" => return Ok(Kind::Container),
            "Sequential" | "Identity" | "Flatten" => return Ok(Kind::Inert),
            _ if ["Dropout", "Loss", "List", "Dict"].iter().any(|part| class.contains(part)) => {
                return Ok(Kind::Inert);
            }
            _ => return Err(""),
        }))
    }

    /// The `kind` that the number under `key` makes. Of TorchScript, it is a `question`.
    fn with(
        &self,
        key: &'static str,
        question: &'static str,
        usual: &[(&'static str, f32)],
        kind: impl Fn(f32) -> Kind,
    ) -> Result<Kind, &'static str> {
        if self.attribute(key).is_some() || !self.is_scripted() {
            return self.number(key).map(kind).ok_or(key);
        }
        let answers = usual.iter().map(|&(name, value)| (name, kind(value)));
        let other = ("other", self.unsupported(&format!(" with another `{key}`")));
        Ok(Kind::Open { question, answers: answers.chain([other]).collect() })
    }

    /// Ours runs over the values of one position. Whether `dim` names their axis can depend on how
    /// many axes the input has, which only code knows.
    fn softmax(&self, activation: Activation, layout: Layout) -> Kind {
        let over_values = Kind::Activation(activation);
        let over_others = self.unsupported(" whose `dim` is that of the positions or the batch");
        match (layout, self.number("dim").map(|dim| dim as i32)) {
            (Layout::Last, Some(-1 | 2)) | (Layout::Channels, Some(-2)) => over_values,
            (Layout::Last, Some(..-1)) | (Layout::Channels, Some(-1 | 2)) => over_others,
            _ => {
                let answers = vec![("values", over_values), ("other", over_others)];
                Kind::Open { question: "softmax-axis", answers }
            }
        }
    }

    fn unsupported(&self, detail: &str) -> Kind {
        let package = if self.torch_class().is_some() { "torch.nn." } else { "" };
        Kind::Unsupported(format!(
            "is a {package}{}{detail}, which autex cannot follow; export the network to ONNX",
            self.class().escape_debug()
        ))
    }

    fn is_scripted(&self) -> bool {
        is_scripted(self.pickle, self.id)
    }

    fn attribute(&self, name: &str) -> Option<Id> {
        self.pickle.get(self.attributes, name)
    }

    fn text(&self, name: &str) -> Option<&'a str> {
        self.pickle.text(self.attribute(name)?)
    }

    fn number(&self, name: &str) -> Option<f32> {
        self.pickle.number(self.attribute(name)?).map(|number| number as f32)
    }

    /// A size along one axis is a number, or a tuple of one.
    fn size(&self, name: &str) -> Option<usize> {
        let id = self.attribute(name)?;
        self.pickle.size(*self.pickle.items(id).first().unwrap_or(&id))
    }

    /// The length of a tuple, or of a `torch.Size`, which is made of one.
    fn axes(&self, shape: Id) -> usize {
        let tuple = self.pickle.call(shape).and_then(|(_, arguments)| arguments.first());
        self.pickle.items(*tuple.unwrap_or(&shape)).len()
    }

    fn window(&self) -> Option<Window> {
        let margins = match self.text("padding") {
            Some("same") => None,
            Some("valid") => Some([0, 0]),
            _ => Some([self.size("padding")?; 2]),
        };
        let dilation = self.attribute("dilation").map_or(Some(1), |_| self.size("dilation"))?;
        Some(Window {
            size: self.size("kernel_size")?,
            stride: self.size("stride")?,
            dilation,
            margins,
        })
    }
}

//! Keras's feed-forward layers, convolutions and local poolings.

use serde_json::Value;

use super::node::Node;
use crate::LoadError;
use crate::architecture::{batch_norm, convolution_matrix, push_affine};
use crate::tensor::{Tensor, gather};
use autex_neural::weights::{Activation, Block, Linear, Reduction, Stage, Window};

impl Node<'_> {
    /// Appends what a layer does to each vector. `axes` counts those of the layer's input, the
    /// batch's too.
    pub(super) fn push_stages(
        &self,
        stages: &mut Vec<Stage>,
        axes: usize,
    ) -> Result<(), LoadError> {
        let is_last = |axis| axis == -1.0 || axis + 1.0 == axes as f64;
        if self.config.get("axis").is_some() && !self.number("axis").is_some_and(is_last) {
            return Err(self.refusal("works along another axis than the last"));
        }
        let number = |keys: &[&str], default| {
            keys.iter().find_map(|key| self.number(key)).unwrap_or(default) as f32
        };
        let activation = match self.class {
            "Dense" => {
                let [kernel, bias] = self.weights([true, self.flag("use_bias", true)])?;
                let weight = self.kernel(kernel)?;
                let bias = bias.map(|bias| bias.vector(weight.rows())).transpose()?;
                stages.push(Stage::Linear(Linear { weight, bias }));
                self.activation("activation")?
            }
            "LayerNormalization" | "BatchNormalization" | "Normalization" => {
                return self.push_normalisation(stages);
            }
            "Activation" => self.activation("activation")?,
            "ReLU" => match number(&["negative_slope"], 0.0) {
                0.0 => Activation::Relu,
                slope => Activation::LeakyRelu(slope),
            },
            "LeakyReLU" => Activation::LeakyRelu(number(&["negative_slope", "alpha"], 0.3)),
            "ELU" => Activation::Elu(number(&["alpha"], 1.0)),
            "Softmax" => Activation::Softmax,
            "InputLayer"
            | "Identity"
            | "GaussianNoise"
            | "ActivityRegularization"
            | "Dropout"
            | "SpatialDropout1D"
            | "AlphaDropout"
            | "GaussianDropout" => Activation::Identity,
            _ => return Err(self.refusal("stands where autex cannot run it")),
        };
        stages
            .extend((activation != Activation::Identity).then_some(Stage::Activation(activation)));
        Ok(())
    }

    fn push_normalisation(&self, stages: &mut Vec<Stage>) -> Result<(), LoadError> {
        let is_adapted = self.class == "Normalization";
        if self.tensors.is_empty() {
            return Err(self.refusal("has no weights"));
        }
        let has_statistics = self.class != "LayerNormalization";
        let [scales, centres] = ["scale", "center"].map(|key| self.flag(key, !is_adapted));
        let tensors = self.weights([scales, centres, has_statistics, has_statistics])?;
        let width = self.tensors[0].values.len().max(1);
        let or_all =
            |at: usize, value| tensors[at].map_or(Ok(vec![value; width]), |it| it.vector(width));
        let (scale, shift) = (or_all(0, 1.0)?, or_all(1, 0.0)?);
        let epsilon =
            self.number("epsilon").unwrap_or(if is_adapted { 1e-14 } else { 1e-3 }) as f32;
        if !has_statistics {
            stages.push(Stage::LayerNorm { scale, shift, epsilon });
            return Ok(());
        }
        push_affine(
            stages,
            batch_norm([&scale, &shift, &or_all(2, 0.0)?, &or_all(3, 1.0)?], epsilon),
        )
    }

    pub(super) fn activation(&self, key: &str) -> Result<Activation, LoadError> {
        let value = self.config.get(key).ok_or_else(|| self.refusal(format!("has no `{key}`")))?;
        let unknown = || self.refusal(format!("has the activation {:.80}", value.to_string()));
        // A layer may serve as an activation.
        if value["config"].is_object() {
            let layer = self.inner(key)?;
            let mut stages = Vec::new();
            layer.push_stages(&mut stages, 0)?;
            return match stages[..] {
                [Stage::Activation(activation)] => Ok(activation),
                _ => Err(unknown()),
            };
        }
        // Keras 3 writes a function that is given as such with its name under `config`.
        let is_keras = value.get("module").is_some() && Node::new(value, self.release).is_ok();
        let name = if is_keras { &value["config"] } else { value };
        // Before a release had a function of some name, that name was one of the user's own.
        let has = |major, minor| !self.release.is_before(major, minor);
        Ok(match name.as_str().unwrap_or_default() {
            _ if *name == Value::Null => Activation::Identity,
            "linear" => Activation::Identity,
            "relu" => Activation::Relu,
            "leaky_relu" => Activation::LeakyRelu(0.2),
            "elu" => Activation::Elu(1.0),
            "selu" => Activation::Selu,
            "tanh" => Activation::Tanh,
            "sigmoid" => Activation::Sigmoid,
            "hard_sigmoid" => {
                Activation::HardSigmoid(self.release.hard_sigmoid_slope().ok_or_else(unknown)?)
            }
            "softsign" => Activation::Softsign,
            "softplus" => Activation::Softplus,
            "gelu" if has(2, 4) => Activation::Gelu,
            "silu" | "swish" if has(2, 3) => Activation::Silu,
            "mish" if has(2, 12) => Activation::Mish,
            "softmax" => Activation::Softmax,
            "log_softmax" => Activation::LogSoftmax,
            _ => return Err(unknown()),
        })
    }

    pub(super) fn convolution(&self) -> Result<Block, LoadError> {
        let [kernel, bias] = self.weights([true, self.flag("use_bias", true)])?;
        let kernel = in_pytorch_layout(kernel.ok_or_else(|| self.refusal("has no weights"))?)?;
        let shape @ [outputs, _, taps] = [0, 1, 2].map(|axis| kernel.shape[axis]);
        let weight = convolution_matrix(&kernel.values, shape, self.size("groups", 1))?;
        let bias = bias.map(|bias| bias.vector(outputs)).transpose()?;
        Ok(Block::Convolution(self.window(taps, 1)?, Linear { weight, bias }))
    }

    pub(super) fn pool(&self, reduction: Reduction) -> Result<Block, LoadError> {
        let size = self.size("pool_size", 2);
        Ok(Block::Pool(self.window(size, size)?, reduction))
    }

    fn size(&self, key: &str, default: usize) -> usize {
        self.number(key).map_or(default, |number| number as usize)
    }

    fn window(&self, size: usize, stride: usize) -> Result<Window, LoadError> {
        let (stride, dilation) = (self.size("strides", stride), self.size("dilation_rate", 1));
        let window = Window { size, stride, dilation, margins: None };
        let margins = match self.config["padding"].as_str() {
            Some("same") => None,
            Some("causal") => Some([window.reach() - 1, 0]),
            _ => Some([0, 0]),
        };
        Ok(Window { margins, ..window })
    }
}

/// A convolution's kernel with its axes reversed: outputs, inputs and taps.
pub(super) fn in_pytorch_layout(kernel: &Tensor) -> Result<Tensor, LoadError> {
    let misshapen = || kernel.misshapen("three axes");
    let [taps, inputs, outputs] = kernel.shape[..] else { return Err(misshapen()) };
    let shape = vec![outputs, inputs, taps];
    let values = gather(&kernel.weights()?, 0, &shape, &[1, outputs, inputs * outputs]);
    Ok(Tensor { shape, values: values.ok_or_else(misshapen)?.into(), ..kernel.clone() })
}

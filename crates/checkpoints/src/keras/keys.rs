//! The keys and values that we know. Any other may change what a layer computes, so it is refused.

use serde_json::Value;

use super::node::{Node, number, truth};
use super::release::Release;
use crate::LoadError;
use crate::tensor::Tensor;

/// The keys beside a layer's configuration.
const AROUND: &str = "module class_name config registered_name build_config compile_config name \
                      inbound_nodes shared_object_id";
/// The keys that any layer may have.
const LAYER: &str = "name trainable dtype autocast batch_input_shape";
/// The endings of keys that only training reads.
const TRAINING: [&str; 3] = ["_initializer", "_regularizer", "_constraint"];

const RECURRENT: &str = "return_sequences return_state go_backwards stateful unroll time_major \
                         zero_output_for_mask use_cudnn input_dim input_length";
const CELL: &str = "units activation use_bias dropout recurrent_dropout seed implementation";
const LSTM: &str = "recurrent_activation unit_forget_bias";
const GRU: &str = "recurrent_activation reset_after";

/// The keys of a class that we know, in lists with spaces between them.
fn keys(class: &str) -> Option<&'static [&'static str]> {
    Some(match class {
        "Sequential" => &["layers build_input_shape"],
        "Functional" | "Model" => &["layers input_layers output_layers"],
        "InputLayer" => &["batch_shape input_dtype sparse ragged optional"],
        "Embedding" => &["input_dim output_dim mask_zero input_length quantization_config"],
        "Masking" => &["mask_value"],
        "SimpleRNN" => &[RECURRENT, CELL],
        "GRU" => &[RECURRENT, CELL, GRU],
        "LSTM" => &[RECURRENT, CELL, LSTM],
        "CuDNNGRU" | "CuDNNLSTM" => &[RECURRENT, "units unit_forget_bias"],
        "RNN" => &[RECURRENT, "cell"],
        "SimpleRNNCell" => &[CELL],
        "GRUCell" => &[CELL, GRU],
        "LSTMCell" => &[CELL, LSTM],
        "Bidirectional" => &["layer backward_layer merge_mode"],
        "TimeDistributed" => &["layer"],
        "Conv1D" => &[
            "filters kernel_size strides padding data_format dilation_rate groups",
            "activation use_bias",
        ],
        "MaxPooling1D" | "AveragePooling1D" => &["pool_size strides padding data_format"],
        "GlobalMaxPooling1D" | "GlobalAveragePooling1D" => &["data_format keepdims"],
        "Flatten" => &["data_format"],
        "Dense" => &["units activation use_bias quantization_config"],
        "LayerNormalization" => &["axis epsilon center scale rms_scaling"],
        "BatchNormalization" => &[
            "axis epsilon center scale momentum synchronized",
            "renorm renorm_clipping renorm_momentum",
        ],
        "Normalization" => &["axis invert mean variance"],
        "Activation" => &["activation"],
        "ReLU" => &["max_value negative_slope threshold"],
        "LeakyReLU" => &["alpha negative_slope"],
        "ELU" => &["alpha"],
        "Softmax" => &["axis robust_masking"],
        "Identity" => &[],
        "Dropout" | "SpatialDropout1D" | "AlphaDropout" | "GaussianDropout" => {
            &["rate noise_shape seed"]
        }
        "GaussianNoise" => &["stddev seed"],
        "ActivityRegularization" => &["l1 l2"],
        _ => return None,
    })
}

/// Whether we can follow this value of a known key. Activations, axes and inner layers are checked
/// where they are read, and the remaining keys do not bear on inference.
fn is_known(key: &str, value: &Value) -> bool {
    let is_one_of = |texts: &[&str]| value.as_str().is_some_and(|text| texts.contains(&text));
    let is_size = |value: &Value| number(value).is_some_and(|n| n >= 1.0 && n.fract() == 0.0);
    match key {
        "use_bias"
        | "mask_zero"
        | "reset_after"
        | "return_sequences"
        | "return_state"
        | "go_backwards"
        | "stateful"
        | "zero_output_for_mask"
        | "keepdims"
        | "center"
        | "scale" => truth(value).is_some(),
        "time_major" | "rms_scaling" | "renorm" | "invert" | "threshold" => {
            truth(value) == Some(false)
        }
        "max_value" | "mean" | "variance" => value.is_null(),
        "epsilon" | "alpha" | "negative_slope" | "mask_value" => number(value).is_some(),
        "kernel_size" | "pool_size" | "strides" | "dilation_rate" | "groups" => is_size(value),
        "input_length" => value.is_null() || is_size(value),
        "batch_shape" | "batch_input_shape" => value
            .as_array()
            .is_some_and(|sizes| sizes.iter().all(|size| size.is_null() || is_size(size))),
        "padding" => is_one_of(&["valid", "same", "causal"]),
        "data_format" => is_one_of(&["channels_last"]),
        "merge_mode" => is_one_of(&["concat", "sum", "ave"]),
        _ => true,
    }
}

fn lists(keys: &str, key: &str) -> bool {
    keys.split(' ').any(|known| known == key)
}

impl<'a> Node<'a> {
    /// The layer with its weights, if we know its class and all its keys and values.
    pub(super) fn known(
        layer: &'a Value,
        tensors: Vec<&'a Tensor>,
        release: Release,
    ) -> Result<Self, LoadError> {
        let node = Self { tensors, ..Self::new(layer, release)? };
        check(&node, layer).map(|()| node)
    }

    /// The layer or the cell that it wraps under `key`, with all its weights.
    pub(super) fn inner(&self, key: &str) -> Result<Self, LoadError> {
        Self::known(&self.config[key], self.tensors.clone(), self.release)
    }
}

fn check(node: &Node<'_>, layer: &Value) -> Result<(), LoadError> {
    let own = keys(node.class).ok_or_else(|| node.foreign())?;
    let unknown = |key: &str, value: &Value| {
        let value = value.to_string();
        let key = key.escape_debug().to_string();
        Err(node.refusal(format!("has `{key:.80}` = {value:.80}, which autex cannot follow")))
    };
    let dtype = &node.config["dtype"];
    if !node.config["quantization_config"].is_null() || !dtype["config"]["mode"].is_null() {
        return Err(node.fault("is quantised; save the model before `quantize`"));
    }
    let takes_symbols = matches!(node.class, "InputLayer" | "Embedding");
    let is_known_policy = match policy(dtype) {
        Some(name) => name.contains("float") || takes_symbols && name.contains("int"),
        None => dtype.is_null(),
    };
    // A model over text is better refused at the layer that splits the text.
    if !is_known_policy && *dtype != "string" {
        return unknown("dtype", dtype);
    }
    for (key, value) in layer.as_object().into_iter().flatten() {
        if !lists(AROUND, key) {
            return unknown(key, value);
        }
    }
    for (key, value) in node.config.as_object().into_iter().flatten() {
        let is_listed = own.iter().chain([&LAYER]).any(|keys| lists(keys, key));
        let is_for_training = TRAINING.iter().any(|ending| key.ends_with(ending));
        if !(is_for_training || is_listed && is_known(key, value)) {
            return unknown(key, value);
        }
    }
    Ok(())
}

/// The name of a dtype or of a policy, such as `mixed_float16`.
fn policy(dtype: &Value) -> Option<&str> {
    dtype.as_str().or(dtype["config"]["name"].as_str())
}

/// The first policy in a configuration under which Keras computes with fewer than 32 bits.
pub(super) fn narrow_policy(config: &Value) -> Option<&str> {
    let is_narrow = |name: &&str| name.contains("float") && !matches!(*name, "float32" | "float64");
    match config {
        Value::Array(items) => items.iter().find_map(narrow_policy),
        Value::Object(entries) => {
            // How the model was trained has no bearing on how it runs.
            let mut inner = entries.iter().filter(|(key, _)| *key != "compile_config");
            let own = policy(&config["dtype"]).filter(is_narrow);
            own.or_else(|| inner.find_map(|(_, value)| narrow_policy(value)))
        }
        _ => None,
    }
}

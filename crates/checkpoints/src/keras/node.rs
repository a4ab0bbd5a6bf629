//! One layer of a model: its configuration and its weights.

use std::fmt::Display;

use serde_json::Value;

use super::release::Release;
use crate::LoadError;
use crate::tensor::Tensor;
use autex_neural::weights::Matrix;

#[derive(Clone)]
pub(super) struct Node<'a> {
    pub(super) name: &'a str,
    pub(super) class: &'a str,
    pub(super) config: &'a Value,
    pub(super) tensors: Vec<&'a Tensor>,
    pub(super) release: Release,
}

impl<'a> Node<'a> {
    /// Fails for a class of the user's own, even one that has the name of one of Keras's.
    pub(super) fn new(layer: &'a Value, release: Release) -> Result<Self, LoadError> {
        let config = &layer["config"];
        let node =
            Self { name: name(layer), class: class(layer), config, tensors: Vec::new(), release };
        let is_keras = |module: &str| {
            let package = module.trim_start_matches("tensorflow.python.").split('.').next();
            matches!(package, Some("keras" | "tf_keras"))
        };
        match layer.get("module") {
            Some(module) if !module.as_str().is_some_and(is_keras) => Err(node.foreign()),
            _ => Ok(node),
        }
    }

    pub(super) fn fault(&self, fault: impl Display) -> LoadError {
        let name = self.name.escape_debug();
        let class = self.class.escape_debug();
        LoadError::Unsupported(format!("layer {name} ({class}) {fault}"))
    }

    /// A fault whose way out is another format.
    pub(super) fn refusal(&self, fault: impl Display) -> LoadError {
        self.fault(format!("{fault}; export the model to ONNX"))
    }

    pub(super) fn foreign(&self) -> LoadError {
        self.refusal("is none that autex has, and no code from the file was run")
    }

    pub(super) fn flag(&self, key: &str, default: bool) -> bool {
        self.config.get(key).and_then(truth).unwrap_or(default)
    }

    pub(super) fn number(&self, key: &str) -> Option<f64> {
        number(&self.config[key])
    }

    /// Its weights, of which it must have one for each that `is_due`.
    pub(super) fn weights<const N: usize>(
        &self,
        is_due: [bool; N],
    ) -> Result<[Option<&'a Tensor>; N], LoadError> {
        let due = is_due.iter().filter(|&&due| due).count();
        let found = self.tensors.len();
        if due != found {
            return Err(self.refusal(format!("has {found} weights, where autex knows {due}")));
        }
        let mut tensors = self.tensors.iter().copied();
        Ok(is_due.map(|is_due| is_due.then(|| tensors.next()).flatten()))
    }

    /// A kernel as a matrix with a row for each output.
    pub(super) fn kernel(&self, tensor: Option<&Tensor>) -> Result<Matrix, LoadError> {
        Ok(tensor.ok_or_else(|| self.refusal("has no weights"))?.matrix()?.transposed())
    }
}

/// What Python's `if` makes of a value that was meant as a flag.
pub(super) fn truth(value: &Value) -> Option<bool> {
    match value {
        Value::Null => Some(false),
        Value::Number(number) => Some(number.as_f64() != Some(0.0)),
        _ => value.as_bool(),
    }
}

/// A number, or a list of one.
pub(super) fn number(value: &Value) -> Option<f64> {
    match value.as_array().map(Vec::as_slice) {
        Some([only]) => only.as_f64(),
        _ => value.as_f64(),
    }
}

pub(super) fn name(layer: &Value) -> &str {
    layer["name"].as_str().or(layer["config"]["name"].as_str()).unwrap_or_default()
}

pub(super) fn class(layer: &Value) -> &str {
    layer["class_name"].as_str().unwrap_or_default()
}

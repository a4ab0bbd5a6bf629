//! The chain of layers that leads from a model's input to one of its outputs.

use std::fmt::Display;

use serde_json::Value;

use super::store::{Place, Store};
use crate::checkpoint::tensor::Tensor;
use crate::checkpoint::{Conventions, LoadError};
use crate::weights::Matrix;

const MAX_LAYERS: usize = 1024;
const MODELS: [&str; 3] = ["Sequential", "Functional", "Model"];

/// A layer with its weights.
#[derive(Clone)]
pub(super) struct Node<'a> {
    pub(super) name: &'a str,
    pub(super) class: &'a str,
    pub(super) config: &'a Value,
    pub(super) tensors: Vec<&'a Tensor>,
}

impl<'a> Node<'a> {
    /// Fails for a class of the user's own, even one that has the name of one of Keras's.
    pub(super) fn new(layer: &'a Value, tensors: Vec<&'a Tensor>) -> Result<Self, LoadError> {
        let node =
            Self { name: name(layer), class: class(layer), config: &layer["config"], tensors };
        let is_keras = |module: &str| module.split('.').any(|it| it == "keras" || it == "tf_keras");
        match layer.get("module") {
            Some(module) if !module.as_str().is_some_and(is_keras) => Err(node.foreign()),
            _ => Ok(node),
        }
    }

    pub(super) fn refusal(&self, fault: impl Display) -> LoadError {
        let (name, class) = (self.name.escape_debug(), self.class.escape_debug());
        LoadError::Unsupported(format!("layer {name} ({class}) {fault}; export the model to ONNX"))
    }

    pub(super) fn foreign(&self) -> LoadError {
        self.refusal("is none that autex has, and no code from the file was run")
    }

    pub(super) fn flag(&self, key: &str, default: bool) -> bool {
        self.config[key].as_bool().unwrap_or(default)
    }

    /// A number, or a list of one.
    pub(super) fn number(&self, key: &str) -> Option<f64> {
        match self.config[key].as_array().map(Vec::as_slice) {
            Some([only]) => only.as_f64(),
            _ => self.config[key].as_f64(),
        }
    }

    /// Its weights, of which it must have one for each that `is_due`.
    pub(super) fn weights<const N: usize>(
        &self,
        is_due: [bool; N],
    ) -> Result<[Option<&'a Tensor>; N], LoadError> {
        let (due, found) = (is_due.iter().filter(|&&due| due).count(), self.tensors.len());
        if due != found {
            let name = self.name.escape_debug();
            return Err(LoadError::damaged(format!("layer {name} has {found} weights, not {due}")));
        }
        let mut tensors = self.tensors.iter().copied();
        Ok(is_due.map(|is_due| is_due.then(|| tensors.next()).flatten()))
    }

    /// A kernel as a matrix with a row for each output.
    pub(super) fn kernel(&self, tensor: Option<&Tensor>) -> Result<Matrix, LoadError> {
        Ok(tensor.ok_or_else(|| self.refusal("has no weights"))?.matrix()?.transposed())
    }
}

pub(super) fn chain<'a>(
    model: &'a Value,
    store: &'a Store,
    conventions: &mut Conventions,
) -> Result<Vec<Node<'a>>, LoadError> {
    let mut walk = Walk { store, conventions, places: Vec::new(), nodes: Vec::new() };
    walk.model(model)?;
    Ok(walk.nodes)
}

struct Walk<'a, 'c> {
    store: &'a Store,
    conventions: &'c mut Conventions,
    places: Vec<Place<'a>>,
    nodes: Vec<Node<'a>>,
}

impl<'a> Walk<'a, '_> {
    fn model(&mut self, model: &'a Value) -> Result<(), LoadError> {
        let whole = Node::new(model, Vec::new())?;
        // Before Keras 2.2.3, a Sequential's configuration is the list itself.
        let layers = whole.config.as_array().or(whole.config["layers"].as_array());
        let layers = layers.filter(|_| MODELS.contains(&whole.class)).ok_or(whole.foreign())?;
        if layers.len() + self.nodes.len() > MAX_LAYERS {
            return Err(LoadError::Limit(format!("the model has more than {MAX_LAYERS} layers")));
        }
        let order = match whole.class {
            "Sequential" => (0..layers.len()).collect(),
            _ => self.path(&whole, layers)?,
        };
        for at in order {
            let (layer, kind) = (&layers[at], class(&layers[at]));
            let rank = layers[..at].iter().filter(|earlier| class(earlier) == kind).count();
            self.places.push(Place { name: name(layer), class: kind, rank });
            if MODELS.contains(&kind) {
                self.model(layer)?;
            } else {
                self.nodes.push(Node::new(layer, self.store.weights(&self.places))?);
            }
            self.places.pop();
        }
        Ok(())
    }

    /// The places of the layers that lead to a functional model's output.
    fn path(&mut self, model: &Node<'a>, layers: &'a [Value]) -> Result<Vec<usize>, LoadError> {
        let mut outputs = Vec::new();
        sources(&model.config["output_layers"], &mut outputs);
        let heads: Vec<_> = outputs.iter().map(|&output| (output.0.to_owned(), output)).collect();
        let (mut next, mut path) = (self.conventions.choose_head(&heads)?, Vec::new());
        loop {
            let at = layers.iter().position(|layer| name(layer) == next.0);
            let at = at.filter(|at| !path.contains(at));
            let at = at.ok_or_else(|| LoadError::damaged("its layers make no graph"))?;
            let (node, calls) = (Node::new(&layers[at], Vec::new())?, &layers[at]["inbound_nodes"]);
            path.insert(0, at);
            let mut read = Vec::new();
            sources(calls, &mut read);
            if next.1 != 0 {
                return Err(node.refusal("hands on its state"));
            }
            if calls.to_string().contains(r#""training":true"#) {
                return Err(node.refusal("is always called as in training"));
            }
            match read[..] {
                [] => return Ok(path),
                [only] => next = only,
                _ => return Err(node.refusal("reads several tensors, so the model is no chain")),
            }
        }
    }
}

/// Each layer whose output `value` names, with the number of that output.
fn sources<'a>(value: &'a Value, found: &mut Vec<(&'a str, u64)>) {
    match value {
        Value::Array(items) => match &items[..] {
            [Value::String(layer), Value::Number(_), Value::Number(output), rest @ ..] => {
                found.push((layer, output.as_u64().unwrap_or(u64::MAX)));
                rest.iter().for_each(|item| sources(item, found));
            }
            _ => items.iter().for_each(|item| sources(item, found)),
        },
        // Keras 3 writes down how it hands an embedding's mask on.
        Value::Object(entries) => {
            entries.iter().filter(|(key, _)| *key != "mask").for_each(|(_, it)| sources(it, found));
        }
        _ => {}
    }
}

fn name(layer: &Value) -> &str {
    layer["name"].as_str().or(layer["config"]["name"].as_str()).unwrap_or_default()
}

fn class(layer: &Value) -> &str {
    layer["class_name"].as_str().unwrap_or_default()
}

//! The arguments with which a functional model calls a layer.

use serde_json::Value;

use super::node::{Node, truth};
use crate::LoadError;

/// The name of a layer, and the number of one of its outputs.
pub(super) type Source<'a> = (&'a str, u64);

#[derive(Default)]
pub(super) struct Call<'a> {
    /// None for a model's input.
    pub(super) input: Option<Source<'a>>,
    /// The other arguments by their names. Those that are given by position have none.
    pub(super) arguments: Vec<(&'a str, &'a Value)>,
}

impl<'a> Call<'a> {
    /// The only call of `layer`, which `node` stands for.
    pub(super) fn of(layer: &'a Value, node: &Node<'_>) -> Result<Self, LoadError> {
        let call = match layer["inbound_nodes"].as_array().map_or(&[][..], Vec::as_slice) {
            [] => return Ok(Self::default()),
            [only] => only,
            _ => return Err(node.refusal("is called more than once, so the model is no chain")),
        };
        let named = |keywords: &'a Value| {
            keywords.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
        };
        let mut arguments = Vec::new();
        let input = if let Some(listed) = call["args"].as_array() {
            // Keras 3 writes the arguments as Python has them.
            arguments.extend(listed.iter().map(|value| ("", value)).chain(named(&call["kwargs"])));
            let is_input = |(key, _): &(&str, _)| matches!(*key, "" | "inputs" | "sequences");
            arguments.iter().position(is_input).map_or(&Value::Null, |at| arguments.remove(at).1)
        } else {
            // Keras 2 lists the inputs, each with the keywords. An operation has one, and no list.
            let first = if call[0].is_string() { call } else { &call[0] };
            arguments.extend(named(&first[3]));
            call
        };
        match sources(input)[..] {
            [only] => Ok(Self { input: Some(only), arguments }),
            [] => Err(node.refusal("reads no other layer")),
            _ => Err(node.refusal("reads several tensors, so the model is no chain")),
        }
    }

    /// The argument `mask`. Fails unless all others leave the layer as it is in inference.
    pub(super) fn mask(&self, node: &Node<'_>) -> Result<Option<&'a Value>, LoadError> {
        let mut mask = None;
        for &(key, value) in &self.arguments {
            match key {
                "mask" => mask = Some(value),
                "training" if truth(value) == Some(false) => {}
                "training" => return Err(node.refusal("is always called as in training")),
                "" | "initial_state" | "constants" if value.is_null() => {}
                "" => return Err(node.refusal("is called with a second argument")),
                _ => return Err(node.refusal(format!("is called with `{}`", key.escape_debug()))),
            }
        }
        Ok(mask)
    }
}

/// Each output that `value` names.
pub(super) fn sources(value: &Value) -> Vec<Source<'_>> {
    match value {
        Value::Array(items) => match &items[..] {
            [Value::String(layer), Value::Number(_), Value::Number(output), ..] => {
                vec![(layer, output.as_u64().unwrap_or(u64::MAX))]
            }
            _ => items.iter().flat_map(sources).collect(),
        },
        Value::Object(entries) => entries.values().flat_map(sources).collect(),
        _ => Vec::new(),
    }
}

//! Finds the network in a state dict, whatever its modules are called.
//!
//! Each tensor gets a label, the tensors of a module make a part, and the parts go in the order in
//! which their shapes fit. Names only break ties. Every tensor must find a place.

mod activations;
mod labels;
mod order;
mod parts;
mod stack;
mod start;

use self::activations::Activations;
use self::parts::{Body, Part};
use super::architecture::Architecture;
use super::state_dict::{Kind, StateDict};
use super::{Conventions, LoadError, Padding};
use crate::weights::{Cell, Pooling, Stage};

/// What the network is expected to read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Input {
    Symbols,
    Rows,
}

pub(super) fn discover(
    state_dict: &StateDict,
    input: Input,
    conventions: &mut Conventions,
) -> Result<Architecture, LoadError> {
    let labelled = labels::label(state_dict);
    if input == Input::Symbols && !labelled.iter().any(labels::Label::is_recurrent) {
        return Err(LoadError::Unsupported(
            "the file has no recurrent layer. Export another sequence model to ONNX; a network \
             over real-valued inputs needs symbols that stand for inputs"
                .into(),
        ));
    }
    let (parts, loose) = parts::group(state_dict, &labelled, conventions)?;
    let order = order::arrange(state_dict, &parts, input, conventions)?;

    let is_elman = |part: &Part| match &part.body {
        Body::Stack(stack) => matches!(stack.forward[0].cell, Cell::Tanh | Cell::Relu),
        _ => false,
    };
    let mut activations = Activations::new(state_dict, parts.iter().any(is_elman), conventions)?;
    let pooling = order.reads_all_layers.then_some(Pooling::AllLayers);
    let mut found = Architecture { pooling, ..Architecture::default() };
    let mut previous: Option<&Part> = None;
    for part in order.parts.iter().map(|&index| &parts[index]) {
        let is_embedding = previous.is_none() && order.embeds;
        let stages = if found.layers.is_empty() { &mut found.front } else { &mut found.head };
        if let Some(previous) = previous {
            let after_embedding = order.embeds && std::ptr::eq(previous, &parts[order.parts[0]]);
            stages.extend(activations.between(previous, part, after_embedding)?);
        }
        match &part.body {
            Body::Matrix(linear) if is_embedding => {
                found.embedding = Some(linear.weight.clone());
                if let Some(Kind::Embedding { padding }) = state_dict.kind(part.module()) {
                    found.padding = padding.map(|input| Padding { input, is_masked: false });
                }
            }
            Body::Matrix(linear) => stages.push(Stage::Linear(linear.clone())),
            Body::Norm { stage, .. } => stages.push(stage.clone()),
            Body::Stack(stack) => {
                found.layers.extend_from_slice(&stack.forward);
                found.backward.extend_from_slice(&stack.backward);
            }
        }
        previous = Some(part);
    }
    if found.layers.is_empty() {
        std::mem::swap(&mut found.front, &mut found.head);
    }
    if let Some(last) = previous {
        found.head.extend(activations.after(last)?);
    }
    start::place(&loose, &mut found, conventions)?;
    Ok(found)
}

/// Whether `name` holds one of `words`, in any letter case.
pub(super) fn mentions(name: &str, words: &[&str]) -> bool {
    let name = name.to_lowercase();
    words.iter().any(|word| name.contains(word))
}

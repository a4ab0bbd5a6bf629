//! Finds the network in a state dict, whatever its modules are called.
//!
//! Each tensor gets a label, the tensors of a module make a part, and the parts go in the order in
//! which their shapes fit. Names only break ties. Every tensor must find a place.

mod activations;
mod convolution;
mod heads;
mod labels;
mod order;
mod parts;
mod stack;
mod start;

use self::activations::Activations;
use self::parts::{Body, Part};
use super::architecture::{Architecture, push_stages};
use super::state_dict::{Kind, StateDict};
use super::{Conventions, LoadError, Padding};
use autex_neural::weights::{Block, Cell, Pooling, Stage};

/// What the network is expected to read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Input {
    Symbols,
    /// Symbols that stand for rows of numbers.
    Vectors,
    Rows,
}

pub(super) fn discover(
    state_dict: &StateDict,
    input: Input,
    conventions: &mut Conventions,
) -> Result<Architecture, LoadError> {
    let labelled = labels::label(state_dict);
    if input != Input::Rows && !labelled.iter().any(labels::Label::is_recurrent) {
        let is_joined = labelled.iter().any(|label| mentions(&label.owner, &["i2h", "in2hid"]));
        return Err(LoadError::Unsupported(if is_joined {
            "the file holds a cell of linear layers over the input and the state joined, and only \
             its code says how they are joined; export the network to ONNX"
        } else {
            "the file has no recurrent layer. Export another sequence model to ONNX; a network \
             over real-valued inputs needs symbols that stand for inputs"
        }.into()));
    }
    let (mut parts, loose) = parts::group(state_dict, &labelled, conventions)?;
    if input == Input::Symbols {
        parts::untie(&mut parts, conventions)?;
    }
    let order = match order::arrange(state_dict, &parts, input, conventions) {
        Err(LoadError::Misplaced { .. }) => {
            heads::keep_one(&mut parts, conventions)?;
            order::arrange(state_dict, &parts, input, conventions)?
        }
        order => order?,
    };

    let is_elman = |part: &Part| match &part.body {
        Body::Stack(stack) => matches!(stack.forward[0].cell, Cell::Tanh | Cell::Relu),
        _ => false,
    };
    let mut activations = Activations::new(state_dict, parts.iter().any(is_elman), conventions)?;
    let pooling = order.reads_all_layers.then_some(Pooling::AllLayers);
    let mut found = Architecture { pooling, ..Architecture::default() };
    let (mut previous, mut blocks) = (None::<&Part>, Vec::new());
    for part in order.parts.iter().map(|&index| &parts[index]) {
        let is_embedding = previous.is_none() && order.embeds;
        if let Some(previous) = previous {
            let after_embedding = order.embeds && std::ptr::eq(previous, &parts[order.parts[0]]);
            for block in activations.between(previous, part, after_embedding)? {
                match block {
                    Block::Stages(stages) => push_stages(&mut blocks, stages),
                    block => blocks.push(block),
                }
            }
        }
        match &part.body {
            Body::Matrix(linear) if is_embedding => {
                found.embedding = Some(linear.weight.clone());
                if let Some(Kind::Embedding { padding }) = state_dict.kind(part.module()) {
                    found.padding = padding.map(|input| Padding { input, is_masked: false });
                }
            }
            Body::Matrix(linear) => push_stages(&mut blocks, vec![Stage::Linear(linear.clone())]),
            Body::Norm { stage, .. } => push_stages(&mut blocks, vec![stage.clone()]),
            Body::Convolution(window, map) => blocks.push(Block::Convolution(*window, map.clone())),
            Body::Stack(stack) => blocks.extend(stack.blocks()),
        }
        previous = Some(part);
    }
    if let Some(Block::Stages(head)) = blocks.pop_if(|block| matches!(block, Block::Stages(_))) {
        found.head = head;
    }
    found.set_blocks(blocks);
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

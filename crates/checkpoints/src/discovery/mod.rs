//! Finds the network in a state dict, whatever its modules are called.
//!
//! Each tensor gets a label, the tensors of a module make a part, and the parts go in the order in
//! which their shapes fit. Names only break ties. Every tensor must find a place.

mod activations;
mod convolution;
mod heads;
mod joined;
mod labels;
mod order;
mod parts;
mod stack;
mod start;

use self::activations::Activations;
pub(super) use self::activations::SLOPES;
pub(super) use self::labels::counting_order;
use self::order::Order;
pub(super) use self::order::numbered;
pub(super) use self::parts::EPSILONS;
use self::parts::{Body, Part};
use super::architecture::{Architecture, push_stages};
use super::state_dict::{Kind, Module, StateDict};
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
    let attends = |module: &&Module| matches!(module.kind, Kind::Attention { .. });
    if let Some(module) = state_dict.modules.iter().find(attends) {
        return Err(LoadError::Unsupported(format!(
            "module {} is a torch.nn.MultiheadAttention, which autex follows only in a transformer \
             over symbols; export the network to ONNX",
            module.name.escape_debug()
        )));
    }
    let labelled = labels::label(state_dict);
    if input != Input::Rows && !labelled.iter().any(labels::Label::is_recurrent) {
        if let Some(weight) = joined::find(state_dict) {
            return joined::read(state_dict, weight, input, conventions);
        }
        return Err(LoadError::Unsupported(
            "the file has no recurrent layer and no transformer's block. Export another sequence \
             model to ONNX; a network over real-valued inputs needs symbols that stand for inputs"
                .into(),
        ));
    }
    let (mut parts, loose) = parts::group(state_dict, &labelled, conventions)?;
    if input == Input::Symbols {
        parts::untie(&mut parts, conventions)?;
    }
    let order = arrange(state_dict, &mut parts, input, conventions)?;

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

/// A feed-forward network over `width` values, in which every tensor of `state_dict` has a place.
/// Unless it `may_open` with an activation, it starts with its first weights.
pub(super) fn head(
    state_dict: &StateDict,
    width: usize,
    may_open: bool,
    conventions: &mut Conventions,
) -> Result<Vec<Stage>, LoadError> {
    let labelled = labels::label(state_dict);
    let (mut parts, loose) = parts::group(state_dict, &labelled, conventions)?;
    if let Some(tensor) = loose.first() {
        return Err(tensor.misplaced());
    }
    let order = arrange(state_dict, &mut parts, Input::Rows, conventions)?;
    let mut activations = Activations::new(state_dict, true, conventions)?;
    let mut stages = Vec::new();
    let mut previous = None::<&Part>;
    for part in order.parts.iter().map(|&index| &parts[index]) {
        let between = match previous {
            Some(previous) => activations.between(previous, part, false)?,
            None if part.widths().0 != width => return Err(part.tensor.misplaced()),
            None => activations.before(part, may_open)?,
        };
        for block in between {
            let Block::Stages(between) = block else { return Err(part.tensor.misplaced()) };
            stages.extend(between);
        }
        stages.push(match &part.body {
            Body::Matrix(linear) => Stage::Linear(linear.clone()),
            Body::Norm { stage, .. } => stage.clone(),
            Body::Convolution(..) | Body::Stack(_) => return Err(part.tensor.misplaced()),
        });
        previous = Some(part);
    }
    if let Some(last) = previous {
        stages.extend(activations.after(last)?);
    }
    Ok(stages)
}

/// The order of the parts, once those of all heads but one are removed.
fn arrange(
    state_dict: &StateDict,
    parts: &mut Vec<Part>,
    input: Input,
    conventions: &mut Conventions,
) -> Result<Order, LoadError> {
    let mut order = order::arrange(state_dict, parts, input, conventions);
    if let Err(LoadError::Misplaced { .. }) = order {
        heads::keep_one(parts, conventions)?;
        order = order::arrange(state_dict, parts, input, conventions);
    }
    // The scores of attention may fit where the head belongs, and the head is not to blame for that.
    let attention = parts.iter().find(|part| mentions(part.module(), &["atten", "attn"]));
    match (order, attention) {
        (Err(LoadError::Misplaced { .. }), Some(part)) => Err(part.tensor.misplaced()),
        (order, _) => order,
    }
}

/// Whether `name` holds one of `words`, in any letter case.
pub(super) fn mentions(name: &str, words: &[&str]) -> bool {
    let name = name.to_lowercase();
    words.iter().any(|word| name.contains(word))
}

//! What each tensor is to its module.

use super::mentions;
use crate::state_dict::{StateDict, join};
use crate::tensor::Tensor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    Weight,
    Bias,
    RunningMean,
    RunningVariance,
    BatchCount,
    Recurrent {
        layer: usize,
        backward: bool,
        field: Field,
    },
    /// A parameter that belongs to no layer, such as a start state.
    Loose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    InputWeight,
    HiddenWeight,
    InputBias,
    HiddenBias,
    Projection,
}

impl Field {
    const ALL: [Self; 5] = [
        Self::InputWeight,
        Self::HiddenWeight,
        Self::InputBias,
        Self::HiddenBias,
        Self::Projection,
    ];

    pub(super) fn pytorch_name(self) -> &'static str {
        ["weight_ih", "weight_hh", "bias_ih", "bias_hh", "weight_hr"][self as usize]
    }

    fn of_cell(self) -> Slot {
        Slot::Recurrent { layer: 0, backward: false, field: self }
    }
}

pub(super) struct Label<'a> {
    pub(super) tensor: &'a Tensor,
    /// The same for all tensors of one part.
    pub(super) owner: String,
    pub(super) slot: Slot,
}

impl Label<'_> {
    pub(super) fn is_recurrent(&self) -> bool {
        matches!(self.slot, Slot::Recurrent { .. })
    }
}

/// Labels the tensors, in the file's order or, where it has none, in that of their names.
pub(super) fn label(state_dict: &StateDict) -> Vec<Label<'_>> {
    let mut labels: Vec<_> = state_dict.tensors.iter().map(by_name).collect();
    if !state_dict.ordered {
        labels.sort_by_cached_key(|label| counting_order(&label.tensor.name));
    }
    // Without its `h2h`, an `i2h` is a linear layer like any other.
    let is_hidden = |slot| matches!(slot, Slot::Recurrent { field: Field::HiddenWeight, .. });
    if !labels.iter().any(|label| is_hidden(label.slot)) {
        for label in &mut labels {
            let (module, leaf) = label.tensor.path();
            if let "weight" | "bias" = leaf {
                label.owner = module.into();
                label.slot = if leaf == "weight" { Slot::Weight } else { Slot::Bias };
            }
        }
    }
    by_shape(&mut labels);
    labels
}

/// A key that sorts `fc2` before `fc10`.
pub(crate) fn counting_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec())).collect()
}

/// PyTorch names the tensors inside a module, whatever the user calls the module.
fn by_name(tensor: &Tensor) -> Label<'_> {
    let (module, leaf) = tensor.path();
    if let Some((field, layer, backward)) = recurrent_name(leaf) {
        let (owner, reversed) = without_direction(module);
        let slot = Slot::Recurrent { layer, backward: backward || reversed, field };
        return Label { tensor, owner, slot };
    }
    // A cell written by hand as two linear layers.
    let (parent, child) = module.rsplit_once('.').unwrap_or(("", module));
    let child = child.to_lowercase().replace('_', "");
    let field = match (child.as_str(), leaf) {
        ("i2h" | "x2h" | "wih" | "wxh", "weight") => Some(Field::InputWeight),
        ("i2h" | "x2h" | "wih" | "wxh", "bias") => Some(Field::InputBias),
        ("h2h" | "whh", "weight") => Some(Field::HiddenWeight),
        ("h2h" | "whh", "bias") => Some(Field::HiddenBias),
        _ => None,
    };
    if let Some(field) = field {
        return Label { tensor, owner: join(parent, "cell"), slot: field.of_cell() };
    }
    let slot = match leaf {
        "weight" => Slot::Weight,
        "bias" => Slot::Bias,
        "running_mean" => Slot::RunningMean,
        "running_var" => Slot::RunningVariance,
        "num_batches_tracked" => Slot::BatchCount,
        _ => Slot::Loose,
    };
    Label { tensor, owner: module.into(), slot }
}

/// Reads `weight_ih`, or `weight_ih_l2`, or `weight_ih_l2_reverse`.
fn recurrent_name(leaf: &str) -> Option<(Field, usize, bool)> {
    let (field, rest) = Field::ALL
        .into_iter()
        .find_map(|field| Some((field, leaf.strip_prefix(field.pytorch_name())?)))?;
    let (rest, backward) = rest.strip_suffix("_reverse").map_or((rest, false), |rest| (rest, true));
    let layer = if rest.is_empty() { 0 } else { rest.strip_prefix("_l")?.parse().ok()? };
    Some((field, layer, backward))
}

/// One name for two modules that are the directions of a layer, and whether this is the backward.
fn without_direction(module: &str) -> (String, bool) {
    let is_backward = |word: &str| ["backward", "reverse", "bwd", "bw"].contains(&word);
    let is_direction = |word: &str| is_backward(word) || ["forward", "fwd", "fw"].contains(&word);
    let words = module.split(['.', '_']);
    if !words.clone().any(is_direction) {
        return (module.into(), false);
    }
    let rest: Vec<_> = words.clone().filter(|word| !is_direction(word)).collect();
    (rest.join("_"), words.clone().any(is_backward))
}

/// Labels runs of bare parameters whose shapes and order are those of one of PyTorch's layers.
fn by_shape(labels: &mut [Label]) {
    let has_cell = labels.iter().any(Label::is_recurrent);
    for start in 0..labels.len() {
        let loose = labels[start..].iter().take(4).take_while(|label| label.slot == Slot::Loose);
        let shapes: Vec<&[usize]> = loose.map(|label| &label.tensor.shape[..]).collect();
        let name = &labels[start].tensor.name;
        let slots = match shapes[..] {
            [&[rows, _], &[also, units], ref rest @ ..]
                if !has_cell
                    && rows == also
                    && [1, 3, 4].map(|gates| gates * units).contains(&rows) =>
            {
                let biases = rest.iter().take_while(|shape| **shape == [rows]).count();
                Field::ALL[..2 + biases].iter().map(|field| field.of_cell()).collect()
            }
            [&[rows, _], &[length], ..] if rows == length => vec![Slot::Weight, Slot::Bias],
            [&[_, _], ..] if mentions(name, &["emb", "eye", "hot"]) => vec![Slot::Weight],
            // What comes before every other tensor, and a cell then reads, is an embedding.
            [&[_, width], &[_, also], ..] if start == 0 && width == also && !has_cell => {
                vec![Slot::Weight]
            }
            _ => Vec::new(),
        };
        for (label, slot) in labels[start..].iter_mut().zip(slots) {
            (label.owner, label.slot) = (name.clone(), slot);
        }
    }
}

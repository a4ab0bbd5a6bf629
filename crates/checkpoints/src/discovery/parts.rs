//! The tensors of each module, as a layer.

use super::convolution;
use super::labels::{Label, Slot};
use super::mentions;
use super::stack::Stack;
use crate::architecture::{batch_norm, diagonal};
use crate::state_dict::{Kind, StateDict, join};
use crate::tensor::Tensor;
use crate::{Conventions, LoadError};
use autex_neural::weights::{Linear, Stage, Window};

/// The most modules with weights in a network.
const MAX_PARTS: usize = 256;

/// What people add to a normalisation's variance, PyTorch's default first.
pub(crate) const EPSILONS: [(&str, f32); 4] =
    [("1e-5", 1e-5), ("1e-3", 1e-3), ("1e-6", 1e-6), ("1e-12", 1e-12)];

pub(super) struct Part<'a> {
    /// Its first weight, which stands for it in messages.
    pub(super) tensor: &'a Tensor,
    pub(super) body: Body,
}

pub(super) enum Body {
    /// A linear layer or, if it has no bias, perhaps an embedding.
    Matrix(Linear),
    Norm {
        width: usize,
        stage: Stage,
    },
    Convolution(Window, Linear),
    Stack(Stack),
}

impl Part<'_> {
    pub(super) fn module(&self) -> &str {
        self.tensor.path().0
    }

    /// How many values it reads, and how many it gives.
    pub(super) fn widths(&self) -> (usize, usize) {
        match &self.body {
            Body::Matrix(linear) => (linear.weight.columns(), linear.weight.rows()),
            Body::Norm { width, .. } => (*width, *width),
            Body::Convolution(window, Linear { weight, .. }) => {
                (weight.columns() / window.size.max(1), weight.rows())
            }
            Body::Stack(stack) => (stack.forward[0].inputs(), stack.outputs()),
        }
    }
}

/// The parts, in the order of their first tensors, and the tensors that belong to none.
pub(super) fn group<'a>(
    state_dict: &StateDict,
    labels: &[Label<'a>],
    conventions: &mut Conventions,
) -> Result<(Vec<Part<'a>>, Vec<&'a Tensor>), LoadError> {
    let (mut groups, mut loose) = (Vec::<Vec<&Label>>::new(), Vec::new());
    for label in labels {
        let is_its = |group: &&mut Vec<&Label>| {
            group[0].owner == label.owner && group[0].is_recurrent() == label.is_recurrent()
        };
        if label.slot == Slot::Loose {
            loose.push(label.tensor);
        } else if let Some(group) = groups.iter_mut().find(is_its) {
            if group.iter().any(|other| other.slot == label.slot) {
                return Err(label.tensor.misplaced());
            }
            group.push(label);
        } else if groups.len() < MAX_PARTS {
            groups.push(vec![label]);
        } else {
            return Err(LoadError::Limit(format!("the network has more than {MAX_PARTS} modules")));
        }
    }
    let parts = groups.iter().map(|group| match group[0].is_recurrent() {
        true => Stack::read(state_dict, group, conventions),
        false => feed_forward(state_dict, group, conventions),
    });
    Ok((parts.collect::<Result<_, _>>()?, loose))
}

/// Where a language model's only matrix is both its embedding and its output layer, makes it two.
pub(super) fn untie(parts: &mut Vec<Part>, conventions: &mut Conventions) -> Result<(), LoadError> {
    let mut others = parts.iter().filter(|part| !matches!(part.body, Body::Stack(_)));
    let (Some(&Part { tensor, body: Body::Matrix(ref only) }), None) =
        (others.next(), others.next())
    else {
        return Ok(());
    };
    let (weight, width) = (only.weight.clone(), only.weight.columns());
    let stacks = parts.iter().filter(|part| matches!(part.body, Body::Stack(_)));
    let fits = stacks.clone().any(|it| it.widths().0 == width)
        && stacks.clone().any(|it| it.widths().1 == width);
    if fits
        && weight.rows() > width.max(2)
        && conventions.choose("tied", &[("yes", true), ("no", false)])?
    {
        parts.insert(0, Part { tensor, body: Body::Matrix(Linear { weight, bias: None }) });
    }
    Ok(())
}

pub(super) fn missing(name: &str, beside: &Tensor) -> LoadError {
    LoadError::tensor(name, format!("is missing, though {} is there", beside.name.escape_debug()))
}

fn feed_forward<'a>(
    state_dict: &StateDict,
    group: &[&Label<'a>],
    conventions: &mut Conventions,
) -> Result<Part<'a>, LoadError> {
    let find = |slot| group.iter().find(|label| label.slot == slot).map(|label| label.tensor);
    let need = |slot, leaf| {
        find(slot).ok_or_else(|| missing(&join(&group[0].owner, leaf), group[0].tensor))
    };
    // A batch normalisation may have statistics alone.
    let bare =
        find(Slot::RunningMean).filter(|_| find(Slot::Weight).or(find(Slot::Bias)).is_none());
    let tensor = bare.map_or_else(|| need(Slot::Weight, "weight"), Ok)?;
    let statistic = group.iter().find(|label| !matches!(label.slot, Slot::Weight | Slot::Bias));
    let kind = state_dict.kind(tensor.path().0);

    let body = match (&tensor.shape[..], kind) {
        (&[rows, _], _) if statistic.is_none() => {
            let bias = find(Slot::Bias).map(|bias| bias.vector(rows)).transpose()?;
            Body::Matrix(Linear { weight: tensor.matrix()?, bias })
        }
        (&[outputs, inputs, taps], _) if statistic.is_none() => {
            let bias = find(Slot::Bias).map(|bias| bias.vector(outputs)).transpose()?;
            let (window, linear) =
                convolution::read(tensor, [outputs, inputs, taps], bias, kind, conventions)?;
            Body::Convolution(window, linear)
        }
        (&[width @ (1..)], _) => {
            let is_named = mentions(tensor.path().0, &["norm", "ln"]) || kind.is_some();
            if find(Slot::Bias).is_none() && statistic.is_none() && !is_named {
                return Err(tensor.misplaced());
            }
            let epsilon = match kind {
                Some(&Kind::Norm { epsilon }) => epsilon,
                _ => conventions.choose("norm-epsilon", &EPSILONS)?,
            };
            let or_all =
                |slot, value| find(slot).map_or(Ok(vec![value; width]), |it| it.vector(width));
            let (scale, shift) = (or_all(Slot::Weight, 1.0)?, or_all(Slot::Bias, 0.0)?);
            let stage = if statistic.is_some() {
                let mean = need(Slot::RunningMean, "running_mean")?.vector(width)?;
                let variance = need(Slot::RunningVariance, "running_var")?.vector(width)?;
                diagonal(batch_norm([&scale, &shift, &mean, &variance], epsilon))?
            } else {
                Stage::LayerNorm { scale, shift, epsilon }
            };
            Body::Norm { width, stage }
        }
        _ => return Err(tensor.misplaced()),
    };
    Ok(Part { tensor, body })
}

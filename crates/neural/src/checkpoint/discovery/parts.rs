//! The tensors of each module, as a layer.

use super::labels::{Label, Slot};
use super::stack::Stack;
use crate::checkpoint::architecture::diagonal;
use crate::checkpoint::state_dict::{Kind, StateDict, join};
use crate::checkpoint::tensor::Tensor;
use crate::checkpoint::{Conventions, LoadError};
use crate::weights::{Linear, Stage};

/// The most modules with weights in a network.
const MAX_PARTS: usize = 256;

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
        false => feed_forward(state_dict, group),
    });
    Ok((parts.collect::<Result<_, _>>()?, loose))
}

pub(super) fn missing(name: &str, beside: &Tensor) -> LoadError {
    LoadError::tensor(name, format!("is missing, though {} is there", beside.name.escape_debug()))
}

fn feed_forward<'a>(state_dict: &StateDict, group: &[&Label<'a>]) -> Result<Part<'a>, LoadError> {
    let find = |slot| group.iter().find(|label| label.slot == slot).map(|label| label.tensor);
    let need = |slot, leaf| {
        find(slot).ok_or_else(|| missing(&join(&group[0].owner, leaf), group[0].tensor))
    };
    let tensor = need(Slot::Weight, "weight")?;
    let statistic = group.iter().find(|label| !matches!(label.slot, Slot::Weight | Slot::Bias));
    let kind = state_dict.kind(tensor.path().0);

    let body = match (&tensor.shape[..], kind) {
        (_, Some(Kind::Unsupported(_))) => return Err(tensor.misplaced()),
        (&[rows, _], _) if statistic.is_none() => {
            let bias = find(Slot::Bias).map(|bias| bias.vector(rows)).transpose()?;
            Body::Matrix(Linear { weight: tensor.matrix()?, bias })
        }
        (&[width @ (1..)], _) => {
            let epsilon = if let Some(&Kind::Norm { epsilon }) = kind { epsilon } else { 1e-5 };
            let scale = tensor.vector(width)?;
            let shift = find(Slot::Bias).ok_or_else(|| tensor.misplaced())?.vector(width)?;
            let stage = if statistic.is_some() {
                let mean = need(Slot::RunningMean, "running_mean")?.vector(width)?;
                let variance = need(Slot::RunningVariance, "running_var")?.vector(width)?;
                batch_norm(&scale, &shift, &mean, &variance, epsilon)?
            } else {
                Stage::LayerNorm { scale, shift, epsilon }
            };
            Body::Norm { width, stage }
        }
        _ => return Err(tensor.misplaced()),
    };
    Ok(Part { tensor, body })
}

/// Once trained, a batch normalisation is a diagonal linear map.
fn batch_norm(
    scale: &[f32],
    shift: &[f32],
    mean: &[f32],
    variance: &[f32],
    epsilon: f32,
) -> Result<Stage, LoadError> {
    let factor = |(scale, variance): (&f32, &f32)| scale / (variance + epsilon).sqrt();
    let factors: Vec<_> = scale.iter().zip(variance).map(factor).collect();
    let shift: Vec<_> = (0..scale.len()).map(|at| shift[at] - factors[at] * mean[at]).collect();
    diagonal(&factors, &shift)
}

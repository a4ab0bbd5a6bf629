//! Training of networks over rows of real numbers.

use autex_automata::Class;
use tch::{Kind, Tensor};

use super::autograd::{Autograd, StackSet};
use super::stack::Stack;
use crate::RowNetwork;
use crate::train::fit::{Set, fit};
use crate::train::objective::Objective;
use crate::train::tensors::Plan;
use crate::train::{Epoch, Examples, Outcome, Schedule, TrainError, file, require, require_within};
use crate::weights::{Cell, Layer, Stage, Weights, WeightsError};

/// A trained network over rows. It reads them in their own units: their scaling is part of its
/// first layer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrainedRows {
    /// Its recurrent layers, if it has any.
    pub layers: Vec<Layer>,
    /// The stages above them.
    pub head: Vec<Stage>,
}

impl TrainedRows {
    /// The network on our own kernels.
    pub fn network(&self) -> Result<RowNetwork, WeightsError> {
        RowNetwork::new(&self.layers, &self.head)
    }

    /// A safetensors file with PyTorch's names for the tensors.
    pub fn to_safetensors(&self) -> Vec<u8> {
        file::safetensors(None, &self.layers, &self.head, Vec::new())
    }
}

/// Trains an MLP with ReLU layers of the sizes `hidden` to give each of `rows`, which lie end to
/// end, its class. It has an output for each class up to the last that occurs.
pub fn mlp(
    rows: &[f32],
    classes: &[Class],
    hidden: &[usize],
    schedule: &Schedule,
    progress: impl FnMut(&Epoch),
) -> Result<(TrainedRows, Outcome), TrainError> {
    require(!rows.is_empty() && rows.len().is_multiple_of(classes.len()), || {
        format!("{} values are not one row for each of {} labels", rows.len(), classes.len())
    })?;
    let (inputs, last) =
        (rows.len() / classes.len(), classes.iter().max().map_or(0, |&c| c as usize));
    require_within("a class", last, 0..=Examples::MAX_CLASSES - 1)?;
    let outputs = last.max(1) + 1;
    let plan = Plan { inputs, embedding: None, cell: Cell::Relu, recurrent: &[], hidden, outputs };
    let mut stack = Stack::random(&plan, schedule.seed)?;

    let scale = Scale::of(rows, inputs)?;
    let classes = Tensor::from_slice(&Vec::from_iter(classes.iter().map(|&class| class as f32)));
    let table = Table { rows: scale.apply(rows), classes, outputs };
    let mut trainee = Autograd::new(&mut stack, schedule.learning_rate)?;
    let outcome = fit(&mut trainee, [&table, &table], schedule, progress)?;
    Ok((scale.fold_into(&stack)?, outcome))
}

/// What gives each column a mean of 0 and a deviation of 1.
pub(super) struct Scale {
    mean: Tensor,
    deviation: Tensor,
}

impl Scale {
    pub(super) fn of(rows: &[f32], inputs: usize) -> Result<Self, TrainError> {
        if let Some(at) = rows.iter().position(|value| !value.is_finite()) {
            let (row, column) = (at / inputs + 1, at % inputs + 1);
            return Err(TrainError::Input(format!("row {row}, column {column} is {}", rows[at])));
        }
        let rows = Tensor::from_slice(rows).view([-1, inputs as i64]).to_kind(Kind::Double);
        let (deviation, mean) = rows.std_mean_dim(0, false, false);
        let deviation = deviation.masked_fill(&deviation.eq(0.0), 1.0);
        Ok(Self { mean: mean.to_kind(Kind::Float), deviation: deviation.to_kind(Kind::Float) })
    }

    pub(super) fn apply(&self, rows: &[f32]) -> Tensor {
        (Tensor::from_slice(rows).view([-1, self.mean.numel() as i64]) - &self.mean)
            / &self.deviation
    }

    /// The network that does to plain rows what `stack` does to scaled ones.
    pub(super) fn fold_into(&self, stack: &Stack) -> Result<TrainedRows, TrainError> {
        stack.fold_input_scale(&self.mean, &self.deviation);
        let Weights { layers, head, .. } = stack.tensors().weights()?;
        Ok(TrainedRows { layers, head })
    }
}

struct Table {
    rows: Tensor,
    classes: Tensor,
    outputs: usize,
}

impl Set for Table {
    fn objective(&self) -> Objective {
        Objective::Classes(self.outputs)
    }

    fn lengths(&self) -> Vec<usize> {
        vec![1; self.classes.numel()]
    }
}

impl StackSet for Table {
    fn run(&self, stack: &mut Stack, batch: &[usize], _: bool) -> (Tensor, Tensor) {
        let batch = stack.tensor(&Vec::from_iter(batch.iter().map(|&index| index as i64)));
        (stack.finish(self.rows.index_select(0, &batch)), self.classes.index_select(0, &batch))
    }
}

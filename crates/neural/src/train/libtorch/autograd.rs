//! Training by libtorch's own gradients.

use rand_pcg::Pcg64Mcg;
use tch::nn::Optimizer;
use tch::{Kind, Reduction, Tensor};

use super::stack::Stack;
use crate::train::TrainError;
use crate::train::fit::{Descent, Set, Trainee};
use crate::train::objective::{Objective, Tally};
use crate::train::tensors::Tensors;

/// Examples that a [`Stack`] can be run on.
pub(super) trait StackSet: Set {
    /// The outputs and the targets of the examples `batch`.
    fn run(&self, stack: &mut Stack, batch: &[usize], is_learning: bool) -> (Tensor, Tensor);
}

pub(super) struct Autograd<'a> {
    stack: &'a mut Stack,
    adam: Optimizer,
}

impl<'a> Autograd<'a> {
    pub(super) fn new(stack: &'a mut Stack, learning_rate: f64) -> Result<Self, TrainError> {
        Ok(Self { adam: stack.adam(learning_rate)?, stack })
    }

    fn loss(&mut self, set: &impl StackSet, batch: &[usize], is_learning: bool) -> (Tensor, Tally) {
        let (outputs, targets) = set.run(self.stack, batch, is_learning);
        let (loss, count) = (set.objective().loss(&outputs, &targets), targets.numel() as f64);
        let right = set.objective().right(&outputs, &targets);
        let tally = Tally { targets: count, loss: loss.double_value(&[]) * count, right };
        (loss, tally)
    }
}

impl<S: StackSet> Trainee<S> for Autograd<'_> {
    fn learn(&mut self, set: &S, batch: &[usize], descent: Descent) -> Tally {
        let (loss, tally) = self.loss(set, batch, true);
        self.adam.set_lr(descent.learning_rate);
        match descent.gradient_norm {
            Some(most) => self.adam.backward_step_clip_norm(&loss, most),
            None => self.adam.backward_step(&loss),
        }
        tally
    }

    fn test(&mut self, set: &S, batch: &[usize]) -> Tally {
        tch::no_grad(|| self.loss(set, batch, false).1)
    }

    fn random(&mut self) -> &mut Pcg64Mcg {
        &mut self.stack.random
    }

    fn snapshot(&self) -> Tensors {
        self.stack.tensors()
    }

    fn restore(&mut self, snapshot: &Tensors) {
        self.stack.set_tensors(snapshot);
    }
}

impl Objective {
    /// The mean loss of a row of `outputs` for each of `targets`.
    fn loss(self, outputs: &Tensor, targets: &Tensor) -> Tensor {
        match self {
            Self::Acceptance => outputs.squeeze_dim(1).binary_cross_entropy_with_logits::<Tensor>(
                targets,
                None,
                None,
                Reduction::Mean,
            ),
            Self::Classes(_) | Self::NextSymbol(_) => {
                outputs.cross_entropy_for_logits(&targets.to_kind(Kind::Int64))
            }
            Self::Value => outputs.squeeze_dim(1).mse_loss(targets, Reduction::Mean),
        }
    }

    /// How many of `targets` the outputs get right, where there is a right answer.
    fn right(self, outputs: &Tensor, targets: &Tensor) -> Option<i64> {
        let chosen = match self {
            Self::Acceptance => outputs.squeeze_dim(1).gt(0.0),
            Self::Classes(_) => outputs.argmax(1, false),
            Self::NextSymbol(_) | Self::Value => return None,
        };
        Some(chosen.to_kind(Kind::Float).eq_tensor(targets).sum(Kind::Int64).int64_value(&[]))
    }
}

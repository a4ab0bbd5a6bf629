//! What a network's outputs are trained towards.

use tch::{Kind, Reduction, Tensor};

use super::fit::Tally;

/// The meaning of the outputs, and so the loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Objective {
    /// One logit.
    Acceptance,
    /// A logit for each of so many classes.
    Classes(usize),
    /// A logit for each of so many symbols, and one for the end.
    NextSymbol(usize),
    /// One number.
    Value,
}

impl Objective {
    /// Its name in a file's metadata.
    pub(super) fn task(self) -> &'static str {
        match self {
            Self::Acceptance => "acceptor",
            Self::Classes(_) => "classifier",
            Self::NextSymbol(_) => "language-model",
            Self::Value => "regressor",
        }
    }

    pub(super) fn outputs(self) -> usize {
        match self {
            Self::Acceptance | Self::Value => 1,
            Self::Classes(count) => count,
            Self::NextSymbol(symbols) => symbols + 1,
        }
    }

    /// The mean loss of a row of `outputs` for each of `targets`.
    pub(super) fn loss(self, outputs: &Tensor, targets: &Tensor) -> Tensor {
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

    /// Scores one row of `outputs`, and replaces each by the loss's derivative by it.
    pub(super) fn differentiate(self, outputs: &mut [f32], target: f32) -> Tally {
        let first = outputs[0];
        let (loss, is_right) = match self {
            Self::Value => {
                outputs[0] = 2.0 * (first - target);
                ((first - target).powi(2), None)
            }
            Self::Acceptance => {
                let odds = libm::expf(-first.abs());
                outputs[0] = if first > 0.0 { 1.0 } else { odds } / (1.0 + odds) - target;
                let loss = first.max(0.0) - first * target + libm::log1pf(odds);
                (loss, Some(f32::from(first > 0.0) == target))
            }
            Self::Classes(_) | Self::NextSymbol(_) => {
                let (class, most) =
                    (target as usize, outputs.iter().copied().fold(first, f32::max));
                let (lag, chosen) =
                    (most - outputs[class], outputs.iter().position(|&it| it == most));
                outputs.iter_mut().for_each(|output| *output = libm::expf(*output - most));
                let total: f32 = outputs.iter().sum();
                outputs.iter_mut().for_each(|output| *output /= total);
                outputs[class] -= 1.0;
                let has_answer = matches!(self, Self::Classes(_));
                (lag + libm::logf(total), has_answer.then_some(chosen == Some(class)))
            }
        };
        Tally { targets: 1.0, loss: loss.into(), right: is_right.map(i64::from) }
    }

    /// How many of `targets` the outputs get right, where there is a right answer.
    pub(super) fn right(self, outputs: &Tensor, targets: &Tensor) -> Option<i64> {
        let chosen = match self {
            Self::Acceptance => outputs.squeeze_dim(1).gt(0.0),
            Self::Classes(_) => outputs.argmax(1, false),
            Self::NextSymbol(_) | Self::Value => return None,
        };
        Some(chosen.to_kind(Kind::Float).eq_tensor(targets).sum(Kind::Int64).int64_value(&[]))
    }
}

//! What a network's outputs are trained towards.

use tch::{Kind, Reduction, Tensor};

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

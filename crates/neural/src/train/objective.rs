//! What a network's outputs are trained towards.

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
                    (most - outputs[class], outputs.iter().position(|&output| output == most));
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
}

/// Sums over some targets.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub(super) targets: f64,
    pub(super) loss: f64,
    pub(super) right: Option<i64>,
}

impl Tally {
    pub(super) fn add(&mut self, more: Self) {
        self.targets += more.targets;
        self.loss += more.loss;
        self.right = more.right.map(|right| right + self.right.unwrap_or(0));
    }
}

//! The best draft of each size, by its loss on held-out words.

use std::collections::BTreeMap;

use autex_automata::{Deadline, ModelError};

use super::draft::{Draft, Tape};
use super::subject::{Target, Trace};
use crate::extract::SizePoint;

/// A loss for each prefix that rounding to `f32` can cause, beside outputs of size 1.
const ROUNDING: f64 = 1e-10;
const ROUNDING_OF_DIVERGENCE: f64 = 1e-4;
/// Even without a tolerance, more states must take this much off the loss.
const NOISE: [f64; 2] = [1.01, 1e-9];

/// How much more loss a smaller draft may have than the best.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    pub(super) absolute: f64,
    /// As a share of the best draft's loss.
    pub(super) relative: f64,
}

/// A loss is a share of that of the best draft which reads nothing: for a regressor, 1 − R².
pub(super) struct Curve {
    jury: Vec<Trace>,
    /// The loss of the draft that reads nothing.
    unit: f64,
    tolerance: Tolerance,
    best: BTreeMap<usize, (f64, Draft)>,
}

impl Curve {
    pub(super) fn new(
        jury: Vec<Trace>,
        tolerance: Tolerance,
        target: Target,
        symbols: usize,
    ) -> Self {
        let mean = Draft::mean_of(&jury, target, symbols);
        let rounding = match target {
            Target::Number => ROUNDING * f64::from(mean.readout(0)[0]).powi(2) + f64::MIN_POSITIVE,
            Target::Distribution => ROUNDING_OF_DIVERGENCE,
        };
        let mut curve = Self { jury, unit: 1.0, tolerance, best: BTreeMap::new() };
        curve.unit = curve.loss(&mean).max(rounding * curve.weight());
        curve.offer(mean);
        curve
    }

    /// The same drafts before another jury.
    pub(super) fn retried(
        &self,
        jury: Vec<Trace>,
        deadline: &Deadline,
    ) -> Result<Self, ModelError> {
        let Draft { target, symbols, .. } = *self.choice().1;
        let mut curve = Self::new(jury, self.tolerance, target, symbols);
        for (_, draft) in self.front() {
            deadline.check()?;
            curve.offer(draft.clone());
        }
        Ok(curve)
    }

    /// Keeps `draft` if it is the best of its size, and gives its loss.
    pub(super) fn offer(&mut self, draft: Draft) -> f64 {
        let loss = self.loss(&draft);
        if self.best.get(&draft.states).is_none_or(|(best, _)| loss < *best) {
            self.best.insert(draft.states, (loss, draft));
        }
        loss
    }

    /// The smallest draft within the tolerance of the best, and its loss.
    pub(super) fn choice(&self) -> (f64, &Draft) {
        let (least, best) = self.front().last().unwrap_or((1.0, &self.best[&1].1));
        let Tolerance { absolute, relative } = self.tolerance;
        let enough = (least + absolute.min(relative * least)).max(least * NOISE[0] + NOISE[1]);
        self.front().find(|&(loss, _)| loss <= enough).unwrap_or((least, best))
    }

    pub(super) fn least_loss(&self) -> f64 {
        self.front().last().map_or(1.0, |(loss, _)| loss)
    }

    /// The standard deviation of a regressor's outputs.
    pub(super) fn scale(&self) -> f32 {
        (self.unit / self.weight()).sqrt() as f32
    }

    pub(super) fn points(&self) -> Vec<SizePoint> {
        let point =
            |(loss, draft): (f64, &Draft)| SizePoint { states: draft.states, fidelity: 1.0 - loss };
        self.front().map(point).collect()
    }

    /// The drafts that are better than all smaller ones.
    fn front(&self) -> impl Iterator<Item = (f64, &Draft)> {
        let mut least = f64::INFINITY;
        self.best.values().map(|(loss, draft)| (*loss, draft)).filter(move |&(loss, _)| {
            let is_better = loss < least;
            least = least.min(loss);
            is_better
        })
    }

    fn loss(&self, draft: &Draft) -> f64 {
        let mut tape = Tape::default();
        self.jury.iter().map(|trace| draft.loss(trace, &mut tape)).sum::<f64>() / self.unit
    }

    fn weight(&self) -> f64 {
        self.jury.iter().map(|trace| trace.word.len() as f64 + f64::from(trace.last_weight)).sum()
    }
}

//! The words that choose among weighted automata.

use autex_learners::weighted::{Draft, Tape, Target, Trace};

use crate::front::Metric;

/// A loss for each prefix that rounding to `f32` can cause, beside outputs of size 1.
const ROUNDING: f64 = 1e-10;
const ROUNDING_OF_DIVERGENCE: f64 = 1e-4;
/// Even without a tolerance, more states must take this share off the loss, and this much more.
const NOISE: [f64; 2] = [0.01, 1e-9];

/// A score is 1 less the loss, as a share of that of the best draft which reads nothing. For a
/// regressor that is R².
pub(super) struct ValidationTraces {
    traces: Vec<Trace>,
    /// The loss of the draft that reads nothing.
    unit: f64,
}

impl ValidationTraces {
    /// The set, and the draft that reads nothing.
    pub(super) fn new(traces: Vec<Trace>, target: Target, symbols: usize) -> (Self, Draft) {
        let mean = Draft::mean_of(&traces, target, symbols);
        let rounding = match target {
            Target::Number => ROUNDING * f64::from(mean.readout(0)[0]).powi(2) + f64::MIN_POSITIVE,
            Target::Distribution => ROUNDING_OF_DIVERGENCE,
        };
        let mut set = Self { traces, unit: 1.0 };
        set.unit = set.loss(&mean).max(rounding * set.weight());
        (set, mean)
    }

    /// The standard deviation of a regressor's outputs.
    pub(super) fn scale(&self) -> f32 {
        (self.unit / self.weight()).sqrt() as f32
    }

    fn loss(&self, draft: &Draft) -> f64 {
        let mut tape = Tape::default();
        self.traces.iter().map(|trace| draft.loss(trace, &mut tape)).sum()
    }

    fn weight(&self) -> f64 {
        self.traces.iter().map(|trace| trace.word.len() as f64 + f64::from(trace.last_weight)).sum()
    }
}

impl Metric for ValidationTraces {
    type Machine = Draft;

    fn states(draft: &Draft) -> usize {
        draft.states()
    }

    fn score(&self, draft: &Draft) -> f64 {
        1.0 - self.loss(draft) / self.unit
    }

    fn words(&self) -> usize {
        self.traces.len()
    }

    fn noise(&self, better: f64, _: f64) -> f64 {
        NOISE[0] * (1.0 - better) + NOISE[1]
    }
}

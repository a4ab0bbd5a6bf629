//! A box around the samples in one part of the state space.

use autex_automata::State;

use super::unroll::encloses;
use crate::bounds::{Interval, LARGEST_CELL};

/// A side's slack is these shares of its own width and of the widest side's.
const SLACK: [f64; 2] = [0.6, 0.1];

/// The share of the slack that a bound takes at first, and whenever it must grow.
const SPARE: f64 = 0.1;

/// How many inner nodes a cell's tree may have before any split. A split is cheaper than a long
/// wait for the network to forget.
const FIRST_PATIENCE: usize = 20;

/// The least slack, which must outweigh the rounding of a step.
const LEAST_SLACK: f64 = 1e-3;

/// What [`Axis::measure`] makes of an LSTM's cell as it grows without bound.
const HORIZON: f64 = 4.0;

/// One number of the hidden state.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub(super) limit: Interval,
}

impl Axis {
    /// A value on a scale where equal distances matter about equally: an LSTM's cell saturates.
    pub(super) fn measure(self, value: f64) -> f64 {
        if self.limit.upper == LARGEST_CELL { value / (1.0 + value.abs() / HORIZON) } else { value }
    }

    /// The values whose measures lie in `measures`, as far as the limit allows.
    fn values(self, measures: Interval) -> Interval {
        let value = |measure: f64| match self.limit.upper == LARGEST_CELL {
            true => measure / (1.0 - measure.abs() / HORIZON).max(0.0),
            false => measure,
        };
        Interval { lower: value(measures.lower), upper: value(measures.upper) }.meet(self.limit)
    }
}

pub(super) struct Cell {
    pub(super) state: State,
    pub(super) samples: Vec<usize>,
    /// The hull of the samples' measures.
    pub(super) core: Vec<Interval>,
    /// The region: the core, and as much of its slack as was needed.
    pub(super) bounds: Vec<Interval>,
    /// The core with all its slack.
    pub(super) allowed: Vec<Interval>,
    /// How far a measure may lie outside the core.
    slack: Vec<f64>,
    /// `None` until it is found for the present bounds.
    pub(super) tree: Option<Vec<Option<u32>>>,
    /// The cells whose trees may land here.
    pub(super) sources: Vec<usize>,
    /// How many inner nodes its tree may have.
    pub(super) patience: usize,
}

impl Cell {
    pub(super) fn new(state: State) -> Self {
        let (samples, core, bounds, allowed, slack, sources) = Default::default();
        Self {
            state,
            samples,
            core,
            bounds,
            allowed,
            slack,
            tree: None,
            sources,
            patience: FIRST_PATIENCE,
        }
    }

    /// Whether a state lies well outside the core.
    pub(super) fn is_novel(&self, hidden: &[f32], axes: &[Axis]) -> bool {
        let mut sides = self.core.iter().zip(&self.slack).zip(hidden.iter().zip(axes));
        self.core.is_empty()
            || sides.any(|((core, slack), (&value, axis))| {
                !core.widened(0.1 * slack).contains(Interval::point(axis.measure(value.into())))
            })
    }

    /// Takes a sample into the core. The bounds follow with the next [`fit`](Self::fit).
    pub(super) fn add(&mut self, sample: usize, hidden: &[f32], axes: &[Axis]) {
        let measures =
            hidden.iter().zip(axes).map(|(&x, it)| Interval::point(it.measure(x.into())));
        if self.core.is_empty() {
            self.core.extend(measures);
        } else {
            self.core.iter_mut().zip(measures).for_each(|(core, new)| *core = core.join(new));
        }
        self.samples.push(sample);
    }

    /// Sets the slack by the core, and makes the bounds hold the core.
    pub(super) fn fit(&mut self, axes: &[Axis]) {
        let widest = self.core.iter().map(|side| side.radius()).fold(0.0, f64::max);
        let slack =
            |side: &Interval| 2.0 * (SLACK[0] * side.radius() + SLACK[1] * widest) + LEAST_SLACK;
        self.slack = self.core.iter().map(slack).collect();
        self.allowed = self.padded(1.0, axes);
        if self.bounds.is_empty() {
            self.bounds = self.padded(SPARE, axes);
        } else {
            self.grow(&self.padded(0.0, axes), axes);
        }
    }

    /// Makes the bounds hold `hull`, with some room to spare, so that they grow seldom.
    pub(super) fn grow(&mut self, hull: &[Interval], axes: &[Axis]) {
        if encloses(&self.bounds, hull) {
            return;
        }
        self.tree = None;
        for (at, (bound, &needed)) in self.bounds.iter_mut().zip(hull).enumerate() {
            let (axis, spare) = (axes[at], SPARE * self.slack[at]);
            let measures =
                Interval { lower: axis.measure(needed.lower), upper: axis.measure(needed.upper) };
            let roomy = axis.values(measures.widened(spare)).meet(self.allowed[at]).join(needed);
            if needed.lower < bound.lower {
                bound.lower = roomy.lower;
            }
            if needed.upper > bound.upper {
                bound.upper = roomy.upper;
            }
        }
    }

    /// The core with a `share` of its slack.
    fn padded(&self, share: f64, axes: &[Axis]) -> Vec<Interval> {
        let sides = self.core.iter().zip(&self.slack).zip(axes);
        sides.map(|((core, slack), axis)| axis.values(core.widened(share * slack))).collect()
    }
}

//! From the last state to a class.

use std::borrow::Cow;

use autex_automata::Class;
use autex_neural::weights::{Activation, Stage};

use super::activation::Runtimes;
use super::form::Forms;
use super::interval::{Interval, NEGLIGIBLE};
use super::stages::StagesBounds;
use crate::Unsupported;

/// A lead that the rounding of a softmax cannot undo, and its growth with the logits' size.
const SOFTMAX_LEAD: [f64; 2] = [1e-4, 1e-6];

pub(super) struct HeadBounds {
    stages: StagesBounds,
    ends_in_softmax: bool,
    threshold: f64,
    accepting: Option<Class>,
}

impl HeadBounds {
    pub(super) fn new(
        stages: &[Stage],
        outputs: usize,
        threshold: f32,
        accepting: Option<Class>,
        runtimes: Runtimes,
    ) -> Result<Self, Unsupported> {
        let (stages, ends_in_softmax) = match stages {
            [rest @ .., Stage::Activation(Activation::Softmax | Activation::LogSoftmax)]
                if outputs > 1 =>
            {
                (rest, true)
            }
            all => (all, false),
        };
        if stages.iter().any(|stage| matches!(stage, Stage::LayerNorm { .. })) {
            return Err(Unsupported::Operation("layer normalisation of a state".into()));
        }
        let stages = StagesBounds::new(stages, runtimes)?;
        Ok(Self { stages, ends_in_softmax, threshold: threshold.into(), accepting })
    }

    /// Whether all of `values` surely give `class`. A tie is never sure.
    pub(super) fn gives(&self, values: &Forms, class: Class) -> bool {
        let Some(mut scores) = self.stages.apply(values) else { return false };
        if scores.units.len() == 1 {
            let threshold = Forms::of([Interval::point(self.threshold)]);
            scores = Cow::Owned(Forms::joined(&[&threshold, &scores]));
        }
        let beats = |high: usize, low: usize| {
            let size = scores.units[high].range.magnitude() + scores.units[low].range.magnitude();
            let lead = SOFTMAX_LEAD[0] + SOFTMAX_LEAD[1] * size;
            scores.lead(high, low) > if self.ends_in_softmax { lead } else { NEGLIGIBLE }
        };
        let classes = scores.units.len();
        let others = |class: usize| (0..classes).filter(move |&other| other != class);
        let wins = |class| class < classes && others(class).all(|other| beats(class, other));
        let loses = |class| class < classes && others(class).any(|other| beats(other, class));
        match (self.accepting, class) {
            (None, class) => wins(class as usize),
            (Some(accepting), 0) => loses(accepting as usize),
            (Some(accepting), class) => class == 1 && wins(accepting as usize),
        }
    }
}

//! An epoch's stretch of exact learning.

use std::ops::ControlFlow;

use autex_automata::ModelError;
use autex_learners::Stop;

use super::Search;
use crate::extract::finite::exact::Stretch;

impl Search<'_, '_> {
    /// Offers the learner's hypotheses to the curve. It may ask much while it leads, and little once
    /// a fitted machine does. Having come within the tolerance, it only goes on for a while.
    pub(super) fn learn(&mut self) -> Result<Stop, ModelError> {
        let (options, is_exhaustive) = (self.job.options, self.is_exhaustive());
        let is_leading = self.curve.offer(self.exact.hypothesis()) >= self.curve.best_fidelity();
        let is_favoured = is_exhaustive || is_leading || !options.oracles.is_empty();
        let allowance = if is_favoured { 2 * self.size } else { self.size / 16 } as u64;
        let Self { job, curve, as_machine, .. } = self;
        let (mut next_offer, mut patience) = (0, usize::MAX);
        let stretch =
            Stretch { options, source: &mut self.source, sample: &self.sample, effort: self.size };
        let stop = self.exact.learn(stretch, &mut self.subject, |round| {
            let states = round.hypothesis.states();
            let counterexample = round.counterexample.map(|example| &example.word[..]);
            if counterexample.is_some() || job.rounds.is_empty() {
                job.record(counterexample, states, || Some(as_machine(round.hypothesis)));
            }
            if states >= next_offer {
                next_offer = states + states / 16;
                if curve.offer(round.hypothesis) >= 1.0 - curve.tolerance && !is_exhaustive {
                    patience = patience.min(states + states / 2 + 4);
                }
                job.show(states, Some(curve.best_fidelity()));
            }
            let is_spent = states > patience || round.queries > allowance;
            if is_spent { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        if is_exhaustive {
            self.curve.jury.counterexamples = self.exact.counterexamples.clone();
            self.curve.rescore();
        }
        self.curve.offer(self.exact.hypothesis());
        match stop {
            Stop::TimeLimit => Err(ModelError::TimeLimit),
            Stop::Interrupted => Err(ModelError::Interrupted),
            Stop::Failed(failure) => Err(ModelError::Failed(failure)),
            _ => Ok(stop),
        }
    }
}

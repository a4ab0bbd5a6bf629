//! Learning, and the choice among its hypotheses.

use std::ops::ControlFlow;

use autex_automata::spa::{Signature, Spa};
use autex_automata::{ModelError, Words};
use autex_learners::{Cache, Learner, Learning, Stop};
use autex_oracles::procedural::Coverage;
use rand::{Rng, RngExt};

use super::evidence::is_borne_out;
use super::paced::Paced;
use super::sample::Sample;
use super::simplify::simplify;
use crate::Machine;
use crate::extract::SizePoint;
use crate::extract::job::Job;

/// The longest test and the oracle's budget in each stage. A network is right on short words if it
/// is right anywhere, so its grammar is learned before its slips.
const STAGES: [(usize, usize); 5] = [(4, 200), (6, 500), (9, 2000), (13, 2000), (usize::MAX, 2000)];
/// A fidelity this near the highest that any system could have leaves little but noise to learn.
const NEARLY_ALL: f64 = 0.03;

/// The hypotheses that were the most faithful in their turn.
pub(super) struct Candidates<'a> {
    sample: &'a Sample,
    tolerance: f64,
    /// Each with its fidelity on the sample, which never falls. The first accepts nothing.
    records: Vec<(f64, Spa)>,
}

impl<'a> Candidates<'a> {
    pub(super) fn new(signature: Signature, sample: &'a Sample, tolerance: f64) -> Self {
        let empty = Spa::empty(signature);
        Self { records: vec![(sample.fidelity(&empty), empty)], sample, tolerance }
    }

    /// Runs `learner` on longer and longer tests, until the oracle finds nothing that a system
    /// could mend, or the hypotheses grow and get no better.
    pub(super) fn learn(
        &mut self,
        model: &mut Paced<'_>,
        learner: &mut dyn Learner<Output = bool, Hypothesis = Spa>,
        hints: &Words,
        job: &mut Job<'_>,
        rng: &mut impl Rng,
    ) -> Result<Stop, ModelError> {
        let ceiling = self.sample.ceiling(learner.hypothesis().signature());
        let (deadline, longest) = (model.deadline(), model.longest);
        let mut cache = Cache::new(model).memory(job.options.memory / 4);
        let mut stop = Stop::Converged;
        for (max_length, budget) in STAGES {
            let max_length = max_length.min(longest);
            let oracle = Coverage::new(rng.random()).budget(budget).hints(hints.clone());
            let mut oracle = oracle.random_length(job.options.max_length).max_length(max_length);
            let learning = Learning::new().deadline(deadline.clone()).observe(|round| {
                self.offer(round.hypothesis);
                let (word, states) = (round.counterexample, round.hypothesis.states());
                let machine = || Some(Machine::Spa(round.hypothesis.clone()));
                job.record(word.map(|found| &found.word[..]), states, machine);
                job.show(states, Some(self.best().0));
                self.patience(round.hypothesis, ceiling)
            });
            stop = learning.run(learner, &mut oracle, &mut cache).stop;
            match stop {
                Stop::Converged | Stop::Stalled => {}
                Stop::TimeLimit => return Err(ModelError::TimeLimit),
                Stop::Interrupted => return Err(ModelError::Interrupted),
                Stop::Failed(message) => return Err(ModelError::Failed(message)),
                _ => break,
            }
        }
        Ok(if stop == Stop::Converged { stop } else { Stop::Stable })
    }

    fn offer(&mut self, hypothesis: &Spa) {
        let fidelity = self.sample.fidelity(hypothesis);
        if fidelity >= self.best().0 && *hypothesis != self.best().1 {
            self.records.push((fidelity, hypothesis.clone()));
        }
    }

    fn patience(&self, hypothesis: &Spa, ceiling: f64) -> ControlFlow<()> {
        let (needed, procedures) = (self.smallest().states(), hypothesis.signature().procedures());
        let is_near = self.tolerance > 0.0 && self.best().0 + NEARLY_ALL >= ceiling;
        let allowed = if is_near { 2 * needed + 12 * procedures.len() } else { 4 * needed + 200 };
        if hypothesis.states() > allowed {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn best(&self) -> &(f64, Spa) {
        &self.records[self.records.len() - 1]
    }

    /// The smallest candidate within the tolerance of the best.
    pub(super) fn smallest(&self) -> &Spa {
        let near = self.records.iter().rev().take_while(|record| record.0 >= self.least());
        &near.min_by_key(|record| record.1.states()).unwrap_or(self.best()).1
    }

    /// The most faithful of the candidates and `rival` that has at most `states` states.
    pub(super) fn best_within(&self, states: usize, rival: Spa) -> Spa {
        let rival = (self.sample.fidelity(&rival), rival);
        let fitting = self.records.iter().chain([&rival]).filter(|it| it.1.states() <= states);
        fitting.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(&self.records[0]).1.clone()
    }

    /// The size and fidelity of each of the candidates and `result` that no smaller one equals.
    pub(super) fn curve(&self, result: &Spa) -> Vec<SizePoint> {
        let result = (self.sample.fidelity(result), result.clone());
        let point = |(fidelity, system): &(f64, Spa)| SizePoint {
            states: system.states(),
            fidelity: *fidelity,
        };
        let mut curve: Vec<_> = self.records.iter().chain([&result]).map(point).collect();
        curve.sort_by(|a, b| a.states.cmp(&b.states).then(b.fidelity.total_cmp(&a.fidelity)));
        curve.dedup_by(|larger, smaller| larger.fidelity <= smaller.fidelity);
        curve
    }

    /// Replaces `system` with the best candidate whose further states the model bears out, and
    /// takes the noise out of that.
    pub(super) fn settle(
        &self,
        model: &mut Paced<'_>,
        system: &mut Spa,
        rng: &mut impl Rng,
    ) -> Result<(), ModelError> {
        for (_, richer) in self.records.iter().rev() {
            if richer == system || is_borne_out(model, richer, system, rng)? {
                system.clone_from(richer);
                break;
            }
        }
        simplify(model, system, self.sample, self.least(), rng)
    }

    fn least(&self) -> f64 {
        self.best().0 - self.tolerance
    }
}

//! Frohme and Steffen's learner, on longer and longer tests.

use std::ops::ControlFlow;

use autex_automata::spa::Spa;
use autex_automata::{BlackBox, Class, Deadline, ModelError, Words};
use autex_learners::spa::SpaLearner;
use autex_learners::{Answers, Cache, LStar, Learner, Learning, Round, Stop, Ttt};
use autex_oracles::procedural::Coverage;
use autex_words::lengths::scales;

use super::state::Procedural;
use crate::job::Job;
use crate::kind::{Proposer, Search, Status};
use crate::names::LearnerKind;

/// The share of the remaining time for all epochs together.
const LEARNING_SHARE: f64 = 0.7;

/// Learns until the oracle finds nothing that a system could mend, or the hypotheses grow and get no
/// better.
pub(super) struct ProcedureLearning {
    learner: Box<dyn Learner<Output = bool, Hypothesis = Spa>>,
    hints: Words,
    /// Each round tests many of the same words again.
    answers: Answers<bool>,
    /// All epochs together leave time for simplifying the result.
    end: Deadline,
}

impl ProcedureLearning {
    pub(super) fn new(kind: &Procedural, job: &Job<'_>) -> Self {
        let signature = kind.signature.clone();
        let mut hints = job.given.hints.clone();
        hints.extend(kind.examples(job.options.config.procedural.max_examples));
        Self {
            learner: match job.options.learner {
                Some(LearnerKind::LStar) => Box::new(SpaLearner::<LStar<bool>>::new(signature)),
                _ => Box::new(SpaLearner::<Ttt<bool>>::new(signature)),
            },
            hints,
            answers: Answers::within(job.options.memory / 8),
            end: job.model.deadline().share(LEARNING_SHARE),
        }
    }
}

impl Proposer<Procedural> for ProcedureLearning {
    fn name(&self) -> &'static str {
        "learning the procedures"
    }

    fn propose(
        &mut self,
        search: &mut Search<Procedural>,
        job: &mut Job<'_>,
    ) -> Result<Status, Stop> {
        let config = &job.options.config.procedural;
        let epoch = &config.epochs[search.epoch()];
        let mut oracle = Coverage::new(search.kind.sampler.seed())
            .budget(epoch.tests)
            .hints(self.hints.clone())
            .random_length(scales(job.options.max_length)[0])
            .max_length(epoch.max_length.min(job.model.length_limit()));

        let good_score = search.kind.ceiling(&search.validation) - config.near_ceiling;
        let stop = job.until(self.end.clone(), |job| {
            let observe = |round: &Round<'_, Spa>| {
                search.offer(round.hypothesis);
                let word = round.counterexample.map(|example| &example.word[..]);
                search.record(word, round.hypothesis, &mut job.observer);
                if round.hypothesis.states() > max_hypothesis(search, good_score) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            let learning = Learning::new().deadline(self.end.clone()).observe(observe);
            job.model.ask(|teacher| {
                let mut verdicts = Verdicts(teacher);
                let answers = std::mem::replace(&mut self.answers, Answers::within(0));
                let mut cache = Cache::resume(&mut verdicts, answers);
                let stop = learning.run(self.learner.as_mut(), &mut oracle, &mut cache).stop;
                self.answers = cache.into_answers();
                Ok(stop)
            })
        })?;
        match stop {
            Stop::Converged => Ok(Status::Exhausted(stop)),
            // What is left are accepted words whose brackets do not match. No grammar has those, so
            // they are exceptions, and further rounds would change nothing.
            Stop::Stalled => Ok(Status::Exhausted(Stop::Stable)),
            _ => Err(stop),
        }
    }
}

/// The size past which a hypothesis only gains states for slips. It is lower once some system has a
/// `good_score`.
fn max_hypothesis(search: &Search<Procedural>, good_score: f64) -> usize {
    let front = search.front();
    let needed = front.choice().states;
    if front.tolerance() > 0.0 && front.best().score >= good_score {
        2 * needed + 12 * search.kind.signature.procedures().len()
    } else {
        4 * needed + 200
    }
}

/// A model of two classes, as one that accepts and rejects.
struct Verdicts<'m>(&'m mut dyn BlackBox<Output = Class>);

impl BlackBox for Verdicts<'_> {
    type Output = bool;

    fn answer(&mut self, words: &Words) -> Result<Vec<bool>, ModelError> {
        Ok(self.0.answer(words)?.into_iter().map(|class| class == 1).collect())
    }
}

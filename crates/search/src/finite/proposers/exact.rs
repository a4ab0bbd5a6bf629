//! The exact learner, run a stretch at a time.

use std::ops::ControlFlow;

use autex_automata::{Class, ModelError, Moore};
use autex_learners::sample::Sample;
use autex_learners::{LStar, Learner, Learning, MooreLearner, Stop, Ttt};
use autex_oracles::{Combined, KnownWords};

use super::oracles::Oracles;
use crate::driver::{Proposer, Search};
use crate::finite::search::{FiniteSearch, Standing, as_machine};
use crate::job::Job;
use crate::{ExtractOptions, LearnerKind};

/// The learner gets this much under any cap, so that a tiny one only slows the search.
const LEAST_MEMORY: usize = 16 << 20;

pub(super) struct ExactLearning {
    learner: Box<dyn Learner<Output = Class, Hypothesis = Moore>>,
    oracles: Oracles,
    queries: u64,
    is_out_of_memory: bool,
}

impl Proposer<FiniteSearch<'_, '_>> for ExactLearning {
    fn name(&self) -> &'static str {
        "exact learning"
    }

    fn propose(&mut self, search: &mut FiniteSearch<'_, '_>) -> Result<Option<Stop>, Stop> {
        let stop = if self.is_out_of_memory { Stop::Memory } else { self.learn(search)? };
        let is_exhaustive = search.job.options.is_exhaustive();
        if is_exhaustive {
            search.front.amend(|set| set.counterexamples = Some(search.counterexamples.clone()));
        }
        let last = self.learner.hypothesis().minimise();
        search.front.offer_minimal(&last);
        let has_converged = match stop {
            Stop::Converged | Stop::Stalled => true,
            Stop::Stable => false,
            Stop::Memory if !is_exhaustive && !self.oracles.are_named => false,
            _ => return Err(stop),
        };
        let learner_states = self.learner.hypothesis().states();
        let is_complete = search.follow(&last, has_converged)?;
        search.standing =
            Standing { learner_states, has_converged, is_complete, clusters_lead: false };

        let is_done = has_converged && search.evidence().confirms;
        Ok(match learner_states > search.front.max_states() {
            // Other proposers may still find a better machine within the limit.
            true if !self.oracles.are_named => None,
            true if !is_done => Some(Stop::MaxStates),
            _ => is_done.then_some(stop),
        })
    }
}

impl ExactLearning {
    pub(super) fn new(job: &Job<'_>) -> Self {
        let symbols = job.alphabet.len();
        Self {
            learner: match job.options.learner {
                Some(LearnerKind::LStar) => Box::new(LStar::new(symbols)),
                _ => Box::new(Ttt::new(symbols)),
            },
            oracles: Oracles::new(job),
            queries: 0,
            is_out_of_memory: false,
        }
    }

    /// Offers hypotheses until the oracles find nothing, or the stretch is spent. The learner may ask
    /// much while it leads, and little once a fitted machine does. Having come within the tolerance,
    /// it only goes on for a while.
    fn learn(&mut self, search: &mut FiniteSearch<'_, '_>) -> Result<Stop, ModelError> {
        let FiniteSearch { job, source, front, training, counterexamples, size, kind, .. } = search;
        let (options, is_exhaustive) = (job.options, job.options.is_exhaustive());
        let is_leading = front.offer_minimal(self.learner.hypothesis()) >= front.best().score;
        let is_favoured = is_exhaustive || is_leading || self.oracles.are_named;
        let allowance = if is_favoured { 2 * *size } else { *size / 16 } as u64;

        let known = counterexamples.clone();
        let mut oracle = Combined::in_order().with(KnownWords::new(source.examples.clone()));
        if !self.oracles.are_named && !is_exhaustive {
            oracle = oracle.with(&*training);
        }
        let turns = self.oracles.in_turns(job, source, training, *size)?;
        let mut oracle = oracle.with(&known).with(turns);

        let (mut next_offer, mut patience, journal) = (0, usize::MAX, &mut job.journal);
        let learning = Learning::<Moore>::new().deadline(job.deadline.clone()).observe(|round| {
            let states = round.hypothesis.states();
            let word = round.counterexample.map(|example| &example.word[..]);
            if word.is_some() || journal.rounds.is_empty() {
                journal.record(word, states, || Some(as_machine(round.hypothesis, *kind)));
            }
            if states >= next_offer {
                next_offer = states + states / 16;
                if front.offer_minimal(round.hypothesis) >= 1.0 - front.tolerance()
                    && !is_exhaustive
                {
                    patience = patience.min(states + states / 2 + 4);
                }
                journal.show(states, Some(front.best().score));
            }
            round.counterexample.into_iter().for_each(|example| counterexamples.push(example));
            let queries = self.queries + round.queries;
            self.is_out_of_memory =
                !fits_in_memory(options, round.hypothesis, counterexamples, queries);
            match self.is_out_of_memory || states > patience || round.queries > allowance {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        let outcome = job
            .model
            .ask(|teacher| Ok(learning.run(self.learner.as_mut(), &mut oracle, teacher)))?;
        self.queries += outcome.queries;
        Ok(if self.is_out_of_memory { Stop::Memory } else { outcome.stop })
    }
}

/// Whether the learner's tables and the search's copies leave room for the samples. The sizes are
/// measured ones.
pub(crate) fn fits_in_memory(
    options: &ExtractOptions,
    hypothesis: &Moore,
    counterexamples: &Sample,
    queries: u64,
) -> bool {
    let states = hypothesis.states() as u64 * (600 + 150 * hypothesis.symbols() as u64);
    let cells = if options.learner == Some(LearnerKind::LStar) { 10 * queries } else { 0 };
    let allowance = (options.memory / 3 * 2).max(LEAST_MEMORY);
    states + cells + 48 * counterexamples.size() as u64 <= allowance as u64
}

#[cfg(test)]
mod tests {
    use autex_automata::Dfa;

    use super::*;
    use crate::Closure;

    #[test]
    fn a_model_without_slips_is_learned_exactly() -> Result<(), Box<dyn std::error::Error>> {
        let target = Dfa::random(15, 3, 4).expect("such DFAs exist");
        let mut model = Closure::acceptor("abc".parse()?, |word| target.accepts(word));
        let options = ExtractOptions::default();
        let mut learning = ExactLearning::new(&Job::unobserved(&mut model, &options));
        assert_eq!(
            super::super::alone(&mut learning, &mut model, &options, 1 << 13),
            target.map(u32::from)
        );
        Ok(())
    }
}

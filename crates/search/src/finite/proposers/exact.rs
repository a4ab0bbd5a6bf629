//! The exact learner, which takes a turn in each epoch.

use std::ops::ControlFlow;

use autex_automata::{Class, ModelError, Moore};
use autex_learners::{
    LStar, LastOutput, Learner, Learning, Lookahead, MooreLearner, Round, Stop, Ttt,
};
use autex_oracles::{Combined, KnownWords};
use autex_words::{Sample, Sampler};

use super::oracles::Oracles;
use crate::finite::guidance::follow;
use crate::finite::state::{ExactProgress, Finite};
use crate::job::Job;
use crate::kind::{MachineKind, Proposer, Search, Status};
use crate::names::{Kind, LearnerKind};
use crate::options::ExtractOptions;

/// While the learner leads, it may ask this many queries in a turn for each symbol of training.
const QUERIES_PER_SYMBOL_IF_LEADING: usize = 2;
/// It may ask this many while the samples are still small. Its queries tell more than a few hundred
/// random words do.
const QUERIES_PER_SYMBOL_AT_FIRST: usize = 32;
/// How far the learner looks beyond each query, if the model answers prefixes.
const TAIL_LENGTH: usize = 5;
/// Otherwise it may ask one query for this many symbols.
const SYMBOLS_PER_QUERY_IF_BEHIND: usize = 16;
/// A hypothesis is scored once it has grown by the size of the last scored one divided by this.
const SCORING_DIVISOR: usize = 16;
/// A hypothesis within the tolerance may still grow by half, and by this many states more.
const SPARE_STATES: usize = 4;

pub(super) struct ExactLearning {
    learner: Box<dyn Learner<Output = Class, Hypothesis = Moore>>,
    oracles: Oracles,
    queries: u64,
    is_out_of_memory: bool,
}

impl Proposer<Finite> for ExactLearning {
    fn name(&self) -> &'static str {
        "exact learning"
    }

    fn propose(&mut self, search: &mut Search<Finite>, job: &mut Job<'_>) -> Result<Status, Stop> {
        let stop = if self.is_out_of_memory { Stop::Memory } else { self.learn(search, job)? };
        let is_exhaustive = job.options.is_exhaustive();
        if is_exhaustive {
            search
                .amend(|kind, _| kind.scored_counterexamples = Some(kind.counterexamples.clone()));
        }
        let last = self.learner.hypothesis().minimise();
        search.offer(&last);
        let states = self.learner.hypothesis().states();
        search.kind.learning =
            ExactProgress { states, last: Some(last.clone()), ..Default::default() };

        // With named oracles, no other proposer could go on where this one must end.
        let is_alone = self.oracles.are_named;
        let has_converged = match stop {
            Stop::Converged | Stop::Stalled => true,
            Stop::Stable => false,
            Stop::Memory if !is_exhaustive && !is_alone => false,
            _ => return Err(stop),
        };
        search.kind.learning.has_converged = has_converged;
        follow(search, &last, has_converged, job)?;
        search.kind.clusters_lead = false;

        let is_too_large = search.kind.size(&last) > search.front().max_states();
        if is_too_large && is_alone {
            return Err(Stop::MaxStates);
        }
        Ok(if has_converged && !is_too_large { Status::Exhausted(stop) } else { Status::Offered })
    }
}

impl ExactLearning {
    pub(super) fn new(job: &Job<'_>) -> Self {
        let symbols = job.model.symbols();
        let model = &job.model;
        let has_room = model.length_limit() >= job.options.max_length + TAIL_LENGTH;
        let looks_ahead = model.is_costly() && model.answers_prefixes() && has_room && symbols > 0;
        let tail = Sampler::new(symbols, job.options.seed).random(1, TAIL_LENGTH..=TAIL_LENGTH);
        let is_mealy = job.options.kind == Some(Kind::Mealy);
        Self {
            learner: match job.options.learner {
                Some(LearnerKind::LStar) if is_mealy => {
                    Box::new(LastOutput::new(LStar::mealy(symbols)))
                }
                _ if is_mealy => Box::new(LastOutput::new(Ttt::mealy(symbols))),
                Some(LearnerKind::LStar) => Box::new(LStar::new(symbols)),
                None if looks_ahead => Box::new(Lookahead::new(symbols, tail.symbols().to_vec())),
                _ => Box::new(Ttt::new(symbols)),
            },
            oracles: Oracles::new(job),
            queries: 0,
            is_out_of_memory: false,
        }
    }

    /// Offers hypotheses until the oracles find nothing, or this turn's queries are spent.
    fn learn(
        &mut self,
        search: &mut Search<Finite>,
        job: &mut Job<'_>,
    ) -> Result<Stop, ModelError> {
        let options = job.options;
        let is_exhaustive = options.is_exhaustive();
        let size = search.plan().training;

        // The learner may ask much while it leads, and little once a fitted machine does.
        // On a few words, the best of many machines is ahead by luck alone.
        let score = search.offer(self.learner.hypothesis());
        let min_words = options.config.finite.min_words;
        let is_starting = size < min_words;
        let luck = if is_starting { 2.0 * search.front().noise_below_best(score) } else { 0.0 };
        let is_leading = score + luck >= search.front().best().score;
        let is_favoured = is_exhaustive || is_leading || self.oracles.are_named;
        let max_queries = if is_favoured && is_starting {
            (QUERIES_PER_SYMBOL_AT_FIRST * size).min(QUERIES_PER_SYMBOL_IF_LEADING * min_words)
        } else if is_favoured {
            QUERIES_PER_SYMBOL_IF_LEADING * size
        } else {
            size / SYMBOLS_PER_QUERY_IF_BEHIND
        } as u64;

        // Words whose classes are known come first, since they cost no query.
        let training = search.training();
        let earlier = search.kind.counterexamples.clone();
        let mut oracle =
            Combined::in_order().with(KnownWords::new(search.kind.source.examples.clone()));
        if !self.oracles.are_named && !is_exhaustive {
            oracle = oracle.with(&*training);
        }
        let turns = self.oracles.in_turns(&mut search.kind.source, &training, size, job)?;
        let mut oracle = oracle.with(&earlier).with(turns);

        let mut next_offer = 0;
        let mut max_states = usize::MAX;
        let observe = |round: &Round<'_, Moore>| {
            let states = round.hypothesis.states();
            let word = round.counterexample.map(|example| &example.word[..]);
            if word.is_some() || search.journal.rounds.is_empty() {
                search.record(word, round.hypothesis, &mut job.observer);
            }
            // Scoring every hypothesis of a large machine would take longer than learning it.
            if states >= next_offer {
                next_offer = states + states / SCORING_DIVISOR;
                let is_within_tolerance =
                    search.offer(round.hypothesis) >= 1.0 - search.front().tolerance();
                // The learner then goes on only for a while, since what is left is mostly slips.
                if is_within_tolerance && !is_exhaustive {
                    max_states = max_states.min(states + states / 2 + SPARE_STATES);
                }
            }
            let counterexamples = &mut search.kind.counterexamples;
            if let Some(example) = round.counterexample {
                counterexamples.push_word(&example.word, example.output);
            }
            let queries = self.queries + round.queries;
            self.is_out_of_memory =
                !fits_in_memory(options, round.hypothesis, counterexamples, queries);
            let is_over =
                self.is_out_of_memory || states > max_states || round.queries > max_queries;
            if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let learning = Learning::new().deadline(job.model.deadline().clone()).observe(observe);
        let outcome = job
            .model
            .ask(|teacher| Ok(learning.run(self.learner.as_mut(), &mut oracle, teacher)))?;
        self.queries += outcome.queries;
        Ok(if self.is_out_of_memory { Stop::Memory } else { outcome.stop })
    }
}

/// Whether the learner's tables and the search's copies leave room for the samples. The numbers of
/// bytes are measured ones.
pub(super) fn fits_in_memory(
    options: &ExtractOptions,
    hypothesis: &Moore,
    counterexamples: &Sample,
    queries: u64,
) -> bool {
    /// The learner gets this much under any cap, so that a tiny one only slows the search.
    const LEAST_MEMORY: usize = 16 << 20;
    const BYTES_PER_STATE: u64 = 600;
    const BYTES_PER_TRANSITION: u64 = 150;
    const BYTES_PER_TABLE_CELL: u64 = 10;
    const BYTES_PER_COUNTEREXAMPLE_SYMBOL: u64 = 48;

    let state_bytes = BYTES_PER_STATE + BYTES_PER_TRANSITION * hypothesis.symbols() as u64;
    let machine_bytes = hypothesis.states() as u64 * state_bytes;
    let has_table = options.learner == Some(LearnerKind::LStar);
    let table_bytes = if has_table { BYTES_PER_TABLE_CELL * queries } else { 0 };
    let word_bytes = BYTES_PER_COUNTEREXAMPLE_SYMBOL * counterexamples.size() as u64;
    let allowance = (options.memory / 3 * 2).max(LEAST_MEMORY);
    machine_bytes + table_bytes + word_bytes <= allowance as u64
}

#[cfg(test)]
mod tests {
    use autex_automata::Dfa;

    use super::super::testing::alone;
    use super::*;
    use crate::Closure;

    #[test]
    fn a_model_without_slips_is_learned_exactly() -> Result<(), Box<dyn std::error::Error>> {
        let target = Dfa::random(15, 3, 4).expect("such DFAs exist");
        let mut model = Closure::acceptor("abc".parse()?, |word| target.accepts(word));
        let found = alone(ExactLearning::new, &mut model, &ExtractOptions::default(), 1 << 13);
        assert_eq!(found, target.map(u32::from));
        Ok(())
    }
}

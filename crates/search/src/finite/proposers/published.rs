//! The method of Weiss, Goldberg and Yahav, with nothing of ours: L*, their oracle, and the last
//! hypothesis.

use std::ops::ControlFlow;

use autex_automata::Moore;
use autex_learners::{LStar, Learning, MooreLearner, Round, Stop};
use autex_oracles::{Abstraction, Combined, KnownWords};

use super::exact::fits_in_memory;
use crate::finite::state::Finite;
use crate::job::Job;
use crate::kind::{Proposer, Search, Status};

/// Takes one turn, which ends the search.
pub(super) struct WeissGoldbergYahav;

impl Proposer<Finite> for WeissGoldbergYahav {
    fn name(&self) -> &'static str {
        "L* with the abstraction"
    }

    fn propose(&mut self, search: &mut Search<Finite>, job: &mut Job<'_>) -> Result<Status, Stop> {
        let options = job.options;
        let symbols = job.model.symbols();
        let mut abstraction = Abstraction::new(options.split_depth);
        // The examples are the starting words of §7.3.
        let mut oracle = Combined::in_order()
            .with(KnownWords::new(search.kind.source.examples.clone()))
            .with(abstraction.published(symbols, search.kind.source.seed()));

        let max_states = search.front().max_states();
        let observe = |round: &Round<'_, Moore>| {
            let word = round.counterexample.map(|example| &example.word[..]);
            search.record(word, round.hypothesis, &mut job.observer);
            let used = &mut search.kind.counterexamples;
            if let Some(example) = round.counterexample {
                used.push_word(&example.word, example.output);
            }
            if fits_in_memory(options, round.hypothesis, used, round.queries) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let learning = Learning::new()
            .deadline(job.model.deadline().clone())
            .max_states(max_states)
            .observe(observe);
        let outcome = job
            .model
            .ask(|teacher| Ok(learning.run(&mut LStar::new(symbols), &mut oracle, teacher)))?;
        search.settle(outcome.hypothesis);
        // The observer ends the run only when the memory is full.
        Err(if outcome.stop == Stop::Stable { Stop::Memory } else { outcome.stop })
    }
}

//! The method of Weiss, Goldberg and Yahav, with nothing of ours: L*, their oracle, and the last
//! hypothesis.

use std::ops::ControlFlow;

use autex_automata::Moore;
use autex_learners::{LStar, Learning, MooreLearner, Stop};
use autex_oracles::{Abstraction, Combined, KnownWords};

use super::proposers::fits_in_memory;
use super::search::{FiniteSearch, as_machine};
use crate::job::Job;
use crate::{ExtractOptions, LearnerKind, OracleKind};

pub(super) fn is_named_by(options: &ExtractOptions) -> bool {
    options.learner == Some(LearnerKind::LStar) && options.oracles == [OracleKind::Abstraction]
}

pub(super) fn run(search: &mut FiniteSearch<'_, '_>) -> (Moore, Stop) {
    let Job { options, model, journal, .. } = &mut *search.job;
    let (symbols, kind, used) = (model.symbols(), search.kind, &mut search.counterexamples);
    let mut abstraction = Abstraction::new(options.split_depth);
    // The examples are the starting words of §7.3.
    let mut oracle = Combined::in_order()
        .with(KnownWords::new(search.source.examples.clone()))
        .with(abstraction.published(symbols, search.source.seed()));
    let learning = Learning::<Moore>::new()
        .deadline(model.deadline().clone())
        .max_states(search.front.max_states())
        .observe(|round| {
            let (word, states) =
                (round.counterexample.map(|it| &it.word[..]), round.hypothesis.states());
            journal.record(word, states, || Some(as_machine(round.hypothesis, kind)));
            round.counterexample.into_iter().for_each(|example| used.push(example));
            match fits_in_memory(options, round.hypothesis, used, round.queries) {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            }
        });
    match model.ask(|teacher| Ok(learning.run(&mut LStar::new(symbols), &mut oracle, teacher))) {
        Ok(outcome) => {
            search.front.offer(outcome.hypothesis.clone());
            let stop = if outcome.stop == Stop::Stable { Stop::Memory } else { outcome.stop };
            (outcome.hypothesis, stop)
        }
        Err(error) => (search.front.choice().machine.clone(), error.into()),
    }
}

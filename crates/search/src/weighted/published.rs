//! The method of Okudono and others, and their baseline: Balle and Mohri's learner with an oracle.

use std::ops::ControlFlow;

use autex_automata::{Machine, ModelError, Wfa};
use autex_learners::{BalleMohri, Learner, Learning, Stop, Truncating};
use autex_oracles::Combined;
use autex_oracles::weighted::{BreadthFirst, Regression};

use super::source::TraceSource;
use crate::OracleKind;
use crate::job::Job;

/// How many words choose among the hypotheses of a run that is cut short.
const VALIDATION_WORDS: usize = 512;

pub(super) fn run(job: &mut Job<'_>, source: &mut TraceSource) -> Result<(Wfa, Stop), ModelError> {
    let Job { options, model, journal, deadline, .. } = job;
    let usual = if model.has_states() { OracleKind::Regression } else { OracleKind::BreadthFirst };
    let mut oracle = Combined::in_turns();
    for kind in options.oracles.iter().chain(options.oracles.is_empty().then_some(&usual)) {
        oracle = match kind {
            OracleKind::Regression => oracle.with(Regression::new().max_length(options.max_length)),
            _ => oracle.with(BreadthFirst::new()),
        };
    }
    let words =
        source.traces(VALIDATION_WORDS * 16, model)?.into_iter().map(|trace| trace.word).collect();
    let (mut learner, limit) = (BalleMohri::new(model.symbols()), model.length_limit());
    let mut regressor = model.regressor(VALIDATION_WORDS)?;
    let outputs = regressor.answer(&words)?;
    let score = |wfa: &Wfa| {
        -wfa.weights(&words).iter().zip(&outputs).map(|(x, y)| (x - y) * (x - y)).sum::<f64>()
    };
    let outcome = Learning::new()
        .deadline(deadline.clone())
        .max_states(options.max_states.unwrap_or(usize::MAX))
        .score(score)
        .observe(|round| {
            let (word, wfa) = (round.counterexample.map(|found| &found.word[..]), round.hypothesis);
            journal.record(word, wfa.states(), || Some(Machine::Wfa(wfa.clone())));
            ControlFlow::Continue(())
        })
        .run(&mut learner, &mut oracle, &mut Truncating::new(regressor.as_mut(), limit));
    drop(regressor);
    model.add_queries(outcome.queries);
    let has_passed = outcome.stop == Stop::Converged;
    let wfa = if has_passed { learner.hypothesis().clone() } else { outcome.hypothesis };
    Ok((wfa, outcome.stop))
}

//! The method of Okudono and others, and their baseline: Balle and Mohri's learner with an oracle.

use std::ops::ControlFlow;

use autex_automata::{BlackBox, Wfa};
use autex_learners::{BalleMohri, Learner, Learning, Stop};
use autex_oracles::Combined;
use autex_oracles::weighted::{BreadthFirst, Regression};

use super::Found;
use super::source::Source;
use super::subject::Subject;
use crate::Machine;
use crate::extract::job::Job;
use crate::extract::{ExtractError, OracleKind};

/// How many words choose among the hypotheses of a run that is cut short.
const JURY: usize = 512;

pub(super) fn run(
    job: &mut Job<'_>,
    source: &mut Source,
    subject: &mut Subject<'_>,
) -> Result<Found, ExtractError> {
    let options = job.options;
    let usual =
        if subject.model.has_states() { OracleKind::Regression } else { OracleKind::BreadthFirst };
    let mut oracle = Combined::in_turns();
    for kind in options.oracles.iter().chain(options.oracles.is_empty().then_some(&usual)) {
        oracle = match kind {
            OracleKind::Regression => oracle.with(Regression::new().max_length(options.max_length)),
            _ => oracle.with(BreadthFirst::new()),
        };
    }
    let jury = source.traces(JURY * 16, subject)?.into_iter().map(|trace| trace.word).collect();
    let mut learner = BalleMohri::new(subject.symbols());
    let mut model = subject.model.regressor()?;
    let outputs = model.answer(&jury)?;
    let score = |wfa: &Wfa| {
        -wfa.weights(&jury).iter().zip(&outputs).map(|(x, y)| (x - y) * (x - y)).sum::<f64>()
    };
    let outcome = Learning::new()
        .deadline(job.deadline.clone())
        .max_states(options.max_states.unwrap_or(usize::MAX))
        .score(score)
        .observe(|round| {
            let (word, wfa) = (round.counterexample.map(|found| &found.word[..]), round.hypothesis);
            job.record(word, wfa.states(), || Some(Machine::Wfa(wfa.clone())));
            ControlFlow::Continue(())
        })
        .run(&mut learner, &mut oracle, &mut model);
    subject.queries += outcome.queries;
    let has_passed = outcome.stop == Stop::Converged;
    let wfa = if has_passed { learner.hypothesis().clone() } else { outcome.hypothesis };
    Ok(Found { wfa, stop: outcome.stop, curve: Vec::new() })
}

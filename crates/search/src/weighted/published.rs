//! The method of Okudono and others, and their baseline: Balle and Mohri's learner with an oracle.

use std::ops::ControlFlow;

use autex_automata::{Machine, ModelError, Wfa};
use autex_learners::{BalleMohri, Learner, Learning, Stop, Truncating};
use autex_oracles::Combined;
use autex_oracles::weighted::{BreadthFirst, PAPER_MARGIN, Regression};

use super::source::TraceSource;
use crate::OracleKind;
use crate::job::Job;

/// How many words choose among the hypotheses of a run that is cut short.
const VALIDATION_WORDS: usize = 512;

pub(super) fn run(job: &mut Job<'_>, source: &mut TraceSource) -> Result<(Wfa, Stop), ModelError> {
    let Job { options, model, journal, deadline, .. } = job;
    let usual = if model.has_states() { OracleKind::Regression } else { OracleKind::BreadthFirst };
    let words =
        source.traces(VALIDATION_WORDS * 16, model)?.into_iter().map(|trace| trace.word).collect();
    let symbols = model.symbols();
    let limit = model.length_limit();
    let mut regressor = model.regressor(VALIDATION_WORDS)?;
    let outputs = regressor.answer(&words)?;

    let unit = unit_of(&outputs);
    let margin = PAPER_MARGIN * unit;
    let mut learner =
        BalleMohri::new(symbols).absolute_threshold(BalleMohri::PAPER_THRESHOLD * unit);
    let mut oracle = Combined::in_turns();
    for kind in options.oracles.iter().chain(options.oracles.is_empty().then_some(&usual)) {
        oracle = match kind {
            OracleKind::Regression => {
                oracle.with(Regression::new().margin(margin).max_length(options.max_length))
            }
            _ => oracle.with(BreadthFirst::new().margin(margin)),
        };
    }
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

/// The paper's threshold and margin are for outputs of up to 1, and are halved for as long as all
/// `outputs` fit in half of that.
fn unit_of(outputs: &[f64]) -> f64 {
    let largest = outputs.iter().map(|output| output.abs()).fold(0.0, f64::max);
    if largest > 0.0 { largest.log2().ceil().min(0.0).exp2() } else { 1.0 }
}

//! Weighted automata: the smallest that explains about as much of the model as any.
//!
//! In each epoch the model is asked about a [`hankel`] table of prefixes and suffixes. One of the
//! [`proposers`] reads drafts of many sizes off it, and the next fits the promising ones to the
//! training set.

mod hankel;
mod measure;
mod outputs;
mod proposers;
mod published;
mod search;
mod source;
mod unusual;
mod validation;

use autex_automata::Machine;
use autex_learners::Stop;

use self::measure::TestSet;
use self::search::WeightedSearch;
use self::source::TraceSource;
use crate::driver::drive;
use crate::findings::Findings;
use crate::job::Job;
use crate::{ExtractError, OracleKind};

pub(crate) fn extract(job: &mut Job<'_>) -> Result<Findings, ExtractError> {
    job.model.regressor(0)?;
    if job.options.oracles.contains(&OracleKind::Regression) && !job.model.has_states() {
        return Err(ExtractError::NeedsStates(OracleKind::Regression));
    }
    if job.model.is_language_model() {
        let words = job.model.samples(16, job.options.max_length, job.options.seed)?;
        let chances = job.model.predictor(words.len())?.next_probabilities(&words)?;
        let symbols = job.model.symbols();
        if chances.chunks(symbols + 1).all(|row| row[symbols] == 0.0) {
            return Err(ExtractError::NoEnd);
        }
    }
    let mut source = TraceSource::new(job.options, &mut job.model)?;
    let mut tests = TestSet::begin(&mut source, &mut job.model)?;

    let (wfa, mut stop, curve) = if job.options.learner.is_none() && job.options.oracles.is_empty()
    {
        let mut search = WeightedSearch::new(job, &mut source)?;
        let (mut plan, rule) = (proposers::plan(&search), search.stop_rule());
        let stop = match drive(&mut search, &mut plan, rule) {
            Stop::Stable | Stop::Budget if search.is_held_back() => Stop::MaxStates,
            stop => stop,
        };
        (search.front.choice().machine.to_wfa()?, stop, search.front.points())
    } else {
        let (wfa, stop) = published::run(job, &mut source)?;
        (wfa, stop, Vec::new())
    };

    job.model.set_deadline(job.closing_deadline().share(0.6));
    if !matches!(stop, Stop::Failed(_))
        && let Err(error) = tests.complete(&mut source, &mut job.model)
        && stop.name() == Stop::Converged.name()
    {
        stop = error.into();
    }
    let automaton = job.automaton(Machine::Wfa(wfa.clone()))?;
    Ok(tests.judge(&wfa, &source, automaton, stop, curve))
}

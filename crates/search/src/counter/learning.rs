//! The learner's turn in an epoch.

use autex_automata::ModelError;
use autex_automata::counter::CounterAutomaton;
use autex_learners::Stop;
use autex_learners::counter::{Errors, Scope};

use super::state::Counter;
use crate::job::Job;
use crate::kind::{Proposer, Search, Status};

pub(super) struct CounterLearning;

impl Proposer<Counter> for CounterLearning {
    fn name(&self) -> &'static str {
        "learning counters"
    }

    fn propose(&mut self, search: &mut Search<Counter>, job: &mut Job<'_>) -> Result<Status, Stop> {
        let is_first = search.epoch() == 0;
        let was_idle = search.idle_epochs > 0;
        let training = search.training();
        let kind = &mut search.kind;

        // Controls are searched on a small sample: all but four ninths of an epoch's words at first,
        // and a tenth of them later.
        let new = kind.source.generalised(&training, kind.words_read);
        kind.words_read = training.words().len();
        let usual = job.options.config.counter.words_per_epoch;
        let core_words =
            if is_first { kind.words_read.saturating_sub(usual * 4 / 9) } else { usual / 10 };
        let errors = kind.learner.read(&new, core_words)?;
        kind.errors = if is_first { Errors::None } else { errors };

        let has_passed = !is_first && kind.learner.is_exact() && errors == Errors::None;
        if has_passed && (was_idle || kind.learner.is_convincing()) {
            return Ok(Status::Exhausted(Stop::Converged));
        }

        // Counters that have stood for an epoch stay. What a search chose that ran out of work is
        // tested and mended once more.
        let is_last = !kind.learner.has_work_left();
        let scope = if was_idle { Scope::Control } else { Scope::Counters };
        let improved = kind.learner.improve(scope, job.model.deadline());
        if let Some(hypothesis) = kind.learner.hypothesis().cloned() {
            offer(hypothesis, search, job)?;
        }
        match improved? {
            _ if is_last && !has_passed => Err(Stop::Budget),
            true => Ok(Status::Gaining),
            false if has_passed => Ok(Status::Exhausted(Stop::Converged)),
            false => Ok(Status::Offered),
        }
    }
}

/// Puts a `hypothesis` over the groups on the front, in place of the last.
pub(super) fn offer(
    hypothesis: CounterAutomaton,
    search: &mut Search<Counter>,
    job: &mut Job<'_>,
) -> Result<(), ModelError> {
    if search.kind.offered.as_ref() == Some(&hypothesis) {
        return Ok(());
    }
    let spelled =
        |automaton: &CounterAutomaton| search.kind.source.spelled(automaton, job.model.symbols());
    let earlier = search.kind.offered.as_ref().map(spelled).transpose()?;
    let automaton = spelled(&hypothesis)?;
    search.kind.offered = Some(hypothesis);
    search.offer_instead(earlier.as_ref(), &automaton);
    search.record(None, &automaton, &mut job.observer);
    Ok(())
}

//! The learner's turn in an epoch.

use autex_automata::ModelError;
use autex_automata::counter::CounterAutomaton;
use autex_learners::Stop;
use autex_learners::counter::{Errors, Scope};

use super::state::Counter;
use crate::job::Job;
use crate::kind::{Proposer, Search, Status};

/// How many ninths of `words_per_epoch` the first epoch keeps out of the learner's small sample.
const NINTHS_LEFT_OUT_AT_FIRST: usize = 4;
/// Each later epoch adds `words_per_epoch` divided by this to the small sample.
const LATER_WORDS_DIVISOR: usize = 10;

pub(super) struct CounterLearning;

impl Proposer<Counter> for CounterLearning {
    fn name(&self) -> &'static str {
        "learning counters"
    }

    fn propose(&mut self, search: &mut Search<Counter>, job: &mut Job<'_>) -> Result<Status, Stop> {
        let is_first = search.epoch() == 0;
        let follows_idle_epoch = search.idle_epochs > 0;
        let training = search.training();
        let kind = &mut search.kind;

        // The search for a control makes many passes, so it gets a small sample. The first epoch
        // fills that, and later ones add few words beside their counterexamples.
        let new = kind.source.generalised(&training, kind.words_read);
        kind.words_read = training.words().len();
        let words_per_epoch = job.options.config.counter.words_per_epoch;
        let small_sample_words = if is_first {
            kind.words_read.saturating_sub(words_per_epoch * NINTHS_LEFT_OUT_AT_FIRST / 9)
        } else {
            words_per_epoch / LATER_WORDS_DIVISOR
        };
        let errors = kind.learner.read(&new, small_sample_words)?;
        kind.errors = if is_first { Errors::None } else { errors };

        let made_no_error = !is_first && kind.learner.is_exact() && errors == Errors::None;
        if made_no_error && (follows_idle_epoch || kind.learner.is_convincing()) {
            return Ok(Status::Exhausted(Stop::Converged));
        }

        // After an epoch without gain, only the control is refitted. Once the work limit is spent,
        // the hypothesis is tested and refitted one last time.
        let is_out_of_work = !kind.learner.has_work_left();
        let scope = if follows_idle_epoch { Scope::Control } else { Scope::Counters };
        let improved = kind.learner.improve(scope, job.model.deadline());
        if let Some(hypothesis) = kind.learner.hypothesis().cloned() {
            offer(hypothesis, search, job)?;
        }
        let has_improved = improved?;
        if is_out_of_work && !made_no_error {
            return Err(Stop::Budget);
        }
        if has_improved {
            return Ok(Status::Gaining);
        }
        Ok(if made_no_error { Status::Exhausted(Stop::Converged) } else { Status::Offered })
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

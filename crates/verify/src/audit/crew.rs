//! Shares the parts of a round among threads, each with a copy of the model.
//!
//! A part has its own seed and its own room for findings, so the result does not depend on who
//! does it.

use std::sync::{Mutex, PoisonError};

use autex_automata::{BlackBox, ModelError, WordModel};
use autex_words::Pace;

use super::monitor::{Monitor, is_failure};
use super::reference::Reference;

/// A part of a round.
pub(super) type Part<'p> = Box<dyn FnOnce(&mut Monitor<'_>) -> Result<(), ModelError> + Send + 'p>;

/// The threads beside a monitor. There are none unless its models can be copied.
pub(super) struct Crew {
    members: Vec<Member>,
}

struct Member {
    model: Box<dyn WordModel + Send>,
    reference: Option<Box<dyn WordModel + Send>>,
    pace: Pace,
}

impl Crew {
    pub(super) fn new(monitor: &Monitor<'_>) -> Self {
        /// A round has only about this many large parts, so further threads would be idle.
        const MOST_MEMBERS: usize = 6;
        let member = |model, reference| Member { model, reference, pace: Pace::default() };
        let models = monitor.model.forks(MOST_MEMBERS).into_iter();
        let members = match &monitor.reference {
            None => models.map(|model| member(model, None)).collect(),
            Some(reference) => {
                let pairs = models.zip(reference.model.forks(MOST_MEMBERS));
                pairs.map(|(model, reference)| member(model, Some(reference))).collect()
            }
        };
        Self { members }
    }

    /// How many symbols the copies of the model have read.
    pub(super) fn steps(&self) -> u64 {
        self.members.iter().map(|member| member.model.steps()).sum()
    }

    /// Does all `parts`, and leaves their findings with `monitor`. Alone, that does them in order.
    pub(super) fn run(
        &mut self,
        monitor: &mut Monitor<'_>,
        parts: Vec<Part<'_>>,
    ) -> Result<(), ModelError> {
        if self.members.len() < 2 {
            return parts.into_iter().try_for_each(|part| part(monitor.with_fresh_room()));
        }
        let queue = Mutex::new(parts.into_iter());
        let symbols = monitor.reference.as_ref().map(|reference| &reference.symbols);
        let Monitor { specification, max_length, max_findings, ref deadline, .. } = *monitor;
        let work = |member: &mut Member, is_first: bool| {
            let reference = member.reference.as_mut().zip(symbols);
            let reference = reference.map(|(model, symbols)| Reference {
                model: model.as_mut(),
                symbols: symbols.clone(),
            });
            let mut own =
                Monitor::new(member.model.as_mut(), specification, max_length, max_findings)
                    .against(reference);
            own.set_deadline(deadline);
            own.pace = member.pace.clone();
            // The first thread takes parts from the front. The others take them from the back, where the
            // slowest parts are, so that those start early.
            let next = || {
                let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
                if is_first { queue.next() } else { queue.next_back() }
            };
            let result = std::iter::from_fn(next).try_for_each(|part| part(own.with_fresh_room()));
            member.pace = own.pace.clone();
            (result, own.take_findings(), own.tally)
        };
        let outcomes = std::thread::scope(|scope| {
            let (first, others) = self.members.split_at_mut(1);
            let spawn =
                |member| std::thread::Builder::new().spawn_scoped(scope, || work(member, false));
            // If a thread cannot be started, the others take its parts.
            let threads = Vec::from_iter(others.iter_mut().map(spawn).filter_map(Result::ok));
            let mut outcomes = vec![work(&mut first[0], true)];
            let joined = threads.into_iter().map(|thread| thread.join());
            outcomes.extend(
                joined.map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            );
            outcomes
        });
        let mut result = Ok(());
        for (outcome, findings, tally) in outcomes {
            monitor.take_in(findings, tally);
            // A failure must not be hidden by another thread's time limit.
            result =
                if outcome.as_ref().is_err_and(is_failure) { outcome } else { result.and(outcome) };
        }
        result
    }
}

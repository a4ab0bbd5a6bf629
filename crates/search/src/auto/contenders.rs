//! The searches for other kinds, each in a share of the time.

use std::ops::ControlFlow;

use autex_automata::{Class, ModelError, Words};
use autex_learners::Stop;
use autex_words::Sampler;

use super::comparison::{balanced, deep_length, own_sample, whole_words};
use super::entry::{Contender, Entry};
use crate::counter::Counter;
use crate::driver::{Finished, Supervisor, drive_under};
use crate::error::ExtractError;
use crate::finite::Finite;
use crate::job::Job;
use crate::kind::{MachineKind, Search};
use crate::names::Kind;
use crate::procedural::{Detection, Procedural};

/// The second search for counters gets this many times the work of the first.
const SECOND_WORK_FACTOR: u64 = 8;

/// A search that is run once, beside a finite machine that leaves errors.
pub(crate) type Approximation<'a> =
    Box<dyn Fn(&Search<Finite>, &mut Job<'_>) -> Result<Option<Contender>, ModelError> + 'a>;

/// The search for the kind that `make` gives. It ends after any epoch that leaves it far behind the
/// finite machine, so that a regular model pays for one epoch at most.
pub(crate) fn approximation<'a, K: MachineKind<Label = Option<Class>>>(
    make: impl Fn(&mut Job<'_>) -> Result<K, ExtractError> + 'a,
) -> Approximation<'a> {
    Box::new(move |finite, job| {
        let config = &job.options.config.auto;
        let sample = whole_words(finite.validation(), config.max_given_words);
        let errors = |entry: &dyn Entry| 1.0 - entry.fares_on(&sample).fidelity();
        let most_errors = config.hopeless_errors * errors(finite) + config.negligible_error;
        let mut supervisor = |search: &Search<K>, _: &mut Job<'_>| match errors(search) {
            share if share > most_errors => ControlFlow::Break(Stop::Stable),
            _ => ControlFlow::Continue(()),
        };
        let make = |job: &mut Job<'_>| make(job).map(Some);
        let found = side_search(config.approximation_share, job, make, &mut supervisor)?;
        Ok(found.map(|found| Contender::new(found, false)))
    })
}

/// Counters are tried first, since they are simpler than a stack. A grammar is tried only if they
/// leave errors or run out of work. They get more work only if the model `shows_a_count`.
pub(super) fn counting(
    finite: &Search<Finite>,
    hints: &Words,
    shows_a_count: bool,
    sampler: &mut Sampler,
    job: &mut Job<'_>,
) -> Result<Vec<Contender>, ModelError> {
    let config = &job.options.config.auto;
    let counters = |work: u64, job: &mut Job<'_>| {
        let make = |job: &mut Job<'_>| match job.options.can_save(Kind::Counter.name()) {
            true => Counter::with(hints, work, job).map(Some),
            false => Ok(None),
        };
        side_search(config.time_share, job, make, &mut |_, _| ControlFlow::Continue(()))
    };
    // Whether what was found has this fidelity on deeper words of its own and of the finite machine.
    let mut reaches = |found: Option<&dyn Entry>, fidelity: f64, job: &mut Job<'_>| {
        let Some(found) = found else { return Ok(false) };
        let sample = own_sample(&[finite, found], deep_length(job), sampler, job)?;
        Ok::<_, ModelError>(balanced(&found.fares_on(&sample)) >= fidelity)
    };

    let mut counter = counters(config.first_counter_work, job)?;
    let needs_more_work = counter.as_ref().is_some_and(|found| found.stop == Stop::Budget);
    let mut grammar = None;
    if job.options.can_save(Kind::Spa.name())
        && (needs_more_work || !reaches(entry(&counter), 1.0 - config.negligible_error, job)?)
    {
        let detect = |job: &mut Job<'_>| match Procedural::detect(job)? {
            Detection::Found(kind) => Ok(Some(*kind)),
            Detection::NoBrackets(cut) => cut.map_or(Ok(None), |error| Err(error.into())),
        };
        grammar =
            side_search(config.time_share, job, detect, &mut |_, _| ControlFlow::Continue(()))?;
    }
    if needs_more_work && shows_a_count {
        let grammar_suffices = reaches(entry(&grammar), config.sufficient_fidelity, job)?;
        let more_work = config.first_counter_work.saturating_mul(SECOND_WORK_FACTOR);
        counter = if grammar_suffices { None } else { counters(more_work, job)? };
    }

    let counter = counter.filter(|found| found.search.result().counters() > 0);
    let counter = counter.map(|found| Contender::new(found, true));
    Ok(counter.into_iter().chain(grammar.map(|found| Contender::new(found, true))).collect())
}

fn entry<K: MachineKind<Label = Option<Class>>>(found: &Option<Finished<K>>) -> Option<&dyn Entry> {
    found.as_ref().map(|found| &found.search as &dyn Entry)
}

/// Searches for the kind that `make` gives, in a `share` of the time. A kind that does not suit the
/// model, or that gets nowhere in its time, is left out.
fn side_search<K: MachineKind>(
    share: f64,
    job: &mut Job<'_>,
    make: impl FnOnce(&mut Job<'_>) -> Result<Option<K>, ExtractError>,
    supervisor: Supervisor<'_, K>,
) -> Result<Option<Finished<K>>, ModelError> {
    job.within(share, |job| match make(job) {
        Ok(kind) => match kind.map(|kind| drive_under(kind, job, supervisor)) {
            Some(Finished { stop: Stop::Failed(cause), .. }) => Err(ModelError::Failed(cause)),
            Some(Finished { stop: Stop::Interrupted, .. }) => Err(ModelError::Interrupted),
            found => Ok(found),
        },
        Err(ExtractError::Model(error)) => Err(error),
        Err(_) => Ok(None),
    })
}

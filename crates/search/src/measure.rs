//! Opens the test words, once a search has ended, and gives the figures of its result.

use std::time::Duration;

use autex_automata::{Automaton, Deadline, ModelError, Words};
use autex_learners::Stop;
use autex_words::{Sample, count_words, wilson_interval};

use crate::baseline::keep_above_constant;
use crate::driver::Finished;
use crate::error::ExtractError;
use crate::extraction::{Extraction, Sketch};
use crate::job::Job;
use crate::kind::{MachineKind, Search};
use crate::plan::Purpose;

/// The share of the closing time and queries for the test words. The rest is for details and
/// exceptions.
const TEST_SHARE: f64 = 0.7;

/// What the test words are if they are the user's, as it reads after their number.
pub(crate) const GIVEN_WORDS: &str = "of the given words, held out from the search";

/// Measures the result on the user's `held_out` words, or on fresh ones if there are none.
pub(crate) fn measure<K: MachineKind>(
    Finished { mut search, mut stop }: Finished<K>,
    held_out: &Words,
    job: &mut Job<'_>,
) -> Result<Extraction, ExtractError> {
    // A model that has failed is not asked again.
    let has_failed = matches!(stop, Stop::Failed(_));
    let end = if has_failed { Deadline::after(Duration::ZERO) } else { job.closing_deadline() };
    job.model.set_end(end);
    job.search_allowance = None;

    // The result is fixed before any test word is seen.
    keep_above_constant(&mut search, job);
    let result = search.result().clone();
    let automaton = Automaton::new(job.alphabet.clone(), search.kind.publish(&result)?)?;

    let mut test = Sample::default();
    let drawn = job.within(TEST_SHARE, |job| match held_out.is_empty() {
        true => {
            search.draw(Purpose::Test, search.plan.test, job.options.max_length, &mut test, job)
        }
        false => search.kind.label(held_out, &mut test, job),
    });
    let description = if test.words().is_empty() {
        test = search.validation.clone();
        "words that also chose the result".into()
    } else {
        search.kind.describe_test(job).unwrap_or_else(|| GIVEN_WORDS.into())
    };
    if let Err(error) = drawn {
        stop = cut_short(stop, error);
    }
    let words = test.distinct_words();
    if words == 0 {
        return Err(match stop {
            Stop::Failed(cause) => ModelError::Failed(cause).into(),
            Stop::Interrupted => ModelError::Interrupted.into(),
            Stop::Budget => ExtractError::TooFewQueries,
            _ => ExtractError::Unmeasured,
        });
    }

    let measurement = search.kind.measure(&result, &test);
    let constant_fidelity = measurement.constant().unwrap_or_else(|| {
        let constant = search.kind.constant(&search.validation);
        search.kind.measure(&constant, &test).fidelity()
    });
    let mut study = K::study(&mut search, &result, &test, job);
    if let Some(error) = study.error {
        stop = cut_short(stop, error);
    }
    study.exceptions.retain(|exception| exception.word.len() <= job.model.length_limit());
    let fidelity = measurement.fidelity();
    let has_one_class = measurement.has_one_class()
        && automaton.states() == 1
        && fidelity == 1.0
        && study.exceptions.is_empty();
    let mut notes = study.notes;
    if has_one_class {
        let advice =
            "Every word tried got the same answer. If other words are rare, give one with `hints`.";
        notes = vec![advice.into()];
    }
    if let Stop::Failed(failure) = &stop {
        notes.push(format!("The model failed, so this is the best so far: {failure}"));
    }

    // Where the test had every word, chance plays no part.
    let max_length = job.options.max_length;
    let is_complete = count_words(job.model.symbols(), max_length, words) == Some(words)
        && test.words().iter().all(|word| (1..=max_length).contains(&word.len()));
    let is_exact = is_complete
        && fidelity == 1.0
        && measurement.balanced().is_some()
        && study.exceptions.iter().all(|exception| exception.word.len() > max_length);
    let has_interval = !has_one_class && !study.hides_interval && !is_complete;
    Ok(Extraction {
        sketch: sketch(&search, automaton.states(), &test, job)?,
        automaton,
        stop,
        fidelity,
        constant_fidelity,
        fidelity_interval: has_interval.then(|| wilson_interval(fidelity, words)),
        balanced_fidelity: measurement.balanced().filter(|_| !has_one_class),
        has_one_class,
        exact_up_to: is_exact.then_some(max_length),
        measured_words: words as u64,
        measured_on: format!("{words} {description}"),
        searched_alphabet: None,
        given_words: None,
        details: study.details,
        kinds_tried: None,
        traces: None,
        chosen_threshold: None,
        exceptions: study.exceptions,
        curve: search.front.points(),
        by_length: measurement.by_length(),
        rounds: search.journal.rounds,
        notes,
        membership_queries: job.model.queries(),
        network_steps: job.model.steps(),
        elapsed: job.observer.elapsed(),
    })
}

/// Why a run ended, if its search ended with `stop` and later work met an `error`. A search that a
/// limit has ended keeps its reason, since the same limit may have broken the model off.
pub(crate) fn cut_short(stop: Stop, error: ModelError) -> Stop {
    match (&stop, error) {
        (Stop::TimeLimit | Stop::Interrupted | Stop::Failed(_), _) => stop,
        (Stop::Converged | Stop::Stable, error) => error.into(),
        (_, error) if error.is_limit() => stop,
        (_, error) => error.into(),
    }
}

/// The best machine that a person can take in, if a result of `states` is too large for that.
fn sketch<K: MachineKind>(
    search: &Search<K>,
    states: usize,
    test: &Sample<K::Label>,
    job: &Job<'_>,
) -> Result<Option<Sketch>, ExtractError> {
    let readable = job.options.config.driver.readable_states;
    let small = search.front.best_within(readable);
    if !K::IS_SKETCHED || states <= readable || small.states == 1 {
        return Ok(None);
    }
    let automaton = Automaton::new(job.alphabet.clone(), search.kind.publish(&small.machine)?)?;
    Ok(Some(Sketch { automaton, fidelity: search.kind.measure(&small.machine, test).fidelity() }))
}

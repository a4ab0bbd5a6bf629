//! A search over classes of symbols, for a model with many symbols that it treats alike.
//!
//! This wraps the model and the result, so no kind knows of it. The search sees a model over the
//! classes. Its result is then given the whole alphabet, and measured on the model itself.

mod challenge;
mod model;

use autex_automata::{Alphabet, Automaton, ModelError, Symbol, Words};
use autex_learners::Stop;
use autex_words::lengths::shares;
use autex_words::{Counting, Sample, Sampler, SymbolClasses};

use self::challenge::telling_words;
use self::model::{Grouped, spelled};
use crate::error::ExtractError;
use crate::extraction::Extraction;
use crate::job::Job;
use crate::journal::{Observer, Progress};
use crate::measure::{GIVEN_WORDS, cut_short};
use crate::measurement::Measurement;
use crate::names::Heuristic;
use crate::options::ExtractOptions;
use crate::readable::exceptions;
use crate::split::GivenWords;

/// The share of the remaining time and queries for the search over the classes, with its own
/// measuring. The rest measures its result on the whole alphabet.
const SEARCH_SHARE: f64 = 0.95;

/// What `search` finds over classes of symbols, measured on the `held_out` words or on fresh ones.
/// `None` says that the search has to be run over the symbols themselves.
pub(crate) fn extract(
    held_out: &Words,
    job: &mut Job<'_>,
    search: impl Fn(&mut Job<'_>) -> Result<Extraction, ExtractError>,
) -> Result<Option<Extraction>, ExtractError> {
    let options = job.options;
    // The caller's own proposers and brackets name symbols, and a published method knows no classes.
    let may_group = options.uses(Heuristic::SymbolClasses)
        && options.learner.is_none()
        && options.brackets.is_none()
        && job.added_proposers.is_empty();
    let is_large = job.model.symbols() > options.config.driver.large_alphabet;
    if !may_group || !is_large || job.model.is_language_model() {
        return Ok(None);
    }
    let mut sampler = Sampler::new(job.model.symbols(), options.seed);
    let config = &options.config.grouping;
    let mut sample = Sample::default();
    let classes = within_share(job, |job| {
        sample = first_sample(&mut sampler, job)?;
        find_classes(&sample, job)
    })?;
    let Some(mut classes) = classes else { return Ok(None) };
    let mut found = search_over(&classes, job, &search)?;

    // Random words seldom reach some states, and lack most symbols. The user's words are all that counts.
    for _ in 0..if job.given.training.is_empty() { config.max_refinements } else { 0 } {
        if !has_ended_by_itself(&found) {
            break;
        }
        let finer = within_share(job, |job| {
            let Some(telling) = telling_words(&found.automaton, &classes, &mut sampler, job)?
            else {
                return Ok(None);
            };
            sample.extend(telling.traces());
            find_classes(&sample, job)
        })?;
        let Some(finer) = finer.filter(|finer| finer.members().len() > classes.members().len())
        else {
            break;
        };
        let again = match search_over(&finer, job, &search) {
            Err(ExtractError::Unmeasured | ExtractError::TooFewQueries) => break,
            Err(ExtractError::Model(error)) if error.is_limit() => break,
            again => again?,
        };
        if !has_ended_by_itself(&again) {
            break;
        }
        classes = finer;
        found = again;
    }

    // A grammar cannot have a class of brackets.
    let Some(mut extraction) = spelled_out(found, &classes, &job.alphabet) else {
        return Ok(None);
    };
    measure_again(&mut extraction, &classes, held_out, &mut sampler, job);
    Ok(Some(extraction))
}

fn has_ended_by_itself(extraction: &Extraction) -> bool {
    matches!(extraction.stop, Stop::Converged | Stop::Stable)
}

/// The classes that `work` finds in its share of the time and the queries, if it finds any.
fn within_share(
    job: &mut Job<'_>,
    work: impl FnOnce(&mut Job<'_>) -> Result<Option<SymbolClasses>, ModelError>,
) -> Result<Option<SymbolClasses>, ModelError> {
    match job.within(job.options.config.grouping.time_share, work) {
        Err(error) if error.is_limit() => Ok(None),
        found => found,
    }
}

/// The user's words, or random ones, with the model's answers.
fn first_sample(sampler: &mut Sampler, job: &mut Job<'_>) -> Result<Sample, ModelError> {
    let affordable = job.model.queries_left().map_or(usize::MAX, |left| left / 8);
    let count = job.options.config.grouping.words.min(affordable);
    let given = job.given;
    let mut words: Words = given.hints.iter().chain(given.training.iter()).take(count).collect();
    if given.training.is_empty() {
        words.extend(fresh_words(None, count, sampler, job).iter());
    }
    let mut sample = Sample::default();
    job.model.ask(|teacher| sample.ask(&words, Counting::Whole(1), teacher))?;
    Ok(sample)
}

/// Classes that keep the model's answers on `sample`.
fn find_classes(sample: &Sample, job: &mut Job<'_>) -> Result<Option<SymbolClasses>, ModelError> {
    let options = job.options;
    let config = &options.config.grouping;
    // Words of one class tell no symbols apart.
    let counts = sample.class_counts();
    let rarer = counts.iter().sum::<u64>() - counts.iter().max().unwrap_or(&0);
    if rarer < config.min_rarer_words {
        return Ok(None);
    }
    // The search itself may give up as much again.
    let tolerance = match options.is_exhaustive() {
        true => 0.0,
        false => (options.tolerated_share() / 2.0).max(config.least_tolerance),
    };
    let symbols = job.model.symbols();
    job.model.ask(|teacher| {
        SymbolClasses::refined(symbols, sample, tolerance, config.max_splits, teacher)
    })
}

fn first_members(classes: &SymbolClasses) -> Vec<Symbol> {
    classes.members().iter().map(|members| members[0]).collect()
}

/// Random words, and edits of the hints. With `classes`, half of the random words have each class
/// equally often, so that a small class counts too.
fn fresh_words(
    classes: Option<&SymbolClasses>,
    count: usize,
    sampler: &mut Sampler,
    job: &Job<'_>,
) -> Words {
    let mut words = sampler.mutations(&job.given.hints, count / 4);
    for (count, length) in shares(count - words.len(), job.options.max_length) {
        let by_class = classes.map_or_else(Words::new, |classes| {
            let mut sampler = Sampler::new(classes.members().len(), sampler.seed());
            classes.spell(&sampler.random(count / 2, 1..=length))
        });
        words.extend(sampler.random(count - by_class.len(), 1..=length).iter());
        words.extend(by_class.iter());
    }
    let lengths = 1..=job.model.length_limit();
    sampler.shuffled(&words.iter().filter(|word| lengths.contains(&word.len())).collect())
}

/// Runs `search` on a job of its own, whose model and words are over the `classes`.
fn search_over(
    classes: &SymbolClasses,
    job: &mut Job<'_>,
    search: impl FnOnce(&mut Job<'_>) -> Result<Extraction, ExtractError>,
) -> Result<Extraction, ExtractError> {
    log::info!("{} classes stand for all symbols", classes.members().len());
    let firsts = &first_members(classes);
    let generalised = |words: &Words| words.iter().map(|word| classes.generalise(word)).collect();
    let given = GivenWords {
        hints: generalised(&job.given.hints),
        training: generalised(&job.given.training),
        validation: generalised(&job.given.validation),
        has_empty_word: job.given.has_empty_word,
    };
    let deadline = job.model.deadline().share(SEARCH_SHARE);
    let options = ExtractOptions { deadline, ..job.options.clone() };
    let alphabet = Alphabet::new(firsts.iter().map(|&first| job.alphabet.name(first)));
    let alphabet = alphabet.map_err(|error| ModelError::BadInput(error.to_string()))?;

    let began = job.observer.elapsed();
    let observer = &mut job.observer;
    let show = |Progress { states, fidelity, .. }| observer.show(states, fidelity.unwrap_or(0.0));
    let mut found = job.model.lend(|model| {
        let mut grouped = Grouped { model, alphabet, firsts };
        search(&mut Job::new(&mut grouped, &options, &given, Observer::new(Box::new(show))))
    })?;
    job.model.add_queries(found.membership_queries);
    found.rounds.iter_mut().for_each(|round| round.elapsed += began);
    Ok(found)
}

/// What was `found` over the classes, with its automata and its words over the whole `alphabet`.
fn spelled_out(
    mut found: Extraction,
    classes: &SymbolClasses,
    alphabet: &Alphabet,
) -> Option<Extraction> {
    let firsts = &first_members(classes);
    let meanings = classes.generalise(&Vec::from_iter(Symbol::all(alphabet.len())));
    let whole = |automaton: &Automaton| automaton.relabelled(alphabet.clone(), &meanings).ok();
    found.searched_alphabet = Some(found.automaton.alphabet().clone());
    // All words over the classes are few of those over the symbols.
    found.exact_up_to = None;
    found.automaton = whole(&found.automaton)?;
    if let Some(sketch) = &mut found.sketch {
        sketch.automaton = whole(&sketch.automaton)?;
    }
    for exception in &mut found.exceptions {
        exception.word = spelled(&exception.word, firsts);
    }
    // Over the whole alphabet, the hypotheses would take too much room.
    for round in &mut found.rounds {
        round.hypothesis = None;
        round.counterexample = round.counterexample.as_ref().map(|word| spelled(word, firsts));
    }
    if found.details.is_some() {
        found.notes.push("In counters and grammars, a symbol stands for its whole class.".into());
    }
    Some(found)
}

/// Replaces the figures of `extraction`, which cannot show what the classes themselves get wrong.
fn measure_again(
    extraction: &mut Extraction,
    classes: &SymbolClasses,
    held_out: &Words,
    sampler: &mut Sampler,
    job: &mut Job<'_>,
) {
    let mut words = held_out.clone();
    let mut description = GIVEN_WORDS.to_owned();
    if held_out.is_empty() {
        words = fresh_words(Some(classes), job.options.config.grouping.words, sampler, job);
        let length = job.options.max_length;
        let edits = if job.given.hints.is_empty() { "" } else { ", and edits of the hints" };
        description = format!(
            "fresh random words of length up to {length}, half with each class of symbols equally \
             likely{edits}"
        );
    }
    job.model.set_end(job.closing_deadline());
    job.search_allowance = None;
    let mut test = Sample::default();
    // A model that has failed is not asked again.
    if !matches!(extraction.stop, Stop::Failed(_))
        && let Err(error) = job.model.ask(|teacher| test.ask(&words, Counting::Whole(1), teacher))
    {
        extraction.stop = cut_short(extraction.stop.clone(), error);
    }
    extraction.membership_queries = job.model.queries();
    extraction.network_steps = job.model.steps();
    extraction.elapsed = job.observer.elapsed();
    if test.words().is_empty() {
        extraction.measured_on =
            format!("{} words over one member of each class of symbols", extraction.measured_words);
        return;
    }

    let measurement = Measurement::of_classes(&extraction.automaton, &test);
    extraction.set_figures(&measurement, test.distinct_words(), &description);
    if let Some(sketch) = &mut extraction.sketch {
        sketch.fidelity = test.agreement(&sketch.automaton).accuracy();
    }
    let most = job.options.config.driver.max_exceptions;
    extraction.exceptions.extend(exceptions(&extraction.automaton, &test, most));
    extraction.exceptions.truncate(most);
}

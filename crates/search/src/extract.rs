//! From a model to an automaton.

use autex_automata::{ModelError, Task, WordModel};

use crate::job::Job;
use crate::{
    ExtractError, ExtractOptions, Extraction, Fact, Kind, Progress, auto, counter, finite,
    procedural, thinning, weighted,
};

/// The automaton that `model` has learned. See the [crate's example](crate).
///
/// # Errors
///
/// If the options suit neither each other nor the model, or nothing could be measured. A time limit,
/// an interrupt or a model that fails midway is no error: the result is then the best so far, and
/// [`Extraction::stop`] says so.
pub fn extract(
    model: &mut dyn WordModel,
    options: &ExtractOptions,
) -> Result<Extraction, ExtractError> {
    extract_with_progress(model, options, |_| {})
}

/// As [`extract`], and calls `observer` often on the way.
pub fn extract_with_progress(
    model: &mut dyn WordModel,
    options: &ExtractOptions,
    mut observer: impl FnMut(Progress),
) -> Result<Extraction, ExtractError> {
    let result = run(model, options, &mut observer);
    model.set_deadline(&options.deadline);
    result
}

fn run(
    model: &mut dyn WordModel,
    options: &ExtractOptions,
    observer: &mut dyn FnMut(Progress),
) -> Result<Extraction, ExtractError> {
    let options = options.within(model.length_limit())?;
    let usual = usual_kind(model);
    let is_free = options.learner.is_none() && options.oracles.is_empty() && usual != Kind::Wfa;
    let kind = match options.kind {
        Some(Kind::Auto) if is_free => Kind::Auto,
        None if is_free && usual == Kind::Dfa => Kind::Auto,
        Some(Kind::Auto) | None => usual,
        Some(kind) => kind,
    };
    options.check(kind)?;
    for words in [&options.hints, &options.words] {
        ModelError::check_symbols(words.symbols(), model.alphabet().len())?;
    }
    let thinned = thinning::thinned(model, &options, options.deadline.within(options.time))?;
    let mut job = Job::new(model, thinned.as_ref().unwrap_or(&options), observer);
    let chosen = if kind == Kind::Wfa { None } else { job.model.choose_threshold()? };
    let mut findings = match kind {
        Kind::Dfa | Kind::Moore => finite::extract(&mut job, kind),
        Kind::Auto => auto::extract(&mut job, usual),
        Kind::Counter => counter::extract(&mut job),
        Kind::Spa => procedural::extract(&mut job),
        Kind::Wfa => weighted::extract(&mut job),
    }?;
    if let Some(threshold) = chosen {
        let text = format!("{threshold}, chosen from the model's probabilities; see `threshold`");
        findings.facts.push(Fact::new("threshold", threshold, text));
    }
    job.finish(findings)
}

fn usual_kind(model: &mut dyn WordModel) -> Kind {
    match model.task() {
        Task::Classifier => Kind::Moore,
        // With a threshold, a regressor accepts and rejects.
        Task::Regressor if model.classifier().is_err() => Kind::Wfa,
        _ => Kind::Dfa,
    }
}

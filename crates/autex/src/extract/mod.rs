//! From a model to an automaton.

mod finite;
mod job;
mod options;
mod procedural;
mod report;
mod thinning;
mod weighted;

use autex_automata::{ModelError, TableError};
use autex_learners::Stop;

use self::job::Job;
pub use self::job::Progress;
pub use self::options::{ExtractOptions, Kind, LearnerKind, OracleKind};
pub use self::report::{Exception, Extraction, Fact, LengthPoint, Round, SizePoint};
use crate::AutomatonError;
use crate::model::{Model, Task};

/// Why an extraction has no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExtractError {
    /// The options suit neither each other nor the model.
    #[error("{0}")]
    Options(String),
    /// The time ran out before any automaton could be measured.
    #[error("no result: the time ran out before an automaton could be measured; raise --time")]
    Unmeasured,
    /// The model cannot be asked, or a word is not over its alphabet.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// What was learned is no automaton over the model's alphabet.
    #[error(transparent)]
    Automaton(#[from] AutomatonError),
    /// What was learned is no automaton.
    #[error(transparent)]
    Table(#[from] TableError),
}

/// The automaton that `model` has learned. A time limit, an interrupt or a model that fails midway
/// is no error: the result is then the best so far, and [`Extraction::stop`] says so.
///
/// ```
/// use autex::model::{Model, ModelOptions};
/// use autex::{ExtractOptions, extract};
///
/// let path = "../../fixtures/networks/tomita4-gru.safetensors";
/// let mut model = Model::open(path, &ModelOptions::default())?;
/// let extraction = extract(&mut model, &ExtractOptions::default())?;
/// assert_eq!((extraction.automaton.states(), extraction.fidelity), (4, 1.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn extract(model: &mut Model, options: &ExtractOptions) -> Result<Extraction, ExtractError> {
    extract_with_progress(model, options, |_| {})
}

/// As [`extract`], and calls `observer` often on the way.
pub fn extract_with_progress(
    model: &mut Model,
    options: &ExtractOptions,
    mut observer: impl FnMut(Progress),
) -> Result<Extraction, ExtractError> {
    let options = options.within(model.length_limit())?;
    model.while_searching(|model| run(model, &options, &mut observer))
}

fn run(
    model: &mut Model,
    options: &ExtractOptions,
    observer: &mut dyn FnMut(Progress),
) -> Result<Extraction, ExtractError> {
    let kind = options.kind.unwrap_or(match model.task() {
        Task::Classifier => Kind::Moore,
        Task::Regressor if model.threshold().is_none() => Kind::Wfa,
        _ => Kind::Dfa,
    });
    options.check(kind)?;
    for words in [&options.hints, &options.words] {
        ModelError::check_symbols(words.symbols(), model.alphabet().len())?;
    }
    let steps_before = model.steps();
    let deadline = options.deadline.within(options.time);
    let thinned = thinning::thinned(model, options, deadline)?;
    let mut job = Job::new(thinned.as_ref().unwrap_or(options), model.alphabet().clone(), observer);
    model.set_deadline(&job.deadline);
    let chosen = if kind == Kind::Wfa { None } else { model.choose_threshold()? };
    let result = match kind {
        Kind::Dfa | Kind::Moore => finite::extract(model, kind, &mut job),
        Kind::Spa => procedural::extract(model, &mut job),
        Kind::Wfa => weighted::extract(model, &mut job),
    };
    model.set_deadline(&options.deadline);

    let mut extraction = result.map_err(|error| match error {
        ExtractError::Model(ModelError::TimeLimit) => ExtractError::Unmeasured,
        error => error,
    })?;
    if extraction.measured_words == 0 {
        return Err(match extraction.stop {
            Stop::Failed(cause) => ModelError::Failed(cause).into(),
            Stop::Interrupted => ModelError::Interrupted.into(),
            _ => ExtractError::Unmeasured,
        });
    }
    extraction.exceptions.retain(|exception| exception.word.len() <= model.length_limit());
    if let Some(threshold) = chosen {
        let text = format!("{threshold}, chosen from the model's probabilities; see --threshold");
        extraction.facts.push(Fact::new("threshold", threshold, text));
    }
    if let Stop::Failed(failure) = &extraction.stop {
        extraction.notes.push(format!("The model failed, so this is the best so far: {failure}"));
    }
    extraction.network_steps = model.steps() - steps_before;
    extraction.elapsed = job.began.elapsed();
    extraction.rounds = job.rounds;
    Ok(extraction)
}

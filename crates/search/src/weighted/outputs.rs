//! What a search for a weighted automaton asks of a regressor or a language model.

use std::ops::RangeInclusive;

use autex_automata::{ModelError, Words};
use autex_learners::weighted::Target;
use autex_words::{Pace, Sample, Trace};

use crate::access::ModelAccess;
use crate::answer::Answer;

/// The symbols in the first batch of a test, or of a black box.
const FIRST_BATCH: usize = 256;

pub(super) fn target(model: &ModelAccess<'_>) -> Target {
    if model.is_language_model() { Target::Distribution } else { Target::Number }
}

/// The value of each word: a regressor's output, or the logarithm of its probability.
pub(super) fn values(words: &Words, model: &mut ModelAccess<'_>) -> Result<Vec<f64>, ModelError> {
    match target(model) {
        Target::Number => model.regressor(words.len())?.answer(words),
        Target::Distribution => model.predictor(words.len())?.log_probabilities(words),
    }
}

/// The value of a trace's word, whether it was added by [`add_values`] or by [`add_traces`].
pub(super) fn value_of(trace: Trace<'_, f32>) -> f64 {
    let length = trace.word.len();
    if let &[value] = trace.at(length) {
        return value.into();
    }
    // The end's probability comes last but one.
    let outcomes = trace.word.iter().map(|symbol| symbol.index()).chain([trace.width() - 2]);
    outcomes.enumerate().map(|(at, outcome)| f64::from(trace.at(at)[outcome]).ln()).sum()
}

/// The [`Target::width`] outputs after each word.
pub(super) fn outputs(words: &Words, model: &mut ModelAccess<'_>) -> Result<Vec<f32>, ModelError> {
    let wide = match target(model) {
        Target::Number => values(words, model),
        Target::Distribution => model.predictor(words.len())?.next_probabilities(words),
    }?;
    Ok(narrowed(&wide, model))
}

/// Adds whole words with their [`values`], which is all that a test needs. Words on which the model
/// overflows are left out. Batches grow, so that a slow model leaves some.
pub(super) fn add_values(
    words: &Words,
    sample: &mut Sample<f32>,
    model: &mut ModelAccess<'_>,
) -> Result<(), ModelError> {
    let deadline = model.deadline().clone();
    Pace::starting_at(FIRST_BATCH).in_batches(words.iter(), &deadline, |batch| {
        for (word, value) in batch.iter().zip(values(batch, model)?) {
            if (value as f32).is_finite() {
                let labels = std::iter::repeat_n(f32::NAN, word.len()).chain([value as f32]);
                sample.push(word, labels, |length| u8::from(length == word.len()));
            }
        }
        Ok(())
    })
}

impl Answer for f32 {
    fn ask(
        words: &Words,
        sample: &mut Sample<f32>,
        model: &mut ModelAccess<'_>,
    ) -> Result<(), ModelError> {
        add_values(words, sample, model)
    }
}

/// How the prefixes of a word join a sample.
pub(super) struct Tracing {
    /// The word ends before the first prefix with an output outside this range.
    pub(super) range: RangeInclusive<f32>,
    /// Whether the word was chosen for its own output, so that it counts half as much as all its
    /// prefixes together.
    pub(super) favours_whole: bool,
}

impl Default for Tracing {
    fn default() -> Self {
        Self { range: f32::MIN..=f32::MAX, favours_whole: false }
    }
}

/// Adds `words` with the outputs after each of their prefixes.
pub(super) fn add_traces(
    words: &Words,
    tracing: &Tracing,
    sample: &mut Sample<f32>,
    model: &mut ModelAccess<'_>,
) -> Result<(), ModelError> {
    let first = outputs(&Words::from_iter([[]]), model)?;
    if let Some(output) = first.iter().find(|output| !output.is_finite()) {
        return Err(ModelError::BadOutput(format!("the model gave {output} for the empty word")));
    }
    let limit = model.length_limit();
    let readable = words.iter().filter(|word| word.len() <= limit);
    let deadline = model.deadline().clone();
    let size = if model.has_states() { usize::MAX } else { FIRST_BATCH };
    let add = |batch: &Words| add_batch(batch, &first, tracing, sample, model);
    Pace::starting_at(size).in_batches(readable, &deadline, add)
}

/// `first` has the outputs of the empty word.
fn add_batch(
    words: &Words,
    first: &[f32],
    tracing: &Tracing,
    sample: &mut Sample<f32>,
    model: &mut ModelAccess<'_>,
) -> Result<(), ModelError> {
    let width = first.len().max(1);
    let prefixes = words.symbols().len();
    let later = match target(model) {
        Target::Number => model.regressor(prefixes)?.answer_prefixes(words),
        Target::Distribution => model.predictor(prefixes)?.prefix_probabilities(words),
    }?;
    let later = narrowed(&later, model);
    ModelError::check_answers(later.len() / width, prefixes)?;

    let mut rest = &later[..];
    for word in words.iter() {
        let own = rest.split_off(..word.len() * width).unwrap_or_default();
        let outlier = own.iter().position(|output| !tracing.range.contains(output));
        let length = outlier.map_or(word.len(), |at| at / width);
        let whole =
            if tracing.favours_whole { (length / 2 + 1).min(u8::MAX.into()) as u8 } else { 1 };
        let labels = first.iter().chain(&own[..length * width]).copied();
        sample.push(&word[..length], labels, |prefix| if prefix == length { whole } else { 1 });
    }
    Ok(())
}

/// `values` as `f32`. After each distribution comes what it lacks of 1.
fn narrowed(values: &[f64], model: &ModelAccess<'_>) -> Vec<f32> {
    if target(model) == Target::Number {
        return values.iter().map(|&value| value as f32).collect();
    }
    let mut outputs = Vec::new();
    for row in values.chunks_exact(model.symbols() + 1) {
        outputs.extend(row.iter().map(|&chance| chance as f32));
        outputs.push((1.0 - row.iter().sum::<f64>()).max(0.0) as f32);
    }
    outputs
}

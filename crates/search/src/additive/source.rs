//! The words that a scorecard is fitted to, with the model's logits.

use autex_automata::{Class, ModelError, Words};
use autex_learners::scorecard::Examples;
use autex_words::{Pace, Sample, Sampler};

use crate::access::ModelAccess;
use crate::job::Job;
use crate::plan::{Purpose, Request};

pub(super) struct WordSource {
    pub(super) sampler: Sampler,
    /// How many of the user's training words were drawn, and how many of their validation words.
    drawn: [usize; 2],
}

impl WordSource {
    pub(super) fn new(job: &Job<'_>) -> Self {
        Self { sampler: Sampler::new(job.model.symbols(), job.options.seed), drawn: [0; 2] }
    }

    /// The user's words while they last, and then more like them. Without any, they are random words,
    /// and edits of the hints.
    pub(super) fn words<M>(&mut self, request: &Request<'_, M>, job: &Job<'_>) -> Words {
        let given = job.given;
        if given.training.is_empty() {
            let mut words = self.sampler.mutations(&given.hints, request.count() / 4);
            let missing = request.count() - words.len();
            words.extend(self.sampler.random(missing, 1..=request.max_length).iter());
            return readable(&self.sampler.shuffled(&words), job);
        }

        // Variations on the training words validate only where no others can be spared.
        let is_training = request.purpose == Purpose::Training;
        let is_spared = !is_training && !given.validation.is_empty();
        let own = if is_spared { &given.validation } else { &given.training };
        let count = request.size.div_ceil(mean_length(job));
        let mut words = Words::new();
        if is_training || is_spared {
            let drawn = &mut self.drawn[usize::from(is_spared)];
            words.extend(own.iter().skip(*drawn).take(count));
            *drawn += words.len();
        }
        let missing = count - words.len();
        let share = if is_training { job.options.config.additive.edited_share } else { 0.0 };
        let edited = (missing as f64 * share.min(1.0)) as usize;
        let mut variations = self.sampler.splices(own, missing - edited);
        variations.extend(self.sampler.mutations(&variations, edited).iter());
        words.extend(self.sampler.shuffled(&variations).iter());
        readable(&words, job)
    }
}

/// The mean length of the words that are drawn.
pub(super) fn mean_length(job: &Job<'_>) -> usize {
    match &job.given.training {
        words if words.is_empty() => {
            autex_words::lengths::scales(job.options.max_length)[0] / 2 + 1
        }
        words => words.symbols().len().div_ceil(words.len()),
    }
}

fn readable(words: &Words, job: &Job<'_>) -> Words {
    let lengths = 1..=job.model.length_limit();
    words.iter().filter(|word| lengths.contains(&word.len())).collect()
}

/// Adds `words` to the `examples` with the model's logits, and to the `sample` with its classes.
pub(super) fn ask(
    words: &Words,
    examples: &mut Examples,
    sample: &mut Sample,
    model: &mut ModelAccess<'_>,
) -> Result<(), ModelError> {
    let classes = model.classes();
    Pace::default().in_batches(words.iter(), &model.deadline().clone(), |batch| {
        for (word, logits) in batch.iter().zip(logits(batch, model)?.chunks(classes)) {
            let highest = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            let class = logits.iter().position(|&logit| logit == highest).unwrap_or(0);
            examples.push(word, logits);
            sample.push_word(word, class as Class);
        }
        Ok(())
    })
}

/// A row for each word with each class's logit, or with 1 for its class if the model has no scores.
fn logits(words: &Words, model: &mut ModelAccess<'_>) -> Result<Vec<f32>, ModelError> {
    let classes = model.classes();
    let mut logits = vec![0.0; words.len() * classes];
    // Of two classes, one margin says all. Of more, that of each loser is its distance from the winner.
    for class in usize::from(classes == 2)..classes {
        let Some(margins) = model.margins(words, class as Class)? else {
            for (row, class) in logits.chunks_mut(classes).zip(model.answer(words)?) {
                row[(class as usize).min(classes - 1)] = 1.0;
            }
            break;
        };
        for (row, margin) in logits.chunks_mut(classes).zip(margins) {
            row[class] = if classes == 2 { -margin } else { -margin.max(0.0) };
        }
    }
    Ok(logits)
}

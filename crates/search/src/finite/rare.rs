//! Words of a second class, where random words all get one: among the short words, or up the slope of
//! the model's own score.

use autex_automata::{Class, ModelError, Words};
use autex_words::lengths::shares;
use autex_words::{Breeder, BreederConfig, Sampler, shortest_words};

use crate::job::Job;

/// The shortest words that do not have the `usual` class.
pub(super) fn short_words(usual: Class, job: &mut Job<'_>) -> Result<Words, ModelError> {
    let config = &job.options.config.finite.climb;
    let count = if job.model.has_states() { config.short_words } else { config.short_words / 16 };
    let count = count.min(job.model.queries_left().map_or(count, |left| left / 4));
    let words = shortest_words(job.model.symbols(), count, job.options.max_length);
    let words: Words = words.iter().skip(1).collect();
    let classes = job.model.answer(&words)?;
    let unusual = words.iter().zip(classes).filter(|&(_, class)| class != usual);
    Ok(unusual.map(|(word, _)| word).take(config.max_examples).collect())
}

/// Words that firmly have another class than the `usual` one. A word's score is the margin by which
/// another class beats that one.
pub(super) fn climb(usual: Class, seed: u64, job: &mut Job<'_>) -> Result<Words, ModelError> {
    /// A smaller rise of the best margin is no progress.
    const MIN_RISE: f32 = 0.01;
    let config = &job.options.config.finite.climb;
    let mut sampler = Sampler::new(job.model.symbols(), seed);
    let mut settings = BreederConfig::default();
    settings.max_length = job.options.max_length;
    // Small edits follow the slope. Bolder ones mostly reach the network's slips on long words.
    settings.pumped = 0;
    settings.nested = 0;
    let mut breeder = Breeder::new(job.model.symbols(), settings, sampler.seed());

    let mut words = Words::new();
    for (count, length) in shares(config.offspring, job.options.max_length) {
        words.extend(sampler.random(count, 1..=length).iter());
    }
    let mut best = f32::NEG_INFINITY;
    let mut last_generation = config.patience;
    for generation in 1..=config.max_generations {
        let margins = match job.model.margins(&words, usual) {
            Ok(Some(margins)) => margins,
            Ok(None) | Err(ModelError::TimeLimit | ModelError::Budget) => break,
            Err(error) => return Err(error),
        };
        for (word, margin) in words.iter().zip(margins).filter(|(word, _)| !word.is_empty()) {
            breeder.admit(word, margin);
            if best <= 0.0 && margin > best + MIN_RISE {
                let further = if margin > 0.0 { config.later_generations } else { config.patience };
                last_generation = generation + further;
                best = margin;
            }
        }
        // Verdicts alone have no slope.
        if generation >= last_generation || breeder.elites().all(|(_, margin)| margin == best) {
            break;
        }
        words = breeder.offspring(config.offspring);
    }

    let widest = breeder.elites().map(|(_, margin)| margin).fold(0.0, f32::max);
    let is_firm = |margin: f32| margin > 0.0 && margin >= config.firm_share as f32 * widest;
    let firm = breeder.elites().filter(|&(_, margin)| is_firm(margin));
    let stride = firm.clone().count().div_ceil(config.max_examples).max(1);
    Ok(firm.step_by(stride).map(|(word, _)| word).collect())
}

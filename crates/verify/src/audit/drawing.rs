//! The words of a round that are drawn without looking at the model's answers.

use autex_automata::{ModelError, Task, Words};
use autex_words::{CounterWalks, Sampler, near_misses};

use super::monitor::Monitor;
use crate::specification::Memory;

/// Words of about `length` symbols, `count` from most sources, all steered to where mistakes count.
/// `given` are the user's words.
pub(super) fn test_words(
    monitor: &mut Monitor<'_>,
    sampler: &mut Sampler,
    given: &Words,
    count: usize,
    length: usize,
) -> Result<Words, ModelError> {
    /// The words that are pumped in two places start this short, so that the pumps are most of them.
    const SHORT: usize = 10;
    let specification = monitor.specification;

    // Long repetitions make states drift. They find the most, so they get three shares.
    let mut words = sampler.pumped(&specification.outline, 3 * count, length);
    let short = typical_words(monitor, sampler, count, length.min(SHORT))?;
    words.extend(sampler.pumped_twice(&short, count, length).iter());

    // Typical words and their neighbours lie at the boundary, which random words seldom reach.
    let typical = typical_words(monitor, sampler, count, length)?;
    let mut originals = sampler.choose(given, count);
    originals.extend(typical.iter());
    words.extend(typical.iter());
    words.extend(sampler.mutations(&originals, count).iter());
    if let Memory::Stack(system) = &specification.memory {
        words.extend(near_misses(system.signature(), &typical, count, sampler.seed()).iter());
    }

    words.extend(sampler.random(count, length / 2..=length).iter());
    if let Some(scope) = &specification.scope {
        words.extend(sampler.walks(&scope.words, count, length / 4..=length).iter());
        words.extend(sampler.pumped(&scope.words, count, length).iter());
    }
    Ok(words.iter().map(|word| specification.steer(word, monitor.max_length)).collect())
}

/// Words of each of the specification's classes, and a language model's own samples.
pub(super) fn typical_words(
    monitor: &mut Monitor<'_>,
    sampler: &mut Sampler,
    count: usize,
    length: usize,
) -> Result<Words, ModelError> {
    let specification = monitor.specification;
    let own = match &specification.memory {
        Memory::Finite => None,
        Memory::Stack(system) => system.random_words(count, length, sampler.seed()).ok(),
        Memory::Counters(counter) => CounterWalks::new(counter, length, sampler.seed())
            .ok()
            .map(|mut walks| walks.draw(count)),
    };
    // The outline also serves where a stack or counters give no words of this length.
    let mut words =
        own.unwrap_or_else(|| sampler.walks(&specification.outline, count, length / 4..=length));
    if monitor.model.task() == Task::LanguageModel {
        words.extend(monitor.model.predictor()?.sample(count, length, sampler.seed())?.iter());
    }
    Ok(words)
}

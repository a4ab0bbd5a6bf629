//! The words of a round that are drawn without looking at the model's answers.

use autex_automata::{ModelError, Task, Words};
use autex_words::{CounterWalks, Sampler, near_misses};

use super::monitor::Monitor;
use crate::specification::{Memory, Specification};

/// Words that are pumped in several places start this short, so that repeats fill most of their length.
const SHORT: usize = 10;

/// Words of about `length` symbols, steered to where mistakes count. Each source gives `count`
/// words, except that pumping gives three times as many. `given` are the user's words.
pub(super) fn test_words(
    monitor: &mut Monitor<'_>,
    sampler: &mut Sampler,
    given: &Words,
    count: usize,
    length: usize,
) -> Result<Words, ModelError> {
    let specification = monitor.specification;

    // Long repetitions make hidden states drift, and find more violations than any other source.
    let mut words = sampler.pumped(&specification.outline, 3 * count, length);
    let short = typical_words(monitor, sampler, count, length.min(SHORT))?;
    words.extend(sampler.pumped_twice(&short, count, length).iter());

    // Typical words and their mutations lie on both sides of the language's boundary, which random
    // words seldom come near.
    let typical = typical_words(monitor, sampler, count, length)?;
    let mut originals = sampler.choose(given, count);
    originals.extend(typical.iter());
    words.extend(typical.iter());
    words.extend(sampler.mutations(&originals, count).iter());
    if let Memory::Stack(system) = &specification.memory {
        words.extend(near_misses(system.signature(), &typical, count, sampler.seed()).iter());
    }

    words.extend(sampler.random(count, length / 2..=length).iter());

    // Where only some words count, those are also drawn directly.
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
    let mut words = specified_words(monitor.specification, sampler, count, length);
    // Each symbol of a sample is a query of its own.
    if monitor.model.task() == Task::LanguageModel && monitor.queries_left().is_none() {
        words.extend(monitor.model.predictor()?.sample(count, length, sampler.seed())?.iter());
    }
    Ok(words)
}

/// Words of up to about `length` symbols, of each of the specification's classes.
pub(super) fn specified_words(
    specification: &Specification,
    sampler: &mut Sampler,
    count: usize,
    length: usize,
) -> Words {
    let exact = match &specification.memory {
        Memory::Finite | Memory::Network => None,
        Memory::Stack(system) => system.random_words(count, length, sampler.seed()).ok(),
        Memory::Counters(counter) => {
            let walks = CounterWalks::new(counter, length, sampler.seed());
            walks.ok().map(|mut walks| {
                let pumped = pumped_alike(specification, sampler, count / 2, length);
                let mut words = walks.draw(count - pumped.len());
                words.extend(pumped.iter());
                words
            })
        }
    };
    // Walks through the outline serve for the other specifications, and where the above failed.
    exact.unwrap_or_else(|| sampler.walks(&specification.outline, count, length / 4..=length))
}

/// Up to `count` short words that are not of class 0, pumped towards `length` in a way that keeps
/// their class. Walks through several counters do not get far: none of 600 symbols is aⁿbⁿcⁿ.
fn pumped_alike(
    specification: &Specification,
    sampler: &mut Sampler,
    count: usize,
    length: usize,
) -> Words {
    const TRIES_PER_WORD: usize = 32;
    /// Walks serve up to this length.
    const LONGEST_WALKED: usize = 4 * SHORT;
    let mut words = Words::new();
    if length <= LONGEST_WALKED {
        return words;
    }
    let short = specified_words(specification, sampler, 2 * count, SHORT);
    let short = Vec::from_iter(
        short.iter().filter(|word| !word.is_empty() && specification.class(word) != 0),
    );
    for word in short.iter().cycle().take(count * TRIES_PER_WORD) {
        let class = specification.class(word);
        let pump = sampler.pump(word);
        if (2..4).all(|copies| specification.class(&pump.word(|_| copies)) == class) {
            let most = pump.most_copies(length);
            let copies = most - sampler.seed() as usize % most.div_ceil(2);
            words.push(&pump.word(|_| copies));
        }
        if words.len() == count {
            break;
        }
    }
    words
}

//! A share of the user's words, where they are more than any search would draw on.

use std::collections::BTreeMap;

use autex_automata::{Deadline, ModelError, WordModel, Words};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::ExtractOptions;

const MOST_SYMBOLS: usize = 1 << 20;
/// A class with no more words than this keeps them all.
const RARE: usize = 64;
const WORDS_AT_ONCE: usize = 4096;
/// The share of the time that may go into looking for rare classes.
const TIME_SHARE: f64 = 0.1;

/// `options` with a random share of their words, and with those of rare classes as hints. None if
/// there are not too many.
pub(crate) fn thinned(
    model: &mut dyn WordModel,
    options: &ExtractOptions,
    deadline: Deadline,
) -> Result<Option<ExtractOptions>, ModelError> {
    let share = MOST_SYMBOLS as f64 / options.words.symbols().len() as f64;
    if share >= 1.0 {
        return Ok(None);
    }
    let mut random = Pcg64Mcg::seed_from_u64(options.seed);
    let words = options.words.iter().filter(|_| random.random_bool(share)).collect();
    let mut thinned = ExtractOptions { words, deadline: deadline.clone(), ..options.clone() };

    let (mut by_class, deadline) = (BTreeMap::<_, Words>::new(), deadline.share(TIME_SHARE));
    // A regressor has no classes.
    let Ok(mut classifier) = model.classifier() else { return Ok(Some(thinned)) };
    classifier.set_deadline(&deadline);
    for first in (0..options.words.len()).step_by(WORDS_AT_ONCE) {
        let last = options.words.len().min(first + WORDS_AT_ONCE);
        let batch: Words = (first..last).map(|at| &options.words[at]).collect();
        let classes = match deadline.check().and_then(|()| classifier.answer(&batch)) {
            Err(ModelError::TimeLimit) => break,
            classes => classes?,
        };
        for (word, class) in batch.iter().zip(classes) {
            let alike = by_class.entry(class).or_default();
            alike.extend((alike.len() <= RARE).then_some(word));
        }
    }
    thinned.hints.extend(by_class.values().filter(|it| it.len() <= RARE).flat_map(Words::iter));
    Ok(Some(thinned))
}

#[cfg(test)]
mod tests {
    use autex_words::Sampler;

    use super::*;
    use crate::Closure;

    #[test]
    fn a_word_of_a_rare_class_becomes_a_hint() -> Result<(), Box<dyn std::error::Error>> {
        let mut model = Closure::acceptor("ab".parse()?, |word| word.len() == 3);
        let (mut options, rare) = (ExtractOptions::default(), model.alphabet().parse("aba")?);
        options.words = Sampler::new(2, 0).random(20_000, 200..=200);
        options.words.push(&rare);

        let thinned = thinned(&mut model, &options, Deadline::default())?.ok_or("all are kept")?;
        assert!((4900..5600).contains(&thinned.words.len()));
        assert_eq!(thinned.hints, Words::from_iter([rare]));
        Ok(())
    }
}

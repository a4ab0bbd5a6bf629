//! The user's words: which teach, which choose, and which only measure the result.

use std::collections::BTreeMap;

use autex_automata::{Class, Deadline, ModelError, Symbol, WordModel, Words};
use autex_words::{Pace, Sampler};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::DriverConfig;

/// The user's words that a search may see.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GivenWords {
    /// Words to begin with: the hints, given words that are too few to split, and those of a rare
    /// class.
    pub hints: Words,
    /// Words to learn from, in random order.
    pub training: Words,
    /// Words that only choose among machines. There are none unless many words were given.
    pub validation: Words,
    /// Whether the empty word was given. It is in no sample.
    pub has_empty_word: bool,
}

pub(crate) struct Split {
    pub(crate) given: GivenWords,
    /// Words that only measure the result. No search gets to see these.
    pub(crate) test: Words,
}

impl Split {
    pub(crate) fn new(words: &Words, hints: &Words, config: &DriverConfig, seed: u64) -> Self {
        let has_empty_word = words.iter().chain(hints.iter()).any(<[_]>::is_empty);
        let mut given =
            GivenWords { hints: hints.clone(), has_empty_word, ..GivenWords::default() };
        let words: Words = words.iter().filter(|word| !word.is_empty()).collect();
        let distinct = FxHashSet::from_iter(words.iter()).len();
        if distinct < config.min_given_words {
            given.hints.extend(words.iter());
            return Self { given, test: Words::new() };
        }

        // All copies of a word go where its first goes, and a hint teaches. Otherwise a word that is
        // called held out would have been seen.
        let words = Sampler::new(0, seed).shuffled(&words);
        let share_of = |count: usize| (count as f64 * config.held_out_share) as usize;
        let tested = share_of(distinct);
        let rest = distinct - tested;
        let spared = if rest < config.min_words_to_spare { 0 } else { share_of(rest) };
        let hints = FxHashSet::from_iter(hints.iter());
        let mut ranks = FxHashMap::default();
        let mut test = Words::new();
        for word in words.iter() {
            if hints.contains(word) {
                given.training.push(word);
                continue;
            }
            let next = ranks.len();
            match *ranks.entry(word).or_insert(next) {
                rank if rank < tested => test.push(word),
                rank if rank < tested + spared => given.validation.push(word),
                _ => given.training.push(word),
            }
        }
        Self { given, test }
    }

    /// Keeps each part to its share of `max_given_symbols`. If that drops training words, those of
    /// a rare class become hints, as far as `model` can be asked by the `deadline`.
    pub(crate) fn thin(
        &mut self,
        model: &mut dyn WordModel,
        config: &DriverConfig,
        deadline: &Deadline,
    ) -> Result<(), ModelError> {
        let held_out = config.held_out_share;
        let first = |words: &Words, share: f64| -> Words {
            let mut room = (config.max_given_symbols as f64 * share) as usize;
            let fits = |word: &&[_]| {
                let has_room = room > 0;
                room = room.saturating_sub(word.len());
                has_room
            };
            words.iter().take_while(fits).collect()
        };
        let training = first(&self.given.training, (1.0 - held_out).powi(2));
        if training.len() < self.given.training.len() {
            let seen = self.given.training.iter().chain(self.given.validation.iter()).collect();
            let rare = rare_words(seen, model, config.max_rare_words, deadline)?;
            self.given.hints.extend(rare.iter());
        }
        self.given.training = training;
        self.given.validation = first(&self.given.validation, (1.0 - held_out) * held_out);
        self.test = first(&self.test, held_out);
        Ok(())
    }
}

/// The words of each class that has at most `most` of them.
fn rare_words(
    words: Vec<&[Symbol]>,
    model: &mut dyn WordModel,
    most: usize,
    deadline: &Deadline,
) -> Result<Words, ModelError> {
    // A regressor has no classes.
    let Ok(mut classifier) = model.classifier() else { return Ok(Words::new()) };
    let mut by_class = BTreeMap::<Class, Words>::new();
    let asked = Pace::default().in_batches(words, deadline, |batch| {
        for (word, class) in batch.iter().zip(classifier.answer(batch)?) {
            let alike = by_class.entry(class).or_default();
            alike.extend((alike.len() <= most).then_some(word));
        }
        Ok(())
    });
    asked.or_else(|error| {
        if error.is_limit() || deadline.is_interrupted() { Ok(()) } else { Err(error) }
    })?;
    Ok(by_class.values().filter(|alike| alike.len() <= most).flat_map(Words::iter).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Closure;

    #[test]
    fn neither_a_copy_of_a_seen_word_nor_a_hint_is_held_out() {
        // There are only 254 words of these lengths.
        let words = Sampler::new(2, 0).random(3000, 1..=7);
        let hints: Words = words.iter().take(50).collect();
        let Split { given, test } = Split::new(&words, &hints, &DriverConfig::default(), 0);
        let seen = [&given.training, &given.validation, &hints];
        let seen = FxHashSet::from_iter(seen.into_iter().flat_map(Words::iter));
        assert!(!test.is_empty() && test.iter().all(|word| !seen.contains(word)));
        assert_eq!(given.training.len() + given.validation.len() + test.len(), words.len());
    }

    #[test]
    fn of_too_many_words_those_of_a_rare_class_become_hints()
    -> Result<(), Box<dyn std::error::Error>> {
        let mut model = Closure::acceptor("ab".parse()?, |word| word.len() == 3);
        let config = DriverConfig::default();
        let words = Sampler::new(2, 0).random(20_000, 200..=200);
        let mut split = Split::new(&words, &Words::new(), &config, 0);
        let rare = model.alphabet().parse("aba")?;
        split.given.training.push(&rare);

        split.thin(&mut model, &config, &Deadline::default())?;
        let kept = split.given.training.len() + split.given.validation.len() + split.test.len();
        assert!((5200..5300).contains(&kept));
        assert_eq!(split.given.hints, Words::from_iter([rare]));
        Ok(())
    }
}

//! Words outside a model's usual class, which random words may never hit.

use std::collections::BTreeMap;

use autex_automata::{BlackBox, Class, ModelError, Symbol, Word, Words};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use rustc_hash::FxHashMap;

use super::pump::Pump;
use super::words::random_symbol;

/// How many of the shortest words are tried: at first, and if those hold too few examples.
const SHORT_WORDS: [usize; 2] = [1 << 10, 1 << 14];
const ENOUGH: usize = 2;
const RANDOM_WORDS: usize = 200;
const GENERATIONS: usize = 4;
const OFFSPRING: usize = 300;

pub(super) struct Examples {
    /// The class of most random words.
    usual: Class,
    by_length: BTreeMap<usize, Vec<Word>>,
    asked: FxHashMap<Word, Class>,
    symbols: usize,
    max_length: usize,
}

impl Examples {
    /// Looks among `hints`, short words and random ones, and then lengthens what it found.
    pub(super) fn gather(
        model: &mut dyn BlackBox<Output = Class>,
        (symbols, max_length): (usize, usize),
        hints: &Words,
        rng: &mut impl Rng,
    ) -> Result<Self, ModelError> {
        let random: Words =
            (0..RANDOM_WORDS).map(|_| random_word(symbols, max_length, rng)).collect();
        let mut classes = model.answer(&random)?;
        classes.sort_unstable();
        let usual = classes.chunk_by(|a, b| a == b).max_by_key(|it| it.len()).map_or(0, |it| it[0]);
        let (by_length, asked) = Default::default();
        let mut examples = Self { usual, by_length, asked, symbols, max_length };
        examples.ask(model, hints.iter().chain(random.iter()))?;
        examples.ask(model, short_words(symbols, max_length, SHORT_WORDS[0]).iter())?;
        if examples.shortest_first().count() < ENOUGH {
            examples.ask(model, short_words(symbols, max_length, SHORT_WORDS[1]).iter())?;
        }
        for _ in 0..GENERATIONS {
            let offspring: Words = (0..OFFSPRING).filter_map(|_| examples.enlarged(rng)).collect();
            examples.ask(model, offspring.iter())?;
            let pump = |_| examples.pick(rng).map(|word| Pump::new(word, rng));
            let mut pumps: Vec<Pump> = (0..OFFSPRING).filter_map(pump).collect();
            for extra in 1..max_length {
                pumps.retain(|pump| pump.word(|_| extra).len() <= max_length);
                let pumped: Words = pumps.iter().map(|pump| pump.word(|_| extra)).collect();
                examples.ask(model, pumped.iter())?;
                pumps.retain(|pump| examples.asked[&pump.word(|_| extra)] != usual);
                pumps.truncate(OFFSPRING / 10);
            }
        }
        Ok(examples)
    }

    /// Every word that was asked about, of any class, shortest first.
    pub(super) fn asked(&self) -> Vec<(&Word, Class)> {
        let mut asked: Vec<_> = self.asked.iter().map(|(word, &class)| (word, class)).collect();
        asked.sort_unstable_by_key(|&(word, _)| (word.len(), word));
        asked
    }

    pub(super) fn shortest_first(&self) -> impl Iterator<Item = &Word> {
        self.by_length.values().flatten()
    }

    /// A random example. Shorter lengths are likelier, and a length's number of words does not count:
    /// a network's long mistakes may far outnumber the words that it was meant to accept.
    pub(super) fn pick(&self, rng: &mut impl Rng) -> Option<&Word> {
        let rank = (rng.random::<f64>().powf(1.5) * self.by_length.len() as f64) as usize;
        self.by_length.values().nth(rank)?.choose(rng)
    }

    /// An example with another one put into it, or with a few symbols.
    pub(super) fn enlarged(&self, rng: &mut impl Rng) -> Option<Word> {
        let mut word = self.pick(rng)?.clone();
        let count = rng.random_range(0..=3);
        for _ in 0..count {
            word.insert(rng.random_range(0..=word.len()), random_symbol(self.symbols, rng)?);
        }
        if count == 0 {
            let at = if rng.random() { word.len() } else { rng.random_range(0..=word.len()) };
            word.splice(at..at, self.pick(rng)?.iter().copied());
        }
        (word.len() <= self.max_length).then_some(word)
    }

    fn ask<'w>(
        &mut self,
        model: &mut dyn BlackBox<Output = Class>,
        words: impl Iterator<Item = &'w [Symbol]>,
    ) -> Result<(), ModelError> {
        let new: Words = words.filter(|&word| !self.asked.contains_key(word)).collect();
        let classes = if new.is_empty() { Vec::new() } else { model.answer(&new)? };
        for (word, class) in new.iter().zip(classes) {
            if self.asked.insert(word.to_vec(), class).is_none() && class != self.usual {
                self.by_length.entry(word.len()).or_default().push(word.to_vec());
            }
        }
        Ok(())
    }
}

pub(super) fn random_word(symbols: usize, max_length: usize, rng: &mut impl Rng) -> Word {
    (0..rng.random_range(1..=max_length)).filter_map(|_| random_symbol(symbols, rng)).collect()
}

/// All words up to the greatest length at which they are at most `most`, and at least up to 1.
pub(super) fn short_words(symbols: usize, max_length: usize, most: usize) -> Words {
    let (mut words, mut level) = (Words::from_iter([[]]), Words::from_iter([[]]));
    for length in 1..=max_length {
        if length > 1 && words.len() + level.len() * symbols > most {
            break;
        }
        let longer = |word| Symbol::all(symbols).map(move |last| [word, &[last][..]].concat());
        level = level.iter().flat_map(longer).collect();
        words.extend(level.iter());
    }
    words
}

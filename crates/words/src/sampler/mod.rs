//! Seeded sources of words.

mod mutations;
mod pumping;
mod splices;
mod walks;

use std::ops::RangeInclusive;

use autex_automata::{Symbol, Word, Words};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub(crate) use self::mutations::Mutation;

/// Draws words over an alphabet: at random, through an automaton, or from other words.
///
/// ```
/// use autex_words::Sampler;
/// use autex_words::automata::Dfa;
///
/// // One random word in 2³⁰ is all zeros, but half of the walks are.
/// let zeros = Dfa::explore(2, true, |&so_far, bit| so_far && bit.0 == 0, |&so_far| so_far);
/// let words = Sampler::new(2, 0).walks(&zeros, 10, 30..=30);
/// assert_eq!(words.iter().filter(|word| zeros.accepts(word)).count(), 5);
/// ```
#[derive(Clone, Debug)]
pub struct Sampler {
    symbols: usize,
    rng: Pcg64Mcg,
}

impl Sampler {
    /// A sampler over an alphabet of `symbols`.
    pub fn new(symbols: usize, seed: u64) -> Self {
        Self { symbols, rng: Pcg64Mcg::seed_from_u64(seed) }
    }

    /// Words with a uniform choice of length, and of each symbol.
    pub fn random(&mut self, count: usize, lengths: RangeInclusive<usize>) -> Words {
        (0..count).map(|_| self.random_word(lengths.clone())).collect()
    }

    /// A uniform choice of `count` of `words`, with repeats.
    pub fn choose(&mut self, words: &Words, count: usize) -> Words {
        (0..count).filter_map(|_| self.pick(words)).collect()
    }

    /// `words` in a random order.
    pub fn shuffled(&mut self, words: &Words) -> Words {
        let mut order = Vec::from_iter(words.iter());
        order.shuffle(&mut self.rng);
        order.into_iter().collect()
    }

    /// A seed for another source of randomness.
    pub fn seed(&mut self) -> u64 {
        self.rng.random()
    }

    pub(crate) fn random_word(&mut self, lengths: RangeInclusive<usize>) -> Word {
        let length = if self.symbols == 0 { 0 } else { self.among(lengths) };
        (0..length).map(|_| self.symbol()).collect()
    }

    fn symbol(&mut self) -> Symbol {
        Symbol::new(self.below(self.symbols))
    }

    pub(crate) fn pick<'w>(&mut self, words: &'w Words) -> Option<&'w [Symbol]> {
        (!words.is_empty()).then(|| &words[self.below(words.len())])
    }

    /// A number in `range`, or its end if it is empty.
    #[inline]
    pub(crate) fn among(&mut self, range: RangeInclusive<usize>) -> usize {
        if range.is_empty() { *range.end() } else { self.rng.random_range(range) }
    }

    /// A number below `end`, or 0 if there is none.
    #[inline]
    pub fn below(&mut self, end: usize) -> usize {
        self.among(0..=end.saturating_sub(1))
    }

    pub(crate) fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    /// A geometric number from 0, with this mean.
    fn geometric(&mut self, mean: usize) -> usize {
        (0..).take_while(|_| !self.one_in(mean + 1)).count()
    }
}

//! Families of words that grow in several places at once, as aⁿbⁿcⁿ does.

use std::ops::Range;

use autex_automata::{Symbol, Word};
use rand::{Rng, RngExt};

/// A word with up to four short factors that can be repeated.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pump {
    word: Word,
    /// In order, and without overlap.
    factors: Vec<Range<usize>>,
}

impl Pump {
    /// `word`, with random factors. The empty word has none.
    pub(super) fn new(word: &[Symbol], rng: &mut impl Rng) -> Self {
        let mut factors: Vec<Range<usize>> = Vec::new();
        let wanted = [1, 2, 2, 2, 3, 3, 4][rng.random_range(0..7)];
        for _ in (0..3 * wanted).take_while(|_| !word.is_empty()) {
            let factor = random_factor(word.len(), rng);
            let is_free = factors.iter().all(|it| it.end <= factor.start || factor.end <= it.start);
            if is_free && factors.len() < wanted {
                factors.push(factor);
            }
        }
        factors.sort_by_key(|factor| factor.start);
        Self { word: word.to_vec(), factors }
    }

    /// The word with so many `extra` copies of each factor, by its position.
    pub(super) fn word(&self, extra: impl Fn(usize) -> usize) -> Word {
        let (mut word, mut done) = (Word::new(), 0);
        for (at, factor) in self.factors.iter().enumerate() {
            word.extend(&self.word[done..factor.end]);
            word.extend(self.word[factor.clone()].repeat(extra(at)));
            done = factor.end;
        }
        word.extend(&self.word[done..]);
        word
    }
}

/// One to three positions in a word of `length`, or as many as it has.
pub(super) fn random_factor(length: usize, rng: &mut impl Rng) -> Range<usize> {
    let size = [1, 1, 1, 2, 2, 3][rng.random_range(0..6)].min(length);
    let start = rng.random_range(0..=length - size);
    start..start + size
}

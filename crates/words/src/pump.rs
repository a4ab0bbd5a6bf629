//! Families of words that grow in several places at once, as aⁿbⁿcⁿ does.

use std::ops::Range;

use autex_automata::{Symbol, Word};

/// A word with factors that can be repeated.
///
/// ```
/// let alphabet: autex_words::automata::Alphabet = "(x)".parse()?;
/// let pump = autex_words::Pump::new(&alphabet.parse("(x)")?, [0..1, 2..3]);
/// assert_eq!(alphabet.format(&pump.word(|_| 3)), "(((x)))");
/// assert_eq!(alphabet.format(&pump.word(|factor| factor)), "x)");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pump {
    word: Word,
    /// From left to right, and without overlap.
    factors: Vec<Range<usize>>,
}

impl Pump {
    /// `word` with these `factors`. One that is empty, lies outside the word or overlaps an earlier
    /// one is left out.
    pub fn new(word: &[Symbol], factors: impl IntoIterator<Item = Range<usize>>) -> Self {
        let mut kept: Vec<Range<usize>> = Vec::new();
        for factor in factors {
            let is_apart =
                |other: &Range<usize>| other.end <= factor.start || factor.end <= other.start;
            if !factor.is_empty() && factor.end <= word.len() && kept.iter().all(is_apart) {
                kept.push(factor);
            }
        }
        kept.sort_by_key(|factor| factor.start);
        Self { word: word.to_vec(), factors: kept }
    }

    /// The number of factors.
    pub fn factors(&self) -> usize {
        self.factors.len()
    }

    /// The most copies of every factor with which the word has at most `max_length` symbols. It is
    /// at least 1.
    pub fn most_copies(&self, max_length: usize) -> usize {
        let period: usize = self.factors.iter().map(Range::len).sum();
        1 + max_length.saturating_sub(self.word.len()) / period.max(1)
    }

    /// The word with so many `copies` of each factor. Factors are numbered from the left.
    pub fn word(&self, copies: impl Fn(usize) -> usize) -> Word {
        let mut word = Word::new();
        let mut done = 0;
        for (number, factor) in self.factors.iter().enumerate() {
            word.extend(&self.word[done..factor.start]);
            word.extend(self.word[factor.clone()].repeat(copies(number)));
            done = factor.end;
        }
        word.extend(&self.word[done..]);
        word
    }
}

//! How well a machine agrees with a model, and how sure that share is.

use autex_automata::counter::CounterAutomaton;
use autex_automata::scorecard::Scorecard;
use autex_automata::spa::Spa;
use autex_automata::{Automaton, Class, Mealy, Moore, Output, State, Symbol};

/// A machine that puts words in classes. One that accepts a word gives it class 1.
pub trait ClassMachine {
    /// The class of `word`.
    fn class_of(&self, word: &[Symbol]) -> Class;

    /// The class of each non-empty prefix of `word`. A machine with states gives them in one pass.
    fn classes_along(&self, word: &[Symbol]) -> impl Iterator<Item = Class> {
        (1..=word.len()).map(|length| self.class_of(&word[..length]))
    }
}

impl ClassMachine for Moore {
    #[inline]
    fn class_of(&self, word: &[Symbol]) -> Class {
        self.run(word)
    }

    #[inline]
    fn classes_along(&self, word: &[Symbol]) -> impl Iterator<Item = Class> {
        let mut state = State::START;
        word.iter().map(move |&symbol| {
            state = self.next(state, symbol);
            self.output(state)
        })
    }
}

/// A word's class is the output for its last symbol. The empty word has class 0.
impl ClassMachine for Mealy {
    fn class_of(&self, word: &[Symbol]) -> Class {
        self.run(word).unwrap_or(0)
    }

    fn classes_along(&self, word: &[Symbol]) -> impl Iterator<Item = Class> {
        self.outputs(word)
    }
}

impl ClassMachine for CounterAutomaton {
    fn class_of(&self, word: &[Symbol]) -> Class {
        self.run(word)
    }

    fn classes_along(&self, word: &[Symbol]) -> impl Iterator<Item = Class> {
        self.trace(word).map(|configuration| self.class(&configuration))
    }
}

impl ClassMachine for Spa {
    fn class_of(&self, word: &[Symbol]) -> Class {
        self.accepts(word).into()
    }

    fn classes_along(&self, word: &[Symbol]) -> impl Iterator<Item = Class> {
        self.accepts_prefixes(word).map(Class::from)
    }
}

impl ClassMachine for Scorecard {
    fn class_of(&self, word: &[Symbol]) -> Class {
        self.run(word)
    }
}

/// An output that is no verdict and no numbered class is `Class::MAX`.
impl ClassMachine for Automaton {
    fn class_of(&self, word: &[Symbol]) -> Class {
        match self.run(word) {
            Ok(Output::Verdict(is_accepted)) => is_accepted.into(),
            Ok(Output::Class(name)) => name.parse().unwrap_or(Class::MAX),
            _ => Class::MAX,
        }
    }
}

/// For each class, how many words have it and on how many of them a machine agrees.
///
/// ```
/// let mut agreement = autex_words::Agreement::default();
/// agreement.add(0, 90, true);
/// agreement.add(1, 10, false);
/// assert_eq!((agreement.accuracy(), agreement.balanced()), (0.9, 0.5));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Agreement {
    by_class: Vec<Tally>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    words: u64,
    agreed: u64,
}

impl Agreement {
    /// Counts `words` more of `class`.
    #[inline]
    pub fn add(&mut self, class: Class, words: u64, agrees: bool) {
        if self.by_class.len() <= class as usize {
            self.by_class.resize(class as usize + 1, Tally::default());
        }
        let tally = &mut self.by_class[class as usize];
        tally.words += words;
        tally.agreed += words * u64::from(agrees);
    }

    /// How many words were counted.
    pub fn words(&self) -> u64 {
        self.by_class.iter().map(|tally| tally.words).sum()
    }

    /// The share of all words on which the machine agrees.
    pub fn accuracy(&self) -> f64 {
        let agreed: u64 = self.by_class.iter().map(|tally| tally.agreed).sum();
        agreed as f64 / self.words().max(1) as f64
    }

    /// The share of the words that have the commonest class, on which the best constant agrees.
    pub fn constant(&self) -> f64 {
        let most = self.by_class.iter().map(|tally| tally.words).max().unwrap_or(0);
        most as f64 / self.words().max(1) as f64
    }

    /// The mean of the accuracy over the classes. A class of fewer than ten words weighs less, so
    /// that one odd word cannot decide.
    pub fn balanced(&self) -> f64 {
        const FULL_CLASS: u64 = 10;
        let mut agreed = 0.0;
        let mut whole = 0.0;
        for tally in &self.by_class {
            let size = tally.words.max(FULL_CLASS) as f64;
            agreed += tally.agreed as f64 / size;
            whole += tally.words as f64 / size;
        }
        if whole > 0.0 { agreed / whole } else { 0.0 }
    }
}

/// Wilson's 95% interval for a `share` of so many `trials`.
pub fn wilson_interval(share: f64, trials: usize) -> [f64; 2] {
    const Z: f64 = 1.96;
    let count = trials.max(1) as f64;
    let centre = share + Z * Z / (2.0 * count);
    let scale = 1.0 + Z * Z / count;
    let radius = Z * (share * (1.0 - share) / count + (Z / (2.0 * count)).powi(2)).sqrt();
    [centre - radius, centre + radius].map(|end| (end / scale).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Newcombe (1998), Table I: 81 of 263, and 0 of 20.
    #[test]
    fn intervals_are_the_published_ones() {
        let rounded = |share, trials| wilson_interval(share, trials).map(|end| (end * 1e4).round());
        assert_eq!(rounded(81.0 / 263.0, 263), [2553.0, 3662.0]);
        assert_eq!(rounded(0.0, 20), [0.0, 1611.0]);
    }
}

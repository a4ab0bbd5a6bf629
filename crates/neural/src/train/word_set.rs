//! Examples as a network in training reads them.

use autex_automata::Symbol;

use super::Examples;
use super::fit::Set;
use super::objective::Objective;

/// Each target has `mean` taken off, and is divided by `deviation`.
pub(super) struct WordSet<'a> {
    pub(super) examples: &'a Examples,
    pub(super) mean: f64,
    pub(super) deviation: f64,
    pub(super) dropout: f64,
}

impl WordSet<'_> {
    pub(super) fn word(&self, index: usize) -> &[Symbol] {
        &self.examples.words[index]
    }

    /// The length of each prefix of a word that has a target, and that target.
    pub(super) fn targets(&self, index: usize) -> impl Iterator<Item = (usize, f32)> {
        let scaled = |&target: &f32| ((f64::from(target) - self.mean) / self.deviation) as f32;
        let lengths = (0..=self.word(index).len()).rev();
        lengths.zip(self.examples.targets[index].iter().rev().map(scaled))
    }
}

impl Set for WordSet<'_> {
    fn objective(&self) -> Objective {
        self.examples.objective
    }

    fn lengths(&self) -> Vec<usize> {
        self.examples.words.iter().map(|word| word.len() + 1).collect()
    }
}

//! The one editor of words.

use autex_automata::{Word, Words};

use self::Mutation::{
    Crossover, Cut, Delete, Double, Embed, Graft, Insert, Move, Replace, Swap, Wrap,
};
use super::Sampler;

/// A sort of random edit. A donor is another word, from which it borrows.
#[derive(Clone, Copy)]
pub(crate) enum Mutation {
    Replace,
    Insert,
    Delete,
    /// Moves one symbol elsewhere.
    Move,
    /// Exchanges two symbols.
    Swap,
    /// Repeats a short stretch.
    Double,
    /// Drops a short stretch.
    Cut,
    /// Puts two new symbols around a stretch, as brackets stand.
    Wrap,
    /// Puts the donor into the word.
    Embed,
    /// Puts the donor in place of a stretch.
    Graft,
    /// Ends the word as the donor ends.
    Crossover,
}

// Each sort is as likely as it is frequent in its list.
const ORDINARY: [Mutation; 12] = [
    Replace, Replace, Replace, Insert, Insert, Insert, Delete, Delete, Move, Double, Embed,
    Crossover,
];
/// Moves and swaps keep a word's counts, and so test what else matters.
const SMALL: [Mutation; 7] = [Replace, Insert, Delete, Swap, Move, Double, Cut];

impl Sampler {
    /// Some of `words`, each after a few edits: a symbol changed, added, dropped or moved, a
    /// stretch doubled, or part of another word put in.
    pub fn mutations(&mut self, words: &Words, count: usize) -> Words {
        (0..count).map_while(|_| self.mutant(words)).collect()
    }

    /// Makes one or two small edits to `word`.
    pub fn near_miss(&mut self, word: &mut Word) {
        for _ in 0..1 + usize::from(self.one_in(3)) {
            self.mutate(word, &SMALL, &Words::new());
        }
    }

    pub(crate) fn mutant(&mut self, words: &Words) -> Option<Word> {
        let mut word = self.pick(words)?.to_vec();
        for _ in 0..=self.geometric(1) {
            self.mutate(&mut word, &ORDINARY, words);
        }
        Some(word)
    }

    /// Makes one edit of one of these `sorts`. Half of all new symbols come from one of `donors`.
    pub(crate) fn mutate(&mut self, word: &mut Word, sorts: &[Mutation], donors: &Words) {
        if self.symbols == 0 {
            return;
        }
        let donor = self.pick(donors).unwrap_or_default();
        let borrowed = donor.get(self.below(donor.len())).copied().filter(|_| self.one_in(2));
        let symbol = borrowed.unwrap_or_else(|| self.symbol());
        let at = self.below(word.len());
        let gap = self.among(0..=word.len());
        let stretch = at.min(gap)..at.max(gap);
        match sorts[self.below(sorts.len())] {
            _ if word.is_empty() => word.push(symbol),
            Replace => word[at] = symbol,
            Insert => word.insert(gap, symbol),
            Delete => {
                word.remove(at);
            }
            Move => {
                let moved = word.remove(at);
                word.insert(gap.min(word.len()), moved);
            }
            Swap => {
                let other = self.below(word.len());
                word.swap(at, other);
            }
            Double => {
                let copy: Word = word[at..].iter().take(self.among(1..=4)).copied().collect();
                word.splice(at..at, copy);
            }
            Cut => {
                word.drain(at..word.len().min(at + 2));
            }
            Wrap => {
                word.insert(stretch.end, self.symbol());
                word.insert(stretch.start, symbol);
            }
            Embed => {
                word.splice(gap..gap, donor.iter().copied());
            }
            Graft => {
                word.splice(stretch, donor.iter().copied());
            }
            Crossover => {
                let ending = &donor[self.among(0..=donor.len())..];
                word.splice(gap.., ending.iter().copied());
            }
        }
    }
}

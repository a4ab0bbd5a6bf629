//! Words laid end to end, in which a pattern is found without a branch for each symbol.

use autex_automata::Symbol;
use autex_automata::scorecard::{Tally, Term};

/// The most places of a pattern. With an end of the word, they are the bits of a `u32`.
pub(super) const LONGEST_PATTERN: usize = 31;

pub(super) struct Text {
    /// The symbol after the alphabet's last, which stands before and after each word.
    gap: Symbol,
    symbols: Vec<Symbol>,
    /// For each position, the number of its word. A gap belongs to the word before it.
    owners: Vec<u32>,
}

impl Text {
    pub(super) fn new<'w>(alphabet: usize, words: impl Iterator<Item = &'w [Symbol]>) -> Self {
        let gap = Symbol::new(alphabet);
        let mut text = Self { gap, symbols: vec![gap], owners: vec![0] };
        for (number, word) in (0..).zip(words) {
            text.symbols.extend_from_slice(word);
            text.symbols.push(gap);
            text.owners.resize(text.symbols.len(), number);
        }
        text
    }

    /// Each word.
    pub(super) fn words(&self) -> impl Iterator<Item = &[Symbol]> {
        self.symbols[1..]
            .split_inclusive(|&symbol| symbol == self.gap)
            .map(|word| &word[..word.len() - 1])
    }

    /// Calls `found` with the word and the symbols of each match of `term` in order, where the place
    /// that is `free` takes any symbol. This is the shift-and algorithm of Baeza-Yates and Gonnet.
    #[inline]
    pub(super) fn scan(
        &self,
        term: &Term,
        free: Option<usize>,
        mut found: impl FnMut(u32, &[Symbol]),
    ) {
        const CHUNK: usize = 1024;
        let length = term.pattern.len();
        let before = usize::from(term.tally == Tally::AtStart);
        let after = usize::from(term.tally == Tally::AtEnd);

        // For each symbol, a bit for each place that takes it.
        let mut masks = vec![free.map_or(0, |place| 1_u32 << (before + place)); self.gap.index()];
        for (place, set) in term.pattern.iter().enumerate() {
            set.members().iter().for_each(|symbol| masks[symbol.index()] |= 1 << (before + place));
        }
        masks.push((before | after << length) as u32);

        let last = before + length + after - 1;
        let mut state = 0;
        let mut ends = [0; CHUNK];
        for (number, chunk) in self.symbols.chunks(CHUNK).enumerate() {
            let mut count = 0_usize;
            for (at, symbol) in chunk.iter().enumerate() {
                state = (state << 1 | 1) & masks[symbol.index()];
                ends[count % CHUNK] = at;
                count = count.wrapping_add((state >> last & 1) as usize);
            }
            for &at in &ends[..count] {
                let end = number * CHUNK + at - after;
                found(self.owners[end], &self.symbols[end + 1 - length..=end]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use autex_automata::SymbolSet;
    use autex_words::Sampler;

    use super::*;

    #[test]
    fn a_scan_finds_what_a_term_counts() {
        let words = Sampler::new(4, 0).random(700, 0..=7);
        let text = Text::new(4, words.iter());
        assert!(text.words().eq(words.iter()));
        let sets = Sampler::new(4, 1).random(30, 1..=4);
        let sets = Vec::from_iter(sets.iter().map(|set| SymbolSet::new(4, set.iter().copied())));
        for pattern in (1..=3).flat_map(|length| sets.chunks(length)) {
            for tally in [Tally::Each, Tally::AtStart, Tally::AtEnd] {
                let term = Term { pattern: pattern.to_vec(), tally, points: Vec::new() };
                let mut counts = vec![0; words.len()];
                text.scan(&term, None, |word, _| counts[word as usize] += 1);
                assert!(words.iter().map(|word| term.times(word)).eq(counts), "{term:?}");
            }
        }
    }
}

//! Telling words with habits from words that look random.

use autex_automata::{Symbol, Words};
use rustc_hash::FxHashMap;

/// The most symbols from which the next one is predicted.
const LONGEST_CONTEXT: usize = 3;
/// So many words show the habits of any number.
const MOST_WORDS: usize = 1 << 12;

/// For each of `words`, whether the others' habits predict it better than their symbols' frequencies
/// alone do. Each half judges the other, since any word would seem to follow its own habits.
pub(super) fn are_predictable(words: &Words, symbols: usize) -> Vec<bool> {
    let half =
        |first| NgramModel::new(words.iter().skip(first).step_by(2).take(MOST_WORDS), symbols);
    let judges = [half(1), half(0)];
    words.iter().zip(judges.iter().cycle()).map(|(word, judge)| judge.gain(word) > 0.0).collect()
}

/// How often each short substring of symbols occurs.
struct NgramModel<'w> {
    /// How often a substring ends at a symbol, and how often it comes before one.
    counts: FxHashMap<&'w [Symbol], [f64; 2]>,
    symbols: f64,
}

impl<'w> NgramModel<'w> {
    fn new(words: impl Iterator<Item = &'w [Symbol]>, symbols: usize) -> Self {
        let mut counts: FxHashMap<_, [f64; 2]> = FxHashMap::default();
        for word in words {
            for substring in (0..word.len()).flat_map(|at| substrings(word, at)) {
                counts.entry(substring).or_default()[0] += 1.0;
                counts.entry(&substring[..substring.len() - 1]).or_default()[1] += 1.0;
            }
        }
        Self { counts, symbols: symbols as f64 }
    }

    /// The log-likelihood of `word` with contexts, less that without them.
    fn gain(&self, word: &[Symbol]) -> f64 {
        let count = |substring: &[Symbol]| self.counts.get(substring).copied().unwrap_or_default();
        // The chance after a shorter context is the prior for a longer one.
        let refine = |prior: f64, substring: &[Symbol]| {
            let [hits, _] = count(substring);
            let [_, trials] = count(&substring[..substring.len() - 1]);
            (hits + self.symbols * prior) / (trials + self.symbols)
        };
        let uniform = self.symbols.recip();
        let ratio =
            |at| substrings(word, at).fold(uniform, refine) / refine(uniform, &word[at..=at]);
        (0..word.len()).map(|at| ratio(at).ln()).sum()
    }
}

/// The substrings that end with the symbol `at`, from the shortest on.
fn substrings(word: &[Symbol], at: usize) -> impl Iterator<Item = &[Symbol]> {
    (0..=at.min(LONGEST_CONTEXT)).map(move |context| &word[at - context..=at])
}

#[cfg(test)]
mod tests {
    use autex_words::Sampler;

    use super::*;

    #[test]
    fn random_words_stand_out_among_words_that_count_up() {
        let count_up = |from: usize| (from..from + 30).map(|at| Symbol::new(at % 4)).collect();
        let counting: Vec<Vec<Symbol>> = (0..180).map(count_up).collect();
        let random = Sampler::new(4, 0).random(20, 30..=30);
        let words = counting.iter().map(Vec::as_slice).chain(random.iter()).collect();
        assert_eq!(are_predictable(&words, 4), [[true].repeat(180), [false].repeat(20)].concat());
    }
}

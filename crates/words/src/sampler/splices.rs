//! New words with the habits of given ones.

use autex_automata::{Symbol, Word, Words};
use rand::Rng;
use rand::seq::SliceRandom;

use super::Sampler;

/// The most symbols before two places that are compared.
const LONGEST_CONTEXT: usize = 16;
/// A splice jumps among the places whose preceding symbols are most alike: the 2ⁿ nearest on either
/// side in their order. This is the least n.
const LEAST_DOUBLINGS: usize = 2;

impl Sampler {
    /// New words with the habits of `words`: each follows one of them, and now and then goes on in
    /// another, from one of the places whose preceding symbols are most alike. It stays about
    /// as long as the word in which it began.
    pub fn splices(&mut self, words: &Words, count: usize) -> Words {
        /// Sorting the places takes long, and so many of them stand for any number.
        const MOST_PLACES: usize = 1 << 17;
        let share = words.symbols().len().div_ceil(MOST_PLACES);
        let some = (share > 1).then(|| self.choose(words, words.len().div_ceil(share)));
        let words = some.as_ref().unwrap_or(words);
        let lengths = || words.iter().map(<[Symbol]>::len);
        let Some((shortest, longest)) = lengths().min().zip(lengths().max()) else {
            return Words::new();
        };
        let places = Places::new(words, &mut self.rng);
        let doublings = LEAST_DOUBLINGS..=places.most_doublings();
        let splice = |_| {
            let mut number = self.below(words.len());
            let mut at = 0;
            let mut word = Word::new();
            let reach = 1 << self.among(doublings.clone());
            let length = words[number].len();
            let allowed_lengths =
                (length * 2 / 3).max(shortest)..=(length * 3 / 2 + 1).min(longest);
            while let Some(&symbol) = words[number].get(at) {
                word.push(symbol);
                at += 1;
                let rank = places.ranks[number][at - 1];
                let other =
                    places.sorted.get(self.among(rank.saturating_sub(reach)..=rank + reach));
                let fits = |&&(other_number, other_at): &&(usize, usize)| {
                    let (before, after) = words[other_number].split_at(other_at);
                    before.last() == Some(&symbol)
                        && allowed_lengths.contains(&(word.len() + after.len()))
                };
                if let Some(&place) = other.filter(fits).filter(|_| self.one_in(4)) {
                    (number, at) = place;
                }
            }
            word
        };
        (0..count).map(splice).collect()
    }
}

/// The places after each symbol of some words, sorted by the symbols before them.
struct Places {
    /// A word's number, and a length.
    sorted: Vec<(usize, usize)>,
    /// For each word and symbol, where its place is among them.
    ranks: Vec<Vec<usize>>,
}

impl Places {
    fn new(words: &Words, rng: &mut impl Rng) -> Self {
        let within =
            |(number, word): (usize, &[Symbol])| (1..=word.len()).map(move |at| (number, at));
        let mut sorted: Vec<_> = words.iter().enumerate().flat_map(within).collect();
        sorted.shuffle(rng);
        let context =
            |&(number, at): &(usize, usize)| words[number][..at].iter().rev().take(LONGEST_CONTEXT);
        sorted.sort_by(|a, b| context(a).cmp(context(b)));
        let mut ranks: Vec<_> = words.iter().map(|word| vec![0; word.len()]).collect();
        for (rank, &(number, at)) in sorted.iter().enumerate() {
            ranks[number][at - 1] = rank;
        }
        Self { sorted, ranks }
    }

    /// Far jumps keep the words from being learned by heart. Among few places, though, they would
    /// land anywhere, and lose the words' habits.
    fn most_doublings(&self) -> usize {
        (self.sorted.len() / 16).clamp(64, 1024).ilog2() as usize
    }
}

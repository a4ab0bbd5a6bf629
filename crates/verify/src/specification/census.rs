//! Counts the words of a DFA by length, and lists them.

use autex_automata::{Dfa, State, Symbol, Word};

/// Counting ends after this many transitions, so that a large DFA with few words costs little.
const MOST_WORK: usize = 1 << 24;

/// The numbers of a DFA's non-empty words, from the shortest on until there are too many.
pub(crate) struct Census {
    words: Dfa,
    /// For each length and state, how many words of that length are accepted from there.
    counts: Vec<Vec<u64>>,
    /// Whether no word is longer than those that were counted, or no longer one matters.
    is_complete: bool,
    /// Whether the DFA has a word beyond the greatest length that matters.
    pub(crate) goes_on: bool,
}

impl Census {
    /// Counts the words of up to `max_length` symbols, until they have over `most_symbols` in all.
    pub(crate) fn new(words: &Dfa, max_length: usize, most_symbols: u64) -> Self {
        let words = words.minimise();
        let states = State::all(words.states());
        let mut counts = vec![Vec::from_iter(states.clone().map(|s| u64::from(words.output(s))))];
        let mut symbols = 0_u64;
        let mut goes_on = true;
        while goes_on
            && counts.len() <= max_length + 1
            && (symbols <= most_symbols || counts.len() > max_length)
            && counts.len() * words.states() * words.symbols() <= MOST_WORK
        {
            let shorter = &counts[counts.len() - 1];
            let count = |state| {
                let parts = words.successors(state).iter().map(|next| shorter[next.index()]);
                parts.fold(0, u64::saturating_add)
            };
            let row = Vec::from_iter(states.clone().map(count));
            // Every state can be reached, so a word from any of them ends one that is as long.
            goes_on = row.iter().any(|&count| count > 0);
            symbols = symbols.saturating_add(row[0].saturating_mul(counts.len() as u64));
            counts.push(row);
        }
        let is_complete = !goes_on || counts.len() > max_length;
        counts.truncate(max_length + 1);
        Self { words, counts, is_complete, goes_on }
    }

    /// How many words have this length, if they were counted.
    pub(crate) fn count(&self, length: usize) -> Option<u64> {
        self.counts.get(length).map(|row| row[0]).or((!self.goes_on).then_some(0))
    }

    /// How many words there are, and how many symbols they have together, if all were counted.
    pub(crate) fn total(&self) -> Option<(u64, u64)> {
        let add = |(words, symbols): (u64, u64), (length, row): (u64, &Vec<u64>)| {
            Some((words.checked_add(row[0])?, symbols.checked_add(row[0].checked_mul(length)?)?))
        };
        (0..).zip(&self.counts).skip(1).try_fold((0, 0), add).filter(|_| self.is_complete)
    }

    /// The words that were counted, by length and then in the alphabet's order.
    pub(crate) fn words(&self) -> impl Iterator<Item = Word> {
        (1..self.counts.len()).flat_map(|length| self.words_of(length))
    }

    /// The words of one `length` that was counted, in the alphabet's order.
    pub(crate) fn words_of(&self, length: usize) -> impl Iterator<Item = Word> {
        // A depth-first walk, which takes a symbol only if some word goes on from there.
        let mut word = Word::new();
        let mut states = vec![State::START];
        let mut untried = 0;
        let has_words = self.count(length).is_some_and(|count| count > 0);
        std::iter::from_fn(move || {
            while has_words && let Some(&state) = states.last() {
                let successors = self.words.successors(state);
                let rest = (length - word.len()).checked_sub(1).map(|rest| &self.counts[rest]);
                let leads_on = |&at: &usize| rest.is_some_and(|n| n[successors[at].index()] > 0);
                if let Some(at) = rest.and_then(|_| (untried..successors.len()).find(leads_on)) {
                    word.push(Symbol::new(at));
                    states.push(successors[at]);
                    untried = 0;
                    if word.len() == length {
                        return Some(word.clone());
                    }
                } else {
                    states.pop();
                    untried = word.pop()?.index() + 1;
                }
            }
            None
        })
    }
}

#[cfg(test)]
mod tests {
    use autex_words::all_words;

    use super::*;

    #[test]
    fn the_words_are_those_that_brute_force_finds() {
        for seed in 0..20 {
            let dfa = Dfa::random(5, 3, seed).unwrap();
            let short = all_words(3).skip(1).take_while(|word| word.len() <= 5);
            let expected = Vec::from_iter(short.filter(|word| dfa.accepts(word)));
            let census = Census::new(&dfa, 5, u64::MAX);
            assert_eq!(Vec::from_iter(census.words()), expected);
            let symbols = expected.iter().map(Vec::len).sum::<usize>();
            assert_eq!(census.total(), Some((expected.len() as u64, symbols as u64)));
        }
    }

    #[test]
    fn counting_ends_with_the_language_or_at_the_limit() {
        let pairs = Dfa::explore(2, 0, |&length, _| 3.min(length + 1), |&length| length == 2);
        let census = Census::new(&pairs, 1000, 100);
        assert_eq!((census.total(), census.goes_on), (Some((4, 8)), false));
        assert!(!Census::new(&pairs, 2, 100).goes_on && Census::new(&pairs, 1, 100).goes_on);
        assert_eq!(Census::new(&Dfa::constant(2, true), 1000, 100).total(), None);
    }
}

//! k-testable machines, which judge each symbol of a word by the few before it.
//!
//! ```
//! use autex_learners::automata::Alphabet;
//! use autex_learners::k_testable::{Contexts, KTestableConfig};
//!
//! let alphabet: Alphabet = "abc".parse()?;
//! let mut pairs = Contexts::new(3, 1);
//! pairs.add_word(&alphabet.parse("ababc")?);
//! let dfa = pairs.dfa(&KTestableConfig::default());
//! assert!(dfa.accepts(&alphabet.parse("abababc")?) && !dfa.accepts(&alphabet.parse("ac")?));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use autex_automata::{Dfa, Symbol, Word};
use rustc_hash::FxHashMap;

/// Which machine is read off some [`Contexts`].
#[derive(Clone, Copy, Debug)]
pub struct KTestableConfig {
    /// The most symbols by which the next is judged, which is k − 1; 1 by default.
    pub context: usize,
    /// A context that was met less often stands back for a shorter one; 1 by default.
    pub min_visits: u64,
    /// A symbol is allowed after a context if it was on more than this share of the visits; 0 by
    /// default.
    pub share: f64,
    /// How many symbols that are not allowed a word may have; none by default.
    pub forgiven: usize,
}

impl Default for KTestableConfig {
    fn default() -> Self {
        Self { context: 1, min_visits: 1, share: 0.0, forgiven: 0 }
    }
}

/// How often each symbol, and the end of a word, was allowed after each short context.
#[derive(Clone, Debug)]
pub struct Contexts {
    symbols: usize,
    max_context: usize,
    /// A context at the start of a word begins with a mark, which is one past the last symbol.
    tallies: FxHashMap<Word, Tally>,
    /// How many of a word's first symbols are not judged.
    unjudged: usize,
}

#[derive(Clone, Debug)]
struct Tally {
    visits: u64,
    /// For each symbol, and then for the end.
    allowed: Vec<u32>,
}

/// A state of the machine while it has not rejected.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Position<'c> {
    /// The number of symbols yet to go unjudged.
    unjudged: usize,
    /// The number yet to be forgiven.
    spare: usize,
    context: &'c [Symbol],
}

impl Contexts {
    /// No counts yet, for contexts of up to `max_context` of an alphabet of `symbols`.
    pub fn new(symbols: usize, max_context: usize) -> Self {
        Self { symbols, max_context, tallies: FxHashMap::default(), unjudged: 0 }
    }

    /// At how many places of words something was counted.
    pub fn visits(&self) -> u64 {
        self.tallies.get(&[][..]).map_or(0, |tally| tally.visits)
    }

    /// Counts each symbol of `word`, and its end, as allowed where it stands.
    pub fn add_word(&mut self, word: &[Symbol]) {
        for at in 0..=word.len() {
            let next = word.get(at).map_or(self.symbols, |symbol| symbol.index());
            self.add(&word[..at], [next].into_iter());
        }
    }

    /// Counts whether each symbol, and then the end, is `allowed` after `prefix`. An empty list says
    /// that nothing is judged so early in a word.
    pub fn add_allowed(&mut self, prefix: &[Symbol], allowed: &[bool]) {
        if allowed.is_empty() {
            self.unjudged = self.unjudged.max(prefix.len() + 1);
        } else {
            self.add(prefix, (0..allowed.len()).filter(|&next| allowed[next]));
        }
    }

    fn add(&mut self, prefix: &[Symbol], allowed: impl Iterator<Item = usize> + Clone) {
        let mut longest = prefix[prefix.len().saturating_sub(self.max_context)..].to_vec();
        if prefix.len() < self.max_context {
            longest.insert(0, Symbol::new(self.symbols));
        }
        for start in 0..=longest.len() {
            let empty = || Tally { visits: 0, allowed: vec![0; self.symbols + 1] };
            let tally = self.tallies.entry(longest[start..].to_vec()).or_insert_with(empty);
            tally.visits += 1;
            for next in allowed.clone().filter(|&next| next <= self.symbols) {
                tally.allowed[next] += 1;
            }
        }
    }

    /// The DFA of the words in which each symbol, and the end, is allowed after the longest context
    /// that is known well enough.
    pub fn dfa(&self, config: &KTestableConfig) -> Dfa {
        // The longest ending of a word that serves as a context.
        let context_of = |word: &[Symbol]| -> &[Symbol] {
            let endings =
                (word.len().saturating_sub(config.context)..word.len()).map(|start| &word[start..]);
            let mut known = endings.filter_map(|ending| self.tallies.get_key_value(ending));
            let found = known.find(|(_, tally)| tally.visits >= config.min_visits);
            found.map_or(&[], |(context, _)| context)
        };
        // What is left to forgive after `next`, unless that is one symbol too many.
        let spare_after = |position: &Position<'_>, next: usize| {
            let tally = self.tallies.get(position.context).filter(|_| position.unjudged == 0);
            let is_allowed = tally.is_none_or(|tally| {
                f64::from(tally.allowed[next]) > config.share * tally.visits as f64
            });
            position.spare.checked_sub(usize::from(!is_allowed))
        };

        let mut word = Word::new();
        let next = |position: &Option<Position<'_>>, symbol: Symbol| {
            let position = position.as_ref()?;
            let spare = spare_after(position, symbol.index())?;
            // A context that no judged symbol will see would only multiply the states.
            word.clear();
            if position.unjudged <= config.context {
                word.extend(position.context);
                word.push(symbol);
            }
            Some(Position {
                unjudged: position.unjudged.saturating_sub(1),
                spare,
                context: context_of(&word),
            })
        };
        let accepts = |position: &Option<Position<'_>>| {
            position.as_ref().is_some_and(|position| spare_after(position, self.symbols).is_some())
        };
        let context = context_of(&[Symbol::new(self.symbols)]);
        let start = Position { unjudged: self.unjudged, spare: config.forgiven, context };
        Dfa::explore(self.symbols, Some(start), next, accepts)
    }
}

#[cfg(test)]
mod tests {
    use autex_automata::Alphabet;
    use autex_words::Sampler;

    use super::*;

    #[test]
    fn a_word_is_accepted_if_few_of_its_pairs_are_unknown() -> Result<(), Box<dyn std::error::Error>>
    {
        let alphabet: Alphabet = "abc".parse()?;
        let mut pairs = Contexts::new(3, 1);
        pairs.add_word(&alphabet.parse("abc")?);
        pairs.add_word(&alphabet.parse("abab")?);
        for (word, unknown) in
            [("ababc", 0), ("ab", 0), ("aba", 1), ("bc", 1), ("ac", 1), ("cca", 4)]
        {
            for forgiven in 0..=2 {
                let dfa = pairs.dfa(&KTestableConfig { forgiven, ..KTestableConfig::default() });
                assert_eq!(dfa.accepts(&alphabet.parse(word)?), unknown <= forgiven, "{word}");
            }
        }
        Ok(())
    }

    #[test]
    fn a_rule_on_the_last_two_symbols_is_read_off() {
        // After the first two symbols, none may equal the one two places before it.
        let mut contexts = Contexts::new(3, 3);
        let mut sampler = Sampler::new(3, 0);
        for word in sampler.random(1000, 0..=6).iter() {
            let banned = word.len().checked_sub(2).map(|at| word[at].index());
            let allowed =
                banned.map_or(Vec::new(), |banned| (0..4).map(|next| next != banned).collect());
            contexts.add_allowed(word, &allowed);
        }
        let dfa =
            contexts.dfa(&KTestableConfig { context: 2, min_visits: 10, share: 0.5, forgiven: 0 });
        for word in sampler.random(1000, 0..=8).iter() {
            let obeys = word.windows(3).all(|three| three[0] != three[2]);
            assert_eq!(dfa.accepts(word), obeys, "{word:?}");
        }
    }
}

//! Machines with a state for each last symbol. Over a large alphabet, exact learning takes long to
//! get as far as they do.

use autex_automata::{Class, Moore, Symbol};
use autex_learners::Stop;

use crate::driver::Proposer;
use crate::finite::search::FiniteSearch;

/// The alphabets over which a state for each symbol is worth a try, and fits in memory.
const MANY_SYMBOLS: std::ops::RangeInclusive<usize> = 12..=1000;
/// The given words lack some of the pairs that occur, and a network overlooks a few wrong ones.
pub(super) const MOST_FORGIVEN: usize = 2;

/// Offers, once, the machines that know the pairs of symbols in the user's words of one class.
#[derive(Default)]
pub(super) struct LastSymbol {
    is_done: bool,
}

impl Proposer<FiniteSearch<'_, '_>> for LastSymbol {
    fn name(&self) -> &'static str {
        "the last symbol"
    }

    fn propose(&mut self, search: &mut FiniteSearch<'_, '_>) -> Result<Option<Stop>, Stop> {
        let FiniteSearch { job, source, front, .. } = search;
        let symbols = job.alphabet.len();
        let is_suited = MANY_SYMBOLS.contains(&symbols) && job.model.classes() == 2;
        if std::mem::replace(&mut self.is_done, true) || !is_suited {
            return Ok(None);
        }
        for class in [0, 1].into_iter().filter(|&it| source.own_words(it).next().is_some()) {
            let pairs = Pairs::of(source.own_words(class), symbols);
            for forgiven in 0..=MOST_FORGIVEN {
                job.deadline.check()?;
                front.offer_minimal(&pairs.machine(forgiven, [class, 1 - class]));
            }
        }
        Ok(None)
    }
}

/// Which symbol is known to follow which. The start and the end of a word count as one more symbol.
struct Pairs {
    symbols: usize,
    is_known: Vec<bool>,
}

impl Pairs {
    fn of<'w>(words: impl Iterator<Item = &'w [Symbol]>, symbols: usize) -> Self {
        let mut is_known = vec![false; (symbols + 1).pow(2)];
        for word in words {
            let mut last = symbols;
            for next in word.iter().map(|symbol| symbol.index()).chain([symbols]) {
                is_known[last * (symbols + 1) + next] = true;
                last = next;
            }
        }
        Self { symbols, is_known }
    }

    /// The machine that gives `inner` to a word with at most `forgiven` unknown pairs, and `outer` to
    /// any other.
    fn machine(&self, forgiven: usize, [inner, outer]: [Class; 2]) -> Moore {
        let step = |state: &Option<(usize, usize)>, next: usize| {
            let (last, spare) = (*state)?;
            let is_unknown = !self.is_known[last * (self.symbols + 1) + next];
            Some((next, spare.checked_sub(usize::from(is_unknown))?))
        };
        let output = |state: &_| step(state, self.symbols).map_or(outer, |_| inner);
        let next = |state: &_, symbol: Symbol| step(state, symbol.index());
        Moore::explore(self.symbols, Some((self.symbols, forgiven)), next, output)
    }
}

#[cfg(test)]
mod tests {
    use autex_automata::Alphabet;

    use super::*;

    #[test]
    fn a_word_is_inner_if_few_of_its_pairs_are_unknown() -> Result<(), Box<dyn std::error::Error>> {
        let alphabet: Alphabet = "abc".parse()?;
        let known = [alphabet.parse("abc")?, alphabet.parse("abab")?];
        let pairs = Pairs::of(known.iter().map(Vec::as_slice), 3);
        for (word, unknown) in
            [("ababc", 0), ("ab", 0), ("aba", 1), ("bc", 1), ("ac", 1), ("cca", 4)]
        {
            for forgiven in 0..=MOST_FORGIVEN {
                let class = pairs.machine(forgiven, [1, 0]).run(&alphabet.parse(word)?);
                assert_eq!(class == 1, unknown <= forgiven, "{word}");
            }
        }
        Ok(())
    }
}

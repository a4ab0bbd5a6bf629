//! Words one edit away from a well-matched word.

use autex_automata::spa::Signature;
use autex_automata::{Symbol, Word, Words};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// `count` words, each one of `originals` after one edit: a symbol dropped, added, replaced or
/// moved; a closer mismatched; a pair reversed or exchanged; a call dropped, repeated, added or
/// wrapped in another. There are none if there is no original or no symbol.
pub fn near_misses(signature: &Signature, originals: &Words, count: usize, seed: u64) -> Words {
    if signature.symbols() == 0 {
        return Words::new();
    }
    let mut editor = Editor {
        signature,
        pairs: signature.pairs().collect(),
        rng: Pcg64Mcg::seed_from_u64(seed),
    };
    originals.iter().cycle().take(count).map(|word| editor.edited(word)).collect()
}

struct Editor<'a, R> {
    signature: &'a Signature,
    pairs: Vec<(Symbol, Symbol)>,
    rng: R,
}

impl<R: Rng> Editor<'_, R> {
    fn edited(&mut self, original: &[Symbol]) -> Word {
        let mut word = original.to_vec();
        let edited = if self.rng.random() { self.edit_call(&mut word) } else { None };
        if edited.is_none() {
            self.edit_symbol(&mut word);
        }
        word
    }

    fn edit_symbol(&mut self, word: &mut Word) {
        let (symbol, pair) = (self.symbol(), self.pairs.choose(&mut self.rng).copied());
        let at = self.rng.random_range(0..=word.len());
        match (self.rng.random_range(0..5), pair) {
            (0, _) if at < word.len() => drop(word.remove(at)),
            (1, _) if at < word.len() => word[at] = symbol,
            (2, _) if at + 1 < word.len() => word.swap(at, at + 1),
            (3, Some((call, closer))) => drop(word.splice(at..at, [call, closer])),
            _ => word.insert(at, symbol),
        }
    }

    /// Edits one of the word's calls, if it has any.
    fn edit_call(&mut self, word: &mut Word) -> Option<()> {
        let mut calls = self.signature.invocations(word)?;
        calls.retain(|call| self.signature.brackets(call.procedure).is_some());
        let body = &calls.choose(&mut self.rng)?.body;
        let (open, close) = (body.start - 1, body.end);
        let &(call, closer) = self.pairs.choose(&mut self.rng)?;
        match self.rng.random_range(0..7) {
            0 if word[close] != closer => word[close] = closer,
            0 | 1 => drop(word.remove(if self.rng.random() { open } else { close })),
            2 => word.swap(open, close),
            3 => (word[open], word[close]) = (call, closer),
            4 => drop(word.drain(open..=close)),
            5 => *word = [&word[..=close], &word[open..]].concat(),
            _ => {
                word.insert(close + 1, closer);
                word.insert(open, call);
            }
        }
        Some(())
    }

    /// Any symbol, but a bracket half of the time, however many internal symbols there are.
    fn symbol(&mut self) -> Symbol {
        match (self.pairs.choose(&mut self.rng), self.rng.random_range(0..4)) {
            (Some(&(call, _)), 0) => call,
            (Some(&(_, closer)), 1) => closer,
            _ => Symbol::new(self.rng.random_range(0..self.signature.symbols())),
        }
    }
}

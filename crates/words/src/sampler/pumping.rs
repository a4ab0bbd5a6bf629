//! Long words of few parts, on which hidden states drift.

use std::ops::Range;

use autex_automata::{Label, Moore, State, Symbol, Word, Words};

use super::Sampler;
use super::walks::Exits;
use crate::Pump;

const LONGEST_CYCLE: usize = 6;

impl Sampler {
    /// Words u·vⁿ·w of about `length` symbols. Every other v is a cycle of `machine`; the rest are
    /// one to four random symbols.
    pub fn pumped<O: Label>(&mut self, machine: &Moore<O>, count: usize, length: usize) -> Words {
        let accesses: Words = machine.access_sequences().into_iter().flatten().collect();
        let mut exits = Exits::new(machine);
        let pump = |number: usize| {
            let mut word = self.pick(&accesses).unwrap_or_default().to_vec();
            word.extend(self.random_word(0..=3));
            let cycle =
                if number.is_multiple_of(2) { self.cycle(&mut exits, &mut word) } else { None };
            let cycle = cycle.unwrap_or_else(|| self.random_word(1..=4));
            let room = length.saturating_sub(word.len() + 5);
            let repeats = self.among(room / 2..=room) / cycle.len().max(1);
            word.extend(cycle.repeat(repeats.max(2)));
            word.extend(self.random_word(0..=4));
            self.with_separator(machine, word)
        };
        (0..count).map(pump).collect()
    }

    /// Each of some `words` as u·vⁿ·w·xᵐ·y, within about `length` symbols, and mostly with n = m.
    /// That deepens whatever nests or counts.
    pub fn pumped_twice(&mut self, words: &Words, count: usize, length: usize) -> Words {
        let mut pumped = Words::new();
        for _ in 0..count {
            let Some(word) = self.pick(words).filter(|word| word.len() >= 2) else { continue };
            let middle = self.among(1..=word.len() - 1);
            let pump = Pump::new(word, [self.factor(0..middle), self.factor(middle..word.len())]);
            let most = pump.most_copies(length);
            let n = self.among(2..=most);
            let m = if self.one_in(3) { self.among(1..=most) } else { n };
            pumped.push(&pump.word(|factor| [n, m][factor]));
        }
        pumped
    }

    /// `word` with one to four short factors at random places. The empty word has none.
    pub fn pump(&mut self, word: &[Symbol]) -> Pump {
        let wanted = [1, 2, 2, 2, 3, 3, 4][self.below(7)];
        let mut factors = Vec::new();
        let mut pump = Pump::new(word, []);
        // A factor that overlaps an earlier one is left out, so it may take further tries.
        while pump.factors() < wanted && factors.len() < 3 * wanted {
            factors.push(self.factor(0..word.len()));
            pump = Pump::new(word, factors.iter().cloned());
        }
        pump
    }

    /// One to three positions within `range`, and most often one.
    fn factor(&mut self, range: Range<usize>) -> Range<usize> {
        let size = [1, 1, 1, 1, 2, 2, 3][self.below(7)].min(range.len());
        let start = self.among(range.start..=range.end - size);
        start..start + size
    }

    /// Walks on from `word` until a state comes again. The way there joins `word`.
    fn cycle<O: Label>(&mut self, exits: &mut Exits<'_, O>, word: &mut Word) -> Option<Word> {
        let machine = exits.machine;
        let mut path = vec![machine.walk(State::START, word)];
        let mut symbols = Word::new();
        for at in 0..LONGEST_CYCLE {
            let (target, symbol) =
                self.exit(exits, path[at], true, |target| !machine.is_sink(target))?;
            symbols.push(symbol);
            if let Some(entry) = path.iter().position(|&state| state == target) {
                word.extend(symbols.drain(..entry));
                return Some(symbols);
            }
            path.push(target);
        }
        None
    }
}

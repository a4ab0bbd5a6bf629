//! Long words of few parts, on which hidden states drift.

use autex_automata::{Label, Moore, State, Symbol, Word, Words};

use super::Sampler;
use super::walks::Exits;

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
            let (left, right) = word.split_at(self.among(1..=word.len() - 1));
            let ([u, v, w], [between, x, y]) = (self.stretch(left), self.stretch(right));
            let most = length.saturating_sub(word.len()) / (v.len() + x.len()) + 1;
            let n = self.among(2..=most);
            let m = if self.one_in(3) { self.among(1..=most) } else { n };
            pumped.push_joined(&[u, &v.repeat(n), w, between, &x.repeat(m), y]);
        }
        pumped
    }

    /// A non-empty `word` in three parts, of which the middle is short and not empty.
    fn stretch<'w>(&mut self, word: &'w [Symbol]) -> [&'w [Symbol]; 3] {
        let (before, rest) = word.split_at(self.below(word.len()));
        let length = if self.one_in(4) { self.among(1..=rest.len().min(3)) } else { 1 };
        [before, &rest[..length], &rest[length..]]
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

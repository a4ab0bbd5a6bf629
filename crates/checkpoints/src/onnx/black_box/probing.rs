//! Finds out by trying what a graph does not declare.

use autex_automata::Symbol;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::caller::Caller;
use crate::onnx::runtime::{Output, Runner};
use crate::onnx::trace::Trace;

/// A graph that reads no word up to this long is taken to read none.
const LONGEST_SHORTEST: usize = 64;
/// A graph that reads a word this long is taken to read all.
const LONGEST_PROBE: usize = 1025;

#[derive(Clone, Copy)]
pub(in super::super) struct Prober<'a> {
    pub(in super::super) runner: Runner<'a>,
    pub(in super::super) caller: &'a Caller,
    pub(in super::super) trace: &'a Trace,
}

/// The lengths of word that a graph reads.
#[derive(Clone, Copy)]
pub(in super::super) struct Lengths {
    /// A convolution without margins needs some symbols.
    pub(in super::super) shortest: usize,
    /// Whether it reads no other.
    pub(in super::super) is_fixed: bool,
}

impl Lengths {
    pub(in super::super) fn fixed(self) -> Option<usize> {
        self.is_fixed.then_some(self.shortest)
    }

    /// A length at which a word is long enough to be told from another.
    pub(super) fn usual(self) -> usize {
        self.fixed().unwrap_or(self.shortest + 4)
    }
}

impl Prober<'_> {
    /// How many inputs are known to exist.
    fn symbols(&self) -> usize {
        self.caller.symbols().or(self.trace.symbols).unwrap_or(2).max(1)
    }

    /// So many arbitrary words, without the input that may be padding.
    pub(in super::super) fn words(&self, count: usize, length: usize) -> Vec<Vec<Symbol>> {
        let mut random = Pcg64Mcg::seed_from_u64(length as u64);
        let skipped =
            self.trace.padding().filter(|&input| input < self.symbols() && self.symbols() > 1);
        let mut symbol = || {
            let input = random.random_range(0..self.symbols() - usize::from(skipped.is_some()));
            Symbol::new(input + usize::from(skipped.is_some_and(|skipped| input >= skipped)))
        };
        (0..count).map(|_| (0..length).map(|_| symbol()).collect()).collect()
    }

    pub(super) fn output(&self, count: usize, length: usize) -> Result<Output, String> {
        self.caller.run(self.runner, &self.words(count, length))
    }

    fn reads(&self, length: usize) -> bool {
        self.output(1, length).is_ok()
    }

    pub(in super::super) fn lengths(&self) -> Result<Lengths, String> {
        if let Some(shortest) = self.caller.inputs.fixed_length {
            return self.output(1, shortest).map(|_| Lengths { shortest, is_fixed: true });
        }
        let shortest = (1..LONGEST_SHORTEST).find(|&length| self.reads(length));
        let shortest = shortest.unwrap_or(LONGEST_SHORTEST);
        self.output(1, shortest)?;
        // Exporters often fix the length of their example somewhere inside, whatever they declare.
        if self.reads(shortest + 1) {
            return Ok(Lengths { shortest, is_fixed: false });
        }
        // A single position fits any other length by broadcasting.
        let example = (2..=LONGEST_SHORTEST).filter(|_| shortest == 1).find(|&n| self.reads(n));
        Ok(Lengths { shortest: example.unwrap_or(shortest), is_fixed: true })
    }

    /// A transformer reads only as many symbols as it has positions. Only words that `fit` are tried.
    pub(in super::super) fn longest(
        &self,
        shortest: usize,
        fits: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let mut reads = shortest + 1;
        let mut fails = reads.next_power_of_two() + 1;
        while !fits(fails) || self.reads(fails) {
            if fails >= LONGEST_PROBE {
                return None;
            }
            reads = fails;
            fails = 2 * fails - 1;
        }
        while fails - reads > 1 {
            // The number of positions is most often the power of two below.
            let length =
                if (fails - 1).is_power_of_two() { fails - 1 } else { reads.midpoint(fails) };
            *if self.reads(length) { &mut reads } else { &mut fails } = length;
        }
        Some(reads)
    }

    /// Whether some output depends on two neighbouring symbols, as none does on two words of a batch.
    pub(in super::super) fn relates_positions(&self) -> bool {
        let Ok(lengths) = self.lengths() else { return false };
        let length = lengths.usual();
        let relates = |word: &Vec<Symbol>| {
            let before = self.caller.run(self.runner, &[word]).ok()?.values;
            let changes = |position: usize| {
                let mut other = word.clone();
                other[position] = Symbol::new((word[position].index() + 1) % self.symbols());
                let after = self.caller.run(self.runner, &[other]).ok()?.values;
                let differs =
                    |(before, after): (&f32, f32)| (before - after).abs() > 1e-6 * after.abs();
                Some(before.iter().zip(after).map(differs).collect::<Vec<_>>())
            };
            let overlaps = |position: usize| {
                let pairs = changes(position)?.into_iter().zip(changes(position + 1)?);
                pairs.into_iter().find(|&(first, second)| first && second)
            };
            [0, length.checked_sub(2)?].into_iter().find_map(overlaps)
        };
        self.words(4, length).iter().any(|word| relates(word).is_some())
    }
}

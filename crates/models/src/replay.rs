//! A causal transformer as a white box.
//!
//! Its true state is a cache that grows with the word, but callers copy and keep states as vectors
//! of one width. So a state has the vector that the head reads, and then the word itself, from which
//! the trie of keys and values finds its way back. The word is written in values so small that no
//! distance between states depends on them.

use autex_automata::{Deadline, ModelError, Symbol, Words};
use autex_neural::{RawModel, Stepper, count_states};

/// The bits of 2⁻³². A part of a word is written in the mantissa below them.
const TINY: u32 = (127 - 32) << MANTISSA;
const MANTISSA: u32 = 23;

pub(crate) struct Replay {
    inner: Box<dyn RawModel + Send>,
    /// How many values the head reads.
    vector: usize,
    /// The bits of a symbol, and the symbols of a value.
    bits: usize,
    per_value: usize,
    longest: usize,
    start: Vec<f32>,
}

impl Replay {
    /// The longest word that a state can hold, whatever the model could read.
    const LONGEST: usize = 1024;

    /// `inner` must give [`vectors`](RawModel::vectors).
    pub(crate) fn new(mut inner: Box<dyn RawModel + Send>) -> Result<Self, ModelError> {
        let mut start = inner.vectors(&Words::from_iter([[]]))?;
        let vector = start.len();
        let bits = inner.symbols().next_power_of_two().ilog2().max(1) as usize;
        let per_value = (MANTISSA as usize / bits).max(1);
        let longest = inner.longest_word().unwrap_or(usize::MAX).min(Self::LONGEST);
        // The length comes first.
        start.resize(vector + 1 + longest.div_ceil(per_value), f32::from_bits(TINY));
        Ok(Self { inner, vector, bits, per_value, longest, start })
    }

    /// The word of each state.
    fn words(&self, states: &[f32]) -> Result<Words, ModelError> {
        let mut words = Words::new();
        let mut word = Vec::new();
        for state in states.chunks_exact(self.start.len()) {
            let parts = &state[self.vector..];
            let length = (parts[0].to_bits() ^ TINY) as usize;
            if length > self.longest {
                return Err(ModelError::BadInput(
                    "a transformer can only go on from a state that it reached".into(),
                ));
            }
            word.clear();
            for part in &parts[1..][..length.div_ceil(self.per_value)] {
                let symbol =
                    |place| Symbol(part.to_bits() >> (place * self.bits) & ((1 << self.bits) - 1));
                word.extend((0..self.per_value).map(symbol));
            }
            words.push(&word[..length]);
        }
        Ok(words)
    }
}

impl Stepper for Replay {
    fn start(&self) -> &[f32] {
        &self.start
    }

    /// A state at the model's last position stays there, just as a search cuts longer words off.
    fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError> {
        let size = self.start.len();
        count_states(states, size, Some(symbols))?;
        ModelError::check_symbols(symbols, self.inner.symbols())?;
        for (state, symbol) in states.chunks_exact_mut(size).zip(symbols) {
            let parts = &mut state[self.vector..];
            let length = (parts[0].to_bits() ^ TINY) as usize;
            if length >= self.longest {
                continue;
            }
            let part = &mut parts[1 + length / self.per_value];
            *part =
                f32::from_bits(part.to_bits() | symbol.0 << (length % self.per_value * self.bits));
            parts[0] = f32::from_bits(TINY | (length as u32 + 1));
        }
        let vectors = self.inner.vectors(&self.words(states)?)?;
        for (state, vector) in states.chunks_exact_mut(size).zip(vectors.chunks_exact(self.vector))
        {
            state[..self.vector].copy_from_slice(vector);
        }
        Ok(())
    }

    fn outputs(&mut self, states: &[f32]) -> Result<Vec<f32>, ModelError> {
        count_states(states, self.start.len(), None)?;
        self.inner.run(&self.words(states)?)
    }
}

impl RawModel for Replay {
    fn symbols(&self) -> usize {
        self.inner.symbols()
    }

    fn width(&self) -> usize {
        self.inner.width()
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        self.inner.run(words)
    }

    fn run_prefixes(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        self.inner.run_prefixes(words)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.inner.set_deadline(deadline);
    }

    fn steps(&self) -> u64 {
        self.inner.steps()
    }

    fn longest_word(&self) -> Option<usize> {
        Some(self.longest)
    }

    fn keeps_prefixes(&self) -> bool {
        true
    }

    fn stepper(&mut self) -> Option<&mut dyn Stepper> {
        Some(self)
    }
}

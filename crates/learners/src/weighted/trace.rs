//! A model's outputs along a word.

use autex_automata::Word;

/// What the model gives after each prefix, and how an automaton's miss is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// One number. A miss counts by its square.
    Number,
    /// The probability of each symbol, of the end, and of outputs that are neither, such as
    /// padding. A miss counts by the Kullback–Leibler divergence.
    Distribution,
}

impl Target {
    /// How many outputs a prefix has.
    pub fn width(self, symbols: usize) -> usize {
        match self {
            Self::Number => 1,
            Self::Distribution => symbols + 2,
        }
    }
}

/// A word, and the model's outputs along it.
pub struct Trace {
    /// The word.
    pub word: Word,
    /// The outputs for each prefix, from the empty one on.
    pub outputs: Vec<f32>,
    /// How many prefixes the whole word counts as.
    pub last_weight: f32,
}

impl Trace {
    /// The number of prefixes.
    pub fn size(&self) -> usize {
        self.word.len() + 1
    }

    fn width(&self) -> usize {
        self.outputs.len() / self.size()
    }

    /// The outputs for the prefix of `length`.
    pub fn at(&self, length: usize) -> &[f32] {
        let width = self.width();
        &self.outputs[length * width..][..width]
    }

    /// Each prefix's outputs and weight.
    pub fn prefixes(&self) -> impl Iterator<Item = (&[f32], f32)> {
        let weight = |length| if length == self.word.len() { self.last_weight } else { 1.0 };
        self.outputs.chunks_exact(self.width()).zip((0..).map(weight))
    }

    /// Ends the word before the first prefix with an output that is not `fit`.
    pub fn keep_while(&mut self, fit: impl Fn(f32) -> bool) {
        if let Some(at) = self.outputs.iter().position(|&output| !fit(output)) {
            let (width, size) = (self.width(), (at / self.width()).max(1));
            self.word.truncate(size - 1);
            self.outputs.truncate(size * width);
        }
    }
}

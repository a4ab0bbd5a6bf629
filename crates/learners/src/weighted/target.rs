//! What a model's outputs are.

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

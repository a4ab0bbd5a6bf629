//! Random probabilistic automata, and their random words.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::Pdfa;
use crate::{Moore, State, TableError, Word, Words};

impl Pdfa {
    /// A random automaton whose states all are reached. Each state's distribution over the symbols
    /// is uniform on the simplex, and the end has a probability of up to a fifth.
    ///
    /// # Errors
    /// If no automaton has so many states and symbols.
    pub fn random(states: usize, symbols: usize, seed: u64) -> Result<Self, TableError> {
        let transitions = Moore::random_with_classes(states, symbols, states as u32, seed)?;
        let mut random = Pcg64Mcg::seed_from_u64(!seed);
        Ok(Self::from_weights(transitions.map(|_| ()), |_, row| {
            row[..symbols].fill_with(|| -(1.0 - random.random::<f64>()).ln());
            row[symbols] = row.iter().sum::<f64>() * random.random::<f64>() / 4.0;
        }))
    }

    /// Draws `count` words. One that has not ended by `max_length` is cut there.
    pub fn sample(&self, count: usize, max_length: usize, seed: u64) -> Words {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut draw = |state: State| {
            let mut left: f64 = random.random();
            let drawn = self.moves(state).find(|next| {
                left -= next.probability;
                left < 0.0
            });
            drawn?.step
        };
        let word = |_| -> Word {
            let steps = std::iter::successors(draw(State::START), |&(_, state)| draw(state));
            steps.take(max_length).map(|(symbol, _)| symbol).collect()
        };
        (0..count).map(word).collect()
    }
}

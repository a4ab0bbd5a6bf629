//! Random automata, as targets for tests and experiments.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{CounterAutomaton, MAX_COUNTERS, Transition};
use crate::{State, TableError};

impl CounterAutomaton {
    /// A random acceptor. Each symbol adds −1, 0 or 1 to each counter, whatever the state, and each
    /// counter goes both up and down. Every target and verdict is drawn on its own.
    ///
    /// # Errors
    /// With fewer than two symbols, or beyond the limits of [`from_fn`](Self::from_fn).
    pub fn random(
        states: usize,
        symbols: usize,
        counters: usize,
        seed: u64,
    ) -> Result<Self, TableError> {
        if symbols < 2 {
            return Err(TableError("a counter needs two symbols to go up and down".into()));
        }
        super::check_size(states, symbols, counters)?;
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let mut verdicts = Pcg64Mcg::seed_from_u64(rng.random());
        let mut adds = vec![[0; MAX_COUNTERS]; symbols];
        for counter in 0..counters {
            while ![-1, 1].iter().all(|step| adds.iter().any(|add| add[counter] == *step)) {
                adds.iter_mut().for_each(|add| add[counter] = rng.random_range(-1..=1));
            }
        }
        Self::from_fn(
            (states, symbols),
            &vec![0; counters],
            |_, symbol, _| Transition {
                target: State::new(rng.random_range(0..states)),
                add: adds[symbol.index()],
            },
            |_, _| verdicts.random_range(0..2),
        )
    }
}

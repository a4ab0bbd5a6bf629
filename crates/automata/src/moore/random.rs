//! Random minimal machines, as targets for tests and experiments.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Class, Dfa, Moore, State, TableError};

impl Moore {
    /// A random minimal machine of exactly `states` states, with outputs below `classes`.
    pub fn random_with_classes(
        states: usize,
        symbols: usize,
        classes: Class,
        seed: u64,
    ) -> Result<Self, TableError> {
        if states == 0 || classes == 0 || (states > 1 && (symbols == 0 || classes == 1)) {
            return Err(TableError(format!(
                "no minimal automaton has {states} states, {symbols} symbols and {classes} outputs"
            )));
        }
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        loop {
            let mut transitions: Vec<State> =
                (0..states * symbols).map(|_| State::new(rng.random_range(0..states))).collect();
            // A random spanning tree makes every state reachable.
            let mut free: Vec<usize> = (0..symbols).collect();
            for state in 1..states {
                transitions[free.swap_remove(rng.random_range(0..free.len()))] = State::new(state);
                free.extend(state * symbols..(state + 1) * symbols);
            }
            let outputs = (0..states).map(|_| rng.random_range(0..classes)).collect();
            let machine = Self { symbols, transitions, outputs }.minimise();
            if machine.states() == states {
                return Ok(machine);
            }
        }
    }
}

impl Dfa {
    /// A random minimal DFA of exactly `states` states.
    ///
    /// ```
    /// let dfa = autex_automata::Dfa::random(100, 3, 7)?;
    /// assert_eq!(dfa.minimise().states(), 100);
    /// # Ok::<(), autex_automata::TableError>(())
    /// ```
    pub fn random(states: usize, symbols: usize, seed: u64) -> Result<Self, TableError> {
        Ok(Moore::random_with_classes(states, symbols, 2, seed)?.map(|class| class == 1))
    }
}

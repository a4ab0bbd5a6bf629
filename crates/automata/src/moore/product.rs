//! Machines built by exploring a state space: products, for one.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{Label, Moore, State, TableError};
use crate::Symbol;

impl<O: Label> Moore<O> {
    /// The machine whose states are the values that `next` reaches from `start`, numbered breadth
    /// first. They must be finitely many.
    ///
    /// ```
    /// use autex_automata::Dfa;
    ///
    /// // Binary numbers that 3 divides.
    /// let dfa = Dfa::explore(2, 0, |rest, bit| (2 * rest + bit.0) % 3, |&rest| rest == 0);
    /// assert_eq!(dfa.states(), 3);
    /// ```
    pub fn explore<S: Clone + Eq + Hash>(
        symbols: usize,
        start: S,
        mut next: impl FnMut(&S, Symbol) -> S,
        mut output: impl FnMut(&S) -> O,
    ) -> Self {
        let mut machine = Self { symbols, transitions: Vec::new(), outputs: Vec::new() };
        let mut numbers = FxHashMap::from_iter([(start.clone(), State::START)]);
        let mut found = vec![start];
        while let Some(value) = found.get(machine.states()).cloned() {
            machine.outputs.push(output(&value));
            for symbol in Symbol::all(symbols) {
                let target = numbers.entry(next(&value, symbol)).or_insert_with_key(|new| {
                    found.push(new.clone());
                    State::new(found.len() - 1)
                });
                machine.transitions.push(*target);
            }
        }
        machine
    }

    /// The machine that runs this one beside `other` and outputs `combine` of their outputs. For
    /// DFAs, `&` gives the intersection and `|` the union.
    pub fn product<P: Label, R: Label>(
        &self,
        other: &Moore<P>,
        combine: impl Fn(O, P) -> R,
    ) -> Result<Moore<R>, TableError> {
        self.check_same_symbols(other)?;
        Ok(Moore::explore(
            self.symbols,
            (State::START, State::START),
            |&(ours, theirs), symbol| (self.next(ours, symbol), other.next(theirs, symbol)),
            |&(ours, theirs)| combine(self.output(ours), other.output(theirs)),
        ))
    }

    pub(crate) fn check_same_symbols<P>(&self, other: &Moore<P>) -> Result<(), TableError> {
        if self.symbols == other.symbols {
            return Ok(());
        }
        let (ours, theirs) = (self.symbols, other.symbols);
        Err(TableError(format!("one automaton reads {ours} symbols and the other {theirs}")))
    }
}

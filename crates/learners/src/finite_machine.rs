//! What L* and TTT need of their hypotheses, so that each learns Moore and Mealy machines alike.

use autex_automata::{Label, Mealy, Moore, State, Symbol};

use crate::Hypothesis;

/// A [`Moore`] or a [`Mealy`] machine. Either gives one output for a word: that of its last state, or
/// that of its last transition. They differ only in which suffixes show a state's own outputs: the
/// empty one, or each symbol.
pub trait FiniteMachine<O>: Hypothesis<Output = O> {
    /// The length of the suffixes that show a state's own outputs.
    const OWN_LENGTH: usize;

    /// The machine with the states of `rows`, which output their own outputs, in order.
    fn from_rows(rows: &Moore<&[O]>) -> Self;

    /// The size of the alphabet.
    fn symbols(&self) -> usize;

    /// Where `symbol` leads from `state`.
    fn next(&self, state: State, symbol: Symbol) -> State;

    /// The output for `suffix` from `state`, unless that is too short to have one.
    fn output_after(&self, state: State, suffix: &[Symbol]) -> Option<O>;

    /// Adds a state whose transitions all lead back to it, and whose own outputs are `output`.
    fn add_state(&mut self, output: O) -> State;

    /// Makes `symbol` lead from `state` to `target`.
    fn set_transition(&mut self, state: State, symbol: Symbol, target: State);

    /// Sets the own output of `state` that has this `position` among them.
    fn set_own_output(&mut self, state: State, position: usize, output: O);
}

impl<O: Label> FiniteMachine<O> for Moore<O> {
    const OWN_LENGTH: usize = 0;

    fn from_rows(rows: &Moore<&[O]>) -> Self {
        rows.map(|row| row[0])
    }

    #[inline]
    fn symbols(&self) -> usize {
        self.symbols()
    }

    #[inline]
    fn next(&self, state: State, symbol: Symbol) -> State {
        self.next(state, symbol)
    }

    #[inline]
    fn output_after(&self, state: State, suffix: &[Symbol]) -> Option<O> {
        Some(self.output(self.walk(state, suffix)))
    }

    fn add_state(&mut self, output: O) -> State {
        self.add_state(output)
    }

    #[inline]
    fn set_transition(&mut self, state: State, symbol: Symbol, target: State) {
        self.set_transition(state, symbol, target);
    }

    fn set_own_output(&mut self, state: State, _: usize, output: O) {
        self.set_output(state, output);
    }
}

impl<O: Label> FiniteMachine<O> for Mealy<O> {
    const OWN_LENGTH: usize = 1;

    fn from_rows(rows: &Moore<&[O]>) -> Self {
        let step = |&state: &State, symbol: Symbol| {
            (rows.next(state, symbol), rows.output(state)[symbol.index()])
        };
        Self::explore(rows.symbols(), State::START, step)
    }

    #[inline]
    fn symbols(&self) -> usize {
        self.symbols()
    }

    #[inline]
    fn next(&self, state: State, symbol: Symbol) -> State {
        self.control().next(state, symbol)
    }

    #[inline]
    fn output_after(&self, state: State, suffix: &[Symbol]) -> Option<O> {
        let (&last, before) = suffix.split_last()?;
        Some(self.step(self.control().walk(state, before), last).1)
    }

    fn add_state(&mut self, output: O) -> State {
        self.add_state(output)
    }

    #[inline]
    fn set_transition(&mut self, state: State, symbol: Symbol, target: State) {
        self.set_transition(state, symbol, target);
    }

    fn set_own_output(&mut self, state: State, position: usize, output: O) {
        self.set_output(state, Symbol::new(position), output);
    }
}

//! The machine that a local search changes.

use autex_automata::{Class, Moore, State, Symbol};

/// A Moore machine whose output may also depend on a context that comes with the input, such as
/// the signs of some counters. It starts in state 0. A transition is named by its position in
/// `targets`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Table {
    pub(crate) letters: usize,
    pub(crate) contexts: usize,
    /// By state, then letter.
    pub(crate) targets: Vec<u16>,
    /// By state, then context.
    pub(crate) outputs: Vec<Class>,
}

impl Table {
    /// `machine`, which has at most 2¹⁶ states, with one context.
    pub(super) fn new(machine: &Moore) -> Self {
        let states = State::all(machine.states());
        let targets = states.clone().flat_map(|state| machine.successors(state));
        Self {
            letters: machine.symbols(),
            contexts: 1,
            targets: targets.map(|target| target.0 as u16).collect(),
            outputs: states.map(|state| machine.output(state)).collect(),
        }
    }

    /// The reachable part of a table with one context.
    pub(super) fn to_moore(&self) -> Moore {
        let next = |&state: &u16, letter: Symbol| self.successors(state)[letter.index()];
        Moore::explore(self.letters, 0, next, |&state| self.output(state, 0))
    }

    pub(crate) fn states(&self) -> usize {
        self.outputs.len() / self.contexts
    }

    pub(crate) fn successors(&self, state: u16) -> &[u16] {
        &self.targets[usize::from(state) * self.letters..][..self.letters]
    }

    #[inline]
    pub(crate) fn output(&self, state: u16, context: u8) -> Class {
        self.outputs[usize::from(state) * self.contexts + usize::from(context)]
    }

    /// Gives `transitions`, which share a target, a copy of it for themselves. That changes no
    /// answer, but lets the copy go its own way.
    pub(crate) fn split(&mut self, transitions: &[usize]) {
        let original = usize::from(self.targets[transitions[0]]);
        let copy = self.states() as u16;
        self.targets.extend_from_within(original * self.letters..(original + 1) * self.letters);
        self.outputs.extend_from_within(original * self.contexts..(original + 1) * self.contexts);
        for &transition in transitions {
            self.targets[transition] = copy;
        }
    }

    /// The table with each state `s` merged into `heirs[s]`. The start, and each state that others are
    /// merged into, must map to itself.
    pub(crate) fn merged(&self, heirs: &[u16]) -> Self {
        let kept = Vec::from_iter(
            (0..self.states() as u16).filter(|&state| heirs[usize::from(state)] == state),
        );
        let renumbered = |&target: &u16| {
            kept.partition_point(|&state| state < heirs[usize::from(target)]) as u16
        };
        let outputs =
            |&state: &u16| &self.outputs[usize::from(state) * self.contexts..][..self.contexts];
        Self {
            targets: kept
                .iter()
                .flat_map(|&state| self.successors(state))
                .map(renumbered)
                .collect(),
            outputs: kept.iter().flat_map(outputs).copied().collect(),
            ..*self
        }
    }
}

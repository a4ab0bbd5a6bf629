//! What is to be proved.

use autex_automata::{Class, Moore, State, Symbol};
use autex_models::Model;

/// The class that a network must give each non-empty word. Where it says `None`, any will do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    machine: Moore<Option<Class>>,
    /// For each state, whether a class is required there or after it.
    matters: Vec<bool>,
}

impl Claim {
    /// The claim that the network follows `machine`.
    pub fn new(machine: &Moore<Option<Class>>) -> Self {
        let machine = machine.minimise();
        let distances = machine.distances_to(|state| machine.output(state).is_some());
        Self { matters: distances.iter().map(Option::is_some).collect(), machine }
    }

    /// Its minimal machine.
    pub fn machine(&self) -> &Moore<Option<Class>> {
        &self.machine
    }

    /// Whether it requires a class of every word.
    pub fn is_total(&self) -> bool {
        State::all(self.machine.states()).all(|state| self.machine.output(state).is_some())
    }

    /// Whether a class is required in `state` or after it.
    pub(crate) fn matters(&self, state: State) -> bool {
        self.matters[state.index()]
    }

    /// The transitions from `state`, but for those after which nothing is required any more.
    pub(crate) fn transitions(&self, state: State) -> impl Iterator<Item = (Symbol, State)> {
        let targets = self.machine.successors(state).iter().copied();
        Symbol::all(self.machine.symbols()).zip(targets).filter(|it| self.matters(it.1))
    }

    pub(crate) fn fits(&self, model: &Model) -> bool {
        let mut classes =
            State::all(self.machine.states()).filter_map(|it| self.machine.output(it));
        self.machine.symbols() == model.alphabet().len()
            && classes.all(|class| (class as usize) < model.classes())
    }
}

//! Cheapest paths through one procedure, where a call costs as much as the run that it stands for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Spa;
use crate::{Dfa, State, Symbol, Word};

/// For each symbol, the length of its expansion; `None` if it has none.
pub(super) type Costs = [Option<usize>];

/// A tree of cheapest paths.
pub(super) struct Paths {
    costs: Vec<Option<usize>>,
    /// For each state, the next one towards a root and the symbol between them.
    links: Vec<Option<(State, Symbol)>>,
}

impl Paths {
    /// The paths from the start state to each state.
    pub(super) fn from_start(dfa: &Dfa, costs: &Costs) -> Self {
        let edges = |state| Symbol::all(dfa.symbols()).zip(dfa.successors(state).iter().copied());
        Self::dijkstra(dfa.states(), [State::START], edges, costs)
    }

    /// The paths from each state to an accepting one.
    pub(super) fn to_acceptance(dfa: &Dfa, costs: &Costs) -> Self {
        let mut incoming = vec![Vec::new(); dfa.states()];
        for state in State::all(dfa.states()) {
            for (symbol, target) in Symbol::all(dfa.symbols()).zip(dfa.successors(state)) {
                incoming[target.index()].push((symbol, state));
            }
        }
        let accepting = State::all(dfa.states()).filter(|&state| dfa.output(state));
        let edges = |state: State| incoming[state.index()].iter().copied();
        Self::dijkstra(dfa.states(), accepting, edges, costs)
    }

    /// A cheapest accepted word, after its cost.
    pub(super) fn cheapest_word(dfa: &Dfa, costs: &Costs) -> Option<(usize, Word)> {
        let paths = Self::from_start(dfa, costs);
        let accepting = State::all(dfa.states()).filter(|&state| dfa.output(state));
        let (cost, state) =
            accepting.filter_map(|state| Some((paths.cost(state)?, state))).min()?;
        Some((cost, paths.word_to(state)))
    }

    fn dijkstra<E: Iterator<Item = (Symbol, State)>>(
        states: usize,
        roots: impl IntoIterator<Item = State>,
        edges: impl Fn(State) -> E,
        costs: &Costs,
    ) -> Self {
        let mut paths = Self { costs: vec![None; states], links: vec![None; states] };
        let mut queue: BinaryHeap<_> = roots.into_iter().map(|root| Reverse((0, root))).collect();
        queue.iter().for_each(|Reverse((_, root))| paths.costs[root.index()] = Some(0));
        while let Some(Reverse((cost, state))) = queue.pop() {
            if paths.cost(state) != Some(cost) {
                continue;
            }
            for (symbol, next) in edges(state) {
                let Some(step) = costs[symbol.index()] else { continue };
                let total = step.saturating_add(cost);
                if paths.cost(next).is_none_or(|known| total < known) {
                    paths.costs[next.index()] = Some(total);
                    paths.links[next.index()] = Some((state, symbol));
                    queue.push(Reverse((total, next)));
                }
            }
        }
        paths
    }

    /// The cost of the path between `state` and a root, if there is one.
    pub(super) fn cost(&self, state: State) -> Option<usize> {
        self.costs[state.index()]
    }

    /// The symbols on the way from `state` to its root.
    pub(super) fn word_from(&self, state: State) -> Word {
        let link = |state: State| self.links[state.index()];
        std::iter::successors(link(state), |&(next, _)| link(next)).map(|link| link.1).collect()
    }

    /// The symbols on the way to `state` from its root.
    pub(super) fn word_to(&self, state: State) -> Word {
        self.word_from(state).into_iter().rev().collect()
    }
}

impl Spa {
    /// For each procedure, the cheapest paths to its accepting states.
    pub(super) fn completions(&self, costs: &Costs) -> Vec<Paths> {
        self.procedures.iter().map(|dfa| Paths::to_acceptance(dfa, costs)).collect()
    }
}

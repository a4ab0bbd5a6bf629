//! What in an automaton's tables matters, and the automaton without the rest.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{CounterAutomaton, Signs, Transition};
use crate::{Moore, State, Symbol, TableError};

impl CounterAutomaton {
    /// The same function of words, in which equal states are one, a sink does not count, and the
    /// states are numbered breadth first.
    #[must_use]
    pub fn reduced(&self) -> Self {
        let signs: Vec<Signs> = Signs::all(self.counters()).collect();
        let letter = |at: usize| (Symbol::new(at / signs.len()), signs[at % signs.len()]);
        let (letters, sinks) = (self.symbols * signs.len(), self.sinks());
        let (mut rows, mut numbers) = (Vec::new(), FxHashMap::default());
        let control = Moore::explore(
            letters,
            State::START,
            |&state, at| self.transition(state, letter(at.index()).0, letter(at.index()).1).target,
            |&state| {
                let is_sink = sinks[state.index()];
                let add = |(symbol, signs)| self.transition(state, symbol, signs).add;
                let adds = (0..letters).map(|at| if is_sink { [0; _] } else { add(letter(at)) });
                let outputs = signs.iter().map(|&signs| self.output(state, signs));
                let row = (Vec::from_iter(adds), Vec::from_iter(outputs));
                *numbers.entry(row).or_insert_with_key(|row| {
                    rows.push(row.clone());
                    rows.len() - 1
                })
            },
        )
        .minimise();
        let (mut transitions, mut outputs) = (Vec::new(), Vec::new());
        for state in State::all(control.states()) {
            let (adds, classes) = &rows[control.output(state)];
            let targets = control.successors(state).iter().zip(adds);
            transitions.extend(targets.map(|(&target, &add)| Transition { target, add }));
            outputs.extend(classes);
        }
        Self { transitions, outputs, initial: self.initial.clone(), ..*self }
    }

    /// The groups of symbols that do the same in every state, and the automaton that reads groups.
    ///
    /// # Errors
    /// As [`relabelled`](Self::relabelled).
    pub fn grouped(&self) -> Result<(Self, Vec<Vec<Symbol>>), TableError> {
        let mut groups: BTreeMap<Symbol, Vec<Symbol>> = BTreeMap::new();
        for (symbol, first) in Symbol::all(self.symbols).zip(self.representatives()) {
            groups.entry(first).or_default().push(symbol);
        }
        let meanings: Vec<_> = groups.keys().copied().map(Some).collect();
        Ok((self.relabelled(&meanings, 0)?, groups.into_values().collect()))
    }

    /// For each symbol, the first that does the same in every state.
    pub(super) fn representatives(&self) -> Vec<Symbol> {
        let (cells, mut first) = (Signs::count(self.counters()), FxHashMap::default());
        let representative = |symbol: Symbol| {
            let rows = self.transitions.chunks(cells).skip(symbol.index()).step_by(self.symbols);
            *first.entry(Vec::from_iter(rows)).or_insert(symbol)
        };
        Symbol::all(self.symbols).map(representative).collect()
    }

    /// By state and signs: false only if no word leads there.
    pub(super) fn reachable(&self) -> Vec<Vec<bool>> {
        let mut reached = vec![vec![false; Signs::count(self.counters())]; self.states()];
        let mut open = vec![(State::START, self.start().signs())];
        while let Some((state, signs)) = open.pop() {
            if std::mem::replace(&mut reached[state.index()][signs.index()], true) {
                continue;
            }
            for symbol in Symbol::all(self.symbols) {
                let Transition { target, add } = self.transition(state, symbol, signs);
                let possible = signs.after(add);
                let is_new =
                    |it: &Signs| possible.holds(*it) && !reached[target.index()][it.index()];
                open.extend(Signs::all(self.counters()).filter(is_new).map(|it| (target, it)));
            }
        }
        reached
    }
}

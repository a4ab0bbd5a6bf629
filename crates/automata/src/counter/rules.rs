//! An automaton as a list of guarded rules, which is how both file formats hold it.

use super::guard::{Cover, split_counter};
use super::{CounterAutomaton, Guard, MAX_COUNTERS, Signs, Transition, check_size};
use crate::{Class, State, Symbol};

impl CounterAutomaton {
    /// Every transition, under guards that do not overlap.
    pub(super) fn transition_rules(&self) -> Vec<(State, Symbol, Guard, Transition)> {
        let (cover, mut rules) = (Cover::new(self.counters()), Vec::new());
        for (row, transitions) in self.transitions.chunks(Signs::count(self.counters())).enumerate()
        {
            let (state, symbol) = (State::new(row / self.symbols), Symbol::new(row % self.symbols));
            let guarded = cover.of(&transitions.iter().copied().map(Some).collect::<Vec<_>>());
            rules.extend(guarded.into_iter().map(|(guard, it)| (state, symbol, guard, it)));
        }
        rules
    }

    /// For each state, its outputs under guards that do not overlap. Rejection goes without saying.
    pub(super) fn output_rules(&self) -> Vec<Vec<(Guard, Class)>> {
        let cover = Cover::new(self.counters());
        let rules = |outputs: &[Class]| {
            let mut rules = cover.of(&outputs.iter().copied().map(Some).collect::<Vec<_>>());
            rules.retain(|&(_, class)| self.is_classifier || class == 1);
            rules
        };
        self.outputs.chunks(Signs::count(self.counters())).map(rules).collect()
    }
}

/// Gathers rules. What none of them covers has class 0, or leads to a sink of that class.
pub(super) struct Builder {
    size: (usize, usize),
    initial: Vec<i8>,
    transitions: Vec<Option<Transition>>,
    outputs: Vec<Option<Class>>,
}

impl Builder {
    pub(super) fn new(states: usize, symbols: usize, initial: Vec<i8>) -> Result<Self, String> {
        check_size(states, symbols, initial.len()).map_err(|error| error.to_string())?;
        let cells = states * Signs::count(initial.len());
        let (transitions, outputs) = (vec![None; cells * symbols], vec![None; cells]);
        Ok(Self { size: (states, symbols), initial, transitions, outputs })
    }

    pub(super) fn transition(
        &mut self,
        (from, symbol, guard): (usize, Symbol, &str),
        (to, update): (usize, &str),
    ) -> Result<(), String> {
        self.check_state(from.max(to))?;
        let add = parse_update(update, self.initial.len())?;
        let row = from * self.size.1 + symbol.index();
        let transition = Transition { target: State::new(to), add };
        fill(&mut self.transitions, (row, self.initial.len()), guard, transition)
    }

    pub(super) fn output(&mut self, state: usize, guard: &str, class: Class) -> Result<(), String> {
        self.check_state(state)?;
        fill(&mut self.outputs, (state, self.initial.len()), guard, class)
    }

    pub(super) fn finish(self, is_classifier: bool) -> Result<CounterAutomaton, String> {
        let ((states, symbols), cells) = (self.size, Signs::count(self.initial.len()));
        let to_sink = Transition { target: State::new(states), add: [0; _] };
        let automaton = CounterAutomaton::from_fn(
            (states + usize::from(self.transitions.contains(&None)), symbols),
            &self.initial,
            |state, symbol, signs| {
                let at = (state.index() * symbols + symbol.index()) * cells + signs.index();
                self.transitions.get(at).copied().flatten().unwrap_or(to_sink)
            },
            |state, signs| {
                let at = state.index() * cells + signs.index();
                self.outputs.get(at).copied().flatten().unwrap_or(0)
            },
        );
        let automaton = automaton.map_err(|error| error.to_string())?;
        Ok(if is_classifier { automaton.into_classifier() } else { automaton })
    }

    fn check_state(&self, state: usize) -> Result<(), String> {
        match self.size.0 {
            states if state < states => Ok(()),
            states => Err(format!("there is no state {state}; the last is {}", states - 1)),
        }
    }
}

fn fill<T: Copy + PartialEq>(
    table: &mut [Option<T>],
    (row, counters): (usize, usize),
    text: &str,
    value: T,
) -> Result<(), String> {
    let guard: Guard = text.parse()?;
    if guard.counters() > counters {
        return Err(format!("{text:?} tests c{}, which has no initial value", guard.counters()));
    }
    for signs in Signs::all(counters).filter(|&signs| guard.holds(signs)) {
        if *table[row * Signs::count(counters) + signs.index()].get_or_insert(value) != value {
            return Err(format!(
                "the guard {text:?} overlaps an earlier one with another result; narrow one of them"
            ));
        }
    }
    Ok(())
}

/// `c1 + 1, c2 − 2`, or `keep`.
pub(super) fn format_update(add: [i8; MAX_COUNTERS]) -> String {
    let term = |(add, number): (i8, usize)| {
        format!("c{number} {} {}", if add < 0 { '−' } else { '+' }, add.unsigned_abs())
    };
    let terms: Vec<String> = add.into_iter().zip(1..).filter(|it| it.0 != 0).map(term).collect();
    if terms.is_empty() { "keep".into() } else { terms.join(", ") }
}

fn parse_update(text: &str, counters: usize) -> Result<[i8; MAX_COUNTERS], String> {
    let mut add = [0; MAX_COUNTERS];
    for term in text.replace('−', "-").split(',').filter(|_| text.trim() != "keep") {
        let parsed = split_counter(term).and_then(|(counter, rest)| {
            let is_sound = rest.starts_with(['+', '-']) && counter < counters && add[counter] == 0;
            Some((counter, rest.parse().ok()?)).filter(|_| is_sound)
        });
        let (counter, amount) = parsed.ok_or_else(|| {
            format!(
                "the update {text:?} is not understood; write \"keep\", or add -128 to 127 to \
                 counters that have an initial value, as in \"c1 + 1, c2 - 1\""
            )
        })?;
        add[counter] = amount;
    }
    Ok(add)
}

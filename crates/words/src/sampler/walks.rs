//! Words that follow an automaton.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use autex_automata::{Label, Mealy, Moore, State, Symbol, Word, Words};
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;

use super::Sampler;

impl Sampler {
    /// Random walks through `machine`, as many for each of its outputs. A walk is longer or shorter
    /// than `lengths` only where its output demands that.
    pub fn walks<O: Label>(
        &mut self,
        machine: &Moore<O>,
        count: usize,
        lengths: RangeInclusive<usize>,
    ) -> Words {
        let outputs: BTreeSet<O> =
            State::all(machine.states()).map(|s| machine.output(s)).collect();
        let to_output = |&output| machine.distances_to(|state| machine.output(state) == output);
        let goals: Vec<_> = outputs.iter().map(to_output).filter(|to| to[0].is_some()).collect();
        let mut exits = Exits::new(machine);
        let walk = |distances: &Vec<_>| {
            let length = self.among(lengths.clone());
            self.walk_to(&mut exits, distances, length)
        };
        goals.iter().cycle().take(count).map(walk).collect()
    }

    /// Random tests in the manner of the W-method, which can miss a difference.
    ///
    /// Each is a shortest word to some state, a random middle of about
    /// `middle` symbols, and a suffix that tells the state then reached from another.
    pub fn w_method<O: Label>(&mut self, machine: &Moore<O>, count: usize, middle: usize) -> Words {
        let mut accesses: Vec<Word> = machine.access_sequences().into_iter().flatten().collect();
        if count < accesses.len() {
            accesses.shuffle(&mut self.rng);
        }
        // Over a large alphabet, a separator takes far longer to find than a test to run.
        let mut separators = FxHashMap::default();
        let test = |access: &Word| {
            let length = 1 + self.geometric(middle.saturating_sub(1));
            let mut word = [&access[..], &self.random_word(length..=length)].concat();
            let other = State::new(self.below(machine.states()));
            let reached = machine.walk(State::START, &word);
            let separator = || machine.separating_suffix(reached, other).unwrap_or_default();
            word.extend_from_slice(separators.entry((reached, other)).or_insert_with(separator));
            word
        };
        accesses.iter().cycle().take(count).map(test).collect()
    }

    /// As [`w_method`](Self::w_method) for a Mealy machine, where each test begins with a random one
    /// of `accesses`. In its middle each target is as likely, since most of a protocol's symbols stay
    /// where they are or end the session.
    pub fn mealy_tests<O: Label>(
        &mut self,
        machine: &Mealy<O>,
        accesses: &Words,
        count: usize,
        middle: usize,
    ) -> Words {
        let rows = machine.by_rows();
        let mut exits = Exits::new(&rows);
        let mut separators = FxHashMap::default();
        let separator = |&(reached, other): &(State, State)| {
            let mut suffix = rows.separating_suffix(reached, other).unwrap_or_default();
            let [ours, theirs] =
                [reached, other].map(|state| rows.output(rows.walk(state, &suffix)));
            suffix.extend(ours.iter().zip(theirs).position(|(a, b)| a != b).map(Symbol::new));
            suffix
        };
        let mut tests = Words::new();
        let mut steps = Word::new();
        for _ in 0..count {
            let access = self.pick(accesses).unwrap_or_default();
            let mut reached = rows.walk(State::START, access);
            steps.clear();
            for _ in 0..=self.geometric(middle.saturating_sub(1)) {
                let targets = exits.of(reached);
                if let Some((target, symbols)) = targets.get(self.below(targets.len())) {
                    steps.push(symbols[self.below(symbols.len())]);
                    reached = *target;
                }
            }
            let other = State::new(self.below(machine.states()));
            let suffix = separators.entry((reached, other)).or_insert_with_key(separator);
            tests.push_joined(&[access, &steps, suffix]);
        }
        tests
    }

    pub(super) fn with_separator<O: Label>(&mut self, machine: &Moore<O>, mut word: Word) -> Word {
        let other = State::new(self.below(machine.states()));
        let reached = machine.walk(State::START, &word);
        word.extend(machine.separating_suffix(reached, other).unwrap_or_default());
        word
    }

    /// A walk of about `length` symbols to a state at distance 0.
    fn walk_to<O: Label>(
        &mut self,
        exits: &mut Exits<'_, O>,
        distances: &[Option<usize>],
        length: usize,
    ) -> Word {
        let is_by_target = self.one_in(2);
        let mut state = State::START;
        let mut word = Word::new();
        for left in (0..length.max(distances[0].unwrap_or(0))).rev() {
            let is_near = |target: State| distances[target.index()].is_some_and(|d| d <= left);
            let Some((target, symbol)) = self.exit(exits, state, is_by_target, is_near) else {
                break;
            };
            word.push(symbol);
            state = target;
        }
        word
    }

    /// An allowed target of `state`, with a symbol that leads there. If `is_by_target`, each target
    /// is as likely, so that one bracket is not lost among many letters; otherwise each symbol is.
    pub(super) fn exit<O: Label>(
        &mut self,
        exits: &mut Exits<'_, O>,
        state: State,
        is_by_target: bool,
        is_allowed: impl Fn(State) -> bool,
    ) -> Option<(State, Symbol)> {
        let allowed = exits.of(state).iter().filter(|(target, _)| is_allowed(*target));
        let weight = |symbols: &[Symbol]| if is_by_target { 1 } else { symbols.len() };
        let mut left = self.below(allowed.clone().map(|(_, symbols)| weight(symbols)).sum());
        for (target, symbols) in allowed {
            match left.checked_sub(weight(symbols)) {
                Some(rest) => left = rest,
                None => return Some((*target, symbols[self.below(symbols.len())])),
            }
        }
        None
    }
}

/// The transitions of each state that was visited, grouped by target. A step then costs no more
/// with 30,000 symbols than with 3.
pub(super) struct Exits<'m, O> {
    pub(super) machine: &'m Moore<O>,
    groups: Vec<Vec<(State, Word)>>,
}

impl<'m, O: Label> Exits<'m, O> {
    pub(super) fn new(machine: &'m Moore<O>) -> Self {
        Self { machine, groups: vec![Vec::new(); machine.states()] }
    }

    #[inline]
    fn of(&mut self, state: State) -> &[(State, Word)] {
        let groups = &mut self.groups[state.index()];
        if groups.is_empty() {
            let targets = self.machine.successors(state).iter().copied();
            let mut edges: Vec<_> = targets.zip(Symbol::all(self.machine.symbols())).collect();
            edges.sort_unstable();
            let group =
                |edges: &[(State, Symbol)]| (edges[0].0, edges.iter().map(|edge| edge.1).collect());
            groups.extend(edges.chunk_by(|a, b| a.0 == b.0).map(group));
        }
        groups
    }
}

//! Words that follow an automaton.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use autex_automata::{Label, Moore, State, Symbol, Word, Words};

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
        let walk = |distances: &Vec<_>| {
            let length = self.among(lengths.clone());
            self.walk_to(machine, distances, length)
        };
        goals.iter().cycle().take(count).map(walk).collect()
    }

    /// Tests of the randomised W-method: a shortest word to some state, a random middle of about
    /// `middle` symbols, and a suffix that tells the state then reached from another.
    pub fn w_method<O: Label>(&mut self, machine: &Moore<O>, count: usize, middle: usize) -> Words {
        let accesses: Vec<Word> = machine.access_sequences().into_iter().flatten().collect();
        let test = |access: &Word| {
            let length = 1 + self.geometric(middle.saturating_sub(1));
            let word = [&access[..], &self.random_word(length..=length)].concat();
            self.with_separator(machine, word)
        };
        accesses.iter().cycle().take(count).map(test).collect()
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
        machine: &Moore<O>,
        distances: &[Option<usize>],
        length: usize,
    ) -> Word {
        let is_by_target = self.one_in(2);
        let (mut state, mut word) = (State::START, Word::new());
        for left in (0..length.max(distances[0].unwrap_or(0))).rev() {
            let is_near = |target: State| distances[target.index()].is_some_and(|d| d <= left);
            let Some(symbol) = self.exit(machine, state, is_by_target, is_near) else { break };
            word.push(symbol);
            state = machine.next(state, symbol);
        }
        word
    }

    /// A symbol that leads from `state` to an allowed one. If `is_by_target`, each target is as
    /// likely, so that one bracket is not lost among many letters; otherwise each symbol is.
    pub(super) fn exit<O: Label>(
        &mut self,
        machine: &Moore<O>,
        state: State,
        is_by_target: bool,
        is_allowed: impl Fn(State) -> bool,
    ) -> Option<Symbol> {
        let targets = machine.successors(state);
        let salt = self.below(u32::MAX as usize) as u32;
        // The least of random ranks is a uniform choice, and a target has one rank however often
        // it occurs.
        let rank = |number: u32| {
            let mixed = (number ^ salt).wrapping_mul(0x9E37_79B9);
            (mixed ^ (mixed >> 15)).wrapping_mul(0x85EB_CA6B)
        };
        let exits = Symbol::all(targets.len()).filter(|symbol| is_allowed(targets[symbol.index()]));
        exits.min_by_key(|symbol| {
            (if is_by_target { rank(targets[symbol.index()].0) } else { 0 }, rank(!symbol.0))
        })
    }
}

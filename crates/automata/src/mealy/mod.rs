//! Mealy machines, which give an output for each symbol that they read.

mod named;

use std::hash::Hash;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

pub use self::named::NamedMealy;
use crate::{BlackBox, Class, Label, ModelError, Moore, State, Symbol, TableError, Word, Words};

/// A complete deterministic automaton with an output on each transition. It starts in
/// [`State::START`], and panics on a foreign state or symbol as a [`Moore`] machine does.
///
/// ```
/// use autex_automata::{Mealy, Symbol};
///
/// // Gives each bit back one step late.
/// let delay = Mealy::explore(2, 0, |&last, bit| (bit.0, last));
/// assert_eq!(Vec::from_iter(delay.outputs(&[1, 1, 0].map(Symbol))), [0, 1, 1]);
/// assert_eq!(delay.states(), 2);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mealy<O = Class> {
    control: Moore<()>,
    /// A row for each state.
    outputs: Vec<O>,
}

impl<O: Label> Mealy<O> {
    /// The machine of one state, which gives `output` for every symbol.
    pub fn constant(symbols: usize, output: O) -> Self {
        Self { control: Moore::constant(symbols, ()), outputs: vec![output; symbols] }
    }

    /// The machine with a row of `symbols` targets for each state, and a row of outputs.
    pub fn from_table(
        symbols: usize,
        transitions: Vec<State>,
        outputs: Vec<O>,
    ) -> Result<Self, TableError> {
        if outputs.len() != transitions.len() {
            return Err(TableError(format!(
                "found {} outputs for {} transitions",
                outputs.len(),
                transitions.len()
            )));
        }
        let states = transitions.len().checked_div(symbols).unwrap_or(1);
        Ok(Self { control: Moore::from_table(symbols, transitions, vec![(); states])?, outputs })
    }

    /// The machine whose states are the values that `step` reaches from `start`, numbered breadth
    /// first. They must be finitely many. `step` gives the next value, and the output on the way.
    pub fn explore<S: Clone + Eq + Hash>(
        symbols: usize,
        start: S,
        mut step: impl FnMut(&S, Symbol) -> (S, O),
    ) -> Self {
        let mut outputs = Vec::new();
        let next = |value: &S, symbol| {
            let (target, output) = step(value, symbol);
            outputs.push(output);
            target
        };
        let control = Moore::explore(symbols, start, next, |_| ());
        Self { control, outputs }
    }

    /// The machine that gives what `moore` does after each symbol. It is not minimised.
    pub fn from_moore(moore: &Moore<O>) -> Self {
        let targets = State::all(moore.states()).flat_map(|state| moore.successors(state));
        let outputs = targets.map(|&target| moore.output(target)).collect();
        Self { control: moore.map(|_| ()), outputs }
    }

    /// The Moore machine that gives the output of a word's last symbol, and `first` for the empty
    /// word. It has a state for each state and each output that leads there.
    pub fn to_moore(&self, first: O) -> Moore<O> {
        let next = |&(state, _): &(State, O), symbol| self.step(state, symbol);
        Moore::explore(self.symbols(), (State::START, first), next, |&(_, output)| output)
    }

    /// The states and transitions, without the outputs.
    pub fn control(&self) -> &Moore<()> {
        &self.control
    }

    /// The number of states.
    #[inline]
    pub fn states(&self) -> usize {
        self.control.states()
    }

    /// The size of the alphabet.
    #[inline]
    pub fn symbols(&self) -> usize {
        self.control.symbols()
    }

    /// The output of `state` for each symbol.
    #[inline]
    pub fn row(&self, state: State) -> &[O] {
        &self.outputs[state.index() * self.symbols()..][..self.symbols()]
    }

    /// Where `symbol` leads from `state`, and its output.
    #[inline]
    pub fn step(&self, state: State, symbol: Symbol) -> (State, O) {
        (self.control.next(state, symbol), self.row(state)[symbol.index()])
    }

    /// The output for each symbol of `word`.
    #[inline]
    pub fn outputs(&self, word: &[Symbol]) -> impl Iterator<Item = O> {
        let mut state = State::START;
        word.iter().map(move |&symbol| {
            let (target, output) = self.step(state, symbol);
            state = target;
            output
        })
    }

    /// The output for the last symbol of `word`, if it has one.
    #[inline]
    pub fn run(&self, word: &[Symbol]) -> Option<O> {
        let (&last, before) = word.split_last()?;
        Some(self.row(self.control.walk(State::START, before))[last.index()])
    }

    /// Adds a state whose transitions all lead back to it, and give `output`.
    pub fn add_state(&mut self, output: O) -> State {
        self.outputs.resize(self.outputs.len() + self.symbols(), output);
        self.control.add_state(())
    }

    /// Makes `symbol` lead from `state` to `target`.
    #[inline]
    pub fn set_transition(&mut self, state: State, symbol: Symbol, target: State) {
        self.control.set_transition(state, symbol, target);
    }

    /// Sets the output of `state` for `symbol`.
    pub fn set_output(&mut self, state: State, symbol: Symbol, output: O) {
        let symbols = self.symbols();
        self.outputs[state.index() * symbols..][..symbols][symbol.index()] = output;
    }

    /// The same machine with each output changed by `change`.
    pub fn map<P: Label>(&self, change: impl FnMut(O) -> P) -> Mealy<P> {
        let outputs = self.outputs.iter().copied().map(change).collect();
        Mealy { control: self.control.clone(), outputs }
    }

    /// The part that `start` reaches, which starts there and is numbered breadth first.
    #[must_use]
    pub fn starting_at(&self, start: State) -> Self {
        Self::explore(self.symbols(), start, |&state, symbol| self.step(state, symbol))
    }

    /// The smallest equivalent machine. Its states are numbered breadth first, so equivalent
    /// machines minimise to equal values.
    #[must_use]
    pub fn minimise(&self) -> Self {
        let minimal = self.by_rows().minimise();
        let rows = State::all(minimal.states()).flat_map(|state| minimal.output(state));
        Self { control: minimal.map(|_| ()), outputs: rows.copied().collect() }
    }

    /// A shortest word on whose last symbol the two machines differ, or `None` if they are
    /// equivalent.
    pub fn difference(&self, other: &Self) -> Result<Option<Word>, TableError> {
        let ours = self.by_rows();
        let theirs = other.by_rows();
        Ok(ours.difference(&theirs)?.map(|mut word| {
            let mut pairs = ours.run(&word).iter().zip(theirs.run(&word));
            word.extend(pairs.position(|(left, right)| left != right).map(Symbol::new));
            word
        }))
    }

    /// The Moore machine whose states output their whole rows. Two of its states are equivalent
    /// just if they are here, so its algorithms serve.
    pub fn by_rows(&self) -> Moore<&[O]> {
        let mut states = State::all(self.states());
        self.control.map(|()| states.next().map_or(&[][..], |state| self.row(state)))
    }
}

impl Mealy {
    /// A random minimal machine of exactly `states` states, with outputs below `classes`.
    pub fn random(
        states: usize,
        symbols: usize,
        classes: Class,
        seed: u64,
    ) -> Result<Self, TableError> {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        loop {
            let control = Moore::random_with_classes(states, symbols, classes, rng.random())?;
            let outputs = (0..states * symbols).map(|_| rng.random_range(0..classes)).collect();
            let machine = Self { control: control.map(|_| ()), outputs }.minimise();
            if machine.states() == states {
                return Ok(machine);
            }
        }
    }
}

impl Mealy<&str> {
    /// The machine with a number for each output. Outputs are in ascending order, by value if they
    /// are integers.
    pub fn named(&self) -> NamedMealy {
        let mut names = self.outputs.clone();
        names.sort_by_cached_key(|&name| (name.parse().unwrap_or(i64::MAX), name));
        names.dedup();
        let numbers: FxHashMap<&str, Class> = names.iter().copied().zip(0..).collect();
        let classes = names.into_iter().map(String::from).collect();
        NamedMealy { machine: self.map(|name| numbers[name]), classes }
    }
}

/// A word's answer is the output for its last symbol. The empty word gets the default.
impl<O: Label> BlackBox for Mealy<O> {
    type Output = O;

    fn answer(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols())?;
        Ok(words.iter().map(|word| self.run(word).unwrap_or_default()).collect())
    }

    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols())?;
        Ok(words.iter().flat_map(|word| self.outputs(word)).collect())
    }
}

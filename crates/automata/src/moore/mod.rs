//! Moore machines, of which DFAs are the case with two outputs.

mod minimise;
mod named;
mod product;
mod random;
mod search;

use std::fmt::Debug;
use std::hash::Hash;

pub use named::NamedMoore;
pub(crate) use named::check_names;

use crate::{BlackBox, ModelError, Symbol, Words};

/// A state: its row in an automaton's tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State(pub u32);

impl State {
    /// The start state of every automaton.
    pub const START: Self = Self(0);

    /// The state in row `index`.
    #[inline]
    pub const fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// The state's row, for indexing tables.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The states of an automaton of `count`, in order.
    pub fn all(count: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..count).map(Self::new)
    }
}

/// One of a classifier's answers, numbered from 0. For an acceptor, 1 accepts and 0 rejects.
pub type Class = u32;

/// What a state can output: any small value that can be compared.
pub trait Label: Copy + Ord + Hash + Default + Debug {}

impl<T: Copy + Ord + Hash + Default + Debug> Label for T {}

/// A deterministic finite automaton.
pub type Dfa = Moore<bool>;

/// A table that is no automaton.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TableError(pub(crate) String);

/// A complete deterministic automaton with an output in each state. It starts in [`State::START`].
///
/// States and symbols index flat tables, so a method that takes one from another automaton or
/// alphabet panics as a slice would. [`BlackBox::answer`] checks its words, and returns an error.
///
/// ```
/// use autex_automata::{Dfa, State, Symbol};
///
/// // An even number of 1s.
/// let even = Dfa::from_table(2, [0, 1, 1, 0].map(State).to_vec(), vec![true, false])?;
/// assert!(even.accepts(&[Symbol(1), Symbol(0), Symbol(1)]));
/// # Ok::<(), autex_automata::TableError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Moore<O = Class> {
    symbols: usize,
    transitions: Vec<State>,
    outputs: Vec<O>,
}

impl<O: Label> Moore<O> {
    /// The machine of one state, which gives `output` for every word.
    pub fn constant(symbols: usize, output: O) -> Self {
        Self { symbols, transitions: vec![State::START; symbols], outputs: vec![output] }
    }

    /// The machine with one output for each state, and one row of `symbols` targets.
    pub fn from_table(
        symbols: usize,
        transitions: Vec<State>,
        outputs: Vec<O>,
    ) -> Result<Self, TableError> {
        let states = outputs.len();
        if states == 0 {
            return Err(TableError("an automaton needs at least one state".into()));
        }
        if states.checked_mul(symbols) != Some(transitions.len()) {
            let found = transitions.len();
            return Err(TableError(format!(
                "found {found} transitions, but {states} states need {symbols} each"
            )));
        }
        if let Some(State(target)) = transitions.iter().find(|target| target.index() >= states) {
            return Err(TableError(format!(
                "a transition leads to state {target}, but the last state is {}",
                states - 1
            )));
        }
        Ok(Self { symbols, transitions, outputs })
    }

    /// The number of states.
    #[inline]
    pub fn states(&self) -> usize {
        self.outputs.len()
    }

    /// The size of the alphabet.
    #[inline]
    pub fn symbols(&self) -> usize {
        self.symbols
    }

    /// Where each symbol leads from `state`.
    #[inline]
    pub fn successors(&self, state: State) -> &[State] {
        &self.transitions[state.index() * self.symbols..][..self.symbols]
    }

    /// Where `symbol` leads from `state`.
    #[inline]
    pub fn next(&self, state: State, symbol: Symbol) -> State {
        self.successors(state)[symbol.index()]
    }

    /// Where `word` leads from `state`.
    #[inline]
    pub fn walk(&self, state: State, word: &[Symbol]) -> State {
        word.iter().fold(state, |state, &symbol| self.next(state, symbol))
    }

    /// The state after each prefix of `word`, from the empty one on.
    #[inline]
    pub fn path(&self, word: &[Symbol]) -> impl Iterator<Item = State> {
        let mut symbols = word.iter();
        let step = move |&state: &State| Some(self.next(state, *symbols.next()?));
        std::iter::successors(Some(State::START), step)
    }

    /// The output of `state`.
    #[inline]
    pub fn output(&self, state: State) -> O {
        self.outputs[state.index()]
    }

    /// The output for `word`.
    #[inline]
    pub fn run(&self, word: &[Symbol]) -> O {
        self.output(self.walk(State::START, word))
    }

    /// Adds a state whose transitions all lead back to it.
    pub fn add_state(&mut self, output: O) -> State {
        let state = State::new(self.states());
        self.outputs.push(output);
        self.transitions.resize(self.transitions.len() + self.symbols, state);
        state
    }

    /// Adds a symbol that leaves every state where it is.
    pub fn add_symbol(&mut self) -> Symbol {
        let row = |state| self.successors(state).iter().copied().chain([state]);
        self.transitions = State::all(self.states()).flat_map(row).collect();
        self.symbols += 1;
        Symbol::new(self.symbols - 1)
    }

    /// Makes `symbol` lead from `state` to `target`.
    #[inline]
    pub fn set_transition(&mut self, state: State, symbol: Symbol, target: State) {
        self.transitions[state.index() * self.symbols..][..self.symbols][symbol.index()] = target;
    }

    /// Sets the output of `state`.
    pub fn set_output(&mut self, state: State, output: O) {
        self.outputs[state.index()] = output;
    }

    /// The same machine with each output changed by `change`.
    pub fn map<P: Label>(&self, change: impl FnMut(O) -> P) -> Moore<P> {
        let outputs = self.outputs.iter().copied().map(change).collect();
        Moore { symbols: self.symbols, transitions: self.transitions.clone(), outputs }
    }

    /// The part that `start` reaches, which starts there and is numbered breadth first.
    #[must_use]
    pub fn starting_at(&self, start: State) -> Self {
        Self::explore(self.symbols, start, |&s, symbol| self.next(s, symbol), |&s| self.output(s))
    }

    /// Whether every transition of `state` leads back to it.
    pub fn is_sink(&self, state: State) -> bool {
        self.successors(state).iter().all(|&target| target == state)
    }
}

impl Dfa {
    /// Whether `word` is in the language.
    #[inline]
    pub fn accepts(&self, word: &[Symbol]) -> bool {
        self.run(word)
    }

    /// The DFA of the words that this one rejects.
    #[must_use]
    pub fn complement(&self) -> Self {
        self.map(|accepts| !accepts)
    }
}

impl<O: Label> BlackBox for Moore<O> {
    type Output = O;

    fn answer(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols)?;
        Ok(words.iter().map(|word| self.run(word)).collect())
    }

    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols)?;
        let step = |state: &mut State, &symbol| {
            *state = self.next(*state, symbol);
            Some(self.output(*state))
        };
        Ok(words.iter().flat_map(|word| word.iter().scan(State::START, step)).collect())
    }
}

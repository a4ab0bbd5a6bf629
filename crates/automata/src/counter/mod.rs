//! Counter automata: a small control with up to three integers.
//!
//! A transition reads a symbol and the sign of each counter, and adds a small number to each. The
//! state and the signs at the end of a word decide its class.
//!
//! ```
//! use autex_automata::counter::{CounterAutomaton, Transition};
//! use autex_automata::{Alphabet, State};
//!
//! let alphabet: Alphabet = "ab".parse()?;
//! let majority = CounterAutomaton::from_fn(
//!     (1, 2),
//!     &[0],
//!     |_, symbol, _| Transition { target: State::START, add: [[1, -1][symbol.index()], 0, 0] },
//!     |_, signs| u32::from(signs.of(0) > 0),
//! )?;
//! assert_eq!(majority.run(&alphabet.parse("baa")?), 1);
//! assert_eq!(majority.text(&alphabet), "c1 = #a − #b; accepts when c1 > 0");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compare;
mod dot;
mod guard;
mod json;
mod random;
mod reduce;
mod rules;
mod text;
mod unfold;

pub use compare::Comparison;
pub use guard::{Guard, Signs};
pub use text::Edge;
pub use unfold::Unfolding;

use crate::{BlackBox, Class, Label, ModelError, Moore, State, Symbol, TableError, Words};

/// The most counters that an automaton may have.
pub const MAX_COUNTERS: usize = 3;
/// The most transitions: one for each state, symbol and combination of signs.
pub const MAX_TRANSITIONS: usize = 1 << 22;

/// What reading a symbol does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Transition {
    /// The next state.
    pub target: State,
    /// What is added to each counter.
    pub add: [i8; MAX_COUNTERS],
}

/// Where an automaton is after some prefix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Configuration {
    /// The control's state.
    pub state: State,
    /// The counters. Those that the automaton lacks are 0.
    pub counts: [i64; MAX_COUNTERS],
}

impl Configuration {
    /// The signs of its counters.
    #[inline]
    pub fn signs(&self) -> Signs {
        Signs::new(&self.counts)
    }

    /// The largest magnitude among its counters.
    pub fn height(&self) -> u64 {
        self.counts.iter().map(|count| count.unsigned_abs()).max().unwrap_or(0)
    }
}

/// A complete deterministic counter automaton. Unless it [is a classifier](Self::is_classifier),
/// class 1 accepts and class 0 rejects.
///
/// As with a [`Moore`] machine, a state or symbol of another automaton panics as an index would.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CounterAutomaton {
    symbols: usize,
    initial: Vec<i8>,
    /// By state, then symbol, then signs.
    transitions: Vec<Transition>,
    /// By state, then signs.
    outputs: Vec<Class>,
    is_classifier: bool,
}

impl CounterAutomaton {
    /// The automaton of so many states and symbols, whose counters start at `initial`.
    ///
    /// # Errors
    /// If it has no state, is over a limit, or a transition leads to no state.
    pub fn from_fn(
        (states, symbols): (usize, usize),
        initial: &[i8],
        mut transition: impl FnMut(State, Symbol, Signs) -> Transition,
        mut output: impl FnMut(State, Signs) -> Class,
    ) -> Result<Self, TableError> {
        let counters = initial.len();
        check_size(states, symbols, counters)?;
        let (mut transitions, mut outputs) = (Vec::new(), Vec::new());
        for state in State::all(states) {
            outputs.extend(Signs::all(counters).map(|signs| output(state, signs)));
            for symbol in Symbol::all(symbols) {
                transitions.extend(Signs::all(counters).map(|it| transition(state, symbol, it)));
            }
        }
        for Transition { target, add } in &mut transitions {
            add[counters..].fill(0);
            if target.index() >= states {
                return Err(TableError(format!(
                    "a transition leads to state {}, but the last state is {}",
                    target.0,
                    states - 1
                )));
            }
        }
        let is_classifier = outputs.iter().any(|&class| class > 1);
        Ok(Self { symbols, initial: initial.to_vec(), transitions, outputs, is_classifier })
    }

    /// `machine`, as an automaton without counters.
    ///
    /// # Errors
    /// If it has more than [`MAX_TRANSITIONS`].
    pub fn from_moore<O: Label + Into<Class>>(machine: &Moore<O>) -> Result<Self, TableError> {
        Self::from_fn(
            (machine.states(), machine.symbols()),
            &[],
            |state, symbol, _| Transition { target: machine.next(state, symbol), add: [0; _] },
            |state, _| machine.output(state).into(),
        )
    }

    /// The same automaton, whose outputs are classes even if they are only 0 and 1.
    #[must_use]
    pub fn into_classifier(self) -> Self {
        Self { is_classifier: true, ..self }
    }

    /// Whether its outputs are classes, and no verdicts.
    pub fn is_classifier(&self) -> bool {
        self.is_classifier
    }

    /// The number of the control's states.
    pub fn states(&self) -> usize {
        self.outputs.len() / Signs::count(self.counters())
    }

    /// The size of the alphabet.
    pub fn symbols(&self) -> usize {
        self.symbols
    }

    /// The number of counters.
    #[inline]
    pub fn counters(&self) -> usize {
        self.initial.len()
    }

    /// The configuration before the first symbol.
    pub fn start(&self) -> Configuration {
        let count = |counter| self.initial.get(counter).map_or(0, |&count: &i8| count.into());
        Configuration { state: State::START, counts: std::array::from_fn(count) }
    }

    /// What `symbol` does in `state`, if the counters have `signs` before it.
    #[inline]
    pub fn transition(&self, state: State, symbol: Symbol, signs: Signs) -> Transition {
        let row = state.index() * self.symbols + symbol.index();
        self.transitions[row * Signs::count(self.counters()) + signs.index()]
    }

    /// The class of a word that ends in `state` with `signs`.
    #[inline]
    pub fn output(&self, state: State, signs: Signs) -> Class {
        self.outputs[state.index() * Signs::count(self.counters()) + signs.index()]
    }

    /// Where `symbol` leads from a configuration.
    #[inline]
    pub fn next(&self, from: &Configuration, symbol: Symbol) -> Configuration {
        let Transition { target, add } = self.transition(from.state, symbol, from.signs());
        let sum = |counter: usize| from.counts[counter] + i64::from(add[counter]);
        Configuration { state: target, counts: [sum(0), sum(1), sum(2)] }
    }

    /// The class of a word that ends in a configuration.
    #[inline]
    pub fn class(&self, at: &Configuration) -> Class {
        self.output(at.state, at.signs())
    }

    /// The configuration after each non-empty prefix of `word`.
    pub fn trace(&self, word: &[Symbol]) -> impl Iterator<Item = Configuration> {
        word.iter().scan(self.start(), |at, &symbol| {
            *at = self.next(at, symbol);
            Some(*at)
        })
    }

    /// The class of `word`.
    pub fn run(&self, word: &[Symbol]) -> Class {
        self.class(&word.iter().fold(self.start(), |at, &symbol| self.next(&at, symbol)))
    }

    /// For each state, whether every word from it has one class, so that the counters no longer
    /// matter. Such a state is called a sink.
    pub fn sinks(&self) -> Vec<bool> {
        let cells = Signs::count(self.counters());
        let class = |state: usize| self.outputs[state * cells];
        let is_mixed = |(state, row): (usize, &[Class])| row.iter().any(|&it| it != class(state));
        let mut matters: Vec<bool> = self.outputs.chunks(cells).enumerate().map(is_mixed).collect();
        let mut sources = vec![Vec::new(); self.states()];
        for (at, transition) in self.transitions.iter().enumerate() {
            let (from, to) = (at / cells / self.symbols, transition.target.index());
            matters[from] |= class(from) != class(to);
            sources[to].push(from);
        }
        let mut open: Vec<usize> = (0..self.states()).filter(|&state| matters[state]).collect();
        while let Some(state) = open.pop() {
            let sources = sources[state].iter();
            open.extend(sources.filter(|&&from| !std::mem::replace(&mut matters[from], true)));
        }
        matters.into_iter().map(|matters| !matters).collect()
    }

    /// The automaton that reads each symbol as this one reads its entry in `meanings`. A symbol
    /// without a meaning leads to a sink of the class `otherwise`.
    ///
    /// # Errors
    /// If the result has more than [`MAX_TRANSITIONS`].
    pub fn relabelled(
        &self,
        meanings: &[Option<Symbol>],
        otherwise: Class,
    ) -> Result<Self, TableError> {
        let sink = State::new(self.states());
        let relabelled = Self::from_fn(
            (self.states() + usize::from(meanings.contains(&None)), meanings.len()),
            &self.initial,
            |state, symbol, signs| match meanings[symbol.index()] {
                Some(meaning) if state != sink => self.transition(state, meaning, signs),
                _ => Transition { target: sink, add: [0; _] },
            },
            |state, signs| if state == sink { otherwise } else { self.output(state, signs) },
        )?;
        Ok(if self.is_classifier { relabelled.into_classifier() } else { relabelled })
    }
}

fn check_size(states: usize, symbols: usize, counters: usize) -> Result<(), TableError> {
    if states == 0 {
        return Err(TableError("an automaton needs at least one state".into()));
    }
    if counters > MAX_COUNTERS {
        return Err(TableError(format!(
            "{counters} counters are over the limit of {MAX_COUNTERS}"
        )));
    }
    let signs = Signs::count(counters);
    if states.saturating_mul(symbols.max(1)).saturating_mul(signs) > MAX_TRANSITIONS {
        return Err(TableError(format!(
            "{states} states with {symbols} symbols and {signs} combinations of signs are over the \
             limit of {MAX_TRANSITIONS} transitions"
        )));
    }
    Ok(())
}

impl BlackBox for CounterAutomaton {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols)?;
        Ok(words.iter().map(|word| self.run(word)).collect())
    }

    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols)?;
        Ok(words.iter().flat_map(|word| self.trace(word)).map(|at| self.class(&at)).collect())
    }
}

//! Probabilistic deterministic finite automata.

mod difference;
mod dot;
mod json;
mod prism;
mod probability;
mod random;
#[cfg(feature = "weighted")]
mod reach;

pub use probability::Probability;

use crate::{Dfa, Moore, State, Symbol, TableError};

/// How far rounding may move the sum of a state's probabilities from 1.
const ROUNDING: f64 = 1e-6;

/// The bound on all of a state's negligible moves together. Over a large alphabet, every move may be
/// below [`Pdfa::NEGLIGIBLE`].
const ALL_NEGLIGIBLE: f64 = 0.02;

/// A probabilistic deterministic finite automaton. Each state has a probability for each symbol and
/// for the end of the word, and each symbol leads to one next state.
///
/// A method that takes a state or a symbol from another automaton panics as a slice would.
///
/// ```
/// use autex_automata::{Moore, Pdfa, Symbol};
///
/// // One state, which gives `a` a half, `b` a quarter, and the end a quarter.
/// let coin = Pdfa::new(Moore::constant(2, ()), vec![0.5, 0.25, 0.25])?;
/// assert_eq!(coin.probability(&[Symbol(0), Symbol(1)]).value(), 0.5 * 0.25 * 0.25);
/// # Ok::<(), autex_automata::TableError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Pdfa {
    transitions: Moore<()>,
    /// A row for each state: an entry for each symbol, and then one for the end.
    probabilities: Vec<f64>,
}

/// What can happen next in a state of a [`Pdfa`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// The symbol and the state that it leads to, or `None` for the end of the word.
    pub step: Option<(Symbol, State)>,
    /// Its probability.
    pub probability: f64,
}

impl Pdfa {
    /// A move that is at least so likely is never negligible.
    pub const NEGLIGIBLE: f64 = 0.005;

    /// The automaton with a row of `probabilities` for each state: one for each symbol, and then one
    /// for the end.
    ///
    /// # Errors
    /// Unless there is a row for each state, and each is a distribution.
    pub fn new(transitions: Moore<()>, probabilities: Vec<f64>) -> Result<Self, TableError> {
        let states = transitions.states();
        let width = transitions.symbols() + 1;
        if probabilities.len() != states * width {
            let found = probabilities.len();
            return Err(TableError(format!(
                "found {found} probabilities, but {states} states need {width} each"
            )));
        }
        for (state, row) in probabilities.chunks_exact(width).enumerate() {
            if let Some(wrong) = row.iter().find(|chance| !(0.0..=1.0).contains(*chance)) {
                return Err(TableError(format!(
                    "state {state} has the probability {wrong}; each must be from 0 to 1"
                )));
            }
            let sum: f64 = row.iter().sum();
            if (sum - 1.0).abs() > ROUNDING {
                return Err(TableError(format!(
                    "the probabilities of state {state} add up to {sum}; with that of the end they \
                     must make 1"
                )));
            }
        }
        Ok(Self { transitions, probabilities })
    }

    /// The automaton in which `weigh` gives each state a weight for each symbol and the end. Its
    /// probabilities are in proportion to those, or equal where the weights add up to nothing.
    pub fn from_weights(transitions: Moore<()>, mut weigh: impl FnMut(State, &mut [f64])) -> Self {
        let width = transitions.symbols() + 1;
        let mut probabilities = vec![0.0; transitions.states() * width];
        for (state, row) in probabilities.chunks_exact_mut(width).enumerate() {
            weigh(State::new(state), row);
            row.iter_mut().for_each(|weight| *weight = weight.max(0.0));
            let sum: f64 = row.iter().sum();
            for weight in row {
                *weight = if sum.is_normal() { *weight / sum } else { 1.0 / width as f64 };
            }
        }
        Self { transitions, probabilities }
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.transitions.states()
    }

    /// The size of the alphabet.
    pub fn symbols(&self) -> usize {
        self.transitions.symbols()
    }

    /// Where each symbol leads from each state.
    pub fn transitions(&self) -> &Moore<()> {
        &self.transitions
    }

    /// The probability that each symbol comes next in `state`, and then that the word ends there.
    #[inline]
    pub fn probabilities(&self, state: State) -> &[f64] {
        let width = self.symbols() + 1;
        &self.probabilities[state.index() * width..][..width]
    }

    /// The probability that the word ends in `state`.
    pub fn end_probability(&self, state: State) -> f64 {
        self.probabilities(state)[self.symbols()]
    }

    /// The probability of `word`, its end included.
    pub fn probability(&self, word: &[Symbol]) -> Probability {
        let mut state = State::START;
        let mut product = Probability::ONE;
        for &symbol in word {
            product = product.times(self.probabilities(state)[symbol.index()]);
            state = self.transitions.next(state, symbol);
        }
        product.times(self.end_probability(state))
    }

    /// The moves of `state`: one for each symbol, and then the end.
    pub fn moves(&self, state: State) -> impl Iterator<Item = Move> {
        let targets = self.transitions.successors(state).iter().copied();
        let steps = Symbol::all(self.symbols()).zip(targets).map(Some).chain([None]);
        steps.zip(self.probabilities(state)).map(|(step, &probability)| Move { step, probability })
    }

    /// The moves of `state` but for the negligible ones, the likeliest first. The least likely are
    /// negligible while each has less than 0.005, and all of them less than 0.02. But where words are
    /// long every end is unlikely, so one that has half of the likeliest end's probability stays.
    pub fn likely_moves(&self, state: State) -> Vec<Move> {
        let mut moves = Vec::from_iter(self.moves(state));
        moves.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        let mut left_out = 0.0;
        let mut end = None;
        let bound = |left_out: f64| Self::NEGLIGIBLE.min(ALL_NEGLIGIBLE - left_out);
        while let Some(last) = moves.pop_if(|last| last.probability < bound(left_out)) {
            left_out += last.probability;
            end = end.or(last.step.is_none().then_some(last));
        }
        let is_usual = |end: &Move| {
            let mut ends = State::all(self.states()).map(|other| self.end_probability(other));
            ends.all(|other| other < 2.0 * end.probability)
        };
        moves.extend(end.filter(is_usual));
        moves
    }

    /// The DFA of the words whose every move, the end included, has a probability above `least`.
    pub fn support(&self, least: f64) -> Dfa {
        let next = |state: &Option<State>, symbol: Symbol| {
            let state = state.filter(|&state| self.probabilities(state)[symbol.index()] > least)?;
            Some(self.transitions.next(state, symbol))
        };
        let accepts =
            |state: &Option<State>| state.is_some_and(|s| self.end_probability(s) > least);
        Dfa::explore(self.symbols(), Some(State::START), next, accepts)
    }

    /// The same automaton over other symbols, each of which means one of its own, or is impossible.
    /// Each of its own must be meant once.
    pub(crate) fn relabelled(&self, meanings: &[Option<Symbol>]) -> Self {
        let next = |&state: &State, symbol: Symbol| match meanings[symbol.index()] {
            Some(own) => self.transitions.next(state, own),
            None => state,
        };
        let origins = Moore::explore(meanings.len(), State::START, next, |&state| state);
        let row = |state: State| {
            let own = self.probabilities(origins.output(state));
            let chances = meanings.iter().map(|meaning| meaning.map_or(0.0, |a| own[a.index()]));
            chances.chain([own[self.symbols()]])
        };
        let probabilities = State::all(origins.states()).flat_map(row).collect();
        Self { transitions: origins.map(|_| ()), probabilities }
    }

    /// The weighted automaton that gives each word its probability.
    ///
    /// # Errors
    /// If its matrices would be too large.
    #[cfg(feature = "weighted")]
    pub fn to_wfa(&self) -> Result<crate::Wfa, TableError> {
        use nalgebra::{DMatrix, DVector};

        let states = self.states();
        crate::formats::check_transitions(states, states.saturating_mul(self.symbols()))
            .map_err(|error| TableError(error.to_string()))?;
        let matrix = |symbol: Symbol| {
            let mut matrix = DMatrix::zeros(states, states);
            for state in State::all(states) {
                let cell = (state.index(), self.transitions.next(state, symbol).index());
                matrix[cell] = self.probabilities(state)[symbol.index()];
            }
            matrix
        };
        crate::Wfa::new(
            DVector::from_fn(states, |state, _| f64::from(state == 0)),
            Symbol::all(self.symbols()).map(matrix).collect(),
            DVector::from_fn(states, |state, _| self.end_probability(State::new(state))),
        )
    }
}

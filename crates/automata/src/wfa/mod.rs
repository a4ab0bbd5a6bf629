//! Weighted finite automata.

mod difference;
mod dot;
mod json;
mod minimise;
mod packed;
mod random;

use nalgebra::{DMatrix, DVector};

use crate::{Alphabet, BlackBox, ModelError, Symbol, TableError, Words};
use packed::Packed;

/// A weighted finite automaton over the reals: the word σ₁…σₙ weighs initial · A₁ ⋯ Aₙ · final.
///
/// A method that takes a symbol from a larger alphabet panics as a slice would.
/// [`BlackBox::answer`] checks its words, and returns an error.
///
/// ```
/// use autex_automata::nalgebra::{DMatrix, DVector};
/// use autex_automata::{Symbol, Wfa};
///
/// // Counts the 1s of a word.
/// let steps = vec![DMatrix::identity(2, 2), DMatrix::from_row_slice(2, 2, &[1.0, 1.0, 0.0, 1.0])];
/// let count = Wfa::new(DVector::from(vec![1.0, 0.0]), steps, DVector::from(vec![0.0, 1.0]))?;
/// assert_eq!(count.weight(&[1, 0, 1, 1].map(Symbol)), 3.0);
/// # Ok::<(), autex_automata::TableError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Wfa {
    initial: DVector<f64>,
    transitions: Vec<DMatrix<f64>>,
    final_weights: DVector<f64>,
    packed: Packed,
}

impl Wfa {
    /// The automaton with one matrix for each symbol, in which a row is the state that is left.
    pub fn new(
        initial: DVector<f64>,
        transitions: Vec<DMatrix<f64>>,
        final_weights: DVector<f64>,
    ) -> Result<Self, TableError> {
        let states = initial.len();
        if states == 0 {
            return Err(TableError("an automaton needs at least one state".into()));
        }
        if final_weights.len() != states {
            let found = final_weights.len();
            return Err(TableError(format!("found {states} initial weights, but {found} final")));
        }
        if let Some(matrix) = transitions.iter().find(|matrix| matrix.shape() != (states, states)) {
            let (rows, columns) = matrix.shape();
            return Err(TableError(format!(
                "found a matrix of {rows} × {columns}, but {states} states need {states} × {states}"
            )));
        }
        let mut weights = initial.iter().chain(&final_weights).chain(transitions.iter().flatten());
        if let Some(weight) = weights.find(|weight| !weight.is_finite()) {
            return Err(TableError(format!("found the weight {weight}; each must be finite")));
        }
        Ok(Self::from_parts(initial, transitions, final_weights))
    }

    fn from_parts(
        initial: DVector<f64>,
        transitions: Vec<DMatrix<f64>>,
        final_weights: DVector<f64>,
    ) -> Self {
        let packed = Packed::new(&initial, &transitions, &final_weights);
        Self { initial, transitions, final_weights, packed }
    }

    /// The automaton of one state, which gives every word the same `weight`.
    pub fn constant(symbols: usize, weight: f64) -> Self {
        let transitions = vec![DMatrix::identity(1, 1); symbols];
        Self::from_parts(DVector::repeat(1, 1.0), transitions, DVector::repeat(1, weight))
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.initial.len()
    }

    /// The size of the alphabet.
    pub fn symbols(&self) -> usize {
        self.transitions.len()
    }

    /// The initial weights (α).
    pub fn initial(&self) -> &DVector<f64> {
        &self.initial
    }

    /// The matrix of each symbol (A_σ).
    pub fn transitions(&self) -> &[DMatrix<f64>] {
        &self.transitions
    }

    /// The final weights (β).
    pub fn final_weights(&self) -> &DVector<f64> {
        &self.final_weights
    }

    /// The configuration that `symbol` leads to from `configuration`, a weight for each state.
    pub fn next(&self, configuration: &DVector<f64>, symbol: Symbol) -> DVector<f64> {
        self.transitions[symbol.index()].tr_mul(configuration)
    }

    /// The configuration after `word` (δ).
    pub fn configuration(&self, word: &[Symbol]) -> DVector<f64> {
        word.iter().fold(self.initial.clone(), |before, &symbol| self.next(&before, symbol))
    }

    /// The weight of `word`.
    pub fn weight(&self, word: &[Symbol]) -> f64 {
        self.packed.weight(word)
    }

    /// The weight of each word, to the last bit as [`weight`](Self::weight) gives it.
    pub fn weights(&self, words: &Words) -> Vec<f64> {
        words.iter().map(|word| self.weight(word)).collect()
    }

    /// The natural logarithm of the weight of `word`, even where that weight is too small for an
    /// `f64`. As with [`f64::ln`], a weight of zero gives −∞, and a negative one NaN.
    pub fn log_weight(&self, word: &[Symbol]) -> f64 {
        let (mut configuration, mut log_scale) = (self.initial.clone(), 0.0);
        for &symbol in word {
            configuration = self.next(&configuration, symbol);
            let scale = configuration.amax();
            if scale > 0.0 {
                configuration /= scale;
                log_scale += scale.ln();
            }
        }
        log_scale + configuration.dot(&self.final_weights).ln()
    }

    fn named_transitions<'a>(
        &'a self,
        alphabet: &'a Alphabet,
    ) -> impl Iterator<Item = (&'a str, &'a DMatrix<f64>)> {
        Symbol::all(self.symbols()).map(|symbol| alphabet.name(symbol)).zip(&self.transitions)
    }
}

impl BlackBox for Wfa {
    type Output = f64;

    fn answer(&mut self, words: &Words) -> Result<Vec<f64>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols())?;
        Ok(self.weights(words))
    }
}

//! The learner's table, and its numerical rank.

use autex_automata::nalgebra::{DMatrix, DVector};
use autex_automata::{BlackBox, ModelError, Symbol, Word, Words};
use rustc_hash::FxHashSet;

/// The weights of prefixes followed by suffixes. The first of each is the empty word.
#[derive(Clone, Debug)]
pub(super) struct Hankel {
    pub(super) prefixes: Vec<Word>,
    pub(super) suffixes: Vec<Word>,
    /// H, with a row for each prefix.
    pub(super) block: DMatrix<f64>,
    /// Each H_σ, which has σ between prefix and suffix.
    pub(super) shifted: Vec<DMatrix<f64>>,
    known_prefixes: FxHashSet<Word>,
}

impl Hankel {
    pub(super) fn new(symbols: usize) -> Self {
        Self {
            prefixes: vec![Word::new()],
            suffixes: vec![Word::new()],
            block: DMatrix::zeros(0, 0),
            shifted: vec![DMatrix::zeros(0, 0); symbols],
            known_prefixes: FxHashSet::from_iter([Word::new()]),
        }
    }

    /// Adds a row, and says whether it is new.
    pub(super) fn add_prefix(&mut self, prefix: Word) -> bool {
        let is_new = self.known_prefixes.insert(prefix.clone());
        self.prefixes.extend(is_new.then_some(prefix));
        is_new
    }

    /// Adds a column, and says whether it is new.
    pub(super) fn add_suffix(&mut self, suffix: Word) -> bool {
        let is_new = !self.suffixes.contains(&suffix);
        self.suffixes.extend(is_new.then_some(suffix));
        is_new
    }

    /// The largest magnitude in H and every H_σ.
    pub(super) fn largest_weight(&self) -> f64 {
        self.shifted.iter().map(DMatrix::amax).fold(self.block.amax(), f64::max)
    }

    /// Asks for the cells of new rows and columns, in one batch.
    pub(super) fn fill(
        &mut self,
        model: &mut dyn BlackBox<Output = f64>,
    ) -> Result<(), ModelError> {
        let (rows, columns) = (self.prefixes.len(), self.suffixes.len());
        let (old_rows, old_columns) = self.block.shape();
        let cells = (0..rows).flat_map(|row| {
            (if row < old_rows { old_columns } else { 0 }..columns).map(move |column| (row, column))
        });
        let mut words = Words::new();
        for (row, column) in cells.clone() {
            let (prefix, suffix) = (&self.prefixes[row], &self.suffixes[column]);
            words.push_joined(&[prefix, suffix]);
            for symbol in Symbol::all(self.shifted.len()) {
                words.push_joined(&[prefix, &[symbol], suffix]);
            }
        }
        let weights = model.answer(&words)?;
        ModelError::check_answers(weights.len(), words.len())?;
        if let Some(weight) = weights.iter().find(|weight| !weight.is_finite()) {
            return Err(ModelError::BadOutput(format!("the model gave {weight} for a word")));
        }
        let stride = 1 + self.shifted.len();
        for (offset, matrix) in [&mut self.block].into_iter().chain(&mut self.shifted).enumerate() {
            matrix.resize_mut(rows, columns, 0.0);
            for (cell, &weight) in cells.clone().zip(weights.iter().skip(offset).step_by(stride)) {
                matrix[cell] = weight;
            }
        }
        Ok(())
    }
}

/// H = U·D·Vᵀ, and the threshold τ above which a singular value counts.
pub(super) struct Factors {
    u: DMatrix<f64>,
    singular_values: DVector<f64>,
    v: DMatrix<f64>,
    threshold: f64,
}

impl Factors {
    pub(super) fn of(block: &DMatrix<f64>, threshold: f64) -> Result<Self, ModelError> {
        // Far more than is ever needed, but without a limit an overflow would never end.
        let most_sweeps = block.ncols().saturating_mul(1000);
        let svd = block.clone().try_svd(true, true, f64::EPSILON, most_sweeps);
        svd.and_then(|svd| {
            let (u, v) = (svd.u?, svd.v_t?.transpose());
            Some(Self { u, singular_values: svd.singular_values, v, threshold })
        })
        .ok_or_else(|| {
            ModelError::BadOutput("the model's outputs are too large to factorise".into())
        })
    }

    /// (U·D)⁺ and V cut to the rank, unless that is zero.
    pub(super) fn cut(&self) -> Option<(DMatrix<f64>, DMatrix<f64>)> {
        let rank = self.singular_values.iter().filter(|&&value| value > self.threshold).count();
        let entry = |state, row| self.u[(row, state)] / self.singular_values[state];
        let inverse = DMatrix::from_fn(rank, self.u.nrows(), entry);
        (rank > 0).then(|| (inverse, self.v.columns(0, rank).into_owned()))
    }

    /// For each of `columns`, a number that is above 1 exactly if H has a higher rank with it.
    pub(super) fn column_gains(&self, columns: &DMatrix<f64>) -> Vec<f64> {
        self.gains(&self.u, columns)
    }

    /// The same for each of `rows`.
    pub(super) fn row_gains(&self, rows: &DMatrix<f64>) -> Vec<f64> {
        self.gains(&self.v, &rows.transpose())
    }

    /// With a column c, τ²I − HHᵀ gains a negative eigenvalue when cᵀ(τ²I − HHᵀ)⁻¹c > 1. So one
    /// decomposition judges all candidates.
    fn gains(&self, basis: &DMatrix<f64>, candidates: &DMatrix<f64>) -> Vec<f64> {
        let inside = basis.transpose() * candidates;
        let outside = candidates - basis * &inside;
        let limit = self.threshold.powi(2);
        let gain = |at| {
            let terms = inside.column(at).zip_map(&self.singular_values, |part, value| {
                part * part / (limit - value * value)
            });
            terms.sum() + outside.column(at).norm_squared() / limit
        };
        (0..candidates.ncols()).map(gain).collect()
    }
}

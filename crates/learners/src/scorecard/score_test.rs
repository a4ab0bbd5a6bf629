//! Rao's score test: by how much a further feature would lower the loss, without fitting it.

use autex_automata::nalgebra::{DMatrix, DVector};

use super::examples::Examples;
use super::regression::{Regression, gram};
use super::text::Text;

/// The loss around a fit, to second order, along one mixture of its columns.
pub(super) struct ScoreTest {
    pub(super) symbols: usize,
    /// The words on which the fit is not both sure and right. The others weigh nothing.
    pub(super) text: Text,
    /// How many words there are with those.
    pub(super) all_words: usize,
    /// For each word, its error less what the present features could take up.
    pub(super) gradients: Vec<f32>,
    pub(super) curvatures: Vec<f32>,
    /// For each word, its curvature times its row in an orthonormal basis of the present features.
    basis: Vec<f32>,
    pub(super) width: usize,
    /// The size of the errors against that of tossed coins, by which chance gains are scaled.
    pub(super) dispersion: f64,
}

/// The sums over the words that the test needs of a feature.
#[derive(Clone)]
pub(super) struct Sums {
    gradient: f64,
    curvature: f64,
    pub(super) overlap: Vec<f32>,
}

impl ScoreTest {
    /// The test for a feature whose weights are a multiple of `direction`. If it is to replace that of
    /// a term, `without` has that term's number, and `direction` its weights.
    pub(super) fn new(
        examples: &Examples,
        regression: &Regression,
        direction: &DVector<f64>,
        without: Option<usize>,
    ) -> Self {
        const NEGLIGIBLE: f64 = 0.005;
        let Regression { targets, predictions, features, .. } = regression;
        let length = direction.norm().max(f64::MIN_POSITIVE);
        let direction = direction / length;
        let errors = (targets - predictions) * &direction;
        let means = predictions * &direction;
        let curvatures = predictions * direction.map(|part| part * part) - means.map(|m| m * m);
        let dispersion = errors.norm_squared() / curvatures.sum().max(f64::MIN_POSITIVE);

        let is_open = |&word: &usize| errors[word].abs() + curvatures[word] > NEGLIGIBLE;
        let open = Vec::from_iter((0..errors.len()).filter(is_open));
        let curvatures = curvatures.select_rows(&open);
        let mut gradients = errors.select_rows(&open);
        let mut features = features.select_rows(&open);
        if let Some(number) = without {
            gradients += features.column(number + 1).component_mul(&curvatures) * length;
            features = features.remove_column(number + 1);
        }

        let width = features.ncols();
        let mut whitening = DMatrix::identity(width, width);
        if let Some(factors) = gram(&features, curvatures.as_slice()).cholesky() {
            factors.l().solve_lower_triangular_mut(&mut whitening);
        }
        let mut basis = whitening * features.transpose();
        let taken_up = &basis * &gradients;
        for (mut column, &curvature) in basis.column_iter_mut().zip(&curvatures) {
            column *= curvature;
        }
        gradients -= basis.tr_mul(&taken_up);

        let single = |values: &[f64]| values.iter().map(|&value| value as f32).collect();
        Self {
            symbols: examples.symbols(),
            text: Text::new(examples.symbols(), open.iter().map(|&word| &examples.words()[word])),
            all_words: errors.len(),
            gradients: single(gradients.as_slice()),
            curvatures: single(curvatures.as_slice()),
            basis: single(basis.as_slice()),
            width,
            dispersion,
        }
    }

    /// The sums of the feature that is 0 for every word.
    pub(super) fn zero(&self) -> Sums {
        Sums { gradient: 0.0, curvature: 0.0, overlap: vec![0.0; self.width] }
    }

    /// Changes the feature's value for `word` from `old` to `new`, in all sums but the overlap.
    #[inline]
    pub(super) fn change(&self, sums: &mut Sums, word: usize, old: f32, new: f32) {
        let step = new - old;
        sums.gradient += f64::from(self.gradients[word] * step);
        sums.curvature += f64::from(self.curvatures[word] * step * (new + old));
    }

    /// Adds to an `overlap` with the present features that of a `step` in the value for `word`.
    #[inline]
    pub(super) fn shift(&self, overlap: &mut [f32], word: usize, step: f32) {
        if step != 0.0 {
            add(overlap, step, &self.basis[word * self.width..][..self.width]);
        }
    }
}

/// Adds `factor` times `row` to `sums`.
#[inline]
pub(super) fn add(sums: &mut [f32], factor: f32, row: &[f32]) {
    for at in 0..sums.len().min(row.len()) {
        sums[at] += factor * row[at];
    }
}

impl Sums {
    /// The nats that the feature would gain.
    pub(super) fn gain(&self) -> f64 {
        /// A prior on the weight. The estimate overshoots for words that the fit is wrongly sure of.
        const DAMPING: f64 = 1.0;
        /// Rounding leaves about this share of a feature that the others explain in full.
        const ROUNDING: f64 = 1e-4;
        let explained: f32 = self.overlap.iter().map(|part| part * part).sum();
        let left = (self.curvature - f64::from(explained)).max(ROUNDING * self.curvature);
        self.gradient * self.gradient / (2.0 * (left + DAMPING))
    }

    /// As `clone_from`, which a derived `Clone` does with a new allocation.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.gradient = other.gradient;
        self.curvature = other.curvature;
        self.overlap.copy_from_slice(&other.overlap);
    }
}

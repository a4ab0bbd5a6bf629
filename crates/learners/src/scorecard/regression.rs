//! Logistic regression on a few features, by Newton's method, and its weights as whole points.

use autex_automata::nalgebra::{DMatrix, DVector};

use super::examples::probabilities;

/// A weak prior on each weight. It keeps a feature that decides alone from an infinite one.
const RIDGE: f64 = 0.1;

/// Each matrix has a row for each word, but for the weights, which have one for each feature.
#[derive(Clone)]
pub(super) struct Regression {
    pub(super) targets: DMatrix<f64>,
    /// The first is 1 for every word, and its weights are the base.
    pub(super) features: DMatrix<f64>,
    pub(super) weights: DMatrix<f64>,
    pub(super) predictions: DMatrix<f64>,
    loss: f64,
}

impl Regression {
    pub(super) fn new(targets: DMatrix<f64>) -> Self {
        let mut regression = Self {
            features: DMatrix::from_element(targets.nrows(), 1, 1.0),
            weights: DMatrix::zeros(1, targets.ncols()),
            predictions: targets.clone(),
            targets,
            loss: 0.0,
        };
        regression.fit();
        regression
    }

    /// The cross-entropy of all words in nats, with the prior's part.
    pub(super) fn loss(&self) -> f64 {
        self.loss
    }

    /// Adds the features of further terms, and fits again.
    pub(super) fn add_features(&mut self, features: impl IntoIterator<Item = DVector<f64>>) {
        for values in features {
            let column = self.features.ncols();
            self.features.resize_horizontally_mut(column + 1, 0.0);
            self.weights.resize_vertically_mut(column + 1, 0.0);
            self.features.set_column(column, &values);
        }
        self.fit();
    }

    /// Replaces the feature of term `number`, and fits again.
    pub(super) fn set_feature(&mut self, number: usize, values: DVector<f64>) {
        self.features.set_column(number + 1, &values);
        self.fit();
    }

    /// Drops the feature of term `number`. The rest is yet to be fitted again.
    pub(super) fn without(&self, number: usize) -> Self {
        Self {
            features: self.features.clone().remove_column(number + 1),
            weights: self.weights.clone().remove_row(number + 1),
            ..self.clone()
        }
    }

    /// Takes a Newton step in each column in turn, until the loss settles.
    pub(super) fn fit(&mut self) {
        const MOST_ROUNDS: usize = 12;
        const MOST_HALVINGS: usize = 6;
        const SETTLED: f64 = 1e-3;
        (self.predictions, self.loss) = self.evaluate(&self.weights);
        for _ in 0..MOST_ROUNDS {
            let before = self.loss;
            for column in 0..self.targets.ncols() {
                let errors = self.targets.column(column) - self.predictions.column(column);
                let gradient = self.features.tr_mul(&errors) - RIDGE * self.weights.column(column);
                let Some(hessian) = self.hessian(column).cholesky() else { continue };
                let mut step = hessian.solve(&gradient);
                for _ in 0..MOST_HALVINGS {
                    let mut weights = self.weights.clone();
                    weights.column_mut(column).axpy(1.0, &step, 1.0);
                    let (predictions, loss) = self.evaluate(&weights);
                    if loss <= self.loss {
                        self.weights = weights;
                        self.predictions = predictions;
                        self.loss = loss;
                        break;
                    }
                    step /= 2.0;
                }
            }
            // Adding one number to all columns changes no class, and steps in single columns drift so.
            if self.targets.ncols() > 1 {
                let prior = RIDGE / 2.0 * self.weights.norm_squared();
                for mut row in self.weights.row_iter_mut() {
                    row.add_scalar_mut(-row.mean());
                }
                self.loss += RIDGE / 2.0 * self.weights.norm_squared() - prior;
            }
            if before - self.loss <= SETTLED * self.loss {
                break;
            }
        }
    }

    fn evaluate(&self, weights: &DMatrix<f64>) -> (DMatrix<f64>, f64) {
        let predictions = probabilities(&self.features * weights);
        let surprise = |target: f64, predicted: f64| -target * predicted.max(1e-15).ln();
        let is_binary = self.targets.ncols() == 1;
        let word_loss = |(&target, &predicted): (&f64, &f64)| match is_binary {
            true => surprise(target, predicted) + surprise(1.0 - target, 1.0 - predicted),
            false => surprise(target, predicted),
        };
        let loss: f64 = self.targets.iter().zip(&predictions).map(word_loss).sum();
        (predictions, loss + RIDGE / 2.0 * weights.norm_squared())
    }

    fn hessian(&self, column: usize) -> DMatrix<f64> {
        let curvatures = self.predictions.column(column).map(|share| share * (1.0 - share));
        gram(&self.features, curvatures.as_slice())
    }

    /// The mixtures of columns in which a new term is sought: each of the two that err most.
    pub(super) fn promising_directions(&self) -> Vec<DVector<f64>> {
        const DIRECTIONS: usize = 2;
        let columns = self.targets.ncols();
        let errors = (&self.targets - &self.predictions).map(|error| error * error).row_sum();
        let mut worst_first = Vec::from_iter(0..columns);
        worst_first.sort_by(|&a, &b| errors[b].total_cmp(&errors[a]));
        // The second takes turns, or a class that no term helps would hold up the others.
        worst_first.swap(1 % columns, (1 + self.features.ncols() % (columns.max(2) - 1)) % columns);
        let unit = |&column: &usize| DVector::from_fn(columns, |at, _| f64::from(at == column));
        worst_first.iter().take(DIRECTIONS).map(unit).collect()
    }

    /// The numbers of the terms, from the one that Wald's test finds least needed.
    pub(super) fn weakest_first(&self) -> Vec<usize> {
        let mut needs = vec![0.0; self.features.ncols() - 1];
        for column in 0..self.targets.ncols() {
            let Some(factors) = self.hessian(column).cholesky() else { continue };
            let variances = factors.inverse().diagonal();
            for (row, need) in (1..).zip(&mut needs) {
                *need += self.weights[(row, column)].powi(2) / variances[row];
            }
        }
        let mut numbers = Vec::from_iter(0..needs.len());
        numbers.sort_by(|&a, &b| needs[a].total_cmp(&needs[b]));
        numbers
    }

    /// The weights of term `number`.
    pub(super) fn direction_of(&self, number: usize) -> DVector<f64> {
        self.weights.row(number + 1).transpose()
    }

    /// How far term `number` moves the totals of a typical word.
    pub(super) fn influence(&self, number: usize) -> f64 {
        self.features.column(number + 1).variance().sqrt() * self.weights.row(number + 1).norm()
    }

    /// The base and then each term's weights, as the smallest whole numbers that raise the loss by
    /// at most `share`.
    pub(super) fn whole_points(&self, share: f64) -> Vec<Vec<i32>> {
        const POINTS_PER_NAT: [f64; 12] =
            [0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 10.0, 15.0, 25.0, 50.0, 100.0];
        let factor = |column| Some(self.hessian(column).cholesky()?.unpack());
        let factors = Vec::from_iter((0..self.targets.ncols()).map(factor));
        let mut points = self.weights.clone();
        for scale in POINTS_PER_NAT {
            points = &self.weights * scale;
            for (mut column, factor) in points.column_iter_mut().zip(&factors) {
                // This is Babai's rounding: each weight makes up for the errors of those after it.
                let mut errors = DVector::zeros(column.len());
                for row in (0..column.len()).rev() {
                    let shift = factor
                        .as_ref()
                        .map_or(0.0, |factor| factor.column(row).dot(&errors) / factor[(row, row)]);
                    let whole = (column[row] + shift).round();
                    errors[row] = column[row] - whole;
                    column[row] = whole;
                }
            }
            if self.evaluate(&(&points / scale)).1 <= (1.0 + share) * self.loss {
                break;
            }
        }
        points
            .row_iter()
            .map(|row| simplest(row.iter().map(|&whole| whole as i32).collect()))
            .collect()
    }
}

/// The same `points` for several classes, shifted so that the middle one is 0.
fn simplest(points: Vec<i32>) -> Vec<i32> {
    let mut sorted = points.clone();
    sorted.sort_unstable();
    let middle = if points.len() > 1 { sorted[points.len() / 2] } else { 0 };
    points.into_iter().map(|each| each - middle).collect()
}

/// The products of the columns of `features`, with a weight for each row, and the prior's part.
pub(super) fn gram(features: &DMatrix<f64>, weights: &[f64]) -> DMatrix<f64> {
    let mut weighted = features.transpose();
    for (mut column, &weight) in weighted.column_iter_mut().zip(weights) {
        column *= weight;
    }
    let size = features.ncols();
    weighted * features + DMatrix::from_diagonal_element(size, size, RIDGE)
}

//! A matrix product, summed in any order.

use autex_neural::weights::{Linear, Matrix};

use super::form::{Form, OWN_ROUNDING};
use super::interval::{Interval, NEGLIGIBLE, ROUNDING};

/// No bound is given beyond this, which leaves 32-bit numbers far from overflow.
pub const LARGEST: f64 = 1e30;

/// How many terms are summed side by side.
const LANES: usize = 16;

pub(super) struct LinearBounds {
    weights: Vec<f64>,
    columns: usize,
    bias: Vec<f64>,
    /// The error of a sum, over the sum of its terms' magnitudes.
    rounding: f64,
}

impl LinearBounds {
    /// `others` is the number of further terms with which a runtime may mix those of a row.
    pub(super) fn new(linear: &Linear, others: usize) -> Self {
        Self::of_matrix(&linear.weight, linear.bias.as_deref(), others)
    }

    pub(super) fn of_matrix(matrix: &Matrix, bias: Option<&[f32]>, others: usize) -> Self {
        let widen = |values: &[f32]| values.iter().copied().map(f64::from).collect();
        // Higham's γ for the products, two biases, and two operations after the sum.
        let worst = (matrix.columns() + others + 4) as f64 * ROUNDING / 2.0;
        Self {
            weights: widen(matrix.values()),
            columns: matrix.columns(),
            bias: bias.map_or_else(|| vec![0.0; matrix.rows()], widen),
            rounding: worst / (1.0 - worst),
        }
    }

    /// The map to the given `rows` alone.
    pub(super) fn part(&self, rows: std::ops::Range<usize>) -> Self {
        let weights = self.weights[rows.start * self.columns..rows.end * self.columns].to_vec();
        Self { weights, bias: self.bias[rows].to_vec(), ..*self }
    }

    /// The image of a one-hot vector.
    pub(super) fn column(&self, column: usize) -> Option<Vec<Form>> {
        let entry = |(row, bias): (&[f64], &f64)| {
            let size = row[column].abs() + bias.abs();
            let sum = Interval::point(row[column] + bias);
            (size < LARGEST).then(|| Form::of(sum.widened(self.rounding * size + NEGLIGIBLE)))
        };
        self.weights.chunks_exact(self.columns).zip(&self.bias).map(entry).collect()
    }

    /// `None` if a sum could pass [`LARGEST`].
    pub(super) fn apply(&self, inputs: &[Form]) -> Option<Vec<Form>> {
        // No product is fused with its sum, so every instruction set gives the same result.
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || self.multiply(inputs),
        )
    }

    #[inline(always)]
    fn multiply(&self, inputs: &[Form]) -> Option<Vec<Form>> {
        let count = inputs.iter().map(|input| input.terms.len()).max().unwrap_or(0);
        let mut panels = vec![[0.0; LANES]; count.div_ceil(LANES) * self.columns];
        let (mut signed, mut unsigned, mut flushed) = (Vec::new(), Vec::new(), NEGLIGIBLE);
        for (column, Form { centre, terms, error, range, scale }) in inputs.iter().enumerate() {
            for (panel, terms) in terms.chunks(LANES).enumerate() {
                panels[panel * self.columns + column][..terms.len()].copy_from_slice(terms);
            }
            signed.push([*centre, range.middle()]);
            unsigned.push([*error, range.radius(), range.magnitude(), *scale]);
            flushed += NEGLIGIBLE * range.magnitude();
        }

        let mut outputs = Vec::with_capacity(self.bias.len());
        for (row, bias) in self.weights.chunks_exact(self.columns).zip(&self.bias) {
            let [centre, middle] = weighted_sum(row, &signed, |weight| weight);
            let [error, radius, size, scale] = weighted_sum(row, &unsigned, f64::abs);
            let (size, scale) = (size + bias.abs(), scale + bias.abs());
            if !(..LARGEST).contains(&scale) {
                return None;
            }
            let mut terms = Vec::with_capacity(count.next_multiple_of(LANES));
            for panel in panels.chunks_exact(self.columns) {
                terms.extend_from_slice(&weighted_sum(row, panel, |weight| weight));
            }
            terms.truncate(count);
            let rounding = self.rounding * size + OWN_ROUNDING * scale + flushed;
            let range = Interval::point(middle + bias).widened(radius + rounding);
            outputs.push(Form::new(centre + bias, terms, error + rounding, range));
        }
        Some(outputs)
    }
}

#[inline(always)]
fn weighted_sum<const N: usize>(
    weights: &[f64],
    rows: &[[f64; N]],
    factor: impl Fn(f64) -> f64,
) -> [f64; N] {
    let mut sums = [0.0; N];
    for (&weight, row) in weights.iter().zip(rows) {
        for (sum, value) in sums.iter_mut().zip(row) {
            *sum += factor(weight) * value;
        }
    }
    sums
}

//! A matrix product, summed in any order.

use std::ops::Range;

use autex_neural::weights::{Linear, Matrix};
use pulp::{Arch, Simd, WithSimd};

use super::form::{Form, Forms, OWN_ROUNDING};
use super::interval::{Interval, NEGLIGIBLE, ROUNDING};
use super::lanes::{LANES, Lanes, add_product, magnitudes};

/// No bound is given beyond this, which leaves 32-bit numbers far from overflow.
pub const LARGEST: f64 = 1e30;

/// How many noise symbols share one pass over the weights.
const BLOCK: usize = 4;

pub(super) struct LinearBounds {
    /// For each group of [`LANES`] rows, their weights in each column in turn.
    weights: Vec<Lanes>,
    columns: usize,
    bias: Vec<f64>,
    /// The error of a sum, over the sum of its terms' magnitudes.
    rounding: f64,
}

impl LinearBounds {
    /// The map to the given `rows`. `others` is the number of further roundings that a term may
    /// meet, as when a runtime sums it with those of another map.
    pub(super) fn new(linear: &Linear, rows: Range<usize>, others: usize) -> Self {
        let bias = |row: usize| linear.bias.as_ref().map_or(0.0, |bias| bias[row].into());
        let columns = linear.weight.columns();
        let values = linear.weight.values()[rows.start * columns..rows.end * columns].iter();
        let mut weights = vec![[0.0; LANES]; rows.len().div_ceil(LANES) * columns];
        for (at, &value) in values.enumerate() {
            let (row, column) = (at / columns, at % columns);
            weights[row / LANES * columns + column][row % LANES] = value.into();
        }
        // Higham's γ for the products, two biases, and two operations after the sum.
        let worst = (columns + others + 4) as f64 * ROUNDING / 2.0;
        Self { weights, columns, bias: rows.map(bias).collect(), rounding: worst / (1.0 - worst) }
    }

    pub(super) fn of_matrix(matrix: &Matrix) -> Self {
        Self::new(&Linear { weight: matrix.clone(), bias: None }, 0..matrix.rows(), 0)
    }

    /// The image of a one-hot vector.
    pub(super) fn column(&self, column: usize) -> Option<Forms> {
        let entry = |(row, bias): (usize, &f64)| {
            let weight = self.weights[row / LANES * self.columns + column][row % LANES];
            let size = weight.abs() + bias.abs();
            let error = self.rounding * size + NEGLIGIBLE;
            (size < LARGEST).then(|| Interval::point(weight + bias).widened(error))
        };
        self.bias.iter().enumerate().map(entry).collect::<Option<Vec<_>>>().map(Forms::of)
    }

    /// `None` if a sum could pass [`LARGEST`].
    pub(super) fn apply(&self, inputs: &Forms) -> Option<Forms> {
        Arch::new().dispatch(Product(self, inputs)).map(Forms::narrowed)
    }
}

struct Product<'a>(&'a LinearBounds, &'a Forms);

impl WithSimd for Product<'_> {
    type Output = Option<Forms>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Option<Forms> {
        let Self(map, inputs) = self;
        let flushed = NEGLIGIBLE * inputs.units.iter().fold(1.0, |sum, form| sum + form.scale);
        let mut units = Vec::with_capacity(map.bias.len());
        let mut terms = Vec::with_capacity(map.bias.len().div_ceil(LANES) * inputs.symbols);
        for (weights, biases) in map.weights.chunks(map.columns).zip(map.bias.chunks(LANES)) {
            let (mut signed, mut unsigned) = ([[0.0; LANES]; 2], [[0.0; LANES]; 4]);
            for (weights, Form { centre, error, range, scale }) in weights.iter().zip(&inputs.units)
            {
                let (error, radius) = (error + NEGLIGIBLE, range.radius() + NEGLIGIBLE);
                add_products(simd, &mut signed, weights, [*centre, range.middle()]);
                let sizes = [error, radius, range.magnitude(), *scale];
                add_products(simd, &mut unsigned, &magnitudes(simd, *weights), sizes);
            }
            for (lane, bias) in biases.iter().enumerate() {
                let [centre, middle] = signed.each_ref().map(|sums| sums[lane] + bias);
                let [error, radius, size, scale] = unsigned.each_ref().map(|sums| sums[lane]);
                let (size, scale) = (size + bias.abs(), scale + bias.abs());
                if !(..LARGEST).contains(&scale) {
                    return None;
                }
                let rounding = map.rounding * size + OWN_ROUNDING * scale + flushed;
                let range = Interval::point(middle).widened(radius + rounding);
                units.push(Form { centre, error: error + rounding, range, scale });
            }
            let blocks = inputs.symbols / BLOCK * BLOCK;
            for first in (0..blocks).step_by(BLOCK) {
                terms.extend(terms_of_image::<S, BLOCK>(simd, weights, inputs, first));
            }
            for symbol in blocks..inputs.symbols {
                terms.extend(terms_of_image::<S, 1>(simd, weights, inputs, symbol));
            }
        }
        Some(Forms { units, symbols: inputs.symbols, terms })
    }
}

/// The terms of one group of rows, for `N` noise symbols from `first` on.
#[inline(always)]
fn terms_of_image<S: Simd, const N: usize>(
    simd: S,
    weights: &[Lanes],
    inputs: &Forms,
    first: usize,
) -> [Lanes; N] {
    let mut sums = [[0.0; LANES]; N];
    for (group, weights) in weights.chunks(LANES).enumerate() {
        let terms = &inputs.group(group)[first..][..N];
        for (lane, weights) in (0..LANES).zip(weights) {
            add_products(simd, &mut sums, weights, std::array::from_fn(|at| terms[at][lane]));
        }
    }
    sums
}

#[inline(always)]
fn add_products<const N: usize>(
    simd: impl Simd,
    sums: &mut [Lanes; N],
    weights: &Lanes,
    values: [f64; N],
) {
    for at in 0..N {
        add_product(simd, &mut sums[at], weights, &[values[at]; LANES]);
    }
}

//! Gaussian-process regression whose Cholesky factor grows by one row for each point.

use autex_automata::nalgebra::DVector;
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

/// Added to the kernel's diagonal.
const JITTER: f64 = 1e-10;
/// The factor has half the square of this many entries; later points are not fitted.
const MOST_POINTS: usize = 8192;
const POINTS_PER_BLOCK: usize = 64;

/// A regression with the kernel exp(−‖x − y‖² / 2) and a prior mean of zero.
///
/// With K = L·Lᵀ, the mean at x is (L⁻¹k(x))ᵀ · L⁻¹Y. A new point only appends to both factors, so
/// a [`Query`] is never solved twice, and once solved it is the point's own row of L.
#[derive(Default)]
pub(super) struct GaussianProcess {
    blocks: Vec<Block>,
}

/// Some points in a row, which many queries take in by two products of matrices.
#[derive(Default)]
struct Block {
    /// A row for each point.
    inputs: Vec<f64>,
    /// Their rows of L, in the columns of earlier blocks.
    left: Vec<f64>,
    points: Vec<Point>,
}

struct Point {
    /// The square of its input's length.
    square: f64,
    /// Its row of L in its own block, left of the diagonal.
    row: Vec<f64>,
    diagonal: f64,
    /// Its row of L⁻¹Y.
    innovation: DVector<f64>,
}

/// A place at which the regression is evaluated.
pub(super) struct Query {
    input: DVector<f64>,
    /// L⁻¹k(x), over the points that the prediction has taken in.
    solved: Vec<f64>,
    pub(super) prediction: DVector<f64>,
}

impl Query {
    pub(super) fn new(input: &[f32], outputs: usize) -> Self {
        let input = DVector::from_iterator(input.len(), input.iter().map(|&x| f64::from(x)));
        Self { input, solved: Vec::new(), prediction: DVector::zeros(outputs) }
    }
}

impl GaussianProcess {
    pub(super) fn points(&self) -> usize {
        self.blocks.iter().map(|block| block.points.len()).sum()
    }

    /// Brings the predictions up to date, reading the factor once for the whole batch.
    pub(super) fn predict(&self, queries: &mut [Query]) {
        for (start, block) in (0..).step_by(POINTS_PER_BLOCK).zip(&self.blocks) {
            let end = start + block.points.len();
            let mut behind =
                Vec::from_iter(queries.iter_mut().filter(|query| query.solved.len() < end));
            let Some(from) = behind.iter().map(|query| query.solved.len() - start).min() else {
                continue;
            };
            let size = behind[0].input.len();
            let rows = block.points.len() - from;
            let inputs = behind.iter().map(|query| query.input.as_slice());
            let overlaps = dot_products(inputs, &block.inputs[from * size..], rows);
            let solved = behind.iter().map(|query| &query.solved[..start]);
            let explained = dot_products(solved, &block.left[from * start..], rows);
            for (at, query) in behind.iter_mut().enumerate() {
                let square = query.input.norm_squared();
                let first = query.solved.len() - start;
                for (index, point) in block.points.iter().enumerate().skip(first) {
                    let place = (at, index - from);
                    let kernel = libm::exp(overlaps[place] - (square + point.square) / 2.0);
                    let within = dot(&point.row, &query.solved[start..]);
                    let entry = (kernel - explained[place] - within) / point.diagonal;
                    query.solved.push(entry);
                    query.prediction.axpy(entry, &point.innovation, 1.0);
                }
            }
        }
    }

    /// Makes the regression pass through `target` at the query's place, and gives its value there.
    pub(super) fn fit(&mut self, mut query: Query, target: &DVector<f64>) -> DVector<f64> {
        self.predict(std::slice::from_mut(&mut query));
        let count = query.solved.len();
        let variance = 1.0 - dot(&query.solved, &query.solved);
        // A place that the others already fix would only make the factor singular.
        if !(variance > JITTER && count < MOST_POINTS) {
            return query.prediction;
        }
        self.blocks.resize_with(count / POINTS_PER_BLOCK + 1, Block::default);
        let block = &mut self.blocks[count / POINTS_PER_BLOCK];
        let (left, row) = query.solved.split_at(count - block.points.len());
        block.inputs.extend(&query.input);
        block.left.extend(left);
        let square = query.input.norm_squared();
        let diagonal = (variance + JITTER).sqrt();
        let innovation = (target - query.prediction) / diagonal;
        block.points.push(Point { square, row: row.into(), diagonal, innovation });
        target.clone()
    }
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    ArrayView1::from(left).dot(&ArrayView1::from(right))
}

/// Of each of `vectors` with each of the `count` rows that fill `matrix`.
fn dot_products<'a>(
    vectors: impl Iterator<Item = &'a [f64]>,
    matrix: &[f64],
    count: usize,
) -> Array2<f64> {
    fn view(values: &[f64], rows: usize) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((rows, values.len() / rows), values).expect("rows of one length")
    }
    let matrix = view(matrix, count);
    match &Vec::from_iter(vectors)[..] {
        &[vector] => matrix.dot(&ArrayView1::from(vector)).insert_axis(Axis(0)),
        vectors => view(&vectors.concat(), vectors.len()).dot(&matrix.t()),
    }
}

#[cfg(test)]
mod tests {
    use autex_automata::nalgebra::DMatrix;

    use super::*;

    #[test]
    fn point_by_point_equals_the_closed_form() {
        let place = |i: usize| [(i * 7 % 11) as f32, (i * 3 % 17) as f32];
        let target = |i: usize| (i as f64).sqrt();
        let kernel = |i, j| {
            let gaps = place(i).into_iter().zip(place(j)).map(|(x, y)| x as f64 - y as f64);
            (-gaps.map(|gap| gap * gap).sum::<f64>() / 2.0).exp()
        };
        let mut process = GaussianProcess::default();
        let mut queries = [160, 161].map(|i| Query::new(&place(i), 1));
        for i in 0..150 {
            process.fit(Query::new(&place(i), 1), &DVector::repeat(1, target(i)));
            process.predict(&mut queries[..i % 3]);
        }

        let gram = DMatrix::from_fn(150, 150, kernel) + DMatrix::identity(150, 150) * JITTER;
        let weights = gram.lu().solve(&DVector::from_fn(150, |i, _| target(i))).unwrap();
        for (query, at) in queries.iter().zip([160, 161]) {
            let expected = DVector::from_fn(150, |i, _| kernel(i, at)).dot(&weights);
            assert!((query.prediction[0] - expected).abs() < 1e-8);
        }
    }
}

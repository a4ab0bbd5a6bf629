//! Gaussian-process regression whose Cholesky factor grows by one row for each point.

use nalgebra::{DVector, DVectorView};

/// Added to the kernel's diagonal.
const JITTER: f64 = 1e-10;
/// The factor has half the square of this many entries; later points are not fitted.
const MOST_POINTS: usize = 4096;

/// A regression with the kernel exp(−‖x − y‖² / 2) and a prior mean of zero.
///
/// With K = L·Lᵀ, the mean at x is (L⁻¹k(x))ᵀ · L⁻¹Y. A new point only appends to both factors, so
/// a [`Query`] is never solved twice, and once solved it is the point's own row of L.
#[derive(Default)]
pub(super) struct GaussianProcess {
    points: Vec<Point>,
}

struct Point {
    input: DVector<f64>,
    /// Its row of L, left of the diagonal.
    row: DVector<f64>,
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
    /// Brings the predictions up to date, reading each row of the factor once for the whole batch.
    pub(super) fn predict(&self, queries: &mut [Query]) {
        let first = queries.iter().map(|query| query.solved.len()).min().unwrap_or(usize::MAX);
        for (index, point) in self.points.iter().enumerate().skip(first) {
            let own_square = point.input.norm_squared();
            for query in queries.iter_mut().filter(|query| query.solved.len() == index) {
                let squares = own_square + query.input.norm_squared();
                let kernel = (point.input.dot(&query.input) - squares / 2.0).exp();
                let explained = point.row.dot(&DVectorView::from_slice(&query.solved, index));
                let entry = (kernel - explained) / point.diagonal;
                query.solved.push(entry);
                query.prediction.axpy(entry, &point.innovation, 1.0);
            }
        }
    }

    /// Makes the regression pass through `target` at the query's place, and gives its value there.
    pub(super) fn fit(&mut self, mut query: Query, target: &DVector<f64>) -> DVector<f64> {
        self.predict(std::slice::from_mut(&mut query));
        let row = DVector::from(query.solved);
        let variance = 1.0 - row.norm_squared();
        // A place that the others already fix would only make the factor singular.
        if variance > JITTER && self.points.len() < MOST_POINTS {
            let diagonal = (variance + JITTER).sqrt();
            let innovation = (target - query.prediction) / diagonal;
            self.points.push(Point { input: query.input, row, diagonal, innovation });
            return target.clone();
        }
        query.prediction
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;

    use super::*;

    #[test]
    fn point_by_point_equals_the_closed_form() {
        let place = |i: usize| [(i * 7 % 11) as f32 / 4.0, (i * 3 % 13) as f32 / 4.0];
        let target = |i: usize| (i as f64).sqrt();
        let kernel = |i, j| {
            let gaps = place(i).into_iter().zip(place(j)).map(|(x, y)| x as f64 - y as f64);
            (-gaps.map(|gap| gap * gap).sum::<f64>() / 2.0).exp()
        };
        let mut process = GaussianProcess::default();
        let mut queries = [20, 21].map(|i| Query::new(&place(i), 1));
        for i in 0..12 {
            process.fit(Query::new(&place(i), 1), &DVector::repeat(1, target(i)));
            process.predict(&mut queries[..i % 3]);
        }

        let gram = DMatrix::from_fn(12, 12, kernel) + DMatrix::identity(12, 12) * JITTER;
        let weights = gram.lu().solve(&DVector::from_fn(12, |i, _| target(i))).unwrap();
        for (query, at) in queries.iter().zip([20, 21]) {
            let expected = DVector::from_fn(12, |i, _| kernel(i, at)).dot(&weights);
            assert!((query.prediction[0] - expected).abs() < 1e-8);
        }
    }
}

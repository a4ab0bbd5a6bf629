//! The first two principal components, by power iteration.

use autex_automata::nalgebra::{DMatrix, DVector};

const ITERATIONS: usize = 30;
/// Coordinates are whole numbers up to this size, which keeps the file small.
const RESOLUTION: f64 = 2000.0;

pub(crate) struct Projection {
    pub(crate) points: Vec<[i32; 2]>,
    /// The share of the variance along each of the two axes.
    pub(crate) variance: [f64; 2],
}

impl Projection {
    /// Projects `vectors`, which lie end to end, unless they are all alike or not finite.
    pub(crate) fn of(vectors: &[f32], dimensions: usize) -> Option<Self> {
        let (count, values) = (vectors.len().checked_div(dimensions)?, vectors.iter());
        let mut rest = DMatrix::from_iterator(dimensions, count, values.map(|&x| f64::from(x)));
        rest.ger(-1.0, &rest.column_mean(), &DVector::repeat(count, 1.0), 1.0);
        let total = Some(rest.norm_squared()).filter(|total| total.is_normal())?;
        let [x, y] = [take_component(&mut rest), take_component(&mut rest)];
        let scale = RESOLUTION / x.amax().max(y.amax());
        let points = x.iter().zip(&y).map(|(x, y)| [x, y].map(|it| (it * scale).round() as i32));
        let variance = [x.norm_squared() / total, y.norm_squared() / total];
        Some(Self { points: points.collect(), variance })
    }
}

/// Each column's coordinate along the axis of most variance, which is then removed from them.
fn take_component(columns: &mut DMatrix<f64>) -> DVector<f64> {
    // Any start will do that is not orthogonal to that axis.
    let mut axis = DVector::from_fn(columns.nrows(), |row, _| (row as f64 + 1.0).sin());
    for _ in 0..ITERATIONS {
        axis = &*columns * columns.tr_mul(&axis);
        axis /= axis.norm().max(f64::MIN_POSITIVE);
    }
    let coordinates = columns.tr_mul(&axis);
    columns.ger(-1.0, &axis, &coordinates, 1.0);
    coordinates
}

#[cfg(test)]
mod tests {
    use super::Projection;

    #[test]
    fn a_tilted_rectangle_is_laid_flat() {
        // Sides of 2 × 5 along (3, 4, 0) / 5, and of 2 × 1 along (0, 0, 1), around (7, 7, 7).
        let corners = [[10., 11., 8.], [10., 11., 6.], [4., 3., 8.], [4., 3., 6.]];
        let flat = Projection::of(corners.as_flattened(), 3).expect("distinct points");
        assert!(flat.points.iter().all(|point| point.map(i32::abs) == [2000, 400]));
        assert!((flat.variance[0] - 25.0 / 26.0).abs() < 1e-9);
        assert!(Projection::of(&[1.0, 2.0, 1.0, 2.0], 2).is_none());
    }
}

//! The partitioning of a state space, and its refinement (§6).

use linfa::Dataset;
use linfa::traits::Fit;
use linfa_svm::Svm;
use ndarray::{Array1, Array2, ArrayView1};
use rustc_hash::FxHashMap;

use crate::visits::squared_distance;

/// An A-state.
pub(super) type Cell = u64;

/// The SVM's C, as in the authors' program.
const PENALTY: f64 = 1e4;
/// How far the solver may leave a vector inside the margin.
const TOLERANCE: f64 = 1e-3;
/// How many vectors join an SVM's training at a time.
const VECTORS_PER_ROUND: usize = 48;

/// A decision tree: first a grid over a few dimensions, and then one boundary for each refinement.
#[derive(Debug)]
pub(super) struct Partitioning {
    split_depth: usize,
    /// Each dimension with its threshold. It is empty before the first refinement (§6.1).
    grid: Vec<(usize, f32)>,
    /// The cells that were split, with the first of their two parts.
    splits: FxHashMap<Cell, (Boundary, Cell)>,
}

#[derive(Debug)]
enum Boundary {
    Svm(Box<Svm<f64, bool>>),
    /// Closer to the first than to the second. It stands in where the SVM separates nothing.
    Bisector(Vec<f32>, Vec<f32>),
}

/// What a refinement did to the vector that caused it, and to the others in its cell.
pub(super) enum Refinement {
    /// The vector has this new cell, and the others have kept theirs.
    Alone(Cell),
    Regrouped,
    /// The vector is the same as another, so the model has contradicted itself.
    Impossible,
}

impl Partitioning {
    pub(super) fn new(split_depth: usize) -> Self {
        Self {
            split_depth: split_depth.clamp(1, 32),
            grid: Vec::new(),
            splits: FxHashMap::default(),
        }
    }

    pub(super) fn cells(&self) -> u64 {
        (1 << self.grid.len()) + self.splits.len() as u64
    }

    pub(super) fn planes(&self) -> usize {
        self.splits
            .values()
            .filter(|(boundary, _)| matches!(boundary, Boundary::Bisector(..)))
            .count()
    }

    /// The leaf that `vector` lies in. A leaf keeps its name when another is split from it.
    pub(super) fn cell(&self, vector: &[f32]) -> Cell {
        self.descend(vector).1
    }

    /// The leaf's node, and its name.
    fn descend(&self, vector: &[f32]) -> (Cell, Cell) {
        let side = |&(dimension, middle): &(usize, f32)| Cell::from(vector[dimension] > middle);
        let mut node = self.grid.iter().map(side).fold(0, |node, side| 2 * node + side);
        let mut name = node;
        while let Some((boundary, inside)) = self.splits.get(&node) {
            (node, name) =
                if boundary.contains(vector) { (*inside, *inside) } else { (inside + 1, name) };
        }
        (node, name)
    }

    /// Separates `vector` from at least one of the `others` in its cell.
    pub(super) fn refine(&mut self, vector: &[f32], others: &[&[f32]]) -> Refinement {
        let mut near: Vec<_> =
            others.iter().map(|&other| (squared_distance(vector, other), other)).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(_, nearest)) = near.first().filter(|(distance, _)| distance.is_normal()) else {
            return Refinement::Impossible;
        };
        if self.grid.is_empty() {
            self.grid = widest_gaps(vector, others, self.split_depth);
            return Refinement::Regrouped;
        }
        let near: Vec<_> = near.iter().map(|&(_, other)| other).collect();
        let boundary = svm_against_all(vector, &near)
            .map(|svm| Boundary::Svm(Box::new(svm)))
            .filter(|svm| svm.contains(vector) && near.iter().any(|other| !svm.contains(other)))
            .unwrap_or_else(|| Boundary::Bisector(vector.to_vec(), nearest.to_vec()));
        let is_alone = !others.iter().any(|other| boundary.contains(other));
        let inside = (1 << 32) + 2 * self.splits.len() as Cell;
        self.splits.insert(self.descend(vector).0, (boundary, inside));
        if is_alone { Refinement::Alone(inside) } else { Refinement::Regrouped }
    }
}

/// §6.3.1: the `count` dimensions in which `vector` is farthest from the mean of `others`, each with
/// the middle of that gap.
fn widest_gaps(vector: &[f32], others: &[&[f32]], count: usize) -> Vec<(usize, f32)> {
    let mean = |at: usize| others.iter().map(|other| other[at]).sum::<f32>() / others.len() as f32;
    let mut means: Vec<(usize, f32)> = (0..vector.len()).map(|at| (at, mean(at))).collect();
    let gap = |&(at, mean): &(usize, f32)| (vector[at] - mean).abs();
    means.sort_by(|a, b| gap(b).total_cmp(&gap(a)));
    means.into_iter().take(count).map(|(at, mean)| (at, vector[at].midpoint(mean))).collect()
}

/// The SVM between `vector` and `others`, of which the nearest is the first. Training is quadratic,
/// and only vectors within the margin shape it. So those join in rounds, until none is left out.
fn svm_against_all(vector: &[f32], others: &[&[f32]]) -> Option<Svm<f64, bool>> {
    let mut joined = Vec::new();
    let mut left = others.to_vec();
    let mut within = left.len();
    loop {
        joined.extend(left.drain(..within.min(VECTORS_PER_ROUND)));
        let svm = svm(vector, &joined)?;
        let (inner, outer): (Vec<_>, Vec<_>) =
            left.iter().partition(|other| decision(&svm, other) > TOLERANCE - 1.0);
        if inner.is_empty() {
            return Some(svm);
        }
        (within, left) = (inner.len(), [inner, outer].concat());
    }
}

/// §6.2: an RBF kernel with γ = 1 / dimensions, around `vector`.
fn svm(vector: &[f32], others: &[&[f32]]) -> Option<Svm<f64, bool>> {
    let row = |at: usize| if at == 0 { vector } else { others[at - 1] };
    let shape = (others.len() + 1, vector.len());
    let records = Array2::from_shape_fn(shape, |(at, column)| f64::from(row(at)[column]));
    let targets = Array1::from_shape_fn(shape.0, |at| at == 0);
    let settings = Svm::<f64, bool>::params()
        .pos_neg_weights(PENALTY, PENALTY)
        .eps(TOLERANCE)
        .gaussian_kernel(vector.len() as f64);
    settings.fit(&Dataset::new(records, targets)).ok()
}

/// 0 on the boundary, and ±1 at the edges of the margin.
fn decision(svm: &Svm<f64, bool>, vector: &[f32]) -> f64 {
    svm.weighted_sum(&ArrayView1::from(vector).mapv(f64::from)) - svm.rho
}

impl Boundary {
    fn contains(&self, vector: &[f32]) -> bool {
        match self {
            Self::Svm(svm) => decision(svm, vector) >= 0.0,
            Self::Bisector(own, other) => {
                squared_distance(vector, own) < squared_distance(vector, other)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn rounds_give_the_svm_of_all_vectors_at_once() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(0);
        let mut draw = |centre: f32, spread: f32| {
            Vec::from_iter((0..8).map(|_| centre + spread * random.random_range(-1.0..1.0)))
        };
        // A crowd on one side hides the farther vectors on the other from the first round.
        let mut others = Vec::from_iter((0..100).map(|_| draw(0.3, 0.05)));
        others.extend((0..100).map(|_| draw(-0.5, 0.2)));
        let others = Vec::from_iter(others.iter().map(Vec::as_slice));
        let vector = [0.0; 8];
        let first = svm(&vector, &others[..VECTORS_PER_ROUND]).unwrap();
        assert!(decision(&first, others[150]) > 0.0);

        let ours = svm_against_all(&vector, &others).unwrap();
        let whole = svm(&vector, &others).unwrap();
        for probe in (0..100).map(|_| draw(0.0, 0.5)) {
            assert!((decision(&ours, &probe) - decision(&whole, &probe)).abs() < 0.05);
        }
    }
}

//! Extraction by k-means clustering.

use autex_automata::{Label, ModelError, Symbol, WhiteBox, Words};
use linfa::DatasetBase;
use linfa::traits::Fit;
use linfa_clustering::KMeans;
use linfa_nn::distance::{Distance, L2Dist};
use ndarray::{Array2, ArrayView, Dimension};
use rand_xoshiro::Xoshiro256Plus;
use rand_xoshiro::rand_core::SeedableRng;
use rustc_hash::FxHashMap;

use super::{CellMachine, Limits, dimensions};
use crate::visits::squared_distance;

/// A sample of a white box's states, which gives a machine for each number of clusters.
#[derive(Clone, Debug)]
pub struct Clustering {
    vectors: Array2<f32>,
}

impl Clustering {
    /// The states after the first `count` distinct prefixes of `words`, the empty one included.
    pub fn sample<O>(
        model: &mut dyn WhiteBox<Output = O>,
        words: &Words,
        count: usize,
    ) -> Result<Self, ModelError> {
        let size = dimensions(model)?;
        let mut vectors = model.start().to_vec();
        let mut children: FxHashMap<(usize, Symbol), usize> = FxHashMap::default();
        'words: for word in words.iter() {
            let mut prefix = 0;
            for &symbol in word {
                let new = vectors.len() / size;
                if new >= count {
                    break 'words;
                }
                let child = *children.entry((prefix, symbol)).or_insert(new);
                if child == new {
                    vectors.extend_from_within(prefix * size..(prefix + 1) * size);
                    model.step(&mut vectors[new * size..], &[symbol])?;
                }
                prefix = child;
            }
        }
        let vectors = Array2::from_shape_vec((vectors.len() / size, size), vectors);
        Ok(Self { vectors: vectors.map_err(|error| ModelError::Failed(error.to_string()))? })
    }

    /// The machine of at most `clusters` cells (k), from one run of k-means++ with a fixed seed. A
    /// vector lies in the cell of the nearest centre.
    pub fn machine<O: Label>(
        &self,
        model: &mut dyn WhiteBox<Output = O>,
        symbols: usize,
        clusters: usize,
    ) -> Result<CellMachine<O>, ModelError> {
        let clusters = clusters.min(self.vectors.nrows());
        let random = Xoshiro256Plus::seed_from_u64(42);
        let fitted = KMeans::params_with(clusters, random, Euclidean)
            .n_runs(1)
            .fit(&DatasetBase::from(self.vectors.view()))
            .map_err(|error| ModelError::Failed(format!("k-means failed: {error}")))?;
        let centres: Vec<_> = fitted.centroids().outer_iter().map(|row| row.to_vec()).collect();
        CellMachine::explore(model, symbols, &Limits::default(), |vector| {
            let distances = centres.iter().map(|centre| squared_distance(centre, vector));
            distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|(nearest, _)| nearest)
        })
    }
}

/// linfa's own sums one term at a time, which is most of a fit.
#[derive(Clone, Debug)]
struct Euclidean;

impl Distance<f32> for Euclidean {
    fn distance<D: Dimension>(&self, a: ArrayView<'_, f32, D>, b: ArrayView<'_, f32, D>) -> f32 {
        self.rdistance(a, b).sqrt()
    }

    fn rdistance<D: Dimension>(&self, a: ArrayView<'_, f32, D>, b: ArrayView<'_, f32, D>) -> f32 {
        match (a.as_slice(), b.as_slice()) {
            (Some(a), Some(b)) => squared_distance(a, b),
            _ => L2Dist.rdistance(a, b),
        }
    }

    fn rdist_to_dist(&self, square: f32) -> f32 {
        square.sqrt()
    }

    fn dist_to_rdist(&self, distance: f32) -> f32 {
        distance * distance
    }
}

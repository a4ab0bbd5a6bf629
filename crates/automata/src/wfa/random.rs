//! Random WFAs, as targets for tests and experiments.

use std::f64::consts::FRAC_PI_2;

use nalgebra::{DMatrix, DVector};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::Wfa;
use crate::TableError;

impl Wfa {
    /// A random target of Okudono and others: the initial weights and each row are a distribution
    /// on at most three states, and the final weights come from Beta(½, ½). It need not be minimal.
    pub fn random(states: usize, symbols: usize, seed: u64) -> Result<Self, TableError> {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let mut distribution = || {
            let mut weights = DVector::<f64>::zeros(states);
            for _ in 0..states.min(3) {
                weights[rng.random_range(0..states)] += 1.0 - rng.random::<f64>();
            }
            &weights / weights.sum()
        };
        let initial = distribution();
        let mut transitions = vec![DMatrix::zeros(states, states); symbols];
        for mut row in transitions.iter_mut().flat_map(DMatrix::row_iter_mut) {
            row.tr_copy_from(&distribution());
        }
        let arcsine = |_, _| (FRAC_PI_2 * rng.random::<f64>()).sin().powi(2);
        Self::new(initial, transitions, DVector::from_fn(states, arcsine))
    }
}

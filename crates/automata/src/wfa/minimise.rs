//! Minimisation: drop what no word reaches, then what no word reads.

use nalgebra::{DMatrix, DVector};

use super::Wfa;

/// A direction that is this small beside the weights which made it is a rounding error.
const ROUNDING: f64 = 1e-10;

impl Wfa {
    /// An automaton with the same weights, up to rounding, and the fewest states.
    #[must_use]
    pub fn minimise(&self) -> Self {
        self.reachable().reversed().reachable().reversed()
    }

    /// The same weights, on as many states as the configurations have dimensions.
    fn reachable(&self) -> Self {
        let basis = self.configuration_basis();
        if basis.is_empty() {
            return Self::constant(self.symbols(), 0.0);
        }
        if basis.len() == self.states() {
            return self.clone();
        }
        let basis = DMatrix::from_columns(&basis);
        let transitions = self.transitions.iter().map(|a| basis.transpose() * a * &basis).collect();
        // What cancels here must be zero, or the next pass would take it for a direction.
        let noise = ROUNDING * self.final_weights.amax();
        let final_weights = basis.tr_mul(&self.final_weights);
        let final_weights = final_weights.map(|w| if w.abs() > noise { w } else { 0.0 });
        Self::from_parts(basis.tr_mul(&self.initial), transitions, final_weights)
    }

    /// Orthonormal vectors that span the configurations of all words.
    fn configuration_basis(&self) -> Vec<DVector<f64>> {
        let mut basis = Vec::from_iter(new_direction(&[], &self.initial / self.initial.amax()));
        let scales: Vec<f64> = self.transitions.iter().map(DMatrix::amax).collect();
        let mut done = 0;
        while done < basis.len() && basis.len() < self.states() {
            for (matrix, &scale) in self.transitions.iter().zip(&scales) {
                basis.extend(new_direction(&basis, matrix.tr_mul(&basis[done]) / scale));
            }
            done += 1;
        }
        basis
    }

    /// The automaton that reads words backwards.
    fn reversed(&self) -> Self {
        let transitions = self.transitions.iter().map(DMatrix::transpose).collect();
        Self::from_parts(self.final_weights.clone(), transitions, self.initial.clone())
    }
}

/// The direction in which `vector` leaves the span of `basis`. A vector of 0 / 0 has none.
fn new_direction(basis: &[DVector<f64>], mut vector: DVector<f64>) -> Option<DVector<f64>> {
    // The second pass removes what rounding left of the first.
    for known in basis.iter().chain(basis) {
        vector.axpy(-known.dot(&vector), known, 1.0);
    }
    (vector.norm() > ROUNDING).then(|| vector.normalize())
}

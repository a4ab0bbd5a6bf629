//! Equivalence within a tolerance.

use std::collections::VecDeque;

use nalgebra::{DMatrix, DVector};

use super::Wfa;
use crate::{Symbol, TableError, Word};

impl Wfa {
    /// A shortest word that the two weigh differently, if there is one.
    ///
    /// Two weights count as equal within `tolerance` times the larger, or times the automata's own
    /// scale (at most 1) if that is more. The search (Tzeng, 1992) does not go below a word whose
    /// configurations are a combination of earlier ones, so it misses a difference that only adds
    /// up to the tolerance over many symbols.
    pub fn difference(&self, other: &Self, tolerance: f64) -> Result<Option<Word>, TableError> {
        if self.symbols() != other.symbols() {
            let (ours, theirs) = (self.symbols(), other.symbols());
            return Err(TableError(format!(
                "one automaton has {ours} symbols, the other {theirs}"
            )));
        }
        let both = [self, other];
        let units = both.map(|wfa| wfa.initial.amax().max(f64::MIN_POSITIVE));
        let scales = [0, 1].map(|side| units[side] * both[side].final_weights.amax());
        let scale = scales[0].max(scales[1]).min(1.0);
        let mut seen = Span::new(self.states() + other.states());
        let mut visit = |configurations: &[DVector<f64>; 2]| {
            let [ours, theirs] = [0, 1].map(|i| configurations[i].dot(&both[i].final_weights));
            if (ours - theirs).abs() > tolerance * scale.max(ours.abs()).max(theirs.abs()) {
                return Visit::Differs;
            }
            let [ours, theirs] = [0, 1].map(|side| &configurations[side] / units[side]);
            let joint = DVector::from([ours.as_slice(), theirs.as_slice()].concat());
            if seen.widen(&joint) { Visit::New } else { Visit::Known }
        };

        let start = both.map(|wfa| wfa.initial.clone());
        if visit(&start) == Visit::Differs {
            return Ok(Some(Word::new()));
        }
        let mut queue = VecDeque::from([(Word::new(), start)]);
        while let Some((word, before)) = queue.pop_front() {
            for symbol in Symbol::all(self.symbols()) {
                let after = [0, 1].map(|side| both[side].next(&before[side], symbol));
                let longer = || [&word[..], &[symbol]].concat();
                match visit(&after) {
                    Visit::Differs => return Ok(Some(longer())),
                    Visit::New => queue.push_back((longer(), after)),
                    Visit::Known => {}
                }
            }
        }
        Ok(None)
    }
}

#[derive(PartialEq)]
enum Visit {
    Differs,
    New,
    Known,
}

/// The combinations, with small coefficients, of the directions that were added.
///
/// With any coefficients, a difference far below the tolerance would span, and so hide, a large one.
struct Span {
    /// Maps a direction to its coefficients.
    whitening: DMatrix<f64>,
}

impl Span {
    const ROUNDING: f64 = 1e-11;
    const LARGEST_COEFFICIENTS: f64 = 4.0;

    fn new(dimensions: usize) -> Self {
        Self { whitening: DMatrix::identity(dimensions, dimensions) / Self::ROUNDING }
    }

    /// Adds the direction of `vector` if that lies outside, and says whether it did.
    fn widen(&mut self, vector: &DVector<f64>) -> bool {
        let coefficients = &self.whitening * (vector / vector.amax()).normalize();
        let length = coefficients.norm();
        let is_outside = length > Self::LARGEST_COEFFICIENTS;
        if is_outside {
            let axis = coefficients / length;
            let along = self.whitening.tr_mul(&axis);
            self.whitening.ger(1.0 / length.hypot(1.0) - 1.0, &axis, &along, 1.0);
        }
        is_outside
    }
}

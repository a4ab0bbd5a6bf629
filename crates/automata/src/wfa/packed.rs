//! The weights of a WFA, laid out for vector instructions.

use nalgebra::{DMatrix, DVector};

use crate::Symbol;

/// A row is cut into panels of at most this many columns, whose sums fit in registers.
const WIDEST_PANEL: usize = 32;
/// Panels are padded with zeros to a whole number of the widest vectors.
const LANES: usize = 8;

/// The matrices by symbol, then panel, then row.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Packed {
    states: usize,
    panel_width: usize,
    initial: Vec<f64>,
    entries: Vec<f64>,
    final_weights: Vec<f64>,
}

impl Packed {
    pub(super) fn new(
        initial: &DVector<f64>,
        transitions: &[DMatrix<f64>],
        final_weights: &DVector<f64>,
    ) -> Self {
        let states = initial.len();
        let panels = states.div_ceil(WIDEST_PANEL);
        let panel_width = states.div_ceil(panels).next_multiple_of(LANES);
        let padded = |vector: &DVector<f64>| {
            (0..panels * panel_width).map(|state| vector.get(state).map_or(0.0, |&w| w)).collect()
        };
        let mut entries = Vec::with_capacity(transitions.len() * panels * states * panel_width);
        for matrix in transitions {
            for first in (0..panels).map(|panel| panel * panel_width) {
                for row in 0..states {
                    let entry = |column| matrix.get((row, column)).map_or(0.0, |&w| w);
                    entries.extend((first..first + panel_width).map(entry));
                }
            }
        }
        let (initial, final_weights) = (padded(initial), padded(final_weights));
        Self { states, panel_width, initial, entries, final_weights }
    }

    /// No product is fused and no sum reordered, so every processor gives the same bits.
    pub(super) fn weights<'w>(&self, words: impl Iterator<Item = &'w [Symbol]>) -> Vec<f64> {
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || match self.panel_width {
                8 => self.weigh::<8>(words),
                16 => self.weigh::<16>(words),
                24 => self.weigh::<24>(words),
                _ => self.weigh::<WIDEST_PANEL>(words),
            },
        )
    }

    #[inline(always)]
    fn weigh<'w, const WIDTH: usize>(&self, words: impl Iterator<Item = &'w [Symbol]>) -> Vec<f64> {
        let (rows, _) = self.entries.as_chunks::<WIDTH>();
        let rows_per_symbol = self.initial.len() / WIDTH * self.states;
        let mut buffers = [self.initial.clone(), self.initial.clone()];
        let [mut before, mut after] = buffers.each_mut().map(Vec::as_mut_slice);
        let mut weights = Vec::with_capacity(words.size_hint().0);
        for word in words {
            before.copy_from_slice(&self.initial);
            for symbol in word {
                let mut matrix = &rows[symbol.index() * rows_per_symbol..];
                for sums in after.as_chunks_mut().0 {
                    let panel;
                    (panel, matrix) = matrix.split_at(self.states);
                    *sums = combine(before, panel);
                }
                std::mem::swap(&mut before, &mut after);
            }
            let terms = before[..self.states].iter().zip(&self.final_weights);
            weights.push(terms.fold(0.0, |sum, (x, y)| sum + x * y));
        }
        weights
    }
}

/// The sum of `rows`, each times its coefficient.
#[inline(always)]
fn combine<const WIDTH: usize>(coefficients: &[f64], rows: &[[f64; WIDTH]]) -> [f64; WIDTH] {
    let mut sums = [0.0; WIDTH];
    for (coefficient, row) in coefficients.iter().zip(rows) {
        for column in 0..WIDTH {
            sums[column] += coefficient * row[column];
        }
    }
    sums
}

//! The weights of a WFA, laid out for vector instructions.

use nalgebra::{DMatrix, DVector};
use pulp::{Arch, Simd, WithSimd};

use crate::Symbol;

/// A row is cut into panels of at most this many blocks, whose sums fit in registers.
const WIDEST_PANEL: usize = 4;
const LANES: usize = 8;

/// As many weights as the widest vector holds, within one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
struct Block([f64; LANES]);

/// The matrices by symbol, then panel, then row. Rows are padded with zeros.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Packed {
    states: usize,
    panel_blocks: usize,
    initial: Vec<f64>,
    entries: Vec<Block>,
    final_weights: Vec<f64>,
}

impl Packed {
    pub(super) fn new(
        initial: &DVector<f64>,
        transitions: &[DMatrix<f64>],
        final_weights: &DVector<f64>,
    ) -> Self {
        let states = initial.len();
        let panels = states.div_ceil(WIDEST_PANEL * LANES);
        let panel_blocks = states.div_ceil(panels * LANES);
        let mut entries = Vec::with_capacity(transitions.len() * panels * states * panel_blocks);
        for matrix in transitions {
            for first in (0..panels).map(|panel| panel * panel_blocks) {
                for row in 0..states {
                    let entry = |column| matrix.get((row, column)).map_or(0.0, |&w| w);
                    let block = |block| Block(std::array::from_fn(|at| entry(block * LANES + at)));
                    entries.extend((first..first + panel_blocks).map(block));
                }
            }
        }
        let mut initial = initial.as_slice().to_vec();
        initial.resize(panels * panel_blocks * LANES, 0.0);
        let final_weights = final_weights.as_slice().to_vec();
        Self { states, panel_blocks, initial, entries, final_weights }
    }

    /// No product is fused, and sums have a fixed order, so every processor gives the same bits.
    pub(super) fn weight(&self, word: &[Symbol]) -> f64 {
        match self.panel_blocks {
            1 => Arch::new().dispatch(Weighing::<1>(self, word)),
            2 => Arch::new().dispatch(Weighing::<2>(self, word)),
            3 => Arch::new().dispatch(Weighing::<3>(self, word)),
            _ => Arch::new().dispatch(Weighing::<WIDEST_PANEL>(self, word)),
        }
    }
}

struct Weighing<'a, const BLOCKS: usize>(&'a Packed, &'a [Symbol]);

impl<const BLOCKS: usize> WithSimd for Weighing<'_, BLOCKS> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let Self(Packed { states, initial, entries, final_weights, .. }, word) = self;
        let (rows, width) = (entries.as_chunks::<BLOCKS>().0, initial.len());
        let rows_per_symbol = width / (BLOCKS * LANES) * states;
        // An allocation would cost as much as a short word.
        let (mut small, mut large) = ([0.0; 2 * WIDEST_PANEL * LANES], Vec::new());
        let buffers = small.get_mut(..2 * width).unwrap_or_else(|| {
            large.resize(2 * width, 0.0);
            &mut large
        });
        let (mut before, mut after) = buffers.split_at_mut(width);
        before.copy_from_slice(initial);
        for symbol in word {
            let mut matrix = &rows[symbol.index() * rows_per_symbol..];
            for sums in after.chunks_exact_mut(BLOCKS * LANES) {
                let panel;
                (panel, matrix) = matrix.split_at(*states);
                combine(simd, &before[..*states], panel, sums);
            }
            std::mem::swap(&mut before, &mut after);
        }
        before.iter().zip(final_weights).fold(0.0, |sum, (x, y)| sum + x * y)
    }
}

/// The sum of `rows`, each times its coefficient. Even and odd rows are summed apart, so that an
/// addition need not wait for the one before.
#[inline(always)]
fn combine<S: Simd, const BLOCKS: usize>(
    simd: S,
    coefficients: &[f64],
    rows: &[[Block; BLOCKS]],
    sums: &mut [f64],
) {
    // Wider vectors leave part of each block unused, and the compiler drops that.
    let [mut even, mut odd] = [[[simd.splat_f64s(0.0); LANES]; BLOCKS]; 2];
    let (pairs, last) = coefficients.as_chunks::<2>();
    for (pair, rows) in pairs.iter().zip(rows.as_chunks::<2>().0) {
        add_multiple(simd, &mut even, pair[0], &rows[0]);
        add_multiple(simd, &mut odd, pair[1], &rows[1]);
    }
    if let ([coefficient], Some(row)) = (last, rows.last()) {
        add_multiple(simd, &mut even, *coefficient, row);
    }
    for block in 0..BLOCKS {
        let (sums, _) = S::as_mut_simd_f64s(&mut sums[block * LANES..][..LANES]);
        for (at, sum) in sums.iter_mut().enumerate() {
            *sum = simd.add_f64s(even[block][at], odd[block][at]);
        }
    }
}

#[inline(always)]
fn add_multiple<S: Simd, const BLOCKS: usize>(
    simd: S,
    sums: &mut [[S::f64s; LANES]; BLOCKS],
    factor: f64,
    row: &[Block; BLOCKS],
) {
    let factor = simd.splat_f64s(factor);
    for (sums, block) in sums.iter_mut().zip(row) {
        for (sum, &entries) in sums.iter_mut().zip(S::as_simd_f64s(&block.0).0) {
            *sum = simd.add_f64s(*sum, simd.mul_f64s(factor, entries));
        }
    }
}

//! The product of a batch of rows with a packed matrix.

use std::array;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::lanes::{Lanes, NEGLIGIBLE};
use super::{InstructionSet, Job, Kernel};
use crate::weights::Matrix;

/// How many values fill a cache line, and the widest vector.
const LINE: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; LINE]);

/// Values that start on a cache line.
#[derive(Clone, Default)]
pub(crate) struct Aligned(Vec<Line>);

impl Aligned {
    /// Room for `count` values, and for a vector that starts at the last. It never shrinks.
    pub(crate) fn room(&mut self, count: usize) -> &mut [f32] {
        let lines = count.div_ceil(LINE) + 1;
        if self.0.len() < lines {
            self.0.resize(lines, Line::zeroed());
        }
        bytemuck::cast_slice_mut(&mut self.0)
    }

    pub(crate) fn values(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }
}

/// `count` rows that start `stride` values apart.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub(crate) values: &'a [f32],
    pub(crate) stride: usize,
    pub(crate) count: usize,
}

impl<'a> Rows<'a> {
    /// What lies from `offset` on in each of the rows of `stride` that fill `values`.
    pub(crate) fn within(values: &'a [f32], stride: usize, offset: usize) -> Self {
        Self { values: &values[offset..], stride, count: values.len() / stride }
    }

    #[inline(always)]
    pub(crate) fn row(&self, index: usize) -> &'a [f32] {
        &self.values[index * self.stride..]
    }
}

/// A linear map in panels. A panel holds one vector of outputs: their weights for the first input,
/// then for the second, and so on.
#[derive(Clone)]
pub(crate) struct Packed {
    kernel: Kernel,
    inputs: usize,
    stride: usize,
    panels: Aligned,
    bias: Aligned,
}

impl Packed {
    /// Packs the map to the given `outputs`, which are rows of `weight`.
    pub(crate) fn new(
        kernel: Kernel,
        weight: &Matrix,
        bias: Option<&[f32]>,
        outputs: Range<usize>,
    ) -> Self {
        let (lanes, inputs) = (kernel.lanes(), weight.columns());
        let stride = outputs.len().next_multiple_of(lanes);
        let (panels, padded_bias) = (Aligned::default(), Aligned::default());
        let mut packed = Self { kernel, inputs, stride, panels, bias: padded_bias };
        let (panels, padded_bias) = (packed.panels.room(stride * inputs), packed.bias.room(stride));
        for (index, output) in outputs.enumerate() {
            padded_bias[index] = bias.map_or(0.0, |bias| bias[output]);
            let lane = &mut panels[index / lanes * lanes * inputs + index % lanes..];
            let row = &weight.values()[output * inputs..][..inputs];
            for (slot, &value) in lane.iter_mut().step_by(lanes).zip(row) {
                *slot = if value.abs() < NEGLIGIBLE { 0.0 } else { value };
            }
        }
        packed
    }

    /// The multiplications for one row.
    pub(crate) fn cost(&self) -> usize {
        self.inputs * self.stride
    }

    /// Maps each of `rows`, and leaves the results in `buffer`.
    pub(crate) fn apply<'b>(&self, rows: Rows<'_>, buffer: &'b mut Aligned) -> Rows<'b> {
        let out = buffer.room(rows.count * self.stride);
        self.kernel.run(Product { map: self, rows, out });
        Rows { values: buffer.values(), stride: self.stride, count: rows.count }
    }
}

struct Product<'a> {
    map: &'a Packed,
    rows: Rows<'a>,
    out: &'a mut [f32],
}

impl Job for Product<'_> {
    type Output = ();

    /// Covers the result with tiles that are as large as the registers allow.
    #[inline(always)]
    fn run<S: InstructionSet>(mut self, simd: S) {
        let (count, inputs) = (self.rows.count, self.map.inputs);
        let (fours, roomy) = (count - count % 4, S::REGISTER_COUNT >= 32);
        if fours > 0 {
            // In slices of inputs, a tile's weights stay in the first-level cache for all rows.
            for depth in even_pieces(inputs, (2048 / S::F32_LANES).min(256)) {
                self.cover::<S, 4>(simd, 0..fours, depth, if roomy { 5 } else { 3 });
            }
        }
        match count % 4 {
            1 => self.cover::<S, 1>(simd, fours..count, 0..inputs, 8),
            2 => self.cover::<S, 2>(simd, fours..count, 0..inputs, 4),
            3 => self.cover::<S, 3>(simd, fours..count, 0..inputs, 3),
            _ => {}
        }
    }
}

impl Product<'_> {
    /// Computes `rows` over the inputs `depth`, in strips of at most `widest` panels.
    #[inline(always)]
    fn cover<S: InstructionSet, const ROWS: usize>(
        &mut self,
        simd: S,
        rows: Range<usize>,
        depth: Range<usize>,
        widest: usize,
    ) {
        for panels in even_pieces(self.map.stride / S::F32_LANES, widest) {
            let (rows, depth, first) = (rows.clone(), depth.clone(), panels.start);
            match panels.len().min(widest) {
                1 => self.strip::<S, ROWS, 1>(simd, rows, depth, first),
                2 => self.strip::<S, ROWS, 2>(simd, rows, depth, first),
                3 => self.strip::<S, ROWS, 3>(simd, rows, depth, first),
                4 => self.strip::<S, ROWS, 4>(simd, rows, depth, first),
                5 => self.strip::<S, ROWS, 5>(simd, rows, depth, first),
                6 => self.strip::<S, ROWS, 6>(simd, rows, depth, first),
                7 => self.strip::<S, ROWS, 7>(simd, rows, depth, first),
                8 => self.strip::<S, ROWS, 8>(simd, rows, depth, first),
                _ => unreachable!("no strip is wider"),
            }
        }
    }

    /// Takes `PANELS` panels from `first` down the rows, with each tile's sums in registers.
    #[inline(always)]
    fn strip<S: InstructionSet, const ROWS: usize, const PANELS: usize>(
        &mut self,
        simd: S,
        rows: Range<usize>,
        depth: Range<usize>,
        first: usize,
    ) {
        let (map, length) = (self.map, depth.len());
        let stride = map.stride / S::F32_LANES;
        let out: &mut [S::f32s] = bytemuck::cast_slice_mut(self.out);
        let bias = &bytemuck::cast_slice::<_, S::f32s>(map.bias.values())[first..][..PANELS];
        let mut panels = [bytemuck::cast_slice::<_, S::f32s>(map.panels.values()); PANELS];
        for (index, panel) in panels.iter_mut().enumerate() {
            *panel = &panel[(first + index) * map.inputs + depth.start..][..length];
        }
        for top in rows.step_by(ROWS) {
            let inputs: [&[f32]; ROWS] =
                array::from_fn(|row| &self.rows.row(top + row)[depth.start..][..length]);
            let mut sums = [[bias[0]; PANELS]; ROWS];
            for (row, sums) in sums.iter_mut().enumerate() {
                let so_far = &out[(top + row) * stride + first..][..PANELS];
                sums.copy_from_slice(if depth.start == 0 { bias } else { so_far });
            }
            for at in 0..length {
                for (sums, input) in sums.iter_mut().zip(&inputs) {
                    let input = Lanes::splat(simd, input[at]);
                    for (sum, panel) in sums.iter_mut().zip(&panels) {
                        *sum = input.mul_add(Lanes(simd, panel[at]), Lanes(simd, *sum)).1;
                    }
                }
            }
            for (row, sums) in sums.iter().enumerate() {
                out[(top + row) * stride + first..][..PANELS].copy_from_slice(sums);
            }
        }
    }
}

/// `0..length` in the fewest pieces of at most `longest`, as equal as they can be.
#[inline(always)]
fn even_pieces(length: usize, longest: usize) -> impl Iterator<Item = Range<usize>> {
    let pieces = length.div_ceil(longest);
    let (size, longer) = (length / pieces, length % pieces);
    let start = move |piece: usize| piece * size + piece.min(longer);
    (0..pieces).map(move |piece| start(piece)..start(piece + 1))
}

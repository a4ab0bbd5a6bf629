//! The product of a batch of rows with a packed matrix.

use std::ops::Range;

use super::lanes::NEGLIGIBLE;
use super::memory::{Aligned, LINE, Panels};
use super::{InstructionSet, Job, Kernel};
use crate::weights::Matrix;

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
pub(crate) struct Packed {
    kernel: Kernel,
    inputs: usize,
    stride: usize,
    panels: Panels,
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
        let mut padded_bias = Aligned::default();
        let own_bias = bias.map_or(&[][..], |bias| &bias[outputs.clone()]);
        padded_bias.room(stride)[..own_bias.len()].copy_from_slice(own_bias);

        // Each panel is filled as soon as it is made, while its memory is still in the cache.
        let mut panels = Panels::with_capacity(stride * inputs);
        let rows = &weight.values()[outputs.start * inputs..outputs.end * inputs];
        for (index, rows) in rows.chunks((lanes * inputs).max(1)).enumerate() {
            let start = index * lanes * inputs;
            let panel = &mut panels.room(start + lanes * inputs)[start..][..lanes * inputs];
            for (input, vector) in panel.chunks_exact_mut(lanes).enumerate() {
                for (slot, row) in vector.iter_mut().zip(rows.chunks_exact(inputs)) {
                    *slot = row[input];
                }
            }
            for value in panel {
                *value = if value.abs() < NEGLIGIBLE { 0.0 } else { *value };
            }
        }
        Self { kernel, inputs, stride, panels, bias: padded_bias }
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

/// Maps that change at every step of a training. Their `stride` is a whole number of vectors.
impl Packed {
    pub(crate) fn empty(kernel: Kernel) -> Self {
        let panels = Panels::Heap(Aligned::default());
        Self { kernel, inputs: 0, stride: 0, panels, bias: Aligned::default() }
    }

    /// Becomes the map whose weights for each input are one of `rows`.
    pub(crate) fn set_rows(&mut self, rows: Rows<'_>, bias: &[f32]) {
        self.reshape(rows.count, rows.stride, bias);
        self.kernel.run(Repack::<false> { map: self, rows });
    }

    /// Becomes the map whose weights for each output are one of `rows`.
    pub(crate) fn set_columns(&mut self, rows: Rows<'_>) {
        self.reshape(rows.stride, self.kernel.padded(rows.count), &[]);
        self.kernel.run(Repack::<true> { map: self, rows });
    }

    fn reshape(&mut self, inputs: usize, stride: usize, bias: &[f32]) {
        (self.inputs, self.stride) = (inputs, stride);
        self.bias.room(stride)[..bias.len()].copy_from_slice(bias);
    }
}

struct Repack<'a, const IS_TRANSPOSED: bool> {
    map: &'a mut Packed,
    rows: Rows<'a>,
}

impl<const IS_TRANSPOSED: bool> Job for Repack<'_, IS_TRANSPOSED> {
    type Output = ();

    #[inline(always)]
    fn run<S: InstructionSet>(self, _: S) {
        let (Self { map, rows }, lanes) = (self, S::F32_LANES);
        let panels = &mut map.panels.room(map.inputs * map.stride)[..map.inputs * map.stride];
        if IS_TRANSPOSED {
            for output in 0..rows.count {
                let panel = &mut panels[output / lanes * lanes * map.inputs..];
                let vectors = panel.chunks_exact_mut(lanes);
                for (vector, &value) in vectors.zip(&rows.row(output)[..map.inputs]) {
                    vector[output % lanes] = value;
                }
            }
            return;
        }
        // A few rows at a time, so that both sides go through whole cache lines.
        for inputs in even_pieces(map.inputs, LINE) {
            for (index, panel) in panels.chunks_exact_mut(lanes * map.inputs).enumerate() {
                for input in inputs.clone() {
                    let vector = &rows.row(input)[index * lanes..][..lanes];
                    panel[input * lanes..][..lanes].copy_from_slice(vector);
                }
            }
        }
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
            let place = Place { rows: rows.clone(), depth: depth.clone(), panel: panels.start };
            match panels.len().min(widest) {
                1 => simd.enter(Strip::<ROWS, 1>(self, &place)),
                2 => simd.enter(Strip::<ROWS, 2>(self, &place)),
                3 => simd.enter(Strip::<ROWS, 3>(self, &place)),
                4 => simd.enter(Strip::<ROWS, 4>(self, &place)),
                5 => simd.enter(Strip::<ROWS, 5>(self, &place)),
                6 => simd.enter(Strip::<ROWS, 6>(self, &place)),
                7 => simd.enter(Strip::<ROWS, 7>(self, &place)),
                8 => simd.enter(Strip::<ROWS, 8>(self, &place)),
                _ => unreachable!("no strip is wider"),
            }
        }
    }
}

/// A part of a product: some rows, over some inputs, from one panel on.
struct Place {
    rows: Range<usize>,
    depth: Range<usize>,
    panel: usize,
}

/// A column of tiles of `ROWS` rows and `PANELS` vectors, whose sums stay in registers.
struct Strip<'s, 'a, const ROWS: usize, const PANELS: usize>(&'s mut Product<'a>, &'s Place);

impl<const ROWS: usize, const PANELS: usize> Job for Strip<'_, '_, ROWS, PANELS> {
    type Output = ();

    #[inline(always)]
    fn run<S: InstructionSet>(self, simd: S) {
        let Self(&mut Product { map, rows, ref mut out }, place) = self;
        let (from, length) = (place.depth.start, place.depth.len());
        let stride = map.stride / S::F32_LANES;
        let out = &mut bytemuck::cast_slice_mut::<_, S::f32s>(out)[place.panel..];
        let bias = &bytemuck::cast_slice::<_, S::f32s>(map.bias.values())[place.panel..][..PANELS];
        let mut panels = [bytemuck::cast_slice::<_, S::f32s>(map.panels.values()); PANELS];
        for (index, panel) in panels.iter_mut().enumerate() {
            *panel = &panel[(place.panel + index) * map.inputs + from..][..length];
        }
        for top in place.rows.clone().step_by(ROWS) {
            let mut inputs = [rows.values; ROWS];
            let mut sums = [[bias[0]; PANELS]; ROWS];
            for row in 0..ROWS {
                inputs[row] = &rows.row(top + row)[from..][..length];
                let so_far = if from == 0 { bias } else { &out[(top + row) * stride..][..PANELS] };
                sums[row].copy_from_slice(so_far);
            }
            for at in 0..length {
                let mut weights = [bias[0]; PANELS];
                for panel in 0..PANELS {
                    weights[panel] = panels[panel][at];
                }
                for row in 0..ROWS {
                    let input = simd.splat_f32s(inputs[row][at]);
                    for (sum, &weight) in sums[row].iter_mut().zip(&weights) {
                        *sum = simd.multiply_add(input, weight, *sum);
                    }
                }
            }
            for (row, sums) in sums.iter().enumerate() {
                out[(top + row) * stride..][..PANELS].copy_from_slice(sums);
            }
        }
    }
}

/// `0..length` in the fewest pieces of at most `longest`, as equal as they can be.
#[inline(always)]
pub(super) fn even_pieces(length: usize, longest: usize) -> impl Iterator<Item = Range<usize>> {
    let pieces = length.div_ceil(longest);
    let (size, longer) = (length / pieces, length % pieces);
    let start = move |piece: usize| piece * size + piece.min(longer);
    (0..pieces).map(move |piece| start(piece)..start(piece + 1))
}

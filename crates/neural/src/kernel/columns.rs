//! A transformer's arithmetic, with one position in each lane.
//!
//! Its rows are too short to fill vectors, and its norms and softmaxes would have to sum across
//! lanes. With the positions side by side, every operation is the scalar one, done for a whole
//! vector of positions. No lane reads another, so a result does not depend on its batch.

use std::ops::Range;

use super::lanes::{Lanes, NEGLIGIBLE};
use super::memory::Panels;
use super::product::even_pieces;
use super::{Aligned, InstructionSet, Job, Kernel};
use crate::weights::{Activation, Linear, Norm};

/// How many outputs are computed together. Every stride is a multiple of it.
pub(super) const PANEL: usize = 8;
/// How many vectors of positions share each weight that is loaded.
pub(crate) const TILE: usize = 3;
/// The most inputs whose vectors are read again for each panel, and so should stay in the cache.
const DEPTH: usize = 768;

/// The values of some positions. Each vector of positions has its first value, then its second, and
/// so on.
#[derive(Default)]
pub(crate) struct Columns {
    values: Aligned,
    /// How many values a position has room for.
    stride: usize,
    vectors: usize,
    lanes: usize,
}

impl Columns {
    /// Makes room for `width` values at each of `positions`, and keeps none of them.
    pub(crate) fn reshape(&mut self, kernel: Kernel, positions: usize, width: usize) {
        self.lanes = kernel.lanes();
        self.vectors = positions.div_ceil(self.lanes);
        self.stride = width.next_multiple_of(PANEL);
        self.values.room(self.len());
    }

    pub(crate) fn clear(&mut self) {
        self.values_mut().fill(0.0);
    }

    fn len(&self) -> usize {
        self.vectors * self.stride * self.lanes
    }

    fn values_mut(&mut self) -> &mut [f32] {
        let count = self.len();
        &mut self.values.room(count)[..count]
    }

    pub(crate) fn positions(&self) -> usize {
        self.vectors * self.lanes
    }

    /// Sets the first values of one position.
    pub(crate) fn write(&mut self, position: usize, row: impl Iterator<Item = f32>) {
        let lanes = self.lanes;
        let start = position / lanes * lanes * self.stride + position % lanes;
        let places = self.values_mut()[start..].chunks_mut(lanes);
        places.zip(row).for_each(|(place, value)| place[0] = value);
    }

    /// Fills `row` with the values of one position, from its value `first` on.
    pub(crate) fn read(&self, position: usize, first: usize, row: &mut [f32]) {
        let start = (position / self.lanes * self.stride + first) * self.lanes;
        let places = self.values.values()[start..].chunks_exact(self.lanes);
        let lane = position % self.lanes;
        row.iter_mut().zip(places).for_each(|(value, place)| *value = place[lane]);
    }

    /// The values of one vector of positions.
    #[inline(always)]
    pub(super) fn vector<S: InstructionSet>(&self, index: usize) -> &[S::f32s] {
        &bytemuck::cast_slice(self.values.values())[index * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub(super) fn vector_mut<S: InstructionSet>(&mut self, index: usize) -> &mut [S::f32s] {
        let stride = self.stride;
        &mut bytemuck::cast_slice_mut(self.values_mut())[index * stride..][..stride]
    }

    pub(crate) fn apply(&mut self, kernel: Kernel, operation: Operation<'_>) {
        kernel.run(InPlace { target: self, operation });
    }
}

/// What can be done to [`Columns`] in place.
#[derive(Clone, Copy)]
pub(crate) enum Operation<'a> {
    /// Takes the values of others, which have the same shape.
    Copy(&'a Columns),
    Add(&'a Columns),
    Normalise(&'a Norm),
    /// Activates so many units. If they are gates, they are multiplied by the next as many.
    Activate {
        activation: Activation,
        units: usize,
        is_gated: bool,
    },
    /// Turns the values of so many heads by each position's `angles`: its cosines, then its sines.
    Rotate {
        angles: &'a Columns,
        heads: usize,
        head_width: usize,
    },
}

struct InPlace<'a> {
    target: &'a mut Columns,
    operation: Operation<'a>,
}

impl Job for InPlace<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: InstructionSet>(self, simd: S) {
        for index in 0..self.target.vectors {
            let values = self.target.vector_mut::<S>(index);
            match self.operation {
                Operation::Copy(other) => values.copy_from_slice(other.vector::<S>(index)),
                Operation::Add(other) => {
                    for (value, &summand) in values.iter_mut().zip(other.vector::<S>(index)) {
                        *value = simd.add_f32s(*value, summand);
                    }
                }
                Operation::Normalise(norm) => {
                    normalise(simd, &mut values[..norm.scale.len()], norm)
                }
                Operation::Activate { activation, units, is_gated } => {
                    let (hidden, rest) = values.split_at_mut(units);
                    activate(simd, hidden, activation);
                    if is_gated {
                        for (gate, &value) in hidden.iter_mut().zip(&*rest) {
                            *gate = simd.mul_f32s(*gate, value);
                        }
                    }
                }
                Operation::Rotate { angles, heads, head_width } => {
                    for head in values.chunks_exact_mut(head_width).take(heads) {
                        rotate(simd, head, angles.vector::<S>(index));
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn normalise<S: InstructionSet>(simd: S, values: &mut [S::f32s], norm: &Norm) {
    let zero = simd.splat_f32s(0.0);
    let share = simd.splat_f32s(1.0 / values.len() as f32);
    let mut sum = zero;
    if norm.centres {
        for &value in &*values {
            sum = simd.add_f32s(sum, value);
        }
    }
    let mean = simd.mul_f32s(sum, share);
    let mut squares = zero;
    for value in &mut *values {
        *value = simd.sub_f32s(*value, mean);
        squares = simd.multiply_add(*value, *value, squares);
    }
    let mut factor = simd.multiply_add(squares, share, simd.splat_f32s(norm.epsilon));
    for lane in bytemuck::cast_slice_mut::<_, f32>(std::slice::from_mut(&mut factor)) {
        *lane = 1.0 / lane.sqrt();
    }
    for (index, (value, &scale)) in values.iter_mut().zip(&norm.scale).enumerate() {
        let shift = norm.shift.as_ref().map_or(0.0, |shift| shift[index]);
        let scaled = simd.mul_f32s(*value, factor);
        *value = simd.multiply_add(scaled, simd.splat_f32s(scale), simd.splat_f32s(shift));
    }
}

#[inline(always)]
fn activate<S: InstructionSet>(simd: S, values: &mut [S::f32s], activation: Activation) {
    // A closure would not inherit the instruction set.
    macro_rules! each {
        (|$value:ident| $new:expr) => {
            for place in values {
                let $value = Lanes(simd, *place);
                *place = $new.flushed().1;
            }
        };
    }
    match activation {
        Activation::Gelu => each!(|value| value.gelu()),
        Activation::GeluTanh => each!(|value| value.gelu_tanh()),
        Activation::Silu => each!(|value| (value * value.sigmoid())),
        Activation::Relu => each!(|value| value.relu()),
        other => each!(|value| value.activated(other)),
    }
}

#[inline(always)]
fn rotate<S: InstructionSet>(simd: S, head: &mut [S::f32s], angles: &[S::f32s]) {
    let half = head.len() / 2;
    let (firsts, seconds) = head.split_at_mut(half);
    for (pair, (first, second)) in firsts.iter_mut().zip(seconds).enumerate() {
        let cosine = Lanes(simd, angles[pair]);
        let sine = Lanes(simd, angles[half + pair]);
        let old = [Lanes(simd, *first), Lanes(simd, *second)];
        *first = (old[0] * cosine - old[1] * sine).1;
        *second = (old[1] * cosine + old[0] * sine).1;
    }
}

/// A linear map in panels, each with the weights of its outputs for the first input, then for the
/// second, and so on.
pub(crate) struct ColumnMap {
    inputs: usize,
    panels: Panels,
    bias: Vec<[f32; PANEL]>,
}

impl ColumnMap {
    pub(crate) fn new(Linear { weight, bias }: &Linear) -> Self {
        let inputs = weight.columns();
        let count = weight.rows().div_ceil(PANEL);
        let mut panels = Panels::with_capacity(count * inputs * PANEL);
        let vectors = panels.room(count * inputs * PANEL).as_chunks_mut::<PANEL>().0;
        for (output, row) in weight.values().chunks(inputs).enumerate() {
            for (weights, &value) in vectors[output / PANEL * inputs..].iter_mut().zip(row) {
                weights[output % PANEL] = if value.abs() < NEGLIGIBLE { 0.0 } else { value };
            }
        }
        let mut padded = vec![[0.0; PANEL]; count];
        let places = padded.as_flattened_mut().iter_mut();
        places.zip(bias.iter().flatten()).for_each(|(place, &value)| *place = value);
        Self { inputs, panels, bias: padded }
    }

    /// The multiplications for one position.
    pub(crate) fn cost(&self) -> usize {
        self.bias.len() * PANEL * self.inputs
    }

    pub(crate) fn apply(&self, kernel: Kernel, input: &Columns, output: &mut Columns) {
        self.apply_part(kernel, 0..self.bias.len() * PANEL, input, output);
    }

    /// Computes the outputs in `part`, and leaves the others undefined.
    pub(crate) fn apply_part(
        &self,
        kernel: Kernel,
        part: Range<usize>,
        input: &Columns,
        output: &mut Columns,
    ) {
        output.reshape(kernel, input.positions(), self.bias.len() * PANEL);
        let weights = self.panels.values().as_chunks().0;
        for depth in even_pieces(self.inputs, DEPTH) {
            let panels = part.start / PANEL..part.end.div_ceil(PANEL);
            kernel.run(Product { map: self, weights, input, output, panels, depth });
        }
    }
}

struct Product<'a> {
    map: &'a ColumnMap,
    weights: &'a [[f32; PANEL]],
    input: &'a Columns,
    output: &'a mut Columns,
    panels: Range<usize>,
    /// The inputs to add in.
    depth: Range<usize>,
}

impl Job for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: InstructionSet>(mut self, simd: S) {
        const HALF: usize = PANEL / 2;
        let vectors = self.input.vectors;
        for panel in self.panels.clone() {
            for first in (0..vectors).step_by(TILE) {
                match (vectors - first, S::REGISTER_COUNT >= 32) {
                    (1, _) => self.tile::<S, PANEL, 0, 1>(simd, panel, first),
                    (2, true) => self.tile::<S, PANEL, 0, 2>(simd, panel, first),
                    (_, true) => self.tile::<S, PANEL, 0, TILE>(simd, panel, first),
                    (2, false) => {
                        self.tile::<S, HALF, 0, 2>(simd, panel, first);
                        self.tile::<S, HALF, HALF, 2>(simd, panel, first);
                    }
                    (_, false) => {
                        self.tile::<S, HALF, 0, TILE>(simd, panel, first);
                        self.tile::<S, HALF, HALF, TILE>(simd, panel, first);
                    }
                }
            }
        }
    }
}

impl Product<'_> {
    /// Computes `OUTPUTS` of a panel, from its output `FROM` on, for `VECTORS` from `first` on. The
    /// sums stay in registers.
    #[inline(always)]
    fn tile<S: InstructionSet, const OUTPUTS: usize, const FROM: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        panel: usize,
        first: usize,
    ) {
        let start = self.depth.start;
        let length = self.depth.len();
        let top = panel * PANEL + FROM;
        let weights = &self.weights[panel * self.map.inputs + start..][..length];
        let mut inputs: [&[S::f32s]; VECTORS] = [&[]; VECTORS];
        let mut sums = [[simd.splat_f32s(0.0); OUTPUTS]; VECTORS];
        for vector in 0..VECTORS {
            inputs[vector] = &self.input.vector::<S>(first + vector)[start..][..length];
            if start > 0 {
                sums[vector]
                    .copy_from_slice(&self.output.vector::<S>(first + vector)[top..][..OUTPUTS]);
                continue;
            }
            for (sum, &bias) in sums[vector].iter_mut().zip(&self.map.bias[panel][FROM..]) {
                *sum = simd.splat_f32s(bias);
            }
        }
        for (index, weights) in weights.iter().enumerate() {
            let mut values = [sums[0][0]; VECTORS];
            for vector in 0..VECTORS {
                values[vector] = inputs[vector][index];
            }
            for output in 0..OUTPUTS {
                let weight = simd.splat_f32s(weights[FROM + output]);
                for (sums, &value) in sums.iter_mut().zip(&values) {
                    sums[output] = simd.multiply_add(weight, value, sums[output]);
                }
            }
        }
        for (vector, sums) in sums.iter().enumerate() {
            self.output.vector_mut::<S>(first + vector)[top..][..OUTPUTS].copy_from_slice(sums);
        }
    }
}

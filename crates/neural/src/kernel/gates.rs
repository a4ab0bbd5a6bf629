//! The cells' equations: from the two products of a step to the next state.

use super::lanes::Lanes;
use super::{InstructionSet, Job, Kernel, Rows};

/// An equation. Each replaces a value for every unit in every row of [`Gates::target`].
#[derive(Clone, Copy)]
pub(crate) enum Update<'a> {
    Tanh,
    Relu,
    Gru,
    /// Scales a copy of the state by the reset gate.
    Reset,
    /// A GRU whose new gate has this recurrent product, of the state after [`Self::Reset`].
    GruAfterReset(Rows<'a>),
    /// Replaces the cell state, and the output that follows it.
    Lstm,
}

/// One step of one layer, for a batch.
pub(crate) struct Gates<'a> {
    pub(crate) update: Update<'a>,
    pub(crate) units: usize,
    /// The input products, and which of them each row takes if not its own.
    pub(crate) input: (Rows<'a>, Option<&'a [u32]>),
    pub(crate) recurrent: Rows<'a>,
    /// Rows that start this far apart.
    pub(crate) target: (&'a mut [f32], usize),
}

impl Gates<'_> {
    pub(crate) fn apply(self, kernel: Kernel) {
        kernel.run(self);
    }
}

/// Replaces each vector `$old` at `$at` in `$values` by `$new`.
///
/// The last vector overlaps the one before it, as masked stores are slow, and so is computed
/// first. This is a macro because a closure would not inherit the instruction set.
macro_rules! replace {
    ($simd:ident, $values:expr, |$at:ident, $old:pat_param| $new:expr) => {{
        let values: &mut [f32] = $values;
        if let Some(last) = values.len().checked_sub(S::F32_LANES) {
            let ($at, $old) = (last, Lanes::load($simd, values, last));
            let tail = $new;
            for index in 0..last.div_ceil(S::F32_LANES) {
                let $at = index * S::F32_LANES;
                let $old = Lanes::load($simd, values, $at);
                $new.store(values, $at);
            }
            tail.store(values, last);
        } else {
            let ($at, $old) = (0, Lanes($simd, $simd.partial_load_f32s(values)));
            $simd.partial_store_f32s(values, $new.1);
        }
    }};
}

impl Job for Gates<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: InstructionSet>(self, simd: S) {
        let Self { update, units, input: (inputs, chosen), recurrent, target: (target, stride) } =
            self;
        for row in 0..recurrent.count {
            let input = inputs.row(chosen.map_or(row, |chosen| chosen[row] as usize));
            let gates = Products { simd, units, input, recurrent: recurrent.row(row) };
            let (state, rest) = target[row * stride..].split_at_mut(units);
            match update {
                Update::Tanh => replace!(simd, state, |at, _| gates.sum(0, at).tanh().flushed()),
                Update::Relu => replace!(simd, state, |at, _| gates.sum(0, at).relu()),
                Update::Gru => replace!(simd, state, |at, hidden| {
                    let reset = gates.sum(0, at).sigmoid();
                    let new = reset.mul_add(gates.recurrent(2, at), gates.input(2, at)).tanh();
                    gates.sum(1, at).sigmoid().mul_add(hidden - new, new).flushed()
                }),
                Update::Reset => replace!(simd, state, |at, hidden| {
                    (gates.sum(0, at).sigmoid() * hidden).flushed()
                }),
                Update::GruAfterReset(product) => replace!(simd, state, |at, hidden| {
                    let new = (gates.input(2, at) + Lanes::load(simd, product.row(row), at)).tanh();
                    gates.sum(1, at).sigmoid().mul_add(hidden - new, new).flushed()
                }),
                Update::Lstm => {
                    replace!(simd, state, |at, cell| {
                        let added = gates.sum(0, at).sigmoid() * gates.sum(2, at).tanh();
                        gates.sum(1, at).sigmoid().mul_add(cell, added).flushed()
                    });
                    let output = &mut rest[..units];
                    replace!(simd, output, |at, _| {
                        let cell = if units < S::F32_LANES {
                            Lanes(simd, simd.partial_load_f32s(state))
                        } else {
                            Lanes::load(simd, state, at)
                        };
                        (gates.sum(3, at).sigmoid() * cell.tanh()).flushed()
                    });
                }
            }
        }
    }
}

/// One row's products, gate after gate.
struct Products<'a, S> {
    simd: S,
    units: usize,
    input: &'a [f32],
    recurrent: &'a [f32],
}

impl<S: InstructionSet> Products<'_, S> {
    #[inline(always)]
    fn input(&self, gate: usize, at: usize) -> Lanes<S> {
        Lanes::load(self.simd, self.input, gate * self.units + at)
    }

    #[inline(always)]
    fn recurrent(&self, gate: usize, at: usize) -> Lanes<S> {
        Lanes::load(self.simd, self.recurrent, gate * self.units + at)
    }

    #[inline(always)]
    fn sum(&self, gate: usize, at: usize) -> Lanes<S> {
        self.input(gate, at) + self.recurrent(gate, at)
    }
}

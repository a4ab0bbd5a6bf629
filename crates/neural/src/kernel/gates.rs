//! The cells' equations: from the two products of a step to the next state.
//!
//! An activation is a long chain of instructions. With one to a loop, the processor overlaps many
//! turns of the loop; with a whole cell in one loop, it waits.

use std::ops::Range;

use super::lanes::Lanes;
use super::{InstructionSet, Job, Kernel, Rows};
use crate::weights::Activation;

/// An equation. Each replaces a value for every unit in every row of a target.
#[derive(Clone, Copy)]
pub(crate) enum Update<'a> {
    Tanh,
    Relu,
    Gru,
    /// Scales a copy of the state by the reset gate.
    Reset,
    /// Follows [`Self::Reset`], with the new gate's recurrent product of what that left.
    GruAfterReset(Rows<'a>),
    /// Replaces the cell state, and the output that follows it.
    Lstm,
}

/// The products of one step of one layer, for a batch. Each row holds gate after gate.
pub(crate) struct Gates<'a> {
    pub(crate) units: usize,
    pub(crate) input: Rows<'a>,
    /// Which row of `input` each state takes, if not its own.
    pub(crate) chosen: Option<&'a [u32]>,
    /// A row of `stride` values for each of `count` states. Sigmoid gates are left here.
    pub(crate) recurrent: &'a mut [f32],
    pub(crate) stride: usize,
    pub(crate) count: usize,
    /// What stands in place of the sigmoid, and of the hyperbolic tangent.
    pub(crate) activations: [Option<Activation>; 2],
}

impl Gates<'_> {
    /// Applies `update` to rows of `target` that start `stride` apart.
    pub(crate) fn apply(
        &mut self,
        kernel: Kernel,
        update: Update<'_>,
        target: &mut [f32],
        stride: usize,
    ) {
        let units = self.units;
        if matches!(update, Update::Gru | Update::Reset | Update::Lstm) {
            kernel.run(Sigmoids { gates: self, columns: 0..2 * units });
        }
        if matches!(update, Update::Lstm) {
            kernel.run(Sigmoids { gates: self, columns: 3 * units..4 * units });
        }
        match self.activations[1] {
            None => kernel.run(Equation::<true> { gates: self, update, target, stride }),
            Some(_) => kernel.run(Equation::<false> { gates: self, update, target, stride }),
        }
    }

    #[inline(always)]
    fn input_row(&self, row: usize) -> usize {
        self.chosen.map_or(row, |chosen| chosen[row] as usize)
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
            let mut $at = 0;
            while $at < last {
                let $old = Lanes::load($simd, values, $at);
                $new.store(values, $at);
                $at += S::F32_LANES;
            }
            tail.store(values, last);
        } else {
            let ($at, $old) = (0, Lanes($simd, $simd.partial_load_f32s(values)));
            $simd.partial_store_f32s(values, $new.1);
        }
    }};
}

struct Sigmoids<'s, 'a> {
    gates: &'s mut Gates<'a>,
    columns: Range<usize>,
}

impl Job for Sigmoids<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: InstructionSet>(self, simd: S) {
        let Self { gates, columns } = self;
        for row in 0..gates.count {
            let input = &gates.input.row(gates.input_row(row))[columns.start..];
            let sums = &mut gates.recurrent[row * gates.stride..][columns.clone()];
            match gates.activations[0] {
                None => replace!(simd, sums, |at, sum| {
                    (sum + Lanes::load(simd, input, at)).sigmoid()
                }),
                Some(other) => replace!(simd, sums, |at, sum| {
                    (sum + Lanes::load(simd, input, at)).activated(other)
                }),
            }
        }
    }
}

struct Equation<'s, 'a, const HAS_TANH: bool> {
    gates: &'s Gates<'a>,
    update: Update<'s>,
    target: &'s mut [f32],
    stride: usize,
}

impl<const HAS_TANH: bool> Job for Equation<'_, '_, HAS_TANH> {
    type Output = ();

    #[inline(always)]
    fn run<S: InstructionSet>(self, simd: S) {
        let Self { gates, update, target, stride } = self;
        let units = gates.units;
        let own = gates.activations[1].filter(|_| !HAS_TANH).unwrap_or(Activation::Tanh);
        for row in 0..gates.count {
            let input = gates.input.row(gates.input_row(row));
            let gate =
                Row { simd, units, input, recurrent: &gates.recurrent[row * gates.stride..] };
            let state = &mut target[row * stride..][..units];
            match update {
                Update::Tanh => {
                    replace!(simd, state, |at, _| gate.sum(0, at).activated(own).flushed())
                }
                Update::Relu => replace!(simd, state, |at, _| gate.sum(0, at).relu()),
                Update::Gru => replace!(simd, state, |at, hidden| {
                    let new =
                        gate.get(0, at).mul_add(gate.get(2, at), gate.input(2, at)).activated(own);
                    gate.get(1, at).mul_add(hidden - new, new).flushed()
                }),
                Update::Reset => {
                    replace!(simd, state, |at, hidden| (gate.get(0, at) * hidden).flushed())
                }
                Update::GruAfterReset(product) => replace!(simd, state, |at, hidden| {
                    let new = (gate.input(2, at) + Lanes::load(simd, product.row(row), at))
                        .activated(own);
                    gate.get(1, at).mul_add(hidden - new, new).flushed()
                }),
                Update::Lstm => replace!(simd, state, |at, cell| {
                    gate.get(0, at)
                        .mul_add(gate.sum(2, at).activated(own), gate.get(1, at) * cell)
                        .flushed()
                }),
            }
        }
        if let Update::Lstm = update {
            for row in 0..gates.count {
                let (cells, output) = target[row * stride..][..2 * units].split_at_mut(units);
                let gate = &gates.recurrent[row * gates.stride + 3 * units..];
                replace!(simd, output, |at, _| {
                    let cell = if units < S::F32_LANES {
                        Lanes(simd, simd.partial_load_f32s(cells))
                    } else {
                        Lanes::load(simd, cells, at)
                    };
                    (Lanes::load(simd, gate, at) * cell.activated(own)).flushed()
                });
            }
        }
    }
}

/// One state's row of [`Gates`].
struct Row<'a, S> {
    simd: S,
    units: usize,
    input: &'a [f32],
    recurrent: &'a [f32],
}

impl<S: InstructionSet> Row<'_, S> {
    /// The value of a sigmoid gate, or the recurrent product of another.
    #[inline(always)]
    fn get(&self, gate: usize, at: usize) -> Lanes<S> {
        Lanes::load(self.simd, &self.recurrent[gate * self.units..], at)
    }

    #[inline(always)]
    fn input(&self, gate: usize, at: usize) -> Lanes<S> {
        Lanes::load(self.simd, &self.input[gate * self.units..], at)
    }

    #[inline(always)]
    fn sum(&self, gate: usize, at: usize) -> Lanes<S> {
        self.input(gate, at) + self.get(gate, at)
    }
}

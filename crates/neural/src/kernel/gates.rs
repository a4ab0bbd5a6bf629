//! The cells' equations: from the two products of a step to the next state.
//!
//! An activation is a long chain of instructions. With one to a loop, the processor overlaps many
//! turns of the loop; with a whole cell in one loop, it waits. Writing several chains into one turn
//! gains nothing, as the compiler runs out of registers and puts them one after another.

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
    /// A row of `stride` values for each of `count` states. Activated gates are left here.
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
        match self.activations {
            [None, None] => kernel.run(Equation::<true> { gates: self, update, target, stride }),
            _ => kernel.run(Equation::<false> { gates: self, update, target, stride }),
        }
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

/// If `IS_USUAL`, the activations are the sigmoid and the hyperbolic tangent, and no loop asks.
struct Equation<'s, 'a, const IS_USUAL: bool> {
    gates: &'s mut Gates<'a>,
    update: Update<'s>,
    target: &'s mut [f32],
    stride: usize,
}

impl<const IS_USUAL: bool> Job for Equation<'_, '_, IS_USUAL> {
    type Output = ();

    #[inline(always)]
    fn run<S: InstructionSet>(mut self, simd: S) {
        let [sigmoid, tanh] = if IS_USUAL { [None; 2] } else { self.gates.activations };
        let sigmoid = sigmoid.unwrap_or(Activation::Sigmoid);
        let tanh = tanh.unwrap_or(Activation::Tanh);
        if matches!(self.update, Update::Gru | Update::Reset | Update::Lstm) {
            self.gates.activate(simd, 0..2, sigmoid);
        }
        match self.update {
            Update::Gru => self.gates.activate_new_gate(simd, tanh),
            Update::Lstm => {
                self.gates.activate(simd, 2..3, tanh);
                self.gates.activate(simd, 3..4, sigmoid);
            }
            _ => {}
        }
        self.replace_states(simd, tanh);
        if let Update::Lstm = self.update {
            self.replace_outputs(simd, tanh);
        }
    }
}

impl Gates<'_> {
    #[inline(always)]
    fn activate<S: InstructionSet>(&mut self, simd: S, gates: Range<usize>, by: Activation) {
        let columns = gates.start * self.units..gates.end * self.units;
        for row in 0..self.count {
            let input = &self.input.row(self.input_row(row))[columns.start..];
            let sums = &mut self.recurrent[row * self.stride..][columns.clone()];
            replace!(simd, sums, |at, sum| (sum + Lanes::load(simd, input, at)).activated(by));
        }
    }

    /// A GRU's third gate, whose recurrent product is scaled by the reset gate.
    #[inline(always)]
    fn activate_new_gate<S: InstructionSet>(&mut self, simd: S, by: Activation) {
        let units = self.units;
        for row in 0..self.count {
            let input = &self.input.row(self.input_row(row))[2 * units..];
            let (reset, new) = self.recurrent[row * self.stride..].split_at_mut(2 * units);
            replace!(simd, &mut new[..units], |at, product| {
                let reset = Lanes::load_at_most(simd, reset, at);
                reset.mul_add(product, Lanes::load(simd, input, at)).activated(by)
            });
        }
    }

    #[inline(always)]
    fn input_row(&self, row: usize) -> usize {
        self.chosen.map_or(row, |chosen| chosen[row] as usize)
    }
}

impl<const IS_USUAL: bool> Equation<'_, '_, IS_USUAL> {
    #[inline(always)]
    fn replace_states<S: InstructionSet>(&mut self, simd: S, tanh: Activation) {
        let (gates, units) = (&*self.gates, self.gates.units);
        for row in 0..gates.count {
            let input = gates.input.row(gates.input_row(row));
            let gate =
                Row { simd, units, input, recurrent: &gates.recurrent[row * gates.stride..] };
            let state = &mut self.target[row * self.stride..][..units];
            match self.update {
                Update::Tanh => {
                    replace!(simd, state, |at, _| gate.sum(0, at).activated(tanh).flushed())
                }
                Update::Relu => replace!(simd, state, |at, _| gate.sum(0, at).relu()),
                Update::Gru => replace!(simd, state, |at, hidden| {
                    let new = gate.get(2, at);
                    gate.get(1, at).mul_add(hidden - new, new).flushed()
                }),
                Update::Reset => {
                    replace!(simd, state, |at, hidden| (gate.get(0, at) * hidden).flushed())
                }
                Update::GruAfterReset(product) => replace!(simd, state, |at, hidden| {
                    let new = (gate.input(2, at) + Lanes::load(simd, product.row(row), at))
                        .activated(tanh);
                    gate.get(1, at).mul_add(hidden - new, new).flushed()
                }),
                Update::Lstm => replace!(simd, state, |at, cell| {
                    gate.get(0, at).mul_add(gate.get(2, at), gate.get(1, at) * cell).flushed()
                }),
            }
        }
    }

    /// An LSTM's outputs, which follow its cell state.
    #[inline(always)]
    fn replace_outputs<S: InstructionSet>(&mut self, simd: S, tanh: Activation) {
        let (gates, units) = (&*self.gates, self.gates.units);
        for row in 0..gates.count {
            let (cells, output) = self.target[row * self.stride..][..2 * units].split_at_mut(units);
            let gate = &gates.recurrent[row * gates.stride + 3 * units..];
            replace!(simd, output, |at, _| {
                let cell = Lanes::load_at_most(simd, cells, at);
                (Lanes::load(simd, gate, at) * cell.activated(tanh)).flushed()
            });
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
    /// The value of a gate that is activated, or the recurrent product of another.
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

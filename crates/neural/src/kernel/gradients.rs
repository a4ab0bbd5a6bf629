//! The cells' equations for training: forwards with all that they compute kept, and backwards.

use super::lanes::Lanes;
use super::{InstructionSet, Job, Kernel, Rows};
use crate::weights::Cell;

/// The rows of one layer, which are made of parts of `width` values: its units in whole vectors.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub(crate) cell: Cell,
    pub(crate) width: usize,
}

impl Layout {
    /// The length of a row of gates, which are in PyTorch's order.
    pub(crate) fn gates(self) -> usize {
        self.cell.gates() * self.width
    }

    /// The length of a state. After the output, a GRU's has the recurrent product of its new gate,
    /// and an LSTM's its cell and the hyperbolic tangent of that.
    pub(crate) fn state(self) -> usize {
        match self.cell {
            Cell::Lstm => 3 * self.width,
            Cell::Gru => 2 * self.width,
            _ => self.width,
        }
    }
}

/// Runs `$body` for the start `$at` of each vector in a part.
macro_rules! across {
    ($width:expr, |$at:ident| $body:expr) => {
        for vector in 0..$width / S::F32_LANES {
            let $at = vector * S::F32_LANES;
            $body;
        }
    };
}

/// One step of the words that have not ended.
pub(crate) struct Forward<'a> {
    pub(crate) layout: Layout,
    /// The input products, which the values of the gates replace.
    pub(crate) gates: &'a mut [f32],
    pub(crate) recurrent: Rows<'a>,
    pub(crate) before: &'a [f32],
    pub(crate) after: &'a mut [f32],
}

impl Forward<'_> {
    pub(crate) fn apply(self, kernel: Kernel) {
        kernel.run(self);
    }
}

impl Job for Forward<'_> {
    type Output = ();

    /// One activation to a loop, as in the kernels that only run a network.
    #[inline(always)]
    fn run<S: InstructionSet>(self, simd: S) {
        let Self { layout, gates, recurrent, before, after } = self;
        let (width, size) = (layout.width, layout.state());
        for row in 0..recurrent.count {
            let (gates, product) = (&mut gates[row * layout.gates()..], recurrent.row(row));
            let (before, after) = (&before[row * size..], &mut after[row * size..]);
            macro_rules! get {
                ($values:expr, $part:expr, $at:expr) => {
                    Lanes::load(simd, $values, $part * width + $at)
                };
            }
            macro_rules! sum {
                ($part:expr, $at:expr) => {
                    (get!(gates, $part, $at) + get!(product, $part, $at))
                };
            }
            if layout.cell.gates() > 1 {
                across!(2 * width, |at| sum!(0, at).sigmoid().store(gates, at));
            }
            match layout.cell {
                Cell::Relu => across!(width, |at| sum!(0, at).relu().store(after, at)),
                Cell::Tanh => across!(width, |at| sum!(0, at).tanh().flushed().store(after, at)),
                Cell::Gru | Cell::GruResetBefore => across!(width, |at| {
                    let kept = get!(product, 2, at);
                    let new = get!(gates, 0, at).mul_add(kept, get!(gates, 2, at)).tanh();
                    let output = get!(gates, 1, at).mul_add(get!(before, 0, at) - new, new);
                    new.store(gates, 2 * width + at);
                    kept.store(after, width + at);
                    output.flushed().store(after, at)
                }),
                Cell::Lstm => {
                    across!(width, |at| sum!(3, at).sigmoid().store(gates, 3 * width + at));
                    across!(width, |at| {
                        let (new, old) = (sum!(2, at).tanh(), get!(before, 1, at));
                        let cell = get!(gates, 0, at).mul_add(new, get!(gates, 1, at) * old);
                        new.store(gates, 2 * width + at);
                        cell.flushed().store(after, width + at)
                    });
                    across!(width, |at| {
                        let squashed = get!(after, 1, at).tanh();
                        squashed.store(after, 2 * width + at);
                        (get!(gates, 3, at) * squashed).flushed().store(after, at)
                    });
                }
            }
        }
    }
}

/// The same step, backwards. A slope is the loss's derivative by a value.
pub(crate) struct Backward<'a> {
    pub(crate) layout: Layout,
    pub(crate) count: usize,
    /// The values of the gates, which the slopes of the input products replace.
    pub(crate) gates: &'a mut [f32],
    /// Takes the slopes of the recurrent products.
    pub(crate) recurrent: &'a mut [f32],
    pub(crate) before: &'a [f32],
    pub(crate) after: &'a [f32],
    /// The outputs' slopes, through the layer above and through the next step's product.
    pub(crate) slopes: &'a [f32],
    /// The slopes that bypass that product: those of an LSTM's cells, or of a GRU's outputs.
    pub(crate) carried: &'a mut [f32],
}

impl Backward<'_> {
    pub(crate) fn apply(self, kernel: Kernel) {
        kernel.run(self);
    }
}

impl Job for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: InstructionSet>(self, simd: S) {
        let Self { layout, count, gates, recurrent, before, after, slopes, carried } = self;
        let (width, size, one) = (layout.width, layout.state(), Lanes(simd, simd.splat_f32s(1.0)));
        for row in 0..count {
            let (gates, recurrent) =
                (&mut gates[row * layout.gates()..], &mut recurrent[row * layout.gates()..]);
            let (before, after) = (&before[row * size..], &after[row * size..]);
            let (slopes, carried) = (&slopes[row * width..], &mut carried[row * width..]);
            macro_rules! get {
                ($values:expr, $part:expr, $at:expr) => {
                    Lanes::load(simd, $values, $part * width + $at)
                };
            }
            macro_rules! put {
                ($part:expr, $at:expr, $slope:expr) => {{
                    let slope = $slope.flushed();
                    slope.store(gates, $part * width + $at);
                    slope.store(recurrent, $part * width + $at);
                    slope
                }};
            }
            match layout.cell {
                Cell::Relu => across!(width, |at| {
                    put!(0, at, get!(slopes, 0, at).zero_where_negligible(get!(after, 0, at)))
                }),
                Cell::Tanh => across!(width, |at| {
                    let output = get!(after, 0, at);
                    put!(0, at, get!(slopes, 0, at) * (one - output * output))
                }),
                Cell::Gru | Cell::GruResetBefore => across!(width, |at| {
                    let (reset, update, new) =
                        (get!(gates, 0, at), get!(gates, 1, at), get!(gates, 2, at));
                    let slope = get!(slopes, 0, at) + get!(carried, 0, at);
                    let through = slope * (one - update);
                    let of_new = put!(2, at, through * (one - new * new));
                    let of_kept = (of_new * reset).flushed();
                    of_kept.store(recurrent, 2 * width + at);
                    put!(0, at, of_kept * get!(after, 1, at) * (one - reset));
                    put!(1, at, through * update * (get!(before, 0, at) - new));
                    (slope * update).flushed().store(carried, at)
                }),
                Cell::Lstm => across!(width, |at| {
                    let (input, forget) = (get!(gates, 0, at), get!(gates, 1, at));
                    let (new, output) = (get!(gates, 2, at), get!(gates, 3, at));
                    let (squashed, slope) = (get!(after, 2, at), get!(slopes, 0, at) * output);
                    let of_cell = slope.mul_add(one - squashed * squashed, get!(carried, 0, at));
                    let (of_new, of_old) = (of_cell * input, (of_cell * forget).flushed());
                    put!(0, at, of_new * new * (one - input));
                    put!(1, at, of_old * get!(before, 1, at) * (one - forget));
                    put!(2, at, of_new * (one - new * new));
                    put!(3, at, slope * squashed * (one - output));
                    of_old.store(carried, at)
                }),
            }
        }
    }
}

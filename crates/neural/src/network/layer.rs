//! One recurrent layer, packed for the kernels.

use super::input::{Input, Symbols};
use crate::kernel::{Aligned, Gates, Kernel, Packed, Rows, Update};
use crate::weights::{Activation, Cell, Layer, Linear, WeightsError};

/// One thread's buffers, which grow once and are then reused.
#[derive(Default)]
pub(super) struct Buffers {
    pub(super) input: Aligned,
    pub(super) recurrent: Aligned,
    spare: Aligned,
    second: Aligned,
}

/// What a layer reads in one step.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// For each state, a row of the layer's table.
    Symbols(&'a [u32]),
    /// For each state, a row of values.
    Rows(Rows<'a>),
    /// The values from this offset in each state: the outputs of the layer below.
    Below(usize),
}

/// Its state is an LSTM's cell values, and then the layer's outputs.
pub(super) struct PackedLayer {
    kernel: Kernel,
    cell: Cell,
    units: usize,
    activations: [Option<Activation>; 2],
    pub(super) input: Input,
    recurrent: Packed,
    /// An LSTM's projection, or the new gate of a GRU that resets before the product.
    second: Option<Packed>,
    pub(super) start: Vec<f32>,
    pub(super) outputs: usize,
}

impl PackedLayer {
    /// A first layer that reads `symbols` or, without them, a layer that reads rows of values.
    pub(super) fn new(
        kernel: Kernel,
        layer: &Layer,
        symbols: Option<Symbols<'_>>,
    ) -> Result<Self, WeightsError> {
        let input = Input::new(kernel, &layer.input, symbols)?;
        let (cell, units, outputs) = (layer.cell, layer.units(), layer.outputs());
        let Linear { weight, bias } = &layer.recurrent;
        let gates = |rows| Packed::new(kernel, weight, bias.as_deref(), rows);
        let (recurrent, second) = if cell == Cell::GruResetBefore {
            (gates(0..2 * units), Some(gates(2 * units..3 * units)))
        } else {
            let project = |matrix| Packed::new(kernel, matrix, None, 0..outputs);
            (gates(0..weight.rows()), layer.projection.as_ref().map(project))
        };
        let cells = if cell == Cell::Lstm { units } else { 0 };
        let mut start = layer.start_cell.clone().unwrap_or_else(|| vec![0.0; cells]);
        start.extend(layer.start_hidden.clone().unwrap_or_else(|| vec![0.0; outputs]));
        let activations = [layer.gate_activation, layer.activation];
        Ok(Self { kernel, cell, units, activations, input, recurrent, second, start, outputs })
    }

    /// Where the outputs lie in the layer's state.
    pub(super) fn output_offset(&self) -> usize {
        self.start.len() - self.outputs
    }

    /// About how many multiplications a step takes, with activations at their price.
    pub(super) fn cost(&self) -> usize {
        let input = self.input.cost();
        let activations = 24 * self.units * (self.cell.gates() + 1);
        input + self.recurrent.cost() + self.second.as_ref().map_or(0, Packed::cost) + activations
    }

    /// Steps the layer's part, which starts at `offset`, of each of `states` of `stride` values.
    pub(super) fn step(
        &self,
        source: Source<'_>,
        (states, stride): (&mut [f32], usize),
        offset: usize,
        buffers: &mut Buffers,
    ) {
        let (rows, chosen) = match source {
            Source::Symbols(symbols) => (Rows { values: &[], stride, count: 0 }, Some(symbols)),
            Source::Rows(rows) => (rows, None),
            Source::Below(below) => (Rows::within(states, stride, below), None),
        };
        let mut buffer = std::mem::take(&mut buffers.input);
        let products = self.input.products(rows, &mut buffer);
        self.advance((products, chosen), (states, stride), offset, buffers);
        buffers.input = buffer;
    }

    /// As [`step`](Self::step), with the input products at hand. Each state takes its own row of
    /// them, or the one that is chosen for it.
    pub(super) fn advance(
        &self,
        (input, chosen): (Rows<'_>, Option<&[u32]>),
        (states, stride): (&mut [f32], usize),
        offset: usize,
        buffers: &mut Buffers,
    ) {
        let (units, count, activations) = (self.units, states.len() / stride, self.activations);
        let hidden = Rows::within(states, stride, offset + self.output_offset());
        let width = self.recurrent.apply(hidden, &mut buffers.recurrent).stride;
        let recurrent = buffers.recurrent.room(count * width);
        let mut gates =
            Gates { units, input, chosen, recurrent, stride: width, count, activations };
        let mut apply =
            |update, target: &mut [f32], stride| gates.apply(self.kernel, update, target, stride);
        let states = &mut states[offset..];
        let Some(second) = &self.second else {
            let update = match self.cell {
                Cell::Tanh => Update::Tanh,
                Cell::Relu => Update::Relu,
                Cell::Gru | Cell::GruResetBefore => Update::Gru,
                Cell::Lstm => Update::Lstm,
            };
            return apply(update, states, stride);
        };

        // The second product reads what the gates make of a copy of the state.
        let copy = &mut buffers.spare.room(count * 2 * units)[..count * 2 * units];
        copy_rows(Rows { values: states, stride, count }, units, copy, 2 * units);
        if self.cell == Cell::Lstm {
            apply(Update::Lstm, copy, 2 * units);
            let projected = second.apply(Rows::within(copy, 2 * units, units), &mut buffers.second);
            copy_rows(Rows::within(copy, 2 * units, 0), units, states, stride);
            copy_rows(projected, self.outputs, &mut states[units..], stride);
        } else {
            apply(Update::Reset, copy, 2 * units);
            let product = second.apply(Rows::within(copy, 2 * units, 0), &mut buffers.second);
            apply(Update::GruAfterReset(product), states, stride);
        }
    }
}

pub(super) fn pack(kernel: Kernel, Linear { weight, bias }: &Linear) -> Packed {
    Packed::new(kernel, weight, bias.as_deref(), 0..weight.rows())
}

/// Copies the first `width` values of each of `rows` to rows that start `stride` apart.
pub(super) fn copy_rows(rows: Rows<'_>, width: usize, target: &mut [f32], stride: usize) {
    for index in 0..rows.count {
        target[index * stride..][..width].copy_from_slice(&rows.row(index)[..width]);
    }
}

/// Steps a stack of layers, whose states lie one after another at the start of each of `states`.
pub(super) fn step_stack(
    layers: &[PackedLayer],
    mut source: Source<'_>,
    (states, stride): (&mut [f32], usize),
    buffers: &mut Buffers,
) {
    let mut offset = 0;
    for layer in layers {
        layer.step(source, (states, stride), offset, buffers);
        source = Source::Below(offset + layer.output_offset());
        offset += layer.start.len();
    }
}

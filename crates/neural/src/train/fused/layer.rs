//! Back-propagation through time, for one recurrent layer.

use std::ops::Range;

use super::dense::{Dense, Scratch};
use crate::kernel::{Aligned, Backward, Forward, Kernel, Layout, Rows};
use crate::weights::Cell;

/// The rows of a batch. For each length of prefix from 0 on, there is a row for each word that is
/// so long, the longest word first. So nothing is padding.
pub(super) struct Timeline(pub(super) Vec<Range<usize>>);

impl Timeline {
    pub(super) fn new(lengths: &[usize]) -> Self {
        let mut end = 0;
        let rows = |length| {
            let start = end;
            end += lengths.partition_point(|&other| other >= length);
            start..end
        };
        Self((0..=lengths[0]).map(rows).collect())
    }

    pub(super) fn words(&self) -> usize {
        self.0[0].end
    }

    pub(super) fn rows(&self) -> usize {
        self.0[self.0.len() - 1].end
    }

    /// For each step, the first row that it reads, and the rows that it writes.
    fn steps(&self) -> impl DoubleEndedIterator<Item = (usize, Range<usize>)> {
        self.0.windows(2).map(|pair| (pair[0].start, pair[1].clone()))
    }
}

pub(super) struct Layer {
    kernel: Kernel,
    pub(super) layout: Layout,
    pub(super) input: Dense,
    pub(super) recurrent: Dense,
    /// What the layer read, for each row but those of the empty prefix.
    pub(super) inputs: Vec<f32>,
    gates: Aligned,
    states: Aligned,
    product: Aligned,
    recurrent_slopes: Aligned,
}

impl Layer {
    /// From PyTorch's `weight_ih`, `weight_hh`, `bias_ih` and `bias_hh`.
    pub(super) fn new(kernel: Kernel, cell: Cell, tensors: &[Vec<f32>; 4]) -> Self {
        let [input, recurrent] =
            [0, 1].map(|at| Dense::new(kernel, &tensors[at], &tensors[at + 2], cell.gates()));
        let layout = Layout { cell, width: kernel.padded(input.outputs() / cell.gates()) };
        let [gates, states, product, recurrent_slopes] = Default::default();
        let inputs = Vec::new();
        Self { kernel, layout, input, recurrent, inputs, gates, states, product, recurrent_slopes }
    }

    pub(super) fn tensors(&self) -> [Vec<f32>; 4] {
        let ([input, input_bias], [recurrent, bias]) =
            (self.input.tensors(), self.recurrent.tensors());
        [input, recurrent, input_bias, bias]
    }

    pub(super) fn units(&self) -> usize {
        self.input.outputs() / self.layout.cell.gates()
    }

    pub(super) fn output(&self, row: usize) -> &[f32] {
        &self.states.values()[row * self.layout.state()..][..self.units()]
    }

    /// Reads [`inputs`](Self::inputs), which are rows of `size` values.
    pub(super) fn forward(&mut self, timeline: &Timeline, size: usize) {
        let (layout, words) = (self.layout, timeline.words());
        self.input.apply(Rows::within(&self.inputs, size, 0), &mut self.gates);
        let (gates, stride) = (self.gates.room(0), layout.state());
        let states = self.states.room(timeline.rows() * stride);
        states[..words * stride].fill(0.0);
        for (from, rows) in timeline.steps() {
            let (earlier, after) = states.split_at_mut(rows.start * stride);
            let before = &earlier[from * stride..][..rows.len() * stride];
            let recurrent =
                self.recurrent.apply(Rows::within(before, stride, 0), &mut self.product);
            let gates = &mut gates[(rows.start - words) * layout.gates()..];
            Forward { layout, gates, recurrent, before, after }.apply(self.kernel);
        }
    }

    /// Sets the gradients from the `slopes` of the outputs, which have a row of the layout's width
    /// for each of the timeline's. It gives the slopes of the inputs.
    pub(super) fn backward(
        &mut self,
        timeline: &Timeline,
        size: usize,
        slopes: &mut [f32],
        scratch: &mut Scratch,
    ) -> Rows<'_> {
        let (layout, words) = (self.layout, timeline.words());
        let (width, stride) = (layout.width, layout.state());
        let all = (timeline.rows() - words) * layout.gates();
        let (gates, states) = (&mut self.gates.room(all)[..all], self.states.values());
        let of_products = &mut self.recurrent_slopes.room(all)[..all];
        let mut carried = vec![0.0; words * width];
        for (from, rows) in timeline.steps().rev() {
            let own = (rows.start - words) * layout.gates()..(rows.end - words) * layout.gates();
            let step = Backward {
                layout,
                count: rows.len(),
                gates: &mut gates[own.clone()],
                recurrent: &mut of_products[own.clone()],
                before: &states[from * stride..],
                after: &states[rows.start * stride..],
                slopes: &slopes[rows.start * width..],
                carried: &mut carried,
            };
            step.apply(self.kernel);
            let passed = self.recurrent.pass_back(&of_products[own], &mut self.product);
            let earlier = slopes[from * width..][..rows.len() * width].iter_mut();
            earlier.zip(passed.values).for_each(|(slope, more)| *slope += more);
        }
        let read = timeline.steps().flat_map(|(from, rows)| from..from + rows.len());
        self.recurrent.differentiate(read.map(|row| &states[row * stride..]), of_products, scratch);
        self.input.differentiate(self.inputs.chunks(size), gates, scratch);
        self.input.pass_back(gates, &mut self.product)
    }
}

//! A linear map that is being trained.

use crate::kernel::{AdamStep, Aligned, Kernel, Packed, Parameter, Rows};

pub(super) struct Dense {
    kernel: Kernel,
    inputs: usize,
    /// For each output, its place in a row. Each gate's outputs are padded to whole vectors.
    places: Vec<usize>,
    stride: usize,
    /// A row for each input, and then the bias.
    weights: Parameter,
    gradient: Aligned,
    forward: Packed,
    backward: Packed,
}

/// Room for the two factors of a gradient.
pub(super) struct Scratch {
    transposed: Vec<f32>,
    slopes: Packed,
}

impl Scratch {
    pub(super) fn new(kernel: Kernel) -> Self {
        Self { transposed: Vec::new(), slopes: Packed::empty(kernel) }
    }
}

impl Dense {
    /// From PyTorch's layout, in which the outputs are those of so many `gates`.
    pub(super) fn new(kernel: Kernel, weight: &[f32], bias: &[f32], gates: usize) -> Self {
        let (inputs, units) = (weight.len() / bias.len(), bias.len() / gates);
        let width = kernel.padded(units);
        let places = Vec::from_iter((0..bias.len()).map(|at| at / units * width + at % units));
        let stride = gates * width;
        let mut values = vec![0.0; (inputs + 1) * stride];
        for ((row, bias), &place) in weight.chunks(inputs).zip(bias).zip(&places) {
            let column = values[place..].iter_mut().step_by(stride);
            column.zip(row.iter().chain([bias])).for_each(|(slot, &value)| *slot = value);
        }
        let (weights, gradient) = (Parameter::new(values), Aligned::default());
        let [forward, backward] = [(); 2].map(|()| Packed::empty(kernel));
        let mut dense =
            Self { kernel, inputs, places, stride, weights, gradient, forward, backward };
        dense.repack();
        dense
    }

    /// The weight and the bias, in PyTorch's layout.
    pub(super) fn tensors(&self) -> [Vec<f32>; 2] {
        let value = |input, place| self.weights.values[input * self.stride + place];
        let row = |&place| (0..self.inputs).map(move |input| value(input, place));
        let bias = self.places.iter().map(|&place| value(self.inputs, place));
        [self.places.iter().flat_map(row).collect(), bias.collect()]
    }

    pub(super) fn outputs(&self) -> usize {
        self.places.len()
    }

    pub(super) fn apply<'b>(&self, rows: Rows<'_>, buffer: &'b mut Aligned) -> Rows<'b> {
        self.forward.apply(rows, buffer)
    }

    /// The slopes of the inputs, from those of the outputs.
    pub(super) fn pass_back<'b>(&self, slopes: &[f32], buffer: &'b mut Aligned) -> Rows<'b> {
        self.backward.apply(Rows::within(slopes, self.stride, 0), buffer)
    }

    /// Sets the gradient, from the `inputs` of each row and the `slopes` of its outputs.
    pub(super) fn differentiate<'a>(
        &mut self,
        inputs: impl Iterator<Item = &'a [f32]>,
        slopes: &[f32],
        scratch: &mut Scratch,
    ) {
        let slopes = Rows::within(slopes, self.stride, 0);
        if slopes.count == 0 {
            return self.gradient.room(self.weights.values.len()).fill(0.0);
        }
        // An odd stride spreads a column over the cache's sets. The last row of ones is the bias's.
        let stride = slopes.count | 1;
        scratch.transposed.resize((self.inputs + 1) * stride, 0.0);
        scratch.transposed[self.inputs * stride..].fill(1.0);
        for (at, row) in inputs.enumerate() {
            let rows = scratch.transposed.chunks_exact_mut(stride);
            rows.zip(&row[..self.inputs]).for_each(|(row, &value)| row[at] = value);
        }
        scratch.slopes.set_rows(slopes, &[]);
        scratch.slopes.apply(Rows::within(&scratch.transposed, stride, 0), &mut self.gradient);
    }

    pub(super) fn gradient(&self) -> impl Iterator<Item = f32> {
        let rows = self.gradient.values().chunks(self.stride).take(self.inputs + 1);
        rows.flat_map(|row| self.places.iter().map(|&place| row[place]))
    }

    pub(super) fn descend(&mut self, step: AdamStep) {
        self.weights.descend(self.kernel, self.gradient.values(), step);
        self.repack();
    }

    fn repack(&mut self) {
        let (weight, bias) = self.weights.values.split_at(self.inputs * self.stride);
        self.forward.set_rows(Rows::within(weight, self.stride, 0), bias);
        self.backward.set_columns(Rows::within(weight, self.stride, 0));
    }
}

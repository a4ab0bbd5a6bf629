//! The operator `Loop`, as which Keras exports a `SimpleRNN`, most `GRU`s, and any masked layer.
//!
//! The body spells a cell out in arithmetic. It is run on arbitrary numbers, and its weights are put
//! together in each of Keras's cells, until one gives the same outputs and has the same [`Census`].

use super::Tracer;
use super::bounds::Bound;
use super::call::Call;
use super::census::{Body, Census};
use super::signals::{Step, Tag};
use crate::onnx::array::{Array, Kind, require};
use crate::onnx::proto::Graph;
use crate::onnx::{MAX_PORTS, arbitrary};
use autex_neural::RowNetwork;
use autex_neural::weights::{Activation, Cell, Layer, Linear, Matrix};

const TOLERANCE: f64 = 1e-4;
/// Keras orders the gates z, r, h and i, f, c, o.
const CELLS: [(Cell, &[usize]); 5] = [
    (Cell::Tanh, &[0]),
    (Cell::Relu, &[0]),
    (Cell::Gru, &[1, 0, 2]),
    (Cell::GruResetBefore, &[1, 0, 2]),
    (Cell::Lstm, &[0, 1, 2, 3]),
];
const GATES: [Activation; 3] =
    [Activation::Sigmoid, Activation::HardSigmoid(0.2), Activation::HardSigmoid(1.0 / 6.0)];

impl<'g> Tracer<'g> {
    /// Gives those of the loop's outputs that are a layer's outputs, or its final state.
    pub(super) fn looped(&mut self, call: &Call<'g>) -> Option<Vec<Option<Array>>> {
        let body = call.attribute("body")?.graph.as_ref()?;
        require(body.inputs.len() <= MAX_PORTS)?;
        require(self.body.is_none() && !call.inputs.iter().flatten().any(Array::is_traced))?;
        let mut names = body.nodes.iter().flat_map(|node| &node.inputs);
        let (name, word) =
            names.find_map(|name| Some((name, self.value(name).filter(Array::is_traced)?)))?;
        let (source, is_backward) = self.sequence(&word)?;
        let [length, batch, width] = word.shape[..] else { return None };

        // Every third step is large, so that gates reach the places at which they level off.
        let scale = |at: usize| if at / width % 3 == 2 { 8.0 } else { 1.0 };
        let inputs: Vec<_> =
            (0..length * width).map(|at| (arbitrary(at) * scale(at)) as f32).collect();
        let numbers = Array::generate(Kind::Real, word.shape.clone(), &mut self.allowance, |at| {
            Some(inputs[at / batch / width * width + at % width].into())
        })?;
        self.values.insert(name, Ok(numbers));
        self.body = Some(Body::new(body, name));
        let outputs = self.iterate(call, body, length);
        let census = self.body.take()?.census;
        self.values.insert(name, Ok(word));
        let outputs = outputs?;

        let (layer, expected) = self.candidates(body)?.into_iter().find_map(|layer| {
            require(layer.inputs() == width && census == Census::of(&layer, length * batch))?;
            let expected =
                RowNetwork::new(std::slice::from_ref(&layer), &[]).ok()?.run_sequence(&inputs);
            let is_sequence =
                |output| first_step(output, &expected, batch, layer.units()) == Some(0);
            outputs.iter().any(is_sequence).then_some((layer, expected))
        })?;
        let units = layer.units();
        let step = Step::Recurrent { layer: Box::new(layer), is_backward };
        let signal = self.signals.add(step, source, units)?;
        let traced = |output: &Array| {
            let first = first_step(output, &expected, batch, units)?;
            Array::generate(Kind::Traced, output.shape.clone(), &mut self.allowance, |at| {
                let step = first + at / units / batch;
                let position = if is_backward { length - 1 - step } else { step };
                Some(Tag { signal, position, unit: at % units }.into())
            })
        };
        Some(outputs.iter().map(traced).collect())
    }

    /// The values that the loop carries at its end, and then those that it gathers from each step.
    fn iterate(&mut self, call: &Call<'g>, body: &'g Graph, length: usize) -> Option<Vec<Array>> {
        let most_steps = call.input(0).map_or(Some(f64::INFINITY), Array::uniform)?;
        require(most_steps >= length as f64)?;
        self.bounds.push((call.node, Bound::Margin(most_steps - length as f64)));
        // The body's first input counts the steps. Its first output says whether to go on.
        let mut carried: Vec<_> = call.inputs[1..].iter().cloned().collect::<Option<_>>()?;
        let mut gathered = vec![Vec::new(); body.outputs.len().checked_sub(carried.len())?];
        for step in 0..length {
            require(carried.first()?.uniform()? != 0.0)?;
            self.body.as_mut()?.is_at_an_end = step == 0 || step + 1 == length;
            let counter = Array::new(Kind::Integer, Vec::new(), vec![step as f64]);
            for (port, value) in body.inputs.iter().zip([&counter].into_iter().chain(&carried)) {
                self.values.insert(&port.name, Ok(value.clone()));
            }
            let mut outputs = self.subgraph(body)?;
            require(!outputs.iter().any(Array::is_traced))?;
            for (steps, output) in gathered.iter_mut().zip(outputs.split_off(carried.len())) {
                self.allowance.spend_on(&output.shape).ok()?;
                steps.push(output);
            }
            carried = outputs;
        }
        require(most_steps == length as f64 || carried.first()?.uniform()? == 0.0)?;
        let stacked = gathered.iter().map(|steps| {
            require(steps.iter().all(|step| step.shape == steps[0].shape))?;
            let values = steps.iter().flat_map(|step| step.values.iter().copied()).collect();
            let shape = [&[length], &steps[0].shape[..]].concat();
            Some(Array::new(Kind::Real, shape, values))
        });
        carried.drain(1..).map(Some).chain(stacked).collect()
    }

    /// Each cell that the body's matrices and biases could make.
    fn candidates(&self, body: &Graph) -> Option<Vec<Layer>> {
        let operands = |operator: &'static str| {
            let nodes = body.nodes.iter().filter(move |node| node.operator == operator);
            nodes.filter_map(|node| self.value(node.inputs.get(1)?))
        };
        let kernels = operands("MatMul").map(|kernel| Some(kernel.matrix()?.transposed()));
        let kernels: Vec<_> = kernels.take(4).collect::<Option<_>>()?;
        let is_bias = |array: &Array| array.kind == Kind::Real && array.shape.len() == 1;
        let biases: Vec<_> =
            operands("Add").filter(is_bias).map(|bias| bias.floats()).take(3).collect();

        let mut layers = Vec::new();
        for (at, input) in kernels.iter().enumerate() {
            // A GRU that resets first has one product for its gates and one for its new state.
            let mut rest = [&kernels[..at], &kernels[at + 1..]].concat();
            rest.sort_by_key(|kernel| std::cmp::Reverse(kernel.rows()));
            let (rows, units) = (input.rows(), rest.first()?.columns());
            let values = rest.iter().flat_map(Matrix::values).copied().collect();
            let Ok(recurrent) = Matrix::new(rows, units, values) else { continue };
            for (cell, order) in CELLS.into_iter().filter(|(cell, _)| cell.gates() * units == rows)
            {
                let linear = |weight: &Matrix, bias: usize| {
                    let bias = biases.get(bias).cloned();
                    require(bias.as_ref().is_none_or(|bias| bias.len() == rows))?;
                    Some(Linear { weight: weight.clone(), bias })
                };
                for first in 0..2 {
                    let (input, recurrent) =
                        (linear(input, first)?, linear(&recurrent, 1 - first)?);
                    let layer = Layer::new(cell, input, recurrent).with_gates_from(order);
                    let gates = GATES.iter().take(if cell.gates() > 1 { GATES.len() } else { 1 });
                    layers.extend(
                        gates.map(|&gates| layer.clone().activated(gates, Activation::Tanh)),
                    );
                }
            }
        }
        Some(layers)
    }
}

/// The step from which `output` holds the `expected` rows: the first or the last.
fn first_step(output: &Array, expected: &[f32], batch: usize, units: usize) -> Option<usize> {
    let length = expected.len() / units;
    let is_final = output.shape == [batch, units];
    require(is_final || output.shape == [length, batch, units])?;
    let first = if is_final { length - 1 } else { 0 };
    let agrees = output.values.iter().enumerate().all(|(at, value)| {
        let expected = f64::from(expected[(first + at / units / batch) * units + at % units]);
        (value - expected).abs() <= TOLERANCE * expected.abs().max(1.0)
    });
    agrees.then_some(first)
}

//! The operators `RNN`, `GRU` and `LSTM`.

use super::Tracer;
use super::call::Call;
use super::signals::{Step, Tag};
use crate::onnx::array::{Array, Kind, require};
use crate::onnx::proto::{B, INITIAL_C, INITIAL_H, P, R, SEQUENCE_LENS, W};
use autex_neural::weights::{Activation, Cell, Layer, Linear, Matrix};

impl Tracer<'_> {
    /// Gives the outputs at all positions, and the final states. No head of ours reads an LSTM's
    /// cell state, so that is left out.
    pub(super) fn recurrent(&mut self, call: &Call) -> Option<Vec<Array>> {
        let word = call.input(0).filter(|word| word.is_traced())?;
        let is_batch_first = call.integer("layout", 0) != 0;
        let order = if is_batch_first { [1, 0, 2] } else { [0, 1, 2] };
        let word = &word.transposed(&order, &mut self.allowance)?;
        let [length, batch, width] = word.shape[..] else { return None };
        let is_all = |at, value| call.input(at).is_none_or(|input| input.uniform() == Some(value));
        require(is_all(SEQUENCE_LENS, length as f64))?;
        require(is_all(P, 0.0) && call.attribute("clip").is_none())?;
        require(call.integer("input_forget", 0) == 0)?;
        require(!is_batch_first || is_all(INITIAL_H, 0.0) && is_all(INITIAL_C, 0.0))?;

        let (source, is_reversed) = self.sequence(word)?;
        let position = |step: usize| if is_reversed { length - 1 - step } else { step };
        let directions: &[bool] = match call.text("direction").unwrap_or(b"forward") {
            b"forward" => &[false],
            b"reverse" => &[true],
            b"bidirectional" => &[false, true],
            _ => return None,
        };
        let [count, _, units] = call.input(R)?.shape[..] else { return None };
        require(count == directions.len())?;
        let mut signals = Vec::new();
        for (direction, &reverses) in directions.iter().enumerate() {
            let layer = Box::new(layer(call, direction, count, units)?);
            require(layer.inputs() == width)?;
            let step = Step::Recurrent { layer, is_backward: reverses != is_reversed };
            signals.push(self.signals.add(step, source.clone(), units)?);
        }

        let direction = |at: usize| at / units / batch % count;
        let tag = |at: usize, step: usize| {
            Tag { signal: signals[direction(at)], position: position(step), unit: at % units }
                .into()
        };
        let (shape, allowance) = (vec![length, count, batch, units], &mut self.allowance);
        let finals = Array::generate(Kind::Traced, shape[1..].to_vec(), allowance, |at| {
            Some(tag(at, if directions[direction(at)] { 0 } else { length - 1 }))
        })?;
        let output = |at| Some(tag(at, at / finals.values.len()));
        let outputs = Array::generate(Kind::Traced, shape, allowance, output)?;
        if is_batch_first {
            let outputs = outputs.transposed(&[2, 0, 1, 3], allowance)?;
            return Some(vec![outputs, finals.transposed(&order, allowance)?]);
        }
        Some(vec![outputs, finals])
    }

    /// The signals of `word`, whose axes must be time, batch and features, and whether it is
    /// reversed, as Keras hands it to a layer that reads backwards.
    pub(super) fn sequence(&mut self, word: &Array) -> Option<(Vec<usize>, bool)> {
        let [length, batch, width] = word.shape[..] else { return None };
        require(length == self.signals.first(word)?.length)?;
        let rows = self.signals.rows(&word.values, width)?;
        let is_reversed = rows.positions[0] != 0;
        let position = |step: usize| if is_reversed { length - 1 - step } else { step };
        require(rows.positions.iter().enumerate().all(|(row, &at)| at == position(row / batch)))?;
        Some((rows.source, is_reversed))
    }
}

/// One of a node's `directions`, in PyTorch's layout.
fn layer(call: &Call, direction: usize, directions: usize, units: usize) -> Option<Layer> {
    let cell = match call.operator() {
        "RNN" => Cell::Tanh,
        "GRU" if call.integer("linear_before_reset", 0) == 0 => Cell::GruResetBefore,
        "GRU" => Cell::Gru,
        _ => Cell::Lstm,
    };
    // ONNX orders the gates z, r, h and i, o, f, c.
    let order: &[usize] = match cell {
        Cell::Gru | Cell::GruResetBefore => &[1, 0, 2],
        Cell::Lstm => &[0, 2, 3, 1],
        _ => &[0],
    };
    let rows = order.len() * units;
    let own = |at| {
        let all = call.input(at).filter(|all| all.shape.first() == Some(&directions))?;
        let values = all.values.chunks((all.values.len() / directions).max(1)).nth(direction)?;
        Some(Vec::from_iter(values.iter().map(|&value| value as f32)))
    };
    let biases = match call.input(B) {
        Some(_) => Some(own(B).filter(|biases| biases.len() == 2 * rows)?),
        None => None,
    };
    let linear = |at, half: usize| {
        let [_, height, columns] = call.input(at)?.shape[..] else { return None };
        require(height == rows)?;
        let bias = biases.as_ref().map(|biases| biases[half * rows..][..rows].to_vec());
        Some(Linear { weight: Matrix::new(rows, columns, own(at)?).ok()?, bias })
    };
    // The inner option is none for a state of zeros.
    let start = |at| -> Option<Option<Vec<f32>>> {
        if call.input(at).is_none_or(|state| state.uniform() == Some(0.0)) {
            return Some(None);
        }
        let batch = own(at)?;
        let first = batch.get(..units)?;
        batch.chunks(units).all(|state| state == first).then(|| Some(first.to_vec()))
    };
    let [gates, others] = activations(call, direction, directions)?;
    let layer = Layer::new(cell, linear(W, 0)?, linear(R, 1)?);
    let mut layer = layer.with_gates_from(order).activated(gates, others);
    (layer.start_hidden, layer.start_cell) = (start(INITIAL_H)?, start(INITIAL_C)?);
    Some(layer)
}

/// The activation of the gates, and that of the rest.
fn activations(call: &Call, direction: usize, directions: usize) -> Option<[Activation; 2]> {
    let listed = |name| call.attribute(name).map_or(&[][..], |attribute| &attribute.floats);
    let (mut slopes, mut shifts) =
        (listed("activation_alpha").iter(), listed("activation_beta").iter());
    let activation = |name: &Vec<u8>| match &name.to_ascii_lowercase()[..] {
        b"sigmoid" => Some(Activation::Sigmoid),
        b"tanh" => Some(Activation::Tanh),
        b"relu" => Some(Activation::Relu),
        b"softsign" => Some(Activation::Softsign),
        b"hardsigmoid" if shifts.next().is_none_or(|&shift| shift == 0.5) => {
            Some(Activation::HardSigmoid(slopes.next().copied().unwrap_or(0.2)))
        }
        _ => None,
    };
    let names = call.attribute("activations").map_or(&[][..], |activations| &activations.texts);
    let all: Vec<_> = names.iter().map(activation).collect::<Option<_>>()?;
    let own = all.chunks((all.len() / directions).max(1)).nth(direction).unwrap_or_default();
    match (call.operator(), own) {
        (_, []) => Some([Activation::Sigmoid, Activation::Tanh]),
        ("RNN", &[only] | &[only, _]) => Some([Activation::Sigmoid, only]),
        ("GRU", &[gates, others]) => Some([gates, others]),
        ("LSTM", &[gates, others, output]) if others == output => Some([gates, others]),
        _ => None,
    }
}

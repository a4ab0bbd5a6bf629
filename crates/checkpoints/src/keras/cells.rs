//! Keras's recurrent layers.

use super::node::Node;
use crate::LoadError;
use crate::tensor::Tensor;
use autex_neural::weights::{Activation, Cell, Layer, Linear, Matrix};

impl Node<'_> {
    /// How many weights a recurrent layer has.
    pub(super) fn cell_weights(&self) -> Result<usize, LoadError> {
        match self.class {
            "RNN" => self.inner("cell")?.cell_weights(),
            _ => Ok(2 + usize::from(self.flag("use_bias", true))),
        }
    }

    /// A recurrent layer or its cell.
    pub(super) fn cell(&self) -> Result<Layer, LoadError> {
        let due = match self.class.trim_end_matches("Cell") {
            "RNN" => return self.inner("cell")?.cell(),
            "SimpleRNN" => Cell::Tanh,
            "GRU" if !self.flag("reset_after", false) => Cell::GruResetBefore,
            "GRU" | "CuDNNGRU" => Cell::Gru,
            "LSTM" | "CuDNNLSTM" => Cell::Lstm,
            _ => return Err(self.refusal("stands where autex cannot run it")),
        };
        let [.., bias] = self.weights([true, true, self.flag("use_bias", true)])?;
        let mut layer = layer(&self.tensors)?;
        if layer.cell.gates() != due.gates() {
            return Err(self.tensors[1].misshapen(&format!("{} columns for each row", due.gates())));
        }
        if let Some(bias) = bias.filter(|_| layer.cell != due) {
            return Err(bias.misshapen("a shape that agrees with `reset_after`"));
        }
        layer.cell = due;
        if self.class.starts_with("CuDNN") {
            return Ok(layer);
        }
        let others = self.activation("activation")?;
        let gates = match due {
            Cell::Tanh => Activation::Sigmoid,
            _ => self.activation("recurrent_activation")?,
        };
        if !gates.suits_a_cell() || !others.suits_a_cell() {
            return Err(self.refusal("has an activation that autex's cells lack"));
        }
        Ok(layer.activated(gates, others))
    }
}

/// The layer of a kernel, a recurrent kernel and perhaps a bias, as far as their shapes tell. There
/// must be the first two.
pub(super) fn layer(tensors: &[&Tensor]) -> Result<Layer, LoadError> {
    let mut input = tensors[0].matrix()?.transposed();
    let mut recurrent = tensors[1].matrix()?.transposed();
    let rows = recurrent.rows();
    let units = recurrent.columns();
    if input.rows() != rows {
        return Err(tensors[0].misshapen(&format!("{rows} columns")));
    }
    let is_cudnn = is_cudnn(tensors);
    if is_cudnn {
        input = of_cudnn(&tensors[0].matrix()?, units)?;
        recurrent = of_cudnn(&tensors[1].matrix()?, units)?;
    }
    // cuDNN, and a GRU that resets after the product, have a bias for each product.
    let (input_bias, recurrent_bias) = match tensors.get(2) {
        Some(both) if is_cudnn || both.shape == [2, rows] => {
            let mut first = both.weights()?;
            let second = first.split_off(rows);
            (Some(first), Some(second))
        }
        bias => (bias.map(|bias| bias.vector(rows)).transpose()?, None),
    };
    // Keras has a GRU's update gate before its reset gate.
    let (cell, order): (_, &[usize]) = match (rows % units, rows / units) {
        (0, 1) => (Cell::Tanh, &[0]),
        (0, 3) if input_bias.is_some() && recurrent_bias.is_none() => {
            (Cell::GruResetBefore, &[1, 0, 2])
        }
        (0, 3) => (Cell::Gru, &[1, 0, 2]),
        (0, 4) => (Cell::Lstm, &[0, 1, 2, 3]),
        _ => return Err(tensors[1].misshapen("1, 3 or 4 times as many columns as rows")),
    };
    let input = Linear { weight: input, bias: input_bias };
    Ok(Layer::new(cell, input, Linear { weight: recurrent, bias: recurrent_bias })
        .with_gates_from(order))
}

/// Whether these are the weights of a `CuDNNGRU` or a `CuDNNLSTM`. Keras too tells by the bias.
pub(super) fn is_cudnn(tensors: &[&Tensor]) -> bool {
    let [_, recurrent, bias] = tensors else { return false };
    matches!(recurrent.shape[..], [units, columns]
        if [3 * units, 4 * units].contains(&columns) && bias.shape == [2 * columns])
}

/// cuDNN's kernel has Keras's shape, but the columns of each gate hold PyTorch's rows, end to end.
fn of_cudnn(kernel: &Matrix, units: usize) -> Result<Matrix, LoadError> {
    let gates = kernel.columns() / units;
    let gate = |gate| kernel.values().chunks(units).skip(gate).step_by(gates).flatten().copied();
    Ok(Matrix::new(kernel.columns(), kernel.rows(), (0..gates).flat_map(gate).collect())?)
}

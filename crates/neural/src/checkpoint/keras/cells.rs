//! Keras's recurrent layers.

use super::config::Node;
use crate::checkpoint::LoadError;
use crate::checkpoint::tensor::Tensor;
use crate::weights::{Activation, Cell, Layer, Linear};

impl Node<'_> {
    /// A recurrent layer or its cell. `slope` is that of a hard sigmoid.
    pub(super) fn cell(&self, slope: f32) -> Result<Layer, LoadError> {
        if self.class == "RNN" {
            return Node::new(&self.config["cell"], self.tensors.clone())?.cell(slope);
        }
        let due = match self.class.trim_end_matches("Cell") {
            "SimpleRNN" => Cell::Tanh,
            "GRU" if self.flag("reset_after", false) => Cell::Gru,
            "GRU" => Cell::GruResetBefore,
            "LSTM" => Cell::Lstm,
            _ => return Err(self.foreign()),
        };
        self.weights([true, true, self.flag("use_bias", true)])?;
        let mut layer = layer(&self.tensors)?;
        if layer.cell.gates() != due.gates() {
            return Err(self.tensors[1].misshapen(&format!("{} columns for each row", due.gates())));
        }
        layer.cell = due;
        let others = self.activation("activation", slope)?;
        let gates = match due {
            Cell::Tanh => Activation::Sigmoid,
            _ => self.activation("recurrent_activation", slope)?,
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
    let (input, recurrent) = (tensors[0].matrix()?.transposed(), tensors[1].matrix()?.transposed());
    let (rows, units) = (recurrent.rows(), recurrent.columns());
    if input.rows() != rows {
        return Err(tensors[0].misshapen(&format!("{rows} columns")));
    }
    // A GRU that resets after the product has a bias for each product.
    let (input_bias, recurrent_bias) = match tensors.get(2) {
        Some(both) if both.shape == [2, rows] => {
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

//! The linear map with which a recurrent layer or a convolution begins.

use super::layer::pack;
use crate::kernel::{Aligned, Kernel, Packed, Rows};
use crate::weights::{Linear, Matrix, WeightsError};

/// The most values in the table of a first layer's input products: 2 GiB.
const LARGEST_TABLE: usize = 1 << 29;

/// The symbols that a first layer reads: symbol `i` is the network's input `inputs[i]`.
#[derive(Clone, Copy)]
pub(super) struct Symbols<'a> {
    pub(super) embedding: Option<&'a Matrix>,
    pub(super) inputs: &'a [usize],
}

impl Symbols<'_> {
    /// The embedding's row for each symbol.
    pub(super) fn embedded(self) -> Option<Vec<f32>> {
        let (values, width) = (self.embedding?.values(), self.embedding?.columns());
        let rows = self.inputs.iter().flat_map(|input| &values[input * width..][..width]);
        Some(rows.copied().collect())
    }
}

pub(super) enum Input {
    /// Each symbol's product, computed once.
    Table {
        products: Aligned,
        stride: usize,
    },
    Map(Packed),
}

impl Input {
    /// The map of `symbols` or, without them, of rows of values.
    pub(super) fn new(
        kernel: Kernel,
        linear: &Linear,
        symbols: Option<Symbols<'_>>,
    ) -> Result<Self, WeightsError> {
        let Some(symbols) = symbols else { return Ok(Self::Map(pack(kernel, linear))) };
        let (Linear { weight, bias }, inputs) = (linear, symbols.inputs);
        let (gates, width) = (weight.rows(), weight.columns());
        if inputs.len().saturating_mul(gates) > LARGEST_TABLE {
            return Err(WeightsError::Structure(format!(
                "{} symbols times {gates} first-layer gates pass the limit of {LARGEST_TABLE}",
                inputs.len()
            )));
        }
        let mut products = Aligned::default();
        let stride = if let Some(rows) = symbols.embedded() {
            pack(kernel, linear).apply(Rows::within(&rows, width, 0), &mut products).stride
        } else {
            let rows = products.room(inputs.len() * gates).chunks_exact_mut(gates);
            for (row, &input) in rows.zip(inputs) {
                for (gate, product) in row.iter_mut().enumerate() {
                    let bias = bias.as_ref().map_or(0.0, |bias| bias[gate]);
                    *product = bias + weight.values()[gate * width + input];
                }
            }
            gates
        };
        Ok(Self::Table { products, stride })
    }

    /// The multiplications for one row.
    pub(super) fn cost(&self) -> usize {
        if let Self::Map(map) = self { map.cost() } else { 0 }
    }

    /// The product of each of `rows` or, from a table, of each symbol.
    pub(super) fn products<'a>(&'a self, rows: Rows<'_>, buffer: &'a mut Aligned) -> Rows<'a> {
        match self {
            Self::Table { products, stride } => Rows::within(products.values(), *stride, 0),
            Self::Map(map) => map.apply(rows, buffer),
        }
    }
}

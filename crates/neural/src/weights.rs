//! A recurrent network as plain numbers, in PyTorch's layout: what readers build and
//! [`Network`](crate::Network) runs.

mod block;
mod check;
mod folded;
mod transformer;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use block::{Block, Reduction, Window};
pub use check::{WeightsError, first_not_finite};
pub use folded::{Affine, Folded, Front};
pub use transformer::{Heads, Mlp, Norm, Readout, Transformer, TransformerBlock};

/// A matrix, row by row. Its clones share its values.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    values: Arc<Vec<f32>>,
}

impl Matrix {
    /// The matrix whose rows are `values` in pieces of `columns`. Neither side may be zero.
    pub fn new(rows: usize, columns: usize, values: Vec<f32>) -> Result<Self, WeightsError> {
        Self::shared(rows, columns, Arc::new(values))
    }

    /// As [`new`](Self::new), of values that others hold too.
    pub fn shared(
        rows: usize,
        columns: usize,
        values: Arc<Vec<f32>>,
    ) -> Result<Self, WeightsError> {
        if values.is_empty() || rows.checked_mul(columns) != Some(values.len()) {
            return Err(WeightsError::Matrix { rows, columns, values: values.len() });
        }
        Ok(Self { rows, columns, values })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The rows, end to end.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The matrix with rows and columns exchanged.
    #[must_use]
    pub fn transposed(&self) -> Self {
        // A few rows at a time, so that both sides go through whole cache lines.
        const BAND: usize = 16;
        let mut values = vec![0.0; self.values.len()];
        for (index, band) in self.values.chunks(BAND * self.columns).enumerate() {
            for (column, row) in values.chunks_exact_mut(self.rows).enumerate() {
                let sources = band.chunks_exact(self.columns);
                for (slot, source) in row[index * BAND..].iter_mut().zip(sources) {
                    *slot = source[column];
                }
            }
        }
        Self { rows: self.columns, columns: self.rows, values: values.into() }
    }

    /// As [`transposed`](Self::transposed), in the memory that the matrix has. Fresh memory for each
    /// matrix of a large model is slow to get, and the allocator may never hand it back.
    #[must_use]
    pub fn into_transposed(mut self) -> Self {
        let Self { rows, columns, values } = self.transposed();
        Arc::make_mut(&mut self.values).copy_from_slice(&values);
        Self { rows, columns, ..self }
    }
}

/// `weight · x + bias`.
#[derive(Clone, Debug, PartialEq)]
pub struct Linear {
    /// A row for each output, and a column for each input.
    pub weight: Matrix,
    /// A value for each output.
    pub bias: Option<Vec<f32>>,
}

/// A function without weights, applied to each value or, for the softmaxes, to each row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Activation {
    /// max(x, 0).
    Relu,
    /// x above 0, and this slope times x below.
    LeakyRelu(f32),
    /// x above 0, and this factor times (eˣ − 1) below.
    Elu(f32),
    /// The hyperbolic tangent.
    Tanh,
    /// 1 / (1 + e⁻ˣ).
    Sigmoid,
    /// This slope times x, plus ½, cut to lie from 0 to 1.
    HardSigmoid(f32),
    /// x / (1 + |x|).
    Softsign,
    /// ELU with the scale and the factor of self-normalising networks.
    Selu,
    /// x · tanh(softplus(x)).
    Mish,
    /// x itself.
    Identity,
    /// x · Φ(x).
    Gelu,
    /// GELU as approximated by a hyperbolic tangent.
    GeluTanh,
    /// x · sigmoid(x).
    Silu,
    /// ln(1 + eˣ).
    Softplus,
    /// eˣ over the row's sum of them.
    Softmax,
    /// The logarithm of the softmax.
    LogSoftmax,
}

impl Activation {
    /// Whether a recurrent cell can have it.
    pub fn suits_a_cell(self) -> bool {
        use Activation::{HardSigmoid, Identity, Relu, Sigmoid, Softsign, Tanh};
        matches!(self, HardSigmoid(_) | Identity | Relu | Sigmoid | Softsign | Tanh)
    }
}

/// One stage of a feed-forward network, as in a `torch.nn.Sequential`.
#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    /// A linear map.
    Linear(Linear),
    /// Several layers of the file that are run as one linear map.
    Folded(Box<Folded>),
    /// An activation.
    Activation(Activation),
    /// `(x − mean) / √(variance + epsilon) · scale + shift`, over the values of each row.
    LayerNorm {
        /// A factor for each value.
        scale: Vec<f32>,
        /// An offset for each value.
        shift: Vec<f32>,
        /// What keeps the divisor above zero; PyTorch's default is 10⁻⁵.
        epsilon: f32,
    },
}

impl Stage {
    /// The linear map that it runs, if it runs one.
    pub fn linear(&self) -> Option<&Linear> {
        match self {
            Self::Linear(linear) => Some(linear),
            Self::Folded(folded) => Some(&folded.linear),
            Self::Activation(_) | Self::LayerNorm { .. } => None,
        }
    }
}

/// The kind of a recurrent layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cell {
    /// An Elman layer with the hyperbolic tangent.
    Tanh,
    /// An Elman layer with ReLU.
    Relu,
    /// PyTorch's GRU, with gates in the order reset, update, new. The reset gate scales the
    /// recurrent product: ONNX's `linear_before_reset = 1`, and Keras's `reset_after = True`.
    Gru,
    /// A GRU with the same gates, whose reset gate scales the state before the product.
    GruResetBefore,
    /// An LSTM, with gates in the order input, forget, cell, output.
    Lstm,
}

impl Cell {
    /// How many rows of weights each unit has.
    pub fn gates(self) -> usize {
        match self {
            Self::Tanh | Self::Relu => 1,
            Self::Gru | Self::GruResetBefore => 3,
            Self::Lstm => 4,
        }
    }
}

/// One recurrent layer in one direction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// Its kind.
    pub cell: Cell,
    /// What its gates have in place of the sigmoid.
    pub gate_activation: Option<Activation>,
    /// What it has in place of the hyperbolic tangent.
    pub activation: Option<Activation>,
    /// `weight_ih` and `bias_ih`: all units of the first gate, then those of the next.
    pub input: Linear,
    /// `weight_hh` and `bias_hh`, in the same order.
    pub recurrent: Linear,
    /// `weight_hr` of an LSTM with a `proj_size`.
    pub projection: Option<Matrix>,
    /// h₀, where it is not zero.
    pub start_hidden: Option<Vec<f32>>,
    /// c₀ of an LSTM, where it is not zero.
    pub start_cell: Option<Vec<f32>>,
}

impl Layer {
    /// A layer that starts from zero and has no projection.
    pub fn new(cell: Cell, input: Linear, recurrent: Linear) -> Self {
        Self {
            cell,
            gate_activation: None,
            activation: None,
            input,
            recurrent,
            projection: None,
            start_hidden: None,
            start_cell: None,
        }
    }

    /// The layer with these activations, each of which must [suit a cell](Activation::suits_a_cell).
    #[must_use]
    pub fn activated(mut self, gates: Activation, others: Activation) -> Self {
        if (self.cell, others) == (Cell::Tanh, Activation::Relu) {
            return Self { cell: Cell::Relu, ..self };
        }
        self.gate_activation = Some(gates).filter(|&gates| gates != Activation::Sigmoid);
        self.activation = Some(others).filter(|&others| others != Activation::Tanh);
        self
    }

    /// The layer whose gates are this one's `order[0]`, then its `order[1]`, and so on.
    pub fn with_gates_from(mut self, order: &[usize]) -> Self {
        if order.is_sorted() {
            return self;
        }
        let reorder = |values: &mut Vec<f32>| {
            let gate = values.len() / order.len();
            *values = Vec::from_iter(order.iter().map(|at| &values[at * gate..][..gate])).concat();
        };
        for linear in [&mut self.input, &mut self.recurrent] {
            reorder(Arc::make_mut(&mut linear.weight.values));
            linear.bias.iter_mut().for_each(reorder);
        }
        self
    }

    /// How many values it reads.
    pub fn inputs(&self) -> usize {
        self.input.weight.columns
    }

    /// How many units it has: PyTorch's `hidden_size`.
    pub fn units(&self) -> usize {
        self.recurrent.weight.rows / self.cell.gates()
    }

    /// How many values it passes on: its units, or fewer after a projection.
    pub fn outputs(&self) -> usize {
        self.projection.as_ref().map_or(self.units(), Matrix::rows)
    }
}

/// What the head reads of the top layer's outputs.
///
/// The outputs at the start and end symbols count too. Over no position at all, the mean, the
/// maximum and the sum are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Pooling {
    /// The final state of each direction.
    #[default]
    Last,
    /// Both directions' outputs at the last position, `output[-1]`, where the backward direction
    /// has read one symbol. With one direction, this is [`Last`](Self::Last).
    LastPosition,
    /// The final states of all layers, from the input up: PyTorch's `h_n`, flattened.
    AllLayers,
    /// The mean over all positions.
    Mean,
    /// The maximum over all positions.
    Max,
    /// The sum over all positions.
    Sum,
    /// All positions side by side, of which there must be so many.
    Flatten(usize),
}

/// Where a network's inputs, or a language model's outputs, hold each symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vocabulary {
    /// The position of each symbol of the alphabet.
    pub symbols: Vec<usize>,
    /// The position of the symbol that starts every word.
    pub start: Option<usize>,
    /// The position of the symbol that ends every word.
    pub end: Option<usize>,
}

impl Vocabulary {
    /// The vocabulary of `size` positions, where all but `start` and `end` are the alphabet.
    pub fn new(size: usize, start: Option<usize>, end: Option<usize>) -> Self {
        let symbols = (0..size).filter(|&at| Some(at) != start && Some(at) != end).collect();
        Self { symbols, start, end }
    }
}

/// A recurrent network over symbols.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Weights {
    /// A row for each input. Without it, input is one-hot.
    pub embedding: Option<Matrix>,
    /// What the embedding was computed from, unless the file has it as it is.
    pub front: Option<Front>,
    /// The input of each symbol. Without it, the alphabet is all inputs in order.
    ///
    /// A language model predicts its end symbol and does not read it, so it has no `end` here.
    pub vocabulary: Option<Vocabulary>,
    /// What stands between the input and `layers`. A network that has any needs the whole word.
    pub blocks: Vec<Block>,
    /// The layers, from the input up.
    pub layers: Vec<Layer>,
    /// The layers that read the word backwards: none, or one beside each of `layers`. What lies
    /// above such a pair reads the forward outputs and then the backward ones.
    pub backward: Vec<Layer>,
    /// What the head reads.
    pub pooling: Pooling,
    /// The stages from the pooled values to the outputs.
    pub head: Vec<Stage>,
    /// Whether it was read from an ONNX graph, so that a proof must hold for ONNX Runtime.
    pub is_from_onnx: bool,
}

impl Weights {
    /// A network with one-hot input and one direction, whose head reads the last state.
    pub fn new(layers: Vec<Layer>, head: Vec<Stage>) -> Self {
        Self {
            embedding: None,
            front: None,
            vocabulary: None,
            blocks: Vec::new(),
            layers,
            backward: Vec::new(),
            pooling: Pooling::Last,
            head,
            is_from_onnx: false,
        }
    }

    /// How many inputs the network tells apart, start, end and padding included.
    pub fn inputs(&self) -> usize {
        self.embedding.as_ref().map_or(self.input_width(), Matrix::rows)
    }

    /// How many values the first block or layer reads at a position.
    fn input_width(&self) -> usize {
        let first = self.blocks.iter().find_map(Block::inputs);
        let embedded = self.embedding.as_ref().map(Matrix::columns);
        first.or(self.layers.first().map(Layer::inputs)).or(embedded).unwrap_or(0)
    }

    /// The blocks, and then the layers as blocks.
    pub fn all_blocks(&self) -> impl Iterator<Item = Block> {
        self.blocks.iter().cloned().chain(Block::of_layers(&self.layers, &self.backward))
    }

    /// How many values the network gives for a word.
    pub fn outputs(&self) -> usize {
        stage_outputs(&self.head, self.pooled())
    }

    /// How many values the head reads.
    pub fn pooled(&self) -> usize {
        let read = if self.pooling == Pooling::AllLayers { self.layers.len() } else { 1 };
        let layers = [&self.layers, &self.backward].map(|stack| stack.iter().rev().take(read));
        let width = match self.layers.is_empty() {
            true => self.blocks.iter().fold(self.input_width(), |width, it| it.outputs(width)),
            false => layers.into_iter().flatten().map(Layer::outputs).sum(),
        };
        if let Pooling::Flatten(count) = self.pooling { width.saturating_mul(count) } else { width }
    }
}

/// How many values `stages` read, unless any number will do.
pub fn stage_inputs(stages: &[Stage]) -> Option<usize> {
    stages.iter().find_map(|stage| match stage {
        Stage::LayerNorm { scale, .. } => Some(scale.len()),
        stage => stage.linear().map(|linear| linear.weight.columns),
    })
}

/// How many values `stages` make of `inputs`.
pub fn stage_outputs(stages: &[Stage], inputs: usize) -> usize {
    stages.iter().rev().find_map(Stage::linear).map_or(inputs, |last| last.weight.rows)
}

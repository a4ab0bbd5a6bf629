//! A recurrent network as plain numbers, in PyTorch's layout: what readers build and
//! [`Network`](crate::Network) runs.

mod check;

pub use check::WeightsError;

/// A matrix, row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    values: Vec<f32>,
}

impl Matrix {
    /// The matrix whose rows are `values` in pieces of `columns`. Neither side may be zero.
    pub fn new(rows: usize, columns: usize, values: Vec<f32>) -> Result<Self, WeightsError> {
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
        let column = |first| self.values.iter().skip(first).step_by(self.columns).copied();
        let values = (0..self.columns).flat_map(column).collect();
        Self { rows: self.columns, columns: self.rows, values }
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
#[derive(Clone, Copy, Debug, PartialEq)]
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

/// One stage of a feed-forward network, as in a `torch.nn.Sequential`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Stage {
    /// A linear map.
    Linear(Linear),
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

/// The kind of a recurrent layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        Self { cell, input, recurrent, projection: None, start_hidden: None, start_cell: None }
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    /// The input of each symbol. Without it, the alphabet is all inputs in order.
    ///
    /// A language model predicts its end symbol and does not read it, so it has no `end` here.
    pub vocabulary: Option<Vocabulary>,
    /// The layers, from the input up.
    pub layers: Vec<Layer>,
    /// The layers that read the word backwards: none, or one beside each of `layers`. What lies
    /// above such a pair reads the forward outputs and then the backward ones.
    pub backward: Vec<Layer>,
    /// What the head reads.
    pub pooling: Pooling,
    /// The stages from the pooled values to the outputs.
    pub head: Vec<Stage>,
}

impl Weights {
    /// A network with one-hot input and one direction, whose head reads the last state.
    pub fn new(layers: Vec<Layer>, head: Vec<Stage>) -> Self {
        let (backward, pooling) = (Vec::new(), Pooling::Last);
        Self { embedding: None, vocabulary: None, layers, backward, pooling, head }
    }

    /// How many inputs the network tells apart, start, end and padding included.
    pub fn inputs(&self) -> usize {
        let one_hot = self.layers.first().map_or(0, Layer::inputs);
        self.embedding.as_ref().map_or(one_hot, Matrix::rows)
    }

    /// How many values the network gives for a word.
    pub fn outputs(&self) -> usize {
        stage_outputs(&self.head, self.pooled())
    }

    /// How many values the head reads.
    pub fn pooled(&self) -> usize {
        let read = if self.pooling == Pooling::AllLayers { self.layers.len() } else { 1 };
        let layers = [&self.layers, &self.backward].map(|stack| stack.iter().rev().take(read));
        layers.into_iter().flatten().map(Layer::outputs).sum()
    }
}

/// How many values `stages` make of `inputs`.
pub(crate) fn stage_outputs(stages: &[Stage], inputs: usize) -> usize {
    stages.iter().fold(inputs, |width, stage| match stage {
        Stage::Linear(linear) => linear.weight.rows,
        _ => width,
    })
}

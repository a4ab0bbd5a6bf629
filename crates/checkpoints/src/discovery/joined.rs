//! The cell of PyTorch's tutorial on names: one linear layer over the input and the state joined.
//!
//! In its older form the outputs are a second layer over the same two, so they see the state from
//! before the last symbol. In the newer one they read the new state.

use super::{Input, head, mentions};
use crate::architecture::Architecture;
use crate::state_dict::{Kind, Module, StateDict, join};
use crate::tensor::Tensor;
use crate::{Conventions, LoadError, Padding};
use autex_neural::weights::{Activation, Cell, Layer, Linear, Matrix, Pooling, Stage};

/// The most values that the cell may read, as its layers are written out with their zeros.
const MAX_WIDTH: usize = 4096;

const ACTIVATIONS: [(&str, Activation); 4] = [
    ("none", Activation::Identity),
    ("tanh", Activation::Tanh),
    ("relu", Activation::Relu),
    ("sigmoid", Activation::Sigmoid),
];

/// The weight of such a cell. By its shape alone it could be the first layer of an MLP.
pub(super) fn find(state_dict: &StateDict) -> Option<&Tensor> {
    let readers = |width: usize| {
        let reads = |tensor: &&Tensor| matches!(tensor.shape[..], [_, columns] if columns == width);
        state_dict.tensors.iter().filter(reads).count()
    };
    state_dict.tensors.iter().find(|tensor| {
        let ((module, "weight"), &[units, width]) = (tensor.path(), &tensor.shape[..]) else {
            return false;
        };
        let is_named =
            mentions(module, &["2h", "to_h"]) || (mentions(module, &["hid"]) && readers(width) > 1);
        is_named && units < width
    })
}

pub(super) fn read(
    state_dict: &StateDict,
    weight: &Tensor,
    input: Input,
    conventions: &mut Conventions,
) -> Result<Architecture, LoadError> {
    let mut rest = state_dict.clone();
    let mut take = |name: &str| rest.tensors.extract_if(.., |tensor| tensor.name == name).next();
    take(&weight.name);
    let matrix = weight.matrix()?;
    let units = matrix.rows();
    let width = matrix.columns();
    if width > MAX_WIDTH {
        return Err(LoadError::Limit(format!("the cell reads more than {MAX_WIDTH} values")));
    }
    let bias = take(&join(weight.path().0, "bias")).map(|bias| bias.vector(units)).transpose()?;

    let mut found = Architecture { pooling: Some(Pooling::Last), ..Architecture::default() };
    let is_embedding = |tensor: &&Tensor| {
        mentions(&tensor.name, &["emb"]) && tensor.shape.get(1) == Some(&(width - units))
    };
    if let Some(embedding) = state_dict.tensors.iter().find(is_embedding) {
        take(&embedding.name);
        found.embedding = Some(embedding.matrix()?);
        if let Some(Kind::Embedding { padding }) = state_dict.kind(embedding.path().0) {
            found.padding = padding.map(|input| Padding { input, is_masked: false });
        }
    }

    let is_input_first =
        conventions.choose("joined", &[("input-first", true), ("state-first", false)])?;
    let activation = conventions.choose("activation", &ACTIVATIONS)?;
    let split = |linear: &Linear| Rows::of(linear, units, is_input_first);
    let cell = split(&Linear { weight: matrix, bias });

    // The tutorial's class ends in this module, of which a state dict keeps no trace.
    if rest.modules.is_empty() && rest.tensors.iter().all(|tensor| tensor.shape != [1]) {
        let kind = Kind::Activation(Activation::LogSoftmax);
        rest.modules.push(Module { name: "softmax".into(), kind, sequence: None });
    }
    let reads_both = rest.tensors.iter().any(|tensor| tensor.shape.get(1) == Some(&width));
    found.head = head(&rest, if reads_both { width } else { units }, false, conventions)?;
    match found.head.first() {
        None => return Err(LoadError::Unsupported("the network's output layer is missing".into())),
        Some(Stage::Linear(outputs)) if reads_both && outputs.weight.rows() <= MAX_WIDTH => {
            let is_one_hot = input == Input::Symbols && found.embedding.is_none();
            let count = outputs.weight.rows();
            found.layers = with_outputs(cell, split(outputs), activation, is_one_hot)?;
            let selection = Rows::copying(units + count, 1.0, 0.0).input.split_off(units);
            found.head[0] = Stage::Linear(Linear { weight: padded(&selection, 0)?, bias: None });
        }
        Some(_) if reads_both => return Err(weight.misplaced()),
        Some(_) => found.layers = vec![cell.into_layer(activation)?],
    }
    Ok(found)
}

/// Elman layers whose top one has the cell's state and then its outputs.
fn with_outputs(
    cell: Rows,
    mut outputs: Rows,
    activation: Activation,
    is_one_hot: bool,
) -> Result<Vec<Layer>, LoadError> {
    if activation == Activation::Identity {
        return Ok(vec![cell.above(outputs).into_layer(activation)?]);
    }
    if !is_one_hot {
        return Err(LoadError::Unsupported(
            "a cell with an activation, whose outputs read the state before it, must have one-hot \
             inputs; export the network to ONNX"
                .into(),
        ));
    }
    // The outputs must escape the activation, so a linear layer above computes them from its own
    // copy of the last state. The input reaches it through units that are driven to 0 or 1.
    let units = cell.bias.len();
    let inputs = cell.input[0].len();
    let passed = match activation {
        Activation::Relu => Rows::copying(inputs, 1.0, 0.0),
        Activation::Tanh => Rows::copying(inputs, 64.0, 0.0),
        _ => Rows::copying(inputs, 128.0, -64.0),
    };
    for row in &mut outputs.input {
        row.splice(..0, vec![0.0; units]);
    }
    let upper = Rows::copying(units, 1.0, 0.0).above(outputs);
    Ok(vec![cell.above(passed).into_layer(activation)?, upper.into_layer(Activation::Identity)?])
}

/// Units of an Elman layer. A row that is too short ends in zeros.
struct Rows {
    input: Vec<Vec<f32>>,
    state: Vec<Vec<f32>>,
    bias: Vec<f32>,
}

impl Rows {
    /// Divides a layer that reads an input and a state of so many `units`.
    fn of(Linear { weight, bias }: &Linear, units: usize, is_input_first: bool) -> Self {
        let at = if is_input_first { weight.columns() - units } else { units };
        let rows = weight.values().chunks(weight.columns());
        let (left, right) = rows.map(|row| (row[..at].to_vec(), row[at..].to_vec())).unzip();
        let (input, state) = if is_input_first { (left, right) } else { (right, left) };
        Self { input, state, bias: bias.clone().unwrap_or_else(|| vec![0.0; weight.rows()]) }
    }

    /// A unit for each of the first `count` inputs.
    fn copying(count: usize, factor: f32, bias: f32) -> Self {
        let row = |unit: usize| [vec![0.0; unit], vec![factor]].concat();
        let input = (0..count).map(row).collect();
        Self { input, state: vec![Vec::new(); count], bias: vec![bias; count] }
    }

    fn above(mut self, others: Self) -> Self {
        self.input.extend(others.input);
        self.state.extend(others.state);
        self.bias.extend(others.bias);
        self
    }

    fn into_layer(self, activation: Activation) -> Result<Layer, LoadError> {
        let recurrent = Linear { weight: padded(&self.state, self.bias.len())?, bias: None };
        let input = Linear { weight: padded(&self.input, 0)?, bias: Some(self.bias) };
        Ok(Layer::new(Cell::Tanh, input, recurrent).activated(Activation::Sigmoid, activation))
    }
}

/// The rows, filled up with zeros to the longest of them and to `least` values.
fn padded(rows: &[Vec<f32>], least: usize) -> Result<Matrix, LoadError> {
    let columns = rows.iter().map(Vec::len).fold(least, usize::max);
    let mut values = Vec::with_capacity(rows.len() * columns);
    for row in rows {
        values.extend(row.iter().copied().chain(std::iter::repeat(0.0)).take(columns));
    }
    Ok(Matrix::new(rows.len(), columns, values)?)
}

//! Whether weights fit together and are finite.

use super::{
    Block, Cell, Folded, Front, Layer, Linear, Matrix, Pooling, Stage, Vocabulary, Weights, Window,
    stage_outputs,
};

/// Why weights do not make a network.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WeightsError {
    /// A matrix is empty, or has the wrong number of values.
    #[error("{values} values do not make a matrix of {rows} × {columns} with at least one entry")]
    Matrix {
        /// The rows that were asked for.
        rows: usize,
        /// The columns that were asked for.
        columns: usize,
        /// How many values there were.
        values: usize,
    },
    /// A part does not fit its neighbours.
    #[error("{part} has {found} {what}, but the rest of the network needs {expected}")]
    Shape {
        /// The part, such as `layer 2's input weight`.
        part: String,
        /// What was counted, such as `columns`.
        what: &'static str,
        /// How many it has.
        found: usize,
        /// How many it needs.
        expected: usize,
    },
    /// A weight is NaN or infinite.
    #[error("{0} holds a NaN or an infinity; use a checkpoint from before training diverged")]
    NotFinite(String),
    /// The parts make no network that can be run.
    #[error("{0}")]
    Structure(String),
}

type Checked<T = ()> = Result<T, WeightsError>;

impl Weights {
    /// Fails unless all parts fit together and every weight is finite.
    pub fn check(&self) -> Checked {
        let refuse = |fault: &str| Err(WeightsError::Structure(fault.into()));
        match (self.blocks.first(), &self.embedding) {
            (None, _) if self.layers.is_empty() => {
                return refuse("the network has no recurrent layer");
            }
            (Some(Block::Pool(..) | Block::Stages(_)), None) => {
                return refuse("one-hot input needs a convolution or a recurrent layer first");
            }
            _ if self.layers.is_empty() && self.pooling == Pooling::AllLayers => {
                return refuse("the head reads all layers, but there is none");
            }
            _ => {}
        }
        if !self.backward.is_empty() {
            count("the backward direction", "layers", self.backward.len(), self.layers.len())?;
        }
        if let Some(embedding) = &self.embedding {
            matrix("the embedding", embedding, embedding.rows, self.input_width())?;
        }
        if let Some(front) = &self.front {
            front.check(self.inputs(), self.input_width())?;
        }
        if let Some(vocabulary) = &self.vocabulary {
            vocabulary.check(self.inputs(), "inputs")?;
        }
        let width = Block::check_all(&self.blocks, self.input_width())?;
        Layer::check_all(&self.layers, &self.backward, width)?;
        if self.pooled() == 0 {
            return refuse("the head has nothing to read");
        }
        Stage::check_all(&self.head, self.pooled())
    }
}

impl Block {
    /// How many values `blocks` give, if they fit one another and the first reads `width`.
    fn check_all(blocks: &[Self], mut width: usize) -> Checked<usize> {
        let mut has_moved = false;
        for (index, block) in blocks.iter().enumerate() {
            let name = format!("block {}", index + 1);
            let refuse = |fault: &str| Err(WeightsError::Structure(format!("{name} {fault}")));
            match block {
                _ if block.window().is_some_and(|window| !window.is_valid()) => {
                    let most = Window::MAX_SIZE;
                    return refuse(&format!("needs a size, stride and dilation from 1 to {most}"));
                }
                Self::Convolution(window, map) => {
                    linear(&format!("{name}'s"), map, map.weight.rows, window.size * width)?;
                }
                Self::Pool(..) => {}
                Self::Stages(stages) => Stage::check_all(stages, width)?,
                Self::Recurrent { masked: Some(_), .. } if has_moved => {
                    return refuse("has a mask, which does not pass a convolution or a pooling");
                }
                Self::Recurrent { forward, backward, .. } => {
                    forward.check(&name, width)?;
                    backward.iter().try_for_each(|layer| layer.check(&name, width))?;
                }
            }
            has_moved |= block.window().is_some();
            width = block.outputs(width);
        }
        Ok(width)
    }
}

impl Vocabulary {
    /// Fails unless every position is one of the network's `size` inputs or outputs.
    pub fn check(&self, size: usize, side: &str) -> Result<(), WeightsError> {
        match self.symbols.iter().chain(&self.start).chain(&self.end).find(|&&at| at >= size) {
            Some(at) => Err(WeightsError::Structure(format!(
                "a symbol is at position {at}, counting from 0, but the network has {size} {side}"
            ))),
            None => Ok(()),
        }
    }
}

impl Layer {
    /// How many values a stack gives, if its layers fit one another and the first reads `width`.
    pub(crate) fn check_all(
        layers: &[Self],
        backward: &[Self],
        mut width: usize,
    ) -> Checked<usize> {
        for (index, forward) in layers.iter().enumerate() {
            let name = format!("layer {}", index + 1);
            forward.check(&name, width)?;
            if let Some(backward) = backward.get(index) {
                backward.check(&format!("backward {name}"), width)?;
            }
            width = forward.outputs() + backward.get(index).map_or(0, Layer::outputs);
        }
        Ok(width)
    }

    fn check(&self, name: &str, inputs: usize) -> Checked {
        if self.cell != Cell::Lstm && (self.projection.is_some() || self.start_cell.is_some()) {
            let fault = format!("{name} has a projection or a cell state, but is no LSTM");
            return Err(WeightsError::Structure(fault));
        }
        let mut activations = self.gate_activation.iter().chain(&self.activation);
        if let Some(other) = activations.find(|activation| !activation.suits_a_cell()) {
            let fault = format!("{name} has the activation {other:?}, which no cell of ours has");
            return Err(WeightsError::Structure(fault));
        }
        let units = self.projection.as_ref().unwrap_or(&self.recurrent.weight).columns;
        let outputs = self.projection.as_ref().map_or(units, Matrix::rows);
        let rows = units * self.cell.gates();
        linear(&format!("{name}'s recurrent"), &self.recurrent, rows, outputs)?;
        linear(&format!("{name}'s input"), &self.input, rows, inputs)?;
        if let Some(projection) = &self.projection {
            finite(&format!("{name}'s projection"), &projection.values)?;
        }
        vector(&format!("{name}'s start state"), self.start_hidden.as_deref(), outputs)?;
        vector(&format!("{name}'s start cell state"), self.start_cell.as_deref(), units)
    }
}

impl Stage {
    /// Fails unless `stages` fit one another, and the first reads `width` values.
    pub(crate) fn check_all(stages: &[Self], mut width: usize) -> Checked {
        for (index, stage) in stages.iter().enumerate() {
            let name = format!("feed-forward stage {}'s", index + 1);
            match stage {
                Self::Linear(map) => {
                    linear(&name, map, map.weight.rows, width)?;
                    width = map.weight.rows;
                }
                Self::Folded(folded) => {
                    folded.check(&name, width)?;
                    width = folded.linear.weight.rows;
                }
                Self::LayerNorm { scale, shift, epsilon } => {
                    vector(&format!("{name} scale"), Some(scale), width)?;
                    vector(&format!("{name} shift"), Some(shift), width)?;
                    finite(&format!("{name} epsilon"), &[*epsilon])?;
                }
                Self::Activation(_) => {}
            }
        }
        Ok(())
    }
}

impl Folded {
    fn check(&self, name: &str, inputs: usize) -> Checked {
        let outputs = self.linear.weight.rows;
        linear(name, &self.linear, outputs, inputs)?;
        match &self.first {
            Some(first) => linear(name, first, outputs, inputs)?,
            None => count(name, "rows", outputs, inputs)?,
        }
        let mut vectors = self.steps.iter().flat_map(|step| [&step.mean, &step.scale, &step.shift]);
        vectors.try_for_each(|values| vector(&format!("{name} step"), Some(values), outputs))
    }
}

impl Front {
    /// Fails unless it makes `outputs` values of each of so many `inputs`.
    fn check(&self, inputs: usize, outputs: usize) -> Checked {
        let width = self.embedding.as_ref().map_or(inputs, Matrix::columns);
        if let Some(embedding) = &self.embedding {
            matrix("the embedding", embedding, inputs, width)?;
        }
        Stage::check_all(&self.stages, width)?;
        count("the front", "outputs", stage_outputs(&self.stages, width), outputs)
    }
}

fn linear(name: &str, linear: &Linear, rows: usize, columns: usize) -> Checked {
    matrix(&format!("{name} weight"), &linear.weight, rows, columns)?;
    vector(&format!("{name} bias"), linear.bias.as_deref(), rows)
}

fn matrix(part: &str, matrix: &Matrix, rows: usize, columns: usize) -> Checked {
    count(part, "rows", matrix.rows, rows)?;
    count(part, "columns", matrix.columns, columns)?;
    finite(part, &matrix.values)
}

fn vector(part: &str, values: Option<&[f32]>, length: usize) -> Checked {
    let Some(values) = values else { return Ok(()) };
    count(part, "values", values.len(), length)?;
    finite(part, values)
}

fn count(part: &str, what: &'static str, found: usize, expected: usize) -> Checked {
    if found == expected {
        return Ok(());
    }
    Err(WeightsError::Shape { part: part.into(), what, found, expected })
}

fn finite(part: &str, values: &[f32]) -> Checked {
    first_not_finite(values).map_or(Ok(()), |_| Err(WeightsError::NotFinite(part.into())))
}

/// The first of `values` that is infinite or no number.
pub fn first_not_finite(values: &[f32]) -> Option<f32> {
    // A loop with no early exit runs on vectors.
    let has_one = |block: &&[f32]| block.iter().fold(false, |any, value| any | !value.is_finite());
    values.chunks(1024).find(has_one)?.iter().copied().find(|value| !value.is_finite())
}

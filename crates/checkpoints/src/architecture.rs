//! The layers that a file holds, before it is settled whether they read symbols or rows.

use super::{Conventions, Feeding, LoadError, Padding, Reading};
use autex_neural::RowNetwork;
use autex_neural::weights::{
    Affine, Block, Folded, Front, Layer, Linear, Matrix, Pooling, Stage, Weights, stage_inputs,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Architecture {
    pub(super) embedding: Option<Matrix>,
    /// The input that the file marks as padding.
    pub(super) padding: Option<Padding>,
    /// The only length of word that the file says it reads.
    pub(super) length: Option<usize>,
    /// See [`Feeding::is_example_length`].
    pub(super) is_example_length: bool,
    /// See [`Feeding::tags`].
    pub(super) tags: bool,
    /// The stages that read the input.
    pub(super) front: Vec<Stage>,
    pub(super) blocks: Vec<Block>,
    pub(super) layers: Vec<Layer>,
    pub(super) backward: Vec<Layer>,
    /// Where the file tells.
    pub(super) pooling: Option<Pooling>,
    pub(super) head: Vec<Stage>,
}

impl Architecture {
    /// The input that is marked as padding, or else the only one that training left at zero.
    pub(super) fn padding(&self) -> Option<Padding> {
        Self::padding_in(self.embedding.as_ref()?, self.padding)
    }

    /// The same of any `embedding`.
    pub(super) fn padding_in(embedding: &Matrix, marked: Option<Padding>) -> Option<Padding> {
        let rows = embedding.values().chunks(embedding.columns()).enumerate();
        let mut zeros = rows.filter(|(_, row)| row.iter().all(|&value| value == 0.0));
        let only_zero = zeros.next().filter(|_| zeros.next().is_none());
        let marked = marked.filter(|padding| padding.input < embedding.rows());
        marked.or(only_zero.map(|(input, _)| Padding { input, is_masked: false }))
    }

    /// Takes `blocks` as all that lies between the input and the pooling. Those that can be stepped,
    /// or folded into a table, get places of their own.
    pub(super) fn set_blocks(&mut self, mut blocks: Vec<Block>) {
        while let Some(Block::Stages(stages)) = blocks.first_mut() {
            self.front.append(stages);
            blocks.remove(0);
        }
        let has_two = |block: &Block| match block {
            Block::Recurrent { backward, masked: None, .. } => Some(backward.is_some()),
            _ => None,
        };
        let top = blocks.last().and_then(has_two);
        let alike = blocks.iter().rev().take_while(|block| top.is_some() && has_two(block) == top);
        for block in blocks.split_off(blocks.len() - alike.count()) {
            if let Block::Recurrent { forward, backward, .. } = block {
                self.layers.push(*forward);
                self.backward.extend(backward.map(|layer| *layer));
            }
        }
        self.blocks = blocks;
    }

    /// Whether anything relates one position to another.
    pub(super) fn has_memory(&self) -> bool {
        !self.layers.is_empty() || !self.blocks.is_empty()
    }

    /// `vectors` has a row of numbers for each symbol to stand for.
    pub(super) fn into_reading(
        mut self,
        vectors: Option<&Matrix>,
        conventions: &mut Conventions,
    ) -> Result<Reading, LoadError> {
        let feeding = Feeding {
            padding: self.padding(),
            length: self.length,
            is_example_length: self.is_example_length,
            tags: self.tags,
            reads_vectors: self.embedding.is_none() && vectors.is_none(),
            ..Feeding::default()
        };
        if let Some(vectors) = vectors {
            let blocks = self.blocks.iter().filter_map(Block::inputs);
            let mut widths = stage_inputs(&self.front).into_iter().chain(blocks);
            let width = widths.next().or(self.layers.first().map(Layer::inputs));
            check_vectors(vectors, width.filter(|_| self.embedding.is_none()))?;
            self.embedding = Some(vectors.clone());
        }
        let mut poolings = vec![("last", Pooling::Last)];
        if !self.backward.is_empty() {
            poolings.push(("last-position", Pooling::LastPosition));
        }
        poolings.extend([("mean", Pooling::Mean), ("max", Pooling::Max), ("sum", Pooling::Sum)]);

        let mut weights = Weights::new(self.layers, self.head);
        if self.front.is_empty() {
            weights.embedding = self.embedding;
        } else {
            let front = Front { embedding: self.embedding, stages: self.front };
            weights.embedding = Some(tabulate(&front)?);
            weights.front = Some(front);
        }
        (weights.blocks, weights.backward) = (self.blocks, self.backward);
        weights.pooling =
            self.pooling.map_or_else(|| conventions.choose("pooling", &poolings), Ok)?;
        weights.check()?;
        Ok(Reading::Recurrent { weights: Box::new(weights), feeding })
    }
}

/// Fails unless the network reads rows of numbers, of a `width` that `vectors` have.
pub(super) fn check_vectors(vectors: &Matrix, width: Option<usize>) -> Result<(), LoadError> {
    let given = vectors.columns();
    match width {
        Some(width) if width == given => Ok(()),
        Some(width) => Err(LoadError::Convention(format!(
            "the network reads {width} numbers at a time, but a symbol stands for {given}"
        ))),
        None => Err(LoadError::Convention(
            "the network looks its symbols up, so they need names and no numbers".into(),
        )),
    }
}

/// Appends `stages` to the last block, if that has stages too.
pub(super) fn push_stages(blocks: &mut Vec<Block>, mut stages: Vec<Stage>) {
    match blocks.last_mut() {
        _ if stages.is_empty() => {}
        Some(Block::Stages(earlier)) => earlier.append(&mut stages),
        _ => blocks.push(Block::Stages(stages)),
    }
}

/// A batch normalisation after training.
pub(super) fn batch_norm([scale, shift, mean, variance]: [&[f32]; 4], epsilon: f32) -> Affine {
    let factor = |(scale, variance): (&f32, &f32)| scale / (variance + epsilon).sqrt();
    let scale = scale.iter().zip(variance).map(factor).collect();
    Affine { mean: mean.to_vec(), scale, shift: shift.to_vec() }
}

/// A convolution's weight in PyTorch's and ONNX's layout, outputs × inputs of a group × taps, as the
/// matrix of a [`Block::Convolution`].
pub(super) fn convolution_matrix(
    values: &[f32],
    [outputs, inputs, taps]: [usize; 3],
    groups: usize,
) -> Result<Matrix, LoadError> {
    const MAX_VALUES: usize = 1 << 28;
    if values.is_empty() || groups == 0 || !outputs.is_multiple_of(groups) {
        return Err(LoadError::damaged("a convolution's outputs do not fill its groups"));
    }
    if values.len().saturating_mul(groups) > MAX_VALUES {
        return Err(LoadError::Limit(format!("a convolution has more than {MAX_VALUES} weights")));
    }
    let (width, mut dense) = (inputs * groups, vec![0.0; values.len() * groups]);
    for (at, &value) in values.iter().enumerate() {
        let (output, input, tap) = (at / taps / inputs, at / taps % inputs, at % taps);
        let first = output / (outputs / groups) * inputs;
        dense[(output * taps + tap) * width + first + input] = value;
    }
    Ok(Matrix::new(outputs, taps * width, dense)?)
}

/// Appends `step`, as a part of the last stage if that is linear.
pub(super) fn push_affine(stages: &mut Vec<Stage>, step: Affine) -> Result<(), LoadError> {
    let width = stages.last().and_then(Stage::linear).map(|last| last.weight.rows());
    if width.is_some_and(|width| width != step.scale.len()) {
        return Err(LoadError::damaged("a normalisation is not as wide as its input"));
    }
    match stages.last_mut() {
        // This is only the map's bias, which ONNX adds in a node of its own.
        Some(Stage::Linear(linear)) if linear.bias.is_none() && step.is_shift() => {
            step.fold_into(linear);
        }
        Some(Stage::Linear(linear)) => {
            let first = Some(linear.clone());
            step.fold_into(linear);
            let folded = Folded { linear: linear.clone(), first, steps: vec![step] };
            stages.pop();
            stages.push(Stage::Folded(folded.into()));
        }
        Some(Stage::Folded(folded)) => {
            step.fold_into(&mut folded.linear);
            folded.steps.push(step);
        }
        _ => stages.push(diagonal(step)?),
    }
    Ok(())
}

/// `step` as a stage of its own.
pub(super) fn diagonal(step: Affine) -> Result<Stage, LoadError> {
    const MAX_WIDTH: usize = 2048;
    if step.scale.len() > MAX_WIDTH {
        return Err(LoadError::Limit(format!("a normalisation is wider than {MAX_WIDTH}")));
    }
    let folded = Folded { linear: step.to_linear()?, first: None, steps: vec![step] };
    Ok(Stage::Folded(folded.into()))
}

/// What `front` makes of each symbol is again an embedding.
fn tabulate(Front { embedding, stages }: &Front) -> Result<Matrix, LoadError> {
    let (table, rest) = match (embedding, stages.first().and_then(Stage::linear)) {
        (Some(embedding), _) => (embedding, &stages[..]),
        (None, Some(first)) => (&of_one_hot(first)?, &stages[1..]),
        (None, None) => {
            return Err(LoadError::RealValued("the network normalises its input".into()));
        }
    };
    let network = RowNetwork::of_stages(rest, table.columns())?;
    Ok(Matrix::new(table.rows(), network.outputs(), network.run(table.values()))?)
}

fn of_one_hot(Linear { weight, bias }: &Linear) -> Result<Matrix, LoadError> {
    let mut values = weight.transposed().values().to_vec();
    for (value, bias) in values.iter_mut().zip(bias.iter().flatten().cycle()) {
        *value += bias;
    }
    Ok(Matrix::new(weight.columns(), weight.rows(), values)?)
}

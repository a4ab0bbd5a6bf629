//! The layers that a file holds, before it is settled whether they read symbols or rows.

use super::{Conventions, LoadError, Padding, Reading};
use crate::RowNetwork;
use crate::weights::{Layer, Linear, Matrix, Pooling, Stage, Weights};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Architecture {
    pub(super) embedding: Option<Matrix>,
    /// The input that the file marks as padding.
    pub(super) padding: Option<Padding>,
    /// The stages between the input and the recurrent layers.
    pub(super) front: Vec<Stage>,
    pub(super) layers: Vec<Layer>,
    pub(super) backward: Vec<Layer>,
    /// Where the file tells.
    pub(super) pooling: Option<Pooling>,
    pub(super) head: Vec<Stage>,
}

impl Architecture {
    /// The input that is marked as padding, or else the only one that training left at zero.
    fn padding(&self) -> Option<Padding> {
        let embedding = self.embedding.as_ref()?;
        let rows = embedding.values().chunks(embedding.columns()).enumerate();
        let mut zeros = rows.filter(|(_, row)| row.iter().all(|&value| value == 0.0));
        let only_zero = zeros.next().filter(|_| zeros.next().is_none());
        let marked = self.padding.filter(|padding| padding.input < embedding.rows());
        marked.or(only_zero.map(|(input, _)| Padding { input, is_masked: false }))
    }

    pub(super) fn into_reading(self, conventions: &mut Conventions) -> Result<Reading, LoadError> {
        let padding = self.padding();
        let mut poolings = vec![("last", Pooling::Last)];
        if !self.backward.is_empty() {
            poolings.push(("last-position", Pooling::LastPosition));
        }
        poolings.extend([("mean", Pooling::Mean), ("max", Pooling::Max), ("sum", Pooling::Sum)]);

        let mut weights = Weights::new(self.layers, self.head);
        weights.embedding = tabulate(self.embedding, &self.front)?;
        weights.backward = self.backward;
        weights.pooling =
            self.pooling.map_or_else(|| conventions.choose("pooling", &poolings), Ok)?;
        weights.check()?;
        Ok(Reading::Recurrent { weights: Box::new(weights), padding })
    }
}

/// Appends `scale · x + shift`, as a part of the last stage if that is linear.
pub(super) fn push_affine(
    stages: &mut Vec<Stage>,
    scale: &[f32],
    shift: &[f32],
) -> Result<(), LoadError> {
    let Some(Stage::Linear(Linear { weight, bias })) = stages.last_mut() else {
        stages.push(diagonal(scale, shift)?);
        return Ok(());
    };
    let rows = weight.values().chunks(weight.columns()).zip(scale);
    let values = rows.flat_map(|(row, factor)| row.iter().map(move |value| value * factor));
    *weight = Matrix::new(weight.rows(), weight.columns(), values.collect())?;
    let bias = bias.get_or_insert_with(|| vec![0.0; shift.len()]);
    for (bias, (factor, shift)) in bias.iter_mut().zip(scale.iter().zip(shift)) {
        *bias = *bias * factor + shift;
    }
    Ok(())
}

/// `scale · x + shift` as a linear stage.
pub(super) fn diagonal(scale: &[f32], shift: &[f32]) -> Result<Stage, LoadError> {
    const MAX_WIDTH: usize = 2048;
    let width = scale.len();
    if width > MAX_WIDTH {
        return Err(LoadError::Limit(format!("a normalisation is wider than {MAX_WIDTH}")));
    }
    let mut values = vec![0.0; width * width];
    values.iter_mut().step_by(width + 1).zip(scale).for_each(|(value, factor)| *value = *factor);
    let weight = Matrix::new(width, width, values)?;
    Ok(Stage::Linear(Linear { weight, bias: Some(shift.to_vec()) }))
}

/// What `front` makes of each symbol is again an embedding.
fn tabulate(embedding: Option<Matrix>, front: &[Stage]) -> Result<Option<Matrix>, LoadError> {
    let (table, rest) = match (embedding, front) {
        (embedding, []) => return Ok(embedding),
        (Some(embedding), stages) => (embedding, stages),
        (None, [Stage::Linear(linear), rest @ ..]) => (of_one_hot(linear)?, rest),
        (None, _) => return Err(LoadError::RealValued("the network normalises its input".into())),
    };
    if rest.is_empty() {
        return Ok(Some(table));
    }
    let network = RowNetwork::new(&[], rest)?;
    let values = network.run(table.values());
    Ok(Some(Matrix::new(table.rows(), network.outputs(), values)?))
}

fn of_one_hot(Linear { weight, bias }: &Linear) -> Result<Matrix, LoadError> {
    let mut values = weight.transposed().values().to_vec();
    for (value, bias) in values.iter_mut().zip(bias.iter().flatten().cycle()) {
        *value += bias;
    }
    Ok(Matrix::new(weight.columns(), weight.rows(), values)?)
}

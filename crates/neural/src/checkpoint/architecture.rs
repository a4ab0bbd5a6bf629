//! The layers that a file holds, before it is settled whether they read symbols or rows.

use super::{Conventions, LoadError};
use crate::RowNetwork;
use crate::weights::{Layer, Linear, Matrix, Pooling, Stage, Weights};

#[derive(Clone, Debug, Default)]
pub(super) struct Architecture {
    pub(super) embedding: Option<Matrix>,
    /// The row of the embedding that the file marks as padding.
    pub(super) padding: Option<usize>,
    /// The stages between the input and the recurrent layers.
    pub(super) front: Vec<Stage>,
    pub(super) layers: Vec<Layer>,
    pub(super) backward: Vec<Layer>,
    /// Where the file tells.
    pub(super) pooling: Option<Pooling>,
    pub(super) head: Vec<Stage>,
}

impl Architecture {
    /// The row that is marked as padding, or else the only one that training left at zero.
    pub(super) fn padding_row(&self) -> Option<usize> {
        let embedding = self.embedding.as_ref()?;
        let rows = embedding.values().chunks(embedding.columns()).enumerate();
        let mut zeros = rows.filter(|(_, row)| row.iter().all(|&value| value == 0.0));
        let only_zero = zeros.next().filter(|_| zeros.next().is_none()).map(|(row, _)| row);
        self.padding.filter(|&row| row < embedding.rows()).or(only_zero)
    }

    pub(super) fn into_weights(self, conventions: &mut Conventions) -> Result<Weights, LoadError> {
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
        Ok(weights)
    }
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

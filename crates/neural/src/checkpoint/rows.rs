//! A network over rows of real numbers, such as a Q-network.

use autex_automata::ModelError;

use super::LoadError;
use super::architecture::Architecture;
use crate::RowNetwork;

/// A network that gives a row of outputs for a row of inputs. Rows are passed end to end.
pub struct RowModel {
    /// The layers before the recurrent ones.
    front: Option<RowNetwork>,
    network: RowNetwork,
}

impl RowModel {
    pub(super) fn new(found: Architecture) -> Result<Self, LoadError> {
        if !found.backward.is_empty() || found.embedding.is_some() {
            let cause = "a network over rows can have no embedding and no backward direction";
            return Err(LoadError::Unsupported(cause.into()));
        }
        let front = (!found.front.is_empty()).then(|| RowNetwork::new(&[], &found.front));
        Ok(Self {
            front: front.transpose()?,
            network: RowNetwork::new(&found.layers, &found.head)?,
        })
    }

    /// How many values a row has.
    pub fn inputs(&self) -> usize {
        self.front.as_ref().unwrap_or(&self.network).inputs()
    }

    /// How many values the network gives for a row.
    pub fn outputs(&self) -> usize {
        self.network.outputs()
    }

    /// The outputs for each row, from the start state.
    pub fn run(&mut self, rows: &[f32]) -> Result<Vec<f32>, ModelError> {
        Ok(self.network.run(&self.through_front(rows)?))
    }

    /// The outputs for each row, with the state carried from one to the next.
    pub fn run_sequence(&mut self, rows: &[f32]) -> Result<Vec<f32>, ModelError> {
        Ok(self.network.run_sequence(&self.through_front(rows)?))
    }

    /// Whether the network has a state, so that the two ways to run it differ.
    pub fn is_recurrent(&self) -> bool {
        self.network.is_recurrent()
    }

    fn through_front(&self, rows: &[f32]) -> Result<Vec<f32>, ModelError> {
        if !rows.len().is_multiple_of(self.inputs()) {
            let (values, inputs) = (rows.len(), self.inputs());
            return Err(ModelError::Failed(format!("{values} values are no rows of {inputs}")));
        }
        Ok(self.front.as_ref().map_or_else(|| rows.to_vec(), |front| front.run(rows)))
    }
}

//! A network over rows of real numbers, such as a Q-network.

use autex_automata::ModelError;

use super::LoadError;
use super::architecture::Architecture;
use autex_neural::RowNetwork;
use autex_neural::weights::{Activation, Block, Pooling, Stage};

/// A network that gives a row of outputs for a row of inputs. Rows are passed end to end.
pub struct RowModel {
    inputs: usize,
    outputs: usize,
    is_recurrent: bool,
    /// The labels of its outputs, where the file has them.
    pub(super) classes: Vec<String>,
    layers: Vec<Block>,
    run: Box<Run>,
}

/// Takes whole rows, and whether to carry the state from one to the next.
type Run = dyn FnMut(&[f32], bool) -> Result<Vec<f32>, ModelError> + Send;

impl RowModel {
    /// Unless it `keeps_state`, a recurrent network starts anew in every row.
    pub(super) fn of_layers(found: Architecture, keeps_state: bool) -> Result<Self, LoadError> {
        let pools = found.pooling.is_some_and(|pooling| pooling != Pooling::Last);
        if !found.backward.is_empty()
            || found.embedding.is_some()
            || pools
            || !found.blocks.is_empty()
        {
            let cause = "a network over rows can have no embedding, convolution, backward \
                         direction or pooling";
            return Err(LoadError::Unsupported(cause.into()));
        }
        let front = (!found.front.is_empty()).then(|| RowNetwork::new(&[], &found.front));
        let (front, network) = (front.transpose()?, RowNetwork::new(&found.layers, &found.head)?);
        let recurrent = Block::of_layers(&found.layers, &[]);
        let layers = [Block::Stages(found.front)].into_iter().chain(recurrent);
        Ok(Self {
            layers: layers.chain([Block::Stages(found.head)]).collect(),
            inputs: front.as_ref().unwrap_or(&network).inputs(),
            outputs: network.outputs(),
            is_recurrent: keeps_state && network.is_recurrent(),
            classes: Vec::new(),
            run: Box::new(move |rows, carries| {
                let prepared = front.as_ref().map(|front| front.run(rows));
                let rows = prepared.as_deref().unwrap_or(rows);
                Ok(if carries { network.run_sequence(rows) } else { network.run(rows) })
            }),
        })
    }

    /// A model without a state, that `answer`s whole rows.
    #[cfg(feature = "onnx")]
    pub(super) fn of_function(
        inputs: usize,
        mut answer: impl FnMut(&[f32]) -> Result<Vec<f32>, ModelError> + Send + 'static,
    ) -> Result<Self, ModelError> {
        let outputs = answer(&vec![0.0; inputs])?.len();
        let run = Box::new(move |rows: &[f32], _| answer(rows));
        Ok(Self {
            inputs,
            outputs,
            is_recurrent: false,
            classes: Vec::new(),
            layers: Vec::new(),
            run,
        })
    }

    /// The label of each class, where the file has them, as scikit-learn's exports do.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Its layers in order, unless it is a black box.
    pub fn layers(&self) -> Option<&[Block]> {
        (!self.layers.is_empty()).then_some(&self.layers)
    }

    /// Whether its last step is known to be a sigmoid, so that its outputs are probabilities.
    pub fn ends_in_sigmoid(&self) -> bool {
        let Some(Block::Stages(head)) = self.layers.last() else { return false };
        matches!(head.last(), Some(Stage::Activation(Activation::Sigmoid)))
    }

    /// How many values a row has.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// How many values the network gives for a row.
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// The outputs for each row, from the start state.
    pub fn run(&mut self, rows: &[f32]) -> Result<Vec<f32>, ModelError> {
        self.check(rows).and_then(|()| (self.run)(rows, false))
    }

    /// The outputs for each row, with the state carried from one to the next.
    pub fn run_sequence(&mut self, rows: &[f32]) -> Result<Vec<f32>, ModelError> {
        self.check(rows).and_then(|()| (self.run)(rows, self.is_recurrent))
    }

    /// Whether the network has a state, so that the two ways to run it differ.
    pub fn is_recurrent(&self) -> bool {
        self.is_recurrent
    }

    fn check(&self, rows: &[f32]) -> Result<(), ModelError> {
        if !rows.len().is_multiple_of(self.inputs) {
            let (values, inputs) = (rows.len(), self.inputs);
            return Err(ModelError::BadInput(format!("{values} values are no rows of {inputs}")));
        }
        Ok(())
    }
}

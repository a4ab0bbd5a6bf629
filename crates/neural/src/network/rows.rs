//! Networks over rows of real numbers.

use super::head::Head;
use super::layer::{Buffers, PackedLayer, Source, step_stack};
use crate::kernel::{Kernel, Rows};
use crate::weights::{Layer, Stage, WeightsError, stage_inputs};

/// How many rows go through the kernels together.
const BLOCK: usize = 64;

/// A network over rows of real numbers: an MLP, or recurrent layers under one, as in a recurrent
/// Q-network.
///
/// ```
/// use autex_neural::RowNetwork;
/// use autex_neural::weights::{Activation, Linear, Matrix, Stage};
///
/// let difference = Linear { weight: Matrix::new(1, 2, vec![1.0, -1.0])?, bias: None };
/// let stages = [Stage::Linear(difference), Stage::Activation(Activation::Relu)];
/// assert_eq!(RowNetwork::new(&[], &stages)?.run(&[5.0, 3.0, 1.0, 4.0]), [2.0, 0.0]);
/// # Ok::<(), autex_neural::weights::WeightsError>(())
/// ```
pub struct RowNetwork {
    inputs: usize,
    layers: Vec<PackedLayer>,
    start: Vec<f32>,
    head: Head,
}

impl RowNetwork {
    /// The network of `layers`, which an MLP lacks, and then `head`.
    pub fn new(layers: &[Layer], head: &[Stage]) -> Result<Self, WeightsError> {
        let inputs = layers.first().map(Layer::inputs).or_else(|| stage_inputs(head));
        let inputs = inputs.filter(|&inputs| inputs > 0);
        let inputs = inputs.ok_or(WeightsError::Structure("the network has no weights".into()))?;
        Self::with_inputs(layers, head, inputs)
    }

    /// The network of `stages`, which may have no weights to tell how many `inputs` they read.
    pub fn of_stages(stages: &[Stage], inputs: usize) -> Result<Self, WeightsError> {
        Self::with_inputs(&[], stages, inputs)
    }

    fn with_inputs(layers: &[Layer], head: &[Stage], inputs: usize) -> Result<Self, WeightsError> {
        let width = Layer::check_all(layers, &[], inputs)?;
        Stage::check_all(head, width)?;

        let kernel = Kernel::default();
        let layers = layers.iter().map(|layer| PackedLayer::new(kernel, layer, None));
        let layers: Vec<_> = layers.collect::<Result<_, _>>()?;
        let start = layers.iter().flat_map(|layer| &layer.start).copied().collect();
        Ok(Self { inputs, layers, start, head: Head::new(kernel, head, width) })
    }

    /// How many values a row has.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// How many values the network gives for a row.
    pub fn outputs(&self) -> usize {
        self.head.outputs
    }

    /// Whether the network has a state, so that [`run_sequence`](Self::run_sequence) differs from
    /// [`run`](Self::run).
    pub fn is_recurrent(&self) -> bool {
        !self.layers.is_empty()
    }

    /// The outputs for each of `rows`, which lie end to end, each read from the start state.
    ///
    /// # Panics
    /// If the last row is incomplete.
    pub fn run(&self, rows: &[f32]) -> Vec<f32> {
        self.run_blocks(rows, false)
    }

    /// The outputs for each of `rows`, with the state carried from each row to the next.
    ///
    /// # Panics
    /// If the last row is incomplete.
    pub fn run_sequence(&self, rows: &[f32]) -> Vec<f32> {
        self.run_blocks(rows, self.is_recurrent())
    }

    fn run_blocks(&self, rows: &[f32], carry: bool) -> Vec<f32> {
        assert!(rows.len().is_multiple_of(self.inputs), "a row has {} values", self.inputs);
        let (block, stride) = (if carry { 1 } else { BLOCK }, self.start.len());
        let mut outputs = vec![0.0; rows.len() / self.inputs * self.outputs()];
        let (mut states, mut buffers) = (self.start.clone(), Buffers::default());
        let outs = outputs.chunks_mut(block * self.outputs());
        for (values, out) in rows.chunks(block * self.inputs).zip(outs) {
            let mut rows = Rows::within(values, self.inputs, 0);
            if self.is_recurrent() {
                if !carry {
                    states = self.start.repeat(rows.count);
                }
                step_stack(&self.layers, Source::Rows(rows), (&mut states, stride), &mut buffers);
                rows = Rows::within(&states, stride, stride - self.head.inputs);
            }
            self.head.apply(rows, out, &mut buffers);
        }
        outputs
    }
}

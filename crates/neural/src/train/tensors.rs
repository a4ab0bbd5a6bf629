//! The weights of a network that is being trained, as plain numbers in PyTorch's layout.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::{TrainError, require, require_within};
use crate::weights::{Activation, Cell, Layer, Linear, Matrix, Stage, Weights};

const MAX_UNITS: usize = 4096;
const MAX_LAYERS: usize = 16;
const MAX_WEIGHTS: usize = 1 << 28;

/// The sizes of a network's parts, from the input up.
pub(super) struct Plan<'a> {
    pub(super) inputs: usize,
    pub(super) embedding: Option<usize>,
    pub(super) cell: Cell,
    pub(super) recurrent: &'a [usize],
    /// The head's layers before its last, each followed by ReLU.
    pub(super) hidden: &'a [usize],
    pub(super) outputs: usize,
}

/// An embedding, recurrent layers and a head. All but the head may be missing.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tensors {
    pub(super) inputs: usize,
    pub(super) cell: Cell,
    pub(super) embedding: Option<Vec<f32>>,
    /// `weight_ih`, `weight_hh`, `bias_ih` and `bias_hh` of each layer.
    pub(super) layers: Vec<[Vec<f32>; 4]>,
    /// The weight and the bias of each layer of the head.
    pub(super) head: Vec<[Vec<f32>; 2]>,
}

impl Tensors {
    /// Draws the weights with the spreads that PyTorch gives them.
    pub(super) fn random(plan: &Plan<'_>, random: &mut Pcg64Mcg) -> Result<Self, TrainError> {
        plan.check()?;
        let mut draw = |count: usize, spread: usize| {
            let bound = (spread as f32).sqrt().recip();
            Vec::from_iter((0..count).map(|_| random.random_range(-bound..bound)))
        };
        let embedding = plan.embedding.map(|size| draw(plan.inputs * size, 1));
        let mut width = plan.embedding.unwrap_or(plan.inputs);
        let mut layers = Vec::new();
        for &units in plan.recurrent {
            let gates = plan.cell.gates() * units;
            layers.push([width, units, 1, 1].map(|columns| draw(gates * columns, units)));
            width = units;
        }
        let mut head = Vec::new();
        for &units in plan.hidden.iter().chain([&plan.outputs]) {
            head.push([draw(units * width, width), draw(units, width)]);
            width = units;
        }
        Ok(Self { inputs: plan.inputs, cell: plan.cell, embedding, layers, head })
    }

    /// Those of `weights`, which [`Origin`](super::Origin) has checked. A bias that is missing is zero.
    pub(super) fn of(weights: &Weights) -> Self {
        let parts = |Linear { weight, bias }: &Linear| {
            [weight.values().to_vec(), bias.clone().unwrap_or_else(|| vec![0.0; weight.rows()])]
        };
        let layer = |layer: &Layer| {
            let [input, input_bias] = parts(&layer.input);
            let [recurrent, recurrent_bias] = parts(&layer.recurrent);
            [input, recurrent, input_bias, recurrent_bias]
        };
        Self {
            inputs: weights.inputs(),
            cell: weights.layers[0].cell,
            embedding: weights.embedding.as_ref().map(|table| table.values().to_vec()),
            layers: weights.layers.iter().map(layer).collect(),
            head: weights.head.iter().filter_map(Stage::linear).map(parts).collect(),
        }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Vec<f32>> {
        self.embedding.iter().chain(self.layers.iter().flatten()).chain(self.head.iter().flatten())
    }

    /// Makes the network give `y · gain + offset` where it gave `y`.
    pub(super) fn rescale_outputs(&mut self, gain: f64, offset: f64) {
        let Some([weight, bias]) = self.head.last_mut() else { return };
        for value in weight.iter_mut().chain(bias.iter_mut()) {
            *value *= gain as f32;
        }
        for value in bias {
            *value += offset as f32;
        }
    }

    /// The network, unless it has diverged.
    pub(super) fn weights(&self) -> Result<Weights, TrainError> {
        if !self.all().flatten().all(|value| value.is_finite()) {
            return Err(TrainError::Diverged);
        }
        let matrix =
            |rows: usize, values: &[f32]| Matrix::new(rows, values.len() / rows, values.to_vec());
        let linear = |weight: &[f32], bias: &[f32]| {
            matrix(bias.len(), weight).map(|weight| Linear { weight, bias: Some(bias.to_vec()) })
        };
        let mut weights = Weights::new(Vec::new(), Vec::new());
        weights.embedding =
            self.embedding.as_ref().map(|table| matrix(self.inputs, table)).transpose()?;
        for [input, recurrent, input_bias, recurrent_bias] in &self.layers {
            let input = linear(input, input_bias)?;
            weights.layers.push(Layer::new(self.cell, input, linear(recurrent, recurrent_bias)?));
        }
        for [weight, bias] in &self.head {
            weights.head.extend([
                Stage::Linear(linear(weight, bias)?),
                Stage::Activation(Activation::Relu),
            ]);
        }
        weights.head.pop();
        Ok(weights)
    }
}

impl Plan<'_> {
    fn check(&self) -> Result<(), TrainError> {
        require(self.cell != Cell::GruResetBefore, || {
            "a GRU that resets before its product cannot be trained".into()
        })?;
        let layers = self.recurrent.len() + self.hidden.len();
        require_within("the number of layers", layers, 0..=MAX_LAYERS)?;
        let sizes = || self.embedding.iter().chain(self.recurrent).chain(self.hidden).copied();
        sizes()
            .try_for_each(|units| require_within("the size of a layer", units, 1..=MAX_UNITS))?;
        let widths: Vec<_> =
            [self.inputs].into_iter().chain(sizes()).chain([self.outputs]).collect();
        let between: usize = widths.windows(2).map(|pair| pair[0] * pair[1]).sum();
        let within: usize = self.recurrent.iter().map(|units| units * units).sum();
        require((between + within) * self.cell.gates() <= MAX_WEIGHTS, || {
            format!("the network would have over {MAX_WEIGHTS} weights; make it smaller")
        })
    }
}

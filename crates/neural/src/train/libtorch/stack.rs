//! A network in libtorch: an embedding, recurrent layers and a head, each of which may be missing.

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use tch::nn::{Adam, Optimizer, OptimizerConfig, VarStore};
use tch::{Device, Kind, Tensor};

use crate::train::TrainError;
use crate::train::fit::{check_learning_rate, dropout_mask};
use crate::train::tensors::{Plan, Tensors};
use crate::weights::Cell;

pub(super) struct Stack {
    store: VarStore,
    inputs: usize,
    embedding: Option<Tensor>,
    cell: Cell,
    /// `weight_ih`, `weight_hh`, `bias_ih` and `bias_hh` of each layer.
    layers: Vec<[Tensor; 4]>,
    /// The weight and the bias of each layer of the head.
    head: Vec<[Tensor; 2]>,
    pub(super) random: Pcg64Mcg,
}

impl Stack {
    /// A network with random weights, on the CPU.
    pub(super) fn random(plan: &Plan<'_>, seed: u64) -> Result<Self, TrainError> {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let tensors = Tensors::random(plan, &mut random)?;
        Ok(Self::new(&tensors, Device::Cpu, random))
    }

    pub(super) fn new(tensors: &Tensors, device: Device, random: Pcg64Mcg) -> Self {
        // A sum that is split over threads rounds differently.
        tch::set_num_threads(1);
        let store = VarStore::new(device);
        let variable = |values: &[f32], shape: &[i64]| {
            store.root().var_copy(&store.len().to_string(), &Tensor::from_slice(values).view(shape))
        };
        let matrix = |values: &[f32], rows: usize| variable(values, &[rows as i64, -1]);
        let vector = |values: &[f32]| variable(values, &[-1]);
        let embedding = tensors.embedding.as_ref().map(|table| matrix(table, tensors.inputs));
        let layer = |[input, recurrent, input_bias, bias]: &[Vec<f32>; 4]| {
            [
                matrix(input, bias.len()),
                matrix(recurrent, bias.len()),
                vector(input_bias),
                vector(bias),
            ]
        };
        let layers = tensors.layers.iter().map(layer).collect();
        let stage = |[weight, bias]: &[Vec<f32>; 2]| [matrix(weight, bias.len()), vector(bias)];
        let head = tensors.head.iter().map(stage).collect();
        Self { store, inputs: tensors.inputs, embedding, cell: tensors.cell, layers, head, random }
    }

    pub(super) fn adam(&self, learning_rate: f64) -> Result<Optimizer, TrainError> {
        check_learning_rate(learning_rate)?;
        Ok(Adam::default().build(&self.store, learning_rate)?)
    }

    /// `values` on the network's device.
    pub(super) fn tensor<T: tch::kind::Element>(&self, values: &[T]) -> Tensor {
        Tensor::from_slice(values).to_device(self.store.device())
    }

    /// The input vector of each of `symbols`.
    pub(super) fn embed(&self, symbols: &Tensor) -> Tensor {
        match &self.embedding {
            Some(table) => Tensor::embedding(table, symbols, -1, false, false),
            None => symbols.one_hot(self.inputs as i64).to_kind(Kind::Float),
        }
    }

    /// The top layer's outputs for `values` of time × batch × inputs, read from the zero state.
    pub(super) fn recur(&mut self, mut values: Tensor, dropout: f64) -> Tensor {
        for height in 0..self.layers.len() {
            if height > 0 && dropout > 0.0 {
                let mask = dropout_mask(&mut self.random, values.numel(), dropout);
                values = &values * self.tensor(&mask).view_as(&values);
            }
            let weights = &self.layers[height];
            let shape = [1, values.size()[1], weights[1].size()[1]];
            let zero = Tensor::zeros(shape, (Kind::Float, self.store.device()));
            values = match self.cell {
                Cell::Tanh => values.rnn_tanh(&zero, weights, true, 1, 0.0, true, false, false).0,
                Cell::Relu => values.rnn_relu(&zero, weights, true, 1, 0.0, true, false, false).0,
                Cell::Gru | Cell::GruResetBefore => {
                    values.gru(&zero, weights, true, 1, 0.0, true, false, false).0
                }
                Cell::Lstm => {
                    let (start, weights) = ([&zero, &zero], weights.each_ref());
                    values.lstm(&start, &weights, true, 1, 0.0, true, false, false).0
                }
            };
        }
        values
    }

    /// The head's outputs for each row of `values`.
    pub(super) fn finish(&self, mut values: Tensor) -> Tensor {
        for (height, [weight, bias]) in self.head.iter().enumerate() {
            values = if height > 0 { values.relu() } else { values }.linear(weight, Some(bias));
        }
        values
    }

    /// A copy of every weight.
    pub(super) fn tensors(&self) -> Tensors {
        let copy = |tensor: &Tensor| {
            let mut values = vec![0.0; tensor.numel()];
            tensor.copy_data(&mut values, tensor.numel());
            values
        };
        Tensors {
            inputs: self.inputs,
            cell: self.cell,
            embedding: self.embedding.as_ref().map(copy),
            layers: self.layers.iter().map(|layer| layer.each_ref().map(copy)).collect(),
            head: self.head.iter().map(|layer| layer.each_ref().map(copy)).collect(),
        }
    }

    pub(super) fn set_tensors(&self, tensors: &Tensors) {
        for (weight, values) in self.store.trainable_variables().iter().zip(tensors.all()) {
            weight.detach().copy_(&self.tensor(values).view_as(weight));
        }
    }

    /// Makes the network do to `x` what it did to `(x − mean) / deviation`.
    pub(super) fn fold_input_scale(&self, mean: &Tensor, deviation: &Tensor) {
        let [mut weight, mut bias] = match self.layers.first() {
            Some([weight, _, bias, _]) => [weight, bias],
            None => self.head[0].each_ref(),
        }
        .map(Tensor::detach);
        weight /= deviation;
        bias -= weight.mv(mean);
    }
}

/// All of a tensor's values.
pub(super) fn values(tensor: &Tensor) -> Result<Vec<f32>, TrainError> {
    let values = Vec::<f32>::try_from(tensor.detach().flatten(0, -1))?;
    if values.iter().all(|value| value.is_finite()) {
        Ok(values)
    } else {
        Err(TrainError::Diverged)
    }
}

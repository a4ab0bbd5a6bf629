//! A network in libtorch: an embedding, recurrent layers and a head, each of which may be missing.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tch::nn::{Adam, Optimizer, OptimizerConfig, VarStore};
use tch::{Device, Kind, Tensor};

use super::{TrainError, require, require_within};
use crate::weights::{Activation, Cell, Layer, Linear, Matrix, Stage};

const MAX_UNITS: usize = 4096;
const MAX_LAYERS: usize = 16;
const MAX_WEIGHTS: usize = 1 << 28;

/// The sizes of a [`Stack`]'s parts, from the input up.
pub(super) struct Plan<'a> {
    pub(super) inputs: usize,
    pub(super) embedding: Option<usize>,
    pub(super) cell: Cell,
    pub(super) recurrent: &'a [usize],
    /// The head's layers before its last, each followed by ReLU.
    pub(super) hidden: &'a [usize],
    pub(super) outputs: usize,
}

/// The values of a [`Stack`]'s weights, in its own order and layout.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tensors {
    pub(super) embedding: Option<Vec<f32>>,
    pub(super) layers: Vec<[Vec<f32>; 4]>,
    pub(super) head: Vec<[Vec<f32>; 2]>,
}

impl Tensors {
    pub(super) fn all(&self) -> impl Iterator<Item = &Vec<f32>> {
        self.embedding.iter().chain(self.layers.iter().flatten()).chain(self.head.iter().flatten())
    }
}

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
    /// Draws the weights with the spreads that PyTorch gives them.
    pub(super) fn new(plan: &Plan<'_>, device: Device, seed: u64) -> Result<Self, TrainError> {
        plan.check()?;
        // A sum that is split over threads rounds differently.
        tch::set_num_threads(1);
        let (store, mut random) = (VarStore::new(device), Pcg64Mcg::seed_from_u64(seed));
        let mut draw = |shape: &[usize], spread: usize| {
            let bound = (spread as f32).sqrt().recip();
            let count = shape.iter().product();
            let values: Vec<f32> = (0..count).map(|_| random.random_range(-bound..bound)).collect();
            let shape: Vec<i64> = shape.iter().map(|&size| size as i64).collect();
            store
                .root()
                .var_copy(&store.len().to_string(), &Tensor::from_slice(&values).view(&*shape))
        };
        let embedding = plan.embedding.map(|size| draw(&[plan.inputs, size], 1));
        let mut width = plan.embedding.unwrap_or(plan.inputs);
        let (mut layers, mut head) = (Vec::new(), Vec::new());
        for &units in plan.recurrent {
            let gates = plan.cell.gates() * units;
            let shapes: [&[usize]; 4] = [&[gates, width], &[gates, units], &[gates], &[gates]];
            layers.push(shapes.map(|shape| draw(shape, units)));
            width = units;
        }
        for &units in plan.hidden.iter().chain([&plan.outputs]) {
            head.push([draw(&[units, width], width), draw(&[units], width)]);
            width = units;
        }
        Ok(Self { store, inputs: plan.inputs, embedding, cell: plan.cell, layers, head, random })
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

    /// Makes the network give `y · deviation + mean` where it gave `y`.
    pub(super) fn fold_output_scale(&self, mean: f64, deviation: f64) {
        let [mut weight, mut bias] = self.head[self.head.len() - 1].each_ref().map(Tensor::detach);
        weight *= deviation;
        bias *= deviation;
        bias += mean;
    }

    pub(super) fn embedding(&self) -> Result<Option<Matrix>, TrainError> {
        self.embedding.as_ref().map(matrix).transpose()
    }

    pub(super) fn layers(&self) -> Result<Vec<Layer>, TrainError> {
        let layer = |[input, recurrent, input_bias, recurrent_bias]: &[Tensor; 4]| {
            Ok(Layer::new(
                self.cell,
                linear(input, input_bias)?,
                linear(recurrent, recurrent_bias)?,
            ))
        };
        self.layers.iter().map(layer).collect()
    }

    pub(super) fn head(&self) -> Result<Vec<Stage>, TrainError> {
        let mut stages = Vec::new();
        for [weight, bias] in &self.head {
            stages.extend([
                Stage::Linear(linear(weight, bias)?),
                Stage::Activation(Activation::Relu),
            ]);
        }
        stages.pop();
        Ok(stages)
    }
}

impl Plan<'_> {
    fn check(&self) -> Result<(), TrainError> {
        require(self.cell != Cell::GruResetBefore, || {
            "libtorch has no GRU that resets before its product".into()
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

pub(super) fn check_learning_rate(rate: f64) -> Result<(), TrainError> {
    require(rate > 0.0 && rate <= 10.0, || {
        format!("the learning rate must be above 0 and at most 10, but is {rate}")
    })
}

/// What to multiply `count` values by, so that a share of them is dropped and their mean stays.
pub(super) fn dropout_mask(random: &mut Pcg64Mcg, count: usize, share: f64) -> Vec<f32> {
    let (limit, gain) = ((share * f64::from(u32::MAX)) as u32, (1.0 - share).recip() as f32);
    (0..count).map(|_| f32::from(random.random::<u32>() >= limit) * gain).collect()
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

fn matrix(tensor: &Tensor) -> Result<Matrix, TrainError> {
    let (rows, columns) = tensor.size2()?;
    Ok(Matrix::new(rows as usize, columns as usize, values(tensor)?)?)
}

fn linear(weight: &Tensor, bias: &Tensor) -> Result<Linear, TrainError> {
    Ok(Linear { weight: matrix(weight)?, bias: Some(values(bias)?) })
}

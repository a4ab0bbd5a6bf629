//! Random networks of every shape that weights can describe.

use autex_automata::{Symbol, Word, Words};
use autex_neural::weights::{
    Activation, Cell, Layer, Linear, Matrix, Pooling, Stage, Vocabulary, Weights,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub(super) struct Random(Pcg64Mcg);

impl Random {
    pub(super) fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.random_range(0..choices.len())]
    }

    fn sometimes<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.0.random_bool(0.4).then(|| make(self))
    }

    /// Below, at and around every vector's length.
    fn width(&mut self) -> usize {
        self.pick(&[1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 33, 50])
    }

    pub(super) fn values(&mut self, count: usize, bound: f32) -> Vec<f32> {
        (0..count).map(|_| self.0.random_range(-bound..bound)).collect()
    }

    fn matrix(&mut self, rows: usize, columns: usize) -> Matrix {
        let values = self.values(rows * columns, 1.4 / (columns as f32).sqrt());
        Matrix::new(rows, columns, values).unwrap()
    }

    pub(super) fn linear(&mut self, rows: usize, columns: usize) -> Linear {
        let bias = self.sometimes(|random| random.values(rows, 1.0));
        Linear { weight: self.matrix(rows, columns), bias }
    }

    pub(super) fn layer(&mut self, cell: Cell, inputs: usize, units: usize) -> Layer {
        let gates = cell.gates() * units;
        Layer::new(cell, self.linear(gates, inputs), self.linear(gates, units))
    }

    fn any_layer(&mut self, inputs: usize) -> Layer {
        use Cell::*;
        let cell = self.pick(&[Tanh, Relu, Gru, GruResetBefore, Lstm, Lstm]);
        let units = self.width();
        let mut layer = self.layer(cell, inputs, units);
        if cell == Lstm {
            layer.start_cell = self.sometimes(|random| random.values(units, 2.0));
            if let Some(outputs) = self.sometimes(Self::width) {
                layer.projection = Some(self.matrix(outputs, units));
                layer.recurrent = self.linear(4 * units, outputs);
            }
        }
        layer.start_hidden = self.sometimes(|random| random.values(layer.outputs(), 1.0));
        layer
    }

    pub(super) fn stack(&mut self, inputs: usize, depth: usize) -> Vec<Layer> {
        let mut layers: Vec<Layer> = Vec::new();
        for _ in 0..depth {
            layers.push(self.any_layer(layers.last().map_or(inputs, Layer::outputs)));
        }
        layers
    }

    pub(super) fn head(&mut self, mut width: usize) -> Vec<Stage> {
        use Activation::*;
        let pointwise = [Relu, LeakyRelu(0.1), Elu(1.5), Tanh, Sigmoid, Gelu, GeluTanh, Silu];
        let activations = [&pointwise[..], &[Softplus, Softmax, LogSoftmax]].concat();
        let stages = self.0.random_range(0..5);
        let stage = |_| match self.0.random_range(0..5) {
            0 | 1 => Stage::Activation(self.pick(&activations)),
            2 => {
                let (scale, shift) = (self.values(width, 1.0), self.values(width, 1.0));
                Stage::LayerNorm { scale, shift, epsilon: 0.1 }
            }
            _ => {
                let inputs = std::mem::replace(&mut width, self.width());
                Stage::Linear(self.linear(width, inputs))
            }
        };
        (0..stages).map(stage).collect()
    }

    pub(super) fn weights(&mut self) -> Weights {
        use Pooling::*;
        let inputs = self.0.random_range(3..7);
        let mut weights = Weights::new(vec![], vec![]);
        let dimensions = self.width();
        weights.embedding = self.sometimes(|random| random.matrix(inputs, dimensions));
        let (start, end) = (self.sometimes(|_| 0), self.sometimes(|_| inputs - 1));
        weights.vocabulary = Some(Vocabulary::new(inputs, start, end));

        let bidirectional = self.0.random_bool(0.3);
        let mut width = weights.embedding.as_ref().map_or(inputs, Matrix::columns);
        for _ in 0..self.0.random_range(1..4) {
            let (forward, backward) = (self.any_layer(width), self.any_layer(width));
            width = forward.outputs() + if bidirectional { backward.outputs() } else { 0 };
            weights.layers.push(forward);
            weights.backward.extend(bidirectional.then_some(backward));
        }
        weights.pooling = self.pick(&[Last, Last, LastPosition, AllLayers, Mean, Max, Sum]);
        weights.head = self.head(weights.pooled());
        weights
    }

    pub(super) fn words(&mut self, weights: &Weights, count: usize, longest: usize) -> Words {
        let symbols = weights.vocabulary.as_ref().map_or(weights.inputs(), |v| v.symbols.len());
        let mut word = || -> Word {
            let length = self.0.random_range(0..=longest);
            (0..length).map(|_| Symbol::new(self.0.random_range(0..symbols))).collect()
        };
        (0..count).map(|_| word()).collect()
    }
}

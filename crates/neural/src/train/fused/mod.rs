//! Training over words on our own kernels. libtorch spends most of a small network's step between
//! its operations; here a layer's step is two products and one pass over the gates.

mod dense;
mod layer;

use rand_pcg::Pcg64Mcg;

use self::dense::{Dense, Scratch};
use self::layer::{Layer, Timeline};
use super::fit::{Descent, Set, Trainee, dropout_mask};
use super::objective::Tally;
use super::tensors::Tensors;
use super::word_set::WordSet;
use crate::kernel::{AdamStep, Aligned, Kernel, Parameter, Rows};

pub(super) struct Fused {
    kernel: Kernel,
    inputs: usize,
    /// The length of a symbol's vector.
    size: usize,
    /// The table and its gradient. Without one, input is one-hot.
    embedding: Option<(Parameter, Vec<f32>)>,
    layers: Vec<Layer>,
    head: Dense,
    outputs: Aligned,
    scratch: Scratch,
    steps: u64,
    random: Pcg64Mcg,
}

/// What the backward pass needs of a batch, beside what the layers keep.
struct Pass {
    timeline: Timeline,
    symbols: Vec<usize>,
    /// The dropout of each layer's inputs, where it has any.
    masks: Vec<Vec<f32>>,
    /// The rows that have targets.
    places: Vec<usize>,
    /// Of the head's outputs.
    slopes: Vec<f32>,
    tally: Tally,
}

impl Fused {
    pub(super) fn new(kernel: Kernel, tensors: &Tensors, random: Pcg64Mcg) -> Self {
        let ([first, _, first_bias, _], [weight, bias]) = (&tensors.layers[0], &tensors.head[0]);
        let with_gradient =
            |table: &Vec<f32>| (Parameter::new(table.clone()), vec![0.0; table.len()]);
        Self {
            kernel,
            inputs: tensors.inputs,
            size: first.len() / first_bias.len(),
            embedding: tensors.embedding.as_ref().map(with_gradient),
            layers: tensors
                .layers
                .iter()
                .map(|layer| Layer::new(kernel, tensors.cell, layer))
                .collect(),
            head: Dense::new(kernel, weight, bias, 1),
            outputs: Aligned::default(),
            scratch: Scratch::new(kernel),
            steps: 0,
            random,
        }
    }

    /// Runs the examples `batch`, of which the longest is the first.
    fn forward(&mut self, set: &WordSet<'_>, batch: &[usize], dropout: f64) -> Pass {
        let words = Vec::from_iter(batch.iter().map(|&index| set.word(index)));
        let timeline = Timeline::new(&Vec::from_iter(words.iter().map(|word| word.len())));
        let column = |at: usize| words.iter().map_while(move |word| Some(word.get(at)?.index()));
        let symbols = Vec::from_iter((0..words[0].len()).flat_map(column));

        let (size, inputs) = (self.size, &mut self.layers[0].inputs);
        inputs.clear();
        for &symbol in &symbols {
            match &self.embedding {
                Some((table, _)) => inputs.extend(&table.values[symbol * size..][..size]),
                None => inputs.extend((0..size).map(|at| f32::from(at == symbol))),
            }
        }
        self.layers[0].forward(&timeline, size);
        let mut masks = vec![Vec::new(); self.layers.len()];
        for (height, mask) in masks.iter_mut().enumerate().skip(1) {
            let (below, above) = self.layers.split_at_mut(height);
            let (below, layer) = (&below[height - 1], &mut above[0]);
            layer.inputs.clear();
            (words.len()..timeline.rows()).for_each(|row| layer.inputs.extend(below.output(row)));
            if dropout > 0.0 {
                *mask = dropout_mask(&mut self.random, layer.inputs.len(), dropout);
                layer.inputs.iter_mut().zip(&*mask).for_each(|(value, gain)| *value *= gain);
            }
            layer.forward(&timeline, below.units());
        }

        let (top, objective) = (&self.layers[self.layers.len() - 1], set.objective());
        let (mut places, mut targets, mut read) = (Vec::new(), Vec::new(), Vec::<f32>::new());
        for (column, &index) in batch.iter().enumerate() {
            for (length, target) in set.targets(index) {
                places.push(timeline.0[length].start + column);
                targets.push(target);
                read.extend(top.output(timeline.0[length].start + column));
            }
        }
        let outputs = self.head.apply(Rows::within(&read, top.units(), 0), &mut self.outputs);
        let mut slopes = outputs.values[..outputs.count * outputs.stride].to_vec();
        let mut tally = Tally::default();
        for (row, &target) in slopes.chunks_mut(outputs.stride).zip(&targets) {
            let row = &mut row[..self.head.outputs()];
            tally.add(objective.differentiate(row, target));
            row.iter_mut().for_each(|slope| *slope /= targets.len() as f32);
        }
        Pass { timeline, symbols, masks, places, slopes, tally }
    }

    fn backward(&mut self, Pass { timeline, symbols, masks, places, slopes, .. }: &Pass) {
        let top = &self.layers[self.layers.len() - 1];
        let (width, units, words) = (top.layout.width, top.units(), timeline.words());
        self.head.differentiate(places.iter().map(|&at| top.output(at)), slopes, &mut self.scratch);
        let passed = self.head.pass_back(slopes, &mut self.outputs);
        let mut slopes = vec![0.0; timeline.rows() * width];
        for (row, &place) in places.iter().enumerate() {
            slopes[place * width..][..width].copy_from_slice(&passed.row(row)[..width]);
        }
        for (layer, mask) in self.layers.iter_mut().zip(masks).skip(1).rev() {
            let passed = layer.backward(timeline, units, &mut slopes, &mut self.scratch);
            let below = &mut slopes[words * width..];
            below.copy_from_slice(&passed.values[..below.len()]);
            for (row, gains) in below.chunks_mut(width).zip(mask.chunks(units)) {
                row.iter_mut().zip(gains).for_each(|(slope, gain)| *slope *= gain);
            }
        }
        let passed = self.layers[0].backward(timeline, self.size, &mut slopes, &mut self.scratch);
        if let Some((_, gradient)) = &mut self.embedding {
            gradient.fill(0.0);
            for (row, &symbol) in symbols.iter().enumerate() {
                let sums = gradient[symbol * self.size..][..self.size].iter_mut();
                sums.zip(passed.row(row)).for_each(|(sum, slope)| *sum += slope);
            }
        }
    }

    fn maps(&mut self) -> impl Iterator<Item = &mut Dense> {
        let layers =
            self.layers.iter_mut().flat_map(|layer| [&mut layer.input, &mut layer.recurrent]);
        layers.chain([&mut self.head])
    }

    fn gradient_norm(&mut self) -> f64 {
        let square = |slope: f32| f64::from(slope).powi(2);
        let of_table = self.embedding.iter().flat_map(|(_, gradient)| gradient);
        let of_table: f64 = of_table.copied().map(square).sum();
        (of_table + self.maps().map(|map| map.gradient().map(square).sum::<f64>()).sum::<f64>())
            .sqrt()
    }
}

impl Trainee<WordSet<'_>> for Fused {
    fn learn(&mut self, set: &WordSet<'_>, batch: &[usize], descent: Descent) -> Tally {
        let pass = self.forward(set, batch, set.dropout);
        self.backward(&pass);
        let mut gain = 1.0;
        if let Some(most) = descent.gradient_norm {
            let norm = self.gradient_norm();
            // A ReLU network's state can overflow on a long word. Such a batch shows no way down.
            if !norm.is_finite() {
                return pass.tally;
            }
            gain = (most / (norm + 1e-6)).min(1.0);
        }
        self.steps += 1;
        let step = AdamStep::new(self.steps, descent.learning_rate, gain);
        self.maps().for_each(|map| map.descend(step));
        if let Some((table, gradient)) = &mut self.embedding {
            table.descend(self.kernel, gradient, step);
        }
        pass.tally
    }

    fn test(&mut self, set: &WordSet<'_>, batch: &[usize]) -> Tally {
        self.forward(set, batch, 0.0).tally
    }

    fn random(&mut self) -> &mut Pcg64Mcg {
        &mut self.random
    }

    fn snapshot(&self) -> Tensors {
        Tensors {
            inputs: self.inputs,
            cell: self.layers[0].layout.cell,
            embedding: self.embedding.as_ref().map(|(table, _)| table.values.clone()),
            layers: self.layers.iter().map(Layer::tensors).collect(),
            head: vec![self.head.tensors()],
        }
    }

    fn restore(&mut self, snapshot: &Tensors) {
        *self = Self::new(self.kernel, snapshot, self.random.clone());
    }
}

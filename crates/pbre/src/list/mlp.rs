//! A perceptron with one hidden layer, and its training.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{Column, Dataset};

const HIDDEN: usize = 32;
const STEPS: usize = 30_000;
/// The learning rate falls from this to 0.
const FIRST_RATE: f32 = 0.03;
/// Squared errors have no bound, and need smaller steps.
const FIRST_RATE_FOR_QUANTITIES: f32 = 0.015;
/// For all rows together, so that more rows need less.
const WEIGHT_DECAY: f32 = 0.3;

type Units = [f32; HIDDEN];

pub(super) enum Task {
    /// An output for each conclusion, and a softmax.
    Classification,
    /// An output for each target, less this mean and over this standard deviation.
    Regression(Vec<(f64, f64)>),
}

/// One hidden layer of rectified units.
pub(super) struct Mlp {
    pub(super) task: Task,
    /// The mean and the standard deviation of each column.
    scales: Vec<(f64, f64)>,
    /// The weights from each input, of which the last is always 1.
    hidden: Vec<Units>,
    /// The weights and the bias of each output.
    output: Vec<(Units, f32)>,
}

impl Mlp {
    /// Trains by stochastic gradient descent with weight decay.
    pub(super) fn train(data: &Dataset, seed: u64, stop: &(dyn Fn() -> bool + Sync)) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let targets: Vec<_> =
            data.decisions.quantities().map(|it| data.decisions.column(it)).collect();
        let mut network = Self::new(data, &targets, &mut random);
        let inputs = network.encode(&data.columns);
        let inputs: Vec<_> = inputs.chunks(network.hidden.len()).collect();
        let decay = WEIGHT_DECAY / data.rows() as f32;
        let first_rate = if targets.is_empty() { FIRST_RATE } else { FIRST_RATE_FOR_QUANTITIES };
        let mut errors = vec![0.0; network.outputs()];
        for step in (0..STEPS).take_while(|step| step % 1024 != 0 || !stop()) {
            let rate = first_rate * (1.0 - step as f32 / STEPS as f32);
            let row = random.random_range(0..data.rows());
            let units = network.forward(inputs[row], &mut errors);
            match &network.task {
                Task::Classification => errors[data.decisions.labels[row]] -= 1.0,
                Task::Regression(scales) => {
                    for ((error, target), &scale) in errors.iter_mut().zip(&targets).zip(scales) {
                        *error =
                            (*error - standardised(target.values[row], scale)).clamp(-1.0, 1.0);
                    }
                }
            }
            network.learn(inputs[row], &units, &errors, rate, 1.0 - rate * decay);
        }
        network
    }

    pub(super) fn outputs(&self) -> usize {
        self.output.len()
    }

    /// The outputs, row after row.
    pub(super) fn predict(&self, columns: &[Column]) -> Vec<f32> {
        let inputs = self.encode(columns);
        let rows = inputs.chunks(self.hidden.len());
        let mut outputs = vec![0.0; rows.len() * self.outputs()];
        for (row, chances) in rows.zip(outputs.chunks_mut(self.outputs())) {
            self.forward(row, chances);
        }
        outputs
    }

    fn new(data: &Dataset, quantities: &[Column], random: &mut Pcg64Mcg) -> Self {
        let scale = |column: &Column| {
            let count = column.present().count() as f64;
            let mean = column.present().sum::<f64>() / count;
            let squares: f64 = column.present().map(|value| (value - mean).powi(2)).sum();
            (mean, (squares / count).sqrt())
        };
        let (task, outputs) = match quantities.len() {
            0 => (Task::Classification, data.decisions.conclusions.len()),
            count => (Task::Regression(quantities.iter().map(scale).collect()), count),
        };
        let inputs: usize = data.columns.iter().map(|column| column.categories.len().max(1)).sum();
        let mut units = |fan_in: usize| -> Units {
            std::array::from_fn(|_| random.random_range(-1.0..1.0) / (fan_in as f32).sqrt())
        };
        Self {
            task,
            scales: data.columns.iter().map(scale).collect(),
            hidden: (0..=inputs).map(|_| units(inputs)).collect(),
            output: (0..outputs).map(|_| (units(HIDDEN), 0.0)).collect(),
        }
    }

    /// Row after row: numbers standardised, text one-hot, and 0 for what is missing.
    fn encode(&self, columns: &[Column]) -> Vec<f32> {
        let rows = columns[0].values.len();
        let mut inputs = Vec::with_capacity(rows * self.hidden.len());
        for row in 0..rows {
            for (column, &scale) in columns.iter().zip(&self.scales) {
                let value = column.values[row];
                if column.categories.is_empty() {
                    inputs.push(standardised(value, scale));
                }
                let codes = 0..column.categories.len();
                inputs.extend(codes.map(|code| if code as f64 == value { 1.5 } else { 0.0 }));
            }
            inputs.push(1.0);
        }
        inputs
    }

    /// Gives the hidden units, and leaves the outputs in `chances`.
    fn forward(&self, input: &[f32], chances: &mut [f32]) -> Units {
        let mut units = [0.0; HIDDEN];
        input.iter().zip(&self.hidden).for_each(|(&x, weights)| blend(&mut units, 1.0, x, weights));
        let units = units.map(|unit| unit.max(0.0));
        for (logit, (weights, bias)) in chances.iter_mut().zip(&self.output) {
            *logit = bias + dot(weights, &units);
        }
        if matches!(self.task, Task::Regression(_)) {
            return units;
        }
        let top = chances.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        chances.iter_mut().for_each(|logit| *logit = (*logit - top).max(-30.0).exp());
        let total: f32 = chances.iter().sum();
        chances.iter_mut().for_each(|chance| *chance /= total);
        units
    }

    /// One step down the loss of one row, given its `errors` at the outputs; `keep` is what weight
    /// decay leaves of a weight.
    fn learn(&mut self, input: &[f32], units: &Units, errors: &[f32], rate: f32, keep: f32) {
        let mut blame = [0.0; HIDDEN];
        for ((weights, bias), &error) in self.output.iter_mut().zip(errors) {
            blend(&mut blame, 1.0, error, weights);
            blend(weights, keep, -rate * error, units);
            *bias -= rate * error;
        }
        let blame = std::array::from_fn(|unit| if units[unit] > 0.0 { blame[unit] } else { 0.0 });
        for (&x, weights) in input.iter().zip(&mut self.hidden) {
            blend(weights, keep, -rate * x, &blame);
        }
    }
}

fn standardised(value: f64, (mean, deviation): (f64, f64)) -> f32 {
    let score = ((value - mean) / deviation).clamp(-6.0, 6.0);
    if score.is_nan() { 0.0 } else { score as f32 }
}

fn dot(left: &Units, right: &Units) -> f32 {
    // Separate sums, so that the loop runs in vector registers.
    let mut sums = [0.0; 4];
    for unit in 0..HIDDEN {
        sums[unit % 4] += left[unit] * right[unit];
    }
    sums.iter().sum()
}

/// `target = keep * target + factor * source`
fn blend(target: &mut Units, keep: f32, factor: f32, source: &Units) {
    target.iter_mut().zip(source).for_each(|(to, from)| *to = keep * *to + factor * from);
}

//! Small networks that imitate a model of which only the decisions are known.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::rows_of;
use crate::{Column, Dataset};

const HIDDEN: usize = 32;
const MAX_INPUTS: usize = 256;
const MAX_CONCLUSIONS: usize = 64;
const STEPS: usize = 30_000;
/// The learning rate falls from this to 0.
const FIRST_RATE: f32 = 0.03;
/// For all rows together, so that more rows need less.
const WEIGHT_DECAY: f32 = 0.3;

type Units = [f32; HIDDEN];

/// A conclusion for a made-up row, and how sure it is, from 0 to 1.
pub(super) struct Guess {
    pub(super) label: usize,
    pub(super) confidence: f64,
}

/// Networks whose probabilities are averaged.
pub(super) struct StandIn(Vec<Network>);

impl FromIterator<StandIn> for StandIn {
    fn from_iter<I: IntoIterator<Item = StandIn>>(parts: I) -> Self {
        Self(parts.into_iter().flat_map(|part| part.0).collect())
    }
}

impl StandIn {
    /// Whether a small network can take in the columns and conclusions of `data`.
    pub(super) fn suits(data: &Dataset) -> bool {
        let inputs: usize = data.columns.iter().map(|column| column.categories.len().max(1)).sum();
        inputs <= MAX_INPUTS && data.decisions.conclusions.len() <= MAX_CONCLUSIONS
    }

    /// One network, trained by stochastic gradient descent with weight decay.
    pub(super) fn train(data: &Dataset, seed: u64, stop: &(dyn Fn() -> bool + Sync)) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut network = Network::new(data, &mut random);
        let inputs = network.encode(&data.columns);
        let inputs: Vec<_> = inputs.chunks(network.hidden.len()).collect();
        let decay = WEIGHT_DECAY / data.rows() as f32;
        for step in (0..STEPS).take_while(|step| step % 1024 != 0 || !stop()) {
            let rate = FIRST_RATE * (1.0 - step as f32 / STEPS as f32);
            let row = random.random_range(0..data.rows());
            network.learn(inputs[row], data.decisions.labels[row], rate, 1.0 - rate * decay);
        }
        Self(vec![network])
    }

    pub(super) fn guess(&self, columns: &[Column]) -> Vec<Guess> {
        let classes = self.0.first().map_or(1, |network| network.output.len());
        let mut votes = vec![0.0; rows_of(columns) * classes];
        for network in &self.0 {
            let inputs = network.encode(columns);
            for (input, votes) in inputs.chunks(network.hidden.len()).zip(votes.chunks_mut(classes))
            {
                let (_, chances) = network.forward(input);
                votes.iter_mut().zip(chances).for_each(|(vote, chance)| *vote += chance);
            }
        }
        let guess = |votes: &[f32]| {
            let label = (0..classes).max_by(|&a, &b| votes[a].total_cmp(&votes[b])).unwrap_or(0);
            let others = (0..classes).filter(|&other| other != label);
            let lead = votes[label] - others.map(|other| votes[other]).fold(0.0, f32::max);
            Guess { label, confidence: f64::from(lead.max(0.0)) / self.0.len() as f64 }
        };
        votes.chunks(classes).map(guess).collect()
    }
}

/// One hidden layer of rectified units, and a softmax.
struct Network {
    /// The mean and the standard deviation of each column.
    scales: Vec<(f64, f64)>,
    /// The weights from each input, of which the last is always 1.
    hidden: Vec<Units>,
    /// The weights and the bias of each conclusion.
    output: Vec<(Units, f32)>,
}

impl Network {
    fn new(data: &Dataset, random: &mut Pcg64Mcg) -> Self {
        let scale = |column: &Column| {
            let count = column.present().count() as f64;
            let mean = column.present().sum::<f64>() / count;
            let squares: f64 = column.present().map(|value| (value - mean).powi(2)).sum();
            (mean, (squares / count).sqrt())
        };
        let inputs: usize = data.columns.iter().map(|column| column.categories.len().max(1)).sum();
        let mut units = |fan_in: usize| -> Units {
            std::array::from_fn(|_| random.random_range(-1.0..1.0) / (fan_in as f32).sqrt())
        };
        Self {
            scales: data.columns.iter().map(scale).collect(),
            hidden: (0..=inputs).map(|_| units(inputs)).collect(),
            output: data.decisions.conclusions.iter().map(|_| (units(HIDDEN), 0.0)).collect(),
        }
    }

    /// Row after row: numbers standardised, text one-hot, and 0 for what is missing.
    fn encode(&self, columns: &[Column]) -> Vec<f32> {
        let mut inputs = Vec::with_capacity(rows_of(columns) * self.hidden.len());
        for row in 0..rows_of(columns) {
            for (column, (mean, deviation)) in columns.iter().zip(&self.scales) {
                let value = column.values[row];
                if column.categories.is_empty() {
                    let score = ((value - mean) / deviation).clamp(-6.0, 6.0);
                    inputs.push(if score.is_nan() { 0.0 } else { score as f32 });
                }
                let codes = 0..column.categories.len();
                inputs.extend(codes.map(|code| if code as f64 == value { 1.5 } else { 0.0 }));
            }
            inputs.push(1.0);
        }
        inputs
    }

    /// The hidden units, and the probability of each conclusion.
    fn forward(&self, input: &[f32]) -> (Units, Vec<f32>) {
        let mut units = [0.0; HIDDEN];
        input.iter().zip(&self.hidden).for_each(|(&x, weights)| blend(&mut units, 1.0, x, weights));
        let units = units.map(|unit| unit.max(0.0));
        let logit = |(weights, bias): &(Units, f32)| {
            bias + weights.iter().zip(&units).map(|(weight, unit)| weight * unit).sum::<f32>()
        };
        let mut chances: Vec<_> = self.output.iter().map(logit).collect();
        let top = chances.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        chances.iter_mut().for_each(|logit| *logit = (*logit - top).max(-30.0).exp());
        let total: f32 = chances.iter().sum();
        chances.iter_mut().for_each(|chance| *chance /= total);
        (units, chances)
    }

    /// One step down the cross-entropy of one row; `keep` is what weight decay leaves of a weight.
    fn learn(&mut self, input: &[f32], label: usize, rate: f32, keep: f32) {
        let (units, mut errors) = self.forward(input);
        errors[label] -= 1.0;
        let mut blame = [0.0; HIDDEN];
        for ((weights, bias), error) in self.output.iter_mut().zip(errors) {
            blend(&mut blame, 1.0, error, weights);
            blend(weights, keep, -rate * error, &units);
            *bias -= rate * error;
        }
        let blame = std::array::from_fn(|unit| if units[unit] > 0.0 { blame[unit] } else { 0.0 });
        for (&x, weights) in input.iter().zip(&mut self.hidden) {
            blend(weights, keep, -rate * x, &blame);
        }
    }
}

/// `target = keep * target + factor * source`
fn blend(target: &mut Units, keep: f32, factor: f32, source: &Units) {
    target.iter_mut().zip(source).for_each(|(to, from)| *to = keep * *to + factor * from);
}

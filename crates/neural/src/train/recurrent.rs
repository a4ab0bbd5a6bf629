//! Training of recurrent networks over words.

use autex_automata::{Alphabet, Symbol};
use tch::{Device, Tensor};

use super::autograd::{Autograd, StackSet};
use super::fit::{Set, Trainee, fit};
use super::fused::Fused;
use super::objective::Objective;
use super::stack::{Plan, Stack};
use super::{Epoch, Examples, Outcome, Schedule, Score, TrainError, file, require, require_within};
use crate::Kernel;
use crate::weights::{Cell, Weights};

/// The network to train.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// The kind of its layers; by default a GRU.
    pub cell: Cell,
    /// How many layers it has; by default 1.
    pub layers: usize,
    /// The units of each; by default 50.
    pub units: usize,
    /// The size of a symbol's embedding; by default 16. Without one, input is one-hot.
    pub embedding: Option<usize>,
    /// The share of values that training drops between layers; by default 0.1.
    pub dropout: f64,
}

impl Default for Shape {
    fn default() -> Self {
        Self { cell: Cell::Gru, layers: 1, units: 50, embedding: Some(16), dropout: 0.1 }
    }
}

/// A trained network over words.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trained {
    /// Its weights.
    pub weights: Weights,
    /// `acceptor`, `classifier`, `regressor` or `language-model`.
    pub task: &'static str,
    /// The names to save for a classifier's classes; at first, none.
    pub classes: Vec<String>,
    /// How training went.
    pub outcome: Outcome,
}

impl Trained {
    /// A safetensors file with PyTorch's names for the tensors, and the alphabet and the task.
    pub fn to_safetensors(&self, alphabet: &Alphabet) -> Result<Vec<u8>, TrainError> {
        let Weights { embedding, layers, head, .. } = &self.weights;
        let inputs = self.weights.inputs();
        require(alphabet.len() == inputs, || {
            format!("the network reads {inputs} symbols, but the alphabet has {}", alphabet.len())
        })?;
        let list = |names: &[String]| serde_json::Value::from(names).to_string();
        let mut metadata = vec![("task", self.task.into()), ("alphabet", list(alphabet.names()))];
        metadata.push(("pooling", "last".into()));
        if !self.classes.is_empty() {
            metadata.push(("classes", list(&self.classes)));
        }
        Ok(file::safetensors(embedding.as_ref(), layers, head, metadata))
    }
}

/// Trains a network on `training`, and keeps the epoch that does best on `validation`, which may
/// have no words. It runs on CUDA where libtorch finds a device.
pub fn recurrent(
    training: &Examples,
    validation: &Examples,
    shape: &Shape,
    schedule: &Schedule,
    mut progress: impl FnMut(&Epoch),
) -> Result<Trained, TrainError> {
    let Examples { symbols, objective, .. } = *training;
    require(!training.words.is_empty(), || "there are no words to train on".into())?;
    require((validation.symbols, validation.objective) == (symbols, objective), || {
        "the training and validation sets differ in their alphabets or kinds of label".into()
    })?;
    let validation = if validation.words.is_empty() { training } else { validation };
    let mut stack = shape.build(symbols, objective.outputs(), schedule.seed)?;

    // A regressor learns values of mean 0 and deviation 1, whatever their unit.
    let (mean, deviation) =
        if objective == Objective::Value { spread(training) } else { (0.0, 1.0) };
    let rescale = |score: Score| Score { loss: score.loss * deviation * deviation, ..score };
    let sets = [training, validation].map(|examples| WordSet {
        examples,
        mean,
        deviation,
        dropout: shape.dropout,
    });
    let progress = |&epoch: &Epoch| {
        let (training, validation) = (rescale(epoch.training), rescale(epoch.validation));
        progress(&Epoch { training, validation, ..epoch });
    };
    let outcome = if tch::Cuda::is_available() {
        let mut network = Autograd::new(&mut stack, schedule.learning_rate)?;
        fit(&mut network, sets.each_ref(), schedule, progress)?
    } else {
        let kernel = Kernel::from_env().map_err(|error| TrainError::Input(error.to_string()))?;
        let mut network = Fused::new(kernel, shape.cell, &stack.tensors(), stack.random.clone());
        let outcome = fit(&mut network, sets.each_ref(), schedule, progress)?;
        stack.set_tensors(&network.snapshot());
        outcome
    };
    stack.fold_output_scale(mean, deviation);

    let (training, validation) = (rescale(outcome.training), rescale(outcome.validation));
    let outcome = Outcome { training, validation, ..outcome };
    Ok(Trained { weights: weights(&stack)?, task: objective.task(), classes: Vec::new(), outcome })
}

impl Shape {
    fn build(&self, inputs: usize, outputs: usize, seed: u64) -> Result<Stack, TrainError> {
        require_within("the number of layers", self.layers, 1..=16)?;
        require_within("the dropout", self.dropout, 0.0..=0.9)?;
        // cuDNN wants all weights in one buffer, and warns at every batch otherwise.
        tch::Cuda::set_user_enabled_cudnn(false);
        let (cell, embedding, recurrent) =
            (self.cell, self.embedding, &vec![self.units; self.layers]);
        let plan = Plan { inputs, embedding, cell, recurrent, hidden: &[], outputs };
        Stack::new(&plan, Device::cuda_if_available(), seed)
    }
}

fn weights(stack: &Stack) -> Result<Weights, TrainError> {
    let mut weights = Weights::new(stack.layers()?, stack.head()?);
    weights.embedding = stack.embedding()?;
    Ok(weights)
}

/// The mean and the standard deviation of the targets.
fn spread(examples: &Examples) -> (f64, f64) {
    let values = || examples.targets.iter().flatten().map(|&value| f64::from(value));
    let count = values().count() as f64;
    let mean = values().sum::<f64>() / count;
    let variance = values().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
    (mean, if variance > 0.0 { variance.sqrt() } else { 1.0 })
}

pub(super) struct WordSet<'a> {
    examples: &'a Examples,
    mean: f64,
    deviation: f64,
    pub(super) dropout: f64,
}

impl WordSet<'_> {
    pub(super) fn word(&self, index: usize) -> &[Symbol] {
        &self.examples.words[index]
    }

    /// The length of each prefix of a word that has a target, and that target.
    pub(super) fn targets(&self, index: usize) -> impl Iterator<Item = (usize, f32)> {
        let scaled = |&target: &f32| ((f64::from(target) - self.mean) / self.deviation) as f32;
        let lengths = (0..=self.word(index).len()).rev();
        lengths.zip(self.examples.targets[index].iter().rev().map(scaled))
    }
}

impl Set for WordSet<'_> {
    fn objective(&self) -> Objective {
        self.examples.objective
    }

    fn lengths(&self) -> Vec<usize> {
        self.examples.words.iter().map(|word| word.len() + 1).collect()
    }
}

impl StackSet for WordSet<'_> {
    fn run(&self, stack: &mut Stack, batch: &[usize], is_learning: bool) -> (Tensor, Tensor) {
        let words = &self.examples.words;
        let longest = batch.iter().map(|&index| words[index].len()).max().unwrap_or(0).max(1);
        let mut symbols = vec![0; longest * batch.len()];
        let (mut places, mut wanted) = (Vec::new(), Vec::new());
        for (column, &index) in batch.iter().enumerate() {
            for (position, symbol) in words[index].iter().enumerate() {
                symbols[position * batch.len() + column] = i64::from(symbol.0);
            }
            for (length, target) in self.targets(index) {
                places.push((length * batch.len() + column) as i64);
                wanted.push(target);
            }
        }
        let inputs = stack.embed(&stack.tensor(&symbols).view([longest as i64, -1]));
        let later = stack.recur(inputs, if is_learning { self.dropout } else { 0.0 });
        // The state after each length of prefix, from the empty one's zeros on.
        let states = Tensor::cat(&[later.narrow(0, 0, 1).zeros_like(), later], 0).flatten(0, 1);
        (stack.finish(states.index_select(0, &stack.tensor(&places))), stack.tensor(&wanted))
    }
}

#[cfg(test)]
mod tests {
    use autex_automata::{Dfa, Word, Words};

    use super::*;
    use crate::train::fit::Descent;
    use crate::train::stack::values;
    use crate::{Network, NetworkOptions, RawModel};

    /// Fresh weights are so small that they leave the activations nearly linear.
    fn double(stack: &Stack) {
        let mut tensors = stack.tensors();
        let all = tensors.layers.iter_mut().flatten().chain(tensors.head.iter_mut().flatten());
        all.chain(&mut tensors.embedding).flatten().for_each(|weight| *weight *= 2.0);
        stack.set_tensors(&tensors);
    }

    /// Adam divides a gradient's size away, unless it is near ε. So some steps cut it to that.
    #[test]
    fn our_steps_are_those_of_libtorch() {
        let word =
            |(seed, length)| (0..length).map(|at| Symbol::new((at * at + seed) % 5)).collect();
        let words =
            |lengths: [usize; 6]| lengths.into_iter().enumerate().map::<Word, _>(word).collect();
        let (ragged, even): (Words, Words) = (words([9, 7, 7, 2, 1, 0]), words([6; 6]));
        let dfa = Dfa::random(4, 5, 0).unwrap();
        // libtorch draws its dropout for padding too, so that is tried on words of one length.
        let sets = [
            (Examples::prefixes(&dfa, ragged.clone()), 0.0),
            (Examples::language(5, ragged.clone()), 0.0),
            (Examples::values(5, ragged, &[0.5, -1.0, 2.0, 0.0, 1.0, 0.3]), 0.0),
            (Examples::classes(5, even, &[0, 1, 2, 2, 1, 0], 3), 0.3),
            (Examples::accepted(5, words([0; 6]), &[true; 6]), 0.0),
        ];
        let shapes = [(1, 7, None), (3, 19, Some(10))];
        let cells = [Cell::Tanh, Cell::Relu, Cell::Gru, Cell::Lstm];
        for (examples, dropout) in sets.map(|(examples, dropout)| (examples.unwrap(), dropout)) {
            let set = WordSet { examples: &examples, mean: 0.0, deviation: 1.0, dropout };
            for (cell, (layers, units, embedding)) in
                cells.into_iter().flat_map(|cell| shapes.map(|it| (cell, it)))
            {
                let shape = Shape { cell, layers, units, embedding, dropout };
                // With seed 0, one ReLU is within rounding of its kink, where either slope is right.
                let mut stack = shape.build(5, examples.objective.outputs(), 1).unwrap();
                double(&stack);
                let train = |network: &mut dyn Trainee<_>| {
                    let step = |gradient_norm| {
                        let descent = Descent { learning_rate: 0.01, gradient_norm };
                        network.learn(&set, &[0, 1, 2, 3, 4, 5], descent)
                    };
                    ([Some(1e-7), Some(1e-7), None].map(step), network.snapshot())
                };
                let (first, random) = (stack.tensors(), stack.random.clone());
                let (tallies, expected) = train(&mut Autograd::new(&mut stack, 0.01).unwrap());
                for kernel in Kernel::available() {
                    let (ours, found) =
                        train(&mut Fused::new(kernel, cell, &first, random.clone()));
                    for (ours, theirs) in ours.iter().zip(&tallies) {
                        assert_eq!((ours.targets, ours.right), (theirs.targets, theirs.right));
                        assert!(
                            (ours.loss / theirs.loss - 1.0).abs() < 1e-3,
                            "{shape:?} on {kernel}"
                        );
                    }
                    for (found, expected) in found.all().flatten().zip(expected.all().flatten()) {
                        assert!(
                            (found - expected).abs() < 1e-4,
                            "{shape:?} on {kernel}: {found} is not {expected}"
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn libtorch_and_every_kernel_give_the_same_outputs() {
        let word = |length| (0..length).map(|at| Symbol::new((at * at + length) % 5)).collect();
        let words: Words = (0..40).map::<Word, _>(word).collect();
        let examples = Examples::classes(5, words.clone(), &[0; 40], 3).unwrap();
        let set = WordSet { examples: &examples, mean: 0.0, deviation: 1.0, dropout: 0.5 };
        for cell in [Cell::Tanh, Cell::Relu, Cell::Gru, Cell::Lstm] {
            for (layers, units, embedding) in [(1, 7, None), (2, 50, Some(10)), (3, 130, None)] {
                let shape = Shape { cell, layers, units, embedding, dropout: 0.5 };
                let mut stack = shape.build(5, 3, 0).unwrap();
                double(&stack);
                let expected = set.run(&mut stack, &Vec::from_iter(0..40), false).0;
                let (expected, weights) = (values(&expected).unwrap(), weights(&stack).unwrap());
                for kernel in Kernel::available() {
                    let options = NetworkOptions { kernel, ..NetworkOptions::default() };
                    let found = Network::new(&weights, &options).unwrap().run(&words).unwrap();
                    assert_eq!(found.len(), expected.len());
                    for (found, expected) in found.iter().zip(&expected) {
                        let error = (found - expected).abs() / expected.abs().max(1.0);
                        assert!(error < 1e-4, "{shape:?} on {kernel}: {found} is not {expected}");
                    }
                }
            }
        }
    }
}

//! Networks over words in libtorch, which is also what our own kernels' steps are tested against.

use rand_pcg::Pcg64Mcg;
use tch::{Device, Tensor};

use super::autograd::{Autograd, StackSet};
use super::stack::Stack;
use crate::train::fit::fit;
use crate::train::tensors::Tensors;
use crate::train::word_set::WordSet;
use crate::train::{Epoch, Outcome, Schedule, TrainError};

/// Trains `tensors`, on a CUDA device if there is one.
pub(in crate::train) fn fit_words(
    tensors: &mut Tensors,
    random: Pcg64Mcg,
    sets: [&WordSet<'_>; 2],
    schedule: &Schedule,
    progress: impl FnMut(&Epoch),
) -> Result<Outcome, TrainError> {
    // cuDNN wants all weights in one buffer, and warns at every batch otherwise.
    tch::Cuda::set_user_enabled_cudnn(false);
    let mut stack = Stack::new(tensors, Device::cuda_if_available(), random);
    let outcome =
        fit(&mut Autograd::new(&mut stack, schedule.learning_rate)?, sets, schedule, progress)?;
    *tensors = stack.tensors();
    Ok(outcome)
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
    use autex_automata::{Dfa, Symbol, Word, Words};
    use rand::SeedableRng;

    use super::*;
    use crate::train::fit::{Descent, Trainee};
    use crate::train::fused::Fused;
    use crate::train::libtorch::stack::values;
    use crate::train::{Examples, Shape};
    use crate::weights::Cell;
    use crate::{Kernel, Network, NetworkOptions, RawModel};

    /// Fresh weights are so small that they leave the activations nearly linear.
    fn doubled(shape: &Shape, outputs: usize, seed: u64) -> Stack {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut tensors = shape.draw(5, outputs, &mut random).unwrap();
        let all = tensors.layers.iter_mut().flatten().chain(tensors.head.iter_mut().flatten());
        all.chain(&mut tensors.embedding).flatten().for_each(|weight| *weight *= 2.0);
        Stack::new(&tensors, Device::Cpu, random)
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
                cells.into_iter().flat_map(|cell| shapes.map(|shape| (cell, shape)))
            {
                let shape = Shape { cell, layers, units, embedding, dropout };
                // With seed 0, one ReLU is within rounding of its kink, where either slope is right.
                let mut stack = doubled(&shape, examples.objective.outputs(), 1);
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
                    let (ours, found) = train(&mut Fused::new(kernel, &first, random.clone()));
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
                let mut stack = doubled(&shape, 3, 0);
                let expected = set.run(&mut stack, &Vec::from_iter(0..40), false).0;
                let (expected, weights) =
                    (values(&expected).unwrap(), stack.tensors().weights().unwrap());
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

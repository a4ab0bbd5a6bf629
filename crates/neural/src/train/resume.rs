//! Training that goes on from a network.

use autex_automata::{Class, Symbol, Word};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::objective::Objective;
use super::recurrent::Start;
use super::tensors::Tensors;
use super::{Epoch, Examples, Schedule, TrainError, Trained, require};
use crate::weights::{Activation, Cell, Layer, Pooling, Stage, Vocabulary, Weights};

/// A trained network, with the way in which its outputs are read.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Origin<'a> {
    /// The network.
    pub weights: &'a Weights,
    /// Where a single output is cut; by default at 0, or after a sigmoid at ½.
    pub threshold: Option<f64>,
    /// The class that accepts; by default 1.
    pub accepting: Class,
    /// Where a language model's outputs hold each symbol and the end; by default in that order.
    pub predictions: Option<&'a Vocabulary>,
}

impl<'a> Origin<'a> {
    /// `weights`, read in the usual way.
    ///
    /// # Errors
    /// Unless they are an optional embedding, Elman, GRU or LSTM layers of one size in PyTorch's form,
    /// and a linear head that reads the last state. A sigmoid or a softmax may follow.
    pub fn new(weights: &'a Weights) -> Result<Self, TrainError> {
        weights.check()?;
        match obstacle(weights) {
            None => Ok(Self { weights, threshold: None, accepting: 1, predictions: None }),
            Some(part) => Err(TrainError::Input(format!(
                "autex cannot train a network that has {part}; train it in its own framework, on the words of `autex audit -o FILE.tsv`"
            ))),
        }
    }

    /// Trains the network further on `training`, and keeps the epoch that does best on `validation`.
    /// The result is read as the network was.
    ///
    /// # Errors
    /// If the examples do not fit the network, or training diverges.
    pub fn train(
        &self,
        training: &Examples,
        validation: &Examples,
        schedule: &Schedule,
        progress: impl FnMut(&Epoch),
    ) -> Result<Trained, TrainError> {
        let task = training.objective.task();
        let training = self.as_read(training)?;
        let activations = &self.weights.head[1..];
        require(activations.is_empty() || training.objective != Objective::Value, || {
            "autex cannot train a regressor that ends in an activation".into()
        })?;

        // The loss takes a logit of 0 as the boundary.
        let boundary = match self.threshold.filter(|_| training.objective == Objective::Acceptance)
        {
            Some(threshold) if activations.is_empty() => threshold,
            Some(probability) => libm::log(probability / (1.0 - probability)),
            None => 0.0,
        };
        let mut tensors = Tensors::of(self.weights);
        tensors.rescale_outputs(1.0, -boundary);
        let random = Pcg64Mcg::seed_from_u64(schedule.seed);
        let start = Start { tensors, is_trained: true, dropout: 0.0, random };
        let trained = start.train(&training, &self.as_read(validation)?, schedule, progress)?;

        let mut tensors = Tensors::of(&trained.weights);
        tensors.rescale_outputs(1.0, boundary);
        let mut weights = tensors.weights()?;
        weights.head.extend_from_slice(activations);
        weights.vocabulary.clone_from(&self.weights.vocabulary);
        Ok(Trained { weights, task, ..trained })
    }

    /// `examples` over the network's inputs, with targets for its outputs.
    fn as_read(&self, examples: &Examples) -> Result<Examples, TrainError> {
        let inputs = self.weights.inputs();
        let outputs = self.weights.outputs();
        let plain = Vocabulary::new(inputs, None, None);
        let vocabulary = self.weights.vocabulary.as_ref().unwrap_or(&plain);
        require(examples.symbols == vocabulary.symbols.len(), || {
            format!(
                "the network reads {} symbols, but the examples have {}",
                vocabulary.symbols.len(),
                examples.symbols
            )
        })?;

        // For each target that the examples can have, the one that stands for it in the network.
        let verdicts = if self.accepting == 0 { vec![1, 0] } else { vec![0, 1] };
        let (objective, renamed) = match (examples.objective, outputs, self.predictions) {
            (Objective::Acceptance, 1, _) => (Objective::Acceptance, Some(verdicts)),
            (Objective::Acceptance, 2, _) => (Objective::Classes(2), Some(verdicts)),
            (Objective::Classes(2), 1, _) => (Objective::Acceptance, None),
            (Objective::NextSymbol(_), _, Some(Vocabulary { symbols, end: Some(end), .. })) => {
                (Objective::NextSymbol(outputs - 1), Some([symbols, &[*end][..]].concat()))
            }
            (objective, ..) if objective.outputs() == outputs => (objective, None),
            (objective, ..) => {
                return Err(TrainError::Input(format!(
                    "the network has {outputs} outputs, but these examples are for one with {}",
                    objective.outputs()
                )));
            }
        };

        let fed = |word: &[Symbol]| {
            let symbols = word.iter().map(|symbol| vocabulary.symbols[symbol.index()]);
            Word::from_iter(
                vocabulary.start.into_iter().chain(symbols).chain(vocabulary.end).map(Symbol::new),
            )
        };
        let targets = |targets: &Vec<f32>| {
            // Where an end symbol follows the word, the outputs at its prefixes mean nothing.
            let first = if vocabulary.end.is_some() { targets.len() - 1 } else { 0 };
            let rename =
                |&target: &f32| renamed.as_ref().map_or(target, |all| all[target as usize] as f32);
            targets[first..].iter().map(rename).collect()
        };
        let words = examples.words.iter().map(fed).collect();
        Examples::new(inputs, words, objective, examples.targets.iter().map(targets).collect())
    }
}

/// The first part of `weights` for which our kernels have no gradient.
fn obstacle(weights: &Weights) -> Option<&'static str> {
    let Some(first) = weights.layers.first() else { return Some("no recurrent layer") };
    let any_layer = |has: &dyn Fn(&Layer) -> bool| weights.layers.iter().any(has);
    let is_squashing = |stage: &Stage| {
        matches!(
            stage,
            Stage::Activation(Activation::Sigmoid | Activation::Softmax | Activation::LogSoftmax)
        )
    };
    let has_plain_head = match &weights.head[..] {
        [only] => only.linear().is_some(),
        [linear, last] => linear.linear().is_some() && is_squashing(last),
        _ => false,
    };
    let parts = [
        (!weights.blocks.is_empty(), "layers before its recurrent ones"),
        (!weights.backward.is_empty(), "two directions"),
        (
            !matches!(weights.pooling, Pooling::Last | Pooling::LastPosition),
            "a head that reads more than the last state",
        ),
        (!has_plain_head, "a head of several layers"),
        (
            any_layer(&|layer| layer.cell != first.cell || layer.units() != first.units()),
            "layers of different kinds or sizes",
        ),
        (first.cell == Cell::GruResetBefore, "a GRU that resets before its product"),
        (
            any_layer(&|layer| layer.activation.or(layer.gate_activation).is_some()),
            "unusual activations in its cells",
        ),
        (any_layer(&|layer| layer.projection.is_some()), "a projection"),
        (
            any_layer(&|layer| layer.start_hidden.is_some() || layer.start_cell.is_some()),
            "a start state other than zero",
        ),
    ];
    parts.into_iter().find_map(|(is_there, part)| is_there.then_some(part))
}

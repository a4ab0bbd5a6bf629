//! Training of recurrent networks over words.

use autex_automata::Alphabet;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::fit::{Trainee, fit};
use super::fused::Fused;
use super::objective::Objective;
use super::tensors::{Plan, Tensors};
use super::word_set::WordSet;
use super::{
    Backend, Epoch, Examples, Outcome, Schedule, Score, TrainError, file, require, require_within,
};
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
/// have no words.
pub fn recurrent(
    training: &Examples,
    validation: &Examples,
    shape: &Shape,
    schedule: &Schedule,
    progress: impl FnMut(&Epoch),
) -> Result<Trained, TrainError> {
    let mut random = Pcg64Mcg::seed_from_u64(schedule.seed);
    let tensors = shape.draw(training.symbols, training.objective.outputs(), &mut random)?;
    let start = Start { tensors, is_trained: false, dropout: shape.dropout, random };
    start.train(training, validation, schedule, progress)
}

/// A network before its training.
pub(super) struct Start {
    pub(super) tensors: Tensors,
    /// Whether its outputs are already in the unit of the targets.
    pub(super) is_trained: bool,
    pub(super) dropout: f64,
    pub(super) random: Pcg64Mcg,
}

impl Start {
    pub(super) fn train(
        mut self,
        training: &Examples,
        validation: &Examples,
        schedule: &Schedule,
        mut progress: impl FnMut(&Epoch),
    ) -> Result<Trained, TrainError> {
        let Examples { symbols, objective, .. } = *training;
        require(!training.words.is_empty(), || "there are no words to train on".into())?;
        require((validation.symbols, validation.objective) == (symbols, objective), || {
            "the training and validation sets differ in their alphabets or kinds of label".into()
        })?;
        let validation = if validation.words.is_empty() { training } else { validation };

        // A regressor learns values of mean 0 and deviation 1, whatever their unit.
        let (mean, deviation) =
            if objective == Objective::Value { spread(training) } else { (0.0, 1.0) };
        if self.is_trained {
            self.tensors.rescale_outputs(deviation.recip(), -mean / deviation);
        }
        let rescale = |score: Score| Score { loss: score.loss * deviation * deviation, ..score };
        let dropout = self.dropout;
        let sets =
            [training, validation].map(|examples| WordSet { examples, mean, deviation, dropout });
        let outcome = self.fit(sets.each_ref(), schedule, |&epoch| {
            progress(&Epoch {
                training: rescale(epoch.training),
                validation: rescale(epoch.validation),
                ..epoch
            });
        })?;
        self.tensors.rescale_outputs(deviation, mean);

        Ok(Trained {
            weights: self.tensors.weights()?,
            task: objective.task(),
            classes: Vec::new(),
            outcome: Outcome {
                training: rescale(outcome.training),
                validation: rescale(outcome.validation),
                ..outcome
            },
        })
    }

    fn fit(
        &mut self,
        sets: [&WordSet<'_>; 2],
        schedule: &Schedule,
        progress: impl FnMut(&Epoch),
    ) -> Result<Outcome, TrainError> {
        let random = self.random.clone();
        #[cfg(feature = "train")]
        if schedule
            .backend
            .map_or_else(tch::Cuda::is_available, |chosen| chosen == Backend::Libtorch)
        {
            return super::libtorch::fit_words(&mut self.tensors, random, sets, schedule, progress);
        }
        require(schedule.backend != Some(Backend::Libtorch), || {
            "this autex was built without libtorch; leave `backend` out, or build it with the Cargo feature \"train\"".into()
        })?;
        let kernel = Kernel::from_env().map_err(|error| TrainError::Input(error.to_string()))?;
        let mut network = Fused::new(kernel, &self.tensors, random);
        let outcome = fit(&mut network, sets, schedule, progress)?;
        self.tensors = network.snapshot();
        Ok(outcome)
    }
}

impl Shape {
    pub(super) fn draw(
        &self,
        inputs: usize,
        outputs: usize,
        random: &mut Pcg64Mcg,
    ) -> Result<Tensors, TrainError> {
        require_within("the number of layers", self.layers, 1..=16)?;
        require_within("the dropout", self.dropout, 0.0..=0.9)?;
        let recurrent = &vec![self.units; self.layers];
        let plan = Plan {
            inputs,
            embedding: self.embedding,
            cell: self.cell,
            recurrent,
            hidden: &[],
            outputs,
        };
        Tensors::random(&plan, random)
    }
}

/// The mean and the standard deviation of the targets.
fn spread(examples: &Examples) -> (f64, f64) {
    let values = || examples.targets.iter().flatten().map(|&value| f64::from(value));
    let count = values().count() as f64;
    let mean = values().sum::<f64>() / count;
    let variance = values().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
    (mean, if variance > 0.0 { variance.sqrt() } else { 1.0 })
}

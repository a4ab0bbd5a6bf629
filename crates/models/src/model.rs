//! A model, and the views that learners take of it.

use std::collections::BTreeMap;
use std::path::Path;

use autex_automata::formats::files::{FileError, write_atomically};
use autex_automata::{Alphabet, Class, Deadline, Meter, ModelError, Words};
use autex_checkpoints::{Feeding, write_settled, write_settled_transformer};
use autex_neural::weights::{Transformer, Vocabulary, Weights};
use autex_neural::{Classifier, RawModel, Regressor};

use crate::forks::Blueprint;
use crate::{Description, LanguageModel, Scores, Task, are_probabilities, task};

/// A model over words. Learners see it through [`classifier`](Self::classifier),
/// [`regressor`](Self::regressor) or [`language_model`](Self::language_model).
pub struct Model {
    pub(crate) raw: Box<dyn RawModel + Send>,
    pub(crate) meter: Meter,
    pub(crate) source: Option<Source>,
    pub(crate) blueprint: Option<Box<Blueprint>>,
    pub(crate) threads: Option<usize>,
    pub(crate) accepting: Option<Class>,
    pub(crate) threshold: Option<f64>,
    /// Whether only a few outputs suggest that the threshold is a probability's.
    pub(crate) seems_probability: bool,
    pub(crate) top_k: Option<usize>,
    /// How many of a word's first symbols a language model does not judge.
    pub(crate) unjudged: usize,
    /// Where a language model's outputs hold each symbol and the end.
    pub(crate) predictions: Option<Vocabulary>,
    pub(crate) scores: Scores,
    pub(crate) description: Description,
}

/// All that a network on our own kernels is made of, and a settled file holds.
pub(crate) struct Source {
    pub(crate) layers: Layers,
    pub(crate) facts: Feeding,
    pub(crate) metadata: BTreeMap<String, String>,
}

pub(crate) enum Layers {
    Recurrent(Box<Weights>),
    Transformer(Box<Transformer>),
}

impl Model {
    /// The symbols of words, without start, end and padding.
    pub fn alphabet(&self) -> &Alphabet {
        &self.description.alphabet
    }

    /// What the outputs mean.
    pub fn task(&self) -> Task {
        self.description.task
    }

    /// What was found, and what was assumed.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The weights that give its outputs, unless it is a black box or its words are padded or cut
    /// to a window.
    pub fn weights(&self) -> Option<&Weights> {
        let weights = self.source.as_ref().and_then(|source| match &source.layers {
            Layers::Recurrent(weights) => Some(weights.as_ref()),
            Layers::Transformer(_) => None,
        });
        weights.filter(|weights| weights.vocabulary.is_some())
    }

    /// Writes the network with its reading as a safetensors file, which opens with no options.
    ///
    /// # Errors
    /// If the file cannot be written, or autex's own kernels do not run the model.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        if let Some(unsettled) = &self.description.unsettled {
            return Err(FileError::new(path, unsettled));
        }
        let Some(Source { layers, facts, metadata }) = &self.source else {
            let cause = "only a network on autex's own kernels, and without a tokenizer, can be \
                         written; keep the model as it is, with the options that settle it";
            return Err(FileError::new(path, cause));
        };
        let contents = serde_json::to_string(&self.description.basis).and_then(|basis| {
            let mut metadata = metadata.clone();
            metadata.insert("basis".into(), basis);
            let arithmetic = self.description.arithmetic.clone();
            metadata.extend(arithmetic.map(|arithmetic| ("arithmetic".into(), arithmetic)));
            match layers {
                Layers::Recurrent(weights) => write_settled(weights, *facts, metadata),
                Layers::Transformer(weights) => {
                    write_settled_transformer(weights, *facts, metadata)
                }
            }
        });
        write_atomically(path, contents.map_err(|cause| FileError::new(path, cause))?)
    }

    /// The [class that accepts](crate::ModelOptions::accepting_class), if one was named.
    pub fn accepting_class(&self) -> Option<Class> {
        self.accepting
    }

    /// How many outputs a word has.
    pub fn width(&self) -> usize {
        self.raw.width()
    }

    /// How many classes [`classifier`](Self::classifier) tells apart.
    pub fn classes(&self) -> usize {
        if self.task() == Task::Classifier { self.width().max(2) } else { 2 }
    }

    /// The names of its classes in order, if its file has one for each, as that of `autex train` does.
    pub fn class_names(&self) -> Vec<String> {
        let stored = self.source.as_ref().and_then(|source| source.metadata.get("classes"));
        let names = stored.and_then(|list| serde_json::from_str::<Vec<String>>(list).ok());
        names.filter(|names| names.len() == self.classes()).unwrap_or_default()
    }

    /// Whether its views are white boxes.
    pub fn has_states(&self) -> bool {
        self.description.has_states
    }

    /// How many symbols it has read so far, not counting those that a cache saved.
    pub fn steps(&self) -> u64 {
        self.raw.steps()
    }

    /// The length of the longest word that it can read, if it has a limit as a transformer does.
    pub fn longest_word(&self) -> Option<usize> {
        self.description.longest_word
    }

    /// The length of the longest word that it can read, be there a limit or not.
    pub fn length_limit(&self) -> usize {
        self.longest_word().unwrap_or(usize::MAX)
    }

    /// Tells the model when to give up a slow batch.
    pub fn set_deadline(&mut self, deadline: &Deadline) {
        self.raw.set_deadline(deadline);
    }

    /// Among how many of its likeliest a language model wants each symbol, if that is its rule.
    pub fn top_k(&self) -> Option<usize> {
        self.top_k
    }

    /// The [threshold](crate::ModelOptions::threshold) that was given, or 0.5 for a probability.
    pub fn threshold(&self) -> Option<f64> {
        self.threshold
    }

    /// Replaces the [threshold](crate::ModelOptions::threshold).
    pub fn set_threshold(&mut self, threshold: f64) {
        self.threshold = Some(threshold);
        self.top_k = None;
        self.seems_probability = false;
        self.description.threshold = self.threshold;
        self.description.decision =
            task::decision(self.task(), self.width(), self.threshold, None, self.accepting);
    }

    /// The [`width`](Self::width) outputs of each word, end to end, as `autex run` prints them.
    pub fn outputs(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        self.raw.run(words)
    }

    /// The model before its task gives the outputs a meaning.
    pub fn raw(&mut self) -> &mut dyn RawModel {
        self.raw.as_mut()
    }

    /// The model as one that puts words in classes. Unless it is a [`Task::Classifier`], class 1
    /// accepts and class 0 rejects. A regressor or a language model needs a threshold.
    pub fn classifier(&mut self) -> Result<Classifier<'_>, ModelError> {
        if let Some(unsettled) = &self.description.unsettled {
            return Err(ModelError::WrongTask(unsettled.to_string()));
        }
        if let Some(k) = self.top_k {
            return Ok(self.language_model()?.top_k_acceptor(k, 0.0));
        }
        match (self.task(), self.threshold) {
            (task @ (Task::Regressor | Task::LanguageModel), None) => Err(ModelError::WrongTask(
                format!("a {task} accepts and rejects words only with a threshold"),
            )),
            (Task::LanguageModel, Some(threshold)) => {
                Ok(self.language_model()?.acceptor(threshold))
            }
            (_, threshold) => {
                let classes = match self.seems_probability {
                    true => Classifier::reading(self.raw.as_mut(), cut_probability),
                    false => Classifier::above(self.raw.as_mut(), threshold.unwrap_or(0.0) as f32),
                };
                Ok(match self.accepting {
                    Some(class) => classes.accepting(class),
                    None => classes,
                })
            }
        }
    }

    /// For each word, by how much the score of the best other class beats that of `class`.
    pub(crate) fn class_margins(
        &mut self,
        words: &Words,
        class: Class,
    ) -> Result<Vec<f32>, ModelError> {
        let (rows, width) = (self.raw.run(words)?, self.width());
        // A probability has no slope left where it is nearly 0 or 1, but its logarithm has.
        let score = |output: f32| match self.scores {
            Scores::Probabilities if width == 1 => {
                output.max(1e-30).ln() - (1.0 - output).max(1e-7).ln()
            }
            Scores::Probabilities => output.max(1e-30).ln(),
            _ => output,
        };
        let boundary = (width == 1).then(|| self.threshold.unwrap_or(0.0) as f32);
        let margin = |row: &[f32]| {
            let mut best = [f32::NEG_INFINITY; 2];
            for (at, &output) in (0..).zip(boundary.iter().chain(row)) {
                let own = self.accepting.map_or(at, |accepting| Class::from(at == accepting));
                let best = &mut best[usize::from(own != class)];
                *best = best.max(score(output));
            }
            best[1] - best[0]
        };
        Ok(rows.chunks(width).map(margin).collect())
    }

    /// The model as one that gives a number for each word: its only output or, for a language
    /// model, the word's probability.
    pub fn regressor(&mut self) -> Result<Regressor<'_>, ModelError> {
        match (self.task(), self.width()) {
            (Task::LanguageModel, _) => Ok(self.language_model()?.probability()),
            (_, 1) => Ok(Regressor::new(self.raw.as_mut())),
            (task, width) => Err(ModelError::WrongTask(format!(
                "this needs one number for each word, but the {task} gives {width}; if it is a \
                 language model, give that as its task"
            ))),
        }
    }

    /// The model as one that predicts the next symbol.
    pub fn language_model(&mut self) -> Result<LanguageModel<'_>, ModelError> {
        let fault = match self.task() {
            Task::LanguageModel => format!(
                "a language model over {} symbols needs an output for each and one for the end, but \
                 has {}; name the end symbol, or choose another task",
                self.alphabet().len(),
                self.width()
            ),
            task => {
                format!("the model's task is {task}; give language-model as its task if it is one")
            }
        };
        let predictions = self.predictions.as_ref().ok_or(ModelError::WrongTask(fault))?;
        let model = LanguageModel::new(self.raw.as_mut(), predictions, self.scores);
        Ok(model.map_err(|error| ModelError::WrongTask(error.to_string()))?.sparing(self.unjudged))
    }
}

fn cut_probability(row: &[f32]) -> Result<Class, ModelError> {
    if are_probabilities(row, 1) {
        return Ok(Class::from(row[0] > 0.5));
    }
    Err(ModelError::BadOutput(format!(
        "the model's first outputs looked like probabilities, but now it gave {}; give the \
         threshold above which it accepts",
        row[0]
    )))
}

impl std::fmt::Debug for Model {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Model").field(&self.description).finish()
    }
}

//! Trains a network on an automaton or on a file of words, from nothing or [further](Retraining).
//!
//! ```
//! use autex::Automaton;
//! use autex::train::{Sampling, Schedule, Shape, TrainingSet};
//!
//! let target = Automaton::from_regex("(10)*", &"01".parse()?)?;
//! let mut sampling = Sampling::default();
//! (sampling.words, sampling.max_length) = (500, Some(10));
//! let set = TrainingSet::from_automaton(&target, &sampling)?;
//! let trained = set.train(&Shape::default(), &Schedule::default(), |_| {})?;
//! assert_eq!(trained.outcome.training.accuracy, Some(1.0));
//! let file: Vec<u8> = trained.to_safetensors(&set.alphabet)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod changes;
mod from_labels;
mod labels;
mod retrain;
mod retrained;
mod summary;

use std::path::Path;

use autex_automata::{Alphabet, Dfa, Words};
pub use autex_neural::train::{
    Backend, Epoch, Examples, Outcome, Schedule, Score, Shape, Stop, TrainError, Trained,
};
use autex_neural::train::{recurrent, representative_words};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use crate::files::{FileError, read_text};
use crate::model::Task;
use crate::{Automaton, Labelling, Machine, TraceOptions, Traces};
pub use autex_neural::weights::Cell;
pub use changes::Changes;
use labels::Labels;
pub use retrain::{RetrainError, Retraining};
pub use retrained::{Ending, Retrained, Turn};

/// A file with fewer words keeps none of them for validation.
const FEWEST_TO_SPLIT: usize = 100;

/// Which words an automaton is asked about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sampling {
    /// The words to train on; by default 5,000. A fifth as many more are for validation.
    pub words: usize,
    /// The longest of them; by default 100, or 20 for a WFA.
    pub max_length: Option<usize>,
    /// Decides the words; by default 0.
    pub seed: u64,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { words: 5000, max_length: None, seed: 0 }
    }
}

/// What a network is trained on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrainingSet {
    /// The symbols, in input order.
    pub alphabet: Alphabet,
    /// The names of a classifier's classes, in output order.
    pub classes: Vec<String>,
    /// The examples that it learns from.
    pub training: Examples,
    /// The examples that pick its best epoch.
    pub validation: Examples,
}

impl TrainingSet {
    /// Random words, labelled by `automaton`: at every prefix by a DFA or a Moore machine, and at
    /// their ends by a WFA.
    pub fn from_automaton(automaton: &Automaton, sampling: &Sampling) -> Result<Self, TrainError> {
        let (alphabet, mut classes) = (automaton.alphabet().clone(), Vec::new());
        let lengths = |default| 1..=sampling.max_length.unwrap_or(default);
        let unsampled = || {
            TrainError::Input(format!(
                "no words are sampled from a {}; label some with `autex run`, and train on those",
                automaton.noun()
            ))
        };
        let mut examples = |count, seed| match automaton.machine() {
            Machine::Dfa(dfa) => {
                Examples::prefixes(dfa, representative_words(dfa, count, lengths(100), seed)?)
            }
            Machine::Mealy(mealy) => {
                classes = mealy.classes().to_vec();
                let moore = mealy.machine().to_moore(0);
                let words = representative_words(&moore, count, lengths(100), seed)?;
                Examples::prefix_classes(&moore, words, classes.len())
            }
            Machine::Wfa(wfa) => {
                let anything = Dfa::constant(alphabet.len(), true);
                let words = representative_words(&anything, count, lengths(20), seed)?;
                let values: Vec<f64> = words.iter().map(|word| wfa.weight(word)).collect();
                Examples::values(alphabet.len(), words, &values)
            }
            _ => {
                let moore = automaton.to_moore().ok_or_else(unsampled)?;
                classes = moore.classes().to_vec();
                let words = representative_words(moore.machine(), count, lengths(100), seed)?;
                Examples::prefix_classes(moore.machine(), words, classes.len())
            }
        };
        let training = examples(sampling.words, sampling.seed)?;
        let validation = examples(sampling.words.div_ceil(5), !sampling.seed)?;
        Ok(Self { alphabet, classes, training, validation })
    }

    /// The words of a file, each with its label as TSV or CSV, or in Abbadingo's format. A language
    /// model needs no labels. `seed` picks a tenth of them for validation, if there are 100 or more.
    ///
    /// Without an `alphabet`, the symbols are those of the file, in order. Without a `task`, yes or
    /// no labels train an acceptor, fractions a regressor, and others a classifier.
    pub fn from_file(
        path: impl AsRef<Path>,
        alphabet: Option<Alphabet>,
        task: Option<Task>,
        seed: u64,
    ) -> Result<Self, FileError> {
        let text = read_text(path.as_ref())?;
        Self::from_text(&text, alphabet, task, seed)
            .map_err(|error| FileError::new(path.as_ref(), error))
    }

    /// As [`from_file`](Self::from_file), from the file's text.
    pub fn from_text(
        text: &str,
        alphabet: Option<Alphabet>,
        task: Option<Task>,
        seed: u64,
    ) -> Result<Self, TrainError> {
        let options = trace_options(alphabet, task);
        let has_labels = options.labelling != Some(Labelling::Ignored);
        let traces = Traces::parse(text, &options).map_err(|error| {
            let advice = "; words alone train `task=\"language-model\"`";
            let is_unlabelled = !text.contains(['\t', ',', ';']) && !text.trim().is_empty();
            TrainError::Input(format!(
                "{error}{}",
                if has_labels && is_unlabelled { advice } else { "" }
            ))
        })?;
        let labels = Labels::read(&traces, task)?;
        let alphabet = traces.alphabet().clone();
        let words = traces.words();
        let most = Examples::MAX_LENGTH;
        if let Some(at) = words.iter().position(|word| word.len() > most) {
            return Err(fault_at(
                traces.lines()[at],
                format!("the word has more than {most} symbols"),
            ));
        }

        let mut order: Vec<usize> = (0..words.len()).collect();
        order.shuffle(&mut Pcg64Mcg::seed_from_u64(seed));
        let held_out = if words.len() < FEWEST_TO_SPLIT { 0 } else { words.len() / 10 };
        let examples = |chosen: &[usize]| {
            let words: Words = chosen.iter().map(|&index| &words[index]).collect();
            labels.examples(alphabet.len(), words, chosen)
        };
        let (validation, training) = (examples(&order[..held_out])?, examples(&order[held_out..])?);
        Ok(Self { classes: labels.into_classes(), alphabet, training, validation })
    }

    /// Trains a network, and calls `progress` after each epoch.
    pub fn train(
        &self,
        shape: &Shape,
        schedule: &Schedule,
        progress: impl FnMut(&Epoch),
    ) -> Result<Trained, TrainError> {
        let mut trained = recurrent(&self.training, &self.validation, shape, schedule, progress)?;
        trained.classes.clone_from(&self.classes);
        Ok(trained)
    }
}

fn fault_at(line: usize, fault: impl std::fmt::Display) -> TrainError {
    TrainError::Input(format!("line {line}: {fault}"))
}

/// How to read a file of words to train on.
fn trace_options(alphabet: Option<Alphabet>, task: Option<Task>) -> TraceOptions {
    let mut options = TraceOptions::default();
    options.alphabet = alphabet;
    let has_labels = task != Some(Task::LanguageModel);
    options.labelling = Some(if has_labels { Labelling::Words } else { Labelling::Ignored });
    options
}

//! Training that goes on from a network, on labelled words.

use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;

use autex_automata::formats::{Labels, Traces};
use autex_automata::{BlackBox, Class, Dfa, Symbol, Words};
use autex_neural::train::{Examples, representative_words};

use super::changes::Changes;
use super::retrain::{RetrainError, Retraining, examples, input};
use super::retrained::{Ending, Retrained};
use crate::files::FileError;
use crate::model::{Model, Task};

impl Retraining {
    /// As [`on`](Self::on), with the words of a file.
    ///
    /// # Errors
    /// Also if the file cannot be read over the model's alphabet.
    pub fn on_file(&self, model: &mut Model, path: &Path) -> Result<Retrained, FileError> {
        let options = super::trace_options(Some(model.alphabet().clone()), Some(model.task()));
        self.on(model, &Traces::load(path, &options)?).map_err(|cause| FileError::new(path, cause))
    }

    /// Trains `model` on `traces`, which are over its alphabet.
    ///
    /// A file of violations alone would make it forget the rest. So words that are shorter than its
    /// shortest mistake in the file are trained on too, with the answers that it gives them now.
    ///
    /// # Errors
    /// If `model` cannot be [trained](Model::origin), or a label is none that it can give.
    pub fn on(&self, model: &mut Model, traces: &Traces) -> Result<Retrained, RetrainError> {
        let began = Instant::now();
        model.origin()?;
        if traces.alphabet() != model.alphabet() {
            return Err(input("the words are over another alphabet than the network's".into()));
        }
        let symbols = model.alphabet().len();
        let words = traces.words();
        let mut expected = vec![None; words.len()];
        let training = match model.task() {
            Task::LanguageModel => {
                Examples::language(symbols, words.iter().chain(self.words.iter()).collect())?
            }
            Task::Regressor => {
                let mut values = super::labels::values(traces)?;
                values.extend(model.regressor()?.answer(&self.words)?);
                Examples::values(symbols, words.iter().chain(self.words.iter()).collect(), &values)?
            }
            _ => {
                let mut classes = classes(model, &self.classes, traces)?;
                expected = classes.iter().map(|classes| classes.last().copied()).collect();
                let rehearsed = self.rehearsed(model, words, &expected)?;
                classes.extend(
                    model.classifier()?.answer(&rehearsed)?.into_iter().map(|class| vec![class]),
                );
                examples(model, words.iter().chain(rehearsed.iter()).collect(), &classes)?
            }
        };
        let trained = model.origin()?.train(&training, &training, &self.schedule, |_| {})?;
        let mut result = model.with_weights(trained.weights)?;
        Ok(Retrained {
            changes: Changes::between(
                model,
                &mut result,
                &self.words,
                &vec![None; self.words.len()],
            )?,
            on_file: Some(Changes::between(model, &mut result, words, &expected)?),
            model: result,
            turns: Vec::new(),
            kept: 0,
            epochs: trained.outcome.epochs,
            ending: Ending::Training(trained.outcome.stop),
            elapsed: began.elapsed(),
        })
    }

    /// The words that keep their answers beside `words`, which should have the `expected` classes.
    fn rehearsed(
        &self,
        model: &mut Model,
        words: &Words,
        expected: &[Option<Class>],
    ) -> Result<Words, RetrainError> {
        let answers = model.classifier()?.answer(words)?;
        let wrong = words
            .iter()
            .zip(answers)
            .zip(expected)
            .filter(|((_, answer), class)| Some(*answer) != **class);
        let shortest = wrong.map(|((word, _), _)| word.len()).min().unwrap_or(usize::MAX);
        let longest = shortest.saturating_sub(1).min(self.sample_length);

        // Prefixes of the file's words come near a rare class, as uniform words do not.
        let anything = Dfa::constant(model.alphabet().len(), true);
        let uniform =
            representative_words(&anything, self.samples, 0..=longest, self.schedule.seed)?;
        let prefixes = words
            .iter()
            .zip(uniform.iter())
            .map(|(word, other)| &word[..word.len().min(other.len())]);
        let mut rehearsed = Vec::from_iter(uniform.iter().chain(prefixes).chain(self.words.iter()));
        let labelled = HashSet::<_>::from_iter(words.iter());
        rehearsed.retain(|word| !labelled.contains(word));
        Ok(rehearsed.into_iter().collect())
    }
}

/// The number that `model` has for each of `labels`. Outputs say nothing of their names, so a
/// classifier's come from the user as `named`, or from its file.
fn class_numbers(
    model: &Model,
    named: &[String],
    labels: &[String],
) -> Result<Vec<Class>, RetrainError> {
    let count = model.classes();
    let names = if named.is_empty() { model.class_names() } else { named.to_vec() };
    let are_distinct = HashSet::<_>::from_iter(&names).len() == names.len();
    if !names.is_empty() && (names.len() != count || !are_distinct) {
        return Err(input(format!(
            "`classes` must give each of the network's {count} classes a name of its own"
        )));
    }
    let by_name = |label: &String| Some(names.iter().position(|name| name == label)? as Class);
    let by_number =
        |label: &String| label.parse().ok().filter(|&class: &Class| (class as usize) < count);
    let by_verdict = |label: &String| Traces::verdict(label).map(Class::from);
    let all = |number: &dyn Fn(&String) -> Option<Class>| {
        labels.iter().map(number).collect::<Option<Vec<_>>>()
    };

    let is_acceptor = model.task() == Task::Acceptor;
    let numbers = all(&by_name).or_else(|| all(if is_acceptor { &by_verdict } else { &by_number }));
    numbers.ok_or_else(|| {
        let wanted = if !names.is_empty() {
            format!("among {:.80}", names.join(", "))
        } else if is_acceptor {
            "1 or 0".into()
        } else {
            format!("the numbers of the network's {count} classes")
        };
        input(format!(
            "the labels are {:.80}, but must be {wanted}; or list the names of its classes in `classes`, \
             in the order of its outputs",
            labels.join(", ")
        ))
    })
}

/// For each trace, the classes of its longest prefixes as `model` numbers them.
fn classes(
    model: &Model,
    named: &[String],
    traces: &Traces,
) -> Result<Vec<Vec<Class>>, RetrainError> {
    let numbers = class_numbers(model, named, traces.classes())?;
    let numbered =
        |labels: &[Class]| Vec::from_iter(labels.iter().map(|&label| numbers[label as usize]));
    match traces.labels() {
        Labels::Words(labels) => Ok(labels.chunks(1).map(numbered).collect()),
        Labels::Steps(labels) => {
            let mut rest = labels.as_slice();
            let of_word =
                |word: &[Symbol]| numbered(rest.split_off(..word.len()).unwrap_or_default());
            Ok(traces.words().iter().map(of_word).collect())
        }
        Labels::None => {
            Err(input("the words have no labels; put a tab and its label after each".into()))
        }
    }
}

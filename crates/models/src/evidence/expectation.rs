//! What a model is meant to answer, as evidence on how to read it.

use std::fmt;
use std::sync::Arc;

use autex_automata::{Alphabet, BlackBox, Class, ModelError, Words, formats};

use crate::{Model, Task};

/// The most labelled words that are tried.
const MAX_WORDS: usize = 1000;

type Source = dyn Fn(&Model, &Words) -> Option<(Words, Vec<f32>)> + Send + Sync;

/// Answers that a model is meant to give. Of the readings of its file, one that gives them is
/// likelier. Unlike a [`Check`](crate::Check), they need not all be met.
#[derive(Clone)]
pub struct Expectation {
    source: Arc<Source>,
    /// The log-odds that a reading gains where its error is smaller by a factor of e.
    weight: f64,
}

impl Expectation {
    /// The labels in the text of a [file of words](formats::read_labels), if it has any.
    pub fn labels(text: Arc<str>) -> Self {
        let source = move |model: &Model, _: &Words| {
            let words = formats::read_words(&text, model.alphabet()).ok()?;
            let labels = Some(formats::read_labels(&text)).filter(|it| it.len() == words.len())?;
            let labelled =
                words.iter().zip(labels).filter_map(|(word, label)| Some((word, label?)));
            let some = labelled.step_by(words.len().div_ceil(MAX_WORDS).max(1));
            Some(some.filter(|(word, _)| (1..=model.length_limit()).contains(&word.len())).unzip())
        };
        Self { source: Arc::new(source), weight: 6.0 }
    }

    /// A specification, which gives the class of each word over an alphabet, out of so many classes.
    /// It counts for less than labels do, since whether the model meets it is the very question.
    pub fn specification(
        classes: impl Fn(&Alphabet, usize, &Words) -> Option<Vec<Class>> + Send + Sync + 'static,
    ) -> Self {
        let source = move |model: &Model, words: &Words| {
            let words = words.endings(model.length_limit()).into_owned();
            let classes = classes(model.alphabet(), model.classes(), &words)?;
            Some((words, classes.into_iter().map(|class| class as f32).collect()))
        };
        Self { source: Arc::new(source), weight: 2.0 }
    }

    /// What it expects of any reading of `model`, on words of its own or on `probes`.
    pub(super) fn of(&self, model: &Model, probes: &Words) -> Option<Expected> {
        let (words, answers) = (self.source)(model, probes)?;
        // A reading that always gives one answer would meet these by accident.
        let varies = answers.iter().any(|answer| *answer != answers[0]);
        varies.then_some(Expected { words, answers, weight: self.weight })
    }
}

impl fmt::Debug for Expectation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Expectation").finish_non_exhaustive()
    }
}

pub(super) struct Expected {
    words: Words,
    answers: Vec<f32>,
    weight: f64,
}

impl Expected {
    /// The log-odds for the reading that `model` is, over one that meets nothing.
    pub(super) fn support(&self, model: &mut Model) -> Result<f64, ModelError> {
        /// A reading that errs more than this has not learned what is expected.
        const UNRELATED: f64 = 0.25;
        let error = match model.task() {
            Task::Acceptor | Task::Classifier => {
                self.balanced_error(&model.classifier()?.answer(&self.words)?)
            }
            Task::Regressor => self.unexplained_variance(&model.outputs(&self.words)?),
            _ => return Ok(0.0),
        };
        let least = (2.0 / self.words.len() as f64).max(0.01);
        Ok(self.weight * ((UNRELATED + least) / (error.min(UNRELATED) + least)).ln())
    }

    fn balanced_error(&self, classes: &[Class]) -> f64 {
        let mut pairs: Vec<_> = self.answers.iter().zip(classes).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(b.0));
        let errors = pairs.chunk_by(|a, b| a.0 == b.0).map(|alike| {
            let wrong = alike.iter().filter(|&&(&expected, &class)| expected != class as f32);
            wrong.count() as f64 / alike.len() as f64
        });
        super::mean(errors)
    }

    fn unexplained_variance(&self, outputs: &[f32]) -> f64 {
        let answers = || self.answers.iter().copied().map(f64::from);
        let mean = super::mean(answers());
        let error = answers().zip(outputs).map(|(answer, &it)| (answer - f64::from(it)).powi(2));
        super::mean(error) / super::mean(answers().map(|answer| (answer - mean).powi(2)))
    }
}

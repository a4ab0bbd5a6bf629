//! What the labels of a file mean.

use autex_automata::{Class, Words};

use super::{Examples, TrainError, fault_at};
use crate::Traces;
use crate::model::Task;

/// A label for each row.
pub(super) enum Labels {
    Verdicts(Vec<bool>),
    Classes {
        classes: Vec<Class>,
        names: Vec<String>,
    },
    Values(Vec<f64>),
    /// Those of a language model, whose words are their own labels.
    None,
}

impl Labels {
    pub(super) fn read(traces: &Traces, task: Option<Task>) -> Result<Self, TrainError> {
        let task = task.unwrap_or_else(|| likely_task(texts(traces)));
        let labels = match task {
            Task::LanguageModel => return Ok(Self::None),
            Task::Regressor => return values(traces).map(Self::Values),
            Task::Acceptor => Self::Verdicts(each(traces, "1 or 0", Traces::verdict)?),
            Task::Classifier => Self::Classes {
                classes: classes(traces).to_vec(),
                names: traces.classes().to_vec(),
            },
            _ => return Err(TrainError::Input(format!("the task {task} cannot be trained"))),
        };
        let fault = match &labels {
            Self::Verdicts(verdicts) if verdicts.iter().all(|&verdict| verdict == verdicts[0]) => {
                ONE_LABEL
            }
            Self::Classes { names, .. } if names.len() == 1 => ONE_LABEL,
            Self::Classes { names, classes } if names.len() > (classes.len() / 2).max(10) => {
                "nearly every word has a class of its own; is the label after the word, and should \
                 this be `task=\"regressor\"`?"
            }
            _ => return Ok(labels),
        };
        Err(TrainError::Input(fault.into()))
    }

    /// The examples of `words`, which are the rows `chosen`.
    pub(super) fn examples(
        &self,
        symbols: usize,
        words: Words,
        chosen: &[usize],
    ) -> Result<Examples, TrainError> {
        fn pick<T: Copy>(all: &[T], chosen: &[usize]) -> Vec<T> {
            chosen.iter().map(|&row| all[row]).collect()
        }
        match self {
            Self::Verdicts(verdicts) => Examples::accepted(symbols, words, &pick(verdicts, chosen)),
            Self::Classes { classes, names } => {
                Examples::classes(symbols, words, &pick(classes, chosen), names.len())
            }
            Self::Values(values) => Examples::values(symbols, words, &pick(values, chosen)),
            Self::None => Examples::language(symbols, words),
        }
    }

    pub(super) fn into_classes(self) -> Vec<String> {
        if let Self::Classes { names, .. } = self { names } else { Vec::new() }
    }
}

const ONE_LABEL: &str =
    "every word has the same label; add others, or train on them as `task=\"language-model\"`";

/// One stray label must not turn a column of verdicts or of fractions into classes.
fn likely_task<'t>(mut labels: impl Iterator<Item = &'t str> + Clone) -> Task {
    let has = |value| labels.clone().any(|label| number(label) == Some(value));
    let others =
        Vec::from_iter(labels.clone().filter(|label| Traces::verdict(label).is_none()).take(2));
    let has_only_verdicts = match others[..] {
        [] => true,
        [stray] => number(stray).is_none(),
        _ => false,
    };
    if has_only_verdicts && !(has(-1.0) && has(0.0)) {
        return Task::Acceptor;
    }
    let is_fraction =
        |label: &str| number(&label.replace(',', ".")).is_some_and(|x| x.fract() != 0.0);
    if labels.any(is_fraction) { Task::Regressor } else { Task::Classifier }
}

/// The label of each word, as a number.
pub(super) fn values(traces: &Traces) -> Result<Vec<f64>, TrainError> {
    each(traces, "a finite number", number)
}

fn classes(traces: &Traces) -> &[Class] {
    if let crate::Labels::Words(classes) = traces.labels() { classes } else { &[] }
}

/// The label of each word.
fn texts(traces: &Traces) -> impl Iterator<Item = &str> + Clone {
    classes(traces).iter().map(|&class| traces.classes()[class as usize].as_str())
}

fn each<T>(
    traces: &Traces,
    wanted: &str,
    read: fn(&str) -> Option<T>,
) -> Result<Vec<T>, TrainError> {
    let read = |(label, &line): (&str, &usize)| {
        let fault = || format!("the label {label:?} is not {wanted}; mend it, or give `task`");
        read(label).ok_or_else(|| fault_at(line, fault()))
    };
    texts(traces).zip(traces.lines()).map(read).collect()
}

fn number(label: &str) -> Option<f64> {
    label.parse().ok().filter(|value: &f64| value.is_finite())
}

//! One repetition of a row, and its figures.

use serde_json::Value;

use crate::run::Record;

/// Which job of a trial has a figure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    /// The one that trained the network.
    Training,
    /// Any of them, since the figure is the network's own.
    Network,
    Method(usize),
}

pub(crate) struct Trial<'t> {
    pub(crate) labels: &'t [String],
    pub(crate) training: Option<Record>,
    /// One for each method. A variation may be missing or not planned, and after a failure any.
    pub(crate) records: Vec<Option<Record>>,
}

impl Trial<'_> {
    pub(crate) fn record(&self, source: Source) -> Option<&Record> {
        match source {
            Source::Training => self.training.as_ref(),
            Source::Network => self.records.iter().flatten().next(),
            Source::Method(method) => self.records.get(method)?.as_ref(),
        }
    }

    pub(crate) fn all_records(&self) -> impl Iterator<Item = &Record> {
        self.training.iter().chain(self.records.iter().flatten())
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.all_records().any(|record| record.error.is_some())
    }

    pub(crate) fn is_cut_short(&self) -> bool {
        self.all_records().any(|record| record.cap.is_some())
    }

    pub(crate) fn value(&self, source: Source, figure: &str) -> &Value {
        self.record(source).and_then(|record| record.figures.get(figure)).unwrap_or(&Value::Null)
    }

    /// A figure, with 1 for true and 0 for false. It is NaN if there is none.
    pub(crate) fn number(&self, source: Source, figure: &str) -> f64 {
        let value = self.value(source, figure);
        value.as_f64().or(value.as_bool().map(f64::from)).unwrap_or(f64::NAN)
    }

    pub(super) fn is(&self, source: Source, figure: &str) -> bool {
        self.number(source, figure) == 1.0
    }

    /// Whether its first label has `text` in it.
    pub(super) fn names(&self, text: &str) -> bool {
        self.labels[0].contains(text)
    }
}

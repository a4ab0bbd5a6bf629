//! The stored results of one table, as its cells and its claims read them.

use anyhow::Result;
use serde_json::Value;

use super::finding::Trials;
use super::{Row, Source, Table};
use crate::jobs::Job;
use crate::run::Record;

pub(crate) struct Results<'t> {
    pub(crate) table: &'t Table,
    pub(crate) rows: Vec<RowResults<'t>>,
}

pub(crate) struct RowResults<'t> {
    pub(crate) row: &'t Row,
    /// The trials that every method has finished, so that all are compared on the same networks,
    /// and those in which a job has failed.
    pub(crate) trials: Vec<Trial<'t>>,
    /// The jobs that have no result, or were cut short.
    pub(crate) left: Vec<Job>,
}

/// One repetition of a row.
pub(crate) struct Trial<'t> {
    pub(crate) labels: &'t [String],
    pub(crate) training: Option<Record>,
    /// One for each method. Only after a failure can some be missing.
    pub(crate) records: Vec<Option<Record>>,
}

impl<'t> Results<'t> {
    pub(crate) fn gather(
        table: &'t Table,
        record: &dyn Fn(&Job) -> Result<Option<Record>>,
    ) -> Result<Self> {
        let of_row = |row: &'t Row| {
            let (mut trials, mut left) = (Vec::new(), Vec::new());
            for jobs in &row.trials {
                let mut load = |job: &Job| {
                    let found = record(job)?;
                    left.extend(
                        found.as_ref().is_none_or(|it| it.cap.is_some()).then(|| job.clone()),
                    );
                    anyhow::Ok(found)
                };
                let training =
                    jobs.first().and_then(Job::need).map_or(Ok(None), |job| load(&job))?;
                let records = jobs.iter().map(load).collect::<Result<_>>()?;
                let trial = Trial { labels: &row.labels, training, records };
                if trial.has_failed() || trial.records.iter().all(Option::is_some) {
                    trials.push(trial);
                }
            }
            Ok(RowResults { row, trials, left })
        };
        Ok(Self { table, rows: table.rows.iter().map(of_row).collect::<Result<_>>()? })
    }

    pub(crate) fn trials(&self) -> impl Iterator<Item = &Trial<'t>> + Clone {
        self.rows.iter().flat_map(|row| &row.trials)
    }

    /// The trials of which `holds` is true, if there are any.
    pub(super) fn among(&self, holds: impl Fn(&Trial<'_>) -> bool) -> Option<Trials<'_>> {
        let trials: Vec<_> = self.trials().filter(|trial| holds(trial)).collect();
        (!trials.is_empty()).then_some(Trials(trials))
    }

    pub(super) fn all(&self) -> Option<Trials<'_>> {
        self.among(|_| true)
    }
}

impl Trial<'_> {
    pub(crate) fn record(&self, source: Source) -> Option<&Record> {
        match source {
            Source::Training => self.training.as_ref(),
            Source::Network => self.records.iter().flatten().next(),
            Source::Method(method) => self.records[method].as_ref(),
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

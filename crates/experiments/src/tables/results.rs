//! The stored results of one table, as its cells and its claims read them.

use anyhow::Result;

use super::trial::{Source, Trial};
use super::trials::Trials;
use super::{Row, Table};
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
    pub(crate) left: Vec<Left>,
}

pub(crate) struct Left {
    pub(crate) key: String,
    /// What the same job took in the row's other repetitions, or else a guess.
    pub(crate) seconds: f64,
}

impl<'t> Results<'t> {
    pub(crate) fn gather(
        table: &'t Table,
        record: &dyn Fn(&Job) -> Result<Option<Record>>,
    ) -> Result<Self> {
        let of_row = |row: &'t Row| {
            let (mut trials, mut open) = (Vec::new(), Vec::new());
            // By place in a trial, the training last.
            let mut costs = vec![Vec::new(); table.methods.len() + 1];
            for jobs in &row.trials {
                let mut load = |(place, job): (usize, &Job)| {
                    let found = record(job)?;
                    match found.as_ref().filter(|record| record.cap.is_none()) {
                        Some(record) => costs[place].push(record.cpu_seconds),
                        None => open.push((place, job.clone())),
                    }
                    anyhow::Ok(found)
                };
                let need = jobs.first().and_then(Job::need);
                let training = need.map_or(Ok(None), |job| load((table.methods.len(), &job)))?;
                let records = jobs.iter().enumerate().map(load).collect::<Result<_>>()?;
                let trial = Trial { labels: &row.labels, training, records };
                let is_met =
                    |(job, record): (&Job, &Option<_>)| record.is_some() || job.is_variation();
                if trial.has_failed() || jobs.iter().zip(&trial.records).all(is_met) {
                    trials.push(trial);
                }
            }
            let left = |(place, job): (usize, Job)| {
                let seconds = match &costs[place][..] {
                    [] => job.cost(),
                    measured => measured.iter().sum::<f64>() / measured.len() as f64,
                };
                Left { key: job.key(), seconds }
            };
            Ok(RowResults { row, trials, left: open.into_iter().map(left).collect() })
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

    /// Those in which `method` was run, and of which `holds` is true.
    pub(super) fn run_by(
        &self,
        method: Source,
        holds: impl Fn(&Trial<'_>) -> bool,
    ) -> Option<Trials<'_>> {
        self.among(|trial| trial.record(method).is_some() && holds(trial))
    }

    /// The trials of each row that has any.
    pub(super) fn by_row(&self) -> impl Iterator<Item = Trials<'_>> {
        self.rows
            .iter()
            .filter(|row| !row.trials.is_empty())
            .map(|row| Trials(row.trials.iter().collect()))
    }

    pub(super) fn all(&self) -> Option<Trials<'_>> {
        self.among(|_| true)
    }
}

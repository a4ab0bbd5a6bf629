//! A run: the jobs of some tables, their order, and their stored results.

mod execute;
mod folders;
mod order;
mod record;
mod store;

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use serde::Serialize;

pub use self::execute::Attempt;
pub use self::folders::Folders;
pub use self::record::{Record, Status};
use self::store::Store;
use crate::jobs::{Job, Limit};
use crate::networks::DataFile;
use crate::report::{self, Page};
use crate::tables::{self, Protocol, Results, Table};

/// The tables of a profile, and where their results lie.
pub struct Plan {
    protocol: Protocol,
    folders: Folders,
    store: Store,
    tables: Vec<Table>,
}

/// A job, as a list shows it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// Its name, made of its settings.
    pub key: String,
    /// The keys of the jobs to run first. If they were not, it does their work itself.
    pub needs: Vec<String>,
    /// The tables that show its result.
    pub tables: Vec<&'static str>,
    /// A rough guess at the seconds of one core that it takes.
    pub estimated_seconds: f64,
    /// How far it has got.
    pub status: Status,
    /// Whether only a build with the feature `train` can make its network.
    pub needs_libtorch: bool,
    settings: Job,
}

impl Listed {
    /// The name of its network, if it has one. Jobs of one network may wait for each other.
    pub fn network(&self) -> Option<String> {
        self.settings.network().map(|network| network.name())
    }
}

impl Plan {
    /// Every table of the protocol. Each of `data_files`, a CSV file with the column `class`, adds a
    /// row to the table of rules.
    pub fn new(protocol: Protocol, folders: Folders, data_files: &[PathBuf]) -> Result<Self> {
        let data_files: Result<Vec<_>> = data_files.iter().map(|path| DataFile::at(path)).collect();
        let store = Store::open(&folders.store)?;
        Ok(Self { protocol, folders, store, tables: tables::all(protocol, &data_files?) })
    }

    /// Keeps the tables of these names or, if there are none, all.
    pub fn only(mut self, names: &[String]) -> Result<Self> {
        let known: Vec<_> = self.tables.iter().map(|table| table.name).collect();
        for name in names {
            let list = known.join(", ");
            ensure!(known.contains(&name.as_str()), "there is no table {name:?}; they are {list}");
        }
        self.tables.retain(|table| names.is_empty() || names.iter().any(|name| name == table.name));
        Ok(self)
    }

    /// Each job once, in the order to run them: a row of each table, and then the cheapest first.
    pub fn jobs(&self) -> Result<Vec<Listed>> {
        let list = |(job, tables): (Job, _)| {
            let key = job.key();
            Ok(Listed {
                needs: job.need().iter().map(Job::key).collect(),
                tables,
                estimated_seconds: job.cost().ceil(),
                status: self.record(&key)?.map_or(Status::Pending, |record| record.status),
                needs_libtorch: job.needs_libtorch(),
                settings: job,
                key,
            })
        };
        order::of(&self.tables).into_iter().map(list).collect()
    }

    /// The stored result of a job, if it has one.
    pub fn record(&self, key: &str) -> Result<Option<Record>> {
        self.store.get(key)
    }

    /// Gathers the jobs' files into a file for each table, and says how many there were.
    pub fn pack(&mut self) -> Result<usize> {
        let jobs = order::of(&self.tables).into_iter();
        let first = |shown_in: Vec<_>| self.tables.iter().find(|it| shown_in.contains(&it.name));
        self.store.pack(jobs.filter_map(|(job, shown_in)| Some((job.key(), first(shown_in)?.name))))
    }

    /// Runs one job unless its stored result will do, and stores the result. A job that fails is
    /// no error: its record says so.
    ///
    /// Times and limits are those of the whole process, which should do nothing else meanwhile.
    pub fn run(&self, key: &str, attempt: Attempt) -> Result<Record> {
        execute::run(&self.job(key)?, &self.folders, &self.store, attempt)
    }

    /// Stores that a job has failed in a way that it could not store itself, such as a crash.
    pub fn record_failure(&self, key: &str, cause: String) -> Result<Record> {
        self.store.put(Record::begin(&self.job(key)?)?.failed(cause))
    }

    /// The tables, from the results that are stored.
    pub fn report(&self) -> Result<Page> {
        report::page(self.protocol, &self.results()?)
    }

    /// One screen with the tally of verdicts, and the rows that equal those of the published run.
    pub fn summary(&self) -> Result<String> {
        let published = Store::open(&self.folders.published)?;
        report::screen(&self.results()?, &|key| published.get(key))
    }

    fn results(&self) -> Result<Vec<Results<'_>>> {
        self.tables
            .iter()
            .map(|table| Results::gather(table, &|job| self.record(&job.key())))
            .collect()
    }

    fn job(&self, key: &str) -> Result<Job> {
        // A key names its own limit.
        let mut timed = self.protocol;
        timed.limit = Limit::Seconds;
        let jobs = order::of(&self.tables).into_iter().chain(order::of(&tables::all(timed, &[])));
        let mut jobs = jobs.map(|(job, _)| job);
        jobs.find(|job| job.key() == key).with_context(|| {
            format!(
                "the profile {} has no job {key:?}; the command `jobs` lists them",
                self.protocol.profile
            )
        })
    }
}

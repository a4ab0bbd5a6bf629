//! The stored result of one job.

use std::path::Path;
use std::{fs, thread};

use anyhow::{Context as _, Result, ensure};
use autex::files::read_text;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::jobs::Job;

const FORMAT: &str = "autex-job";
const VERSION: u32 = 1;

/// How far a job has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// It has no result.
    Pending,
    /// It ran with its own settings.
    Done,
    /// It has a result, but a cap ended it before its own time limit.
    CutShort,
    /// It has no result, for a stored reason.
    Failed,
}

/// The result of one job, and the circumstances that it ran in.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    format: String,
    version: u32,
    /// The job's name.
    pub key: String,
    /// How it ended.
    pub status: Status,
    /// Why it failed.
    pub error: Option<String>,
    /// The seconds after which it was cut short.
    pub cap: Option<f64>,
    /// What was measured, by name.
    pub figures: Map<String, Value>,
    /// All that was asked for, seeds included.
    pub settings: Value,
    /// A digest of the network's file.
    pub network_digest: Option<String>,
    /// The version of autex.
    pub autex: String,
    /// The processor, and how many of its cores the run could use.
    pub machine: String,
    /// When it began, in seconds since 1970.
    pub began: i64,
    /// How long it took on the wall clock, measuring included.
    pub wall_seconds: f64,
    /// The same in processor time.
    pub cpu_seconds: f64,
    /// The machine's load average over its last minute, where the system tells it.
    pub load: Option<f64>,
}

impl Record {
    pub(crate) fn processor(&self) -> &str {
        self.machine.rsplit_once(", ").map_or(&self.machine, |(processor, _)| processor)
    }

    pub(super) fn begin(job: &Job) -> Result<Self> {
        Ok(Self {
            format: FORMAT.into(),
            version: VERSION,
            key: job.key(),
            status: Status::Pending,
            error: None,
            cap: None,
            figures: Map::new(),
            settings: serde_json::to_value(job)?,
            network_digest: None,
            autex: env!("CARGO_PKG_VERSION").into(),
            machine: machine(),
            began: Timestamp::now().as_second(),
            wall_seconds: 0.0,
            cpu_seconds: 0.0,
            load: None,
        })
    }

    /// This run's record for one of its stages.
    pub(super) fn of_stage(&self, job: &Job, figures: Map<String, Value>) -> Result<Self> {
        Ok(Self { key: job.key(), settings: serde_json::to_value(job)?, figures, ..self.clone() })
    }

    pub(super) fn failed(self, cause: String) -> Self {
        Self { status: Status::Failed, error: Some(cause), ..self }
    }

    /// Reads the file at `path`, if there is one.
    pub fn load(path: &Path) -> Result<Option<Self>> {
        let parse = || Self::parse(&read_text(path)?, &path.display().to_string());
        path.exists().then(parse).transpose()
    }

    pub(super) fn parse(text: &str, place: &str) -> Result<Self> {
        let parse = || {
            let record: Self = serde_json::from_str(text)?;
            let Self { format, version, .. } = &record;
            ensure!((format.as_str(), *version) == (FORMAT, VERSION), "it is {format} {version}");
            Ok(record)
        };
        parse().with_context(|| {
            format!("{place} is no {FORMAT} of version {VERSION}; delete it to run the job again")
        })
    }
}

fn machine() -> String {
    let about = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = about.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let cores = thread::available_parallelism().map_or(1, usize::from);
    format!("{}, {cores} cores", name.map_or(std::env::consts::ARCH, |(_, name)| name))
}

pub(super) fn load_average() -> Option<f64> {
    fs::read_to_string("/proc/loadavg").ok()?.split(' ').next()?.parse().ok()
}

//! Running one job.

use std::cell::Cell;
use std::fs::{self, File};
use std::time::Instant;

use anyhow::{Context as _, Result, anyhow, ensure};
use autex::files::{FileError, write_atomically};
use cpu_time::ProcessTime;

use super::record::load_average;
use super::store::Store;
use super::{Folders, Record, Status};
use crate::digest::digest;
use crate::jobs::{Context, Figures, Job, dfa, rules, spa, wfa};
use crate::networks::train;

/// How hard to try a job.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Attempt {
    /// The most seconds for an extraction. A job that this ends is stored as cut short, and runs
    /// again under a higher cap or none.
    pub cap: Option<f64>,
    /// Whether a job that has failed runs again.
    pub retries: bool,
}

impl Attempt {
    /// Whether the job of `record` need not run again.
    pub fn is_met_by(self, record: &Record) -> bool {
        match record.status {
            Status::Pending => false,
            Status::Done => true,
            Status::CutShort => self.cap.is_some() && self.cap <= record.cap,
            Status::Failed => !self.retries,
        }
    }
}

pub(super) fn run(job: &Job, folders: &Folders, store: &Store, attempt: Attempt) -> Result<Record> {
    for folder in [&folders.networks, &folders.store] {
        fs::create_dir_all(folder).map_err(|error| FileError::new(folder, error))?;
    }
    // Two workers that need one network must not both train it.
    let stages = job.stages();
    let lock = File::create(folders.networks.join(format!("{}.lock", stages[0].key())))?;
    lock.lock()?;

    let is_lost = matches!(job, Job::Train { network } if !folders.network(network).exists());
    let will_do = |it: &Record| attempt.is_met_by(it) && (!is_lost || it.status == Status::Failed);
    if let Some(record) = store.get(&job.key())?.filter(will_do) {
        return Ok(record);
    }
    // A network that is there already runs on our own kernels.
    let trains_with_libtorch = matches!(job, Job::Train { .. }) && job.needs_libtorch();
    ensure!(
        cfg!(feature = "train") || !trains_with_libtorch,
        "{} needs a build with the feature `train`; `just reproduce paper` makes one",
        job.key()
    );
    ensure!(
        folders.fixtures.is_dir(),
        "{} is no folder; run this in the repository, or give --fixtures",
        folders.fixtures.display()
    );
    let training = job.need().map(|need| run(&need, folders, store, attempt)).transpose()?;

    let (mut record, wall, processor) = (Record::begin(job)?, Instant::now(), ProcessTime::now());
    let measured = match training.and_then(|training| training.error) {
        Some(cause) => Err(anyhow!("its network was not trained: {cause}")),
        None => measure(job, folders, attempt.cap, &mut record),
    };
    // The stages share one run, and so its times.
    record.wall_seconds = wall.elapsed().as_secs_f64() / stages.len() as f64;
    record.cpu_seconds = processor.elapsed().as_secs_f64() / stages.len() as f64;
    record.load = load_average();
    match measured {
        Err(error) => store.put(record.failed(format!("{error:#}"))),
        Ok(all) => {
            for (stage, figures) in stages.iter().zip(all) {
                store.put(record.of_stage(stage, figures)?)?;
            }
            store.get(&job.key())?.context("the result was deleted at once")
        }
    }
}

fn measure(
    job: &Job,
    folders: &Folders,
    cap: Option<f64>,
    record: &mut Record,
) -> Result<Vec<Figures>> {
    let path = job.network().map(|network| folders.network(&network));
    let mut training = Figures::new();
    if let Job::Train { network } = job {
        let (file, figures) = train(network, &folders.fixtures)?;
        write_atomically(&folders.network(network), file)?;
        training = figures;
    }
    if let Some(path) = &path {
        let file = fs::read(path).map_err(|error| FileError::new(path, error))?;
        record.network_digest = Some(digest(&file));
    }
    let context = Context {
        fixtures: &folders.fixtures,
        network: path.unwrap_or_default(),
        answers: folders.networks.join(record.network_digest.as_deref().unwrap_or_default()),
        cap,
        is_cut_short: Cell::new(false),
    };
    let figures = match job {
        Job::Train { .. } => vec![training],
        Job::Dfa { network, method, stages, .. } => dfa::run(network, *method, stages, &context)?,
        Job::Wfa { network, method, budget } => {
            vec![wfa::run(network, *method, *budget, &context)?]
        }
        Job::Spa { learner, seed } => vec![spa::run(*learner, *seed, &context)?],
        Job::Classes { network, method } => vec![rules::classes(network, *method, &context)?],
        Job::Lights { network, method } => vec![rules::lights(network, *method, &context)?],
    };
    (record.status, record.cap) =
        if context.is_cut_short.get() { (Status::CutShort, cap) } else { (Status::Done, None) };
    Ok(figures)
}

//! Running many jobs, each in a process of its own: its clock is then its own, and so is its crash.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use autex_experiments::{Attempt, Listed, Plan, Record, Status};
use rayon::ThreadPoolBuilder;
use rayon::iter::{ParallelBridge, ParallelIterator};

pub(crate) const BAD_USAGE: u8 = 2;

/// Runs those of `jobs` that have no result yet, and counts the failures among all of them.
pub(crate) fn run_all(
    plan: &Plan,
    jobs: &[Listed],
    attempt: Attempt,
    arguments: &[OsString],
    workers: NonZeroUsize,
) -> Result<usize> {
    let (mut open, mut failures) = (Vec::new(), 0);
    for job in jobs {
        match plan.record(&job.key)?.filter(|record| attempt.is_met_by(record)) {
            Some(record) => failures += usize::from(record.status == Status::Failed),
            None => open.push(job),
        }
    }
    if failures > 0 {
        eprintln!("{failures} jobs have failed before; --retry runs them again.");
    }
    let (open, beyond): (Vec<_>, Vec<_>) =
        open.into_iter().partition(|job| cfg!(feature = "train") || !job.needs_libtorch);
    if !beyond.is_empty() {
        eprintln!("{} jobs need a build with the feature `train`, and are left out.", beyond.len());
    }

    let finished = AtomicUsize::new(0);
    let work = |job: &&Listed| {
        let record = run_one(plan, &job.key, arguments)?;
        let ending = match (&record.error, record.status) {
            (Some(cause), _) => format!("FAILED: {cause}"),
            (_, Status::CutShort) => format!("cut short, {:.1} s", record.cpu_seconds),
            _ => format!("{:.1} s", record.cpu_seconds),
        };
        let number = finished.fetch_add(1, Ordering::Relaxed) + 1;
        eprintln!("[{number}/{}] {}: {ending}", open.len(), job.key);
        Ok(usize::from(record.status == Status::Failed))
    };
    // One worker takes all jobs of a network, so that none waits for another's training.
    let mut groups: Vec<(Option<String>, Vec<&Listed>)> = Vec::new();
    for &job in &open {
        let network = job.network();
        match groups.iter_mut().find(|(other, _)| network.is_some() && *other == network) {
            Some((_, group)) => group.push(job),
            None => groups.push((network, vec![job])),
        }
    }
    let work = |(_, group): &(_, Vec<&Listed>)| group.iter().map(work).sum::<Result<usize>>();
    let pool = ThreadPoolBuilder::new().num_threads(workers.get()).build()?;
    Ok(failures + pool.install(|| groups.iter().par_bridge().map(work).sum::<Result<usize>>())?)
}

fn run_one(plan: &Plan, key: &str, arguments: &[OsString]) -> Result<Record> {
    let mut worker = Command::new(std::env::current_exe()?);
    let output = worker.args(["job", key]).args(arguments).stderr(Stdio::inherit()).output()?;
    let is_refused = output.status.code() == Some(BAD_USAGE.into());
    ensure!(!is_refused && !was_told_to_stop(output.status), "the run has stopped at {key}");
    serde_json::from_slice(&output.stdout)
        .or_else(|_| plan.record_failure(key, format!("its process ended with {}", output.status)))
}

/// A hang-up, Ctrl-C or a plain `kill` is no fault of the job's.
#[cfg(unix)]
fn was_told_to_stop(status: ExitStatus) -> bool {
    matches!(std::os::unix::process::ExitStatusExt::signal(&status), Some(1 | 2 | 15))
}

#[cfg(not(unix))]
fn was_told_to_stop(_: ExitStatus) -> bool {
    false
}

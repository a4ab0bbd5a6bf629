//! The command behind `just reproduce`.

mod workers;

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use autex_experiments::{Attempt, Folders, Plan, Profile, Protocol, Status};
use clap::{Args, Parser, Subcommand, ValueEnum};
use serde_json::json;

/// Reproduces the tables of the four papers behind autex. Run it in the repository's root.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    place: Place,
}

#[derive(Subcommand)]
enum Command {
    /// Run the jobs that have no result yet, and write the report
    Run {
        /// The tables to run; by default all
        tables: Vec<String>,
        /// Run only the jobs whose keys contain one of these texts
        #[arg(long, value_name = "TEXT")]
        matching: Vec<String>,
        /// How many jobs run at once; by default one for each core
        #[arg(long, value_name = "N")]
        workers: Option<NonZeroUsize>,
        #[command(flatten)]
        effort: Effort,
    },
    /// List the jobs as JSON, in the order to run them
    Jobs {
        /// The tables whose jobs to list; by default all
        tables: Vec<String>,
    },
    /// Run one job, store its result and print it as JSON
    Job {
        /// The job's key
        key: String,
        #[command(flatten)]
        effort: Effort,
    },
    /// Write the report from the stored results
    Report,
    /// Gather the stored results into a file for each table
    Pack,
}

#[derive(Args)]
struct Place {
    #[command(flatten)]
    protocol: Protocol,
    /// The folder of results [default: results for the paper profile, else in target/experiments]
    #[arg(long, global = true, value_name = "FOLDER")]
    store: Option<PathBuf>,
    /// The folder of trained networks [default: target/experiments/networks]
    #[arg(long, global = true, value_name = "FOLDER")]
    networks: Option<PathBuf>,
    /// The folder of kept networks and tables [default: fixtures]
    #[arg(long, global = true, value_name = "FOLDER")]
    fixtures: Option<PathBuf>,
    /// The report; its other files go in the folder `results` beside it [default:
    /// docs/results.md for the paper profile's own store, else results.md in the store]
    #[arg(long, global = true, value_name = "FILE")]
    page: Option<PathBuf>,
    /// Add a row to the table `uci`: a file with columns of numbers and the column `class`
    #[arg(long, global = true, value_name = "FILE")]
    csv: Vec<PathBuf>,
}

#[derive(Args)]
struct Effort {
    /// End each of the papers' methods after this much processor time, and mark it as cut short
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    cap: Option<f64>,
    /// Run failed jobs again
    #[arg(long)]
    retry: bool,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds: &f64| seconds.is_finite() && seconds > 0.0);
    seconds.ok_or("give a number above 0")
}

impl Place {
    fn folders(&self) -> Folders {
        let mut folders = Folders::within(Path::new(""), self.protocol.profile);
        folders.store = self.store.clone().unwrap_or(folders.store);
        folders.networks = self.networks.clone().unwrap_or(folders.networks);
        folders.fixtures = self.fixtures.clone().unwrap_or(folders.fixtures);
        folders
    }

    fn plan(&self, tables: &[String]) -> Result<Plan> {
        Plan::new(self.protocol, self.folders(), &self.csv)?.only(tables)
    }

    fn write_report(&self) -> Result<()> {
        let page =
            self.page.clone().unwrap_or_else(|| match (self.protocol.profile, &self.store) {
                (Profile::Paper, None) => "docs/results.md".into(),
                _ => self.folders().store.join("results.md"),
            });
        self.plan(&[])?.report()?.save(&page)?;
        writeln!(io::stdout(), "The report is {}", page.display())?;
        Ok(())
    }

    /// The arguments that give a worker the same plan.
    fn arguments(&self) -> Vec<OsString> {
        let Folders { store, networks, fixtures, .. } = self.folders();
        let folders = [("--store", store), ("--networks", networks), ("--fixtures", fixtures)];
        let paths = folders.into_iter().chain(self.csv.iter().map(|csv| ("--csv", csv.clone())));
        let paths = paths.flat_map(|(flag, path)| [flag.into(), path.into()]);
        let Protocol { profile, limit, batch, epochs, .. } = self.protocol;
        let limit = limit.to_possible_value().map(|it| format!("--limit={}", it.get_name()));
        let settings = [
            format!("--profile={profile}"),
            format!("--batch={batch}"),
            format!("--epochs={epochs}"),
        ];
        paths.chain(settings.into_iter().chain(limit).map(OsString::from)).collect()
    }
}

impl Effort {
    fn attempt(&self) -> Attempt {
        let mut attempt = Attempt::default();
        (attempt.cap, attempt.retries) = (self.cap, self.retry);
        attempt
    }

    fn arguments(&self) -> impl Iterator<Item = OsString> {
        let cap = self.cap.map(|cap| format!("--cap={cap}").into());
        cap.into_iter().chain(self.retry.then(|| "--retry".into()))
    }
}

/// Does what is asked, and says whether no job has failed.
fn run(Cli { command, place }: Cli) -> Result<bool> {
    match command {
        Command::Run { tables, matching, workers, effort } => {
            let plan = place.plan(&tables)?;
            let mut jobs = plan.jobs()?;
            jobs.retain(|job| {
                matching.is_empty() || matching.iter().any(|it| job.key.contains(it))
            });
            ensure!(!jobs.is_empty(), "no job's key contains {matching:?}; `jobs` lists them");
            let arguments = Vec::from_iter(place.arguments().into_iter().chain(effort.arguments()));
            let workers = workers.map_or_else(std::thread::available_parallelism, Ok)?;
            let failures = workers::run_all(&plan, &jobs, effort.attempt(), &arguments, workers)?;
            writeln!(io::stdout(), "\n{}", plan.summary()?)?;
            place.write_report()?;
            Ok(failures == 0)
        }
        Command::Jobs { tables } => {
            let (profile, jobs) =
                (place.protocol.profile.to_string(), place.plan(&tables)?.jobs()?);
            let list =
                json!({ "format": "autex-jobs", "version": 1, "profile": profile, "jobs": jobs });
            writeln!(io::stdout(), "{list}")?;
            Ok(true)
        }
        Command::Job { key, effort } => {
            rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
            let record = place.plan(&[])?.run(&key, effort.attempt())?;
            writeln!(io::stdout(), "{}", serde_json::to_string(&record)?)?;
            Ok(record.status != Status::Failed)
        }
        Command::Pack => {
            eprintln!("{} results were packed", place.plan(&[])?.pack()?);
            Ok(true)
        }
        Command::Report => place.write_report().map(|()| true),
    }
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(workers::BAD_USAGE)
        }
    }
}

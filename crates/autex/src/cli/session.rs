//! What all commands share: the common flags, the time limit, Ctrl-C and the exit status.

use std::io::Write;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use autex_automata::Deadline;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::inputs::Inputs;
use super::signals::on_interrupt;

/// Bad input or usage, as a message for the user.
pub(super) type Failure = Box<dyn std::error::Error>;

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Done = 0,
    /// Violations, or a difference.
    Found = 1,
    Failed = 2,
    /// No verdict, or no result in time.
    Undecided = 3,
    Interrupted = 130,
}

#[derive(clap::Args)]
#[command(next_help_heading = "General")]
#[group(id = "general")]
pub(super) struct Args {
    /// Print one JSON object instead of the summary
    #[arg(long, global = true)]
    json: bool,
    /// Say on standard error what the search is doing, and list its counterexamples
    #[arg(short, long, global = true)]
    verbose: bool,
    /// A hard limit on the whole command [default: 30 for a search, else none]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// One seed gives one result, unless the time limit ends the run
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The most threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// A cap on the caches, such as 512MiB; a run that reaches it slows down but goes on
    #[arg(long, global = true, value_name = "SIZE", value_parser = bytes, default_value = "2GiB")]
    memory: usize,
}

pub(super) struct Session {
    pub(super) json: bool,
    pub(super) verbose: bool,
    pub(super) seed: u64,
    pub(super) threads: Option<usize>,
    /// Passes with the time limit, and on Ctrl-C.
    pub(super) deadline: Deadline,
    pub(super) inputs: Inputs,
    memory: usize,
}

const DEFAULT_SEARCH_TIME: Duration = Duration::from_secs(30);

/// Set once the work watches its deadline and has a best result to give. Until then, Ctrl-C and
/// the time limit end the process.
static SEARCHING: AtomicBool = AtomicBool::new(false);

impl Session {
    pub(super) fn start(args: Args, inputs: Inputs, is_search: bool) -> Result<Self, Failure> {
        let Args { json, verbose, time, seed, threads, memory } = args;
        if verbose && log::set_logger(&StandardError).is_ok() {
            log::set_max_level(log::LevelFilter::Info);
        }
        let time = time.or(is_search.then_some(DEFAULT_SEARCH_TIME));
        let deadline = time.map_or_else(Deadline::default, Deadline::after);
        handle_interrupts(deadline.clone())?;
        if let Some(time) = time {
            std::thread::Builder::new().spawn(move || enforce(time, is_search))?;
        }
        let threads = threads.map(NonZeroUsize::get);
        Ok(Self { json, verbose, seed, threads, deadline, inputs, memory })
    }

    /// The deadline of a search that begins now. From here on, Ctrl-C only interrupts it.
    pub(super) fn search(&self) -> Deadline {
        SEARCHING.store(true, Ordering::Relaxed);
        self.deadline.clone()
    }

    /// The deadline for the extras of a report, which get a moment even when the time is spent.
    pub(super) fn closing(&self) -> Deadline {
        const GRACE: Duration = Duration::from_millis(200);
        match self.deadline.remaining() {
            Some(left) if left > GRACE && !self.deadline.is_interrupted() => self.deadline.clone(),
            _ => Deadline::after(GRACE),
        }
    }

    /// The part of `--memory` for a network's cache of states.
    pub(super) fn memory_for_states(&self) -> usize {
        self.memory / 2
    }

    /// The part of `--memory` for samples, stored answers and the learner.
    pub(super) fn memory_for_answers(&self) -> usize {
        self.memory / 2
    }
}

struct StandardError;

impl log::Log for StandardError {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("autex")
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            let _ = writeln!(std::io::stderr(), "{}", record.args());
        }
    }

    fn flush(&self) {}
}

/// Reads a flag whose value is the `name` of one of `all`.
pub(super) fn one_of<T: Copy + Send + Sync + 'static>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|&value| name(value))).try_map(move |text| {
        all.iter().copied().find(|&value| name(value).eq_ignore_ascii_case(&text)).ok_or("unknown")
    })
}

fn handle_interrupts(deadline: Deadline) -> Result<(), Failure> {
    let mut first = None;
    on_interrupt(move || {
        deadline.interrupt();
        // `timeout` sends its signal twice at once, so only a later one means "stop now".
        let insisted = first.get_or_insert_with(Instant::now).elapsed() > Duration::from_secs(1);
        if insisted || !SEARCHING.load(Ordering::Relaxed) {
            exit(Status::Interrupted);
        }
    })
}

/// Ends work that cannot watch a deadline, such as waiting for input.
fn enforce(time: Duration, is_search: bool) {
    std::thread::sleep(time.saturating_add(time / 20).saturating_add(Duration::from_millis(400)));
    if !SEARCHING.load(Ordering::Relaxed) {
        let _ = writeln!(std::io::stderr(), "error: no result after {time:?}; raise --time");
        exit(if is_search { Status::Undecided } else { Status::Failed });
    }
}

fn exit(status: Status) -> ! {
    crate::model::end_programs();
    std::process::exit(status as i32)
}

fn seconds(text: &str) -> Result<Duration, String> {
    let positive = text.parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    let seconds = positive.ok_or("expected a number of seconds above 0")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn bytes(text: &str) -> Result<usize, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let shift = match unit.to_ascii_lowercase().as_str() {
        "b" => Some(0),
        "k" | "kb" | "kib" => Some(10),
        "m" | "mb" | "mib" => Some(20),
        "g" | "gb" | "gib" => Some(30),
        _ => None,
    };
    match (number.trim().parse::<f64>(), shift) {
        (Ok(number), Some(shift)) if number >= 0.0 => Ok((number * f64::from(1 << shift)) as usize),
        _ => Err("expected a size with its unit, such as 512MiB or 2GiB".into()),
    }
}

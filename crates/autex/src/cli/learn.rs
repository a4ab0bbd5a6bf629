//! `autex learn`

use std::path::PathBuf;

use autex_automata::formats::{self, TraceOptions, Traces};
use autex_search::traces::KINDS;

use crate::cli::extract::destinations::Destinations;
use crate::cli::extract::{summary, with_progress};
use crate::cli::output::{print, print_json};
use crate::cli::session::{Failure, Session, Status, one_of};
use crate::files::FileError;
use crate::model::is_checkpoint;
use crate::{ExtractError, ExtractOptions, FileFormat, Kind};

const EXAMPLES: &str = "\
Examples:
  autex learn words.tsv -o words.dot        a word, a tab and its label on each line
  autex learn runs.tsv --as mealy           a word, a tab and an output for each symbol
  autex learn log.csv -o log.html           an event log: a probabilistic automaton
  autex learn log.csv --case-column order --event-column step";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A word a line, perhaps with a tab and its label; an Abbadingo file; an event log in CSV; or -
    #[arg(value_name = "FILE")]
    traces: PathBuf,
    /// Write the result in a format that its extension names, as for extract, or DOT to -
    /// (repeatable)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// The kind of automaton [default: by the labels, or pdfa without any]
    #[arg(long = "as", value_name = "KIND", ignore_case = true)]
    #[arg(value_parser = one_of(KINDS, Kind::name))]
    kind: Option<Kind>,
    /// The most states that the result may have
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
    /// The points of fidelity that a smaller automaton may cost; 0 takes no label for noise
    #[arg(long, value_name = "POINTS", allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// The symbols, as characters or between commas [default: those that occur]
    #[arg(long, value_name = "SYMBOLS", allow_hyphen_values = true)]
    alphabet: Option<autex_automata::Alphabet>,
    /// The heading of an event log's column of cases [default: a usual one, such as "case"]
    #[arg(long, value_name = "HEADING")]
    case_column: Option<String>,
    /// The heading of its column of events [default: a usual one, such as "event" or "activity"]
    #[arg(long, value_name = "HEADING")]
    event_column: Option<String>,
}

pub(super) fn run(args: Args, session: &Session) -> Result<Status, Failure> {
    let (dashes, files): (Vec<_>, Vec<_>) =
        args.output.iter().cloned().partition(|path| path == "-");
    if !dashes.is_empty() && session.json {
        return Err("`-o -` prints DOT, and cannot go with --json".into());
    }
    let destinations = Destinations::checked(&files, std::slice::from_ref(&args.traces), session)?;
    let traces = args.read()?;

    let mut options = ExtractOptions::default();
    options.kind = args.kind;
    options.max_states = args.max_states;
    options.tolerance = args.tolerance;
    options.seed = session.seed;
    options.memory = session.memory_for_answers();
    let learned = with_progress(options, session.search(), None, |options, show| {
        crate::learn_with_progress(&traces, options, show)
    });
    let learned = learned.map_err(|error| match error {
        ExtractError::Traces(cause) => Failure::from(FileError::new(&args.traces, cause)),
        other => other.into(),
    })?;

    // Neither the files nor the summary may be lost because the other could not be written.
    let saved = destinations.save(0, &learned, None, session);
    if !dashes.is_empty() {
        print(learned.automaton.to_text(FileFormat::Dot)?)?;
    } else if session.json {
        print_json(&learned.to_json())?;
    } else {
        let written = saved.as_deref().unwrap_or_default();
        print(summary::summary(&learned, None, written, false))?;
    }
    saved?;
    Ok(Status::Done)
}

impl Args {
    fn read(&self) -> Result<Traces, Failure> {
        let mut options = TraceOptions::default();
        options.labelling = self.kind.and_then(autex_search::traces::labelling);
        options.alphabet.clone_from(&self.alphabet);
        options.case_column.clone_from(&self.case_column);
        options.event_column.clone_from(&self.event_column);
        if self.traces == *"-" {
            let text = formats::read_text(std::io::stdin());
            let traces = text.and_then(|text| Traces::parse(&text, &options));
            return traces.map_err(|error| format!("standard input: {error}").into());
        }
        if is_checkpoint(&self.traces) {
            let cause = "this is a network, and holds no traces; use `autex extract`";
            return Err(FileError::new(&self.traces, cause).into());
        }
        Ok(Traces::load(&self.traces, &options)?)
    }
}

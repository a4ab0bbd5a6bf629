//! `autex extract`

pub(super) mod destinations;
pub(super) mod summary;
mod sweep;
mod transitions;

use std::path::{Path, PathBuf};

use autex_automata::Deadline;
use autex_search::Stop;

use self::destinations::Destinations;
pub(super) use self::summary::expression_and_states;
use crate::cli::flags::in_flags;
use crate::cli::model_args::ModelArgs;
use crate::cli::output::{counted, percent, print, print_json, spinner};
use crate::cli::session::{Failure, Session, Status, one_of};
use crate::cli::word_args::WordArgs;
use crate::files::FileError;
use crate::model::Model;
use crate::{
    Config, ExtractError, ExtractOptions, Extraction, FileFormat, Heuristic, Kind, LearnerKind,
    OracleKind, Progress,
};

const EXAMPLES: &str = "\
Examples:
  autex extract net.pt --alphabet 01 -o net.dot
  autex extract net.pt --alphabet 01 -o net.svg -o net.html         a picture; a report to explore
  autex extract net.safetensors --hint 'a@b.com' --max-states 50    rare words; a size limit
  autex extract lm.safetensors --as spa -o grammar.ebnf
  autex extract --command 'python model.py' --alphabet ab
  autex extract run/epoch*.pt -o '{}.dot'                           one table, and a file for each";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A checkpoint, or several to compare
    #[arg(value_name = "NETWORK", required_unless_present = "command")]
    networks: Vec<PathBuf>,
    /// Write the result as .dot, .json, .ebnf, .regex, .att or .prism, as code in .c or .py, a picture
    /// in .svg or a report in .html, or DOT to -; {} stands for the network's name (repeatable)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// The kind of automaton [default: wfa for a regressor, and else auto]
    #[arg(long = "as", value_name = "KIND", ignore_case = true)]
    #[arg(value_parser = one_of(Kind::ALL, Kind::name))]
    kind: Option<Kind>,
    /// The most states, or terms of a scorecard, that the result may have
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
    /// The points of fidelity that a smaller automaton may cost; 0 gives the most faithful one
    /// [default: 0.5, or 0 with --max-states]
    #[arg(long, value_name = "POINTS", allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// The longest of the sampled words on which fidelity is measured
    #[arg(long, value_name = "N", default_value_t = ExtractOptions::default().max_length)]
    max_length: usize,
    /// The bracket pairs of an SPA, such as "() []" [default: detected]
    #[arg(long, value_name = "PAIRS", allow_hyphen_values = true)]
    brackets: Option<String>,
    #[command(flatten)]
    words: WordArgs,
    #[command(flatten)]
    method: MethodArgs,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Method")]
struct MethodArgs {
    /// The learning algorithm [default: by the kind]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    #[arg(value_parser = one_of(LearnerKind::ALL, LearnerKind::name))]
    learner: Option<LearnerKind>,
    /// Look for counterexamples in this way alone (repeatable)
    #[arg(long, value_name = "NAME", ignore_case = true, value_delimiter = ',')]
    #[arg(value_parser = one_of(OracleKind::ALL, OracleKind::name))]
    oracle: Vec<OracleKind>,
    /// How many dimensions the abstraction oracle splits at first
    #[arg(long, value_name = "D", default_value_t = ExtractOptions::default().split_depth)]
    split_depth: usize,
    /// Switch off a part of the default search (repeatable)
    #[arg(long, value_name = "HEURISTIC", ignore_case = true, value_delimiter = ',')]
    #[arg(value_parser = one_of(Heuristic::ALL, Heuristic::name))]
    without: Vec<Heuristic>,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<Status, Failure> {
    let (dashes, files): (Vec<_>, Vec<_>) =
        args.output.iter().cloned().partition(|path| path == "-");
    let prints_dot = !dashes.is_empty();
    if prints_dot && (session.json || args.networks.len() > 1) {
        return Err("`-o -` prints the DOT of one network, and cannot go with --json".into());
    }
    let destinations = Destinations::checked(&files, &args.networks, session)?;
    if args.networks.len() > 1 {
        return sweep::run(&args, &destinations, session);
    }
    let network = args.networks.first().map(PathBuf::as_path);
    let opened = args.model.open(network, session);
    let mut model = opened.map_err(|error| network.and_then(pointer_to_learn).unwrap_or(error))?;
    let options = args.options(&model, session)?;
    let extraction = extract(&mut model, options, session.search(), None)?;

    // Neither the files nor the report may be lost because the other could not be written.
    let saved = destinations.save(0, &extraction, Some(&mut model), session);
    if prints_dot {
        print(extraction.automaton.to_text(FileFormat::Dot)?)?;
    } else if session.json {
        let mut json = extraction.to_json();
        json["basis"] = serde_json::to_value(&model.description().basis)?;
        json["threshold"] = model.description().threshold.into();
        print_json(&json)?;
    } else {
        let written = saved.as_deref().unwrap_or_default();
        print(summary::summary(&extraction, Some(model.description()), written, session.verbose))?;
    }
    saved?;
    match extraction.stop {
        Stop::Failed(cause) => Err(cause.into()),
        _ => Ok(Status::Done),
    }
}

impl Args {
    fn options(&self, model: &Model, session: &Session) -> Result<ExtractOptions, Failure> {
        let mut options = ExtractOptions::default();
        options.kind = self.kind.or(self.brackets.as_ref().map(|_| Kind::Spa));
        let format = |path: &PathBuf| match path == "-" {
            true => Some(FileFormat::Dot),
            false => FileFormat::of(path).ok(),
        };
        options.formats = self.output.iter().filter_map(format).collect();
        options.max_states = self.max_states;
        options.tolerance = self.tolerance;
        options.max_length = self.max_length;
        options.brackets.clone_from(&self.brackets);
        options.hints = self.words.hints(model.alphabet())?;
        options.words = self.words.words(model.alphabet())?;
        options.learner = self.method.learner;
        options.oracles.clone_from(&self.method.oracle);
        options.split_depth = self.method.split_depth;
        options.config = self.method.without.iter().copied().fold(options.config, Config::without);
        options.seed = session.seed;
        options.memory = session.memory_for_answers();
        Ok(options)
    }
}

/// The way out, if what was given as a network is a file of traces.
fn pointer_to_learn(path: &Path) -> Option<Failure> {
    let cause = "this is text, and no network; if it holds traces, use `autex learn`";
    crate::holds_traces(path).then(|| FileError::new(path, cause).into())
}

/// Extracts until `deadline`, and shows progress under the network's `name`.
fn extract(
    model: &mut Model,
    options: ExtractOptions,
    deadline: Deadline,
    name: Option<&Path>,
) -> Result<Extraction, Failure> {
    Ok(with_progress(options, deadline, name, |options, show| {
        crate::extract_with_progress(model, options, show)
    })?)
}

/// Runs `search` until `deadline`, and shows its progress under `name`.
pub(super) fn with_progress(
    mut options: ExtractOptions,
    deadline: Deadline,
    name: Option<&Path>,
    search: impl FnOnce(&ExtractOptions, &dyn Fn(Progress)) -> Result<Extraction, ExtractError>,
) -> Result<Extraction, ExtractError> {
    options.time = deadline.remaining().unwrap_or(std::time::Duration::MAX);
    options.deadline = deadline;
    let name = name.map_or_else(String::new, |name| format!("{}: ", name.display()));
    let spinner = spinner(format!("{name}learning"));
    let show = |Progress { states, fidelity, .. }| {
        if !spinner.is_hidden() {
            let best = fidelity.map(|share| format!(", best fidelity {}", percent(share)));
            let states = counted(states, "state");
            let best = best.unwrap_or_default();
            spinner.set_message(format!("{name}{states}{best}"));
        }
    };
    let mut extraction = search(&options, &show)?;
    for note in &mut extraction.notes {
        *note = in_flags(&*note);
    }
    Ok(extraction)
}

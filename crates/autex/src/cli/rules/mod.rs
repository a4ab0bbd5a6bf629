//! `autex rules`, and `autex run` on rules.

mod advice;
mod apply;
mod network_args;
mod reading;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::{Value, json};

use self::advice::{advised, advised_in};
pub(crate) use self::apply::apply;
use self::network_args::NetworkArgs;
pub(crate) use self::reading::ReadingArgs;
use crate::cli::flags::in_flags;
use crate::cli::output::{print, print_json, subject};
use crate::cli::session::{Failure, Session, Status};
use crate::rules::{self, Entities, Method, Options, Report, RulesFormat, Selection, paper};
use crate::{HtmlReport, OutputFormat};

const EXAMPLES: &str = "\
Examples:
  autex rules log.csv --target lamp --target curtain -o rules.json -o rules.html
  autex rules history.csv --target light.desk --time-zone Europe/Paris -o rules.yaml
  autex rules inputs.csv --model mlp.pt --scale standard --classes cat,dog --assume usual
  autex run rules.json new.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A CSV or .xlsx file with a header, or Home Assistant's history export; - for standard input
    data: PathBuf,
    /// Save the rules as .json, .txt, code in .c or .py, a report in .html, or a Home Assistant automation in .yaml (repeatable)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// For .yaml, a column's entity, such as lamp=light.desk (repeatable)
    #[arg(long, value_name = "COLUMN=ENTITY", value_parser = assignment)]
    entity: Vec<(String, String)>,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    reading: ReadingArgs,
    #[command(flatten)]
    method: MethodArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Table")]
struct TableArgs {
    /// The column with the model's decisions (repeatable)
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,
    /// A column to leave out, such as an id (repeatable)
    #[arg(long, value_name = "NAME")]
    ignore: Vec<String>,
    /// The column with the right decisions, to measure accuracy (one for each target)
    #[arg(long, value_name = "NAME")]
    truth: Vec<String>,
    /// A column to read as text, though it looks like numbers or times (repeatable)
    #[arg(long, value_name = "NAME")]
    text: Vec<String>,
    /// A column that measures something, though it looks like levels or row numbers; with --model, each of its outputs (repeatable)
    #[arg(long, value_name = "NAME", conflicts_with_all = ["classes", "actuator", "threshold"])]
    quantity: Vec<String>,
    /// The zone whose hours the rules speak of, such as Europe/Paris [default: as written]
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Method")]
struct MethodArgs {
    /// How the rules are made
    #[arg(long, default_value = "default", ignore_case = true)]
    method: MethodName,
    /// Use up to this many rules, the final "otherwise" included [default: while each removes a good share of the errors]
    #[arg(long, value_name = "N")]
    max_rules: Option<usize>,
    /// The share of rows held out for scoring
    #[arg(long, value_name = "SHARE", default_value_t = Options::default().hold_out)]
    hold_out: f64,
    /// Keep the very rules that were scored, and do not make them again from all rows
    #[arg(long)]
    no_refit: bool,
    /// Let no rule read the previous decision, even where the rows are in order of time
    #[arg(long)]
    no_memory: bool,
    /// The paper's tolerance for joining a rule [default: a tenth of each column's range]
    #[arg(long, value_name = "E")]
    epsilon: Option<f64>,
    /// Refine the paper's rules on the held-out rows, as its authors do; this flatters the scores
    #[arg(long)]
    refine_on_unseen: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodName {
    /// A short list, in which the first rule that matches decides
    #[value(alias = "list")]
    Default,
    /// PBRE as published
    Paper,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<Status, Failure> {
    let mut entities = Entities::default();
    args.entity.iter().try_for_each(|(column, entity)| entities.insert(column, entity))?;
    for path in &args.output {
        if !is_report(path) {
            RulesFormat::of(path).map_err(|error| format!("{error}, .html"))?;
        }
        session.inputs.check_output(path)?;
    }
    let mut options = args.method.options()?;
    let mut reading = args.reading.options();
    (reading.time_zone, reading.text) = (args.table.time_zone, args.table.text);
    let mut selection = Selection::of_targets(args.table.target);
    (selection.truth, selection.ignore) = (args.table.truth, args.table.ignore);

    let network = args.network.open(&args.table.quantity)?;
    if network.is_none() || !selection.targets.is_empty() {
        selection.quantities = args.table.quantity;
    }
    let table = rules::read_table(&args.data, reading, &|| false).map_err(advised)?;

    // There is no best result until the search first asks. Scoring and saving come after it, and
    // need a part of the time.
    let deadline = LazyLock::new(|| session.search().share(0.9));
    let stop = || deadline.check().is_err();
    (options.seed, options.stop) = (session.seed, &stop);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(session.threads.unwrap_or(0)).build()?;
    let report = pool
        .install(|| rules::extract_from_table(&table, &selection, network.as_ref(), &options))
        .map_err(advised_in(&args.data))?;

    // Neither a closed pipe nor a missing entity may lose the rules.
    let save = |path: &PathBuf| {
        if !is_report(path) {
            return rules::save_report(&report, &subject(&args.data), path, &entities)
                .map_err(advised);
        }
        let both = [&report].into_iter().chain(report.alternative.iter().map(|it| &it.report));
        let columns: Vec<_> = both.flat_map(|it| it.rules.columns(&table)).flatten().collect();
        let page = HtmlReport::of_rules(&report, &columns).named(subject(&args.data));
        Ok(page.with_notes_reworded(|note| in_flags(note)).save(path)?)
    };
    let saved: Vec<_> = args.output.iter().map(save).collect();
    show(&report, session)?;
    saved.into_iter().collect::<Result<(), _>>()?;
    Ok(Status::Done)
}

fn is_report(path: &Path) -> bool {
    OutputFormat::of(path) == Ok(OutputFormat::Html)
}

impl MethodArgs {
    fn options<'a>(&self) -> Result<Options<'a>, Failure> {
        let mut settings = paper::Settings::default();
        (settings.epsilon, settings.refine_on_unseen) = (self.epsilon, self.refine_on_unseen);
        let mut options = Options::default();
        options.method = match self.method {
            MethodName::Paper => Method::Paper(settings),
            MethodName::Default if settings == paper::Settings::default() => Method::List,
            MethodName::Default => {
                return Err("--epsilon and --refine-on-unseen need --method paper".into());
            }
        };
        (options.max_rules, options.hold_out) = (self.max_rules, self.hold_out);
        options.refit = !self.no_refit;
        options.memory = !self.no_memory;
        Ok(options)
    }
}

fn show(report: &Report, session: &Session) -> Result<(), Failure> {
    for warning in &report.warnings {
        let _ = writeln!(std::io::stderr(), "warning: {}", in_flags(warning));
    }
    if !session.json {
        return print(report);
    }
    let mut summary = as_json(report, session);
    summary["warnings"] = report.warnings.iter().map(in_flags).collect();
    summary["basis"] = json!(report.basis);
    if report.rules.memory().is_some() {
        summary["states"] = report.rules.states().len().into();
        summary["transitions"] = json!(report.rules.transitions());
    }
    if let Some(alternative) = &report.alternative {
        let other = &mut summary["alternative"];
        *other = as_json(&alternative.report, session);
        (other["without"], other["role"]) = (json!(alternative.without), json!(alternative.role));
    }
    print_json(&summary)
}

fn as_json(report: &Report, session: &Session) -> Value {
    let stop = match report.was_stopped {
        false => "converged",
        true if session.deadline.is_interrupted() => "interrupted",
        true => "time-limit",
    };
    json!({
        "targets": report.rules.targets(),
        "rules": report.rules.rules(),
        "fidelity": report.metrics().fidelity,
        "balanced_fidelity": report.metrics().balanced_fidelity,
        "coverage": report.metrics().coverage,
        "quantities": report.metrics().quantities,
        "seen": report.seen,
        "unseen": report.unseen,
        "independent_unseen": report.independent_unseen,
        "refitted": report.is_refitted,
        "stop": stop,
    })
}

/// Splits `NAME=VALUE` at its last `=`, as a column's name may have one.
fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.rsplit_once('=').ok_or("expected a name, then = and its value")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

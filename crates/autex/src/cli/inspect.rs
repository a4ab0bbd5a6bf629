//! `autex inspect`

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::cli::extract::expression_and_states;
use crate::cli::model_args::ModelArgs;
use crate::cli::output::{headline, print, print_json, subject, table};
use crate::cli::session::{Failure, Session, Status};
use crate::cli::way_out::ways_to_settle;
use crate::files::FileError;
use crate::model::{Description, is_checkpoint};
use crate::{Automaton, HtmlReport, OutputFormat, rules};

const EXAMPLES: &str = "\
Examples:
  autex inspect net.pt --alphabet 01
  autex inspect net.pt --alphabet 01 --check outputs.tsv -o net.safetensors    settle it once
  autex inspect net.dot -o net.svg -o net.html    draw a saved automaton
  autex inspect net.json -o net.c -o net.att      as code, and for OpenFst";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A checkpoint, or rules, or an automaton in DOT, JSON or AT&T's text, or in .regex with --alphabet
    #[arg(required_unless_present = "command")]
    model: Option<PathBuf>,
    /// Write a settled network as .safetensors, an automaton as `extract -o` does, or rules as
    /// .txt, .c or .py
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    network: ModelArgs,
}

pub(super) fn run(args: Args, session: &Session) -> Result<Status, Failure> {
    match args.model.as_deref() {
        Some(path) if args.network.command.is_none() && !is_checkpoint(path) => {
            if rules::is_stored_at(path) {
                return show_rules(path, &args.output, session);
            }
            let automaton = match args.network.alphabet()? {
                Some(alphabet) => Automaton::load_over(path, &alphabet)?,
                None => Automaton::load(path)?,
            };
            args.output.iter().try_for_each(|output| session.inputs.check_output(output))?;
            for output in &args.output {
                match OutputFormat::of(output)? {
                    OutputFormat::Html => {
                        HtmlReport::of_automaton(&automaton).named(subject(path)).save(output)?;
                    }
                    _ => automaton.save_with_origin(output, &origin(path))?,
                }
            }
            show_automaton(&automaton, session)?;
        }
        path if args.output.is_empty() => {
            show_network(&args.network.describe(path, session)?, session)?
        }
        path => {
            for output in &args.output {
                if !output.extension().is_some_and(|end| end.eq_ignore_ascii_case("safetensors")) {
                    let cause = "a network is written as .safetensors; for its automaton, use `autex extract`";
                    return Err(FileError::new(output, cause).into());
                }
                session.inputs.check_output(output)?;
            }
            let model = args.network.open(path, session)?;
            args.output.iter().try_for_each(|output| model.save(output))?;
            show_network(model.description(), session)?;
        }
    }
    Ok(Status::Done)
}

fn origin(path: &Path) -> String {
    format!("It comes from the file {}, which does not say how faithful it is.", subject(path))
}

fn show_rules(path: &Path, outputs: &[PathBuf], session: &Session) -> Result<Status, Failure> {
    let rules = rules::load(path)?;
    for output in outputs {
        session.inputs.check_output(output)?;
        rules::save(&rules, output, &rules::Entities::default())?;
    }
    print(if session.json { rules.to_json() } else { rules.to_string() })?;
    Ok(Status::Done)
}

fn show_network(description: &Description, session: &Session) -> Result<(), Failure> {
    match &description.unsettled {
        _ if session.json => print_json(description),
        Some(unsettled) => print(format_args!(
            "{description}\n\nIt cannot be used yet: {unsettled}\n\n{}\n",
            ways_to_settle(unsettled)
        )),
        None => print(format_args!("{description}\n")),
    }
}

fn show_automaton(automaton: &Automaton, session: &Session) -> Result<(), Failure> {
    let (alphabet, facts) = (automaton.alphabet(), automaton.describe());
    if session.json {
        let facts: serde_json::Map<_, _> =
            facts.into_iter().map(|(name, fact)| (name.to_owned(), fact.into())).collect();
        return print_json(&json!({
            "kind": automaton.kind(),
            "states": automaton.states(),
            "alphabet": alphabet.names(),
            "facts": facts,
        }));
    }
    let facts = [("alphabet", alphabet.to_string())].into_iter().chain(facts);
    let mut rows = Vec::new();
    // A scorecard's terms follow, as an automaton's states do.
    for (name, fact) in facts.filter(|(name, _)| *name != "scorecard") {
        let names = [name].into_iter().chain(std::iter::repeat(""));
        rows.extend(
            names.zip(fact.split('\n')).map(|(name, line)| [name, line].map(str::to_owned)),
        );
    }
    print(format_args!(
        "{}\n{}{}",
        headline(automaton),
        table(rows),
        expression_and_states(automaton, &automaton.symbol_classes())
    ))
}

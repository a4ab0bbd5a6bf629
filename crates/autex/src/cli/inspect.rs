//! `autex inspect`

use std::path::PathBuf;

use serde_json::json;

use crate::cli::model_args::{ModelArgs, ways_to_settle};
use crate::cli::output::{headline, print, print_json, subject, table};
use crate::cli::session::{Failure, Session, Status};
use crate::model::is_checkpoint;
use crate::{Automaton, HtmlReport, OutputFormat};

const EXAMPLES: &str = "\
Examples:
  autex inspect net.pt --alphabet 01
  autex inspect net.dot -o net.svg -o net.html    draw a saved automaton";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A checkpoint, or an automaton in DOT or JSON
    #[arg(required_unless_present = "command")]
    model: Option<PathBuf>,
    /// Write the automaton as .dot, .json, .ebnf, .svg or .html (repeatable)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    network: ModelArgs,
}

pub(super) fn run(args: Args, session: &Session) -> Result<Status, Failure> {
    match args.model.as_deref() {
        Some(path) if args.network.command.is_none() && !is_checkpoint(path) => {
            let automaton = Automaton::load(path)?;
            args.output.iter().try_for_each(|output| session.inputs.check_output(output))?;
            for output in &args.output {
                match OutputFormat::of(output)? {
                    OutputFormat::Html => {
                        HtmlReport::of_automaton(&automaton).named(subject(path)).save(output)?;
                    }
                    _ => automaton.save(output)?,
                }
            }
            show_automaton(&automaton, session)?;
        }
        _ if !args.output.is_empty() => {
            return Err("-o writes an automaton; for a network's, use `autex extract`".into());
        }
        path => {
            let model = args.network.guess(path, session)?;
            if session.json {
                print_json(&serde_json::to_value(model.description())?)?;
            } else {
                let description = model.description();
                print(format_args!("{description}\n"))?;
                if let Some(unsettled) = &description.unsettled {
                    print(format_args!("To use it, {}\n", ways_to_settle(unsettled)))?;
                } else if !description.assumed.is_empty() && description.checked_words.is_none() {
                    print(
                        "Change an assumption with --assume NAME=VALUE, or let --check FILE settle them.\n",
                    )?;
                }
            }
        }
    }
    Ok(Status::Done)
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
    let facts = table(facts.map(|(name, fact)| [name.to_owned(), fact]));
    print(format_args!("{}\n{facts}", headline(automaton)))
}

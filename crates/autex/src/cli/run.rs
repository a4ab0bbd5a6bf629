//! `autex run`

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use crate::model::{Model, is_checkpoint};
use crate::{Automaton, files};
use autex_automata::{Alphabet, BlackBox, Words, formats};
use serde::Serialize;
use serde_json::json;

use crate::cli::model_args::ModelArgs;
use crate::cli::output::{print, print_json};
use crate::cli::session::{Failure, Session, Status};

const EXAMPLES: &str = "\
Examples:
  echo 0110 | autex run net.pt --alphabet 01
  autex run net.dot words.txt
  autex run rules.json data.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A checkpoint, an automaton, or rules
    #[arg(required_unless_present = "command")]
    model: Option<PathBuf>,
    /// A word a line, or an Abbadingo or TAYSIR file; a table for rules [default: standard input]
    words: Option<PathBuf>,
    #[command(flatten)]
    network: ModelArgs,
    #[command(flatten)]
    table: crate::cli::rules::ReadingArgs,
}

pub(super) fn run(args: Args, session: &Session) -> Result<Status, Failure> {
    let (model, words) = (args.model.as_deref(), args.words.as_deref());
    match model {
        // With a command there is no model file, so the only path is that of the words.
        _ if args.network.command.is_some() && words.is_none() => {
            run_network(args.network.open_for_outputs(None, session)?, model, session)
        }
        Some(path) if args.network.command.is_none() && !is_checkpoint(path) => {
            if crate::rules::is_stored_at(path) {
                return crate::cli::rules::apply(path, words, args.table, session);
            }
            run_automaton(&Automaton::load(path)?, words, session)
        }
        _ => run_network(args.network.open_for_outputs(model, session)?, words, session),
    }
}

fn run_network(
    mut model: Model,
    words: Option<&Path>,
    session: &Session,
) -> Result<Status, Failure> {
    let words = read_words(words, model.alphabet())?;
    if model.top_k().is_some() {
        let verdicts = model.classifier()?.answer(&words)?;
        show(model.alphabet(), &words, verdicts.chunks(1), session)?;
        return Ok(Status::Done);
    }
    let outputs = model.outputs(&words)?;
    show(model.alphabet(), &words, outputs.chunks(model.width()), session)?;
    Ok(Status::Done)
}

fn run_automaton(
    automaton: &Automaton,
    words: Option<&Path>,
    session: &Session,
) -> Result<Status, Failure> {
    let words = read_words(words, automaton.alphabet())?;
    let outputs: Vec<_> = words.iter().map(|word| automaton.run(word)).collect::<Result<_, _>>()?;
    show(automaton.alphabet(), &words, outputs.chunks(1), session)?;
    Ok(Status::Done)
}

fn read_words(path: Option<&Path>, alphabet: &Alphabet) -> Result<Words, Failure> {
    if let Some(path) = path.filter(|&path| path != "-") {
        return Ok(files::read_words(path, alphabet)?);
    }
    if io::stdin().is_terminal() {
        let _ = writeln!(io::stderr(), "Type a word a line over {alphabet}, and end with Ctrl-D.");
    }
    formats::read_text(io::stdin())
        .and_then(|text| formats::read_words(&text, alphabet))
        .map_err(|error| format!("standard input: {error}").into())
}

fn show<'a, T: std::fmt::Display + Serialize + 'a>(
    alphabet: &Alphabet,
    words: &Words,
    rows: impl Iterator<Item = &'a [T]> + Clone,
    session: &Session,
) -> Result<(), Failure> {
    let results = words.iter().map(|word| alphabet.format(word)).zip(rows);
    if session.json {
        let results = results.map(|(word, values)| json!({ "word": word, "values": values }));
        return print_json(&json!({ "results": results.collect::<Vec<_>>() }));
    }
    print(std::fmt::from_fn(|out| {
        results.clone().try_for_each(|(word, values)| {
            out.write_str(&word)?;
            values.iter().try_for_each(|value| write!(out, "\t{value}"))?;
            writeln!(out)
        })
    }))
}

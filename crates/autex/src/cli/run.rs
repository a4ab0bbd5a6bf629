//! `autex run`

use std::fmt::{Display, Write as _};
use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::path::{Path, PathBuf};

use autex_automata::formats::WordBatches;
use autex_automata::{Alphabet, BlackBox, ModelError, Words};
use serde::Serialize;

use crate::Automaton;
use crate::model::{Model, is_checkpoint};

use crate::cli::model_args::ModelArgs;
use crate::cli::output::printed;
use crate::cli::session::{Failure, Session, Status};

/// The most outputs that are held at a time.
const MOST_OUTPUTS: usize = 1 << 20;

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
    let alphabet = &model.alphabet().clone();
    if model.top_k().is_some() {
        return show(words, alphabet, 1, session, |words| model.classifier()?.answer(words));
    }
    show(words, alphabet, model.width(), session, |words| model.outputs(words))
}

fn run_automaton(
    automaton: &Automaton,
    words: Option<&Path>,
    session: &Session,
) -> Result<Status, Failure> {
    show(words, automaton.alphabet(), 1, session, |words| {
        words.iter().map(|word| automaton.run(word)).collect()
    })
}

/// One word in the JSON.
#[derive(Serialize)]
struct Row<'a, T> {
    word: &'a str,
    values: &'a [T],
}

/// Prints each word of the file at `path` with the `width` values that `outputs` gives it, a batch
/// at a time.
fn show<T: Display + Serialize>(
    path: Option<&Path>,
    alphabet: &Alphabet,
    width: usize,
    session: &Session,
    mut outputs: impl FnMut(&Words) -> Result<Vec<T>, ModelError>,
) -> Result<Status, Failure> {
    let (name, source) = open(path, alphabet)?;
    let mut text = Vec::from(if session.json { r#"{"results":["# } else { "" });
    let mut line = String::new();
    let mut separator: &[u8] = b"";
    for batch in WordBatches::new(source, alphabet) {
        let batch = batch.map_err(|error| format!("{name}: {error}"))?;
        let mut rest = batch.iter();
        while rest.len() > 0 {
            let words: Words = rest.by_ref().take(MOST_OUTPUTS.div_ceil(width)).collect();
            for (word, values) in words.iter().zip(outputs(&words)?.chunks(width)) {
                line.clear();
                alphabet.format_into(word, &mut line);
                if session.json {
                    text.extend(std::mem::replace(&mut separator, b","));
                    serde_json::to_writer(&mut text, &Row { word: &line, values })?;
                } else {
                    values.iter().try_for_each(|value| write!(line, "\t{value}"))?;
                    line.push('\n');
                    text.extend(line.as_bytes());
                }
            }
            if !printed(|out| out.write_all(&text))? {
                return Ok(Status::Done);
            }
            text.clear();
        }
    }
    text.extend(if session.json { "]}\n" } else { "" }.bytes());
    printed(|out| out.write_all(&text))?;
    Ok(Status::Done)
}

/// The file at `path` or standard input, with its name.
fn open(path: Option<&Path>, alphabet: &Alphabet) -> Result<(String, Box<dyn BufRead>), Failure> {
    if let Some(path) = path.filter(|&path| path != "-") {
        let file = File::open(path).map_err(|error| format!("{}: {error}", path.display()))?;
        return Ok((path.display().to_string(), Box::new(BufReader::new(file))));
    }
    if io::stdin().is_terminal() {
        let _ = writeln!(io::stderr(), "Type a word a line over {alphabet}, and end with Ctrl-D.");
    }
    Ok(("standard input".into(), Box::new(io::stdin().lock())))
}

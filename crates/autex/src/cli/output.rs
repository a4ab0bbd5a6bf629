//! Standard output, and the layout that summaries share.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use crate::{Automaton, Output};
use autex_automata::{Alphabet, Symbol};
pub(super) use autex_report::percent;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::session::Failure;

/// Writes to standard output.
pub(super) fn print(text: impl Display) -> Result<(), Failure> {
    printed(|out| write!(out, "{text}")).map(drop)
}

/// Lets `write` write to standard output, and says whether anyone still reads that. A reader that
/// has left, as `head` does, is no fault.
pub(super) fn printed(
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<bool, Failure> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(format!("standard output: {error}").into()),
    }
}

pub(super) fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    print(serde_json::to_string(value)? + "\n")
}

/// Indented rows with their columns aligned.
pub(super) fn table<R: AsRef<[String]>>(rows: impl IntoIterator<Item = R>) -> String {
    let rows: Vec<R> = rows.into_iter().collect();
    let width = |column| {
        let cells = rows.iter().filter_map(|row| row.as_ref().get(column));
        cells.map(|cell: &String| cell.chars().count()).max().unwrap_or(0)
    };
    let columns = rows.iter().map(|row| row.as_ref().len()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..columns).map(width).collect();
    let line = |row: &R| {
        let pad = |(cell, &width): (&String, &usize)| {
            format!("  {cell}{}", " ".repeat(width - cell.chars().count()))
        };
        row.as_ref().iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// `1 state`, `1,200 states`.
pub(super) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

/// The first line about an automaton.
pub(super) fn headline(automaton: &Automaton) -> String {
    format!(
        "{} with {}",
        capitalised(automaton.noun()),
        counted(automaton.states(), automaton.unit())
    )
}

pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub(super) fn seconds(time: Duration) -> String {
    format!("{:.3} s", time.as_secs_f64())
}

/// An output as the verb of a sentence.
pub(super) fn verdict(output: &Output) -> String {
    match output {
        Output::Verdict(true) => "accepts".into(),
        Output::Verdict(false) => "rejects".into(),
        Output::Weight(weight) if (1e-3..1e6).contains(&weight.abs()) => {
            format!("gives {weight:.4}")
        }
        Output::Weight(weight) => format!("gives {weight:.3e}"),
        Output::Probability(probability) => format!("gives {probability:.3}"),
        class => format!("gives {}", class.to_string().escape_debug()),
    }
}

/// A word in quotes that fits a line.
pub(super) fn quoted(alphabet: &Alphabet, word: &[Symbol]) -> String {
    shortened(crate::abbreviate(alphabet, word))
}

pub(super) fn shortened(text: String) -> String {
    const LONGEST: usize = 100;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}… (whole in --json)", &text[..end]),
        None => text,
    }
}

/// What a report calls the file at `path`. Reports are passed on, so its folders stay out.
pub(super) fn subject(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Shows `message` and the time on standard error, if that is a terminal, until it is dropped.
pub(super) fn spinner(message: String) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner());
    let spinner = ProgressBar::new_spinner().with_style(style).with_message(message);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner.with_finish(ProgressFinish::AndClear)
}

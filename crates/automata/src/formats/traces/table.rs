//! A word a line, with its label in a second column.

use std::borrow::Cow;

use csv::ReaderBuilder;
use rustc_hash::FxHashSet;

use super::{Builder, Labelling, TraceOptions, Traces};
use crate::formats::FormatError;

/// What people call a column of words.
const WORD_HEADINGS: &[&str] =
    &["word", "words", "input", "inputs", "sequence", "string", "text", "trace", "traces"];
const LABEL_HEADINGS: &[&str] =
    &["label", "class", "output", "outputs", "target", "value", "accepted"];
/// How many lines are searched for a header.
pub(super) const LONGEST_TITLE: usize = 10;
/// Among so many rows, a first one with symbols of its own stands out.
const ROWS_THAT_SHOW_A_TITLE: usize = 8;

const OTHER_LOG: &str = "an event log needs `case_column` and `event_column`";

struct Row<'t> {
    line: usize,
    word: Cow<'t, str>,
    label: Cow<'t, str>,
    /// Whether a further column is filled.
    has_more: bool,
}

pub(super) fn read(text: &str, options: &TraceOptions) -> Result<Traces, FormatError> {
    let separator = separator(text, options);
    let mut rows = match separator {
        b'\t' => (1..).zip(text.lines()).map(between_tabs).collect(),
        _ => between(separator, text)?,
    };
    let is_told = options.labelling.is_none();
    if separator == b'\t' && options.labelling != Some(Labelling::Ignored) {
        unquote(&mut rows, |row| &mut row.word);
        unquote(&mut rows, |row| &mut row.label);
    }
    let has_header = options.labelling != Some(Labelling::Ignored) && strip_header(&mut rows);
    let is_blank = |row: &Row<'_>| row.word.trim().is_empty() && row.label.is_empty();
    let has_labels = match options.labelling {
        Some(labelling) => labelling != Labelling::Ignored,
        None => rows.iter().any(|row| !row.label.is_empty()),
    };
    if has_labels {
        rows.retain(|row| !is_blank(row) || row.has_more);
        check_two_columns(&rows, separator)?;
        if !has_header {
            strip_unknown_header(&mut rows)?;
        }
    } else if is_told {
        // An empty line is the empty word, but those at the end are an editor's.
        rows.truncate(rows.iter().rposition(|row| !is_blank(row)).map_or(0, |last| last + 1));
    }

    let is_spaced = rows.iter().any(|row| row.word.trim().contains(char::is_whitespace));
    if is_told && options.alphabet.is_none() {
        check_no_title(&rows, is_spaced)?;
    }
    let labelling = options.labelling.unwrap_or_else(|| match has_labels {
        true if has_steps(&rows, is_spaced) => Labelling::Steps,
        true => Labelling::Words,
        false => Labelling::Ignored,
    });
    let alphabet = options.alphabet.as_ref();
    let mut builder = Builder::new(labelling, alphabet);
    for Row { line, word, label, .. } in &rows {
        let is_split = labelling == Labelling::Steps;
        let labels = label.split(|c: char| is_split && c.is_whitespace()).filter(|l| !l.is_empty());
        let pushed = match alphabet {
            Some(alphabet) => {
                let word = crate::formats::words::read_word(*line, word, alphabet)?;
                builder.push(*line, word.iter().map(|&symbol| alphabet.name(symbol)), labels)
            }
            None => builder.push(*line, symbols(word, is_spaced), labels),
        };
        pushed.map_err(|cause| FormatError::at(*line, cause))?;
    }
    builder.finish()
}

fn symbols(word: &str, is_spaced: bool) -> impl Iterator<Item = &str> {
    let (spaced, joined) = if is_spaced { (word, "") } else { ("", word.trim()) };
    spaced.split_whitespace().chain(joined.matches(|_| true))
}

/// The tab, semicolon or comma that most lines have. A few commas are symbols.
fn separator(text: &str, options: &TraceOptions) -> u8 {
    const TELLING_LINES: usize = 10_000;
    let lines = text.lines().filter(|line| !line.trim().is_empty()).take(TELLING_LINES);
    let count = |mark: u8| lines.clone().filter(|line| line.contains(char::from(mark))).count();
    let most = b",;\t".iter().copied().max_by_key(|&mark| count(mark)).unwrap_or(b'\t');
    let is_symbol = options.alphabet.as_ref().is_some_and(|alphabet| {
        alphabet.names().iter().any(|name| name.contains(char::from(most)))
    });
    match options.labelling {
        Some(Labelling::Ignored) => b'\t',
        None if is_symbol || 2 * count(most) <= lines.count() => b'\t',
        _ => most,
    }
}

fn between_tabs((line, text): (usize, &str)) -> Row<'_> {
    let mut cells = text.split('\t');
    Row {
        line,
        word: cells.next().unwrap_or_default().into(),
        label: cells.next().unwrap_or_default().trim().into(),
        has_more: cells.any(|cell| !cell.trim().is_empty()),
    }
}

fn between(separator: u8, text: &str) -> Result<Vec<Row<'static>>, FormatError> {
    let mut format = ReaderBuilder::new();
    format.delimiter(separator).has_headers(false).flexible(true);
    // The reader passes over empty lines.
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.is_empty()).map(|(line, _)| line);
    let records = format.from_reader(text.as_bytes()).into_records();
    let row = |(line, cells): (usize, csv::Result<csv::StringRecord>)| match cells {
        Ok(cells) if !cells.as_slice().contains('\n') => Ok(Row {
            line,
            word: cells.get(0).unwrap_or_default().to_owned().into(),
            label: cells.get(1).unwrap_or_default().trim().to_owned().into(),
            has_more: cells.iter().skip(2).any(|cell| !cell.trim().is_empty()),
        }),
        _ => Err(FormatError::at(line, "a quote is not closed")),
    };
    lines.zip(records).map(row).collect()
}

/// Takes the quotes off a `column` in which every text has them, as R and spreadsheets write it.
fn unquote<'t>(rows: &mut [Row<'t>], column: for<'r> fn(&'r mut Row<'t>) -> &'r mut Cow<'t, str>) {
    fn inner(text: &str) -> Option<&str> {
        text.strip_prefix('"')?.strip_suffix('"')
    }
    if rows.iter_mut().map(column).all(|cell| cell.is_empty() || inner(cell).is_some()) {
        for cell in rows.iter_mut().map(column) {
            *cell = inner(cell).unwrap_or_default().replace("\"\"", "\"").into();
        }
    }
}

/// Removes a known header and all above it, and puts the first two columns in order. Any further
/// ones that it names are passed over. Says whether there was a header.
fn strip_header(rows: &mut Vec<Row<'_>>) -> bool {
    let is_among = |cell: &str, names: &[&str]| {
        names.iter().any(|name| cell.trim().eq_ignore_ascii_case(name))
    };
    let is_swapped =
        |row: &Row<'_>| is_among(&row.word, LABEL_HEADINGS) && is_among(&row.label, WORD_HEADINGS);
    let is_header = |row: &Row<'_>| {
        is_swapped(row)
            || (is_among(&row.word, WORD_HEADINGS) && is_among(&row.label, LABEL_HEADINGS))
    };
    let Some(at) = rows.iter().take(LONGEST_TITLE).position(is_header) else { return false };
    let header = rows.remove(at);
    rows.drain(..at);
    // Files that were joined repeat it.
    rows.retain(|row| (&row.word, &row.label) != (&header.word, &header.label));
    if header.has_more {
        rows.iter_mut().for_each(|row| row.has_more = false);
    }
    if is_swapped(&header) {
        for row in rows {
            let label = row.word.trim().to_owned();
            row.word = std::mem::replace(&mut row.label, label.into());
        }
    }
    true
}

fn check_two_columns(rows: &[Row<'_>], separator: u8) -> Result<(), FormatError> {
    let Some(row) = rows.iter().find(|row| row.label.is_empty() || row.has_more) else {
        return Ok(());
    };
    let advice = match row.has_more {
        false if separator == b'\t' => "give every word a label, or none".into(),
        _ if separator == b'\t' => format!("put spaces between symbols; {OTHER_LOG}"),
        _ => format!(
            "put spaces between symbols, and end each line in a tab if symbols have a {:?}; {OTHER_LOG}",
            char::from(separator)
        ),
    };
    Err(FormatError::at(row.line, format!("expected two columns, a word and its label; {advice}")))
}

/// Drops a first row whose label is text above a column of numbers or verdicts.
fn strip_unknown_header(rows: &mut Vec<Row<'_>>) -> Result<(), FormatError> {
    let [first, rest @ ..] = &rows[..] else { return Ok(()) };
    let is_value = |label: &str| Traces::verdict(label).is_some() || label.parse::<f64>().is_ok();
    let has_values = |row: &Row<'_>| row.label.split_whitespace().all(is_value);
    let is_shared =
        |part: &str| rest.iter().any(|row| row.label.split_whitespace().any(|p| p == part));
    if rest.is_empty() || has_values(first) || first.label.split_whitespace().any(is_shared) {
        return Ok(());
    }
    if rest.iter().all(has_values) {
        // No heading is also a word, or a symbol, of the rows below it.
        let parts = FxHashSet::from_iter(first.word.split_whitespace());
        if !rest.iter().flat_map(|row| row.word.split_whitespace()).any(|it| parts.contains(it)) {
            rows.remove(0);
        }
        return Ok(());
    }
    // The symbols of a real word come again.
    let is_spaced = rest.iter().any(|row| row.word.trim().contains(' '));
    if !is_foreign(first, rest, is_spaced) {
        return Ok(());
    }
    let cause = format!(
        "no other word has the label {:?}; remove a header, or move the word down; {OTHER_LOG}",
        first.label
    );
    Err(FormatError::at(first.line, cause))
}

/// Whether most symbols of `row` are in none of the `others`.
fn is_foreign(row: &Row<'_>, others: &[Row<'_>], is_spaced: bool) -> bool {
    let mut unseen = FxHashSet::from_iter(symbols(&row.word, is_spaced));
    let half = unseen.len() / 2;
    let mut others = others.iter().flat_map(|other| symbols(&other.word, is_spaced));
    !unseen.is_empty() && !others.any(|symbol| unseen.remove(symbol) && unseen.len() <= half)
}

/// A title would be read as a word, and its spaces could change how all others are read.
fn check_no_title(rows: &[Row<'_>], is_spaced: bool) -> Result<(), FormatError> {
    let is_empty = |row: &&Row<'_>| row.word.trim().is_empty();
    let filled = &rows[rows.iter().take_while(is_empty).count()..];
    // One stray space must not make a symbol of each other word.
    let has_space = |row: &&Row<'_>| row.word.trim().contains(char::is_whitespace);
    let mut spaced = filled.iter().skip(1).filter(has_space);
    if let Some(row) = spaced.next()
        && ROWS_THAT_SHOW_A_TITLE * (1 + spaced.count()) < rows.len()
        && 2 * FxHashSet::from_iter(rows.iter().map(|row| row.word.trim())).len()
            > rows.len().min(200)
    {
        let cause = "it has a space, and few other words have; remove that if symbols are \
                     characters, and otherwise give `alphabet`";
        return Err(FormatError::at(row.line, cause));
    }
    if let [first, rest @ ..] = filled
        && rest.len() >= ROWS_THAT_SHOW_A_TITLE
        && is_foreign(first, rest, is_spaced)
    {
        let cause = "most of its symbols are in no other word; if it is a title or a header, remove \
                     it, and otherwise move it down or give `alphabet`";
        return Err(FormatError::at(first.line, cause));
    }
    Ok(())
}

/// Whether most words of several symbols have as many outputs.
fn has_steps(rows: &[Row<'_>], is_spaced: bool) -> bool {
    const TELLING_ROWS: usize = 1000;
    let lengths = rows.iter().map(|row| (symbols(&row.word, is_spaced).count(), row));
    let long = lengths.filter(|&(length, _)| length > 1).take(TELLING_ROWS);
    let fits = |(length, row): (usize, &Row<'_>)| row.label.split_whitespace().count() == length;
    long.map(|row| if fits(row) { 1 } else { -1 }).sum::<i32>() > 0
}

//! The rows of a file of labelled words, as text.

use std::collections::BTreeSet;

use autex_automata::{Alphabet, Words};
use csv::{ReaderBuilder, StringRecord};

use super::labels::{in_order, verdict};
use super::{Examples, TrainError, fault_at};

/// What people call a column of words.
const WORD_HEADINGS: [&str; 6] = ["word", "words", "input", "sequence", "string", "text"];
const LABEL_HEADINGS: [&str; 6] = ["label", "class", "output", "target", "value", "accepted"];
/// How many lines are searched for a header.
const LONGEST_TITLE: usize = 10;

pub(super) struct Row {
    pub(super) line: usize,
    word: String,
    pub(super) label: String,
}

impl Row {
    fn new(line: usize, word: &str, label: &str) -> Self {
        Self { line, word: word.into(), label: label.into() }
    }
}

pub(super) struct Rows {
    pub(super) rows: Vec<Row>,
    /// Whether spaces separate the symbols, which otherwise are characters.
    is_spaced: bool,
}

impl Rows {
    pub(super) fn read(text: &str, is_labelled: bool) -> Result<Self, TrainError> {
        let lines = (1..).zip(text.lines());
        let mut filled = lines.clone().filter(|(_, row)| !row.trim().is_empty()).peekable();
        let mut is_counted = false;
        let rows = if !is_labelled {
            lines
                .map(|(line, row)| Row::new(line, row.split('\t').next().unwrap_or(row), ""))
                .collect()
        } else if let Some(count) = filled.peek().and_then(|(_, header)| abbadingo_count(header)) {
            is_counted = true;
            abbadingo(filled.skip(1), count)?
        } else {
            table(&Vec::from_iter(filled))?
        };
        if rows.is_empty() {
            return Err(TrainError::Input("there is no word to train on".into()));
        }
        let is_spaced = is_counted || rows.iter().any(|row| row.word.trim().contains(' '));
        Ok(Self { rows, is_spaced })
    }

    /// The symbols that occur.
    pub(super) fn alphabet(&self) -> Result<Alphabet, TrainError> {
        let mut names = BTreeSet::new();
        for word in self.rows.iter().map(|row| row.word.trim_matches(' ')) {
            if self.is_spaced {
                names.extend(word.split_whitespace());
            } else {
                names.extend(word.matches(|_| true));
            }
        }
        Alphabet::new(in_order(names)).map_err(|error| TrainError::Input(error.to_string()))
    }

    pub(super) fn words(&self, alphabet: &Alphabet) -> Result<Words, TrainError> {
        let spaces_separate = alphabet.symbol(" ").is_none();
        let read = |&Row { line, ref word, .. }: &Row| {
            let word = match (spaces_separate, self.is_spaced) {
                (true, true) => alphabet.word(word.split_whitespace()),
                (true, false) => alphabet.parse(word.trim_matches(' ')),
                (false, _) => alphabet.parse(word),
            };
            let (word, most) = (word.map_err(|error| fault_at(line, error))?, Examples::MAX_LENGTH);
            if word.len() > most {
                return Err(fault_at(line, format!("the word has more than {most} symbols")));
            }
            Ok(word)
        };
        self.rows.iter().map(read).collect()
    }
}

/// The cells of each line, between the tabs, semicolons or commas that most lines have.
fn cells(lines: &[(usize, &str)]) -> Result<Vec<(usize, StringRecord)>, TrainError> {
    let share = |&mark: &u8| lines.iter().filter(|(_, row)| row.contains(char::from(mark))).count();
    let separator = [b',', b';', b'\t'].into_iter().max_by_key(share).unwrap_or(b'\t');
    let text = lines.iter().map(|&(_, row)| row).collect::<Vec<_>>().join("\n");
    let mut format = ReaderBuilder::new();
    format.delimiter(separator).quoting(separator != b'\t').has_headers(false).flexible(true);
    let read = |(&(line, _), cells): (&(usize, &str), csv::Result<StringRecord>)| match cells {
        Ok(cells) if !cells.as_slice().contains('\n') => Ok((line, cells)),
        _ => Err(fault_at(line, "a quote is not closed")),
    };
    lines.iter().zip(format.from_reader(text.as_bytes()).into_records()).map(read).collect()
}

/// Rows of a word and a label, below any title and header.
fn table(lines: &[(usize, &str)]) -> Result<Vec<Row>, TrainError> {
    let mut cells = cells(lines)?;
    cells.retain(|(_, cells)| !cells.as_slice().trim().is_empty());
    let is_among = |cell: Option<&str>, names: &[&str]| {
        cell.is_some_and(|cell| names.iter().any(|name| cell.trim().eq_ignore_ascii_case(name)))
    };
    let header = cells.iter().take(LONGEST_TITLE).enumerate().find_map(|(index, (_, cells))| {
        let is_words = |&column: &usize| {
            is_among(cells.get(column), &WORD_HEADINGS)
                && is_among(cells.get(1 - column), &LABEL_HEADINGS)
        };
        Some((index + 1, (0..2).find(is_words)?))
    });
    let (first, column) = header.unwrap_or((0, 0));
    let read = |(line, cells): &(usize, StringRecord)| {
        let has_more = cells.iter().skip(2).any(|cell| !cell.trim().is_empty());
        match (cells.get(column), cells.get(1 - column).map(str::trim)) {
            (Some(word), Some(label)) if !label.is_empty() && !has_more => {
                Ok(Row::new(*line, word, label))
            }
            _ => Err(fault_at(
                *line,
                "expected two columns, a word and its label; words alone train `task=\"language-model\"`",
            )),
        }
    };
    let rows = cells[first..].iter().map(read).collect::<Result<_, _>>()?;
    if header.is_some() { Ok(rows) } else { without_unknown_header(rows) }
}

/// Drops a first row whose label is text above a column of numbers or verdicts.
fn without_unknown_header(mut rows: Vec<Row>) -> Result<Vec<Row>, TrainError> {
    let [first, rest @ ..] = &rows[..] else { return Ok(rows) };
    let is_value = |row: &Row| verdict(&row.label).is_some() || row.label.parse::<f64>().is_ok();
    if is_value(first) || rest.iter().any(|row| row.label == first.label) {
        return Ok(rows);
    }
    if !rest.iter().all(is_value) {
        let fault = format!("no other word has the label {:?}", first.label);
        return Err(fault_at(first.line, fault + "; remove a header, or move the word down"));
    }
    rows.remove(0);
    Ok(rows)
}

/// The number of words that a header `words symbols` announces.
fn abbadingo_count(header: &str) -> Option<usize> {
    let (words, symbols) = header.trim().split_once(' ')?;
    symbols.trim().parse::<usize>().ok().and(words.parse().ok())
}

/// Rows of `label length symbol…`, without those whose label is −1, for unknown.
fn abbadingo<'t>(
    lines: impl Iterator<Item = (usize, &'t str)>,
    count: usize,
) -> Result<Vec<Row>, TrainError> {
    let split = |text: &'t str| {
        let (field, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        (field, rest.trim_start())
    };
    let read = |(line, row): (usize, &'t str)| {
        let (label, rest) = split(row.trim());
        let (length, word) = split(rest);
        if length.parse() != Ok(word.split_whitespace().count()) {
            let fault =
                "after a header of two counts, expected a label, a length and that many symbols";
            return Err(fault_at(line, fault));
        }
        Ok(Row::new(line, word, label))
    };
    let mut rows = lines.map(read).collect::<Result<Vec<_>, _>>()?;
    if rows.len() != count {
        let fault = format!("the header announces {count} words, but there are {}", rows.len());
        return Err(TrainError::Input(fault));
    }
    rows.retain(|row| row.label != "-1");
    Ok(rows)
}

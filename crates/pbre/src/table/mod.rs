//! Tables as people save them.

mod clock;
mod header;
mod history;
mod inputs;
mod layout;
#[cfg(feature = "xlsx")]
mod merged;
mod numbers;
mod remarks;
mod selection;
mod serial_time;
mod spells;
mod stamps;
mod typing;
mod units;
#[cfg(feature = "xlsx")]
mod workbook;

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
pub use numbers::Decimal;
pub use selection::Selection;

use self::history::History;
#[cfg(feature = "xlsx")]
use self::workbook::sheet_as_csv;
use crate::Error;
use crate::column::position;

/// How a workbook starts.
const ZIP_ARCHIVE: &[u8] = b"PK\x03\x04";

/// What a file cannot say about itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TableOptions {
    /// The decimal mark, for a table in which no number shows it.
    pub decimal: Option<Decimal>,
    /// The time zone whose hours the rules speak of, such as `Europe/Paris`. By default timestamps
    /// are taken as written.
    pub time_zone: Option<String>,
    /// Columns that are text, though they look like numbers or times.
    pub text: Vec<String>,
    /// The encoding of a CSV file that has no byte-order mark, such as `windows-1252`. By default
    /// UTF-8.
    pub encoding: Option<String>,
    /// The sheet of a workbook. By default the first that is shown and holds a table.
    pub sheet: Option<String>,
}

/// The cells of a CSV file or an `.xlsx` workbook, still as text.
///
/// The separator is a comma, semicolon, tab or bar. Empty rows and a title above the header are
/// skipped. Home Assistant's history export becomes a table with a column for each entity.
#[derive(Clone, Debug)]
pub struct Table {
    columns: Vec<Cells>,
    /// Each row's line in the file.
    lines: Vec<u64>,
    separator: u8,
    history: Option<History>,
    options: TableOptions,
}

impl Table {
    /// Reads a table with the default options.
    pub fn parse(csv: impl AsRef<[u8]>) -> Result<Self, Error> {
        Self::parse_with(csv, TableOptions::default(), &|| false)
    }

    /// Reads a table, and gives up when `stop` returns true.
    pub fn parse_with(
        csv: impl AsRef<[u8]>,
        options: TableOptions,
        stop: &dyn Fn() -> bool,
    ) -> Result<Self, Error> {
        let bytes = csv.as_ref();
        let table = if bytes.starts_with(ZIP_ARCHIVE) {
            let text = sheet_as_csv(bytes, options.sheet.as_deref(), stop)?;
            layout::read(&text, b",", options, stop)?
        } else {
            let text = decode(bytes, options.encoding.as_deref())?;
            layout::read(&text, &layout::SEPARATORS, options, stop)?
        };
        if header::is_of_history(table.names()) { history::pivot(&table, stop) } else { Ok(table) }
    }

    /// How many rows there are, without the header.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The line in the file of each row, from 1.
    pub fn lines(&self) -> &[u64] {
        &self.lines
    }

    /// The names of the columns.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(|cells| cells.name.as_str())
    }

    fn cells(&self, name: &str) -> Result<&Cells, Error> {
        Ok(&self.columns[position(self.names(), name)?])
    }

    fn fault(&self, cells: &Cells, row: usize, problem: impl Into<String>) -> Error {
        Error::Cell {
            row: self.lines[row],
            column: cells.name.clone(),
            cell: cells.get(row).chars().take(60).collect(),
            problem: problem.into(),
        }
    }
}

#[cfg(not(feature = "xlsx"))]
fn sheet_as_csv(_: &[u8], _: Option<&str>, _: &dyn Fn() -> bool) -> Result<String, Error> {
    Err(Error::Table(
        "a workbook needs the feature \"xlsx\" of autex-pbre; or save it as CSV".into(),
    ))
}

/// The text of one column.
#[derive(Clone, Debug)]
struct Cells {
    name: String,
    /// Whether the header gave it a name.
    is_named: bool,
    text: String,
    /// Where each cell starts in `text`, and where the last one ends.
    offsets: Vec<usize>,
}

impl Cells {
    fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), is_named: true, text: String::new(), offsets: vec![0] }
    }

    fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.offsets.push(self.text.len());
    }

    fn get(&self, row: usize) -> &str {
        &self.text[self.offsets[row]..self.offsets[row + 1]]
    }

    fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.offsets.windows(2).map(|ends| &self.text[ends[0]..ends[1]])
    }
}

/// Whether a cell says that it has no value.
fn is_missing(cell: &str) -> bool {
    const MARKS: [&str; 8] = ["", "?", "NA", "N/A", "#N/A", "<NA>", "NaN", "null"];
    MARKS.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// Whether a cell has no number or time. Among text, these words may well be categories.
fn is_unmeasured(cell: &str) -> bool {
    const MARKS: [&str; 8] =
        ["unavailable", "unknown", "None", "NaT", "-", "\u{2013}", "\u{2014}", "."];
    is_missing(cell) || MARKS.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// The text of a file in the encoding of its byte-order mark, or else of `label`, or else in UTF-8.
pub(crate) fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Result<Cow<'a, str>, Error> {
    let encoding = label.map_or(Ok(UTF_8), |label| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            Error::Invalid(format!("the encoding {label:?} is unknown; name one like windows-1252"))
        })
    })?;
    let (text, encoding, is_malformed) = encoding.decode(bytes);
    if !is_malformed && !text.contains('\0') {
        return Ok(text);
    }
    let line = text.split(['\u{fffd}', '\0']).next().unwrap_or_default().matches('\n').count() + 1;
    Err(Error::Table(format!(
        "line {line} is not {} text; name its encoding, as in `encoding=windows-1252`, or save the \
         file as CSV in UTF-8 or as .xlsx",
        encoding.name()
    )))
}

//! Finds the separator and the header, and splits a file into cells.

use csv::{Reader, ReaderBuilder, StringRecord};
use rustc_hash::FxHashSet;

use super::numbers::looks_like_number;
use super::{Table, TableOptions, header};
use crate::Error;

/// In order of preference: a table with decimal commas also splits evenly at its commas.
pub(super) const SEPARATORS: [u8; 4] = *b"\t;|,";
/// How many rows the layout is judged by.
const SAMPLE: usize = 200;

pub(super) fn read(
    text: &str,
    separators: &[u8],
    options: TableOptions,
    stop: &dyn Fn() -> bool,
) -> Result<Table, Error> {
    let layouts = separators.iter().filter_map(|&separator| Layout::of(text, separator));
    let Layout { separator, header, .. } = layouts
        .min_by_key(|layout| {
            let Layout { header, fits_next_row, .. } = layout;
            (header.len() == 1, layout.has_numbers(), !fits_next_row, start(header))
        })
        .ok_or_else(|| Error::Table("the table is empty".into()))?;
    let mut lines = Lines { text, byte: 0, line: 1 };
    let (header_line, fewest) = (lines.of(&header), fewest_cells(&header));
    let mut columns = header::columns(cells(&header), header_line)?;

    let (mut reader, mut record, mut rows) = (reader(text, separator), StringRecord::new(), vec![]);
    while reader.read_record(&mut record).map_err(|error| Error::Table(error.to_string()))? {
        let is_header = cells(&record).eq(cells(&header));
        if start(&record) <= start(&header) || is_header || cells(&record).all(str::is_empty) {
            continue;
        }
        let line = lines.of(&record);
        if width(&record) > header.len() || record.len() < fewest {
            return Err(Error::Table(format!(
                "row {line} has {} cells, but the header has {}; mend or delete the row, and put \
                 quotes around a cell that contains {:?}",
                record.len(),
                header.len(),
                char::from(separator)
            )));
        }
        let padded = cells(&record).chain(std::iter::repeat(""));
        columns.iter_mut().zip(padded).for_each(|(column, cell)| column.push(cell));
        rows.push(line);
        if rows.len() % 4096 == 0 && stop() {
            return Err(Error::Stopped);
        }
    }
    columns.retain(|column| column.is_named || !column.text.is_empty());
    header::check(&columns, header_line)?;
    Ok(Table { columns, lines: rows, separator, history: None, options })
}

/// How a file reads with one separator.
struct Layout {
    separator: u8,
    header: StringRecord,
    /// A title with a comma in it looks like a header, but for the row below it.
    fits_next_row: bool,
}

impl Layout {
    /// The header is the first row as full as the rows below it. A title is shorter or emptier.
    fn of(text: &str, separator: u8) -> Option<Self> {
        let records = reader(text, separator).into_records().map_while(Result::ok);
        let sample: Vec<_> = records.filter(|record| filled(record) > 0).take(SAMPLE).collect();
        let count = |length| sample.iter().filter(|record| record.len() == length).count();
        let usual = sample.iter().map(StringRecord::len).max_by_key(|&n| (count(n), n))?;
        let fullest = sample.iter().filter(|record| record.len() == usual).map(filled).max()?;
        let is_header = |record: &&StringRecord| {
            // A data frame's index has no name, and a stray column may have none.
            let lacks_index = record.len() > 1 && record[0].trim().is_empty();
            let names = filled(record) + usize::from(lacks_index);
            let is_wordy = !cells(record).any(|cell| cell.starts_with(|c: char| c.is_numeric()));
            names >= fullest || is_wordy && names > 2 && 3 * names > 2 * fullest
        };
        let of_history = sample.iter().position(|record| header::is_of_history(cells(record)));
        let place = of_history.or_else(|| sample.iter().position(|record| is_header(&record)))?;
        let mut lacking = place.saturating_sub(1)..=place;
        if let Some(place) = lacking.find(|&place| lacks_row_names(&sample[place..], text)) {
            let mut header = StringRecord::from_iter([""].into_iter().chain(&sample[place]));
            header.set_position(sample[place].position().cloned());
            return Some(Self { separator, header, fits_next_row: true });
        }
        let header = sample[place].clone();
        let fits_next_row = sample
            .get(place + 1)
            .is_none_or(|next| width(next) <= header.len() && next.len() >= fewest_cells(&header));
        Some(Self { separator, header, fits_next_row })
    }

    fn has_numbers(&self) -> bool {
        cells(&self.header).any(looks_like_number)
    }
}

/// Whether the first of `records` is a header as R's `write.table` writes it, with no cell above the
/// rows' names. Those all differ, and are in quotes like the header or else count from 1.
fn lacks_row_names(records: &[StringRecord], text: &str) -> bool {
    let [header, rows @ ..] = records else { return false };
    let is_quoted = |record: &StringRecord| {
        text.as_bytes()[start(record)..].trim_ascii_start().starts_with(b"\"")
    };
    let names = || rows.iter().map(|row| &row[0]);
    let are_counted = || names().zip(1..).all(|(name, number)| name.parse() == Ok(number));
    rows.len() > 1
        && rows.iter().all(|row| row.len() == header.len() + 1 && !row[0].is_empty())
        && rows.iter().map(width).max() == Some(width(header) + 1)
        && FxHashSet::from_iter(names()).len() == rows.len()
        && (records.iter().all(is_quoted) || are_counted())
        // The first row of a table with row names is data, and that below a title is a header.
        && (cells(&rows[0]).any(looks_like_number) || !rows.iter().flat_map(cells).any(looks_like_number) && header.len() > 1)
}

fn reader(text: &str, separator: u8) -> Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes())
}

fn cells(record: &StringRecord) -> impl Iterator<Item = &str> + Clone {
    record.iter().map(str::trim)
}

fn filled(record: &StringRecord) -> usize {
    cells(record).filter(|cell| !cell.is_empty()).count()
}

/// The cells up to the last that is filled.
fn width(record: &StringRecord) -> usize {
    record.len() - record.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}

/// How many cells a row needs. A history's row ends with its entity's last attribute.
fn fewest_cells(header: &StringRecord) -> usize {
    let is_enough = |&count: &usize| header::is_of_history(cells(header).take(count));
    match is_enough(&header.len()) {
        true => (1..header.len()).find(is_enough).unwrap_or(header.len()),
        false => width(header),
    }
}

fn start(record: &StringRecord) -> usize {
    record.position().map_or(0, |position| position.byte() as usize)
}

/// Counts lines as an editor does; the reader's own count leaves out the empty lines before a row.
struct Lines<'a> {
    text: &'a str,
    byte: usize,
    line: u64,
}

impl Lines<'_> {
    /// The line of `record`, which comes after those asked about before.
    fn of(&mut self, record: &StringRecord) -> u64 {
        let bytes = self.text.as_bytes();
        let breaks = bytes[start(record)..].iter().take_while(|b| matches!(b, b'\r' | b'\n'));
        let first = start(record) + breaks.count();
        let count = |end| memchr::memchr_iter(end, &bytes[self.byte..first]).count();
        self.line += count(b'\n').max(count(b'\r')) as u64;
        self.byte = first;
        self.line
    }
}

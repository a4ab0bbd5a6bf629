//! A sheet of an `.xlsx` workbook.

use std::io::Cursor;

use calamine::{
    DataRef, ExcelDateTime, ExcelDateTimeType, Reader, SheetType, SheetVisible, Style, Xlsx,
    XlsxError,
};

use super::merged;
use crate::Error;
use crate::column::position;
use crate::feature::{rounded, spell};

/// A sheet is compressed, and may unfold to any size.
const MAX_BYTES: usize = 1 << 30;
/// Those of Excel.
const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: u32 = 1 << 14;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// The sheet `name`, or else the first that is shown and is more than a title, as CSV with a line for each row.
pub(super) fn sheet_as_csv(
    bytes: &[u8],
    name: Option<&str>,
    stop: &dyn Fn() -> bool,
) -> Result<String, Error> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().to_vec();
    if let Some(name) = name {
        let names = || sheets.iter().map(|sheet| sheet.name.as_str());
        let place = position(names(), name).map_err(|_| {
            let names = Vec::from_iter(names());
            Error::Table(format!("there is no sheet {name:?}; the sheets are {names:?}"))
        })?;
        return as_csv(&mut workbook, &sheets[place].name, stop);
    }
    let shown = sheets
        .iter()
        .filter(|it| it.typ == SheetType::WorkSheet && it.visible == SheetVisible::Visible);
    let mut texts = shown.map(|sheet| as_csv(&mut workbook, &sheet.name, stop));
    let first = texts.next().unwrap_or(Ok(String::new()))?;
    if is_table(&first) {
        return Ok(first);
    }
    texts.find(|text| !text.as_ref().is_ok_and(|text| !is_table(text))).unwrap_or(Ok(first))
}

/// Whether it has two rows of two cells.
fn is_table(csv: &str) -> bool {
    let is_wide = |line: &&str| line.split(',').filter(|cell| !cell.is_empty()).nth(1).is_some();
    csv.lines().filter(is_wide).nth(1).is_some()
}

fn as_csv(
    workbook: &mut Workbook<'_>,
    sheet: &str,
    stop: &dyn Fn() -> bool,
) -> Result<String, Error> {
    let is_1904 = workbook.has_1904_epoch();
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let (mut cells, mut bytes) = (Vec::new(), 0);
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(unreadable)? {
        let text = text(cell.get_value(), reader.styles().get(style), is_1904);
        bytes += size(&text);
        if bytes > MAX_BYTES {
            return Err(too_large());
        } else if !text.is_empty() {
            cells.push((cell.get_position(), text));
        }
        if cells.len() % 4096 == 0 && stop() {
            return Err(Error::Stopped);
        }
    }
    drop(reader);
    cells.sort_by_key(|(position, _)| *position);
    let ranges = workbook.merge_cells_by_sheet_name(sheet).map_err(unreadable)?;
    if !ranges.is_empty() {
        cells = merged::fill(cells, &ranges, MAX_BYTES - bytes, size).ok_or_else(too_large)?;
    }
    let Some(&((last_row, _), _)) = cells.last() else { return Ok(String::new()) };
    let last_column = cells.iter().map(|((_, column), _)| *column).max().unwrap_or(0);
    let width = last_column as usize + 1;
    if last_row >= MAX_ROWS || last_column >= MAX_COLUMNS || width * last_row as usize > MAX_BYTES {
        return Err(too_large());
    }

    let (mut writer, mut rest) = (csv::Writer::from_writer(Vec::new()), &cells[..]);
    for row in 0..=last_row {
        let mut record = vec![""; width];
        while let [((own_row, column), text), later @ ..] = rest
            && *own_row == row
        {
            (record[*column as usize], rest) = (text, later);
        }
        writer.write_record(record).map_err(|error| Error::Table(error.to_string()))?;
    }
    Ok(String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned())
}

/// The bytes that a cell takes in memory.
fn size(text: &str) -> usize {
    text.len() + size_of::<merged::Cell>()
}

/// A cell as it would be typed, so that a sheet and the CSV file saved from it read alike.
fn text(value: &DataRef<'_>, style: Option<&Style>, is_1904: bool) -> String {
    let format = style.and_then(|style| style.number_format.as_ref());
    let format = format.map_or("", |format| &format.format_code);
    // What a format has in quotes or after a backslash is only shown.
    let codes = format.split('"').step_by(2).collect::<String>().replace("\\%", "").to_lowercase();
    // A spreadsheet keeps 15 digits, and shows 0.1 + 0.2 as 0.3.
    let number = |it: f64| spell(rounded(it, (it.abs().log10().floor() as i32).saturating_sub(14)));
    match value {
        DataRef::Float(share) if codes.contains('%') => number(100.0 * share) + "%",
        DataRef::Float(value) => number(*value),
        DataRef::Int(value) => value.to_string(),
        DataRef::Bool(value) => value.to_string().to_uppercase(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::DateTime(moment) => time(moment, &codes, is_1904),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

/// As much of a moment as its format's `codes` show. A duration is in hours.
fn time(moment: &ExcelDateTime, codes: &str, is_1904: bool) -> String {
    // Adding an hour to the cell above leaves 18:00 a hair early after some rows, which the sheet
    // hides by rounding to what it shows.
    let shows_fractions = codes.contains("s.0");
    let ticks_per_day = 86_400.0 * if shows_fractions { 1000.0 } else { 1.0 };
    let days = (moment.as_f64() * ticks_per_day).round() / ticks_per_day;
    if moment.is_duration() {
        return spell(rounded(24.0 * days, -9));
    }
    let moment = ExcelDateTime::new(days, ExcelDateTimeType::DateTime, is_1904);
    let (year, month, day, hour, minute, second, millisecond) = moment.to_ymd_hms_milli();
    let fraction = if shows_fractions { format!(".{millisecond:03}") } else { String::new() };
    let time = format!("{hour:02}:{minute:02}:{second:02}{fraction}");
    match (codes.contains('y'), codes.contains('d'), codes.contains('h')) {
        _ if moment.as_f64() < 1.0 => time,
        (true, false, false) if codes.contains('m') && day == 1 => format!("{year}-{month:02}"),
        (.., false) if moment.as_f64().fract() == 0.0 => format!("{year}-{month:02}-{day:02}"),
        _ => format!("{year}-{month:02}-{day:02} {time}"),
    }
}

fn too_large() -> Error {
    Error::Table(
        "the sheet unfolds to over 1 GiB; save it as CSV, or keep a sample of its rows".into(),
    )
}

fn unreadable(error: XlsxError) -> Error {
    Error::Table(format!(
        "it is an archive, but no .xlsx workbook ({error}); save the table as .xlsx or CSV"
    ))
}

//! The row with the columns' names.

use rustc_hash::FxHashSet;

use super::numbers::looks_like_number;
use super::stamps::looks_like_time;
use super::{Cells, is_unmeasured};
use crate::Error;

/// The columns that every history export of Home Assistant's has.
pub(super) const OF_HISTORY: [&str; 3] = ["entity_id", "state", "last_changed"];
const MAX_COLUMNS: usize = 10_000;

pub(super) fn is_of_history<'a>(names: impl Iterator<Item = &'a str> + Clone) -> bool {
    OF_HISTORY.iter().all(|needed| names.clone().any(|name| name.eq_ignore_ascii_case(needed)))
}

/// An empty column for each of the `names` in this `line`.
pub(super) fn columns<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    line: u64,
) -> Result<Vec<Cells>, Error> {
    let mut given = names.clone().filter(|name| !name.is_empty());
    let (mut seen, count) = (FxHashSet::default(), names.clone().count());
    let problem = if count > MAX_COLUMNS {
        format!("has {count} columns, and the limit is {MAX_COLUMNS}")
    } else if given.clone().all(looks_like_number) && !counts_from_zero(given.clone()) {
        return Err(missing(line));
    } else if let Some(twin) = given.find(|name| !seen.insert(*name))
        // A thermostat and a water heater each add a column `temperature`.
        && !is_of_history(names.clone())
    {
        format!("should be the header, but has {twin:?} twice; give each column its own name")
    } else {
        let column = |(name, number): (&str, usize)| match name {
            "" => Cells { is_named: false, ..Cells::new(format!("column {number}")) },
            name => Cells::new(name),
        };
        return Ok(names.zip(1..).map(column).collect());
    };
    Err(Error::Table(format!("row {line} {problem}")))
}

/// Fails if the names of `columns`, in this `line`, are like the cells below them: some are, and
/// none is unlike them.
pub(super) fn check(columns: &[Cells], line: u64) -> Result<(), Error> {
    const SAMPLE: usize = 1000;
    let is_measure = |cell: &str| looks_like_number(cell) || looks_like_time(cell);
    let is_alike = |column: &Cells| {
        let sample = || column.iter().filter(|cell| !is_unmeasured(cell)).take(SAMPLE);
        let count = sample().count();
        if count == 0 || is_unmeasured(&column.name) {
            None
        } else if 2 * sample().filter(|cell| is_measure(cell)).count() > count {
            Some(is_measure(&column.name))
        } else if column.iter().any(|cell| cell == column.name) {
            Some(true)
        } else {
            // Among texts that seldom repeat, a new one says nothing.
            (2 * FxHashSet::from_iter(sample()).len() <= count + 1).then_some(false)
        }
    };
    let named = || columns.iter().filter(|column| column.is_named);
    let mut verdicts = named().filter_map(is_alike);
    let is_data = verdicts.next() == Some(true) && verdicts.all(|is_alike| is_alike);
    let numbers = named().map(|column| column.name.as_str());
    if is_data && !counts_from_zero(numbers) { Err(missing(line)) } else { Ok(()) }
}

/// A data frame without names numbers its columns so.
fn counts_from_zero<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    names.enumerate().all(|(place, name)| name == place.to_string())
}

fn missing(line: u64) -> Error {
    Error::Table(format!(
        "row {line} holds data where the header should be; add a row with the columns' names"
    ))
}

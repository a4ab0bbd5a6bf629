//! Timestamps, in the ways that people write them.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};

use super::serial_time::unix_moment;
use super::{Cells, Table, is_unmeasured};
use crate::Error;

/// The ways to write a date, besides ISO 8601. A column must fit exactly one.
const DATES: [&str; 16] = [
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d-%b-%Y",
    "%d.%m.%y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%d-%m-%y",
    "%d-%b-%y",
];
/// Rare ways, which most dates with a short year at their end fit too.
const SHORT_YEAR_FIRST: [&str; 2] = ["%y/%m/%d", "%y-%m-%d"];
const MONTHS: [&str; 7] = ["%Y-%m", "%Y/%m", "%m/%Y", "%b %Y", "%B %Y", "%b-%Y", "%b-%y"];
const TIMES: [&str; 4] = ["%H:%M", "%H:%M:%S%.f", "%I:%M %p", "%I:%M:%S %p"];

/// A timestamp as written. It has a date, a time or both.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Stamp {
    pub(super) date: Option<Date>,
    pub(super) time: Option<Time>,
    pub(super) offset: Option<Offset>,
    /// Whether it names a whole month, of which `date` is the first day.
    pub(super) is_month: bool,
}

impl Stamp {
    fn parse(cell: &str, date_format: Option<&str>) -> Option<Self> {
        let time = |text| TIMES.iter().find_map(|f| strtime::parse(f, text).ok()?.to_time().ok());
        let Some(format) = date_format else {
            let Ok(pieces) = Pieces::parse(cell) else {
                return Some(Self { time: Some(time(cell)?), ..Self::default() });
            };
            let (date, offset) = (Some(pieces.date()), pieces.to_numeric_offset());
            return Some(Self { date, time: pieces.time(), offset, is_month: false });
        };
        if !format.contains("%d") {
            let parts = strtime::parse(format, cell).ok()?;
            let date = Date::new(parts.year()?, parts.month()?, 1).ok()?;
            // Other pairs of numbers, such as 1000-5, are ranges or codes.
            let is_month = (1800..2200).contains(&date.year());
            return is_month.then_some(Self { date: Some(date), is_month, ..Self::default() });
        }
        let before_time = cell.find(':').and_then(|colon| cell[..colon].rfind(' '));
        let (date, rest) = cell.split_at(before_time.unwrap_or(cell.len()));
        let date = date.trim_end_matches([' ', ',']);
        // 1.2.10 is a version, and in 1/2/3 nothing is a year.
        let is_short = match format {
            "%d.%m.%y" => date.len() < 8 && rest.is_empty(),
            _ if format.starts_with("%y") => date.len() < 8,
            _ => format.ends_with("%y") && date.rsplit(['/', '-']).next()?.len() < 2,
        };
        let date = Date::strptime(format, date).ok().filter(|it| it.year() >= 1000 && !is_short)?;
        let time = if rest.is_empty() { None } else { Some(time(rest.trim())?) };
        Some(Self { date: Some(date), time, ..Self::default() })
    }

    /// The stamp of so many milliseconds later.
    pub(super) fn later(self, milliseconds: i64) -> Option<Self> {
        let later = self.written().checked_add(SignedDuration::from_millis(milliseconds)).ok()?;
        Some(Self { date: Some(later.date()), time: Some(later.time()), ..self })
    }

    fn written(self) -> DateTime {
        self.date.unwrap_or(Date::ZERO).to_datetime(self.time.unwrap_or(Time::MIN))
    }

    /// Milliseconds from a fixed moment, to put stamps in order; none for a time without a date.
    pub(super) fn instant(self) -> Option<i64> {
        self.date?;
        let offset = self.offset.unwrap_or(Offset::UTC);
        Some(offset.to_timestamp(self.written()).ok()?.as_millisecond())
    }

    pub(super) fn local(self, zone: Option<&TimeZone>) -> DateTime {
        let moved = || Some(zone?.to_datetime(self.offset?.to_timestamp(self.written()).ok()?));
        moved().unwrap_or_else(|| self.written())
    }
}

/// Whether a cell has the shape of a date or a time of day, valid or not.
pub(super) fn looks_like_time(cell: &str) -> bool {
    let first = cell.split([' ', 'T']).next().unwrap_or_default();
    let is_digits = |part: &str| (1..=4).contains(&part.len()) && part.parse::<u16>().is_ok();
    let is_date = |mark| first.split(mark).count() == 3 && first.split(mark).all(is_digits);
    let is_clock = first.contains(':') && Stamp::parse(cell, None).is_some();
    let fits = |format: &&str| Stamp::parse(cell, Some(format)).is_some();
    ['-', '/', '.'].into_iter().any(is_date) || is_clock || DATES.iter().chain(&MONTHS).any(fits)
}

impl Table {
    /// The timestamps of a column, with `None` where one is missing.
    pub(super) fn stamps(&self, cells: &Cells) -> Result<Vec<Option<Stamp>>, Error> {
        if let Some(stamps) = self.unix_stamps(cells) {
            return Ok(stamps);
        }
        let read = |format| -> Result<Vec<_>, usize> {
            let stamp = |(row, cell): (usize, &str)| match Stamp::parse(cell, format) {
                None if !is_unmeasured(cell) => Err(row),
                stamp => Ok(stamp),
            };
            cells.iter().enumerate().map(stamp).collect()
        };
        let mut furthest = match read(None) {
            Ok(stamps) => return Ok(stamps),
            Err(row) => row,
        };
        let mut note = |row: &usize| furthest = furthest.max(*row);
        let mut readings_by = |formats: &[&'static str]| -> Vec<_> {
            formats.iter().filter_map(|&it| read(Some(it)).inspect_err(&mut note).ok()).collect()
        };
        // The order of the formats puts those side by side that can agree, as on the month of May.
        let mut readings = readings_by(&[&DATES[..], &MONTHS].concat());
        // Read wrongly, a log's days become years.
        let shortest = readings.iter().map(|stamps| span(stamps)).min().unwrap_or(i64::MAX);
        readings
            .extend(readings_by(&SHORT_YEAR_FIRST).into_iter().filter(|it| span(it) < shortest));
        readings.dedup();
        let problem = match readings.len() {
            1 => return Ok(readings.remove(0)),
            0 => "is not a date or time that can be read",
            _ => "may have the day or the month or the year first",
        };
        let way_out = "write it as 2026-01-31 18:30, or pass the column to `text` or `ignore`";
        Err(self.fault(cells, furthest, format!("{problem}; {way_out}")))
    }

    /// The same for a column of Unix times.
    fn unix_stamps(&self, cells: &Cells) -> Option<Vec<Option<Stamp>>> {
        let stamp = |number: f64| {
            let moment = Offset::UTC.to_datetime(unix_moment(number)?);
            Some(Stamp {
                date: Some(moment.date()),
                time: Some(moment.time()),
                offset: Some(Offset::UTC),
                is_month: false,
            })
        };
        let read = |number: f64| if number.is_nan() { Some(None) } else { stamp(number).map(Some) };
        self.numbers(cells).ok()?.into_iter().map(read).collect()
    }
}

/// The milliseconds from the earliest of `stamps` to the latest.
fn span(stamps: &[Option<Stamp>]) -> i64 {
    let instants = || stamps.iter().filter_map(|stamp| (*stamp)?.instant());
    instants().max().unwrap_or(0) - instants().min().unwrap_or(0)
}

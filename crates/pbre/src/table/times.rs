//! Timestamps, and the hour and the weekday that they give.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};

use super::{Cells, Table, is_unmeasured};
use crate::{Clock, Column, Error, Feature, Kind};

pub(crate) const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// The ways to write a date, besides ISO 8601. A column must fit exactly one.
const DATES: [&str; 7] =
    ["%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y"];
const TIMES: [&str; 4] = ["%H:%M", "%H:%M:%S%.f", "%I:%M %p", "%I:%M:%S %p"];

/// A timestamp as written. It has a date, a time or both.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    date: Option<Date>,
    time: Option<Time>,
    offset: Option<Offset>,
}

impl Stamp {
    fn parse(cell: &str, date_format: Option<&str>) -> Option<Self> {
        let time = |text| TIMES.iter().find_map(|f| strtime::parse(f, text).ok()?.to_time().ok());
        let Some(format) = date_format else {
            let Ok(pieces) = Pieces::parse(cell) else {
                return Some(Self { date: None, time: Some(time(cell)?), offset: None });
            };
            let offset = pieces.to_numeric_offset();
            return Some(Self { date: Some(pieces.date()), time: pieces.time(), offset });
        };
        let (date, rest) = cell.split_once(' ').unwrap_or((cell, ""));
        let date = Date::strptime(format, date).ok().filter(|date| date.year() >= 1000)?;
        let time = if rest.is_empty() { None } else { Some(time(rest.trim())?) };
        Some(Self { date: Some(date), time, offset: None })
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

    fn local(self, zone: Option<&TimeZone>) -> DateTime {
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
    ['-', '/', '.'].into_iter().any(is_date)
        || is_clock
        || Stamp::parse(cell, Some(DATES[6])).is_some()
}

impl Table {
    /// The timestamps of a column, with `None` where one is missing.
    pub(super) fn stamps(&self, cells: &Cells) -> Result<Vec<Option<Stamp>>, Error> {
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
        let mut readings: Vec<_> =
            DATES.iter().filter_map(|&f| read(Some(f)).inspect_err(&mut note).ok()).collect();
        let problem = match readings.len() {
            1 => return Ok(readings.remove(0)),
            0 => "is not a date or time that can be read",
            _ => "may have the day or the month first",
        };
        let way_out = "write it as 2026-01-31 18:30, or pass the column to --text or --ignore";
        Err(self.fault(cells, furthest, format!("{problem}; {way_out}")))
    }

    /// The hour and the weekday of a column, as far as its stamps have them.
    pub(super) fn clock_features(&self, cells: &Cells, stamps: &[Option<Stamp>]) -> Vec<Feature> {
        let stamps = || stamps.iter().flatten();
        let is_utc = stamps().all(|stamp| stamp.offset == Some(Offset::UTC));
        let zone = self.options.time_zone.clone().or_else(|| is_utc.then(|| "UTC".to_owned()));
        let clock = Clock { column: cells.name.clone(), zone };
        let feature = |name: &str, kind| {
            let is_taken = self.names().any(|taken| taken.eq_ignore_ascii_case(name));
            let name = if is_taken { format!("{name} of {}", cells.name) } else { name.into() };
            Feature::new(name, kind)
        };
        let hour =
            stamps().any(|s| s.time.is_some()).then(|| feature("hour", Kind::Hour(clock.clone())));
        let weekday =
            stamps().any(|s| s.date.is_some()).then(|| feature("weekday", Kind::Weekday(clock)));
        hour.into_iter().chain(weekday).collect()
    }
}

/// The hour or the weekday of `stamps`, whichever `feature` is.
pub(super) fn column(
    feature: &Feature,
    clock: &Clock,
    stamps: &[Option<Stamp>],
) -> Result<Column, Error> {
    let zone = clock.zone.as_deref().map(|name| {
        TimeZone::get(name).map_err(|_| {
            Error::Invalid(format!("the time zone {name:?} is unknown; name one like Europe/Paris"))
        })
    });
    let zone = zone.transpose()?;
    let hour = |stamp: Stamp| stamp.time.map(|_| f64::from(stamp.local(zone.as_ref()).hour()));
    let weekday = |stamp: Stamp| {
        let day = |_| stamp.local(zone.as_ref()).weekday().to_monday_zero_offset();
        stamp.date.map(day).map(|day| WEEKDAYS[day as usize])
    };
    let column = if feature.kind.is_text() {
        Column::text("", stamps.iter().map(|stamp| stamp.and_then(weekday).unwrap_or_default()))
    } else {
        Column::numbers("", stamps.iter().map(|stamp| stamp.and_then(hour).unwrap_or(f64::NAN)))
    };
    Ok(Column { feature: feature.clone(), ..column })
}

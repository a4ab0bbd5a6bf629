//! The features that a column of timestamps gives.

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};

use super::Table;
use super::stamps::Stamp;
use crate::feature::{MONTHS, WEEKDAYS};
use crate::{Clock, Column, Error, Feature, Kind};

impl Table {
    /// The features of the column `name`, as far as its `stamps` have them.
    pub(super) fn clock_features(&self, name: &str, stamps: &[Option<Stamp>]) -> Vec<Feature> {
        let stamps = || stamps.iter().flatten();
        let is_utc = stamps().all(|stamp| stamp.offset == Some(Offset::UTC));
        let zone = self.options.time_zone.clone().or_else(|| is_utc.then(|| "UTC".to_owned()));
        let clock = || Clock { column: name.to_owned(), zone: zone.clone() };
        let feature = |own: &str, kind| {
            let is_taken = self.names().any(|taken| taken.eq_ignore_ascii_case(own));
            Feature::new(if is_taken { format!("{own} of {name}") } else { own.into() }, kind)
        };
        if stamps().all(|stamp| stamp.is_month) {
            let season = feature("month of the year", Kind::MonthName(clock()));
            return vec![Feature::new(name, Kind::Month(clock())), season];
        }
        let time =
            stamps().any(|it| it.time.is_some()).then(|| feature("hour", Kind::TimeOfDay(clock())));
        let day = stamps()
            .any(|it| it.date.is_some())
            .then(|| feature("weekday", Kind::Weekday(clock())));
        time.into_iter().chain(day).collect()
    }
}

/// The part of `stamps` that `feature` is.
pub(super) fn column(feature: &Feature, stamps: &[Option<Stamp>]) -> Result<Column, Error> {
    let zone = feature.kind.clock().and_then(|clock| clock.zone.as_deref()).map(|name| {
        TimeZone::get(name).map_err(|_| {
            Error::Invalid(format!("the time zone {name:?} is unknown; name one like Europe/Paris"))
        })
    });
    let zone = zone.transpose()?;
    let has_it = |stamp: &Stamp| match feature.kind {
        Kind::TimeOfDay(_) | Kind::Hour(_) => stamp.time.is_some(),
        Kind::Weekday(_) => stamp.date.is_some() && !stamp.is_month,
        _ => stamp.date.is_some(),
    };
    let moments = stamps.iter().map(|stamp| stamp.filter(has_it).map(|it| it.local(zone.as_ref())));
    let numbers = |of: fn(DateTime) -> f64| {
        Column::numbers("", moments.clone().map(|moment| moment.map_or(f64::NAN, of)))
    };
    let names = |of: fn(DateTime) -> &'static str| {
        Column::text("", moments.clone().map(|moment| moment.map_or("", of)))
    };
    let column = match feature.kind {
        Kind::TimeOfDay(_) => {
            numbers(|it| (60.0 * f64::from(it.hour()) + f64::from(it.minute())) / 60.0)
        }
        Kind::Month(_) => {
            numbers(|it| (12.0 * f64::from(it.year()) + f64::from(it.month() - 1)) / 12.0)
        }
        Kind::Weekday(_) => names(|it| WEEKDAYS[it.weekday().to_monday_zero_offset() as usize]),
        Kind::MonthName(_) => names(|it| MONTHS[it.month() as usize - 1]),
        _ => numbers(|it| f64::from(it.hour())),
    };
    Ok(Column { feature: feature.clone(), ..column })
}

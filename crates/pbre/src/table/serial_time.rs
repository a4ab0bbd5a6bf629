//! Times that are written as numbers. A rule on such a number says nothing of any later row.

use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::DateTime;

use crate::Column;

/// The years from 2000 to 2049, in Unix time and in a spreadsheet's days.
const SECONDS: Range<f64> = 946_684_800.0..2_524_608_000.0;
const DAYS: Range<f64> = 36_526.0..54_790.0;
/// Unix time is counted in seconds, milliseconds, microseconds or nanoseconds.
const PER_SECOND: [f64; 4] = [1.0, 1e3, 1e6, 1e9];

const WORDS_FOR_DAYS: [&str; 5] = ["date", "datetime", "day", "time", "timestamp"];
const WORDS_FOR_MOMENTS: [&str; 15] = [
    "at",
    "changed",
    "created",
    "date",
    "datetime",
    "dt",
    "epoch",
    "t",
    "time",
    "timestamp",
    "ts",
    "unix",
    "unixtime",
    "updated",
    "when",
];

/// The moment that `number` is in Unix time, if that is in one of our years.
pub(super) fn unix_moment(number: f64) -> Option<Timestamp> {
    let unit = PER_SECOND.into_iter().find(|unit| SECONDS.contains(&(number / unit)))?;
    Timestamp::from_millisecond((number / unit * 1e3).round() as i64).ok()
}

impl Column {
    /// Whether its numbers are Unix times: they lie from 2000 to 2049 as such, under a name like
    /// `timestamp`, `ts` or `created_at`.
    pub fn is_unix_time(&self) -> bool {
        // 2601311830 is a date and a time run together, though as Unix time it is a moment too.
        let fits = |format| {
            self.present().all(|number| DateTime::strptime(format, number.to_string()).is_ok())
        };
        self.is_named_with(&WORDS_FOR_MOMENTS)
            && self.fits_unix_time()
            && !["%Y%m%d%H", "%y%m%d%H%M"].into_iter().any(fits)
    }

    /// Whether its numbers could be Unix times, and keep to one direction over many rows.
    pub(super) fn runs_like_unix_time(&self) -> bool {
        const FEWEST_ROWS: usize = 25;
        let (least, most) = self.range();
        self.fits_unix_time()
            && self.values.len() >= FEWEST_ROWS
            && least < most
            && (self.present().is_sorted() || self.present().is_sorted_by(|a, b| a >= b))
    }

    /// Whether it is named like dates, and counts days as a spreadsheet does.
    pub(super) fn has_day_numbers(&self) -> bool {
        self.is_named_with(&WORDS_FOR_DAYS) && self.present().all(|day| DAYS.contains(&day))
    }

    fn fits_unix_time(&self) -> bool {
        let (least, most) = self.range();
        let fits = |unit| SECONDS.contains(&(least / unit)) && SECONDS.contains(&(most / unit));
        PER_SECOND.into_iter().any(fits)
    }

    /// Whether one of `words` is in its name, as `time` is in `start_time` and in `startTime`.
    fn is_named_with(&self, words: &[&str]) -> bool {
        let mut spaced = String::new();
        let mut is_after_lowercase = false;
        for letter in self.name().chars() {
            if is_after_lowercase && letter.is_uppercase() {
                spaced.push(' ');
            }
            spaced.extend(letter.to_lowercase());
            is_after_lowercase = letter.is_lowercase();
        }
        spaced.split(|letter: char| !letter.is_alphabetic()).any(|word| words.contains(&word))
    }
}

//! The order of a log's events, by a column of times.

use jiff::Timestamp;
use jiff::civil::{DateTime, Time};

use crate::formats::FormatError;

/// The ways to read a time as a number that rises with it. `01/02/2024` has two.
const READINGS: [fn(&str) -> Option<i128>; 5] = [
    number,
    |text| text.parse().ok().map(Timestamp::as_nanosecond).or_else(|| civil(text.parse().ok()?)),
    |text| written(text, [0, 1, 2]),
    |text| written(text, [2, 1, 0]),
    |text| written(text, [2, 0, 1]),
];
const NANOSECONDS: i128 = 1_000_000_000;

/// The times of a log's rows, under each reading that has fitted so far.
pub(super) struct Clock {
    readings: [Option<Vec<i128>>; READINGS.len()],
    /// The first row that no reading fits, with its text.
    misfit: Option<(usize, String)>,
}

impl Default for Clock {
    fn default() -> Self {
        Self { readings: std::array::from_fn(|_| Some(Vec::new())), misfit: None }
    }
}

impl Clock {
    pub(super) fn push(&mut self, line: usize, text: &str) {
        for (times, read) in self.readings.iter_mut().zip(READINGS) {
            if let Some(known) = times {
                match read(text) {
                    Some(time) => known.push(time),
                    None => *times = None,
                }
            }
        }
        if self.misfit.is_none() && self.readings.iter().all(Option::is_none) {
            self.misfit = Some((line, text.into()));
        }
    }

    /// Sorts each run of rows of the `same_case` by time, and says what the user should know of that.
    pub(super) fn sort(
        self,
        order: &mut Vec<usize>,
        same_case: impl Fn(&usize, &usize) -> bool + Copy,
    ) -> Result<Option<String>, FormatError> {
        if let Some((line, text)) = self.misfit {
            let cause = format!(
                "{text:?} is no time like those above it; write times as 2024-01-31 13:45:00, or \
                 rename their column to keep the order of the rows"
            );
            return Err(FormatError::at(line, cause));
        }
        let sorted = |times: Vec<i128>| {
            let mut sorted = order.clone();
            sorted.chunk_by_mut(same_case).for_each(|case| case.sort_by_key(|&row| times[row]));
            sorted
        };
        let mut orders = Vec::from_iter(self.readings.into_iter().flatten().map(sorted));
        if orders.contains(order) {
            return Ok(None);
        }
        orders.dedup();
        let [sorted] = <[_; 1]>::try_from(orders).map_err(|_| {
            FormatError::new(
                "the order of its events depends on whether a date begins with its day or its \
                 month; write dates as 2024-01-31",
            )
        })?;
        *order = sorted;
        Ok(Some("Some events were not in the order of their times, and were sorted.".into()))
    }
}

/// Floating point would round nanoseconds since 1970.
fn number(text: &str) -> Option<i128> {
    let fraction = || text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
    match text.parse::<i64>() {
        Ok(whole) => Some(i128::from(whole) * NANOSECONDS),
        Err(_) => Some((fraction()? * NANOSECONDS as f64) as i128),
    }
}

fn civil(time: DateTime) -> Option<i128> {
    Some(time.duration_since(DateTime::ZERO).as_nanos())
}

/// A time as spreadsheets write it, where the year, month and day stand at these `places`. Either the
/// date or the time of day may be missing.
fn written(text: &str, places: [usize; 3]) -> Option<i128> {
    let (date, clock) = match text.split_once(' ') {
        Some((first, rest)) if !first.contains(':') => (first, rest.trim()),
        _ if text.contains(':') => ("", text),
        _ => (text, "0:00"),
    };
    let formats = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p"];
    let clock = formats.iter().find_map(|format| Time::strptime(format, clock).ok())?;
    if date.is_empty() {
        return civil(DateTime::ZERO.date().to_datetime(clock));
    }
    let parts: [&str; 3] = Vec::from_iter(date.split(['/', '.', '-'])).try_into().ok()?;
    let [year, month, day] = places.map(|place| parts[place]);
    // Only a year of four digits comes first.
    if (places[0] == 0) != (parts[0].len() == 4) {
        return None;
    }
    let date = jiff::civil::Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?);
    civil(date.ok()?.to_datetime(clock))
}

//! What a condition can speak of.

use serde::{Deserialize, Serialize};

pub(crate) const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
pub(crate) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// Something that a condition can speak of, and how to read it from a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Feature {
    /// Its name in the rules; for numbers and text, also its column's name.
    pub name: String,
    /// What it holds.
    #[serde(flatten)]
    pub kind: Kind,
    /// The texts that the rules were made from, if they were [few](crate::Column::enumeration). A
    /// row with another one gets no conclusion.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub known: Vec<String>,
    /// Whether every row that the rules were made from had a value. A row without one then gets no
    /// conclusion.
    #[serde(default, rename = "required", skip_serializing_if = "std::ops::Not::not")]
    pub is_required: bool,
    /// Whether a text also matches in another letter case, where only one known or named text does.
    #[serde(default, rename = "any_case", skip_serializing_if = "std::ops::Not::not")]
    pub ignores_case: bool,
}

impl Feature {
    pub(crate) fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self { name: name.into(), kind, known: Vec::new(), is_required: false, ignores_case: false }
    }
}

/// What a [`Feature`] holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A number.
    Number,
    /// One of a few names.
    Text,
    /// A timestamp's time of day to the minute, in hours: 18.5 is 18:30.
    TimeOfDay(Clock),
    /// Its hour, a whole number from 0 to 23. Only rules of format version 1 have it.
    Hour(Clock),
    /// Its weekday, by the English name.
    Weekday(Clock),
    /// A month such as `2001-07`, in years: 2001.5.
    Month(Clock),
    /// The English name of such a month.
    MonthName(Clock),
}

/// Where a time comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Clock {
    /// The column of timestamps.
    pub column: String,
    /// The time zone that they are moved to. Without one, they are taken as written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
}

impl Kind {
    /// Whether its values are texts, and not numbers.
    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text | Self::Weekday(_) | Self::MonthName(_))
    }

    /// The column of timestamps that it comes from, if any.
    pub fn clock(&self) -> Option<&Clock> {
        match self {
            Self::Number | Self::Text => None,
            Self::TimeOfDay(clock)
            | Self::Hour(clock)
            | Self::Weekday(clock)
            | Self::Month(clock)
            | Self::MonthName(clock) => Some(clock),
        }
    }

    /// A value as people write it.
    pub(crate) fn spell(&self, value: f64) -> String {
        let parts = |per_whole: f64| {
            let parts = ticks_from(value, per_whole);
            (parts.div_euclid(per_whole as i64), parts.rem_euclid(per_whole as i64))
        };
        match self {
            Self::TimeOfDay(_) => format!("{:02}:{:02}", parts(60.0).0, parts(60.0).1),
            Self::Month(_) => format!("{}-{:02}", parts(12.0).0, parts(12.0).1 + 1),
            _ => spell(value),
        }
    }
}

/// The first whole minute or month that is `value` or later, counted from 0.
pub(crate) fn ticks_from(value: f64, per_whole: f64) -> i64 {
    (value * per_whole - 1e-6).ceil() as i64
}

pub(crate) fn spell(number: f64) -> String {
    let is_moderate = number == 0.0 || (1e-6..1e15).contains(&number.abs());
    if is_moderate { number.to_string() } else { format!("{number:e}") }
}

/// `number`, rounded to a multiple of ten to the `power`.
pub(crate) fn rounded(number: f64, power: i32) -> f64 {
    // Parsing gives the number that prints this short, which a product may miss by a bit.
    let short = format!("{}e{power}", (number / 10_f64.powi(power)).round()).parse().ok();
    short.filter(|short: &f64| short.is_finite()).unwrap_or(number) + 0.0
}

//! A model's inputs, a column each.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Something that a condition can speak of, and how to read it from a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Feature {
    /// Its name in the rules; for numbers and text, also its column's name.
    pub name: String,
    /// What it holds.
    #[serde(flatten)]
    pub kind: Kind,
    /// The texts that the rules were made from, if they were [few](Column::enumeration). A row with
    /// another one gets no conclusion.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub known: Vec<String>,
    /// Whether every row that the rules were made from had a value. A row without one then gets no
    /// conclusion.
    #[serde(default, rename = "required", skip_serializing_if = "std::ops::Not::not")]
    pub is_required: bool,
}

impl Feature {
    pub(crate) fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self { name: name.into(), kind, known: Vec::new(), is_required: false }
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
    /// The hour of a timestamp, a whole number from 0 to 23.
    Hour(Clock),
    /// The weekday of a timestamp, by its English name.
    Weekday(Clock),
}

/// Where a time of day comes from.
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
    pub(crate) fn is_text(&self) -> bool {
        matches!(self, Self::Text | Self::Weekday(_))
    }

    /// The column of timestamps that it comes from, if any.
    pub fn clock(&self) -> Option<&Clock> {
        match self {
            Self::Number | Self::Text => None,
            Self::Hour(clock) | Self::Weekday(clock) => Some(clock),
        }
    }
}

/// One feature's value in every row.
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) feature: Feature,
    pub(crate) values: Vec<f64>,
    pub(crate) categories: Vec<String>,
}

impl Column {
    /// A column of numbers. One that is not finite is missing.
    pub fn numbers(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        // Adding zero turns -0 into 0, so that equal numbers sort together.
        let clean = |value: f64| if value.is_finite() { value + 0.0 } else { f64::NAN };
        Self {
            feature: Feature::new(name, Kind::Number),
            values: values.into_iter().map(clean).collect(),
            categories: Vec::new(),
        }
    }

    /// A column of text. An empty one is missing.
    pub fn text<'a>(name: impl Into<String>, values: impl IntoIterator<Item = &'a str>) -> Self {
        let mut codes = FxHashMap::default();
        let mut code = |text| {
            let next = codes.len();
            *codes.entry(text).or_insert(next) as f64
        };
        let mut values: Vec<f64> = values
            .into_iter()
            .map(|text| if text.is_empty() { f64::NAN } else { code(text) })
            .collect();

        let mut sorted: Vec<_> = codes.into_iter().collect();
        sorted.sort_unstable();
        let mut ranks = vec![0.0; sorted.len()];
        sorted.iter().enumerate().for_each(|(rank, &(_, code))| ranks[code] = rank as f64);
        values.iter_mut().filter(|code| !code.is_nan()).for_each(|c| *c = ranks[*c as usize]);
        Self {
            feature: Feature::new(name, Kind::Text),
            values,
            categories: sorted.into_iter().map(|(text, _)| text.to_owned()).collect(),
        }
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.feature.name
    }

    /// What the column holds.
    pub fn kind(&self) -> &Kind {
        &self.feature.kind
    }

    /// Each row's number, or the place of its text in [`categories`](Self::categories); NaN where
    /// it is missing.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The texts of a text column.
    pub fn categories(&self) -> &[String] {
        &self.categories
    }

    /// The texts that occur, if they are few and repeat as an enumeration's do; else none. Names
    /// and addresses are not, and so stay out of stored rules and reports.
    pub fn enumeration(&self) -> Vec<&str> {
        const MOST: usize = 20;
        const ALWAYS_FEW: usize = 4;
        let mut occurs = vec![false; self.categories.len()];
        if self.is_text() {
            self.present().for_each(|code| occurs[code as usize] = true);
        }
        let texts = self.categories.iter().zip(occurs).filter(|&(_, occurs)| occurs);
        let texts: Vec<_> = texts.map(|(text, _)| text.as_str()).collect();
        let is_few = texts.len() <= (self.present().count() / 3).clamp(ALWAYS_FEW, MOST);
        if is_few { texts } else { Vec::new() }
    }

    /// The place among `columns` of the one named `name`, in any letter case.
    pub fn position<'a>(
        columns: impl Iterator<Item = &'a Self> + Clone,
        name: &str,
    ) -> Result<usize, crate::Error> {
        position(columns.map(Self::name), name)
    }

    pub(crate) fn is_text(&self) -> bool {
        self.feature.kind.is_text()
    }

    /// The values that are not missing.
    pub(crate) fn present(&self) -> impl Iterator<Item = f64> + Clone {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }

    /// The least and the greatest value; without any, infinity and its negative.
    pub(crate) fn range(&self) -> (f64, f64) {
        let nothing = (f64::INFINITY, f64::NEG_INFINITY);
        self.present().fold(nothing, |(least, most), value| (least.min(value), most.max(value)))
    }

    /// The same feature in other rows.
    pub(crate) fn with_values(&self, values: impl IntoIterator<Item = f64>) -> Self {
        Self {
            feature: self.feature.clone(),
            values: values.into_iter().collect(),
            categories: self.categories.clone(),
        }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        self.with_values(rows.iter().map(|&row| self.values[row]))
    }
}

/// Whether `text` is one of Home Assistant's two states for an entity without a value.
pub(crate) fn is_unavailable(text: &str) -> bool {
    ["unavailable", "unknown"].iter().any(|state| text.eq_ignore_ascii_case(state))
}

/// The place of `name` among `names`: as spelled, or else the one match in any letter case.
pub(crate) fn position<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    name: &str,
) -> Result<usize, crate::Error> {
    let folded = name.trim().to_lowercase();
    let mut alike = names.clone().enumerate().filter(|(_, known)| known.to_lowercase() == folded);
    let mut only_alike = || alike.next().filter(|_| alike.next().is_none()).map(|(at, _)| at);
    names.clone().position(|known| known == name).or_else(&mut only_alike).ok_or_else(|| {
        let known = names.clone().map(str::to_owned).collect();
        crate::Error::NoColumn { name: name.to_owned(), known }
    })
}

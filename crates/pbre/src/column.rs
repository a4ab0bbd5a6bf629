//! A model's inputs, a column each.

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use crate::{Feature, Kind};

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

    /// Whether it only names its rows: every value differs, and is a text or, under a name such as
    /// `Id` or `row_no`, a whole number.
    pub fn is_identifier(&self) -> bool {
        const FEWEST_ROWS: usize = 21;
        const LAST_WORDS: [&str; 9] =
            ["id", "idx", "index", "key", "no", "nr", "row", "rownum", "#"];
        let rows = self.values.len();
        if self.is_text() {
            return self.categories.len() == rows && rows >= FEWEST_ROWS;
        }
        let name = self.name().trim_end_matches('.');
        let last_word = name.rsplit([' ', '_', '-', '.']).next().unwrap_or_default().to_lowercase();
        let is_named_so = LAST_WORDS.contains(&&*last_word)
            || name.ends_with("Id")
            || name.starts_with("Unnamed: ");
        let mut seen = FxHashSet::default();
        let is_new = |value: &f64| value.fract() == 0.0 && seen.insert(value.to_bits());
        is_named_so && rows > 1 && self.values.iter().all(is_new)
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

    /// The commonest text's code, or the mean number, of some rows with their weights.
    pub(crate) fn typical(&self, rows: impl Iterator<Item = (usize, f64)>) -> f64 {
        let weighed = rows.map(|(row, weight)| (self.values[row], weight));
        if !self.is_text() {
            let add = |(sum, all), (value, weight)| (sum + weight * value, all + weight);
            let (sum, all) = weighed.fold((0.0, 0.0), add);
            return sum / all;
        }
        let mut tallies = vec![0.0; self.categories.len()];
        weighed.for_each(|(code, weight)| tallies[code as usize] += weight);
        (0..tallies.len()).max_by(|&a, &b| f64::total_cmp(&tallies[a], &tallies[b])).unwrap_or(0)
            as f64
    }

    /// Two of its texts that are [`folded`] alike, or differ only by a full stop at the end.
    pub(crate) fn two_spellings(&self) -> Option<[String; 2]> {
        let mut seen = FxHashMap::default();
        let mut texts = self.categories.iter();
        texts.find_map(|text| {
            Some([seen.insert(folded(text.trim_end_matches('.')), text)?.clone(), text.clone()])
        })
    }

    /// The column with each category under the name at its place in `names`. An empty one is
    /// missing.
    pub(crate) fn renamed<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Self {
        let Self { values: codes, categories, .. } = Self::text("", names);
        let code = |&old: &f64| if old.is_nan() { old } else { codes[old as usize] };
        let values = self.values.iter().map(code).collect();
        Self { feature: self.feature.clone(), values, categories }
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

/// The text without its letter case, and with one form for each letter.
pub(crate) fn folded(text: &str) -> String {
    text.nfkc().collect::<String>().to_lowercase()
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

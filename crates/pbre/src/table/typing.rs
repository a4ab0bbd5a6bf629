//! Tells numbers, times and text apart.

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use super::numbers::looks_like_quantity;
use super::stamps::{Stamp, looks_like_time};
use super::{Cells, Decimal, Table, clock, is_missing, is_unmeasured, units};
use crate::{Column, Error, Feature, Kind};

/// With no more values than this, a mix such as `2`, `3`, `more` is a set of categories.
const MAX_MIXED_CATEGORIES: usize = 12;

/// A column, read as what it seems to be.
pub(super) enum Typed {
    Values(Column),
    /// Text, though most of it is numbers.
    Mixed(Column, Error),
    Times(Vec<Option<Stamp>>),
}

/// A column of decisions.
pub(super) struct Target {
    pub(super) texts: Column,
    /// Each row's number, if the texts are numbers.
    pub(super) numbers: Option<Vec<f64>>,
}

impl Table {
    /// Whether one of `names` means the column `cells`.
    pub(super) fn is_among(&self, cells: &Cells, names: &[String]) -> bool {
        names.iter().any(|name| self.cells(name).is_ok_and(|named| named.name == cells.name))
    }

    pub(super) fn infer(&self, cells: &Cells) -> Result<Typed, Error> {
        if self.is_among(cells, &self.options.text) {
            return Ok(Typed::Values(text(cells)));
        }
        let not_numbers = match self.numbers(cells) {
            Ok(numbers) => return Ok(Typed::Values(Column::numbers(&cells.name, numbers))),
            Err(error) => error,
        };
        let sample: Vec<_> = cells.iter().filter(|cell| !is_unmeasured(cell)).take(1000).collect();
        let mostly =
            |is: fn(&str) -> bool| 2 * sample.iter().filter(|c| is(c)).count() > sample.len();
        let is_varied = FxHashSet::from_iter(&sample).len() > MAX_MIXED_CATEGORIES;
        if mostly(looks_like_time) {
            self.stamps(cells).map(Typed::Times)
        } else if !mostly(looks_like_quantity) {
            Ok(Typed::Values(text(cells)))
        } else if is_varied || sample.iter().all(|cell| super::numbers::looks_like_number(cell)) {
            Err(not_numbers)
        } else {
            Ok(Typed::Mixed(text(cells), not_numbers))
        }
    }

    /// Reads `feature` as what it is known to be, whatever the column looks like. Where only units
    /// or totals stand in the way, it is missing in their rows.
    pub(crate) fn feature(&self, feature: &Feature, targets: &[String]) -> Result<Column, Error> {
        self.feature_in_all_rows(feature).or_else(|error| {
            let targets: Vec<_> = targets.iter().flat_map(|name| self.cells(name)).collect();
            let remarks = self.remarks(&targets);
            if remarks.is_empty() {
                return Err(error);
            }
            let column = self.without(&remarks).feature_in_all_rows(feature)?;
            let mut values = column.values.iter().copied();
            let value = |row| remarks.binary_search(&row).err().and_then(|_| values.next());
            Ok(column.with_values((0..self.rows()).map(value).map(|v| v.unwrap_or(f64::NAN))))
        })
    }

    fn feature_in_all_rows(&self, feature: &Feature) -> Result<Column, Error> {
        let column = match (&feature.kind, feature.kind.clock()) {
            (_, Some(clock)) => clock::column(feature, &self.stamps(self.cells(&clock.column)?)?)?,
            (Kind::Text, _) => as_typed(self.cells(&feature.name)?),
            _ => Column::numbers("", self.numbers(self.cells(&feature.name)?)?),
        };
        Ok(Column { feature: feature.clone(), ..column })
    }

    /// A column of decisions, as they were typed. Only a plain number changes: it gets a decimal
    /// point, and `20.0` is `20` where both occur.
    pub(super) fn target(&self, cells: &Cells, is_quantity: bool) -> Result<Target, Error> {
        let texts = text(cells);
        let numbers = match self.numbers(cells) {
            Ok(numbers) if !self.is_among(cells, &self.options.text) => numbers,
            Err(error) if is_quantity => return Err(error),
            _ => return Ok(Target { texts, numbers: None }),
        };
        // Among a few numbers, `None` may well be a conclusion.
        let is_few = texts.categories.len() <= MAX_MIXED_CATEGORIES && !is_quantity;
        if is_few && texts.categories.iter().any(|text| is_unmeasured(text)) {
            return Ok(Target { texts, numbers: None });
        }
        let mark = self.decimal_mark(cells).unwrap_or(Decimal::Point);
        let standard = |text: &String| match units::split(text) {
            _ if is_unmeasured(text) => String::new(),
            Some(_) => text.clone(),
            None => mark.standard(text).unwrap_or_else(|| text.clone()),
        };
        let standard: Vec<_> = texts.categories.iter().map(standard).collect();
        let mut spellings = FxHashMap::default();
        let spelling = standard.iter().map(|text| {
            let whole = text.split_once('.').filter(|(_, rest)| rest.bytes().all(|b| b == b'0'));
            *spellings.entry(whole.map_or(&**text, |(whole, _)| whole)).or_insert(&**text)
        });
        Ok(Target { texts: texts.renamed(spelling), numbers: Some(numbers) })
    }
}

/// The cells as text. One that occurs with its accents encoded in two ways is one text.
fn text(cells: &Cells) -> Column {
    let column = as_typed(cells);
    if cells.text.is_ascii() {
        return column;
    }
    let mut spellings = FxHashMap::default();
    let texts = column.categories.iter();
    column.renamed(texts.map(|it| *spellings.entry(String::from_iter(it.nfc())).or_insert(&**it)))
}

fn as_typed(cells: &Cells) -> Column {
    Column::text(&cells.name, cells.iter().map(|cell| if is_missing(cell) { "" } else { cell }))
}

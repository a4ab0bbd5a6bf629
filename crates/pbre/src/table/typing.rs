//! Tells numbers, times and text apart.

use rustc_hash::{FxHashMap, FxHashSet};

use super::numbers::looks_like_quantity;
use super::times::{self, Stamp, looks_like_time};
use super::{Cells, Decimal, Table, is_missing, is_unmeasured};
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

impl Table {
    pub(super) fn infer(&self, cells: &Cells) -> Result<Typed, Error> {
        let is_named = |name: &String| self.cells(name).is_ok_and(|named| named.name == cells.name);
        if self.options.text.iter().any(is_named) {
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

    /// Reads `feature` as what it is known to be, whatever the column looks like.
    pub(crate) fn feature(&self, feature: &Feature) -> Result<Column, Error> {
        let column = match &feature.kind {
            Kind::Number => Column::numbers("", self.numbers(self.cells(&feature.name)?)?),
            Kind::Text => text(self.cells(&feature.name)?),
            Kind::Hour(clock) | Kind::Weekday(clock) => {
                times::column(feature, clock, &self.stamps(self.cells(&clock.column)?)?)?
            }
        };
        Ok(Column { feature: feature.clone(), ..column })
    }

    /// A column of decisions, as text. A number has one spelling, its first, with a decimal point.
    pub(super) fn labels(&self, cells: &Cells) -> Column {
        let as_text = text(cells);
        let numbers = self.numbers(cells).ok().filter(|numbers| {
            numbers
                .iter()
                .zip(&as_text.values)
                .all(|(number, code)| number.is_nan() == code.is_nan())
        });
        let Some(numbers) = numbers else { return as_text };
        let mark = self.decimal_mark(cells).unwrap_or(Decimal::Point);
        let mut spellings = FxHashMap::default();
        for (number, cell) in numbers.iter().zip(cells.iter()).filter(|(n, _)| !n.is_nan()) {
            spellings.entry(number.to_bits()).or_insert_with(|| mark.standard(cell));
        }
        let spelling = |number: &f64| spellings.get(&number.to_bits()).and_then(Option::as_deref);
        Column::text(&cells.name, numbers.iter().map(|n| spelling(n).unwrap_or_default()))
    }
}

fn text(cells: &Cells) -> Column {
    Column::text(&cells.name, cells.iter().map(|cell| if is_missing(cell) { "" } else { cell }))
}

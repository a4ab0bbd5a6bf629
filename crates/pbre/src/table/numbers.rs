//! Numbers with a decimal point or a decimal comma.

use super::{Cells, Table, is_unmeasured, units};
use crate::Error;

/// The mark between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl Decimal {
    fn parse(self, cell: &str) -> Option<f64> {
        let bare = units::split(cell).map(|(number, _)| number);
        self.standard(bare.as_deref().unwrap_or(cell))?
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    }

    /// The cell with a point as its mark and no thousands marks, if those stand where they should.
    pub(super) fn standard(self, cell: &str) -> Option<String> {
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let cell = cell.replace('\u{2212}', "-");
        let (whole, fraction) = cell.split_once(mark).map_or((&*cell, None), |(w, f)| (w, Some(f)));
        let mut groups = whole.split([other, ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}']);
        let mut standard = groups.next()?.to_owned();
        let digits = standard.trim_start_matches(['-', '+']);
        let leads = (1..=3).contains(&digits.len()) && !digits.starts_with('0');
        for group in groups {
            (leads && group.len() == 3).then(|| standard.push_str(group))?;
        }
        standard.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
        Some(standard)
    }

    /// The mark that a cell can only be read with.
    fn shown_by(cell: &str) -> Option<Self> {
        match (Self::Point.parse(cell), Self::Comma.parse(cell)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }
}

pub(super) fn looks_like_number(cell: &str) -> bool {
    Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell)).is_some()
}

/// Whether a cell is a number but for a unit or a sign, as in `21 °C` or `<5`.
pub(super) fn looks_like_quantity(cell: &str) -> bool {
    let bare = cell.replace(['(', '<', '>', '\''], "");
    looks_like_number(cell)
        || looks_like_number(bare.trim_end_matches(|c: char| !c.is_ascii_digit()).trim())
}

impl Table {
    /// The numbers of a column, with NaN where one is missing.
    pub(super) fn numbers(&self, cells: &Cells) -> Result<Vec<f64>, Error> {
        let mark = self.decimal_mark(cells);
        let is_plain = mark != Some(Decimal::Comma);
        let mut has_units = false;
        let number = |(row, cell): (usize, &str)| {
            if let Some(number) = cell.parse().ok().filter(|n: &f64| is_plain && n.is_finite()) {
                return Ok(number);
            }
            has_units = has_units || units::split(cell).is_some();
            match (Decimal::Point.parse(cell), Decimal::Comma.parse(cell), mark) {
                (Some(number), _, Some(Decimal::Point))
                | (_, Some(number), Some(Decimal::Comma)) => Ok(number),
                (Some(point), Some(comma), _) if point == comma => Ok(point),
                (Some(point), Some(comma), _) => Err(self.fault(
                    cells,
                    row,
                    format!("may be {point} or {comma}; say which with `decimal=point` or comma"),
                )),
                (None, None, _) if is_unmeasured(cell) => Ok(f64::NAN),
                (None, None, _) => Err(self.fault(
                    cells,
                    row,
                    "is not a plain number; mend it, or pass the column to `text` or `ignore`",
                )),
                _ => Err(self.fault(cells, row, "has another decimal mark than the rest; mend it")),
            }
        };
        let numbers = cells.iter().enumerate().map(number).collect::<Result<Vec<_>, _>>()?;
        if has_units {
            self.check_units(cells, &numbers)?;
        }
        Ok(numbers)
    }

    /// A column has one currency, or only percentages: beside `16%`, `0.2` may be 20%.
    fn check_units(&self, cells: &Cells, numbers: &[f64]) -> Result<(), Error> {
        let unit = |cell| units::split(cell).map(|(_, unit)| unit);
        let usual = cells.iter().find_map(unit).unwrap_or_default();
        let is_odd = |(cell, number): (_, &f64)| match unit(cell) {
            Some(own) => own != usual,
            None => usual == "%" && number.abs() > 0.0,
        };
        match cells.iter().zip(numbers).position(is_odd) {
            Some(row) => {
                Err(self.fault(cells, row, format!("is not in {usual} like others; mend it")))
            }
            None => Ok(()),
        }
    }

    /// The mark that the column's own cells show or, if they can be read either way, that of the
    /// other columns. Failing that, it is the mark that goes with the file's separator.
    pub(super) fn decimal_mark(&self, cells: &Cells) -> Option<Decimal> {
        let shown = |cells: &Cells| {
            let marked = cells.iter().filter(|cell| cell.contains(['.', ',']));
            marked.take(1000).find_map(Decimal::shown_by)
        };
        if !cells.text.contains('.') && !cells.text.contains(',') {
            return Some(Decimal::Point);
        }
        let (usual, unusual) =
            if self.separator == b';' { (Decimal::Comma, '.') } else { (Decimal::Point, ',') };
        let shown = || std::iter::once(cells).chain(&self.columns).find_map(shown);
        self.options.decimal.or_else(shown).or((!cells.text.contains(unusual)).then_some(usual))
    }
}

//! Rows that hold units or totals, and no observation.

use super::numbers::looks_like_number;
use super::{Cells, Table};

/// What spreadsheets and people call a row that sums others up.
const TOTALS: [&str; 14] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "average",
    "mean",
    "summe",
    "gesamt",
    "ergebnis",
    "totaal",
    "totale",
    "somme",
    "suma",
];

impl Table {
    /// In order: a first row of dashes, for columns without a unit; subtotals, which have none of
    /// the `targets`; and the totals at the end.
    pub(super) fn remarks(&self, targets: &[&Cells]) -> Vec<usize> {
        if self.history.is_some() || self.rows() == 0 {
            return Vec::new();
        }
        let filled = |row| self.columns.iter().filter(move |cells| !cells.get(row).is_empty());
        let is_units = |row| row == 0 && filled(row).all(|cells| cells.get(row) == "-");
        let label = |row| {
            let is_target = |cells: &Cells| targets.iter().any(|target| target.name == cells.name);
            let first = filled(row).next();
            let others = filled(row).skip(1).filter(|cells| !is_target(cells));
            first.into_iter().chain(others).find(|cells| !looks_like_number(cells.get(row)))
        };
        let is_subtotal = |row| {
            let is_labelled = |cells: &Cells| cells.get(row).split(' ').any(names_a_total);
            !targets.is_empty()
                && targets.iter().all(|target| target.get(row).is_empty())
                && label(row).is_some_and(is_labelled)
        };
        // A label that other rows have too is a category.
        let is_total = |row| {
            label(row).is_some_and(|cells| {
                let label = cells.get(row);
                names_a_total(label) && cells.iter().filter(|&cell| cell == label).count() == 1
            })
        };
        let last = (1..self.rows()).rfind(|&row| !is_subtotal(row) && !is_total(row)).unwrap_or(0);
        (0..self.rows()).filter(|&row| row > last || is_units(row) || is_subtotal(row)).collect()
    }

    /// The table without the rows `left_out`, which are in order.
    pub(super) fn without(&self, left_out: &[usize]) -> Self {
        let rows = || (0..self.rows()).filter(|row| left_out.binary_search(row).is_err());
        let shorten = |cells: &Cells| {
            let mut kept = Cells { is_named: cells.is_named, ..Cells::new(&cells.name) };
            rows().for_each(|row| kept.push(cells.get(row)));
            kept
        };
        Self {
            columns: self.columns.iter().map(shorten).collect(),
            lines: rows().map(|row| self.lines[row]).collect(),
            separator: self.separator,
            history: None,
            options: self.options.clone(),
        }
    }
}

fn names_a_total(text: &str) -> bool {
    TOTALS.iter().any(|total| text.trim_end_matches(':').eq_ignore_ascii_case(total))
}

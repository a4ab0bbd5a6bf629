//! A table's cells, as Markdown and as CSV.

use anyhow::Result;

use super::markdown;
use crate::tables::{Column, Results, RowResults, Source, Style, Table};

/// The most figures in a line of a table.
const WIDEST: usize = 10;

/// The rows that have results, and the columns that have a figure in any of them.
pub(super) struct Grid<'r> {
    pub(super) table: &'r Table,
    pub(super) rows: Vec<&'r RowResults<'r>>,
    pub(super) columns: Vec<&'r Column>,
}

/// One figure over the repetitions of a row.
pub(super) struct Cell {
    style: Style,
    numbers: Vec<f64>,
    /// An average that leaves out a failed job would flatter the method, so there is none.
    has_failed: bool,
    is_cut_short: bool,
}

impl<'r> Grid<'r> {
    pub(super) fn of(results: &'r Results<'r>) -> Self {
        let rows: Vec<_> = results.rows.iter().filter(|row| !row.trials.is_empty()).collect();
        let is_shown = |column: &&Column| {
            rows.iter()
                .map(|row| Cell::of(row, column))
                .any(|it| it.has_failed || it.value().is_some())
        };
        let columns = results.table.columns.iter().filter(is_shown).collect();
        Self { table: results.table, rows, columns }
    }

    /// As many tables as keep each narrow. The columns of one job stay together.
    pub(super) fn to_markdown(&self) -> String {
        let mut parts: Vec<Vec<&Column>> = Vec::new();
        for group in self.columns.chunk_by(|a, b| a.source == b.source) {
            match parts.last_mut().filter(|part| part.len() + group.len() <= WIDEST) {
                Some(part) => part.extend(group),
                None => parts.push(group.to_vec()),
            }
        }
        Vec::from_iter(parts.iter().map(|columns| self.part(columns))).join("\n")
    }

    fn part(&self, columns: &[&Column]) -> String {
        let mut headings: Vec<String> =
            self.table.labels.iter().map(|&label| label.into()).collect();
        headings.push("runs".into());
        headings.extend(columns.iter().enumerate().map(|(at, column)| {
            let goes_on = at > 0 && columns[at - 1].source == column.source;
            let group = if goes_on {
                String::new()
            } else {
                format!("*{}*: ", self.table.group(column.source))
            };
            group + column.heading
        }));
        let line = |row: &&RowResults<'_>| {
            let mut runs = format!("{} of {}", row.trials.len(), row.row.trials.len());
            if failures(row) > 0 {
                runs += &format!(", {} failed", failures(row));
            }
            let cells = columns.iter().map(|column| Cell::of(row, column).marked_text());
            row.row.labels.iter().cloned().chain([runs]).chain(cells).collect()
        };
        markdown::table([headings].into_iter().chain(self.rows.iter().map(line)))
    }

    /// With shares from 0 to 1, and no rounding.
    pub(super) fn to_csv(&self) -> Result<String> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        let fixed = self.table.labels.iter().chain(&["runs", "planned", "failed", "cut short"]);
        let figures = self
            .columns
            .iter()
            .map(|column| format!("{}: {}", self.table.group(column.source), column.figure));
        csv.write_record(fixed.map(|&heading| heading.to_owned()).chain(figures))?;
        for row in &self.rows {
            let cut = row.trials.iter().filter(|it| it.is_cut_short()).count();
            let counts = [row.trials.len(), row.row.trials.len(), failures(row), cut];
            let figures = self.columns.iter().map(|column| match Cell::of(row, column) {
                Cell { has_failed: true, .. } => "failed".into(),
                cell => cell.value().map(|value| value.to_string()).unwrap_or_default(),
            });
            let labels = row.row.labels.iter().cloned();
            csv.write_record(labels.chain(counts.map(|count| count.to_string())).chain(figures))?;
        }
        Ok(String::from_utf8(csv.into_inner()?)?)
    }
}

fn failures(row: &RowResults<'_>) -> usize {
    row.trials.iter().filter(|trial| trial.has_failed()).count()
}

impl Cell {
    pub(super) fn of(row: &RowResults<'_>, column: &Column) -> Self {
        let trials = || row.trials.iter();
        let records = || trials().map(|trial| (trial, trial.record(column.source)));
        let numbers = trials().map(|trial| trial.number(column.source, column.figure));
        Self {
            style: column.style,
            numbers: numbers.filter(|number| !number.is_nan()).collect(),
            has_failed: records()
                .any(|(trial, record)| record.map_or(trial.has_failed(), |it| it.error.is_some())),
            is_cut_short: column.source != Source::Network
                && records().any(|(_, record)| record.is_some_and(|it| it.cap.is_some())),
        }
    }

    /// The most or the mean, as the style has it.
    pub(super) fn value(&self) -> Option<f64> {
        let numbers = || self.numbers.iter().copied();
        let most = numbers().reduce(f64::max).filter(|_| !self.has_failed)?;
        let mean = numbers().sum::<f64>() / self.numbers.len() as f64;
        Some(if self.style == Style::Most { most } else { mean })
    }

    pub(super) fn marked_text(&self) -> String {
        let count = self.numbers.len();
        let text = match (self.value(), self.style) {
            _ if self.has_failed => "failed".into(),
            (None, _) => "–".into(),
            (Some(share), Style::Percent) => percent(share),
            (Some(share), Style::Tally) if count == 1 => {
                if share == 1.0 { "yes" } else { "no" }.into()
            }
            (Some(share), Style::Tally) => format!("{:.0} of {count}", share * count as f64),
            (Some(mean), Style::Spread) if count > 1 => {
                let squares: f64 = self.numbers.iter().map(|number| (number - mean).powi(2)).sum();
                format!("{} ± {}", rounded(mean), rounded((squares / (count - 1) as f64).sqrt()))
            }
            (Some(value), _) => rounded(value),
        };
        if self.is_cut_short { text + "†" } else { text }
    }
}

/// Never rounded up to 100%.
fn percent(share: f64) -> String {
    match 100.0 * share {
        100.0 => "100%".into(),
        percent @ 99.5.. => format!("{:.2}%", percent.min(99.99)),
        percent => format!("{percent:.1}%"),
    }
}

/// To about three digits, and a whole number as it is.
pub(super) fn rounded(number: f64) -> String {
    let decimals = match number {
        _ if number.fract() == 0.0 => 0,
        100.0.. => 0,
        1.0.. => 1,
        0.1.. => 2,
        _ => 3,
    };
    format!("{number:.decimals$}")
}

//! From a table to the rows that rules are made from.

use std::sync::Arc;

use super::history::{History, arrived};
use super::inputs::Inputs;
use super::spells::{self, Spell};
use super::typing::Target;
use super::{Cells, Table};
use crate::dataset::Timeline;
use crate::decisions::Scale;
use crate::{Column, Dataset, Decisions, Error, Model, Warning};

/// What each column of a [`Table`] is for. Names match in any letter case, and a column that is
/// not named is an input.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Selection<'a> {
    /// The columns that hold the model's decisions.
    pub targets: Vec<String>,
    /// The model itself, which needs rows that lack no value. If there are no targets, it is asked
    /// for the decisions, on the rows in order of time.
    pub model: Option<&'a Model<'a>>,
    /// The columns that hold the right decisions, one for each target.
    pub truth: Vec<String>,
    /// The columns to leave out.
    pub ignore: Vec<String>,
    /// The columns that measure something, whatever they look like: a target of few numbers, or an
    /// input that counts up as row numbers do.
    pub quantities: Vec<String>,
}

impl Selection<'_> {
    /// Takes the decisions from these columns, and makes all others inputs.
    pub fn of_targets(targets: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { targets: targets.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

impl Table {
    /// The inputs and decisions in this table, and what a user should know of how they were read.
    /// A row without a decision is left out.
    pub fn dataset(&self, selection: &Selection<'_>) -> Result<(Dataset, Vec<Warning>), Error> {
        let targets = selection.targets.iter().map(|name| self.cells(name));
        let remarks = self.remarks(&targets.collect::<Result<Vec<_>, _>>()?);
        let warnings = remarks.iter().map(|&row| Warning::NoObservation(self.lines[row])).collect();
        // Remarks go before the columns are read, as "Total" is no time and no number.
        if remarks.is_empty() {
            self.observations(selection, warnings)
        } else {
            self.without(&remarks).observations(selection, warnings)
        }
    }

    /// The rows in order of the timestamps in the column `clock`, or as they are without one.
    pub(crate) fn order(&self, clock: Option<&str>) -> Result<Vec<usize>, Error> {
        let mut rows = Vec::from_iter(0..self.rows());
        if let Some(clock) = clock {
            let stamps = self.stamps(self.cells(clock)?)?;
            rows.sort_by_cached_key(|&row| stamps[row].and_then(|stamp| stamp.instant()));
        }
        Ok(rows)
    }

    /// The dataset of a table that has no remarks.
    fn observations(
        &self,
        selection: &Selection<'_>,
        mut warnings: Vec<Warning>,
    ) -> Result<(Dataset, Vec<Warning>), Error> {
        let find = |names: &[String]| -> Result<Vec<_>, _> {
            names.iter().map(|n| self.cells(n)).collect()
        };
        let (targets, truth) = (find(&selection.targets)?, find(&selection.truth)?);
        find(&self.options.text)?;
        find(&selection.quantities)?;
        let taken = [&targets[..], &truth, &find(&selection.ignore)?].concat();
        if targets.is_empty() && selection.model.is_none() {
            let names = self.names().take(40).collect::<Vec<_>>().join(", ");
            return Err(Error::Invalid(format!(
                "give `target` with the column of decisions (one of: {names}), or `model`"
            )));
        }
        if self.rows() == 0 {
            return Err(Error::Table("the table has a header but no rows".into()));
        }

        let mut inputs = self.inputs(&taken, &targets, selection, &mut warnings)?;
        let read = |columns: &[&Cells]| -> Result<Vec<_>, Error> {
            columns.iter().map(|cells| self.decided(cells, selection)).collect()
        };
        let (decided, truth) = (read(&targets)?, read(&truth)?);
        let needed = if selection.model.is_some() { &inputs.columns[..] } else { &[] };
        let mut rows = Vec::from_iter(0..self.rows());
        for column in needed.iter().chain(decided.iter().chain(&truth).map(|it| &it.texts)) {
            let before = rows.len();
            rows.retain(|&row| !column.values[row].is_nan());
            if rows.is_empty() {
                return Err(Error::Invalid(format!("no row has a value for {:?}", column.name())));
            } else if rows.len() < before {
                let (column, rows) = (column.name().to_owned(), before - rows.len());
                warnings.push(Warning::RowsLeftOut { column, rows });
            }
        }
        if let Some(instants) = &inputs.instants {
            rows.sort_by_key(|&row| instants[row]);
        }
        let texts = inputs.columns.iter().chain(decided.iter().map(|it| &it.texts));
        warnings.extend(texts.filter_map(|column| {
            let spellings = column.two_spellings()?;
            Some(Warning::TwoSpellings { column: column.name().to_owned(), spellings })
        }));

        let spells = self.history.as_ref().map(|it| self.spells(it, &rows, &decided, selection));
        let spells = spells.transpose()?;
        let events = rows.len();
        if let Some(spells) = &spells {
            rows = spells.iter().map(|spell| spell.row).collect();
        }
        inputs.select(&rows, spells.as_deref())?;
        let Inputs { columns, instants, clock } = inputs;
        let decisions = match selection.model {
            Some(model) if targets.is_empty() => model(&columns)?,
            _ => decisions(&decided, &rows)?,
        };
        let mut data = Dataset::new(columns, decisions)?;
        data.clock = clock;
        for (scale, cells) in data.decisions.scales.iter_mut().zip(targets) {
            if let (Scale::Numbers(numbers), true) =
                (&scale, self.is_among(cells, &selection.quantities))
            {
                *scale = Scale::Quantity(Arc::clone(numbers));
            }
        }
        if !truth.is_empty() {
            data = data.with_truth(self::decisions(&truth, &rows)?)?;
        }
        if let (Some(spells), Some(history)) = (spells, &self.history) {
            let unit = spells.iter().map(|it| it.milliseconds as f64).sum::<f64>() / events as f64;
            data.weights = Some(spells.iter().map(|it| it.milliseconds as f64 / unit).collect());
            data.timeline =
                Some(Arc::new(Timeline { events: rows, changes: history.changes.clone() }));
        }
        let is_dated = instants.is_some() || self.history.is_some();
        Ok((if is_dated { data.chronological() } else { data }, warnings))
    }

    fn decided(&self, cells: &Cells, selection: &Selection<'_>) -> Result<Target, Error> {
        let target = self.target(cells, self.is_among(cells, &selection.quantities))?;
        Ok(match (&self.history, &target.numbers) {
            (Some(_), None) => Target { texts: arrived(&cells.name, target.texts), numbers: None },
            _ => target,
        })
    }

    fn spells(
        &self,
        history: &History,
        rows: &[usize],
        decided: &[Target],
        selection: &Selection<'_>,
    ) -> Result<Vec<Spell>, Error> {
        const MOST_CUTS: usize = 100_000;
        const MOST_NEW_CELLS: usize = 20_000_000;
        let turns =
            |row: usize| decided.iter().any(|it| it.texts.values[row] != it.texts.values[row + 1]);
        // A recurrent model must see each row once.
        let most_cuts = match selection.model {
            Some(_) => 0,
            None => MOST_CUTS.min(MOST_NEW_CELLS / self.columns.len()),
        };
        Ok(spells::of(rows, &self.stamps(self.cells(&history.clock)?)?, turns, most_cuts))
    }
}

/// What `targets` have in `rows`.
fn decisions(targets: &[Target], rows: &[usize]) -> Result<Decisions, Error> {
    let texts: Vec<Column> = targets.iter().map(|target| target.texts.select(rows)).collect();
    let mut decisions = Decisions::new(&texts)?;
    for (index, target) in targets.iter().enumerate() {
        if let Some(numbers) = &target.numbers {
            let numbers: Vec<_> = rows.iter().map(|&row| numbers[row]).collect();
            decisions.scales[index] = Scale::Numbers(decisions.by_conclusion(&numbers));
        }
    }
    Ok(decisions)
}

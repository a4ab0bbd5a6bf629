//! The columns that conditions are made from, without those that explain nothing.

use rayon::prelude::*;

use super::history::arrived;
use super::spells::Spell;
use super::typing::Typed;
use super::{Cells, Selection, Table, clock};
use crate::home_assistant::is_effect;
use crate::{Column, Error, Warning};

/// The input columns, and each row's moment if there is a column of dates.
pub(super) struct Inputs {
    pub(super) columns: Vec<Column>,
    pub(super) instants: Option<Vec<Option<i64>>>,
    /// The column that has them.
    pub(super) clock: Option<String>,
}

impl Inputs {
    /// Keeps `rows`. If they are those of a history's `spells`, the clock reads each spell's start.
    pub(super) fn select(&mut self, rows: &[usize], spells: Option<&[Spell]>) -> Result<(), Error> {
        let starts = spells.map(|spells| Vec::from_iter(spells.iter().map(|spell| spell.start)));
        for column in &mut self.columns {
            *column = match (&starts, column.kind().clock()) {
                (Some(starts), Some(_)) => clock::column(&column.feature, starts)?,
                _ => column.select(rows),
            };
        }
        Ok(())
    }
}

impl Table {
    /// The columns that are not `taken`, as inputs for `targets`.
    pub(super) fn inputs(
        &self,
        taken: &[&Cells],
        targets: &[&Cells],
        selection: &Selection<'_>,
        warnings: &mut Vec<Warning>,
    ) -> Result<Inputs, Error> {
        let is_free = |cells: &&Cells| taken.iter().all(|taken| taken.name != cells.name);
        let typed: Vec<_> =
            self.columns.par_iter().filter(is_free).map(|c| (c, self.infer(c))).collect();
        let has_choice = typed.iter().filter(|(cells, _)| cells.is_named).count() > 1;
        let mut inputs = Inputs { columns: Vec::new(), instants: None, clock: None };
        for (cells, typed) in typed {
            let mut leave_out =
                |why| warnings.push(Warning::ColumnLeftOut { column: cells.name.clone(), why });
            let is_state = self.history.as_ref().is_some_and(|history| history.clock != cells.name);
            // A model's inputs are its own affair.
            let is_needed =
                selection.model.is_some() || self.is_among(cells, &selection.quantities);
            if !cells.is_named {
                leave_out("it has no name");
                continue;
            } else if is_state
                && !is_needed
                && targets.iter().any(|it| is_effect(&cells.name, &it.name))
            {
                leave_out("it is an effect of the target");
                continue;
            }
            let typed = match typed? {
                Typed::Values(column) if column.is_unix_time() && !is_needed => {
                    Typed::Times(self.stamps(cells)?)
                }
                typed => typed,
            };
            let doubt = |column: &Column, problem| {
                let row = column.values.iter().position(|value| !value.is_nan()).unwrap_or(0);
                self.fault(cells, row, problem)
            };
            match typed {
                Typed::Times(_) if is_state => leave_out("its states are times"),
                Typed::Values(column) if column.present().next().is_none() => {
                    leave_out("it is empty")
                }
                Typed::Values(column)
                    if column.is_identifier() && (column.is_text() || !is_needed) =>
                {
                    leave_out("it only names its rows")
                }
                Typed::Values(column) if counts_rows(&column) && has_choice && !is_needed => {
                    leave_out(
                        "it only counts the rows; if it measures something, pass it to `quantity`",
                    )
                }
                Typed::Values(column) if column.has_day_numbers() && !is_needed && !is_state => {
                    let problem = "may be a spreadsheet's number for a date; save the column as \
                                   dates, or pass it to `quantity`";
                    return Err(doubt(&column, problem));
                }
                Typed::Values(column)
                    if column.runs_like_unix_time() && !is_needed && !is_state =>
                {
                    let problem = "may be a time; name a column of Unix times \"timestamp\", or \
                                   pass it to `quantity` or `ignore`";
                    return Err(doubt(&column, problem));
                }
                Typed::Values(column) if is_state && selection.model.is_none() => {
                    inputs.columns.push(arrived(&cells.name, column));
                }
                Typed::Values(column) => inputs.columns.push(column),
                Typed::Mixed(column, cause) => {
                    warnings.push(Warning::ReadAsText(cause));
                    inputs.columns.push(column);
                }
                Typed::Times(stamps) => {
                    let before = inputs.columns.len();
                    for feature in self.clock_features(&cells.name, &stamps) {
                        if inputs.columns.iter().all(|known| known.name() != feature.name) {
                            inputs.columns.push(clock::column(&feature, &stamps)?);
                        }
                    }
                    if inputs.columns.len() == before {
                        leave_out("an earlier column gives the time");
                    }
                    let instants: Vec<_> = stamps.iter().map(|stamp| (*stamp)?.instant()).collect();
                    if inputs.instants.is_none() && instants.iter().any(Option::is_some) {
                        inputs.instants = Some(instants);
                        inputs.clock = Some(cells.name.clone());
                    }
                }
            }
        }
        Ok(inputs)
    }
}

/// Whether it goes up by one in each of many rows, from 0 or 1.
fn counts_rows(column: &Column) -> bool {
    const FEWEST_ROWS: usize = 25;
    let values = &column.values;
    values.len() >= FEWEST_ROWS
        && !column.is_text()
        && [0.0, 1.0].contains(&values[0])
        && values.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
}

//! From a table to the rows that rules are made from.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::typing::Typed;
use super::{Cells, Table, times};
use crate::{Column, Dataset, Decisions, Error, Kind, Model, Warning};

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
}

impl Selection<'_> {
    /// Takes the decisions from these columns, and makes all others inputs.
    pub fn of_targets(targets: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { targets: targets.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

/// The input columns, and each row's moment if there is a column of dates.
struct Inputs {
    columns: Vec<Column>,
    instants: Option<Vec<Option<i64>>>,
}

impl Table {
    /// The inputs and decisions in this table, and what a user should know of how they were read.
    /// A row without a decision is left out.
    pub fn dataset(&self, selection: &Selection<'_>) -> Result<(Dataset, Vec<Warning>), Error> {
        let find = |names: &[String]| -> Result<Vec<_>, _> {
            names.iter().map(|n| self.cells(n)).collect()
        };
        let (targets, truth) = (find(&selection.targets)?, find(&selection.truth)?);
        find(&self.options.text)?;
        let taken = [&targets[..], &truth, &find(&selection.ignore)?].concat();
        if targets.is_empty() && selection.model.is_none() {
            let names = self.names().take(40).collect::<Vec<_>>().join(", ");
            return Err(Error::Invalid(format!(
                "give --target with the column of decisions (one of: {names}), or --model"
            )));
        }
        if self.rows() == 0 {
            return Err(Error::Table("the table has a header but no rows".into()));
        }

        let mut warnings = Vec::new();
        let Inputs { columns, instants } = self.inputs(&taken, &mut warnings)?;
        let labels = |columns: Vec<&Cells>| columns.into_iter().map(|c| self.labels(c)).collect();
        let (targets, truth): (Vec<_>, Vec<_>) = (labels(targets), labels(truth));
        let needed = if selection.model.is_some() { &columns[..] } else { &[] };
        let mut rows: Vec<_> = (0..self.rows()).collect();
        for column in needed.iter().chain(&targets).chain(&truth) {
            let before = rows.len();
            rows.retain(|&row| !column.values[row].is_nan());
            if rows.is_empty() {
                return Err(Error::Invalid(format!("no row has a value for {:?}", column.name())));
            } else if rows.len() < before {
                let (column, rows) = (column.name().to_owned(), before - rows.len());
                warnings.push(Warning::RowsLeftOut { column, rows });
            }
        }
        if let Some(instants) = &instants {
            rows.sort_by_key(|&row| instants[row]);
        }
        warnings.extend(columns.iter().chain(&targets).filter_map(spelled_two_ways));

        let select = |columns: Vec<Column>| -> Vec<_> {
            columns.into_iter().map(|c| c.select(&rows)).collect()
        };
        let columns = select(columns);
        let decisions = match selection.model {
            Some(model) if targets.is_empty() => model(&columns)?,
            _ => Decisions::new(&select(targets))?,
        };
        let mut data = Dataset::new(columns, decisions)?;
        if !truth.is_empty() {
            data = data.with_truth(Decisions::new(&select(truth))?)?;
        }
        Ok((if instants.is_some() { data.chronological() } else { data }, warnings))
    }

    fn inputs(&self, taken: &[&Cells], warnings: &mut Vec<Warning>) -> Result<Inputs, Error> {
        let is_free = |cells: &&Cells| taken.iter().all(|taken| taken.name != cells.name);
        let typed: Vec<_> =
            self.columns.par_iter().filter(is_free).map(|c| (c, self.infer(c))).collect();
        let mut inputs = Inputs { columns: Vec::new(), instants: None };
        for (cells, typed) in typed {
            let mut leave_out =
                |why| warnings.push(Warning::ColumnLeftOut { column: cells.name.clone(), why });
            if !cells.is_named {
                leave_out("it has no name");
                continue;
            }
            let is_state = self.clock.as_ref().is_some_and(|clock| *clock != cells.name);
            match typed? {
                Typed::Times(_) if is_state => leave_out("its states are times"),
                Typed::Values(column) if column.present().next().is_none() => {
                    leave_out("it is empty")
                }
                Typed::Values(column) if is_id(&column) => {
                    leave_out("its text differs in every row")
                }
                Typed::Values(column) => inputs.columns.push(column),
                Typed::Mixed(column, cause) => {
                    warnings.push(Warning::ReadAsText(cause));
                    inputs.columns.push(column);
                }
                Typed::Times(stamps) => {
                    let before = inputs.columns.len();
                    for feature in self.clock_features(cells, &stamps) {
                        let is_new =
                            inputs.columns.iter().all(|known| known.name() != feature.name);
                        if let (true, Kind::Hour(clock) | Kind::Weekday(clock)) =
                            (is_new, &feature.kind)
                        {
                            inputs.columns.push(times::column(&feature, clock, &stamps)?);
                        }
                    }
                    if inputs.columns.len() == before {
                        leave_out("an earlier column gives the time");
                    }
                    let instants: Vec<_> = stamps.iter().map(|stamp| (*stamp)?.instant()).collect();
                    if inputs.instants.is_none() && instants.iter().any(Option::is_some) {
                        inputs.instants = Some(instants);
                    }
                }
            }
        }
        Ok(inputs)
    }
}

fn is_id(column: &Column) -> bool {
    column.categories.len() == column.values.len() && column.values.len() > 20
}

fn spelled_two_ways(column: &Column) -> Option<Warning> {
    let mut seen = FxHashMap::default();
    column.categories.iter().find_map(|text| {
        let spellings = [seen.insert(text.to_lowercase(), text)?.clone(), text.clone()];
        Some(Warning::TwoSpellings { column: column.name().to_owned(), spellings })
    })
}

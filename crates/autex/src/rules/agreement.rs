//! How far a reading repeats the decisions in a table.

use autex_pbre::{Dataset, Decisions, Error};

use super::reading::Reading;

/// What single precision loses on the way through a network, as a share of its largest output.
const ROUNDING: f64 = 1e-5;

#[derive(Clone, Copy)]
pub(super) struct Agreement {
    /// The share of rows that agree, or of the variance of quantities that is explained.
    pub(super) share: f64,
    /// Whether every row agrees; for a quantity, in all the digits that the table has.
    pub(super) is_exact: bool,
}

impl Agreement {
    /// Compares the first `rows` of `data` with what `reading` decides. Outputs that have no names
    /// take those that the table has for them.
    pub(super) fn of(
        reading: &mut Reading<'_>,
        data: &Dataset,
        rows: usize,
        are_quantities: bool,
    ) -> Result<Self, Error> {
        let rows = rows.min(data.rows());
        let logged = data.decisions();
        if reading.is_numbered() {
            name_outputs(reading, data, rows)?;
        }
        let decided = reading.decide(data.columns(), rows)?;
        if !are_quantities {
            let agreeing = (0..rows).filter(|&row| decided.row(row) == logged.row(row)).count();
            return Ok(Self { share: agreeing as f64 / rows as f64, is_exact: agreeing == rows });
        }
        let each = (0..logged.row(0).len()).map(|at| Self::of_quantity(&decided, logged, at, rows));
        Ok(each.fold(Self { share: 1.0, is_exact: true }, |all, one| Self {
            share: all.share.min(one.share),
            is_exact: all.is_exact && one.is_exact,
        }))
    }

    fn of_quantity(decided: &Decisions, logged: &Decisions, index: usize, rows: usize) -> Self {
        let numbers = |decisions: &Decisions| -> Option<Vec<f64>> {
            (0..rows).map(|row| decisions.row(row).get(index)?.parse().ok()).collect()
        };
        let Some((ours, theirs)) = numbers(decided).zip(numbers(logged)) else {
            return Self { share: 0.0, is_exact: false };
        };
        let errors = || ours.iter().zip(&theirs).map(|(our, their)| (our - their).abs());
        let decimals =
            |value: &f64| value.to_string().split_once('.').map_or(0, |parts| parts.1.len());
        let last_digit = 0.1_f64.powi(theirs.iter().map(decimals).max().unwrap_or(0) as i32);
        let largest = theirs.iter().map(|value| value.abs()).fold(0.0, f64::max);
        let is_exact = errors().all(|error| error <= last_digit / 2.0 + ROUNDING * largest);

        let mean = theirs.iter().sum::<f64>() / rows as f64;
        let spread: f64 = theirs.iter().map(|value| (value - mean).powi(2)).sum();
        let explained = 1.0 - errors().map(|error| error * error).sum::<f64>() / spread;
        Self { share: if is_exact { 1.0 } else { explained.max(0.0) }, is_exact }
    }
}

/// Gives each output the name that the table has in most of the rows that it decides.
fn name_outputs(reading: &mut Reading<'_>, data: &Dataset, rows: usize) -> Result<(), Error> {
    for (number, state) in reading.actuators[0].1.iter_mut().enumerate() {
        *state = number.to_string();
    }
    let numbered = reading.decide(data.columns(), rows)?;
    for state in &mut reading.actuators[0].1 {
        let own = (0..rows).filter(|&row| numbered.row(row)[0] == *state);
        let mut names: Vec<_> = own.map(|row| &data.decisions().row(row)[0]).collect();
        names.sort_unstable();
        // A name that most rows have is in the middle.
        if let Some(name) = names.get(names.len() / 2) {
            state.clone_from(name);
        }
    }
    Ok(())
}

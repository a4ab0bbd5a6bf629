//! What a run says when it ends.

use std::fmt::Write;

use anyhow::Result;

use super::claims::{self, Judged};
use crate::run::Record;
use crate::tables::{Results, RowResults, Source};

/// The tally of verdicts, and how many rows of each table equal those of the `published` run.
pub(crate) fn screen(
    all: &[Results<'_>],
    published: &dyn Fn(&str) -> Result<Option<Record>>,
) -> Result<String> {
    let judged = Vec::from_iter(all.iter().flat_map(Judged::all));
    let mut text = String::new();
    for row in claims::tally(&judged) {
        let counts: String = row[1..].iter().map(|count| format!("{count:>9}")).collect();
        writeln!(text, "{:<22}{counts}", row[0])?;
    }
    writeln!(text, "\n{:<22}{:>9}{:>9}   equal to the published run", "rows of", "planned", "run")?;
    for results in all {
        let run = Vec::from_iter(results.rows.iter().filter(|row| !row.trials.is_empty()));
        let mut compared = Vec::new();
        for row in &run {
            compared.extend(is_as_published(results, row, published)?);
        }
        let equal = match compared.len() {
            0 => "none has the same jobs".into(),
            count => {
                format!("{} of {count}", compared.iter().filter(|&&is_equal| is_equal).count())
            }
        };
        writeln!(
            text,
            "{:<22}{:>9}{:>9}   {equal}",
            results.table.name,
            results.rows.len(),
            run.len()
        )?;
    }
    Ok(text)
}

/// Whether the figures in a row's cells are those of the same jobs in the published run, if it has
/// any. Times are left out, and so is the default, which the wall clock limits.
fn is_as_published(
    results: &Results<'_>,
    row: &RowResults<'_>,
    published: &dyn Fn(&str) -> Result<Option<Record>>,
) -> Result<Option<bool>> {
    let table = results.table;
    let mut is_equal = None;
    for column in &table.columns {
        let is_time = column.figure.ends_with("seconds") || column.figure.ends_with("speed_up");
        if is_time || table.group(column.source) == "default" || column.source == Source::Training {
            continue;
        }
        for ours in row.trials.iter().filter_map(|trial| trial.record(column.source)) {
            if let Some(theirs) = published(&ours.key)? {
                let agrees = ours.figures.get(column.figure) == theirs.figures.get(column.figure);
                is_equal = Some(is_equal.unwrap_or(true) && agrees);
            }
        }
    }
    Ok(is_equal)
}

//! The model's previous decision as a further input, for a controller with a memory.

use crate::rules::previous;
use crate::{Column, Dataset, Memory, Method, Options, Report};

/// Rules with fewer errors than this share have little to gain from a memory.
const LEAST_ERRORS: f64 = 0.02;
/// A memory must remove this share of the errors.
const LEAST_GAIN: f64 = 0.5;
/// An input must remove this share of the errors that the rules make without it.
const LEAST_INPUT_GAIN: f64 = 1.0 / 3.0;
/// A machine with more states than this is no easier to read than its log.
const MOST_STATES: usize = 8;
/// A table that is only sorted by its decisions has fewer changes than this.
const FEWEST_CHANGES: usize = 10;

/// `data` with a column for the previous value of each target, if its rows are in order of time and
/// the `plain` rules leave enough errors. A model that can be asked about a row alone has no memory.
pub(crate) fn with_previous(
    data: &Dataset,
    plain: &Report,
    options: &Options<'_>,
) -> Option<Dataset> {
    let decisions = &data.decisions;
    let names = Vec::from_iter(decisions.targets.iter().map(|target| previous(target)));
    let may_help = options.memory
        && options.method == Method::List
        && options.model.is_none()
        && !plain.was_stopped
        && plain.seen.fidelity < 1.0 - LEAST_ERRORS
        && !decisions.has_quantity()
        && decisions.conclusions.len() <= MOST_STATES
        && names.iter().all(|name| Column::position(data.columns.iter(), name).is_err());
    if !may_help || !is_in_order(data) {
        return None;
    }
    let before = Vec::from_iter((0..data.rows()).map(|row| row.saturating_sub(1)));
    let column = |(at, name): (usize, &String)| {
        Column::text(name, before.iter().map(|&row| decisions.row(row)[at].as_str()))
    };
    let columns = data.columns.iter().cloned().chain(names.iter().enumerate().map(column));
    let memory = Memory { start: decisions.row(0).to_vec(), clock: data.clock.clone() };
    Some(
        Dataset { columns: columns.collect(), memory: Some(memory), ..data.clone() }
            .chronological(),
    )
}

/// Whether the rows have dates, or else a decision mostly lasts, as it would not by chance.
fn is_in_order(data: &Dataset) -> bool {
    let labels = &data.decisions.labels;
    let changes = labels.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let rows = labels.len() as f64;
    let alike: f64 = data.strata().iter().map(|group| (group.len() as f64 / rows).powi(2)).sum();
    changes >= FEWEST_CHANGES
        && (data.is_chronological || (changes as f64) < (1.0 - alike) * rows / 2.0)
}

/// Whether the rules that are `remembering` do clearly better than the `plain` ones. They were scored
/// on their own previous conclusions, so merely repeating the last one gains them nothing.
pub(crate) fn clearly_helps(remembering: &Report, plain: &Report) -> bool {
    remembering.rules.memory().is_some()
        && !remembering.was_stopped
        && errors(remembering) <= (1.0 - LEAST_GAIN) * errors(plain)
}

/// Whether the `simpler` rules, which read one input less, do about as well as the `richer` ones.
pub(crate) fn does_as_well(simpler: &Report, richer: &Report) -> bool {
    errors(richer) >= (1.0 - LEAST_INPUT_GAIN) * errors(simpler)
}

fn errors(report: &Report) -> f64 {
    1.0 - report.seen.fidelity
}

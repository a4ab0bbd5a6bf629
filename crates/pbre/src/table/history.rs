//! Home Assistant's history export, which has a row for each change of one entity.

use rustc_hash::FxHashMap;

use super::{Cells, Table};
use crate::Error;

const HEADER: [&str; 3] = ["entity_id", "state", "last_changed"];
const MAX_CELLS: usize = 200_000_000;

pub(super) fn is_export(table: &Table) -> bool {
    HEADER.iter().all(|name| table.cells(name).is_ok())
}

/// A table with a column for each entity and a row for each event, with states carried forward.
pub(super) fn pivot(export: &Table, stop: &dyn Fn() -> bool) -> Result<Table, Error> {
    let [entities, states, times] = HEADER.map(|name| export.cells(name));
    let (entities, states, times) = (entities?, states?, times?);
    let mut changes = Vec::with_capacity(export.rows());
    for (row, stamp) in export.stamps(times)?.into_iter().enumerate() {
        let instant = stamp.and_then(|stamp| stamp.instant());
        changes
            .push((instant.ok_or_else(|| export.fault(times, row, "needs a date and time"))?, row));
    }
    changes.sort_unstable();

    let mut names = Vec::from_iter(entities.iter());
    names.sort_unstable();
    names.dedup();
    if names.len().saturating_mul(changes.len()) > MAX_CELLS {
        return Err(Error::Table(format!(
            "{} changes of {} entities make more than {MAX_CELLS} cells; export fewer entities",
            changes.len(),
            names.len()
        )));
    }
    let places: FxHashMap<_, _> = names.iter().copied().zip(0..).collect();
    let mut columns: Vec<_> = names.iter().copied().map(Cells::new).collect();
    let (mut clock, mut lines) = (Cells::new(&times.name), Vec::new());
    let mut current = vec![""; names.len()];
    let (mut rest, window) = (&changes[..], event_window(&changes));
    while let Some(&(began, first_row)) = rest.first() {
        let event;
        (event, rest) =
            rest.split_at(rest.partition_point(|&(instant, _)| instant < began + window));
        for &(_, row) in event {
            let state = states.get(row);
            let is_missing = matches!(state, "unavailable" | "unknown");
            current[places[entities.get(row)]] = if is_missing { "" } else { state };
        }
        columns.iter_mut().zip(&current).for_each(|(column, state)| column.push(state));
        clock.push(times.get(first_row));
        lines.push(export.lines[first_row]);
        if lines.len() % 4096 == 0 && stop() {
            return Err(Error::Stopped);
        }
    }
    columns.push(clock);
    Ok(Table {
        columns,
        lines,
        clock: Some(times.name.clone()),
        options: export.options.clone(),
        ..*export
    })
}

/// Changes within this many milliseconds are one event: a sensor's, and the answer to it. A row
/// between the two would show a decision that was never made.
fn event_window(changes: &[(i64, usize)]) -> i64 {
    let span = changes.last().zip(changes.first()).map_or(0, |(last, first)| last.0 - first.0);
    let mean_gap = span / changes.len().max(1) as i64;
    (mean_gap / 10).clamp(500, 10_000)
}

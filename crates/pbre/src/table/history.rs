//! Home Assistant's history export, which has a row for each change of one entity.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::header::OF_HISTORY;
use super::{Cells, Table};
use crate::column::is_unavailable;
use crate::{Column, Error};

/// What the exporter adds for thermostats, humidifiers and water heaters.
const ATTRIBUTES: [&str; 9] = [
    "action",
    "current_humidity",
    "current_temperature",
    "humidity",
    "hvac_action",
    "operation_mode",
    "target_temp_high",
    "target_temp_low",
    "temperature",
];
const MAX_CELLS: usize = 200_000_000;

/// What a table keeps of the export that it was unfolded from.
#[derive(Clone, Debug)]
pub(super) struct History {
    /// The column that says when each row began.
    pub(super) clock: String,
    /// For each other column, the rows in which it changed, each with the millisecond.
    pub(super) changes: FxHashMap<String, Vec<(usize, i64)>>,
}

/// A table with a column for each entity and attribute and a row for each event, with states
/// carried forward.
pub(super) fn pivot(export: &Table, stop: &dyn Fn() -> bool) -> Result<Table, Error> {
    let [entities, states, times] = OF_HISTORY.map(|name| export.cells(name));
    let (entities, states, times) = (entities?, states?, times?);
    let mut changes = Vec::with_capacity(export.rows());
    for (row, stamp) in export.stamps(times)?.into_iter().enumerate() {
        let instant = stamp.and_then(|stamp| stamp.instant());
        changes
            .push((instant.ok_or_else(|| export.fault(times, row, "needs a date and time"))?, row));
    }
    changes.sort_unstable();

    let sources = sources(export, entities, states);
    if sources.len().saturating_mul(changes.len()) > MAX_CELLS {
        return Err(Error::Table(format!(
            "{} changes of {} entities make more than {MAX_CELLS} cells; export fewer entities",
            changes.len(),
            sources.len()
        )));
    }
    let mut places = FxHashMap::<_, Vec<_>>::default();
    sources
        .iter()
        .zip(0..)
        .for_each(|(it, place)| places.entry(it.entity).or_default().push(place));
    let mut columns: Vec<_> = sources.iter().map(|source| Cells::new(&source.name)).collect();
    let (mut clock, mut lines) = (Cells::new(&times.name), Vec::new());
    let (mut current, mut turns) = (vec![""; sources.len()], vec![Vec::new(); sources.len()]);
    let (mut rest, window) = (&changes[..], event_window(&changes));
    while let Some(&(began, first_row)) = rest.first() {
        let event;
        (event, rest) =
            rest.split_at(rest.partition_point(|&(instant, _)| instant < began + window));
        for &(instant, row) in event {
            for &place in &places[entities.get(row)] {
                let value = sources[place].get(row);
                let is_first = turns[place].last().is_none_or(|&(event, _)| event != lines.len());
                if std::mem::replace(&mut current[place], value) != value && is_first {
                    turns[place].push((lines.len(), instant));
                }
            }
        }
        columns.iter_mut().zip(&current).for_each(|(column, state)| column.push(state));
        clock.push(times.get(first_row));
        lines.push(export.lines[first_row]);
        if lines.len() % 4096 == 0 && stop() {
            return Err(Error::Stopped);
        }
    }
    columns.push(clock);
    let changes = sources.into_iter().map(|source| source.name).zip(turns).collect();
    let history = Some(History { clock: times.name.clone(), changes });
    Ok(Table { columns, lines, history, options: export.options.clone(), ..*export })
}

/// Where the export has an entity's state, or one of its attributes.
struct Source<'a> {
    name: String,
    entity: &'a str,
    /// Each kind of device has its own column for an attribute, under the same name.
    columns: Vec<&'a Cells>,
}

impl<'a> Source<'a> {
    fn get(&self, row: usize) -> &'a str {
        let mut cells = self.columns.iter().map(|cells| cells.get(row));
        cells.find(|cell| !cell.is_empty() && !is_unavailable(cell)).unwrap_or_default()
    }
}

/// The state of each entity, and then each attribute that an entity ever has.
fn sources<'a>(export: &'a Table, entities: &'a Cells, states: &'a Cells) -> Vec<Source<'a>> {
    let state = |entity: &'a str| Source { name: entity.to_owned(), entity, columns: vec![states] };
    let mut sources: Vec<_> = BTreeSet::from_iter(entities.iter()).into_iter().map(state).collect();
    for attribute in ATTRIBUTES {
        let named =
            export.columns.iter().filter(|cells| cells.name.eq_ignore_ascii_case(attribute));
        let columns = Vec::from_iter(named);
        let cells = columns.iter().flat_map(|cells| entities.iter().zip(cells.iter()));
        let owners = cells.filter(|(_, cell)| !cell.is_empty()).map(|(entity, _)| entity);
        sources.extend(BTreeSet::from_iter(owners).into_iter().map(|entity| Source {
            name: format!("{entity}.{attribute}"),
            entity,
            columns: columns.clone(),
        }));
    }
    sources
}

/// Changes within this many milliseconds are one event: a sensor's, and the answer to it. A row
/// between the two would show a decision that was never made.
fn event_window(changes: &[(i64, usize)]) -> i64 {
    let span = changes.last().zip(changes.first()).map_or(0, |(last, first)| last.0 - first.0);
    let mean_gap = span / changes.len().max(1) as i64;
    (mean_gap / 10).clamp(500, 10_000)
}

/// The `states` of the entity `name`, in which one on the way to another has become that one.
pub(super) fn arrived(name: &str, states: Column) -> Column {
    let passing: &[&str] = match name.split_once('.').unwrap_or_default().0 {
        "lock" => &["locking", "unlocking", "opening"],
        "cover" | "valve" => &["opening", "closing"],
        "alarm_control_panel" => &["arming", "disarming"],
        "media_player" => &["buffering"],
        _ => return states,
    };
    let mut next = "";
    let mut texts = vec![""; states.values.len()];
    for (text, &code) in texts.iter_mut().zip(&states.values).rev() {
        match states.categories.get(code as usize).filter(|_| !code.is_nan()) {
            Some(state) if passing.contains(&state.as_str()) => {}
            // Nobody decides to jam a lock.
            Some(state) if state != "jammed" => next = state,
            _ => next = "",
        }
        *text = next;
    }
    if states.is_text() { Column::text(name, texts) } else { states }
}

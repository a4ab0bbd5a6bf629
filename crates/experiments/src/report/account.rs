//! What was run, under which conditions, and what was not.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::Result;
use jiff::Timestamp;

use super::details::folded;
use super::grid::rounded;
use super::{markdown_table, texts};
use crate::jobs::Limit;
use crate::run::Record;
use crate::tables::{Profile, Protocol, Results, RowResults};

pub(super) fn introduction(profile: Profile) -> String {
    format!(
        "# Results\n\nWhat four papers claim, and what the `{profile}` profile has found so far. \
         `just reproduce {profile}` goes on with the run and writes these pages; \
         `docs/experiments.md` explains the commands.\n\n\
         - `±` and the ranges in brackets are 95% intervals, over networks or repetitions.\n\
         - A claim is open if the verdict would rest on one network or on a run that was cut short, or if its interval allows either.\n\
         - Where a claim does not hold, we try what the paper leaves open, and the figures name each \
         setting. A claim that a paper makes of one network is tried on several.\n"
    )
}

/// How to read a paper's tables.
pub(super) fn notes(protocol: Protocol) -> String {
    let Protocol { batch, epochs, .. } = protocol;
    let limit = match protocol.limit {
        Limit::Work => "work",
        Limit::Seconds => "processor time",
    };
    format!(
        "- *Seconds* are processor time on one core. *Work* is the seconds that the same queries \
         would have cost the authors. The papers' limits count {limit}.\n\
         - Networks of random DFAs train for at most {epochs} epochs, those of Weiss's Table 1 in \
         batches of {batch}.\n{NOTES}"
    )
}

const NOTES: &str = "\
    - A cell is the mean of the repetitions that were run; `runs` says how many of the planned ones \
    those are. `±` in a cell is the standard deviation.\n\
    - † marks a run that a cap ended before the paper's limit.\n\
    - A kept network was trained beforehand, and lies in `fixtures/networks`. Its training words were \
    not kept, so fresh words of the same kind stand in for them.\n\
    - *default* is what `autex extract` or `autex rules` does on one thread, with the table's starting \
    words, threshold and kind of automaton. Its limit is on the wall clock, so under load it gets less \
    processor time.\n";

pub(super) fn what_was_run(all: &[Results<'_>]) -> Result<String> {
    let mut text = format!("\n## What was run\n\n{}\n", conditions(all)?);
    let headings = texts(["table", "rows complete", "begun", "not run", "the rest would take"]);
    text += &markdown_table([headings].into_iter().chain(all.iter().map(summary)));
    let rest = cost(all.iter().flat_map(|results| &results.rows));
    if rest > 0.0 {
        writeln!(
            text,
            "\nThe rest would take about {} of one core in all, since tables share jobs. A job is \
             taken to cost what the same job has cost in its row; in a row with no result, that is a guess.",
            duration(rest)
        )?;
    }
    Ok(text)
}

fn conditions(all: &[Results<'_>]) -> Result<String> {
    let trials = all.iter().flat_map(Results::trials);
    let records: BTreeMap<_, _> =
        trials.flat_map(|trial| trial.all_records()).map(|it| (&it.key, it)).collect();
    let records = || records.values().copied();
    let end = |record: &Record| record.began + record.wall_seconds.ceil() as i64;
    let (Some(first), Some(last)) = (records().map(|it| it.began).min(), records().map(end).max())
    else {
        return Ok("Nothing has been run yet.\n".into());
    };
    let distinct = |field: fn(&Record) -> &str| {
        Vec::from_iter(BTreeSet::from_iter(records().map(field))).join("; ")
    };
    let total = |field: fn(&Record) -> f64| records().map(field).sum::<f64>();
    let mut text = format!(
        "The pages rest on {} jobs, of which {} were cut short and {} failed. They ran from {} to {}, \
         a span of {}, with autex {} on: {}. They took {} of processor time, and {} on the wall \
         clock.",
        records().count(),
        records().filter(|record| record.cap.is_some()).count(),
        records().filter(|record| record.error.is_some()).count(),
        Timestamp::from_second(first)?,
        Timestamp::from_second(last)?,
        duration((last - first) as f64),
        distinct(|record| &record.autex),
        distinct(Record::processor),
        duration(total(|record| record.cpu_seconds)),
        duration(total(|record| record.wall_seconds)),
    );
    if let Some(highest) = records().filter_map(|record| record.load).reduce(f64::max) {
        let mean = total(|it| it.load.unwrap_or(0.0) * it.wall_seconds)
            / total(|it| it.load.map_or(0.0, |_| it.wall_seconds));
        write!(text, " The load average was {mean:.1} over that time, and at most {highest:.1}.")?;
    }
    Ok(text + " Each job's seeds are in its stored settings.\n")
}

fn summary(results: &Results<'_>) -> Vec<String> {
    let rows = |holds: fn(&&RowResults<'_>) -> bool| results.rows.iter().filter(holds).count();
    let counts = [
        rows(|row| row.left.is_empty()),
        rows(|row| !row.left.is_empty() && !row.trials.is_empty()),
        rows(|row| row.trials.is_empty()),
    ];
    let counts = counts.into_iter().map(|count| count.to_string());
    [results.table.title.into()]
        .into_iter()
        .chain(counts)
        .chain([duration(cost(&results.rows))])
        .collect()
}

pub(super) fn what_is_left(results: &Results<'_>) -> Result<String> {
    let open: Vec<_> = results.rows.iter().filter(|row| !row.left.is_empty()).collect();
    if open.is_empty() {
        return Ok(String::new());
    }
    let line = |&row: &&RowResults<'_>| {
        let cut = row.trials.iter().filter(|trial| trial.is_cut_short()).count();
        let missing = row.row.trials.len() - row.trials.len();
        vec![row.row.labels.join(", "), missing.to_string(), cut.to_string(), duration(cost([row]))]
    };
    let headings = texts(["row", "repetitions not run", "cut short", "estimated cost"]);
    let table = markdown_table([headings].into_iter().chain(open.iter().map(line)));
    Ok(folded(&format!("Rows not run in full: {} of {}", open.len(), results.rows.len()), &table))
}

/// The seconds that the rows still need, with a job that several need counted once.
fn cost<'r>(rows: impl IntoIterator<Item = &'r RowResults<'r>>) -> f64 {
    let jobs = rows.into_iter().flat_map(|row| &row.left);
    BTreeMap::from_iter(jobs.map(|job| (job.key.as_str(), job.seconds))).values().sum()
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..=0.0 => "–".into(),
        ..120.0 => format!("{seconds:.0} s"),
        ..10_800.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{} h", rounded(seconds / 3600.0)),
    }
}

//! What was run, under which conditions, and what was not.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::Result;
use jiff::Timestamp;

use super::grid::rounded;
use super::markdown::{self, folded, texts};
use crate::jobs::Limit;
use crate::run::Record;
use crate::tables::{Profile, Protocol, Results, RowResults};

pub(super) fn introduction(profile: Profile) -> String {
    format!(
        "# Results\n\nWhat four papers claim, and whether it holds in the `{profile}` profile. \
         `just reproduce {profile}` writes these pages, and `docs/experiments.md` explains it.\n"
    )
}

pub(super) const RULE: &str = "\
## How a claim is judged

The code applies one rule. [claims.csv](results/claims.csv) has each interval beside its bar.

- A claim is read in the paper's sense. Where that leaves a figure open, the bar is ours, and is marked so.
- It **agrees** if its whole 95% interval clears the bar, and **differs** if none of it does. Otherwise it is
  **open**, as it is on fewer than three networks. `±` and the ranges in brackets are such intervals.
- What a paper says of each of its networks is counted, and one exception refutes it. What it says of a single
  network is tried on several of ours, and **depends** on the network if it holds on some.
- What a paper leaves open is tried in several ways. A claim that holds under one and not under another **depends** on the settings.
- What was **not run** has no verdict.
";

/// How to read a paper's tables.
pub(super) fn notes(protocol: Protocol) -> String {
    let limit = match protocol.limit {
        Limit::Work => "work",
        Limit::Seconds => "processor time",
    };
    format!(
        "- *Seconds* are processor time on one core. *Work* is the seconds that the same queries \
         would have cost the authors. The papers' limits count {limit}.\n{NOTES}"
    )
}

const NOTES: &str = "\
    - Every figure is from our own runs, unless it is called published. A whisker in a plot is a 95% interval.\n\
    - A cell is the mean of the repetitions that were run; `runs` says how many of the planned ones \
    those are. A column of the longest counterexample has the maximum. `±` is the standard \
    deviation, except in the column *ours* beside a published figure, where it is a 95% \
    interval.\n\
    - † marks a run that a cap ended before the paper's limit.\n\
    - A kept network was trained beforehand, and lies in `fixtures/networks`. Its training words were \
    not kept, so fresh words of the same kind stand in for them.\n\
    - *default* is what `autex extract` or `autex rules` does on one thread, with the table's starting \
    words, threshold and kind of automaton. Its limit is on the wall clock, so under load it gets less \
    processor time.\n";

pub(super) fn what_was_run(all: &[Results<'_>]) -> Result<String> {
    let mut text = format!("\n## What was run\n\n{}\n", conditions(all)?);
    let headings = texts(["table", "rows complete", "begun", "not run", "the rest would take"]);
    text += &markdown::table([headings].into_iter().chain(all.iter().map(summary)));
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
        trials.flat_map(|trial| trial.all_records()).map(|record| (&record.key, record)).collect();
    let records = || records.values().copied();
    let end = |record: &Record| record.began + record.wall_seconds.ceil() as i64;
    let (Some(first), Some(last)) =
        (records().map(|record| record.began).min(), records().map(end).max())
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
        let mean = total(|record| record.load.unwrap_or(0.0) * record.wall_seconds)
            / total(|record| record.load.map_or(0.0, |_| record.wall_seconds));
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
    [format!("{}, {}", results.table.paper.authors, results.table.number)]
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
        let [missing, cut, left] = [missing, cut, row.left.len()].map(|count| count.to_string());
        vec![row.row.labels.join(", "), missing, cut, left, duration(cost([row]))]
    };
    let headings =
        texts(["row", "repetitions not run", "cut short", "jobs left", "estimated cost"]);
    let table = markdown::table([headings].into_iter().chain(open.iter().map(line)));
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

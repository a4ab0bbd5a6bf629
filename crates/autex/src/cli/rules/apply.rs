//! `autex run` on rules.

use std::io::Write;
use std::path::Path;

use serde_json::json;

use super::ReadingArgs;
use super::advice::{advised, advised_in};
use crate::cli::output::{counted, print, print_json};
use crate::cli::session::{Failure, Session, Status};
use crate::rules::{self, Unseen};

/// Prints the conclusion for each row: a tab between targets, and nothing where there is none.
pub(crate) fn apply(
    path: &Path,
    data: Option<&Path>,
    reading: ReadingArgs,
    session: &Session,
) -> Result<Status, Failure> {
    let (rules, data) = (rules::load(path).map_err(advised)?, data.unwrap_or(Path::new("-")));
    let table = rules::read_table(data, reading.options(), &|| false).map_err(advised)?;
    let conclusions = rules.apply(&table).map_err(advised_in(data))?;
    if conclusions.contains(&None) {
        let unseen = rules.columns(&table).and_then(|columns| rules.unseen(&columns));
        warn_of(&unseen.map_err(advised_in(data))?, table.lines());
    }
    if session.json {
        print_json(&json!({ "targets": rules.targets(), "results": conclusions }))?;
    } else {
        let mut text = String::new();
        for conclusion in &conclusions {
            for (place, value) in conclusion.iter().copied().flatten().enumerate() {
                text.extend((place > 0).then_some('\t'));
                text.extend(value.chars().map(|c| if c.is_control() { ' ' } else { c }));
            }
            text.push('\n');
        }
        print(text)?;
    }
    Ok(Status::Done)
}

fn warn_of(unseen: &[Unseen], lines: &[u64]) {
    let mut rows: Vec<_> = unseen.iter().flat_map(|it| &it.rows).collect();
    rows.sort_unstable();
    rows.dedup();
    let place = |it: &Unseen| format!("{:?} (first in row {})", it.feature, lines[it.rows[0]]);
    if !rows.is_empty() {
        let _ = writeln!(
            std::io::stderr(),
            "warning: no conclusion for {} with a missing or new value for {}",
            counted(rows.len(), "row"),
            unseen.iter().map(place).collect::<Vec<_>>().join(" or ")
        );
    }
}

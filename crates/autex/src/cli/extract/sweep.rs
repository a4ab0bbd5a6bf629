//! Several networks in one table, such as the checkpoints of a training run.

use std::path::Path;

use autex_search::Stop;
use serde_json::{Value, json};

use super::{Args, Destinations, extract};
use crate::cli::flags::in_flags;
use crate::cli::output::{percent, print, print_json, seconds, shortened, table, verdict};
use crate::cli::session::{Failure, Session, Status};
use crate::{Difference, Extraction};

struct Row<'a> {
    network: &'a Path,
    extraction: Extraction,
    /// The first network whose automaton is equivalent.
    same_as: Option<&'a Path>,
    /// The network before this one, and where their automata differ.
    change: Option<(&'a Path, Difference)>,
}

/// A network that cannot be read costs only its own row.
pub(super) fn run(args: &Args, files: &Destinations, session: &Session) -> Result<Status, Failure> {
    let deadline = session.search();
    let (mut rows, mut failures) = (Vec::new(), Vec::new());
    for (number, network) in args.networks.iter().enumerate() {
        if let Err(cause) = deadline.check() {
            failures.push((network, format!("{}: not begun: {cause}", network.display())));
            continue;
        }
        let share = deadline.share(1.0 / (args.networks.len() - number) as f64);
        let mut attempt = || -> Result<(), Failure> {
            let named = |cause| format!("{}: {cause}", network.display());
            let mut model = args.model.open(Some(network), session)?;
            let options = args.options(&model, session).map_err(named)?;
            let extraction =
                extract(&mut model, options, share.clone(), Some(network)).map_err(named)?;
            let saved = files.save(number, &extraction, &mut model, session);
            let stop = extraction.stop.clone();
            rows.push(Row::after(&rows, network, extraction));
            match (saved?, stop) {
                (_, Stop::Failed(cause)) => Err(named(cause.into()).into()),
                _ => Ok(()),
            }
        };
        failures.extend(attempt().err().map(|failure| (network, in_flags(failure))));
    }
    if session.json {
        let failures: Value = failures
            .iter()
            .map(|(path, error)| json!({ "network": name(path), "error": error }))
            .collect();
        let networks: Value = rows.iter().map(Row::to_json).collect();
        print_json(&json!({ "networks": networks, "failures": failures }))?;
    } else if !rows.is_empty() {
        print(summary(&rows))?;
    }
    let failures: Vec<String> = failures.into_iter().map(|(_, cause)| cause).collect();
    if failures.is_empty() { Ok(Status::Done) } else { Err(failures.join("\nerror: ").into()) }
}

impl<'a> Row<'a> {
    fn after(earlier: &[Self], network: &'a Path, extraction: Extraction) -> Self {
        let compare = |row: &Self| row.extraction.automaton.difference(&extraction.automaton);
        let mut distinct = earlier.iter().filter(|row| row.same_as.is_none());
        let same_as = distinct.find(|row| compare(row) == Ok(None)).map(|row| row.network);
        let change = earlier.last().and_then(|row| Some((row.network, compare(row).ok()??)));
        Self { network, extraction, same_as, change }
    }

    fn to_json(&self) -> Value {
        let mut object = self.extraction.to_json();
        object["network"] = name(self.network).into();
        object["same_as"] = self.same_as.map(name).into();
        object["difference"] = self.change.as_ref().map_or(Value::Null, |(before, it)| {
            json!({ "from": name(before), "word": it.word, "left": it.left, "right": it.right })
        });
        object
    }
}

fn summary(rows: &[Row<'_>]) -> String {
    let header = [
        "network",
        "kind",
        "states",
        "fidelity",
        "exceptions",
        "stopped",
        "time",
        "same automaton as",
    ];
    let cells = |Row { network, extraction, same_as, .. }: &Row<'_>| {
        [
            name(network),
            extraction.automaton.kind().into(),
            extraction.automaton.states().to_string(),
            if extraction.has_one_class {
                "one class".into()
            } else {
                percent(extraction.fidelity)
            },
            extraction.exceptions.len().to_string(),
            extraction.stop.name().into(),
            seconds(extraction.elapsed),
            same_as.map(name).unwrap_or_default(),
        ]
    };
    let mut text = table([header.map(String::from)].into_iter().chain(rows.iter().map(cells)));
    if rows.iter().any(|row| row.same_as.is_some()) {
        text += "\nNetworks with the same automaton may still differ, where one differs from it.\n";
    }
    let change = |row: &Row<'_>| {
        let (_, Difference { word, left, right, .. }) = row.change.as_ref()?;
        let change = format!("{}, where the one before {}", verdict(right), verdict(left));
        Some([name(row.network), shortened(format!("{word:?}")), change])
    };
    match table(rows.iter().filter_map(change)) {
        changes if changes.is_empty() => text,
        changes => {
            format!(
                "{text}\nA shortest word on which each automaton differs from the one before\n{changes}"
            )
        }
    }
}

fn name(network: &Path) -> String {
    network.display().to_string()
}

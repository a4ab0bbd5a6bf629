//! Several networks in one table, such as the checkpoints of a training run.

use std::path::Path;

use autex_automata::{Deadline, WordModel};
use autex_search::Stop;
use serde_json::{Value, json};

use super::{Args, Destinations, extract};
use crate::cli::flags::in_flags;
use crate::cli::output::{percent, print, print_json, seconds, shortened, table, verdict};
use crate::cli::session::{Failure, Session, Status};
use crate::model::Model;
use crate::{AuditOptions, Difference, ExtractOptions, Extraction, Output, Violation};

struct Row<'a> {
    network: &'a Path,
    extraction: Extraction,
    /// The first network whose automaton is equivalent.
    same_as: Option<&'a Path>,
    /// Where its automaton differs from that of the network before.
    change: Option<Change<'a>>,
    /// Where it differs from that network itself.
    network_change: Option<Change<'a>>,
}

/// A word, with what the network `before` gives for it and what this one does.
struct Change<'a> {
    before: &'a Path,
    word: String,
    left: Output,
    right: Output,
}

/// A network that cannot be read costs only its own row.
pub(super) fn run(args: &Args, files: &Destinations, session: &Session) -> Result<Status, Failure> {
    let deadline = session.search();
    let (mut rows, mut failures) = (Vec::new(), Vec::new());
    let mut last: Option<(&Path, Model)> = None;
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
            // Neighbours with one automaton may still differ, so the networks are compared too.
            let change =
                last.as_mut().and_then(|last| difference(&mut model, last, &options, &share));
            let extraction =
                extract(&mut model, options, share.clone(), Some(network)).map_err(named)?;
            let saved = files.save(number, &extraction, Some(&mut model), session);
            let stop = extraction.stop.clone();
            rows.push(Row::after(&rows, network, extraction, change));
            last = Some((network, model));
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

/// A short word on which `model` differs from the one `before`, if a quick audit finds any. Networks
/// that give no classes, or read other symbols, have none.
fn difference<'a>(
    model: &mut Model,
    (path, before): &mut (&'a Path, Model),
    extraction: &ExtractOptions,
    deadline: &Deadline,
) -> Option<Change<'a>> {
    const SHARE: f64 = 0.2;
    let meters = [&*model, &*before].map(|model| model.meter().unwrap_or_default());
    let _allowances = meters.each_ref().map(|meter| meter.allow_share(SHARE));
    let mut options = AuditOptions::quick();
    options.words.extend(extraction.hints.iter().chain(extraction.words.iter()));
    options.seed = extraction.seed;
    options.deadline = deadline.share(SHARE);
    let found = crate::audit_against(model, before, &options).ok()?;
    let Violation { word, network, spec, .. } = found.shortest()?.clone();
    Some(Change { before: path, word: found.alphabet.format(&word), left: spec, right: network })
}

impl<'a> Row<'a> {
    fn after(
        earlier: &[Self],
        network: &'a Path,
        extraction: Extraction,
        network_change: Option<Change<'a>>,
    ) -> Self {
        let compare = |row: &Self| row.extraction.automaton.difference(&extraction.automaton);
        let mut distinct = earlier.iter().filter(|row| row.same_as.is_none());
        let same_as = distinct.find(|row| compare(row) == Ok(None)).map(|row| row.network);
        let change = earlier.last().and_then(|row| {
            let Difference { word, left, right, .. } = compare(row).ok()??;
            Some(Change { before: row.network, word, left, right })
        });
        Self { network, extraction, same_as, change, network_change }
    }

    fn to_json(&self) -> Value {
        let mut object = self.extraction.to_json();
        object["network"] = name(self.network).into();
        object["same_as"] = self.same_as.map(name).into();
        let to_json = |Change { before, word, left, right }: &Change<'_>| json!({ "from": name(before), "word": word, "left": left, "right": right });
        object["difference"] = self.change.as_ref().map(to_json).into();
        object["network_difference"] = self.network_change.as_ref().map(to_json).into();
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
    let of_automata = rows.iter().map(|row| (row.network, &row.change));
    text += &changes("A shortest word on which each automaton differs", of_automata);
    let of_networks = rows.iter().map(|row| (row.network, &row.network_change));
    text + &changes("A word on which each network itself differs", of_networks)
}

fn changes<'a>(
    heading: &str,
    rows: impl Iterator<Item = (&'a Path, &'a Option<Change<'a>>)>,
) -> String {
    let row = |(network, change): (&Path, &Option<Change<'_>>)| {
        let Change { word, left, right, .. } = change.as_ref()?;
        let change = format!("{}, where the one before {}", verdict(right), verdict(left));
        Some([name(network), shortened(format!("{word:?}")), change])
    };
    match table(rows.filter_map(row)) {
        rows if rows.is_empty() => rows,
        rows => format!("\n{heading} from the one before\n{rows}"),
    }
}

fn name(network: &Path) -> String {
    network.display().to_string()
}

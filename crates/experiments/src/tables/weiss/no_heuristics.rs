//! Table 6: the method without its first split and its random words.

use super::{AT_1000, COUNTEREXAMPLES, DEFAULT, ON_TRAINING, USUAL_SECONDS, rows, small_regular};
use crate::jobs::dfa::Method;
use crate::tables::{Claim, Protocol, SECONDS, STATES, Source, Table, columns};

const BARE: Source = Source::Method(0);
const PAPER: Source = Source::Method(1);

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let methods =
        [(Method::BareAbstraction, USUAL_SECONDS), (Method::Abstraction, USUAL_SECONDS), DEFAULT];
    Table {
        paper: &super::SOURCE,
        name: "no-heuristics",
        title: "Weiss Table 6: without the heuristics",
        about: "The networks of Table 1, with a first split of depth 1 and no random words.",
        labels: &["network"],
        methods: &["bare", "paper", "default"],
        columns: columns(&[
            (BARE, &[SECONDS, STATES, COUNTEREXAMPLES, AT_1000, ON_TRAINING]),
            (PAPER, &[STATES, COUNTEREXAMPLES, AT_1000]),
            (Source::Method(2), &[STATES, AT_1000]),
        ]),
        charted: "accuracy_1000",
        rows: rows(protocol, &small_regular(protocol), &methods),
        claims: vec![
            Claim {
                says: "Most first hypotheses are then accepted, with no counterexample.",
                check: |results| {
                    let trials = results.all()?;
                    let count = trials.count(|it| it.number(BARE, "counterexamples") == 0.0);
                    trials.finding(
                        2 * count > trials.len(),
                        format!("So in {}.", trials.tally(count)),
                    )
                },
            },
            Claim {
                says: "The accuracy drops significantly.",
                check: |results| {
                    let trials = results.all()?;
                    let [with, bare] = [PAPER, BARE].map(|it| trials.percent(it, "accuracy_1000"));
                    let drop = trials.lead([PAPER, BARE], "accuracy_1000").percent();
                    let figures =
                        format!("From {with:.1}% to {bare:.1}% at length 1000, by {drop} points.");
                    trials.at_least(drop, 5.0, figures)
                },
            },
        ],
    }
}

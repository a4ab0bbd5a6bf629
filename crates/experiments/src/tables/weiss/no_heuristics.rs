//! Table 6: the method without its first split and its random words.

use super::{AT_1000, COUNTEREXAMPLES, DEFAULT, ON_TRAINING, USUAL_SECONDS, rows, small_regular};
use crate::jobs::dfa::Method;
use crate::tables::{
    Axis, Bar, Claim, Finding, Protocol, Results, SECONDS, STATES, Source, Table, by_row, columns,
};

const BARE: Source = Source::Method(0);
const ABSTRACTION: Source = Source::Method(1);

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let methods =
        [(Method::BareAbstraction, USUAL_SECONDS), (Method::Abstraction, USUAL_SECONDS), DEFAULT];
    Table {
        paper: &super::SOURCE,
        name: "no-heuristics",
        number: "Table 6",
        title: "without the heuristics",
        about: "The networks of Table 1, with a first split of depth 1 and no random words.",
        labels: &["network"],
        methods: &["bare", "abstraction", "default"],
        columns: columns(&[
            (BARE, &[SECONDS, STATES, COUNTEREXAMPLES, AT_1000, ON_TRAINING]),
            (ABSTRACTION, &[STATES, COUNTEREXAMPLES, AT_1000]),
            (Source::Method(2), &[STATES, AT_1000]),
        ]),
        plots: |results| {
            vec![by_row(
                results,
                "accuracy_1000",
                "Without its first split and random words, the method stops too early",
                Axis::Percent("% of words of 1,000 symbols on which DFA and network agree".into()),
            )]
        },
        rows: rows(protocol, &small_regular(protocol), &methods),
        published: vec![],
        claims: vec![
            Claim {
                says: "Without the first split and the random words, most first hypotheses are accepted.",
                our_bar: "",
                check: accepts_at_once,
            },
            Claim {
                says: "The accuracy drops significantly.",
                our_bar: "by 5 points at length 1000",
                check: loses_accuracy,
            },
        ],
    }
}

fn accepts_at_once(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = results.all()?;
    let share = trials.share(|trial| trial.number(BARE, "counterexamples") == 0.0);
    trials.finding(
        [share.against(Bar::Above(50.0))],
        format!("The first hypothesis is accepted in {share} of the runs."),
    )
}

fn loses_accuracy(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = results.all()?;
    let [with, bare] = [ABSTRACTION, BARE].map(|by| trials.percent(by, "accuracy_1000"));
    let drop = trials.lead([ABSTRACTION, BARE], "accuracy_1000").percent();
    trials.finding(
        [drop.against(Bar::AtLeast(5.0))],
        format!("It drops from {with:.1}% to {bare:.1}%, by {drop} points."),
    )
}

//! Slides 40 to 43: regression against breadth-first search, by WFA size and alphabet size.

use super::rows;
use crate::jobs::wfa::Method;
use crate::tables::finding::{Trials, under};
use crate::tables::{
    Claim, Finding, Protocol, Results, SECONDS, STATES, Source, Style, Table, WORK, columns,
};

const REGRESSION: Source = Source::Method(0);
const BASELINE: Source = Source::Method(1);
/// What a run gives whose time is up.
const RESULTS: [(&str, &str); 2] =
    [("The last hypothesis", "accuracy"), ("The best on 250 other words", "best_accuracy")];

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let accuracy = ("accuracy", "accuracy", Style::Percent);
    let shown = [
        WORK,
        ("has_converged", "accepted", Style::Tally),
        STATES,
        ("longest_counterexample", "longest counterexample", Style::Most),
        accuracy,
        ("short_accuracy", "on up to 4 symbols", Style::Percent),
        ("best_accuracy", "of the best hypothesis", Style::Percent),
    ];
    let network = [
        ("network_accuracy", "accuracy", Style::Percent),
        ("constant_accuracy", "its mean as a guess", Style::Percent),
    ];
    Table {
        paper: &super::SOURCE,
        name: "wfa",
        title: "Okudono slides 40 to 43: regression against breadth-first search",
        about: "Two-layer LSTMs of 50 units, trained on random WFAs or on weighted parentheses. \
                Balle and Mohri's learner has 10,000 s with each oracle. Accuracy is the share of \
                1,000 words of up to 20 symbols on which the last hypothesis is within 0.05 of the \
                network. These networks vary little, so a constant is shown beside it. The best \
                hypothesis is chosen on 250 other words.",
        labels: &["network"],
        methods: &["regression", "breadth-first", "default"],
        columns: columns(&[
            (Source::Network, &network),
            (REGRESSION, &shown),
            (REGRESSION, &[("wrong_below_pruned", "wrong below a pruned word", Style::Percent)]),
            (BASELINE, &shown),
            (Source::Method(2), &[SECONDS, STATES, accuracy]),
        ]),
        charted: "accuracy",
        rows: rows(protocol, &[Method::Regression, Method::BreadthFirst, Method::Default]),
        claims: vec![
            Claim {
                says: "On random WFAs, regression is more accurate: 81.9% against 74.1%, and ahead in 59 tasks of 90.",
                check: |results| under(&RESULTS, |figure| lead(&tasks(results)?, figure)),
            },
            Claim {
                says: "It takes longer: 8,805 s against 6,277 s, and longer in 80 tasks of 90.",
                check: |results| {
                    let trials = tasks(results)?;
                    let [ours, theirs] =
                        [REGRESSION, BASELINE].map(|it| trials.estimate(it, "work"));
                    let count = trials
                        .count(|it| it.number(REGRESSION, "work") > it.number(BASELINE, "work"));
                    let figures = format!(
                        "Work of {ours:.0} s against {theirs:.0} s, and more in {}.",
                        trials.tally(count)
                    );
                    trials.finding(ours.mean > theirs.mean && 2 * count > trials.len(), figures)
                },
            },
        ],
    }
}

/// The networks of slide 36 or, before any is trained, the kept one of their kind.
fn tasks<'r>(results: &'r Results<'_>) -> Option<Trials<'r>> {
    results.among(|it| it.names("symbols")).or_else(|| results.among(|it| !it.names("wparen")))
}

fn lead(trials: &Trials<'_>, figure: &str) -> Option<Finding> {
    let [ours, theirs] = [REGRESSION, BASELINE].map(|it| trials.percent(it, figure));
    let wins = trials.count(|it| it.number(REGRESSION, figure) > it.number(BASELINE, figure));
    let lead = trials.lead([REGRESSION, BASELINE], figure).percent();
    let figures = format!(
        "{ours:.1}% against {theirs:.1}%, a lead of {lead} points, and ahead in {}.",
        trials.tally(wins)
    );
    trials.ahead(lead, figures).filter(|_| !ours.is_nan())
}

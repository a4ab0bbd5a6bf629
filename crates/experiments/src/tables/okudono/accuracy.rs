//! Slides 40 to 43: regression against breadth-first search, by WFA size and alphabet size.

use super::rows;
use crate::jobs::wfa::Method;
use crate::tables::{Claim, Profile, SECONDS, STATES, Source, Style, Table, columns};

const REGRESSION: Source = Source::Method(0);
const BASELINE: Source = Source::Method(1);

pub(in crate::tables) fn table(profile: Profile) -> Table {
    let shown = [SECONDS, STATES, ("accuracy", "accuracy", Style::Percent)];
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
                1,000 words of up to 20 symbols on which the WFA is within 0.05 of the network. \
                These networks vary little, so a constant is shown beside it.",
        labels: &["network"],
        methods: &["regression", "breadth-first", "default"],
        columns: columns(&[
            (Source::Network, &network),
            (REGRESSION, &shown),
            (BASELINE, &shown),
            (Source::Method(2), &shown),
        ]),
        charted: "accuracy",
        rows: rows(profile, &[Method::Regression, Method::BreadthFirst, Method::Default]),
        claims: vec![
            Claim {
                says: "On random WFAs, regression is more accurate: 81.9% against 74.1%, and ahead in 59 tasks of 90.",
                check: |results| {
                    let trials = results.among(|it| !it.names("wparen"))?;
                    let [ours, theirs] =
                        [REGRESSION, BASELINE].map(|it| trials.percent(it, "accuracy"));
                    let wins = trials.count(|it| {
                        it.number(REGRESSION, "accuracy") > it.number(BASELINE, "accuracy")
                    });
                    let lead = trials.lead([REGRESSION, BASELINE], "accuracy").percent();
                    let figures = format!(
                        "{ours:.1}% against {theirs:.1}%, a lead of {lead} points, and ahead in {}.",
                        trials.tally(wins)
                    );
                    trials.at_least(lead, f64::MIN_POSITIVE, figures)
                },
            },
            Claim {
                says: "It takes longer: 8,805 s against 6,277 s, and longer in 80 tasks of 90.",
                check: |results| {
                    let trials = results.among(|it| !it.names("wparen"))?;
                    let [ours, theirs] =
                        [REGRESSION, BASELINE].map(|it| trials.mean(it, "seconds"));
                    let count = trials.count(|it| {
                        it.number(REGRESSION, "seconds") > it.number(BASELINE, "seconds")
                    });
                    let figures = format!(
                        "{ours:.1} s against {theirs:.1} s, and longer in {}.",
                        trials.tally(count)
                    );
                    trials.finding(ours > theirs && 2 * count > trials.len(), figures)
                },
            },
        ],
    }
}

//! Table 7: networks that have not learned their language.

use super::{COUNTEREXAMPLES, DEFAULT, NETWORK_ACCURACY, ON_TRAINING, on_random_dfas, rows};
use crate::jobs::dfa::Method;
use crate::networks::Recurrent;
use crate::tables::finding::Trials;
use crate::tables::{
    Claim, Finding, Profile, Results, SECONDS, STATES, Source, Style, Table, columns,
};

const PAPER: Source = Source::Method(0);
/// The text names all but 500.
const LIMITS: [f64; 5] = [50.0, 100.0, 200.0, 500.0, 1000.0];

pub(in crate::tables) fn table(profile: Profile) -> Table {
    let kept = Recurrent::kept_with_target("imperfect-10x10-gru", "dot");
    let limits: &[f64] = if profile == Profile::Paper { &LIMITS } else { &[5.0, 10.0] };
    let mut all = Vec::new();
    for networks in profile.networks([kept], on_random_dfas(10, 10, &[50, 100])) {
        for &limit in limits {
            let methods = [(Method::Abstraction, limit), DEFAULT];
            for mut row in rows(profile, std::slice::from_ref(&networks), &methods) {
                row.labels.push(profile.budget(limit).seconds.to_string());
                all.push(row);
            }
        }
    }
    all.dedup_by(|a, b| a.labels == b.labels);
    let abstraction = [
        ("cells", "cells", Style::Mean),
        ("abstraction_states", "the abstraction's states", Style::Mean),
        ("abstraction_accuracy", "its accuracy", Style::Percent),
    ];
    Table {
        paper: &super::SOURCE,
        name: "imperfect",
        title: "Weiss Table 7: imperfect networks",
        about: "Networks of random DFAs with 10 symbols and 10 states, under growing time limits. \
                The result is the last hypothesis of L*; beside it stands the automaton of the last \
                partitioning. The default has its own limit of 30 s in every row.",
        labels: &["network", "limit"],
        methods: &["paper", "default"],
        columns: columns(&[
            (Source::Network, &[NETWORK_ACCURACY]),
            (PAPER, &[SECONDS, STATES, COUNTEREXAMPLES, ON_TRAINING]),
            (PAPER, &abstraction),
            (Source::Method(1), &[SECONDS, STATES, ON_TRAINING]),
        ]),
        charted: "accuracy_training",
        rows: all,
        claims: vec![
            Claim {
                says: "The extraction does not reach equivalence, and L* takes most of the time.",
                check: |results| {
                    let trials = results.all()?;
                    let share = trials.percent(PAPER, "oracle_share");
                    trials.in_all(
                        |it| {
                            !it.is(PAPER, "has_converged") && it.number(PAPER, "oracle_share") < 0.5
                        },
                        format!("The oracle takes {share:.1}% of the time."),
                    )
                },
            },
            Claim {
                says: "The last hypothesis is clearly more accurate than the abstraction.",
                check: |results| {
                    let trials = results.all()?;
                    let [last, cells] = ["accuracy_training", "abstraction_accuracy"]
                        .map(|it| trials.percent(PAPER, it));
                    trials.finding(last >= cells + 2.0, format!("{last:.1}% against {cells:.1}%."))
                },
            },
            Claim { says: "A longer limit gains only a little accuracy.", check: gain_from_time },
        ],
    }
}

/// Compares the shortest and the longest run of the first network that has two.
fn gain_from_time(results: &Results<'_>) -> Option<Finding> {
    let firsts = || results.rows.iter().filter_map(|row| row.trials.first());
    let (short, long) = firsts().find_map(|short| {
        let long = firsts().rfind(|it| it.labels[0] == short.labels[0])?;
        (long.number(PAPER, "seconds") > 1.5 * short.number(PAPER, "seconds"))
            .then_some((short, long))
    })?;
    let [before, after] = [short, long].map(|it| 100.0 * it.number(PAPER, "accuracy_training"));
    let [early, late] = [short, long].map(|it| it.number(PAPER, "seconds"));
    let figures = format!("{before:.1}% after {early:.0} s, and {after:.1}% after {late:.0} s.");
    Trials(vec![short, long]).finding(after - before < 5.0, figures)
}

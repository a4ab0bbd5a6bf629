//! Table 7: networks that have not learned their language.

use super::{COUNTEREXAMPLES, DEFAULT, NETWORK_ACCURACY, ON_TRAINING, on_random_dfas, rows};
use crate::jobs::Job;
use crate::jobs::dfa::Method;
use crate::networks::{Recipe, Recurrent};
use crate::tables::estimate::Estimate;
use crate::tables::finding::Trials;
use crate::tables::{
    Claim, Finding, Protocol, Results, SECONDS, STATES, Source, Style, Table, Trial, columns,
};

const PAPER: Source = Source::Method(0);
/// The text names all but 500.
const LIMITS: [f64; 5] = [50.0, 100.0, 200.0, 500.0, 1000.0];

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let kept = Recurrent::kept_with_target("imperfect-10x10-gru", "dot");
    let mut budgets = LIMITS.map(|limit| protocol.budget(limit)).to_vec();
    budgets.dedup();
    let mut all = Vec::new();
    // The table needs networks that fail to learn, and smaller batches learn more.
    let protocol = Protocol { batch: Recipe::BATCH, ..protocol };
    for networks in protocol.networks([kept], on_random_dfas(protocol, (10, 10), &[50, 100])) {
        for budget in &budgets {
            let methods = [(Method::Abstraction, budget.seconds), DEFAULT];
            for mut row in rows(protocol, std::slice::from_ref(&networks), &methods) {
                row.labels.push(budget.seconds.to_string());
                for trial in &mut row.trials {
                    if let Job::Dfa { stages, .. } = &mut trial[0] {
                        stages.clone_from(&budgets);
                    }
                }
                all.push(row);
            }
        }
    }
    let abstraction = [
        ("cells", "cells", Style::Mean),
        ("abstraction_states", "the abstraction's states", Style::Mean),
        ("abstraction_accuracy", "its accuracy", Style::Percent),
    ];
    Table {
        paper: &super::SOURCE,
        name: "imperfect",
        title: "Weiss Table 7: imperfect networks",
        about: "Networks of random DFAs with 10 symbols and 10 states, trained in batches of 32, and one run on each that is measured at growing limits. \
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
                    let trials = at_last_limit(results)?;
                    let share = trials.percent(PAPER, "oracle_share");
                    trials.in_all(
                        |it| {
                            !it.is(PAPER, "has_converged") && it.number(PAPER, "oracle_share") < 0.5
                        },
                        format!("The oracle takes {share:.1}% of the limit."),
                    )
                },
            },
            Claim {
                says: "The last hypothesis is clearly more accurate than the abstraction.",
                check: |results| {
                    let trials = at_last_limit(results)?;
                    let lead = |it: &&Trial<'_>| {
                        it.number(PAPER, "accuracy_training")
                            - it.number(PAPER, "abstraction_accuracy")
                    };
                    let lead = Estimate::of(trials.0.iter().map(lead)).percent();
                    let [last, cells] = ["accuracy_training", "abstraction_accuracy"]
                        .map(|it| trials.percent(PAPER, it));
                    let figures =
                        format!("{last:.1}% against {cells:.1}%, a lead of {lead} points.");
                    trials.at_least(lead, 2.0, figures)
                },
            },
            Claim { says: "A longer limit gains only a little accuracy.", check: gain_from_time },
        ],
    }
}

fn at_last_limit<'r>(results: &'r Results<'_>) -> Option<Trials<'r>> {
    let last = &results.rows.last()?.row.labels[1];
    results.among(|it| it.labels[1] == *last)
}

/// Compares each run at its first limit and at its last.
fn gain_from_time(results: &Results<'_>) -> Option<Finding> {
    let first = &results.rows.first()?.row.labels[1];
    let (short, long) = (results.among(|it| it.labels[1] == *first)?, at_last_limit(results)?);
    let accuracy = |it: &Trial<'_>| it.number(PAPER, "accuracy_training");
    let digest = |it: &Trial<'_>| it.record(PAPER).map(|record| record.network_digest.clone());
    let gains = long.0.iter().filter_map(|long| {
        Some(accuracy(long) - accuracy(short.0.iter().find(|it| digest(it) == digest(long))?))
    });
    let gain = Estimate::of(gains).percent();
    let [before, after] = [&short, &long].map(|it| it.percent(PAPER, "accuracy_training"));
    let last = &long.0[0].labels[1];
    let figures = format!(
        "{before:.1}% after {first} s and {after:.1}% after {last} s, a gain of {gain} points."
    );
    long.finding(gain.mean < 5.0, figures)
}

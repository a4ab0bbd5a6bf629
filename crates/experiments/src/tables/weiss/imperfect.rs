//! Table 7: networks that have not learned their language.

use super::{COUNTEREXAMPLES, DEFAULT, NETWORK_ACCURACY, ON_TRAINING, on_random_dfas, rows};
use crate::jobs::Job;
use crate::jobs::dfa::Method;
use crate::networks::{Recipe, Recurrent};
use crate::tables::{
    Axis, Bar, Claim, Estimate, Finding, Plot, Protocol, Published, Results, SECONDS, STATES,
    Series, Source, Style, Table, Trial, Trials, columns,
};

const ABSTRACTION: Source = Source::Method(0);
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
        ("cells", "cells of the partitioning", Style::Mean),
        ("abstraction_states", "states of the partitioning's automaton", Style::Mean),
        ("abstraction_accuracy", "its accuracy", Style::Percent),
    ];
    Table {
        paper: &super::SOURCE,
        name: "imperfect",
        number: "Table 7",
        title: "imperfect networks",
        about: "Networks of random DFAs with 10 symbols and 10 states, trained in batches of 32, and one run on each that is measured at growing limits. \
                The result is the last hypothesis of L*; beside it stands the automaton of the last \
                partitioning. The default has its own limit of 30 s in every row.",
        labels: &["network", "limit (s of work)"],
        methods: &["abstraction", "default"],
        columns: columns(&[
            (Source::Network, &[NETWORK_ACCURACY]),
            (ABSTRACTION, &[SECONDS, STATES, COUNTEREXAMPLES, ON_TRAINING]),
            (ABSTRACTION, &abstraction),
            (Source::Method(1), &[SECONDS, STATES, ON_TRAINING]),
        ]),
        plots: |results| vec![accuracy_over_time(results)],
        rows: all,
        published: vec![Published {
            what: "the networks' test accuracy",
            theirs: "under 80% (§9; §7.8 misprints it as 0.8%)",
            ours: |results| {
                Some(format!(
                    "{}%",
                    at_last_limit(results)?.estimate(Source::Network, "network_accuracy").percent()
                ))
            },
        }],
        claims: vec![
            Claim {
                says: "The extraction does not reach equivalence, and L* takes most of the time.",
                our_bar: "",
                check: does_not_converge,
            },
            Claim {
                says: "The last hypothesis is clearly more accurate than the abstraction.",
                our_bar: "by 2 points",
                check: hypothesis_leads,
            },
            Claim {
                says: "A longer limit gains only a little accuracy.",
                our_bar: "at most 5 points, from the first limit to the last",
                check: time_gains_little,
            },
        ],
    }
}

fn does_not_converge(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = at_last_limit(results)?;
    trials.in_all(
        |trial| {
            !trial.is(ABSTRACTION, "has_converged")
                && trial.number(ABSTRACTION, "oracle_share") < 0.5
        },
        format!(
            "The oracle takes {:.1}% of the limit.",
            trials.percent(ABSTRACTION, "oracle_share")
        ),
    )
}

fn hypothesis_leads(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = at_last_limit(results)?;
    let figures = ["accuracy_training", "abstraction_accuracy"];
    let lead = trials
        .mean_of(|trial| {
            trial.number(ABSTRACTION, figures[0]) - trial.number(ABSTRACTION, figures[1])
        })
        .percent();
    let [last, cells] = figures.map(|figure| trials.percent(ABSTRACTION, figure));
    trials.finding(
        [lead.against(Bar::AtLeast(2.0))],
        format!("It has {last:.1}% against {cells:.1}%, a lead of {lead} points."),
    )
}

fn time_gains_little(results: &Results<'_>) -> Option<Vec<Finding>> {
    let first = &results.rows.first()?.row.labels[1];
    let short = results.among(|trial| trial.labels[1] == *first)?;
    let long = at_last_limit(results)?;
    let accuracy = |trial: &Trial<'_>| trial.number(ABSTRACTION, "accuracy_training");
    let digest =
        |trial: &Trial<'_>| trial.record(ABSTRACTION).map(|record| record.network_digest.clone());
    let gains = long.0.iter().filter_map(|long| {
        Some(accuracy(long) - accuracy(short.0.iter().find(|short| digest(short) == digest(long))?))
    });
    let gain = Estimate::of(gains).percent();
    let [before, after] =
        [&short, &long].map(|trials| trials.percent(ABSTRACTION, "accuracy_training"));
    let last = &long.0[0].labels[1];
    let text = format!(
        "It is {before:.1}% after {first} s and {after:.1}% after {last} s, a gain of {gain} points."
    );
    long.finding([gain.against(Bar::AtMost(5.0))], text)
}

fn at_last_limit<'r>(results: &'r Results<'_>) -> Option<Trials<'r>> {
    let last = &results.rows.last()?.row.labels[1];
    results.among(|trial| trial.labels[1] == *last)
}

fn accuracy_over_time(results: &Results<'_>) -> Plot {
    let curve = |name: &str, source, figure| {
        let point = |&limit: &f64| {
            let trials = results.among(|trial| trial.labels[1] == limit.to_string())?;
            Some([Estimate::exact(limit.log10()), trials.estimate(source, figure).percent()])
        };
        Series { name: name.into(), points: LIMITS.iter().filter_map(point).collect() }
    };
    Plot {
        name: "accuracy",
        title: "More time gains little, and the hypothesis stays ahead of the abstraction".into(),
        x: Axis::Logarithmic("the limit, in seconds of the authors' work".into()),
        y: Axis::Percent("% agreement on training words".into()),
        series: vec![
            curve("the last hypothesis of L*", ABSTRACTION, "accuracy_training"),
            curve("the abstraction's own automaton", ABSTRACTION, "abstraction_accuracy"),
            curve("default, with its own limit", Source::Method(1), "accuracy_training"),
        ],
        is_joined: true,
    }
}

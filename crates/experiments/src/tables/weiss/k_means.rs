//! Table 3: k-means clustering.

use super::{AT_100, AT_1000, DEFAULT, ON_TRAINING, USUAL_SECONDS, rows, small_regular};
use crate::jobs::dfa::Method;
use crate::tables::{
    Axis, Bar, Claim, Finding, Protocol, Results, SECONDS, STATES, Source, Style, Table, Trial,
    by_row, columns,
};

const CLUSTERS: Source = Source::Method(0);
const ABSTRACTION: Source = Source::Method(1);

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let k_means = (Method::KMeans { clusters: 31 }, USUAL_SECONDS);
    let methods = [k_means, (Method::Abstraction, USUAL_SECONDS), DEFAULT];
    Table {
        paper: &super::SOURCE,
        name: "k-means",
        number: "Table 3",
        title: "k-means clustering",
        about: "The networks of Table 1. The states after 5,000 distinct prefixes are clustered \
                for k = 1, 6, …, 31, with one start of k-means++ each and no time limit. The DFA \
                that agrees best with the network on its test words is minimised.",
        labels: &["network"],
        methods: &["k-means", "abstraction", "default"],
        columns: columns(&[
            (CLUSTERS, &[SECONDS, ("clusters", "k", Style::Mean), STATES]),
            (CLUSTERS, &[AT_100, AT_1000, ON_TRAINING]),
            (ABSTRACTION, &[SECONDS, STATES, AT_1000]),
            (Source::Method(2), &[SECONDS, STATES, AT_1000]),
        ]),
        plots: |results| {
            vec![by_row(
                results,
                "accuracy_1000",
                "k-means falls behind on LSTMs and on larger DFAs",
                Axis::Percent("% of words of 1,000 symbols on which DFA and network agree".into()),
            )]
        },
        rows: rows(protocol, &small_regular(protocol), &methods),
        published: vec![],
        claims: vec![
            Claim {
                says: "On GRUs of the smaller DFAs, k-means is often perfect or nearly so.",
                our_bar: "at least 98% at length 1000, for half of the networks",
                check: suits_small_grus,
            },
            Claim {
                says: "On LSTMs and on the larger DFAs, the abstraction is far more accurate.",
                our_bar: "by 5 points at length 1000",
                check: falls_behind_elsewhere,
            },
        ],
    }
}

fn suits_small_grus(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = results.among(is_small_gru)?;
    let mean = trials.estimate(CLUSTERS, "accuracy_1000").percent();
    let share = trials.share(|trial| trial.number(CLUSTERS, "accuracy_1000") >= 0.98);
    trials.finding(
        [share.against(Bar::AtLeast(50.0))],
        format!("k-means reaches 98% on {share} of the networks. Its mean accuracy is {mean}%."),
    )
}

fn falls_behind_elsewhere(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = results.among(|trial| !is_small_gru(trial))?;
    let [abstraction, clusters] =
        [ABSTRACTION, CLUSTERS].map(|by| trials.percent(by, "accuracy_1000"));
    let lead = trials.lead([ABSTRACTION, CLUSTERS], "accuracy_1000").percent();
    let text = format!(
        "It has {abstraction:.1}% against {clusters:.1}%, a lead of {lead} points over {} networks.",
        trials.len()
    );
    trials.finding([lead.against(Bar::AtLeast(5.0))], text)
}

fn is_small_gru(trial: &Trial<'_>) -> bool {
    trial.names("gru") && (trial.names(" 5 states") || trial.names("x5-"))
}

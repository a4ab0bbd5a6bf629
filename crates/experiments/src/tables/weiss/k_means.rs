//! Table 3: k-means clustering.

use super::{AT_100, AT_1000, DEFAULT, ON_TRAINING, USUAL_SECONDS, rows, small_regular};
use crate::jobs::dfa::Method;
use crate::tables::{Claim, Protocol, SECONDS, STATES, Source, Style, Table, Trial, columns};

const CLUSTERS: Source = Source::Method(0);
const PAPER: Source = Source::Method(1);

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let k_means = (Method::KMeans { clusters: 31 }, USUAL_SECONDS);
    let methods = [k_means, (Method::Abstraction, USUAL_SECONDS), DEFAULT];
    Table {
        paper: &super::SOURCE,
        name: "k-means",
        title: "Weiss Table 3: k-means clustering",
        about: "The networks of Table 1. The states after 5,000 distinct prefixes are clustered \
                for k = 1, 6, …, 31, with one start of k-means++ each and no time limit. The DFA \
                that agrees best with the network on its test words is minimised.",
        labels: &["network"],
        methods: &["k-means", "paper", "default"],
        columns: columns(&[
            (CLUSTERS, &[SECONDS, ("clusters", "k", Style::Mean), STATES]),
            (CLUSTERS, &[AT_100, AT_1000, ON_TRAINING]),
            (PAPER, &[SECONDS, STATES, AT_1000]),
            (Source::Method(2), &[SECONDS, STATES, AT_1000]),
        ]),
        charted: "accuracy_1000",
        rows: rows(protocol, &small_regular(protocol), &methods),
        claims: vec![
            Claim {
                says: "On GRUs of the smaller DFAs, k-means is perfect or nearly so.",
                check: |results| {
                    let trials = results.among(is_small_gru)?;
                    let mean = trials.estimate(CLUSTERS, "accuracy_1000").percent();
                    let near = trials.count(|it| it.number(CLUSTERS, "accuracy_1000") >= 0.98);
                    let figures = format!(
                        "{mean}% at length 1000, and at least 98% in {}, with seven values of k and one start for each.",
                        trials.tally(near)
                    );
                    trials.at_least(mean, 98.0, figures)
                },
            },
            Claim {
                says: "On LSTMs and on the larger DFAs, the paper's method is far more accurate.",
                check: |results| {
                    let trials = results.among(|it| !is_small_gru(it))?;
                    let [ours, theirs] =
                        [PAPER, CLUSTERS].map(|it| trials.percent(it, "accuracy_1000"));
                    let lead = trials.lead([PAPER, CLUSTERS], "accuracy_1000").percent();
                    let figures = format!(
                        "{ours:.1}% against {theirs:.1}% at length 1000, a lead of {lead} points over {} networks.",
                        trials.len()
                    );
                    trials.at_least(lead, 5.0, figures)
                },
            },
        ],
    }
}

fn is_small_gru(trial: &Trial<'_>) -> bool {
    trial.names("gru") && (trial.names(" 5 states") || trial.names("x5-"))
}

//! Table 8: email addresses.

use super::{
    ADVERSARIAL, COUNTEREXAMPLES, DEFAULT, LONG_SECONDS, NETWORK_ACCURACY, ON_TRAINING,
    first_adversarial, kept_and_trained, rows,
};
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::Cell;
use crate::tables::{Claim, Profile, SECONDS, STATES, Source, Table, columns};

const PAPER: Source = Source::Method(0);
const RANDOM: Source = Source::Method(1);
const CLUSTERS: Source = Source::Method(2);

pub(in crate::tables) fn table(profile: Profile) -> Table {
    let networks = kept_and_trained(profile, &Language::Email, &[("email-lstm", Cell::Lstm, 100)]);
    let methods = [Method::Abstraction, Method::RandomSampling, Method::KMeans { clusters: 100 }];
    let methods = Vec::from_iter(methods.map(|it| (it, LONG_SECONDS)).into_iter().chain([DEFAULT]));
    Table {
        paper: &super::SOURCE,
        name: "email",
        title: "Weiss Table 8: email addresses",
        about: "A two-layer LSTM of 100 units, and 400 s for each of the paper's oracles. The \
                learners start with `a@b.com`, since the paper's `0@m.com` is not in its language. \
                k-means tries seven values of k up to 100 on 5,000 states, where the paper \
                clusters all states of the training set.",
        labels: &["network"],
        methods: &["paper", "random sampling", "k-means", "default"],
        columns: columns(&[
            (Source::Network, &[NETWORK_ACCURACY]),
            (PAPER, &[SECONDS, STATES, COUNTEREXAMPLES, ADVERSARIAL, ON_TRAINING]),
            (RANDOM, &[SECONDS, STATES, COUNTEREXAMPLES, ADVERSARIAL, ON_TRAINING]),
            (CLUSTERS, &[STATES, ON_TRAINING]),
            (Source::Method(3), &[SECONDS, STATES, ON_TRAINING]),
        ]),
        charted: "accuracy_training",
        rows: rows(profile, &networks, &methods),
        claims: vec![
            Claim {
                says: "The method quickly finds words that the network misclassifies, such as `25.net`.",
                check: |results| {
                    let trials = results.all()?;
                    let words = trials.each(|it| first_adversarial(it, PAPER));
                    trials.in_all(|it| it.number(PAPER, "adversarial") > 0.0, words)
                },
            },
            Claim {
                says: "It extracts no representative DFA in 400 s.",
                check: |results| {
                    let trials = results.all()?;
                    let accuracy = trials.percent(PAPER, "accuracy_training");
                    trials.in_all(
                        |it| it.number(PAPER, "accuracy_training") < 0.99,
                        format!("Its accuracy on training words is {accuracy:.1}%."),
                    )
                },
            },
            Claim {
                says: "Random sampling finds no counterexample beyond the one that it is given.",
                check: |results| {
                    let trials = results.all()?;
                    let found = trials.each(|it| {
                        let seconds = it.number(RANDOM, "seconds");
                        format!(
                            "{} in {seconds:.0} s, that one included",
                            it.number(RANDOM, "counterexamples")
                        )
                    });
                    trials.in_all(|it| it.number(RANDOM, "counterexamples") <= 1.0, found)
                },
            },
            Claim {
                says: "k-means gives the automaton that rejects every word.",
                check: |results| {
                    let trials = results.all()?;
                    let found = trials.each(|it| {
                        let accuracy = 100.0 * it.number(CLUSTERS, "accuracy_training");
                        format!("{} states and {accuracy:.1}%", it.number(CLUSTERS, "states"))
                    });
                    trials.in_all(|it| it.is(CLUSTERS, "accepts_nothing"), found)
                },
            },
        ],
    }
}

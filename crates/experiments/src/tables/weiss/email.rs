//! Table 8: email addresses.

use super::{
    ADVERSARIAL, COUNTEREXAMPLES, DEFAULT, IN_ORDER, LONG_SECONDS, NETWORK_ACCURACY, ON_TRAINING,
    REVERSED, first_adversarial, kept_and_trained, rows,
};
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::Cell;
use crate::tables::finding::under;
use crate::tables::{Claim, Protocol, SECONDS, STATES, Source, Table, WORK, columns};

const PAPER: Source = Source::Method(0);
const RANDOM: Source = Source::Method(1);
const CLUSTERS: Source = Source::Method(2);
const SETTINGS: [(&str, Source); 2] = [(IN_ORDER, PAPER), (REVERSED, Source::Method(4))];

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let networks =
        kept_and_trained(protocol, &Language::Email, &[("email-lstm", Cell::Lstm, 100)], 1);
    let methods = [Method::Abstraction, Method::RandomSampling, Method::KMeans { clusters: 100 }];
    let methods = Vec::from_iter(
        methods
            .map(|it| (it, LONG_SECONDS))
            .into_iter()
            .chain([DEFAULT, (Method::ReversedAbstraction, LONG_SECONDS)]),
    );
    Table {
        paper: &super::SOURCE,
        name: "email",
        title: "Weiss Table 8: email addresses",
        about: "A two-layer LSTM of 100 units, and 400 s for each of the paper's oracles. The \
                learners start with `a@b.com`, since the paper's `0@m.com` is not in its language. \
                k-means tries seven values of k up to 100 on 5,000 states, where the paper \
                clusters all states of the training set.",
        labels: &["network"],
        methods: &["paper", "random sampling", "k-means", "default", "reversed"],
        columns: columns(&[
            (Source::Network, &[NETWORK_ACCURACY]),
            (PAPER, &[WORK, STATES, COUNTEREXAMPLES, ADVERSARIAL, ON_TRAINING]),
            (Source::Method(4), &[ADVERSARIAL, ON_TRAINING]),
            (RANDOM, &[STATES, COUNTEREXAMPLES, ADVERSARIAL, ON_TRAINING]),
            (CLUSTERS, &[STATES, ON_TRAINING]),
            (Source::Method(3), &[SECONDS, STATES, ON_TRAINING]),
        ]),
        charted: "accuracy_training",
        rows: rows(protocol, &networks, &methods),
        claims: vec![
            Claim {
                says: "The method quickly finds words that the network misclassifies, such as `25.net`.",
                check: |results| {
                    under(&SETTINGS, |by| {
                        let trials = results.run_by(by, |_| true)?;
                        let words = trials.each(|it| first_adversarial(it, by));
                        trials.in_some(
                            |it| it.number(by, "adversarial") > 0.0,
                            format!("It finds {words}."),
                        )
                    })
                },
            },
            Claim {
                says: "It extracts no representative DFA in 400 s.",
                check: |results| {
                    under(&SETTINGS, |by| {
                        let trials = results.run_by(by, |_| true)?;
                        let accuracy = trials.percents(by, "accuracy_training");
                        trials.in_some(
                            |it| it.number(by, "accuracy_training") < 0.99,
                            format!("Its accuracy on training words is {accuracy}."),
                        )
                    })
                },
            },
            Claim {
                says: "Random sampling finds no counterexample beyond the one that it is given.",
                check: |results| {
                    let trials = results.all()?;
                    let found = format!(
                        "It has {}, that one included.",
                        trials.list(RANDOM, "counterexamples")
                    );
                    trials.in_some(|it| it.number(RANDOM, "counterexamples") <= 1.0, found)
                },
            },
            Claim {
                says: "k-means gives the automaton that rejects every word.",
                check: |results| {
                    let trials = results.all()?;
                    let found = format!("It has {} states.", trials.list(CLUSTERS, "states"));
                    trials.in_some(|it| it.is(CLUSTERS, "accepts_nothing"), found)
                },
            },
        ],
    }
}

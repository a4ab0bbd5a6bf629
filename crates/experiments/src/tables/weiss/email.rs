//! Table 8: email addresses.

use super::{
    ADVERSARIAL, COUNTEREXAMPLES, DEFAULT, IN_ORDER, LONG_SECONDS, NETWORK_ACCURACY, ON_TRAINING,
    REVERSED, adversarial_words, kept_and_trained, rows,
};
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::Cell;
use crate::tables::{
    Axis, Claim, Finding, Protocol, Results, SECONDS, STATES, Source, Table, WORK, by_row, columns,
    under,
};

const ABSTRACTION: Source = Source::Method(0);
const RANDOM: Source = Source::Method(1);
const CLUSTERS: Source = Source::Method(2);
const SETTINGS: [(&str, Source); 2] = [(IN_ORDER, ABSTRACTION), (REVERSED, Source::Method(4))];

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let networks =
        kept_and_trained(protocol, &Language::Email, &[("email-lstm", Cell::Lstm, 100)], 2);
    let methods = [Method::Abstraction, Method::RandomSampling, Method::KMeans { clusters: 100 }];
    let methods = Vec::from_iter(
        methods
            .map(|method| (method, LONG_SECONDS))
            .into_iter()
            .chain([DEFAULT, (Method::ReversedAbstraction, LONG_SECONDS)]),
    );
    Table {
        paper: &super::SOURCE,
        name: "email",
        number: "Table 8",
        title: "email addresses",
        about: "A two-layer LSTM of 100 units, and 400 s for each of the paper's oracles. The \
                learners start with `a@b.com`, since the paper's `0@m.com` is not in its language. \
                k-means tries seven values of k up to 100 on 5,000 states, where the paper \
                clusters all states of the training set.",
        labels: &["network"],
        methods: &["abstraction", "random sampling", "k-means", "default", "reversed"],
        columns: columns(&[
            (Source::Network, &[NETWORK_ACCURACY]),
            (ABSTRACTION, &[WORK, STATES, COUNTEREXAMPLES, ADVERSARIAL, ON_TRAINING]),
            (Source::Method(4), &[ADVERSARIAL, ON_TRAINING]),
            (RANDOM, &[STATES, COUNTEREXAMPLES, ADVERSARIAL, ON_TRAINING]),
            (CLUSTERS, &[STATES, ON_TRAINING]),
            (Source::Method(3), &[SECONDS, STATES, ON_TRAINING]),
        ]),
        plots: |results| {
            vec![by_row(
                results,
                "accuracy_training",
                "The paper's methods seldom find a faithful DFA",
                Axis::Percent("% of training words on which DFA and network agree".into()),
            )]
        },
        rows: rows(protocol, &networks, &methods),
        published: vec![],
        claims: vec![
            Claim {
                says: "The method quickly finds words that the network misclassifies, such as `25.net`.",
                our_bar: "",
                check: finds_mistakes,
            },
            Claim {
                says: "It extracts no representative DFA in 400 s.",
                our_bar: "under 99% on the training words",
                check: stays_unfaithful,
            },
            Claim {
                says: "Random sampling finds no counterexample beyond the one that it is given.",
                our_bar: "",
                check: sampling_finds_nothing,
            },
            Claim {
                says: "k-means gives the automaton that rejects every word.",
                our_bar: "",
                check: clusters_reject_all,
            },
        ],
    }
}

fn finds_mistakes(results: &Results<'_>) -> Option<Vec<Finding>> {
    under(&SETTINGS, |by| {
        let trials = results.run_by(by, |_| true)?;
        trials
            .in_some(|trial| trial.number(by, "adversarial") > 0.0, adversarial_words(&trials, by))
    })
}

fn stays_unfaithful(results: &Results<'_>) -> Option<Vec<Finding>> {
    under(&SETTINGS, |by| {
        let trials = results.run_by(by, |_| true)?;
        let text = format!("The DFAs have {}.", trials.percents(by, "accuracy_training"));
        trials.in_some(|trial| trial.number(by, "accuracy_training") < 0.99, text)
    })
}

fn sampling_finds_nothing(results: &Results<'_>) -> Option<Vec<Finding>> {
    results.all()?.in_some(|trial| trial.number(RANDOM, "counterexamples") <= 1.0, String::new())
}

fn clusters_reject_all(results: &Results<'_>) -> Option<Vec<Finding>> {
    results.all()?.in_some(|trial| trial.is(CLUSTERS, "accepts_nothing"), String::new())
}

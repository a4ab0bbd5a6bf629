//! Tables 4 and 5, and Figures 1 and 2: balanced parentheses.

use super::{
    ADVERSARIAL, DEFAULT, DEPTH, IN_ORDER, LAST_DEPTH, LONG_SECONDS, NETWORK_ACCURACY, ON_TRAINING,
    REVERSED, first_adversarial, kept_and_trained, rows,
};
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::Cell;
use crate::tables::finding::under;
use crate::tables::{Claim, Protocol, SECONDS, STATES, Source, Style, Table, Trial, WORK, columns};

const PAPER: Source = Source::Method(0);
const RANDOM: Source = Source::Method(1);
const SETTINGS: [(&str, Source); 2] = [(IN_ORDER, PAPER), (REVERSED, Source::Method(3))];

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let kept = [("bp-gru", Cell::Gru, 50), ("bp-lstm", Cell::Lstm, 50)];
    let networks = kept_and_trained(protocol, &Language::Parentheses, &kept, 2);
    let methods = [
        (Method::Abstraction, LONG_SECONDS),
        (Method::RandomSampling, LONG_SECONDS),
        DEFAULT,
        (Method::ReversedAbstraction, LONG_SECONDS),
    ];
    let nest = ("deepest_nest", "deepest nest", Style::Mean);
    Table {
        paper: &super::SOURCE,
        name: "parentheses",
        title: "Weiss Tables 4 and 5, Figures 1 and 2: balanced parentheses",
        about: "Two-layer networks of 50 units, and 400 s for each of the paper's methods. A DFA is \
                right to a depth if it is right on every word that nests no deeper; its deepest \
                nest is the deepest `((…))` that it accepts. Both are the best of any hypothesis, \
                but for the default, whose depth is its result's. A counterexample is adversarial \
                if the network is wrong on it.",
        labels: &["network"],
        methods: &["paper", "random sampling", "default", "reversed"],
        columns: columns(&[
            (Source::Network, &[NETWORK_ACCURACY]),
            (PAPER, &[WORK, STATES, ON_TRAINING, DEPTH, nest, ADVERSARIAL]),
            (Source::Method(3), &[DEPTH, ADVERSARIAL]),
            (RANDOM, &[STATES, ON_TRAINING, DEPTH, nest, ADVERSARIAL]),
            (Source::Method(2), &[SECONDS, STATES, ON_TRAINING, LAST_DEPTH]),
        ]),
        charted: "accuracy_training",
        rows: rows(protocol, &networks, &methods),
        claims: vec![
            Claim {
                says: "The abstraction leads L* to deeper nesting than random sampling does.",
                check: |results| {
                    under(&SETTINGS, |by| {
                        let trials = results.run_by(by, |_| true)?;
                        let [ours, theirs] = [by, RANDOM].map(|by| trials.list(by, "depth"));
                        trials.in_some(
                            |it| it.number(by, "depth") > it.number(RANDOM, "depth"),
                            format!("Depths {ours} against {theirs}."),
                        )
                    })
                },
            },
            Claim {
                says: "On the GRU it finds an adversarial word, and random sampling finds none (§7.9.1).",
                check: |results| {
                    under(&SETTINGS, |by| {
                        let trials = results.run_by(by, |it| it.names("gru"))?;
                        let finds = |it: &Trial<'_>, by| it.number(by, "adversarial") > 0.0;
                        let words = trials.each(|it| first_adversarial(it, by));
                        let count = trials.count(|it| finds(it, RANDOM));
                        trials.in_some(
                            |it| finds(it, by) && !finds(it, RANDOM),
                            format!("It finds {words}; random sampling finds some in {count}."),
                        )
                    })
                },
            },
        ],
    }
}

//! Tables 4 and 5, and Figures 1 and 2: balanced parentheses.

use super::{
    ADVERSARIAL, DEFAULT, DEPTH, LAST_DEPTH, LONG_SECONDS, NETWORK_ACCURACY, ON_TRAINING,
    first_adversarial, kept_and_trained, rows,
};
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::Cell;
use crate::tables::{Claim, Profile, SECONDS, STATES, Source, Style, Table, Trial, columns};

const PAPER: Source = Source::Method(0);
const RANDOM: Source = Source::Method(1);

pub(in crate::tables) fn table(profile: Profile) -> Table {
    let kept = [("bp-gru", Cell::Gru, 50), ("bp-lstm", Cell::Lstm, 50)];
    let networks = kept_and_trained(profile, &Language::Parentheses, &kept);
    let methods =
        [(Method::Abstraction, LONG_SECONDS), (Method::RandomSampling, LONG_SECONDS), DEFAULT];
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
        methods: &["paper", "random sampling", "default"],
        columns: columns(&[
            (Source::Network, &[NETWORK_ACCURACY]),
            (PAPER, &[SECONDS, STATES, ON_TRAINING, DEPTH, nest, ADVERSARIAL]),
            (RANDOM, &[SECONDS, STATES, ON_TRAINING, DEPTH, nest, ADVERSARIAL]),
            (Source::Method(2), &[SECONDS, STATES, ON_TRAINING, LAST_DEPTH]),
        ]),
        charted: "accuracy_training",
        rows: rows(profile, &networks, &methods),
        claims: vec![
            Claim {
                says: "The abstraction leads L* to deeper nesting than random sampling does.",
                check: |results| {
                    let trials = results.all()?;
                    let depths = |it: &Trial<'_>| [PAPER, RANDOM].map(|by| it.number(by, "depth"));
                    trials.in_all(
                        |it| depths(it)[0] > depths(it)[1],
                        trials.each(|it| {
                            format!("depth {} against {}", depths(it)[0], depths(it)[1])
                        }),
                    )
                },
            },
            Claim {
                says: "On the GRU it finds an adversarial word, and random sampling finds none (§7.9.1).",
                check: |results| {
                    let trials = results.among(|it| it.names("gru"))?;
                    let finds = |it: &Trial<'_>, by| it.number(by, "adversarial") > 0.0;
                    let words =
                        |it: &Trial<'_>| [PAPER, RANDOM].map(|by| first_adversarial(it, by));
                    trials.in_all(
                        |it| finds(it, PAPER) && !finds(it, RANDOM),
                        trials.each(|it| words(it).join("; random sampling, ")),
                    )
                },
            },
        ],
    }
}

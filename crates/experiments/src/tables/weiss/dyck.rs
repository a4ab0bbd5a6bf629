//! §8.1.2, §8.1.3 and Figures 4 to 6: Dyck-3, from a language model.

use super::{
    COUNTEREXAMPLES, DEFAULT, DEPTH, IN_ORDER, LAST_DEPTH, LONG_SECONDS, ON_TRAINING, REVERSED,
    kept_and_trained, rows,
};
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::Cell;
use crate::tables::finding::under;
use crate::tables::{Claim, Protocol, SECONDS, STATES, Source, Style, Table, Trial, WORK, columns};

const PAPER: Source = Source::Method(0);
const LONG: Source = Source::Method(1);
const SHORT: Source = Source::Method(2);
const SETTINGS: [(&str, Source); 2] = [(IN_ORDER, PAPER), (REVERSED, Source::Method(4))];
const SAMPLES: [(&str, Source); 2] =
    [("Samples of up to 100 symbols", LONG), ("Samples of 50 to 100 symbols", Source::Method(5))];

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let networks =
        kept_and_trained(protocol, &Language::Dyck, &[("dyck3-lm-gru", Cell::Gru, 50)], 1);
    let own = |longest| (Method::OwnSamples { longest }, LONG_SECONDS);
    let methods = [
        (Method::Abstraction, LONG_SECONDS),
        own(100),
        own(10),
        DEFAULT,
        (Method::ReversedAbstraction, LONG_SECONDS),
        (Method::LongOwnSamples, LONG_SECONDS),
    ];
    let shown = [WORK, STATES, COUNTEREXAMPLES, DEPTH, ON_TRAINING];
    Table {
        paper: &super::SOURCE,
        name: "dyck",
        title: "Weiss Figures 4 to 6: Dyck-3",
        about: "A two-layer GRU of 50 units, trained as a language model and read with a threshold \
                of 0.01. L* has 400 s with the abstraction, and with the model's own samples of up \
                to 100 and up to 10 symbols. Each run starts with `()` and `)`. A DFA shows a \
                mistake if the network accepts an unbalanced word that is the shortest accepted \
                one through some transition.",
        labels: &["network"],
        methods: &[
            "paper",
            "long samples",
            "short samples",
            "default",
            "reversed",
            "longest samples",
        ],
        columns: columns(&[
            (PAPER, &shown),
            (PAPER, &[("deepest_nest", "deepest nest", Style::Mean)]),
            (Source::Method(4), &[DEPTH]),
            (LONG, &shown),
            (SHORT, &shown),
            (Source::Method(3), &[SECONDS, STATES, LAST_DEPTH, ON_TRAINING]),
        ]),
        charted: "accuracy_training",
        rows: rows(protocol, &networks, &methods),
        claims: vec![
            Claim {
                says: "The abstraction teaches L* one nesting after another, with many of depth 3 by the 24th hypothesis.",
                check: |results| {
                    under(&SETTINGS, |by| {
                        let trials = results.run_by(by, |_| true)?;
                        let [all, some] = ["depth", "deepest_nest"].map(|it| trials.list(by, it));
                        let reached =
                            format!("All nestings to depth {all}, and some to depth {some}.");
                        trials.in_some(|it| it.number(by, "deepest_nest") >= 3.0, reached)
                    })
                },
            },
            Claim {
                says: "The extraction shows words on which the network is wrong, such as `[([a]])`.",
                check: |results| {
                    under(&SETTINGS, |by| {
                        let trials = results.run_by(by, |_| true)?;
                        let words = trials.each(|it| {
                            shown_mistake(it, by).map_or("none".into(), |word| format!("`{word}`"))
                        });
                        trials.in_some(
                            |it| shown_mistake(it, by).is_some(),
                            format!("It shows {words}."),
                        )
                    })
                },
            },
            Claim {
                says: "With long samples L* never gets past its first one; with short ones it makes 23 hypotheses.",
                check: |results| {
                    under(&SAMPLES, |long| {
                        let trials = results.run_by(long, |_| true)?;
                        // The starting word `()` is the first counterexample of each run.
                        let found = |it: &Trial<'_>, by| it.number(by, "counterexamples") - 1.0;
                        let [of_long, of_short] =
                            [long, SHORT].map(|by| trials.each(|it| found(it, by).to_string()));
                        trials.in_some(
                            |it| found(it, long) <= 1.0 && found(it, SHORT) >= 20.0,
                            format!(
                                "It takes in {of_long} long samples, and {of_short} short ones."
                            ),
                        )
                    })
                },
            },
        ],
    }
}

fn shown_mistake<'a>(trial: &'a Trial<'_>, method: Source) -> Option<&'a str> {
    trial.value(method, "shown_mistake").as_str()
}

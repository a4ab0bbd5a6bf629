//! §8.1.1 and Figure 3: aⁿbⁿ, from a language model.

use super::{
    COUNTEREXAMPLES, DEFAULT, DEPTH, IN_ORDER, LAST_DEPTH, LONG_SECONDS, ON_TRAINING, REVERSED,
    kept_and_trained, rows,
};
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::Cell;
use crate::tables::finding::under;
use crate::tables::{Claim, Protocol, SECONDS, STATES, Source, Style, Table, WORK, columns};

const PAPER: Source = Source::Method(0);
const SETTINGS: [(&str, Source); 2] = [(IN_ORDER, PAPER), (REVERSED, Source::Method(2))];

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let networks =
        kept_and_trained(protocol, &Language::AnBn, &[("anbn-lm-lstm", Cell::Lstm, 50)], 3);
    let oracle = ("oracle_share", "the oracle's share", Style::Percent);
    Table {
        paper: &super::SOURCE,
        name: "anbn",
        title: "Weiss Figure 3: aⁿbⁿ",
        about: "A two-layer LSTM of 50 units, trained as a language model. It accepts a word if each \
                symbol and the end have a probability of at least 0.1. The limit is 400 s, and the \
                depth is the greatest n up to which a hypothesis is right.",
        labels: &["network"],
        methods: &["paper", "default", "reversed"],
        columns: columns(&[
            (PAPER, &[WORK, oracle, STATES, COUNTEREXAMPLES, DEPTH, ON_TRAINING]),
            (Source::Method(2), &[DEPTH]),
            (Source::Method(1), &[SECONDS, STATES, LAST_DEPTH, ON_TRAINING]),
        ]),
        charted: "states",
        rows: rows(
            protocol,
            &networks,
            &[
                (Method::Abstraction, LONG_SECONDS),
                DEFAULT,
                (Method::ReversedAbstraction, LONG_SECONDS),
            ],
        ),
        claims: vec![
            Claim {
                says: "The hypotheses are right up to ever greater n, and reach n = 20 in 400 s.",
                check: |results| {
                    under(&SETTINGS, |by| {
                        let trials = results.run_by(by, |_| true)?;
                        let reached = format!("They reach n = {}.", trials.list(by, "depth"));
                        trials.in_some(|it| it.number(by, "depth") >= 20.0, reached)
                    })
                },
            },
            Claim {
                says: "Most of the time goes into L*, and little into finding counterexamples.",
                check: |results| {
                    under(&SETTINGS, |by| {
                        let trials = results.run_by(by, |_| true)?;
                        let share =
                            format!("The oracle takes {}.", trials.percents(by, "oracle_share"));
                        trials.in_some(|it| it.number(by, "oracle_share") < 0.5, share)
                    })
                },
            },
        ],
    }
}

//! §8.1.1 and Figure 3: aⁿbⁿ, from a language model.

use super::{
    COUNTEREXAMPLES, DEFAULT, DEPTH, IN_ORDER, LAST_DEPTH, LONG_SECONDS, ON_TRAINING, REVERSED,
    kept_and_trained, rows,
};
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::Cell;
use crate::tables::{
    Axis, Claim, Finding, Protocol, Published, Results, SECONDS, STATES, Source, Style, Table,
    WORK, by_row, columns, under,
};

const ABSTRACTION: Source = Source::Method(0);
const SETTINGS: [(&str, Source); 2] = [(IN_ORDER, ABSTRACTION), (REVERSED, Source::Method(2))];

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let networks =
        kept_and_trained(protocol, &Language::AnBn, &[("anbn-lm-lstm", Cell::Lstm, 50)], 3);
    let oracle = ("oracle_share", "the oracle's share", Style::Percent);
    Table {
        paper: &super::SOURCE,
        name: "anbn",
        number: "Figure 3",
        title: "aⁿbⁿ",
        about: "A two-layer LSTM of 50 units, trained as a language model. It accepts a word if each \
                symbol and the end have a probability of at least 0.1. The limit is 400 s, and the \
                depth is the greatest n up to which a hypothesis is right.",
        labels: &["network"],
        methods: &["abstraction", "default", "reversed"],
        columns: columns(&[
            (ABSTRACTION, &[WORK, oracle, STATES, COUNTEREXAMPLES, DEPTH, ON_TRAINING]),
            (Source::Method(2), &[DEPTH]),
            (Source::Method(1), &[SECONDS, STATES, LAST_DEPTH, ON_TRAINING]),
        ]),
        plots: |results| {
            vec![by_row(
                results,
                "depth",
                "How far the hypotheses get depends on the network",
                Axis::Linear("right up to n".into()),
            )]
        },
        rows: rows(
            protocol,
            &networks,
            &[
                (Method::Abstraction, LONG_SECONDS),
                DEFAULT,
                (Method::ReversedAbstraction, LONG_SECONDS),
            ],
        ),
        published: vec![Published {
            what: "the greatest n",
            theirs: "20 (§8.1.1)",
            ours: |results| Some(results.all()?.list(ABSTRACTION, "depth")),
        }],
        claims: vec![
            Claim {
                says: "The hypotheses are right up to ever greater n, and reach n = 20 in 400 s.",
                our_bar: "",
                check: reaches_twenty,
            },
            Claim {
                says: "Most of the time goes into L*, and little into finding counterexamples.",
                our_bar: "",
                check: learner_takes_most,
            },
        ],
    }
}

fn reaches_twenty(results: &Results<'_>) -> Option<Vec<Finding>> {
    under(&SETTINGS, |by| {
        let trials = results.run_by(by, |_| true)?;
        trials.in_some(
            |trial| trial.number(by, "depth") >= 20.0,
            format!("They reach n = {}.", trials.list(by, "depth")),
        )
    })
}

fn learner_takes_most(results: &Results<'_>) -> Option<Vec<Finding>> {
    under(&SETTINGS, |by| {
        let trials = results.run_by(by, |_| true)?;
        let text = format!("The oracle takes {}.", trials.percents(by, "oracle_share"));
        trials.in_some(|trial| trial.number(by, "oracle_share") < 0.5, text)
    })
}

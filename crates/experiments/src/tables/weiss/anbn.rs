//! §8.1.1 and Figure 3: aⁿbⁿ, from a language model.

use super::{
    COUNTEREXAMPLES, DEFAULT, DEPTH, LAST_DEPTH, LONG_SECONDS, ON_TRAINING, kept_and_trained, rows,
};
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::Cell;
use crate::tables::{Claim, Profile, SECONDS, STATES, Source, Style, Table, columns};

const PAPER: Source = Source::Method(0);

pub(in crate::tables) fn table(profile: Profile) -> Table {
    let networks = kept_and_trained(profile, &Language::AnBn, &[("anbn-lm-lstm", Cell::Lstm, 50)]);
    let oracle = ("oracle_share", "time in the oracle", Style::Percent);
    Table {
        paper: &super::SOURCE,
        name: "anbn",
        title: "Weiss Figure 3: aⁿbⁿ",
        about: "A two-layer LSTM of 50 units, trained as a language model. It accepts a word if each \
                symbol and the end have a probability of at least 0.1. The limit is 400 s, and the \
                depth is the greatest n up to which a hypothesis is right.",
        labels: &["network"],
        methods: &["paper", "default"],
        columns: columns(&[
            (PAPER, &[SECONDS, oracle, STATES, COUNTEREXAMPLES, DEPTH, ON_TRAINING]),
            (Source::Method(1), &[SECONDS, STATES, LAST_DEPTH, ON_TRAINING]),
        ]),
        charted: "states",
        rows: rows(profile, &networks, &[(Method::Abstraction, LONG_SECONDS), DEFAULT]),
        claims: vec![
            Claim {
                says: "The hypotheses are right up to ever greater n, and reach n = 20 in 400 s.",
                check: |results| {
                    let trials = results.all()?;
                    let reached = trials.each(|it| {
                        let seconds = it.number(PAPER, "seconds");
                        format!("n = {}, in a run of {seconds:.1} s", it.number(PAPER, "depth"))
                    });
                    trials.in_all(|it| it.number(PAPER, "depth") >= 20.0, reached)
                },
            },
            Claim {
                says: "Most of the time goes into L*, and little into finding counterexamples.",
                check: |results| {
                    let trials = results.all()?;
                    let share =
                        format!("The oracle takes {:.1}%.", trials.percent(PAPER, "oracle_share"));
                    trials.in_all(|it| it.number(PAPER, "oracle_share") < 0.5, share)
                },
            },
        ],
    }
}

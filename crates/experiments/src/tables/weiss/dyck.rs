//! §8.1.2, §8.1.3 and Figures 4 to 6: Dyck-3, from a language model.

use super::{
    COUNTEREXAMPLES, DEFAULT, DEPTH, LAST_DEPTH, LONG_SECONDS, ON_TRAINING, first_adversarial,
    kept_and_trained, rows,
};
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::Cell;
use crate::tables::{Claim, Profile, SECONDS, STATES, Source, Style, Table, Trial, columns};

const PAPER: Source = Source::Method(0);
const LONG: Source = Source::Method(1);
const SHORT: Source = Source::Method(2);

pub(in crate::tables) fn table(profile: Profile) -> Table {
    let networks = kept_and_trained(profile, &Language::Dyck, &[("dyck3-lm-gru", Cell::Gru, 50)]);
    let own = |longest| (Method::OwnSamples { longest }, LONG_SECONDS);
    let methods = [(Method::Abstraction, LONG_SECONDS), own(100), own(10), DEFAULT];
    let shown = [SECONDS, STATES, COUNTEREXAMPLES, DEPTH, ON_TRAINING];
    Table {
        paper: &super::SOURCE,
        name: "dyck",
        title: "Weiss Figures 4 to 6: Dyck-3",
        about: "A two-layer GRU of 50 units, trained as a language model and read with a threshold \
                of 0.01. L* has 400 s with the abstraction, and with the model's own samples of up \
                to 100 and up to 10 symbols. Each run starts with `()` and `)`.",
        labels: &["network"],
        methods: &["paper", "long samples", "short samples", "default"],
        columns: columns(&[
            (PAPER, &shown),
            (PAPER, &[("deepest_nest", "deepest nest", Style::Mean)]),
            (LONG, &shown),
            (SHORT, &shown),
            (Source::Method(3), &[SECONDS, STATES, LAST_DEPTH, ON_TRAINING]),
        ]),
        charted: "accuracy_training",
        rows: rows(profile, &networks, &methods),
        claims: vec![
            Claim {
                says: "The abstraction teaches L* one nesting after another, with many of depth 3 by the 24th hypothesis.",
                check: |results| {
                    let trials = results.all()?;
                    let reached = trials.each(|it| {
                        let (depth, nest) =
                            (it.number(PAPER, "depth"), it.number(PAPER, "deepest_nest"));
                        format!("all nestings to depth {depth}, and some to depth {nest}")
                    });
                    trials.in_all(|it| it.number(PAPER, "deepest_nest") >= 3.0, reached)
                },
            },
            Claim {
                says: "The extraction shows words on which the network is wrong, such as `[([a]])`.",
                check: |results| {
                    let trials = results.all()?;
                    let words = trials.each(|it| first_adversarial(it, PAPER));
                    trials.in_all(|it| it.number(PAPER, "adversarial") > 0.0, words)
                },
            },
            Claim {
                says: "With long samples L* never gets past its first one; with short ones it makes 23 hypotheses.",
                check: |results| {
                    let trials = results.all()?;
                    let used =
                        |it: &Trial<'_>| [LONG, SHORT].map(|by| it.number(by, "counterexamples"));
                    let counts = trials.each(|it| {
                        format!(
                            "{} counterexamples from long samples, and {} from short",
                            used(it)[0],
                            used(it)[1]
                        )
                    });
                    trials.in_all(|it| used(it)[0] <= 1.0 && used(it)[1] >= 20.0, counts)
                },
            },
        ],
    }
}

//! §7.4.1 and §7.7: the Tomita languages.

use super::{AT_1000, COUNTEREXAMPLES, DEFAULT, USUAL_SECONDS, rows};
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::{Cell, Recipe, Recurrent};
use crate::tables::{Claim, Profile, SECONDS, STATES, Shown, Source, Style, Table, Trial, columns};

const PAPER: Source = Source::Method(0);
const RANDOM: Source = Source::Method(1);
const IS_TARGET: Shown = ("is_target", "the true DFA", Style::Tally);
/// The sampler accepts no hypothesis, so it needs a limit, and the paper gives none.
const SAMPLING_SECONDS: f64 = 2.0;
/// The learning rate of `autex train`.
const OUR_RATE: f64 = 0.005;

pub(in crate::tables) fn table(profile: Profile) -> Table {
    let kept = |n| Recurrent::kept(&format!("tomita{n}-gru"), Language::Tomita(n));
    let trained = |learning_rate| {
        let recipe = Recipe { learning_rate, ..Recipe::new(Cell::Gru, 1, 50) };
        (1..=7).map(move |n| vec![Recurrent::trained(Language::Tomita(n), recipe)])
    };
    let networks =
        profile.networks((1..=7).map(kept), trained(None).chain(trained(Some(OUR_RATE))));
    let methods =
        [(Method::Abstraction, USUAL_SECONDS), (Method::RandomSampling, SAMPLING_SECONDS), DEFAULT];
    let accuracy = ("training_accuracy", "accuracy", Style::Percent);
    Table {
        paper: &super::SOURCE,
        name: "tomita",
        title: "Weiss §7.4.1: the Tomita languages",
        about: "One-layer GRUs of 50 units, trained by the recipe of §7.2 or, where a rate is named, \
                with the schedule of `autex train`. The paper gives no batch size, and ours is 32. \
                The paper's method is L* with the abstraction, a first \
                split of depth 10, and 100 random words before a hypothesis is accepted. Random \
                sampling is L* with 1,000 uniform words of each length from 1 up, for 2 s.",
        labels: &["network"],
        methods: &["paper", "random sampling", "default"],
        columns: columns(&[
            (Source::Training, &[("epochs", "epochs", Style::Mean), accuracy]),
            (PAPER, &[STATES, IS_TARGET, COUNTEREXAMPLES, AT_1000, SECONDS]),
            (RANDOM, &[STATES, IS_TARGET]),
            (Source::Method(2), &[STATES, IS_TARGET, SECONDS]),
        ]),
        charted: "states",
        rows: rows(profile, &networks, &methods),
        claims: vec![
            Claim {
                says: "By the recipe of §7.2, each language but the sixth is learned perfectly within 10 epochs.",
                check: |results| {
                    let trials = results.among(|it| {
                        it.training.is_some() && !it.names("tomita6") && !it.names("rate")
                    })?;
                    let epochs = |it: &Trial<'_>| it.number(Source::Training, "epochs");
                    trials.in_all(
                        |it| it.is(Source::Training, "validation_accuracy") && epochs(it) <= 10.0,
                        format!(
                            "The most epochs were {}.",
                            trials.most(Source::Training, "epochs")
                        ),
                    )
                },
            },
            Claim {
                says: "From each perfectly trained network, the true DFA is extracted in under 1 s.",
                check: |results| {
                    let trials = results.among(|it| it.is(Source::Network, "network_accuracy"))?;
                    trials.in_all(
                        |it| it.is(PAPER, "is_target") && it.number(PAPER, "seconds") < 1.0,
                        format!("The slowest took {:.3} s.", trials.most(PAPER, "seconds")),
                    )
                },
            },
            Claim {
                says: "Random sampling alone extracts each of them too (§7.7).",
                check: |results| {
                    let trials = results.among(|it| it.is(Source::Network, "network_accuracy"))?;
                    trials.in_all(|it| it.is(RANDOM, "is_target"), String::new())
                },
            },
        ],
    }
}

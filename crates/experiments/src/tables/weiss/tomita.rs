//! §7.4.1 and §7.7: the Tomita languages.

use super::{AT_1000, COUNTEREXAMPLES, DEFAULT, USUAL_SECONDS, rows};
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::{Cell, Recipe, Recurrent};
use crate::tables::finding::under;
use crate::tables::{
    Claim, Protocol, SECONDS, STATES, Shown, Source, Style, Table, Trial, WORK, columns,
};

const PAPER: Source = Source::Method(0);
const ENDLESS: Source = Source::Method(1);
const SHORT: Source = Source::Method(3);
const LONG: Source = Source::Method(4);
/// The paper gives no batch size.
const BATCHES: [(&str, usize); 2] = [("Batches of 4", 4), ("Of 32", 32)];
const IS_TARGET: Shown = ("is_target", "the true DFA", Style::Tally);
/// The endless sampler accepts no hypothesis, so it needs a limit, and the paper gives none.
const SAMPLING_SECONDS: f64 = 2.0;
/// The learning rate of `autex train`.
const OUR_RATE: f64 = 0.005;

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let kept = |n| Recurrent::kept(&format!("tomita{n}-gru"), Language::Tomita(n));
    let usual = Recipe::new(Cell::Gru, 1, 50);
    let recipes = BATCHES.map(|(_, batch)| Recipe { batch, ..usual });
    let recipes = recipes.into_iter().chain([Recipe { learning_rate: Some(OUR_RATE), ..usual }]);
    let trained =
        |recipe| (1..=7).map(move |n| vec![Recurrent::trained(Language::Tomita(n), recipe)]);
    let networks = protocol.networks((1..=7).map(kept), recipes.flat_map(trained));
    let methods = [
        (Method::Abstraction, USUAL_SECONDS),
        (Method::RandomSampling, SAMPLING_SECONDS),
        DEFAULT,
        (Method::RandomTests { longest: 10 }, USUAL_SECONDS),
        (Method::RandomTests { longest: 100 }, USUAL_SECONDS),
    ];
    let accuracy = ("training_accuracy", "accuracy", Style::Percent);
    Table {
        paper: &super::SOURCE,
        name: "tomita",
        title: "Weiss §7.4.1: the Tomita languages",
        about: "One-layer GRUs of 50 units, trained by the recipe of §7.2 or, where a rate is named, \
                with the schedule of `autex train`. A batch has 32 words unless the name says otherwise. \
                The paper's method is L* with the abstraction, a first \
                split of depth 10, and 100 random words before a hypothesis is accepted. Random \
                sampling accepts after 1,000 words of up to 10 or up to 100 symbols; the endless \
                kind tries 1,000 of each length from 1 up, for 2 s.",
        labels: &["network"],
        methods: &["paper", "endless sampling", "default", "short words", "long words"],
        columns: columns(&[
            (Source::Training, &[("epochs", "epochs", Style::Mean), accuracy]),
            (PAPER, &[STATES, IS_TARGET, COUNTEREXAMPLES, AT_1000, WORK]),
            (SHORT, &[IS_TARGET]),
            (LONG, &[IS_TARGET]),
            (ENDLESS, &[IS_TARGET]),
            (Source::Method(2), &[STATES, IS_TARGET, SECONDS]),
        ]),
        charted: "states",
        rows: rows(protocol, &networks, &methods),
        claims: vec![
            Claim {
                says: "By the recipe of §7.2, each language but the sixth is learned perfectly within 10 epochs.",
                check: |results| {
                    under(&BATCHES, |batch| {
                        let trials = results.among(|it| {
                            let recipe =
                                it.training.as_ref().map(|it| &it.settings["network"]["trained"]);
                            let has_batch = recipe.is_some_and(|it| {
                                it["batch"].as_u64().unwrap_or(32) == batch as u64
                            });
                            has_batch && !it.names("tomita6") && !it.names("rate")
                        })?;
                        let epochs = |it: &Trial<'_>| it.number(Source::Training, "epochs");
                        trials.in_all(
                            |it| {
                                it.is(Source::Training, "validation_accuracy") && epochs(it) <= 10.0
                            },
                            format!("The epochs are {}.", trials.list(Source::Training, "epochs")),
                        )
                    })
                },
            },
            Claim {
                says: "From each perfectly trained network, the true DFA is extracted in under 1 s.",
                check: |results| {
                    let trials = results.among(|it| it.is(Source::Network, "network_accuracy"))?;
                    trials.in_all(
                        |it| it.is(PAPER, "is_target") && it.number(PAPER, "work") < 1.0,
                        format!("The most work is {:.2} s.", trials.most(PAPER, "work")),
                    )
                },
            },
            Claim {
                says: "Random sampling alone extracts each of them too (§7.7).",
                check: |results| {
                    let settings =
                        [("Up to 10 symbols", SHORT), ("Up to 100", LONG), ("Endless", ENDLESS)];
                    under(&settings, |by| {
                        let trials =
                            results.run_by(by, |it| it.is(Source::Network, "network_accuracy"))?;
                        trials.in_all(|it| it.is(by, "is_target"), String::new())
                    })
                },
            },
        ],
    }
}

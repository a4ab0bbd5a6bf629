//! §7.4.1 and §7.7: the Tomita languages.

use super::{AT_1000, COUNTEREXAMPLES, DEFAULT, USUAL_SECONDS, rows};
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::{Cell, Recipe, Recurrent};
use crate::tables::{
    Axis, Claim, Finding, Protocol, Published, Results, SECONDS, STATES, Shown, Source, Style,
    Table, Trials, WORK, by_row, columns, under,
};

const ABSTRACTION: Source = Source::Method(0);
const ENDLESS: Source = Source::Method(1);
const SHORT: Source = Source::Method(3);
const LONG: Source = Source::Method(4);
/// The paper gives no batch size.
const BATCHES: [(&str, usize); 2] = [("Batches of 4", 4), ("Batches of 32", 32)];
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
        number: "§7.4.1",
        title: "the Tomita languages",
        about: "One-layer GRUs of 50 units, trained by the recipe of §7.2 or, where a rate is named, \
                with the schedule of `autex train`. A batch has 32 words unless the name says otherwise. \
                The paper's method is L* with the abstraction, a first \
                split of depth 10, and 100 random words before a hypothesis is accepted. Random \
                sampling accepts after 1,000 words of up to 10 or up to 100 symbols; the endless \
                kind tries 1,000 of each length from 1 up, for 2 s.",
        labels: &["network"],
        methods: &["abstraction", "endless sampling", "default", "short words", "long words"],
        columns: columns(&[
            (Source::Training, &[("epochs", "epochs", Style::Mean), accuracy]),
            (ABSTRACTION, &[STATES, IS_TARGET, COUNTEREXAMPLES, AT_1000, WORK]),
            (SHORT, &[IS_TARGET, WORK]),
            (LONG, &[IS_TARGET, WORK]),
            (ENDLESS, &[IS_TARGET]),
            (Source::Method(2), &[STATES, IS_TARGET, SECONDS]),
        ]),
        plots: |results| {
            vec![by_row(
                results,
                "work",
                "The abstraction needs less work than random sampling",
                Axis::Logarithmic("seconds of the authors' work".into()),
            )]
        },
        rows: rows(protocol, &networks, &methods),
        published: vec![
            Published {
                what: "the most work for an extraction",
                theirs: "under 1 s (§7.4.1)",
                ours: |results| {
                    Some(format!(
                        "{:.2} s",
                        perfect(results, ABSTRACTION)?.most(ABSTRACTION, "work")
                    ))
                },
            },
            Published {
                what: "the work of random sampling",
                theirs: "about 10 s (§7.7)",
                ours: |results| {
                    Some(format!(
                        "{} s, with words of up to 100 symbols",
                        perfect(results, LONG)?.estimate(LONG, "work")
                    ))
                },
            },
        ],
        claims: vec![
            Claim {
                says: "By the recipe of §7.2, each language but the sixth is learned perfectly within 10 epochs.",
                our_bar: "",
                check: is_learned_soon,
            },
            Claim {
                says: "From each perfectly trained network, the true DFA is extracted in under 1 s.",
                our_bar: "",
                check: is_extracted_soon,
            },
            Claim {
                says: "Random sampling alone extracts each of them too (§7.7).",
                our_bar: "",
                check: sampling_suffices,
            },
        ],
    }
}

fn is_learned_soon(results: &Results<'_>) -> Option<Vec<Finding>> {
    under(&BATCHES, |batch| {
        let trials = results.among(|trial| {
            let recipe =
                trial.training.as_ref().map(|record| &record.settings["network"]["trained"]);
            let has_batch =
                recipe.is_some_and(|recipe| recipe["batch"].as_u64().unwrap_or(32) == batch as u64);
            has_batch && !trial.names("tomita6") && !trial.names("rate")
        })?;
        trials.in_all(
            |trial| {
                trial.is(Source::Training, "validation_accuracy")
                    && trial.number(Source::Training, "epochs") <= 10.0
            },
            format!("They take {} epochs.", trials.list(Source::Training, "epochs")),
        )
    })
}

fn is_extracted_soon(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = perfect(results, ABSTRACTION)?;
    trials.in_all(
        |trial| trial.is(ABSTRACTION, "is_target") && trial.number(ABSTRACTION, "work") < 1.0,
        format!("None takes more than {:.2} s of work.", trials.most(ABSTRACTION, "work")),
    )
}

fn sampling_suffices(results: &Results<'_>) -> Option<Vec<Finding>> {
    let settings =
        [("Words of up to 10 symbols", SHORT), ("of up to 100", LONG), ("of any length", ENDLESS)];
    under(&settings, |by| {
        perfect(results, by)?.in_all(|trial| trial.is(by, "is_target"), String::new())
    })
}

/// The trials of `method` on networks that make no mistake on their test words.
fn perfect<'r>(results: &'r Results<'_>, method: Source) -> Option<Trials<'r>> {
    results.run_by(method, |trial| trial.is(Source::Network, "network_accuracy"))
}

//! §8.1.2, §8.1.3 and Figures 4 to 6: Dyck-3, from a language model.

use super::{
    COUNTEREXAMPLES, DEFAULT, DEPTH, IN_ORDER, LAST_DEPTH, LONG_SECONDS, ON_TRAINING, REVERSED,
    kept_and_trained, rows,
};
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::Cell;
use crate::tables::{
    Axis, Claim, Finding, Protocol, Published, Results, SECONDS, STATES, Source, Style, Table,
    Trial, WORK, by_row, columns, under,
};

const ABSTRACTION: Source = Source::Method(0);
const LONG: Source = Source::Method(1);
const SHORT: Source = Source::Method(2);
const SETTINGS: [(&str, Source); 2] = [(IN_ORDER, ABSTRACTION), (REVERSED, Source::Method(4))];
const SAMPLES: [(&str, Source); 2] =
    [("Samples of up to 100 symbols", LONG), ("Samples of 50 to 100 symbols", Source::Method(5))];

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let networks =
        kept_and_trained(protocol, &Language::Dyck, &[("dyck3-lm-gru", Cell::Gru, 50)], 2);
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
        number: "Figures 4 to 6",
        title: "Dyck-3",
        about: "A two-layer GRU of 50 units, trained as a language model and read with a threshold \
                of 0.01. L* has 400 s with the abstraction, and with the model's own samples of up \
                to 100 and up to 10 symbols. Each run starts with `()` and `)`. To find the \
                network's mistakes, we take the shortest accepted word through each transition of \
                the last DFA, and report one that is unbalanced and that the network accepts. \
                Below, the pictures under *abstraction* correspond to Figure 4, and those under \
                *short samples* to Figure 6. Figure 5, the hypothesis after the jump in size, is \
                left out: the paper shows it for the network's mistake in it, and we report such a mistake \
                directly. The claims also try *longest samples*, of 50 to 100 symbols.",
        labels: &["network"],
        methods: &[
            "abstraction",
            "long samples",
            "short samples",
            "default",
            "reversed",
            "longest samples",
        ],
        columns: columns(&[
            (ABSTRACTION, &shown),
            (ABSTRACTION, &[("deepest_nest", "deepest nest", Style::Mean)]),
            (Source::Method(4), &[DEPTH]),
            (LONG, &shown),
            (SHORT, &shown),
            (Source::Method(3), &[SECONDS, STATES, LAST_DEPTH, ON_TRAINING]),
        ]),
        plots: |results| {
            vec![by_row(
                results,
                "depth",
                "Which oracle teaches L* the deepest nesting",
                Axis::Linear("right to depth".into()),
            )]
        },
        rows: rows(protocol, &networks, &methods),
        published: vec![Published {
            what: "the rounds of L* with short samples; we count counterexamples, the starting word among them",
            theirs: "23 hypotheses (§8.1.3)",
            ours: |results| Some(results.all()?.list(SHORT, "counterexamples")),
        }],
        claims: vec![
            Claim {
                says: "The abstraction teaches L* one nesting after another, with many of depth 3 by the 24th hypothesis.",
                our_bar: "some nest of depth 3 within the limit",
                check: teaches_nestings,
            },
            Claim {
                says: "The extraction shows words on which the network is wrong, such as `[([a]])`.",
                our_bar: "",
                check: shows_mistakes,
            },
            Claim {
                says: "With long samples L* never gets past its first one; with short ones it makes 23 hypotheses.",
                our_bar: "at least 20 with short ones",
                check: long_samples_stall,
            },
        ],
    }
}

fn teaches_nestings(results: &Results<'_>) -> Option<Vec<Finding>> {
    under(&SETTINGS, |by| {
        let trials = results.run_by(by, |_| true)?;
        let [all, some] = ["depth", "deepest_nest"].map(|figure| trials.list(by, figure));
        let text = format!("All nestings are right to depths {all}, and some to depths {some}.");
        trials.in_some(|trial| trial.number(by, "deepest_nest") >= 3.0, text)
    })
}

fn shows_mistakes(results: &Results<'_>) -> Option<Vec<Finding>> {
    under(&SETTINGS, |by| {
        let trials = results.run_by(by, |_| true)?;
        let mistake =
            |trial: &Trial<'_>| Some(format!("`{}`", trial.value(by, "shown_mistake").as_str()?));
        let text = trials.each(mistake).map(|words| format!("It shows {words}."));
        trials.in_some(|trial| mistake(trial).is_some(), text.unwrap_or_default())
    })
}

fn long_samples_stall(results: &Results<'_>) -> Option<Vec<Finding>> {
    under(&SAMPLES, |long| {
        let trials = results.run_by(long, |_| true)?;
        // The starting word `()` is the first counterexample of each run.
        let found = |trial: &Trial<'_>, by| trial.number(by, "counterexamples") - 1.0;
        let of_long = trials.each(|trial| Some(found(trial, long).to_string()))?;
        let of_short = trials.each(|trial| Some(found(trial, SHORT).to_string()))?;
        trials.in_some(
            |trial| found(trial, long) <= 1.0 && found(trial, SHORT) >= 20.0,
            format!(
                "Beyond the starting word, L* gets {of_long} counterexamples from long samples, \
                 and {of_short} from short ones."
            ),
        )
    })
}

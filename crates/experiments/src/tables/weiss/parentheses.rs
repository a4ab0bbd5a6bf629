//! Tables 4 and 5, and Figures 1 and 2: balanced parentheses.

use super::{
    ADVERSARIAL, DEFAULT, DEPTH, IN_ORDER, LAST_DEPTH, LONG_SECONDS, NETWORK_ACCURACY, ON_TRAINING,
    REVERSED, adversarial_words, kept_and_trained, rows,
};
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::Cell;
use crate::tables::{
    Axis, Claim, Estimate, Finding, Plot, Protocol, Results, SECONDS, STATES, Series, Source,
    Style, Table, Trial, WORK, columns, under,
};

const ABSTRACTION: Source = Source::Method(0);
const RANDOM: Source = Source::Method(1);
const SETTINGS: [(&str, Source); 2] = [(IN_ORDER, ABSTRACTION), (REVERSED, Source::Method(3))];

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let kept = [("bp-gru", Cell::Gru, 50), ("bp-lstm", Cell::Lstm, 50)];
    let networks = kept_and_trained(protocol, &Language::Parentheses, &kept, 2);
    let methods = [
        (Method::Abstraction, LONG_SECONDS),
        (Method::RandomSampling, LONG_SECONDS),
        DEFAULT,
        (Method::ReversedAbstraction, LONG_SECONDS),
    ];
    let nest = ("deepest_nest", "deepest nest", Style::Mean);
    Table {
        paper: &super::SOURCE,
        name: "parentheses",
        number: "Tables 4 and 5, Figures 1 and 2",
        title: "balanced parentheses",
        about: "Two-layer networks of 50 units, and 400 s for each of the paper's methods. A DFA is \
                right to a depth if it is right on every word that nests no deeper; its deepest \
                nest is the deepest `((…))` that it accepts. For the paper's methods, both are \
                the maximum over all hypotheses; for the default, the depth is that of its \
                result. The folded lists below correspond to Table 5, and their pictures to \
                Figure 1. Figure 2 has no counterpart, since it follows an adversarial word and \
                none was found. A counterexample is adversarial \
                if the network is wrong on it.",
        labels: &["network"],
        methods: &["abstraction", "random sampling", "default", "reversed"],
        columns: columns(&[
            (Source::Network, &[NETWORK_ACCURACY]),
            (ABSTRACTION, &[WORK, STATES, ON_TRAINING, DEPTH, nest, ADVERSARIAL]),
            (Source::Method(3), &[DEPTH, ADVERSARIAL]),
            (RANDOM, &[STATES, ON_TRAINING, DEPTH, nest, ADVERSARIAL]),
            (Source::Method(2), &[SECONDS, STATES, ON_TRAINING, LAST_DEPTH]),
        ]),
        plots: |results| vec![depth_over_time(results)],
        rows: rows(protocol, &networks, &methods),
        published: vec![],
        claims: vec![
            Claim {
                says: "The abstraction leads L* to deeper nesting than random sampling does.",
                our_bar: "",
                check: goes_deeper,
            },
            Claim {
                says: "On the GRU it finds an adversarial word, and random sampling finds none (§7.9.1).",
                our_bar: "",
                check: finds_adversarial_word,
            },
        ],
    }
}

fn goes_deeper(results: &Results<'_>) -> Option<Vec<Finding>> {
    under(&SETTINGS, |by| {
        let trials = results.run_by(by, |_| true)?;
        let [abstraction, random] = [by, RANDOM].map(|by| trials.list(by, "depth"));
        trials.in_some(
            |trial| trial.number(by, "depth") > trial.number(RANDOM, "depth"),
            format!("It reaches depths {abstraction}, and random sampling {random}."),
        )
    })
}

fn finds_adversarial_word(results: &Results<'_>) -> Option<Vec<Finding>> {
    under(&SETTINGS, |by| {
        let trials = results.run_by(by, |trial| trial.names("gru"))?;
        let finds = |trial: &Trial<'_>, by| trial.number(by, "adversarial") > 0.0;
        trials.in_some(
            |trial| finds(trial, by) && !finds(trial, RANDOM),
            adversarial_words(&trials, by),
        )
    })
}

/// The deepest nesting that a hypothesis has had right so far, on the kept networks.
fn depth_over_time(results: &Results<'_>) -> Plot {
    let mut series = Vec::new();
    for trial in results.trials().filter(|trial| trial.training.is_none()) {
        for by in [ABSTRACTION, SETTINGS[1].1, RANDOM] {
            let gains = trial.value(by, "depth_by_work").as_array().into_iter().flatten();
            let end = [trial.number(by, "work"), trial.number(by, "depth")];
            let gains = gains.filter_map(|gain| Some([gain[0].as_f64()?, gain[1].as_f64()?]));
            let points = gains
                .chain([end])
                .map(|[work, depth]| [work.log10(), depth].map(Estimate::exact))
                .collect();
            series.push(Series {
                name: format!("{}, {}", trial.labels[0], results.table.group(by)),
                points,
            });
        }
    }
    Plot {
        name: "depth",
        title: "How deep the hypotheses are right, as the work goes on".into(),
        x: Axis::Logarithmic("seconds of the authors' work".into()),
        y: Axis::Linear("right to depth".into()),
        series,
        is_joined: true,
    }
}

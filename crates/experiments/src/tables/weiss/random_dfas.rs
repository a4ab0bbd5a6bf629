//! Table 1: random small regular languages.

use super::{
    AT_100, AT_1000, COUNTEREXAMPLES, DEFAULT, IN_ORDER, NETWORK_ACCURACY, ON_TRAINING, REVERSED,
    USUAL_SECONDS, rows, small_regular, worst_accuracy,
};
use crate::jobs::dfa::Method;
use crate::tables::finding::under;
use crate::tables::{Claim, Protocol, SECONDS, STATES, Source, Style, Table, WORK, columns};

const PAPER: Source = Source::Method(0);
const SETTINGS: [(&str, Source); 3] = [
    (IN_ORDER, PAPER),
    (REVERSED, Source::Method(2)),
    ("Random words of up to 100 symbols", Source::Method(3)),
];

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let longest = ("longest_counterexample", "the longest", Style::Most);
    let at_10 = ("accuracy_10", "at length 10", Style::Percent);
    let at_50 = ("accuracy_50", "at length 50", Style::Percent);
    Table {
        paper: &super::SOURCE,
        name: "random-dfas",
        title: "Weiss Table 1: random regular languages",
        about: "Two-layer networks, trained by the recipe of §7.2 on random minimal DFAs, and the \
                paper's method for 30 s. Accuracy is against the network, on its training words and \
                on 1,000 uniform words of each length.",
        labels: &["network"],
        methods: &["paper", "default", "reversed", "longer words"],
        columns: columns(&[
            (Source::Training, &[("epochs", "epochs", Style::Mean)]),
            (Source::Network, &[NETWORK_ACCURACY]),
            (PAPER, &[WORK, STATES, COUNTEREXAMPLES, longest]),
            (PAPER, &[at_10, at_50, AT_100, AT_1000, ON_TRAINING]),
            (Source::Method(1), &[SECONDS, STATES, AT_1000, ON_TRAINING]),
            (Source::Method(2), &[AT_1000]),
            (Source::Method(3), &[AT_1000]),
        ]),
        charted: "accuracy_1000",
        rows: rows(
            protocol,
            &small_regular(protocol),
            &[
                (Method::Abstraction, USUAL_SECONDS),
                DEFAULT,
                (Method::ReversedAbstraction, USUAL_SECONDS),
                (Method::LongAbstraction, USUAL_SECONDS),
            ],
        ),
        claims: vec![
            Claim {
                says: "Most extractions reach equivalence within 30 s.",
                check: |results| {
                    let trials = results.all()?;
                    let (count, all) =
                        (trials.count(|it| it.is(PAPER, "has_converged")), trials.len());
                    trials.finding(2 * count > all, format!("So in {}.", trials.tally(count)))
                },
            },
            Claim {
                says: "Where a network has 100% test accuracy, its DFA agrees with it on every sample.",
                check: |results| {
                    under(&SETTINGS, |by| {
                        let trials =
                            results.run_by(by, |it| it.is(Source::Network, "network_accuracy"))?;
                        let worst = trials.0.iter().map(|it| worst_accuracy(it, by));
                        let least = 100.0 * worst.fold(1.0, f64::min);
                        trials.in_all(
                            |it| worst_accuracy(it, by) == 1.0,
                            format!("The least agreement is {least:.1}%."),
                        )
                    })
                },
            },
            Claim {
                says: "For the other networks, the mean accuracy on each sample is at least 88%.",
                check: |results| {
                    let trials = results.among(|it| !it.is(Source::Network, "network_accuracy"))?;
                    let mean = |sample| trials.estimate(PAPER, &format!("accuracy_{sample}"));
                    let means = ["training", "10", "50", "100", "1000"].map(mean);
                    let least = means.into_iter().min_by(|a, b| a.mean.total_cmp(&b.mean))?;
                    let (least, all) = (least.percent(), trials.len());
                    let figures =
                        format!("On the worst sample it is {least}%, over {all} networks.");
                    trials.at_least(least, 88.0, figures)
                },
            },
        ],
    }
}

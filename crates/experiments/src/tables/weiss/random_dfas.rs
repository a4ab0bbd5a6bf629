//! Table 1: random small regular languages.

use super::{
    AT_100, AT_1000, COUNTEREXAMPLES, DEFAULT, NETWORK_ACCURACY, ON_TRAINING, USUAL_SECONDS, rows,
    small_regular, worst_accuracy,
};
use crate::jobs::dfa::Method;
use crate::tables::{Claim, Profile, SECONDS, STATES, Source, Style, Table, columns};

const PAPER: Source = Source::Method(0);

pub(in crate::tables) fn table(profile: Profile) -> Table {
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
        methods: &["paper", "default"],
        columns: columns(&[
            (Source::Network, &[NETWORK_ACCURACY]),
            (PAPER, &[SECONDS, STATES, COUNTEREXAMPLES, longest]),
            (PAPER, &[at_10, at_50, AT_100, AT_1000, ON_TRAINING]),
            (Source::Method(1), &[SECONDS, STATES, AT_1000, ON_TRAINING]),
        ]),
        charted: "accuracy_1000",
        rows: rows(
            profile,
            &small_regular(profile),
            &[(Method::Abstraction, USUAL_SECONDS), DEFAULT],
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
                    let trials = results.among(|it| it.is(Source::Network, "network_accuracy"))?;
                    let least = 100.0 * trials.least(PAPER, "accuracy_1000");
                    trials.in_all(
                        |it| worst_accuracy(it, PAPER) == 1.0,
                        format!("The lowest accuracy at length 1000 is {least:.1}%."),
                    )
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

//! Table 1: random small regular languages.

use std::ops::Range;

use super::{
    ACCURACIES, AT_100, AT_1000, COUNTEREXAMPLES, DEFAULT, IN_ORDER, NETWORK_ACCURACY, ON_TRAINING,
    REVERSED, USUAL_SECONDS, rows, small_regular,
};
use crate::jobs::dfa::Method;
use crate::tables::{
    Axis, Bar, Claim, Estimate, Finding, Protocol, Published, Results, SECONDS, STATES, Source,
    Style, Table, Trials, WORK, by_row, columns, under,
};

const ABSTRACTION: Source = Source::Method(0);
const SETTINGS: [(&str, Source); 3] = [
    (IN_ORDER, ABSTRACTION),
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
        number: "Table 1",
        title: "random regular languages",
        about: "Two-layer networks, trained by the recipe of §7.2 on random minimal DFAs, by default for \
                at most 40 epochs in batches of 4, and the paper's method for 30 s. \
                Accuracy is against the network, on its training words and \
                on 1,000 uniform words of each length. The paper does not fix the order in which \
                the abstraction tries symbols, so here and below *reversed* tries them from last \
                to first. *Longer words* tests random words of up to 100 symbols (§6.3), where \
                §7.3 has 10.",
        labels: &["network"],
        methods: &["abstraction", "default", "reversed", "longer words"],
        columns: columns(&[
            (Source::Training, &[("epochs", "epochs", Style::Mean)]),
            (Source::Network, &[NETWORK_ACCURACY]),
            (ABSTRACTION, &[WORK, STATES, COUNTEREXAMPLES, longest]),
            (ABSTRACTION, &[at_10, at_50, AT_100, AT_1000, ON_TRAINING]),
            (Source::Method(1), &[SECONDS, STATES, AT_1000, ON_TRAINING]),
            (Source::Method(2), &[AT_1000]),
            (Source::Method(3), &[AT_1000]),
        ]),
        plots: |results| {
            vec![by_row(
                results,
                "accuracy_1000",
                "Extracted DFAs follow their networks on long words",
                Axis::Percent("% of words of 1,000 symbols on which DFA and network agree".into()),
            )]
        },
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
        published: vec![Published {
            what: "accuracy on the worst sample, for networks under 99% test accuracy",
            theirs: "at least 88% (§7.4.2)",
            ours: |results| {
                Some(format!("{}%", worst_sample(&with_accuracy(results, UNDER_99)?, ABSTRACTION)?))
            },
        }],
        claims: vec![
            Claim {
                says: "Most extractions reach equivalence within 30 s.",
                our_bar: "",
                check: most_converge,
            },
            Claim {
                says: "In each row whose networks have 100% test accuracy, the DFAs agree with them perfectly.",
                our_bar: "both means round to 100%, as the paper speaks in whole percents",
                check: perfect_rows_agree,
            },
            Claim {
                says: "For networks with 99% test accuracy, the mean accuracy on each sample is 99%.",
                our_bar: "in whole percents",
                check: |results| are_followed(results, ABOUT_99, ABOUT_99.start),
            },
            Claim {
                says: "For networks under 99%, it is at least 88%.",
                our_bar: "",
                check: |results| are_followed(results, UNDER_99, 88.0),
            },
        ],
    }
}

/// The test accuracies that the paper's whole percents stand for.
const ABOUT_99: Range<f64> = 98.5..99.5;
const UNDER_99: Range<f64> = 0.0..98.5;

fn most_converge(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = results.all()?;
    let share = trials.share(|trial| trial.is(ABSTRACTION, "has_converged"));
    trials.finding([share.against(Bar::Above(50.0))], format!("{share} do."))
}

fn perfect_rows_agree(results: &Results<'_>) -> Option<Vec<Finding>> {
    const ROUNDS_UP: f64 = 99.5;
    // A row of one or two networks has no interval.
    let is_perfect = |row: &Trials<'_>| {
        row.len() >= 3 && row.percent(Source::Network, "network_accuracy") >= ROUNDS_UP
    };
    let rows = Vec::from_iter(results.by_row().filter(is_perfect));
    under(&SETTINGS, |by| {
        let worst = Vec::from_iter(rows.iter().filter_map(|row| worst_sample(row, by)));
        let lowest = worst.iter().min_by(|a, b| a.mean.total_cmp(&b.mean))?;
        let tests = Vec::from_iter(worst.iter().map(|mean| mean.against(Bar::AtLeast(ROUNDS_UP))));
        let text = format!(
            "Of {} such rows, the worst has {lowest:.2}% on its worst sample.",
            worst.len()
        );
        Trials(rows.iter().flat_map(|row| row.0.clone()).collect()).finding(tests, text)
    })
}

fn are_followed(results: &Results<'_>, accuracy: Range<f64>, bar: f64) -> Option<Vec<Finding>> {
    let trials = with_accuracy(results, accuracy)?;
    let worst = worst_sample(&trials, ABSTRACTION)?;
    let text = format!("On the worst sample it is {worst}%, over {} networks.", trials.len());
    trials.finding([worst.against(Bar::AtLeast(bar))], text)
}

fn with_accuracy<'r>(results: &'r Results<'_>, percent: Range<f64>) -> Option<Trials<'r>> {
    results.among(|trial| {
        percent.contains(&(100.0 * trial.number(Source::Network, "network_accuracy")))
    })
}

/// In percent, the mean accuracy of `method` on the sample whose interval reaches lowest.
fn worst_sample(trials: &Trials<'_>, method: Source) -> Option<Estimate> {
    let means = ACCURACIES.map(|figure| trials.estimate(method, figure).percent());
    let known = means.into_iter().filter(|mean| !mean.mean.is_nan());
    known.min_by(|a, b| a.interval()[0].total_cmp(&b.interval()[0]).then(a.mean.total_cmp(&b.mean)))
}

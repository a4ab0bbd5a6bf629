//! Table 2: a-priori quantisation.

use super::{AT_100, AT_1000, DEFAULT, ON_TRAINING, USUAL_SECONDS, rows, small_regular};
use crate::jobs::dfa::Method;
use crate::tables::{
    Axis, Bar, Claim, Finding, Protocol, Published, Results, SECONDS, STATES, Source, Style, Table,
    by_row, columns, counted,
};

const GRID: Source = Source::Method(0);
const ABSTRACTION: Source = Source::Method(1);

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let methods = [(Method::Quantisation, 500.0), (Method::Abstraction, USUAL_SECONDS), DEFAULT];
    let covered = |figure| (figure, "covered", Style::Percent);
    Table {
        paper: &super::SOURCE,
        name: "quantisation",
        number: "Table 2",
        title: "a-priori quantisation",
        about: "The networks of Table 1, with each dimension cut into positive and negative. The \
                mapping ends after 500 s, at a million states or at 1 GiB. A word is covered if it \
                needs no missing transition, and accuracy is on the covered words.",
        labels: &["network"],
        methods: &["quantisation", "abstraction", "default"],
        columns: columns(&[
            (GRID, &[SECONDS, STATES, ("is_complete", "complete", Style::Tally)]),
            (GRID, &[ON_TRAINING, covered("coverage_training"), AT_100, covered("coverage_100")]),
            (GRID, &[AT_1000, covered("coverage_1000")]),
            (ABSTRACTION, &[STATES, AT_1000]),
            (Source::Method(2), &[STATES, AT_1000]),
        ]),
        plots: |results| {
            vec![
                by_row(
                    results,
                    "coverage_1000",
                    "The larger the network, the fewer long words quantisation covers",
                    Axis::Percent("% of words of 1,000 symbols that its DFA covers".into()),
                ),
                by_row(
                    results,
                    "states",
                    "Its DFAs are thousands of times as large",
                    Axis::Logarithmic("states".into()),
                ),
            ]
        },
        rows: rows(protocol, &small_regular(protocol), &methods),
        published: vec![Published {
            what: "the most states",
            theirs: "100,000 (§7.5)",
            ours: |results| Some(results.all()?.most(GRID, "states").to_string()),
        }],
        claims: vec![
            Claim {
                says: "Quantisation gives very large DFAs, some of 100,000 states.",
                our_bar: "",
                check: is_large,
            },
            Claim {
                says: "In many cases it gives no complete DFA in 500 s, and its coverage of long words tends to zero.",
                our_bar: "a quarter are incomplete, and one covers under 10%",
                check: is_incomplete,
            },
            Claim {
                says: "On the words that it covers, its accuracy is often above 99%.",
                our_bar: "for half of the networks",
                check: is_accurate_where_it_covers,
            },
        ],
    }
}

fn is_large(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = results.all()?;
    let most = trials.most(GRID, "states");
    let text = format!("They have from {} to {most} states.", trials.least(GRID, "states"));
    trials.finding([counted(most, Bar::AtLeast(1e5))], text)
}

fn is_incomplete(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = results.all()?;
    let share = trials.share(|trial| !trial.is(GRID, "is_complete"));
    let least = 100.0 * trials.least(GRID, "coverage_1000");
    let text = format!(
        "{share} are incomplete, and the worst covers {least:.1}% of the words of 1,000 symbols."
    );
    trials.finding([share.against(Bar::AtLeast(25.0)), counted(least, Bar::AtMost(10.0))], text)
}

fn is_accurate_where_it_covers(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = results.all()?;
    let share = trials.share(|trial| trial.number(GRID, "accuracy_training") > 0.99);
    trials.finding(
        [share.against(Bar::AtLeast(50.0))],
        format!(
            "On the covered training words, the accuracy is above 99% for {share} of the networks."
        ),
    )
}

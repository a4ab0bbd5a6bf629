//! Table 2: a-priori quantisation.

use super::{AT_100, AT_1000, DEFAULT, ON_TRAINING, USUAL_SECONDS, rows, small_regular};
use crate::jobs::dfa::Method;
use crate::tables::{Claim, Protocol, SECONDS, STATES, Source, Style, Table, columns};

const GRID: Source = Source::Method(0);
const PAPER: Source = Source::Method(1);

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let methods = [(Method::Quantisation, 500.0), (Method::Abstraction, USUAL_SECONDS), DEFAULT];
    let covered = |figure| (figure, "covered", Style::Percent);
    Table {
        paper: &super::SOURCE,
        name: "quantisation",
        title: "Weiss Table 2: a-priori quantisation",
        about: "The networks of Table 1, with each dimension cut into positive and negative. The \
                mapping ends after 500 s, at a million states or at 1 GiB. A word is covered if it \
                needs no missing transition, and accuracy is on the covered words.",
        labels: &["network"],
        methods: &["quantisation", "paper", "default"],
        columns: columns(&[
            (GRID, &[SECONDS, STATES, ("is_complete", "complete", Style::Tally)]),
            (GRID, &[ON_TRAINING, covered("coverage_training"), AT_100, covered("coverage_100")]),
            (GRID, &[AT_1000, covered("coverage_1000")]),
            (PAPER, &[STATES, AT_1000]),
            (Source::Method(2), &[STATES, AT_1000]),
        ]),
        charted: "accuracy_1000",
        rows: rows(protocol, &small_regular(protocol), &methods),
        claims: vec![
            Claim {
                says: "Quantisation gives very large DFAs, some of 100,000 states.",
                check: |results| {
                    let trials = results.all()?;
                    let (least, most) = (trials.least(GRID, "states"), trials.most(GRID, "states"));
                    trials.finding(most >= 1e5, format!("They have {least} to {most} states."))
                },
            },
            Claim {
                says: "It often gives no complete DFA in 500 s, and then covers almost no long word.",
                check: |results| {
                    let trials = results.all()?;
                    let (count, all) =
                        (trials.count(|it| !it.is(GRID, "is_complete")), trials.len());
                    let least = 100.0 * trials.least(GRID, "coverage_1000");
                    let figures = format!(
                        "{} are incomplete; the least coverage at length 1000 is {least:.1}%.",
                        trials.tally(count)
                    );
                    trials.finding(4 * count >= all && least < 10.0, figures)
                },
            },
            Claim {
                says: "On the words that it covers, its accuracy is often above 99%.",
                check: |results| {
                    let trials = results.all()?;
                    let count = trials.count(|it| it.number(GRID, "accuracy_training") > 0.99);
                    let figures = format!("So on the training words of {}.", trials.tally(count));
                    trials.finding(2 * count >= trials.len(), figures)
                },
            },
        ],
    }
}

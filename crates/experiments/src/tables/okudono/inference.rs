//! Slide 44: the time to compute a word's value.

use super::rows;
use crate::jobs::wfa::Method;
use crate::tables::{Claim, Protocol, STATES, Source, Style, Table, columns};

const REGRESSION: Source = Source::Method(0);

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let shown = [
        STATES,
        ("wfa_milliseconds", "milliseconds", Style::Mean),
        ("speed_up", "times as fast", Style::Mean),
    ];
    Table {
        paper: &super::SOURCE,
        name: "wfa-inference",
        title: "Okudono slide 44: the time to infer",
        about: "The processor time for 1,000 words of up to 20 symbols, in one batch and measured \
                once. The network runs on autex's vector kernels, so the WFA has less to gain than \
                in the paper.",
        labels: &["network"],
        methods: &["regression", "default"],
        columns: columns(&[
            (Source::Network, &[("network_milliseconds", "milliseconds", Style::Mean)]),
            (REGRESSION, &shown),
            (Source::Method(1), &shown),
        ]),
        charted: "speed_up",
        rows: rows(protocol, &[Method::Regression, Method::Default]),
        claims: vec![Claim {
            says: "On average the WFA infers faster than the network: 0.028 s against 32.0 s.",
            check: |results| {
                let trials = results.all()?;
                let ours = trials.estimate(REGRESSION, "wfa_milliseconds");
                let theirs = trials.estimate(Source::Network, "network_milliseconds");
                let count = trials.count(|it| it.number(REGRESSION, "speed_up") > 1.0);
                let figures = format!(
                    "{ours:.1} ms against {theirs:.1} ms, and faster in {}. The paper's factor of \
                     1,100 comes from its slower network.",
                    trials.tally(count)
                );
                trials.finding(ours.mean < theirs.mean, figures)
            },
        }],
    }
}

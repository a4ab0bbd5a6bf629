//! Slide 44: the time to compute a word's value.

use super::rows;
use crate::jobs::wfa::Method;
use crate::tables::{
    Axis, Bar, Claim, Finding, Profile, Protocol, Published, Results, STATES, Source, Style, Table,
    Trials, by_row, columns, under,
};

const REGRESSION: Source = Source::Method(0);
const PYTORCH: Source = Source::Method(2);

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let milliseconds = ("wfa_milliseconds", "milliseconds", Style::Mean);
    let shown = [STATES, milliseconds, ("speed_up", "times as fast as our kernels", Style::Mean)];
    let beside_pytorch = [
        milliseconds,
        ("single_milliseconds", "PyTorch's, a word at a time", Style::Mean),
        ("single_speed_up", "times as fast", Style::Mean),
        ("batched_milliseconds", "PyTorch's, in batches", Style::Mean),
        ("batched_speed_up", "times as fast", Style::Mean),
    ];
    let mut rows = rows(protocol, &[Method::Regression, Method::Default, Method::BesidePytorch]);
    for row in &mut rows {
        let timed = usize::from(protocol.profile == Profile::Paper);
        row.trials[timed..].iter_mut().for_each(|jobs| jobs.truncate(2));
    }
    Table {
        paper: &super::SOURCE,
        name: "wfa-inference",
        number: "Slide 44",
        title: "the time to infer",
        about: "The processor time for 1,000 words of up to 20 symbols, on one thread. The network runs \
                on autex's kernels in one batch. Each method's job times the network again, so a ratio need not \
                follow from the first column. For only the first network of each row, the `paper` profile \
                also times regression's WFA beside PyTorch, in a job of its own. The slides do not say whether \
                their network got batches, so PyTorch gets a word at a time, and a batch for each length.",
        labels: &["network"],
        methods: &["regression", "default", "regression beside PyTorch"],
        columns: columns(&[
            (
                Source::Network,
                &[("network_milliseconds", "milliseconds on our kernels", Style::Mean)],
            ),
            (REGRESSION, &shown),
            (Source::Method(1), &shown),
            (PYTORCH, &beside_pytorch),
        ]),
        plots: |results| {
            let title = "Beside our own kernels, only a small WFA is much faster";
            vec![by_row(
                results,
                "speed_up",
                title,
                Axis::Logarithmic("times as fast as the network".into()),
            )]
        },
        rows,
        published: vec![
            Published {
                what: "the network in a framework",
                theirs: "32,000 ms (slide 44)",
                ours: |results| {
                    Some(format!(
                        "{:.0} ms, a word at a time",
                        timed(results)?.estimate(PYTORCH, "single_milliseconds")
                    ))
                },
            },
            Published {
                what: "the WFA, in the same runs",
                theirs: "28 ms (slide 44)",
                ours: |results| {
                    Some(format!("{} ms", timed(results)?.estimate(PYTORCH, "wfa_milliseconds")))
                },
            },
        ],
        claims: vec![Claim {
            says: "The WFA infers about 1,000 times as fast as its network in a framework.",
            our_bar: "at least 500 times, as a geometric mean",
            check: is_a_thousand_times_as_fast,
        }],
    }
}

fn timed<'r>(results: &'r Results<'_>) -> Option<Trials<'r>> {
    results.run_by(PYTORCH, |_| true)
}

fn is_a_thousand_times_as_fast(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = timed(results)?;
    let factor = |figure| trials.mean_of(|trial| trial.number(PYTORCH, figure).ln());
    let on_kernels = factor("speed_up").mean.exp();
    under(
        &[("A word at a time", "single_speed_up"), ("In batches", "batched_speed_up")],
        |figure| {
            let mut test = factor(figure).against(Bar::AtLeast(500.0));
            test.interval = test.interval.map(f64::exp);
            let [least, most] = test.interval;
            let range = most.is_finite().then(|| format!(" ({least:.1} to {most:.1})"));
            let range = range.unwrap_or_default();
            let text = format!(
                "It is {:.1} times as fast as PyTorch{range}, and in the same runs {on_kernels:.1} times as fast as our kernels.",
                factor(figure).mean.exp()
            );
            trials.finding([test], text)
        },
    )
}

//! Slides 40 to 43: regression against breadth-first search, by WFA size and alphabet size.

use super::rows;
use crate::jobs::wfa::Method;
use crate::tables::{
    Axis, Bar, Claim, Estimate, Finding, Plot, Protocol, Published, Results, SECONDS, STATES,
    Series, Source, Style, Table, Trial, Trials, WORK, columns, under,
};

const REGRESSION: Source = Source::Method(0);
const BASELINE: Source = Source::Method(1);
/// What a run gives whose time is up.
const RESULTS: [(&str, &str); 2] =
    [("The last hypothesis", "accuracy"), ("The best on 250 other words", "best_accuracy")];

pub(in crate::tables) fn table(protocol: Protocol) -> Table {
    let accuracy = ("accuracy", "accuracy", Style::Percent);
    let shown = [
        WORK,
        ("has_converged", "accepted", Style::Tally),
        STATES,
        ("longest_counterexample", "longest counterexample", Style::Most),
        accuracy,
        ("short_accuracy", "on up to 4 symbols", Style::Percent),
        ("best_accuracy", "of the best hypothesis", Style::Percent),
    ];
    let network = [
        ("network_accuracy", "accuracy", Style::Percent),
        ("constant_accuracy", "accuracy of a constant", Style::Percent),
    ];
    Table {
        paper: &super::SOURCE,
        name: "wfa",
        number: "Slides 40 to 43",
        title: "regression against breadth-first search",
        about: "Two-layer LSTMs of 50 units, trained on random WFAs or on weighted parentheses. \
                Balle and Mohri's learner has 10,000 s with each oracle. Accuracy is the share of \
                1,000 words of up to 20 symbols on which the last hypothesis is within 0.05 of the \
                network. The networks' outputs vary little, so the table also has the accuracy of \
                always answering their mean. A network's own accuracy is against the function \
                that it was trained on. *Accepted* counts the runs in which the oracle accepted a \
                hypothesis within the limit. *Wrong below a pruned word* is the share of test \
                words that the WFA gets wrong and that begin with a word which the last search \
                pruned (slide 34). Times are work. The best \
                hypothesis is chosen on 250 other words.",
        labels: &["network"],
        methods: &["regression", "breadth-first", "default"],
        columns: columns(&[
            (Source::Network, &network),
            (REGRESSION, &shown),
            (REGRESSION, &[("wrong_below_pruned", "wrong below a pruned word", Style::Percent)]),
            (BASELINE, &shown),
            (Source::Method(2), &[SECONDS, STATES, accuracy]),
        ]),
        plots: differences,
        rows: rows(protocol, &[Method::Regression, Method::BreadthFirst, Method::Default]),
        published: vec![
            Published {
                what: "regression's accuracy",
                theirs: "81.9% (slide 41)",
                ours: |results| {
                    Some(format!(
                        "{:.1}%",
                        tasks(results)?.estimate(REGRESSION, "accuracy").percent()
                    ))
                },
            },
            Published {
                what: "breadth-first search's accuracy",
                theirs: "74.1% (slide 41)",
                ours: |results| {
                    Some(format!(
                        "{:.1}%",
                        tasks(results)?.estimate(BASELINE, "accuracy").percent()
                    ))
                },
            },
            Published {
                what: "regression's time",
                theirs: "8,805 s (slide 41)",
                ours: |results| {
                    Some(format!("{:.0} s", tasks(results)?.estimate(REGRESSION, "work")))
                },
            },
            Published {
                what: "breadth-first search's time",
                theirs: "6,277 s (slide 41)",
                ours: |results| {
                    Some(format!("{:.0} s", tasks(results)?.estimate(BASELINE, "work")))
                },
            },
            Published {
                what: "regression is more accurate in",
                theirs: "59 of 90 tasks (slide 41)",
                ours: |results| {
                    Some(tasks(results)?.share(|trial| gain(trial, "accuracy") > 0.0).to_string())
                },
            },
            Published {
                what: "regression takes longer in",
                theirs: "80 of 90 tasks (slide 41)",
                ours: |results| {
                    Some(tasks(results)?.share(|trial| gain(trial, "work") > 0.0).to_string())
                },
            },
        ],
        claims: vec![
            Claim {
                says: "On random WFAs, regression is more accurate.",
                our_bar: "",
                check: is_more_accurate,
            },
            Claim {
                says: "Regression takes longer than breadth-first search.",
                our_bar: "",
                check: takes_longer,
            },
        ],
    }
}

fn is_more_accurate(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = tasks(results)?;
    under(&RESULTS, |figure| {
        let [regression, baseline] = [REGRESSION, BASELINE].map(|by| trials.percent(by, figure));
        let lead = trials.mean_of(|trial| gain(trial, figure)).percent();
        let text =
            format!("It has {regression:.1}% against {baseline:.1}%, a lead of {lead} points.");
        trials.finding([lead.against(Bar::Above(0.0))], text).filter(|_| !regression.is_nan())
    })
}

fn takes_longer(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = tasks(results)?;
    let more = trials.mean_of(|trial| gain(trial, "work"));
    trials.finding([more.against(Bar::Above(0.0))], format!("It takes {more:.0} s more of work."))
}

/// The networks of slide 36 or, before any is trained, the kept one of their kind.
fn tasks<'r>(results: &'r Results<'_>) -> Option<Trials<'r>> {
    results
        .among(|trial| trial.names("symbols"))
        .or_else(|| results.among(|trial| !trial.names("wparen")))
}

/// Regression's figure less the baseline's.
fn gain(trial: &Trial<'_>, figure: &str) -> f64 {
    trial.number(REGRESSION, figure) - trial.number(BASELINE, figure)
}

/// A point for each task, and their mean.
fn differences(results: &Results<'_>) -> Vec<Plot> {
    let slides = [
        ("slide-40", "Slide 40: all tasks", ""),
        ("slide-42", "Slide 42: WFAs of 10 states", "10 states"),
        ("slide-43", "Slide 43: alphabets of 10 symbols", "10 symbols"),
    ];
    let plot = |(name, title, label): (_, &str, _)| {
        let trials =
            Trials(tasks(results)?.0.into_iter().filter(|trial| trial.names(label)).collect());
        let point = |trial: &&Trial<'_>| {
            [gain(trial, "work"), 100.0 * gain(trial, "accuracy")].map(Estimate::exact)
        };
        let mean = [
            trials.mean_of(|trial| gain(trial, "work")),
            trials.mean_of(|trial| gain(trial, "accuracy")).percent(),
        ];
        (trials.len() > 0).then(|| Plot {
            name,
            title: format!("{title}. Regression minus breadth-first search"),
            x: Axis::Linear("seconds more of the authors' work".into()),
            y: Axis::Linear("points more of accuracy".into()),
            series: vec![
                Series { name: "a task".into(), points: trials.0.iter().map(point).collect() },
                Series { name: "the mean".into(), points: vec![mean] },
            ],
            is_joined: false,
        })
    };
    slides.into_iter().filter_map(plot).collect()
}

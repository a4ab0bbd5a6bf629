//! Some trials, with the figures and the findings that rest on them.

use std::collections::BTreeSet;

use autex_words::wilson_interval;

use super::estimate::Estimate;
use super::trial::{Source, Trial};
use super::verdict::{Bar, Finding, Test};

/// What `check` finds under each of the named `settings` that was run.
pub(super) fn under<T: Copy>(
    settings: &[(&'static str, T)],
    check: impl Fn(T) -> Option<Vec<Finding>>,
) -> Option<Vec<Finding>> {
    let mut all = Vec::new();
    for &(setting, value) in settings {
        all.extend(
            check(value).into_iter().flatten().map(|finding| Finding { setting, ..finding }),
        );
    }
    Some(all)
}

/// Some trials, at least one.
pub(super) struct Trials<'r>(pub(super) Vec<&'r Trial<'r>>);

/// How many of some trials have a property.
#[derive(Clone, Copy)]
pub(super) struct Share {
    count: usize,
    all: usize,
}

impl Share {
    /// Of Wilson's interval, in percent.
    pub(super) fn against(self, bar: Bar) -> Test {
        Test { interval: self.interval(), bar }
    }

    fn interval(self) -> [f64; 2] {
        wilson_interval(self.count as f64 / self.all as f64, self.all).map(|end| 100.0 * end)
    }
}

/// `5 of 8 (31% to 86%)`.
impl std::fmt::Display for Share {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [least, most] = self.interval();
        write!(out, "{} of {} ({least:.0}% to {most:.0}%)", self.count, self.all)
    }
}

impl Trials<'_> {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn count(&self, holds: impl Fn(&Trial<'_>) -> bool) -> usize {
        self.0.iter().filter(|trial| holds(trial)).count()
    }

    pub(super) fn share(&self, holds: impl Fn(&Trial<'_>) -> bool) -> Share {
        Share { count: self.count(holds), all: self.len() }
    }

    /// The mean of what `figure` makes of each trial.
    pub(super) fn mean_of(&self, figure: impl Fn(&Trial<'_>) -> f64) -> Estimate {
        Estimate::of(self.0.iter().map(|trial| figure(trial)))
    }

    pub(super) fn estimate(&self, source: Source, figure: &str) -> Estimate {
        self.mean_of(|trial| trial.number(source, figure))
    }

    /// How far the first method's figure is above the second's, network by network.
    pub(super) fn lead(&self, [first, second]: [Source; 2], figure: &str) -> Estimate {
        self.mean_of(|trial| trial.number(first, figure) - trial.number(second, figure))
    }

    /// The mean of a share, in percent.
    pub(super) fn percent(&self, source: Source, figure: &str) -> f64 {
        100.0 * self.estimate(source, figure).mean
    }

    pub(super) fn most(&self, source: Source, figure: &str) -> f64 {
        self.numbers(source, figure).fold(f64::NAN, f64::max)
    }

    pub(super) fn least(&self, source: Source, figure: &str) -> f64 {
        self.numbers(source, figure).fold(f64::NAN, f64::min)
    }

    /// That a claim holds if all `tests` do, on these trials.
    pub(super) fn finding(
        &self,
        tests: impl Into<Vec<Test>>,
        text: String,
    ) -> Option<Vec<Finding>> {
        let records = self.0.iter().flat_map(|trial| trial.all_records());
        let networks =
            BTreeSet::from_iter(records.filter_map(|record| record.network_digest.as_ref()));
        Some(vec![Finding {
            setting: "",
            tests: tests.into(),
            is_of_one_network: false,
            networks: (!networks.is_empty()).then_some(networks.len()),
            is_cut_short: self.0.iter().any(|trial| trial.is_cut_short()),
            text,
        }])
    }

    /// For what a paper says of each of its networks. One exception refutes it.
    pub(super) fn in_all(
        &self,
        holds: impl Fn(&Trial<'_>) -> bool,
        more: String,
    ) -> Option<Vec<Finding>> {
        let test = |trial: &&Trial<'_>| counted(f64::from(holds(trial)), Bar::AtLeast(1.0));
        let text = match (self.count(&holds), self.len()) {
            (0, 1) => "It does not hold on the one network.".into(),
            (1, 1) => "It holds on the one network.".into(),
            (0, 2) => "It holds on neither network.".into(),
            (2, 2) => "It holds on both networks.".into(),
            (0, all) => format!("It holds on none of {all} networks."),
            (count, all) if count == all => format!("It holds on all {all} networks."),
            (count, all) => format!("It holds on {count} of {all} networks."),
        };
        self.finding(
            Vec::from_iter(self.0.iter().map(test)),
            format!("{text} {more}").trim_end().into(),
        )
    }

    /// For what a paper says of a single network. It differs only if `holds` of none of ours.
    pub(super) fn in_some(
        &self,
        holds: impl Fn(&Trial<'_>) -> bool,
        more: String,
    ) -> Option<Vec<Finding>> {
        let of_one = |finding| Finding { is_of_one_network: true, ..finding };
        Some(self.in_all(holds, more)?.into_iter().map(of_one).collect())
    }

    /// A phrase for each trial that has one, in the table's order: `a, b and c`.
    pub(super) fn each(&self, phrase: impl Fn(&Trial<'_>) -> Option<String>) -> Option<String> {
        match &Vec::from_iter(self.0.iter().filter_map(|trial| phrase(trial)))[..] {
            [] => None,
            [only] => Some(only.clone()),
            [others @ .., last] => Some(format!("{} and {last}", others.join(", "))),
        }
    }

    pub(super) fn list(&self, source: Source, figure: &str) -> String {
        self.each(|trial| Some(trial.number(source, figure).to_string())).unwrap_or_default()
    }

    /// A share for each trial, where there are too few for an interval.
    pub(super) fn percents(&self, source: Source, figure: &str) -> String {
        let percent =
            |trial: &Trial<'_>| Some(format!("{:.1}%", 100.0 * trial.number(source, figure)));
        self.each(percent).unwrap_or_default()
    }

    fn numbers(&self, source: Source, figure: &str) -> impl Iterator<Item = f64> {
        self.0.iter().map(move |trial| trial.number(source, figure))
    }
}

/// The test of a figure that is no estimate, such as the largest that was seen.
pub(super) fn counted(figure: f64, bar: Bar) -> Test {
    Test { interval: [figure; 2], bar }
}

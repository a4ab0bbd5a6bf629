//! What some trials say of a claim.

use std::collections::BTreeSet;

use autex_words::wilson_interval;

use super::estimate::Estimate;
use super::{Source, Trial};

pub(crate) struct Finding {
    pub(crate) verdict: Verdict,
    pub(crate) figures: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Agrees,
    Differs,
    /// It holds for some networks or settings, as this says.
    Depends(&'static str),
    /// With the reason.
    Open(&'static str),
}

/// What `check` finds for the first of the named `settings`. Unless that agrees, it tries the others.
pub(super) fn under<T: Copy>(
    settings: &[(&str, T)],
    check: impl Fn(T) -> Option<Finding>,
) -> Option<Finding> {
    let mut findings = settings.iter().filter_map(|&(name, it)| Some((name, check(it)?)));
    let (name, mut first) = findings.next()?;
    if matches!(first.verdict, Verdict::Agrees | Verdict::Open(_)) {
        return Some(first);
    }
    first.figures = format!("*{name}:* {}", first.figures);
    for (name, Finding { verdict, figures }) in findings {
        first.figures += &format!(" *{name}:* {figures}");
        first.verdict = match (first.verdict, verdict) {
            (_, Verdict::Agrees) => Verdict::Depends("the settings"),
            (Verdict::Differs, Verdict::Depends(_)) => {
                Verdict::Depends("the settings and the network")
            }
            (verdict, _) => verdict,
        };
    }
    Some(first)
}

/// Some trials, at least one.
pub(super) struct Trials<'r>(pub(super) Vec<&'r Trial<'r>>);

impl Trials<'_> {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn count(&self, holds: impl Fn(&Trial<'_>) -> bool) -> usize {
        self.0.iter().filter(|trial| holds(trial)).count()
    }

    /// `5 of 8 (31% to 86%)`, with the 95% interval.
    pub(super) fn tally(&self, count: usize) -> String {
        let all = self.len();
        let [least, most] = wilson_interval(count as f64 / all as f64, all).map(|it| 100.0 * it);
        format!("{count} of {all} ({least:.0}% to {most:.0}%)")
    }

    pub(super) fn estimate(&self, source: Source, figure: &str) -> Estimate {
        Estimate::of(self.numbers(source, figure))
    }

    /// How far the first method's figure is above the second's, network by network.
    pub(super) fn lead(&self, [first, second]: [Source; 2], figure: &str) -> Estimate {
        Estimate::of(self.0.iter().map(|it| it.number(first, figure) - it.number(second, figure)))
    }

    pub(super) fn mean(&self, source: Source, figure: &str) -> f64 {
        self.estimate(source, figure).mean
    }

    /// The mean of a share, in percent.
    pub(super) fn percent(&self, source: Source, figure: &str) -> f64 {
        100.0 * self.mean(source, figure)
    }

    pub(super) fn most(&self, source: Source, figure: &str) -> f64 {
        self.numbers(source, figure).fold(f64::NAN, f64::max)
    }

    pub(super) fn least(&self, source: Source, figure: &str) -> f64 {
        self.numbers(source, figure).fold(f64::NAN, f64::min)
    }

    /// A finding that rests on these trials. One network, or a run that was cut short, settles nothing.
    pub(super) fn finding(&self, agrees: bool, figures: String) -> Option<Finding> {
        let records = self.0.iter().flat_map(|trial| trial.all_records());
        let networks = BTreeSet::from_iter(records.filter_map(|it| it.network_digest.as_ref()));
        let verdict = match (networks.len(), agrees) {
            _ if self.0.iter().any(|it| it.is_cut_short()) => Verdict::Open("a run was cut short"),
            (1, _) => Verdict::Open("it rests on one network"),
            (_, true) => Verdict::Agrees,
            (_, false) => Verdict::Differs,
        };
        Some(Finding { verdict, figures })
    }

    /// Agrees if the mean is at least `least`, and differs only if its whole interval is below.
    pub(super) fn at_least(&self, ours: Estimate, least: f64, figures: String) -> Option<Finding> {
        let mut finding = self.finding(ours.mean >= least, figures)?;
        if finding.verdict == Verdict::Differs && ours.mean + ours.radius >= least {
            finding.verdict = Verdict::Open("the interval allows it");
        }
        Some(finding)
    }

    /// Agrees or differs only if the whole interval of a lead is on one side of zero.
    pub(super) fn ahead(&self, lead: Estimate, figures: String) -> Option<Finding> {
        let mut finding = self.finding(lead.mean > 0.0, figures)?;
        if !matches!(finding.verdict, Verdict::Open(_)) && lead.mean.abs() <= lead.radius {
            finding.verdict = Verdict::Open("the lead is within its interval");
        }
        Some(finding)
    }

    /// Agrees if `holds` of every trial, and says of how many. Otherwise it rests on the exceptions.
    pub(super) fn in_all(
        &self,
        holds: impl Fn(&Trial<'_>) -> bool,
        more: String,
    ) -> Option<Finding> {
        let exceptions = Trials(self.0.iter().copied().filter(|trial| !holds(trial)).collect());
        let figures = format!("So in {}. {more}", self.tally(self.len() - exceptions.len()));
        match exceptions.len() {
            0 => self.finding(true, figures),
            _ => exceptions.finding(false, figures),
        }
    }

    /// For what a paper says of a single network. It differs only if `holds` of none of ours.
    pub(super) fn in_some(
        &self,
        holds: impl Fn(&Trial<'_>) -> bool,
        more: String,
    ) -> Option<Finding> {
        let count = self.count(holds);
        let mut finding =
            self.finding(count > 0, format!("So in {}. {more}", self.tally(count)))?;
        if finding.verdict == Verdict::Agrees && count < self.len() {
            finding.verdict = Verdict::Depends("the network");
        }
        Some(finding)
    }

    /// A phrase for each trial, in the table's order.
    pub(super) fn each(&self, phrase: impl Fn(&Trial<'_>) -> String) -> String {
        Vec::from_iter(self.0.iter().map(|trial| phrase(trial))).join(", ")
    }

    pub(super) fn list(&self, source: Source, figure: &str) -> String {
        self.each(|trial| trial.number(source, figure).to_string())
    }

    /// A share for each trial, where there are too few for an interval.
    pub(super) fn percents(&self, source: Source, figure: &str) -> String {
        self.each(|trial| format!("{:.1}%", 100.0 * trial.number(source, figure)))
    }

    fn numbers(&self, source: Source, figure: &str) -> impl Iterator<Item = f64> {
        self.0.iter().map(move |trial| trial.number(source, figure))
    }
}

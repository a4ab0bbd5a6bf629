//! The one rule by which every claim is judged.

use std::fmt::{self, Display};

/// Fewer networks than this settle nothing.
const FEWEST_NETWORKS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Agrees,
    /// It holds for some networks or settings and not for others, as this says.
    Depends(&'static str),
    Differs,
    /// With the reason.
    Open(&'static str),
    NotRun,
}

/// What a figure must be for a claim to hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bar {
    AtLeast(f64),
    Above(f64),
    AtMost(f64),
}

/// A figure's 95% interval beside its bar. A figure that is counted, and not estimated, is its own interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Test {
    pub(crate) interval: [f64; 2],
    pub(crate) bar: Bar,
}

/// What some trials say of a claim, under one choice of what the paper leaves open.
pub(crate) struct Finding {
    pub(crate) setting: &'static str,
    /// The claim holds if all of these do.
    pub(crate) tests: Vec<Test>,
    /// Whether the paper speaks of a single network, so that each test stands for one of ours.
    pub(crate) is_of_one_network: bool,
    /// How many networks it rests on, if on any.
    pub(crate) networks: Option<usize>,
    pub(crate) is_cut_short: bool,
    /// The figures, in sentences.
    pub(crate) text: String,
}

impl Test {
    /// Whether the whole interval clears the bar, unless it lies across it.
    fn holds(self) -> Option<bool> {
        let [low, high] = self.interval.map(|end| match self.bar {
            Bar::AtLeast(bar) => end >= bar,
            Bar::Above(bar) => end > bar,
            Bar::AtMost(bar) => end <= bar,
        });
        let is_known = !self.interval.iter().any(|end| end.is_nan());
        (is_known && low == high).then_some(low)
    }
}

impl Finding {
    pub(crate) fn verdict(&self) -> Verdict {
        let any = |outcome| self.tests.iter().any(|test| test.holds() == outcome);
        if self.is_cut_short {
            Verdict::Open("a run was cut short")
        } else if self.networks.is_some_and(|count| count < FEWEST_NETWORKS) {
            Verdict::Open("it rests on fewer than three networks")
        } else if self.is_of_one_network && any(Some(true)) && any(Some(false)) {
            Verdict::Depends("the network")
        } else if any(Some(false)) {
            Verdict::Differs
        } else if any(None) {
            Verdict::Open("the interval allows either")
        } else {
            Verdict::Agrees
        }
    }
}

impl Verdict {
    /// Over all settings that were run.
    pub(crate) fn of(findings: &[Finding]) -> Self {
        let mut verdicts = Vec::from_iter(findings.iter().map(Finding::verdict));
        verdicts.sort();
        verdicts.dedup();
        match verdicts[..] {
            [] => Self::NotRun,
            [only] => only,
            [Self::Agrees, Self::Depends(_) | Self::Differs, ..] => Self::Depends("the settings"),
            [Self::Depends(_), Self::Differs, ..] => Self::Depends("the settings and the network"),
            [Self::Depends(cause), ..] => Self::Depends(cause),
            [.., open] => open,
        }
    }

    /// The verdict without its reason.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Agrees => "agrees",
            Self::Depends(_) => "depends",
            Self::Differs => "differs",
            Self::Open(_) => "open",
            Self::NotRun => "not run",
        }
    }
}

impl Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Depends(cause) => write!(out, "depends on {cause}"),
            Self::Open(reason) => write!(out, "open: {reason}"),
            _ => out.write_str(self.name()),
        }
    }
}

impl Display for Bar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtLeast(bar) => write!(out, ">= {bar}"),
            Self::Above(bar) => write!(out, "> {bar}"),
            Self::AtMost(bar) => write!(out, "<= {bar}"),
        }
    }
}

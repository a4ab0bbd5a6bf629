//! What an extraction may spend.

use std::fmt::{self, Display};

use clap::ValueEnum;
use serde::Serialize;

/// What a paper's limit counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Limit {
    /// Queries, at what each cost the authors. The results do not depend on the machine.
    Work,
    /// Processor time on this machine.
    Seconds,
}

/// What an extraction may spend, and how closely its result is measured.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Budget {
    pub(crate) seconds: f64,
    pub(crate) limit: Limit,
    /// The words in a test sample. The other samples shrink with it.
    pub(crate) words: usize,
}

impl Budget {
    /// The size of a test sample in the papers.
    pub(crate) const PUBLISHED_WORDS: usize = 1000;

    /// The size of each sample, as a share of the published one.
    pub(super) fn share(self) -> f64 {
        self.words as f64 / Self::PUBLISHED_WORDS as f64
    }

    /// The most seconds of the authors'.
    pub(super) fn work(self) -> f64 {
        if self.limit == Limit::Work { self.seconds } else { f64::INFINITY }
    }

    /// The most seconds of processor time.
    pub(super) fn time(self) -> f64 {
        if self.limit == Limit::Seconds { self.seconds } else { f64::INFINITY }
    }

    /// A rough guess at the seconds that it takes to spend, on two layers of 50 units.
    pub(super) fn cost(self) -> f64 {
        self.time().min(self.work() / 100.0)
    }
}

impl Display for Budget {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.limit {
            Limit::Work => write!(out, "work{}_{}w", self.seconds, self.words),
            Limit::Seconds => write!(out, "{}s_{}w", self.seconds, self.words),
        }
    }
}

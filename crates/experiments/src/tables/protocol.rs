//! How much of each table is run, and how.

use std::fmt::{self, Display};

use clap::{Args, ValueEnum};

use crate::jobs::{Budget, Limit};
use crate::networks::Recurrent;

const QUICK_SECONDS: f64 = 10.0;
const SMOKE_SECONDS: f64 = 0.2;
const SMOKE_WORK: f64 = 10.0;
const SMOKE_WORDS: usize = 20;
/// The paper gives none. Its epochs are few, so its batches must be small: see the table `tomita`.
const BATCH: usize = 4;
/// After so many, 98.5% of the sum of the paper's learning rates is spent.
const EPOCHS: usize = 40;

/// A profile, and the settings that all its tables share.
#[derive(Clone, Copy, Debug, Args)]
#[non_exhaustive]
pub struct Protocol {
    /// Which networks, repetitions and limits
    #[arg(long, global = true, value_enum, default_value_t = Profile::Quick)]
    pub profile: Profile,
    /// What the papers' limits count
    #[arg(long, global = true, value_enum, default_value_t = Limit::Work)]
    pub limit: Limit,
    /// The words in a batch, for the networks of Weiss's Table 1
    #[arg(long, global = true, value_name = "N", default_value_t = BATCH)]
    pub batch: usize,
    /// The most epochs for a network of a random DFA; the paper allows 100
    #[arg(long, global = true, value_name = "N", default_value_t = EPOCHS)]
    pub epochs: usize,
}

impl From<Profile> for Protocol {
    fn from(profile: Profile) -> Self {
        Self { profile, limit: Limit::Work, batch: BATCH, epochs: EPOCHS }
    }
}

/// How much of each table is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Profile {
    /// One small job for each method of each table, as a test.
    Smoke,
    /// The kept networks, and at most 10 s for what is limited in time. It trains nothing, and needs no Python.
    Quick,
    /// The published networks, repetitions and time limits, and the kept networks too.
    Paper,
}

impl Protocol {
    /// The budget of a method for which the paper allows `seconds`.
    pub(super) fn budget(self, seconds: f64) -> Budget {
        let (most, words) = match (self.profile, self.limit) {
            (Profile::Smoke, Limit::Seconds) => (SMOKE_SECONDS, SMOKE_WORDS),
            (Profile::Smoke, Limit::Work) => (SMOKE_WORK, SMOKE_WORDS),
            (Profile::Quick, Limit::Seconds) => (QUICK_SECONDS, Budget::PUBLISHED_WORDS),
            _ => (seconds, Budget::PUBLISHED_WORDS),
        };
        Budget { seconds: seconds.min(most), words, limit: self.limit }
    }

    /// For a method whose work is not counted.
    pub(super) fn timed(self) -> Self {
        Self { limit: Limit::Seconds, ..self }
    }

    /// The networks of each row: one for each that is kept, and then those to be trained.
    pub(super) fn networks(
        self,
        kept: impl IntoIterator<Item = Recurrent>,
        trained: impl IntoIterator<Item = Vec<Recurrent>>,
    ) -> Vec<Vec<Recurrent>> {
        let kept = kept.into_iter().map(|network| vec![network]);
        match self.profile {
            Profile::Smoke => kept.take(1).collect(),
            Profile::Quick => kept.collect(),
            Profile::Paper => kept.chain(trained).collect(),
        }
    }
}

impl Display for Profile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(["smoke", "quick", "paper"][*self as usize])
    }
}

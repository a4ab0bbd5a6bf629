//! How much of each table is run.

use std::fmt::{self, Display};

use clap::ValueEnum;

use crate::jobs::Budget;
use crate::networks::Recurrent;

const QUICK_SECONDS: f64 = 10.0;
const SMOKE: Budget = Budget { seconds: 0.2, words: 20 };

/// How much of each table is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Profile {
    /// One small job for each method of each table, as a test.
    Smoke,
    /// The kept networks, with time limits of 10 s. It needs no libtorch.
    Quick,
    /// The published networks, repetitions and time limits, and the kept networks too.
    Paper,
}

impl Profile {
    /// The budget of a job for which the paper allows `seconds`.
    pub(super) fn budget(self, seconds: f64) -> Budget {
        match self {
            Self::Smoke => SMOKE,
            Self::Quick => {
                Budget { seconds: seconds.min(QUICK_SECONDS), words: Budget::PUBLISHED_WORDS }
            }
            Self::Paper => Budget { seconds, words: Budget::PUBLISHED_WORDS },
        }
    }

    /// The networks of each row: one for each that is kept, and then those to be trained.
    pub(super) fn networks(
        self,
        kept: impl IntoIterator<Item = Recurrent>,
        trained: impl IntoIterator<Item = Vec<Recurrent>>,
    ) -> Vec<Vec<Recurrent>> {
        let kept = kept.into_iter().map(|network| vec![network]);
        match self {
            Self::Smoke => kept.take(1).collect(),
            Self::Quick => kept.collect(),
            Self::Paper => kept.chain(trained).collect(),
        }
    }
}

impl Display for Profile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(["smoke", "quick", "paper"][*self as usize])
    }
}

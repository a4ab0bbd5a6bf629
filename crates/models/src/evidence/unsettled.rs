//! The readings of a file between which nothing decides.

use std::fmt;

use serde::Serialize;

/// Readings of one file that disagree, where no evidence tells which is right.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unsettled {
    /// The likeliest first: for each, the [conventions](crate::ModelOptions::conventions) that
    /// choose it.
    pub readings: Vec<Vec<(String, String)>>,
    /// Words whose outputs, in a [`Check`](crate::Check), would tell them apart.
    pub words: Vec<String>,
}

impl Unsettled {
    /// The readings, with each convention as `write` gives it.
    pub fn list(&self, write: impl Fn(&str, &str) -> String) -> Vec<String> {
        let reading = |conventions: &Vec<(String, String)>| {
            Vec::from_iter(conventions.iter().map(|(name, value)| write(name, value))).join(" ")
        };
        self.readings.iter().map(reading).collect()
    }
}

impl fmt::Display for Unsettled {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names: Vec<_> = self.readings.iter().flatten().map(|it| it.0.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        let names = names.join(" or its ");
        write!(out, "the file does not say its {names}, and its outputs do not settle that")
    }
}

impl std::error::Error for Unsettled {}

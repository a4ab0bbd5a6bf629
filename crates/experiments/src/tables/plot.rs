//! What a plot shows.

use super::estimate::Estimate;

pub(crate) struct Plot {
    /// What sets its file apart from the table's other plots.
    pub(crate) name: &'static str,
    pub(crate) title: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) series: Vec<Series>,
    /// Whether the points of each series are joined by a line.
    pub(crate) is_joined: bool,
}

pub(crate) enum Axis {
    Linear(String),
    /// Its points have the decimal logarithms of their figures.
    Logarithmic(String),
    /// Of shares in percent, which it never passes.
    Percent(String),
    /// A named row for each whole number, from 0 down.
    Rows(Vec<String>),
}

pub(crate) struct Series {
    pub(crate) name: String,
    /// Each with its interval along either axis, if it has one.
    pub(crate) points: Vec<[Estimate; 2]>,
}

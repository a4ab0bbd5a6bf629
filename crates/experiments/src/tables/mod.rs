//! The tables of the papers. Each module says which jobs make its rows, which figures make its
//! columns, and what the paper claims of them.

mod by_row;
mod estimate;
mod frohme;
mod okudono;
mod pbre;
mod plot;
mod protocol;
mod results;
mod trial;
mod trials;
mod verdict;
mod weiss;

use self::by_row::by_row;
pub(crate) use self::estimate::Estimate;
pub(crate) use self::plot::{Axis, Plot, Series};
pub use self::protocol::{Profile, Protocol};
pub(crate) use self::results::{Results, RowResults};
pub(crate) use self::trial::{Source, Trial};
use self::trials::{Trials, counted, under};
use self::verdict::Bar;
pub(crate) use self::verdict::{Finding, Verdict};
use crate::jobs::Job;
use crate::networks::{DataFile, Recurrent};

pub(crate) fn all(protocol: Protocol, data_files: &[DataFile]) -> Vec<Table> {
    let profile = protocol.profile;
    vec![
        weiss::tomita::table(protocol),
        weiss::random_dfas::table(protocol),
        weiss::quantisation::table(protocol),
        weiss::k_means::table(protocol),
        weiss::parentheses::table(protocol),
        weiss::no_heuristics::table(protocol),
        weiss::imperfect::table(protocol),
        weiss::email::table(protocol),
        weiss::anbn::table(protocol),
        weiss::dyck::table(protocol),
        okudono::accuracy::table(protocol),
        okudono::inference::table(protocol),
        frohme::table(profile),
        pbre::uci::table(profile, data_files),
        pbre::lights::table(profile),
    ]
}

#[derive(PartialEq, Eq)]
pub(crate) struct Paper {
    /// The name of the page with its tables.
    pub(crate) page: &'static str,
    pub(crate) authors: &'static str,
    pub(crate) title: &'static str,
    /// Its tables and figures that are not reproduced, each with the reason.
    pub(crate) left_out: &'static [[&'static str; 2]],
}

pub(crate) struct Table {
    pub(crate) paper: &'static Paper,
    /// Its name on the command line.
    pub(crate) name: &'static str,
    /// What the paper calls it, such as `Table 1`.
    pub(crate) number: &'static str,
    pub(crate) title: &'static str,
    /// The method and the settings, and where they differ from the paper's.
    pub(crate) about: &'static str,
    /// The headings of the rows' labels.
    pub(crate) labels: &'static [&'static str],
    /// The names of the jobs of a trial, in order.
    pub(crate) methods: &'static [&'static str],
    pub(crate) columns: Vec<Column>,
    pub(crate) plots: fn(&Results<'_>) -> Vec<Plot>,
    pub(crate) rows: Vec<Row>,
    pub(crate) published: Vec<Published>,
    pub(crate) claims: Vec<Claim>,
}

pub(crate) struct Row {
    pub(crate) labels: Vec<String>,
    /// The repetitions, each with a job for every method.
    pub(crate) trials: Vec<Vec<Job>>,
}

pub(crate) struct Column {
    pub(crate) source: Source,
    pub(crate) figure: &'static str,
    pub(crate) heading: &'static str,
    pub(crate) style: Style,
}

/// How the repetitions become one cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Mean,
    /// The mean, with the standard deviation.
    Spread,
    Most,
    /// The mean of shares.
    Percent,
    /// How many of them are true.
    Tally,
}

/// What a paper says, and how to tell whether our results say the same.
pub(crate) struct Claim {
    pub(crate) says: &'static str,
    /// What we take it to mean, where the paper gives no figure.
    pub(crate) our_bar: &'static str,
    /// A finding for each setting. It gives none if no trial that was run bears on the claim.
    pub(crate) check: fn(&Results<'_>) -> Option<Vec<Finding>>,
}

/// A figure that the paper gives, and ours.
pub(crate) struct Published {
    pub(crate) what: &'static str,
    /// With its place in the paper.
    pub(crate) theirs: &'static str,
    pub(crate) ours: fn(&Results<'_>) -> Option<String>,
}

impl Table {
    /// The name of the job that figures come from.
    pub(crate) fn group(&self, source: Source) -> &'static str {
        match source {
            Source::Training => "training",
            Source::Network => "network",
            Source::Method(method) => self.methods[method],
        }
    }
}

impl Row {
    /// A trial for each of `networks`, which are alike but for their seeds.
    fn of(networks: &[Recurrent], jobs: impl Fn(&Recurrent) -> Vec<Job>) -> Self {
        let labels = networks.first().map(Recurrent::label).into_iter().collect();
        Self { labels, trials: networks.iter().map(jobs).collect() }
    }
}

/// A figure, its heading and its style.
type Shown = (&'static str, &'static str, Style);

const STATES: Shown = ("states", "states", Style::Mean);
const WORK: Shown = ("work", "work", Style::Mean);
const SECONDS: Shown = ("seconds", "seconds", Style::Mean);

fn columns(groups: &[(Source, &[Shown])]) -> Vec<Column> {
    let mut columns = Vec::new();
    for &(source, shown) in groups {
        let column = |&(figure, heading, style): &Shown| Column { source, figure, heading, style };
        columns.extend(shown.iter().map(column));
    }
    columns
}

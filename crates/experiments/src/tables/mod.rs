//! The tables of the papers. Each module says which jobs make its rows, which figures make its
//! columns, and what the paper claims of them.

mod estimate;
mod finding;
mod frohme;
mod okudono;
mod pbre;
mod protocol;
mod results;
mod weiss;

pub(crate) use self::finding::{Finding, Verdict};
pub use self::protocol::{Profile, Protocol};
pub(crate) use self::results::{Results, RowResults, Trial};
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
    pub(crate) title: &'static str,
}

pub(crate) struct Table {
    pub(crate) paper: &'static Paper,
    /// Its name on the command line.
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    /// The method and the settings, and where they differ from the paper's.
    pub(crate) about: &'static str,
    /// The headings of the rows' labels.
    pub(crate) labels: &'static [&'static str],
    /// The names of the jobs of a trial, in order.
    pub(crate) methods: &'static [&'static str],
    pub(crate) columns: Vec<Column>,
    /// The figure whose columns are drawn as bars.
    pub(crate) charted: &'static str,
    pub(crate) rows: Vec<Row>,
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

/// Which job of a trial has a figure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    /// The one that trained the network.
    Training,
    /// Any of them, since the figure is the network's own.
    Network,
    Method(usize),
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
    /// It gives nothing if no trial that was run bears on the claim.
    pub(crate) check: fn(&Results<'_>) -> Option<Finding>,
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

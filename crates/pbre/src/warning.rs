//! What a user should know before trusting the rules.

use std::fmt::{self, Display, Formatter};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{Column, Dataset, Error, Kind};

/// Something that did not stop the work, but may make its result misleading.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// Rows were left out, as they lack a value that is needed.
    RowsLeftOut {
        /// The column in which they lack it.
        column: String,
        /// How many.
        rows: usize,
    },
    /// A column cannot serve as an input.
    ColumnLeftOut {
        /// Its name.
        column: String,
        /// The reason.
        why: &'static str,
    },
    /// A column of a few numbers is read as text, because of this cell.
    ReadAsText(Error),
    /// Two texts differ only in letter case, and count as two values.
    TwoSpellings {
        /// Their column.
        column: String,
        /// The texts.
        spellings: [String; 2],
    },
    /// Something about the model was not given, and was taken for granted.
    Assumed {
        /// What was assumed.
        what: String,
        /// How to say otherwise.
        flag: String,
    },
    /// One column all but determines a target, as a copy or an effect of it would.
    GivesAway {
        /// The column.
        column: String,
        /// The target.
        target: String,
        /// The share of rows on which the column alone foretells the target.
        share: f64,
    },
}

impl Display for Warning {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::RowsLeftOut { column, rows } => {
                let rows = if *rows == 1 { "1 row".into() } else { format!("{rows} rows") };
                write!(f, "left out {rows} with no value for {column:?}")
            }
            Self::ColumnLeftOut { column, why } => write!(f, "left out {column:?}, as {why}"),
            Self::ReadAsText(cause) => write!(f, "read a column as text: {cause}"),
            Self::TwoSpellings { column, spellings: [one, other] } => {
                write!(f, "{column:?} has both {one:?} and {other:?}, which count as two values")
            }
            Self::Assumed { what, flag } => write!(f, "assumed {what}; if not, pass {flag}"),
            Self::GivesAway { column, target, share } => write!(
                f,
                "{column:?} alone gives {target:?} away in {:.1}% of rows; if it is a copy or an \
                 effect of the decision, pass it to --ignore",
                100.0 * share
            ),
        }
    }
}

/// The columns that give a target away. With one column, there is nothing else to go by.
pub(crate) fn giveaways(data: &Dataset) -> Vec<Warning> {
    const MAX_ROWS: usize = 20_000;
    if data.columns.len() == 1 {
        return Vec::new();
    }
    let rows: Vec<_> = (0..data.rows()).step_by(data.rows().div_ceil(MAX_ROWS)).collect();
    let mut warnings = Vec::new();
    for (index, target) in data.decisions.targets.iter().enumerate() {
        let values = Column::text(target, rows.iter().map(|&row| &*data.decisions.row(row)[index]));
        let by_chance = misses(vec![0; rows.len()], &values);
        let gives_away = |column: &Column| {
            // A text column with the target's own values is suspect even as a rough copy.
            let is_twin = column.categories == values.categories;
            let missed = misses(groups(&column.select(&rows)), &values);
            let is_close = missed * if is_twin { 5 } else { 40 } < by_chance;
            let is_clock = matches!(column.kind(), Kind::Hour(_) | Kind::Weekday(_));
            (is_close && !is_clock).then(|| Warning::GivesAway {
                column: column.name().to_owned(),
                target: target.clone(),
                share: 1.0 - missed as f64 / rows.len() as f64,
            })
        };
        warnings.par_extend(data.columns.par_iter().filter_map(gives_away));
    }
    warnings
}

/// A group for each row: one for each text, or for each hundredth of a range of numbers.
fn groups(column: &Column) -> Vec<i64> {
    let (least, most) = column.range();
    let step = if column.is_text() { 1.0 } else { (most - least) / 100.0 };
    let group = |&value: &f64| if value.is_nan() { -1 } else { ((value - least) / step) as i64 };
    column.values.iter().map(group).collect()
}

/// The rows whose target is not the commonest of their group. A row alone counts as missed.
fn misses(groups: Vec<i64>, target: &Column) -> usize {
    let mut counts = FxHashMap::<_, usize>::default();
    for (&group, value) in groups.iter().zip(&target.values) {
        *counts.entry((group, value.to_bits())).or_default() += 1;
    }
    let mut hits = FxHashMap::<_, usize>::default();
    for ((group, _), count) in counts.into_iter().filter(|&(_, count)| count > 1) {
        hits.entry(group).and_modify(|most| *most = count.max(*most)).or_insert(count);
    }
    groups.len() - hits.values().sum::<usize>()
}

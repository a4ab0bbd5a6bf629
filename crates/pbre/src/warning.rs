//! What a user should know before trusting the rules.

use std::fmt::{self, Display, Formatter};

use crate::Error;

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
    /// The row in this line of the file holds units or totals.
    NoObservation(u64),
    /// A column cannot serve as an input.
    ColumnLeftOut {
        /// Its name.
        column: String,
        /// The reason.
        why: &'static str,
    },
    /// A column of a few numbers is read as text, because of this cell.
    ReadAsText(Error),
    /// Two texts differ only in letter case or the like, and count as two values.
    TwoSpellings {
        /// Their column.
        column: String,
        /// The texts.
        spellings: [String; 2],
    },
    /// In a history, a column changes just after a target does, as an effect of it would.
    Follows {
        /// The column.
        column: String,
        /// The target.
        target: String,
    },
    /// One column all but determines a target, as a copy or an effect of it would.
    GivesAway {
        /// The column.
        column: String,
        /// The target.
        target: String,
        /// The share of rows, or of a quantity's variance, that the column alone foretells.
        share: f64,
    },
}

impl Warning {
    /// Its message without any cell of the table, for a page that others will read.
    pub fn without_cells(&self) -> String {
        match self {
            Self::ReadAsText(Error::Cell { row, column, .. }) => {
                format!("read {column:?} as text, as row {row} has no number there")
            }
            Self::TwoSpellings { column, .. } => {
                format!("{column:?} has two spellings of one text, which count as two values")
            }
            _ => self.to_string(),
        }
    }
}

impl Display for Warning {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::RowsLeftOut { column, rows } => {
                let rows = if *rows == 1 { "1 row".into() } else { format!("{rows} rows") };
                write!(f, "left out {rows} with no value for {column:?}")
            }
            Self::NoObservation(line) => {
                write!(f, "left out row {line}, which holds units or totals")
            }
            Self::ColumnLeftOut { column, why } => write!(f, "left out {column:?}, as {why}"),
            Self::ReadAsText(cause) => write!(f, "read a column as text: {cause}"),
            Self::TwoSpellings { column, spellings: [one, other] } => {
                write!(f, "{column:?} has both {one:?} and {other:?}, which count as two values")
            }
            Self::Follows { column, target } => {
                write!(f, "{column:?} changes just after {target:?} does, as its effect would")
            }
            Self::GivesAway { column, target, share } => write!(
                f,
                "{column:?} alone gives {target:?} away in {:.1}% of rows; if it is a copy or an \
                 effect of the decision, pass it to `ignore`",
                100.0 * share
            ),
        }
    }
}

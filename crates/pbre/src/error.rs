//! What can go wrong.

/// Why a table could not be read, or rules could not be made, loaded or exported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file as a whole is not a table.
    #[error("{0}")]
    Table(String),
    /// One cell cannot be read.
    #[error("row {row}, column {column:?}: {cell:?} {problem}")]
    Cell {
        /// The cell's line in the file, from 1.
        row: u64,
        /// The name of its column.
        column: String,
        /// What it holds.
        cell: String,
        /// What is wrong with that, and the way out.
        problem: String,
    },
    /// A column was asked for that the table lacks.
    #[error("there is no column {name:?}; the columns are {}", list(known))]
    NoColumn {
        /// The name asked for.
        name: String,
        /// The names that there are.
        known: Vec<String>,
    },
    /// The data or an option cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// The text is not a rule set that this version can read.
    #[error("{0}")]
    Format(String),
    /// The rules cannot become an automation.
    #[error(transparent)]
    Export(#[from] crate::ExportFault),
    /// The model failed.
    #[error("{0}")]
    Model(String),
    /// The work was stopped before it had any result.
    #[error("stopped before the table and the model were read; allow more `time`")]
    Stopped,
}

/// The first few names, quoted.
fn list(names: &[String]) -> String {
    const SHOWN: usize = 40;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| format!("{name:?}")).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

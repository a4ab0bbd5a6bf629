//! The way out of each fault, in the command's flags.

use std::path::Path;

use crate::cli::session::Failure;
use crate::rules::{Error, ExportFault, StorageError};

/// The message for a file's fault, with its way out.
pub(super) fn advised(error: StorageError) -> Failure {
    match &error {
        StorageError::Content { fault, .. } => with(&error, way_out(fault)),
        _ => error.into(),
    }
}

/// The same for a fault in what was read from `path`.
pub(super) fn advised_in(path: &Path) -> impl Fn(Error) -> Failure {
    |fault| advised(StorageError::Content { path: path.to_owned(), fault })
}

fn with(fault: &dyn std::fmt::Display, way_out: Option<String>) -> Failure {
    way_out.map_or_else(|| fault.to_string(), |way_out| format!("{fault}; {way_out}")).into()
}

fn way_out(fault: &Error) -> Option<String> {
    match fault {
        Error::Export(ExportFault::NoEntity(column)) => {
            Some(format!("add --entity \"{column}=DOMAIN.NAME\""))
        }
        Error::Export(ExportFault::MayReadItsEffect(_)) => {
            Some("pass each column that follows from the decision to --ignore".into())
        }
        _ => None,
    }
}

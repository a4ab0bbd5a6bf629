//! Text files, with their names in the errors.

use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};

pub use super::atomic::{check_writable, write_atomically};
use crate::{Alphabet, Words};

/// A file that could not be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    path: PathBuf,
    cause: String,
}

impl FileError {
    /// The fault `cause` of the file at `path`.
    pub fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// The text of a file, [decoded](super::decode).
pub fn read_text(path: &Path) -> Result<String, FileError> {
    let file = File::open(path).map_err(|error| FileError::new(path, error))?;
    super::read_text(file).map_err(|error| FileError::new(path, error))
}

/// The words of a file in any of [the formats for words](super::read_words).
pub fn read_words(path: &Path, alphabet: &Alphabet) -> Result<Words, FileError> {
    super::read_words(&read_text(path)?, alphabet).map_err(|error| FileError::new(path, error))
}

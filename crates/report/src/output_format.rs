//! What the name of an output file asks for.

use std::path::Path;

use autex_automata::FileFormat;
use autex_automata::formats::files::FileError;

/// The formats in which a result is saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputFormat {
    /// The automaton alone.
    Automaton(FileFormat),
    /// A [report](crate::HtmlReport).
    Html,
}

impl OutputFormat {
    /// The format that the extension of `path` names.
    ///
    /// # Errors
    ///
    /// If it names none.
    pub fn of(path: &Path) -> Result<Self, FileError> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("html")) {
            return Ok(Self::Html);
        }
        FileFormat::of(path).map(Self::Automaton).map_err(|_| {
            let names: String =
                FileFormat::EXTENSIONS.iter().map(|(name, _)| format!(".{name}, ")).collect();
            FileError::new(path, format!("the extension names no format; use {names}.html"))
        })
    }
}

//! A report's files.

use std::fs;
use std::path::Path;

use anyhow::Result;
use autex::files::{FileError, write_atomically};

use super::markdown::FOLDER;

/// The tables of a run, with the claims that they bear on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Page {
    /// The claims and their verdicts.
    pub markdown: String,
    /// The papers' pages, CSV files and charts: each one's path from this page, and its contents.
    pub files: Vec<(String, String)>,
}

impl Page {
    /// Writes the text to `path`, and the other files into the folder `results` beside it.
    pub fn save(&self, path: &Path) -> Result<()> {
        let folder = path.with_file_name(FOLDER);
        fs::create_dir_all(&folder).map_err(|error| FileError::new(&folder, error))?;
        for (name, contents) in &self.files {
            write_atomically(&path.with_file_name(name), contents)?;
        }
        Ok(write_atomically(path, &self.markdown)?)
    }

    /// Adds a file, and gives the link to it from a paper's page.
    pub(super) fn attach(&mut self, name: &str, contents: String) -> String {
        self.files.push((format!("{FOLDER}/{name}"), contents));
        name.into()
    }
}

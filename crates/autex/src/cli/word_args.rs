//! The flags with which users give words of their own.

use std::path::PathBuf;
use std::sync::OnceLock;

use autex_automata::{Alphabet, Words, formats};

use crate::cli::session::Failure;
use crate::files::{FileError, read_text};

#[derive(clap::Args)]
pub(super) struct WordArgs {
    /// A word that random search might miss, such as an accepted one; repeatable
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    hint: Vec<String>,
    /// Words like your own, a line each, or an Abbadingo or TAYSIR file
    #[arg(long, value_name = "FILE")]
    words: Option<PathBuf>,
    #[arg(skip)]
    text: OnceLock<Result<String, FileError>>,
}

impl WordArgs {
    pub(super) fn hints(&self, alphabet: &Alphabet) -> Result<Words, Failure> {
        let parse = |hint: &String| {
            alphabet.parse(hint).map_err(|error| format!("--hint {hint:?}: {error}").into())
        };
        self.hint.iter().map(parse).collect()
    }

    pub(super) fn words(&self, alphabet: &Alphabet) -> Result<Words, Failure> {
        let Some(path) = &self.words else { return Ok(Words::new()) };
        // The file may be a pipe, which can be read only once, and a sweep needs it for each network.
        let text = self.text.get_or_init(|| read_text(path)).as_ref().map_err(FileError::clone)?;
        let words =
            formats::read_words(text, alphabet).map_err(|cause| FileError::new(path, cause))?;
        if words.is_empty() {
            return Err(format!("{}: the file holds no word", path.display()).into());
        }
        Ok(words)
    }
}

//! The flags with which users give words of their own.

use std::path::PathBuf;

use autex_automata::{Alphabet, Words};

use crate::cli::session::Failure;

#[derive(clap::Args)]
pub(super) struct WordArgs {
    /// A word that random search might miss, such as an accepted one; repeatable
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    hint: Vec<String>,
    /// Words like your own, a line each, or an Abbadingo or TAYSIR file
    #[arg(long, value_name = "FILE")]
    words: Option<PathBuf>,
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
        let words = crate::files::read_words(path, alphabet)?;
        if words.is_empty() {
            return Err(format!("{}: the file holds no word", path.display()).into());
        }
        Ok(words)
    }
}

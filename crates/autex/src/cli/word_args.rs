//! The flags with which users give words of their own.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use autex_automata::{Alphabet, Words, formats};

use crate::cli::session::Failure;
use crate::files::{FileError, read_text};
use crate::model::Expectation;

#[derive(clap::Args)]
pub(super) struct WordArgs {
    /// A word that random search might miss, such as an accepted one; repeatable
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    hint: Vec<String>,
    /// Words like your own, a line each, or an Abbadingo or TAYSIR file
    #[arg(long, value_name = "FILE")]
    words: Option<PathBuf>,
    /// The file may be a pipe, which can be read only once.
    #[arg(skip)]
    text: OnceLock<Result<Arc<str>, FileError>>,
}

impl WordArgs {
    pub(super) fn hints(&self, alphabet: &Alphabet) -> Result<Words, Failure> {
        let parse = |hint: &String| {
            alphabet.parse(hint).map_err(|error| format!("--hint {hint:?}: {error}").into())
        };
        self.hint.iter().map(parse).collect()
    }

    fn text(&self) -> Result<Option<Arc<str>>, FileError> {
        let read = |path| self.text.get_or_init(|| read_text(path).map(Arc::from)).clone();
        self.words.as_deref().map(read).transpose()
    }

    /// The labels beside the words, as evidence on how to read the network.
    pub(super) fn expectations(&self) -> Result<Vec<Expectation>, Failure> {
        Ok(self.text()?.map(Expectation::labels).into_iter().collect())
    }

    pub(super) fn words(&self, alphabet: &Alphabet) -> Result<Words, Failure> {
        let (Some(path), Some(text)) = (&self.words, self.text()?) else { return Ok(Words::new()) };
        let words = formats::read_words(&text, alphabet).map_err(|it| FileError::new(path, it))?;
        if words.is_empty() {
            return Err(format!("{}: the file holds no word", path.display()).into());
        }
        Ok(words)
    }
}

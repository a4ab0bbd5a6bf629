//! On whose word a model's reading rests.

use std::fmt;

use serde::{Deserialize, Serialize};

/// On whose word the reading of a model rests. Whatever is not listed here, its file says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Basis {
    /// The user's answers, each a name and a value. Nothing has checked them, unless there are
    /// [`checked_words`](Self::checked_words).
    pub stated: Vec<(String, String)>,
    /// On how many words the reading gave the outputs that the model's owner gets.
    pub checked_words: Option<usize>,
    /// Whether there is no file to read: the model is a program, a function or weights in memory.
    #[serde(skip)]
    pub(crate) is_itself: bool,
}

/// A phrase that completes "The reading rests on".
impl fmt::Display for Basis {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stated = self.stated.iter().map(|(name, value)| format!("{name}={value}"));
        let stated = Vec::from_iter(stated).join(", ");
        match self.checked_words {
            None if stated.is_empty() && self.is_itself => out.write_str("the model itself"),
            None if stated.is_empty() => out.write_str("the file"),
            None => write!(out, "your word, which nothing has checked: {stated}"),
            Some(words) => {
                let plural = if words == 1 { "" } else { "s" };
                write!(out, "the model's own outputs for {words} word{plural}")?;
                if stated.is_empty() { Ok(()) } else { write!(out, ", and your word: {stated}") }
            }
        }
    }
}

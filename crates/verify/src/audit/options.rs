//! What an audit looks for, and how hard.

use autex_automata::{Automaton, Deadline, Words};
use autex_models::Model;
use autex_search::ExtractOptions;

use super::{AuditError, Mistake};

/// The most edits of a word, and the longest word to edit.
const MOST_EDITS: usize = 100;
const LONGEST_EDITED: usize = 4096;

/// How to audit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuditOptions {
    /// Words like the user's own. They are checked, and so are their mutations.
    pub words: Words,
    /// The one mistake that counts; by default both do.
    pub only: Option<Mistake>,
    /// A DFA of the words that count; by default all do.
    pub within: Option<Automaton>,
    /// If there are any, the audit looks only for the violation nearest to each of these words.
    pub near: Words,
    /// How far from those it looks; 5 edits by default.
    pub max_edits: usize,
    /// The longest word that counts; 1,000 by default.
    pub max_length: usize,
    /// How many rounds of fresh words are tried, unless one finds a violation; 16 by default.
    pub rounds: usize,
    /// The seed of all random choices.
    pub seed: u64,
    /// When to stop, if the search has not ended by itself.
    pub deadline: Deadline,
}

impl Default for AuditOptions {
    fn default() -> Self {
        let (words, only, within, near, seed, deadline) = Default::default();
        Self {
            words,
            only,
            within,
            near,
            max_edits: 5,
            max_length: 1000,
            rounds: 16,
            seed,
            deadline,
        }
    }
}

impl AuditOptions {
    pub(super) fn check(&self, model: &Model) -> Result<(), AuditError> {
        let ranges = [
            ("max_length", self.max_length, ExtractOptions::LONGEST_WORDS),
            ("max_edits", self.max_edits, MOST_EDITS),
        ];
        if let Some(&(option, value, most)) = ranges.iter().find(|it| !(1..=it.2).contains(&it.1)) {
            return Err(AuditError::OutOfRange { option, value, most });
        }
        if self.rounds == 0 {
            return Err(AuditError::NoRounds);
        }
        let longest = self.max_length.min(model.length_limit()).min(LONGEST_EDITED);
        if let Some(at) = self.near.iter().position(|word| word.len() > longest) {
            return Err(AuditError::WordTooLong {
                number: at + 1,
                length: self.near[at].len(),
                longest,
            });
        }
        Ok(())
    }
}

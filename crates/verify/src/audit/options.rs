//! What an audit looks for.

use autex_automata::{Automaton, Deadline, ModelError, WordModel, Words};
use autex_search::ExtractOptions;

use super::config::AuditConfig;
use super::error::AuditError;
use crate::mistake::Mistake;

/// The most edits of a word, and the longest word to edit. Time and memory grow with their product.
const MOST_EDITS: usize = 100;
const LONGEST_EDITED: usize = 4096;

/// What an audit looks for, and for how long.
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
    /// How many [examples](super::Audit::examples) to gather for training; none by default.
    pub examples: usize,
    /// The seed of all random choices.
    pub seed: u64,
    /// When to stop, if the search has not ended by itself.
    pub deadline: Deadline,
    /// How it searches.
    pub config: AuditConfig,
}

impl Default for AuditOptions {
    fn default() -> Self {
        Self {
            words: Words::new(),
            only: None,
            within: None,
            near: Words::new(),
            max_edits: 5,
            max_length: 1000,
            rounds: 16,
            examples: 0,
            seed: 0,
            deadline: Deadline::default(),
            config: AuditConfig::default(),
        }
    }
}

impl AuditOptions {
    /// The number of [`examples`](Self::examples) that the command writes to a file.
    pub const EXAMPLES_IN_A_FILE: usize = 1000;

    /// The options for one round that measures nothing, where a single violation is wanted.
    pub fn quick() -> Self {
        let config = AuditConfig { measured_words: 0, ..AuditConfig::default() };
        Self { rounds: 1, config, ..Self::default() }
    }

    /// Fails unless the options are in range, and their words suit `model` and a `length_limit`.
    pub(super) fn check(
        &self,
        model: &dyn WordModel,
        length_limit: usize,
    ) -> Result<(), AuditError> {
        let ranges = [
            ("max_length", self.max_length, ExtractOptions::LONGEST_WORDS),
            ("max_edits", self.max_edits, MOST_EDITS),
        ];
        for (option, value, most) in ranges {
            if !(1..=most).contains(&value) {
                return Err(AuditError::OutOfRange { option, value, most });
            }
        }
        let AuditConfig { max_findings, patterns, near_passes, search_share, .. } = &self.config;
        let sizes = [
            ("max_findings", *max_findings),
            ("trial_words", patterns.trial_words),
            ("test_words", patterns.test_words),
            ("near_passes", near_passes.len()),
        ];
        let is_share = *search_share > 0.0 && *search_share <= 1.0;
        let empty = sizes.into_iter().find(|&(_, size)| size == 0).map(|(setting, _)| setting);
        if let Some(setting) = empty.or((!is_share).then_some("search_share")) {
            return Err(AuditError::BadSetting(setting));
        }
        if self.rounds == 0 {
            return Err(AuditError::NoRounds);
        }
        let longest = self.max_length.min(length_limit).min(LONGEST_EDITED);
        for (number, word) in (1..).zip(self.near.iter()) {
            if word.len() > longest {
                return Err(AuditError::WordTooLong { number, length: word.len(), longest });
            }
        }
        ModelError::check_symbols(self.words.symbols(), model.alphabet().len())?;
        ModelError::check_symbols(self.near.symbols(), model.alphabet().len())?;
        Ok(())
    }
}

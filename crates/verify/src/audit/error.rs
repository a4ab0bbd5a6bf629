//! Why an audit has no verdict.

use autex_automata::ModelError;

use super::report::Audit;
use crate::mistake::Mistake;
use crate::specification::Mismatch;

/// Why an audit has no verdict.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum AuditError {
    /// A number among the options is too small or too large.
    #[error("`{option}` is {value}; give 1 to {most}")]
    OutOfRange { option: &'static str, value: usize, most: usize },
    /// A setting of the [`AuditConfig`](crate::AuditConfig) leaves nothing to do, or is no share.
    #[error("the setting `{0}` is out of range; give more than 0, and for a share at most 1")]
    BadSetting(&'static str),
    /// No round was allowed.
    #[error("`rounds` is 0; give at least 1")]
    NoRounds,
    /// One of the words to edit is too long.
    #[error(
        "word {number} of those to edit has {length} symbols, but the limit is {longest}; leave it out"
    )]
    WordTooLong { number: usize, length: usize, longest: usize },
    /// No word of up to so many symbols counts.
    #[error("no word of up to {0} symbols counts; check `within`, `only` and `max_length`")]
    NothingCounts(usize),
    /// No words were given to edit.
    #[error("there are no words to edit")]
    NothingToEdit,
    /// Every word to edit already has the verdict that this mistake would give it.
    #[error("the network already {}", match .0 {
        Mistake::FalseReject => "rejects every word to edit; look for a false-accept instead",
        Mistake::FalseAccept => "accepts every word to edit; look for a false-reject instead",
    })]
    NothingToFlip(Mistake),
    /// No word was found within so many edits on which a mistake would count.
    #[error(
        "no word that counts was found within {0} edits of yours; check `within` and `only`, or raise `max_edits`"
    )]
    NothingNear(usize),
    /// The specification does not fit the model's symbols or classes.
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
    /// The time ran out before the first round had ended, before its findings were confirmed, or before
    /// each word to edit had its turn. This is what was done until then.
    #[error("no verdict: the time ran out in the first round, after {} words; raise `time`", .0.words)]
    NoVerdict(Box<Audit>),
    /// The model gives no classes, or a word is not over its alphabet.
    #[error(transparent)]
    Model(#[from] ModelError),
}

//! Finding the procedure that a counterexample is about (§5).

use autex_automata::spa::{Invocation, Sequences};
use autex_automata::{BlackBox, ModelError, Symbol, Word};

use crate::breakpoint::breakpoint;

/// Algorithm 1: an invocation of `word` whose projection the `rejecting` system rejects, in
/// ⌈log₂ r⌉ queries for r invocations.
///
/// That system rejects the word, and accepts it once every invocation is replaced by a terminating
/// sequence. In between, some replacement turns the answer, and only once (Theorem 2).
pub(super) fn first_rejected<'a>(
    rejecting: &mut dyn BlackBox<Output = bool>,
    word: &[Symbol],
    invocations: &'a [Invocation],
    sequences: &Sequences,
) -> Result<&'a Invocation, ModelError> {
    let last_rejected = breakpoint(invocations.len(), |count| {
        let query = with_replaced(word, &invocations[..count], sequences);
        Ok(!rejecting.answer_one(&query)?)
    })?;
    Ok(&invocations[last_rejected])
}

/// The alpha-gamma transformation (Definition 14) of the prefix in which `returned` lie, followed
/// by the rest of the word.
fn with_replaced(word: &[Symbol], returned: &[Invocation], sequences: &Sequences) -> Word {
    let mut parts = Vec::new();
    let mut end = word.len();
    for Invocation { procedure, body, .. } in returned.iter().rev() {
        let is_outermost = body.end <= end;
        if is_outermost && let Some(run) = sequences.terminating(*procedure) {
            parts.extend([&word[body.end..end], run]);
            end = body.start;
        }
    }
    parts.push(&word[..end]);
    parts.reverse();
    parts.concat()
}

//! A word taken apart into its invocations.

use std::ops::Range;

use super::{Procedure, Role, Signature};
use crate::{Symbol, Word};

/// One run of a procedure within a word.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invocation {
    /// The procedure that runs.
    pub procedure: Procedure,
    /// The positions between its call and its return.
    pub body: Range<usize>,
    /// The body with each nested invocation cut down to its call symbol: α (Definition 12).
    pub projection: Word,
}

impl Signature {
    /// The invocations of `word` in the order in which they return, so the start procedure's is
    /// last; or `None` unless the word is well matched and rooted. Takes linear time.
    pub fn invocations(&self, word: &[Symbol]) -> Option<Vec<Invocation>> {
        let enter = |procedure, at| Invocation { procedure, body: at..at, projection: Word::new() };
        let body = self.start_body(word)?;
        let mut current = enter(Procedure::START, body.start);
        let (mut callers, mut returned) = (Vec::new(), Vec::new());
        for at in body {
            let symbol = word[at];
            match self.role(symbol) {
                Role::Internal => current.projection.push(symbol),
                Role::Call(callee) => {
                    current.projection.push(symbol);
                    callers.push(std::mem::replace(&mut current, enter(callee, at + 1)));
                }
                Role::Return if self.is_closed_by(current.procedure, symbol) => {
                    returned.push(std::mem::replace(&mut current, callers.pop()?));
                }
                Role::Return => return None,
            }
            current.body.end = at + 1;
        }
        returned.push(current);
        callers.is_empty().then_some(returned)
    }
}

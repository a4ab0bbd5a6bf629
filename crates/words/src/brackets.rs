//! Words one edit away from a well-matched word.

use autex_automata::spa::Signature;
use autex_automata::{Word, Words};

use crate::Sampler;
use crate::sampler::Mutation;

/// The edits that take no notice of the word's calls. They borrow from the pairs of brackets, so a
/// new symbol is a bracket half of the time, however many other symbols there are.
const BLIND: [Mutation; 5] =
    [Mutation::Delete, Mutation::Replace, Mutation::Move, Mutation::Embed, Mutation::Insert];

/// An edit to one call of a well-matched word.
#[derive(Clone, Copy)]
enum CallEdit {
    /// Closes it with another pair's bracket. If the pair that was drawn has its own, drops one.
    Mismatch,
    /// Drops one of its brackets.
    DropBracket,
    /// Swaps its two brackets.
    Reverse,
    /// Gives it the brackets of a random pair.
    Exchange,
    /// Drops it with its body.
    Drop,
    /// Repeats it with its body.
    Repeat,
    /// Puts a random pair around it.
    Wrap,
}

const CALL_EDITS: [CallEdit; 7] = [
    CallEdit::Mismatch,
    CallEdit::DropBracket,
    CallEdit::Reverse,
    CallEdit::Exchange,
    CallEdit::Drop,
    CallEdit::Repeat,
    CallEdit::Wrap,
];

/// `count` words, each one of `originals` after one edit: a symbol dropped, added, replaced or
/// moved; a closer mismatched; a pair reversed or exchanged; a call dropped, repeated, added or
/// wrapped in another. There are none if there is no original or no symbol.
pub fn near_misses(signature: &Signature, originals: &Words, count: usize, seed: u64) -> Words {
    if signature.symbols() == 0 {
        return Words::new();
    }
    let pairs: Words = signature.pairs().map(|(call, closer)| [call, closer]).collect();
    let mut sampler = Sampler::new(signature.symbols(), seed);
    let mut misses = Words::new();
    for original in originals.iter().cycle().take(count) {
        let mut word = original.to_vec();
        if sampler.one_in(2) || edit_call(&mut word, signature, &pairs, &mut sampler).is_none() {
            sampler.mutate(&mut word, &BLIND, &pairs);
        }
        misses.push(&word);
    }
    misses
}

/// Edits one of the word's calls, if it is well matched and has any.
fn edit_call(
    word: &mut Word,
    signature: &Signature,
    pairs: &Words,
    sampler: &mut Sampler,
) -> Option<()> {
    let mut calls = signature.invocations(word)?;
    calls.retain(|call| signature.brackets(call.procedure).is_some());
    let body = &calls.get(sampler.below(calls.len()))?.body;
    let open = body.start - 1;
    let close = body.end;
    let &[opener, closer] = sampler.pick(pairs)? else { return None };
    match CALL_EDITS[sampler.below(CALL_EDITS.len())] {
        CallEdit::Mismatch if word[close] != closer => word[close] = closer,
        CallEdit::Mismatch | CallEdit::DropBracket => {
            word.remove(if sampler.one_in(2) { open } else { close });
        }
        CallEdit::Reverse => word.swap(open, close),
        CallEdit::Exchange => {
            word[open] = opener;
            word[close] = closer;
        }
        CallEdit::Drop => {
            word.drain(open..=close);
        }
        CallEdit::Repeat => *word = [&word[..=close], &word[open..]].concat(),
        CallEdit::Wrap => {
            word.insert(close + 1, closer);
            word.insert(open, opener);
        }
    }
    Some(())
}

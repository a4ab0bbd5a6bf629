//! The simplest oracle for a black box.

use autex_automata::{Label, ModelError, Moore, Words};
use autex_words::all_words;

use crate::{Counterexample, Oracle, Teacher};

const WORDS_PER_BATCH: usize = 1024;

/// Tries every word up to a length, shortest first. That suits small alphabets; `autex-oracles`
/// has searches for the rest.
///
/// ```
/// use autex_learners::{Exhaustive, Learning, MooreLearner, Symbol, Ttt};
///
/// let mut model = |word: &[Symbol]| word.ends_with(&[Symbol(0), Symbol(1)]);
/// let outcome = Learning::new().run(&mut Ttt::new(2), &mut Exhaustive::up_to(8), &mut model);
/// assert_eq!(outcome.hypothesis.states(), 3);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Exhaustive {
    max_length: usize,
}

impl Exhaustive {
    /// The search of all words of at most `max_length` symbols.
    pub fn up_to(max_length: usize) -> Self {
        Self { max_length }
    }
}

impl<O: Label> Oracle<Moore<O>> for Exhaustive {
    fn counterexamples(
        &mut self,
        hypothesis: &Moore<O>,
        teacher: &mut Teacher<'_, O>,
    ) -> Result<Vec<Counterexample<O>>, ModelError> {
        let all = all_words(hypothesis.symbols());
        let mut untried = all.take_while(|word| word.len() <= self.max_length).peekable();
        while untried.peek().is_some() {
            let words: Words = untried.by_ref().take(WORDS_PER_BATCH).collect();
            let found = teacher.disagreements(hypothesis, &words)?;
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }
}

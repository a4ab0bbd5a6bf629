//! A closure over one word, with what a search needs to know of a model.

use crate::{BlackBox, Deadline, ModelError, Symbol, Words};

/// A closure as a [`BlackBox`] that counts the symbols that it reads, and looks at its deadline before
/// each word. Every model that is made of a closure runs through this.
///
/// ```
/// use autex_automata::{BlackBox, Symbol, WordFunction};
///
/// let mut even = WordFunction::new(|word: &[Symbol]| word.len() % 2 == 0);
/// assert_eq!(even.answer_one(&[Symbol(0); 3]), Ok(false));
/// assert_eq!(even.steps(), 3);
/// ```
pub struct WordFunction<F> {
    function: F,
    steps: u64,
    deadline: Deadline,
}

impl<F> WordFunction<F> {
    /// The black box that answers with `function`.
    pub fn new(function: F) -> Self {
        Self { function, steps: 0, deadline: Deadline::default() }
    }

    /// How many symbols it has read so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }
}

impl<O, F: FnMut(&[Symbol]) -> O> BlackBox for WordFunction<F> {
    type Output = O;

    fn answer(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        let answer = |word: &[Symbol]| {
            self.deadline.check()?;
            self.steps += word.len() as u64;
            Ok((self.function)(word))
        };
        words.iter().map(answer).collect()
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.deadline = deadline.clone();
    }
}

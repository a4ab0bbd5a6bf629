//! A model with a limit on the length of words, for a learner that cannot keep to one.

use autex_automata::{BlackBox, Deadline, ModelError, WhiteBox, Words};

/// Gives a word that is too long the answer of its last symbols. A learner joins prefixes to suffixes,
/// and cannot promise a length. Such an answer is not the model's, so never measure or report it.
///
/// ```
/// use autex_learners::{BlackBox, Symbol, Truncating};
///
/// let mut length = |word: &[Symbol]| word.len();
/// assert_eq!(Truncating::new(&mut length, 3).answer_one(&[Symbol(0); 5]), Ok(3));
/// ```
pub struct Truncating<'m, O> {
    model: &'m mut dyn BlackBox<Output = O>,
    limit: usize,
}

impl<'m, O> Truncating<'m, O> {
    /// `model`, which reads at most `limit` symbols.
    pub fn new(model: &'m mut dyn BlackBox<Output = O>, limit: usize) -> Self {
        Self { model, limit }
    }
}

impl<O> BlackBox for Truncating<'_, O> {
    type Output = O;

    fn answer(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        self.model.answer(&words.endings(self.limit))
    }

    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        if words.iter().all(|word| word.len() <= self.limit) {
            return self.model.answer_prefixes(words);
        }
        let prefixes = words.iter().flat_map(|word| (1..=word.len()).map(|end| &word[..end]));
        self.answer(&prefixes.collect())
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.model.set_deadline(deadline);
    }

    fn white_box(&mut self) -> Option<&mut dyn WhiteBox<Output = O>> {
        self.model.white_box()
    }
}

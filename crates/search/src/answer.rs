//! What a sample holds of a model's answers, and how whole words get theirs.

use autex_automata::{Class, ModelError, Words};
use autex_words::{Counting, Sample};

use crate::access::ModelAccess;

/// The label of a [`Sample`]: a class, a number, or nothing where words are their own evidence.
pub trait Answer: Copy + 'static {
    /// Adds `words` to `sample`, each as one ordinary word with the answer of `model`.
    ///
    /// # Errors
    /// The model's. What was answered before that stays in `sample`.
    fn ask(
        words: &Words,
        sample: &mut Sample<Self>,
        model: &mut ModelAccess<'_>,
    ) -> Result<(), ModelError>;
}

impl Answer for Option<Class> {
    fn ask(
        words: &Words,
        sample: &mut Sample,
        model: &mut ModelAccess<'_>,
    ) -> Result<(), ModelError> {
        model.ask(|teacher| sample.ask(words, Counting::Whole(1), teacher))
    }
}

impl Answer for () {
    fn ask(
        words: &Words,
        sample: &mut Sample<()>,
        _: &mut ModelAccess<'_>,
    ) -> Result<(), ModelError> {
        for word in words.iter() {
            sample.push(word, [], |length| u8::from(length == word.len()));
        }
        Ok(())
    }
}

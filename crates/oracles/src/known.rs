//! The same words for every hypothesis.

use autex_automata::{BlackBox, Label, ModelError, Moore, Words};
use autex_learners::{Counterexample, Oracle, Teacher};

/// Tests every hypothesis on a fixed list, and asks the model about it once. These are the starting
/// words of Weiss, Goldberg and Yahav (§7.3), which a language with rare words needs.
#[derive(Clone, Debug)]
pub struct KnownWords<O> {
    words: Words,
    outputs: Vec<O>,
}

impl<O> KnownWords<O> {
    /// The oracle that tests on `words`.
    pub fn new(words: Words) -> Self {
        Self { words, outputs: Vec::new() }
    }
}

impl<O: Label> Oracle<Moore<O>> for KnownWords<O> {
    fn counterexamples(
        &mut self,
        hypothesis: &Moore<O>,
        teacher: &mut Teacher<'_, O>,
    ) -> Result<Vec<Counterexample<O>>, ModelError> {
        if self.outputs.len() < self.words.len() {
            ModelError::check_symbols(self.words.symbols(), hypothesis.symbols())?;
            self.outputs = teacher.answer(&self.words)?;
        }
        let answered = self.words.iter().zip(self.outputs.iter().copied());
        let wrong = answered.filter(|(word, output)| hypothesis.run(word) != *output);
        let mut found: Vec<_> =
            wrong.map(|(word, output)| Counterexample { word: word.to_vec(), output }).collect();
        found.sort_by_key(|counterexample| counterexample.word.len());
        Ok(found)
    }
}

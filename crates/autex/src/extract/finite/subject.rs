//! The model as a finite extraction asks it.

use autex_automata::{Class, Deadline, ModelError, Words};
use autex_learners::{Cache, Teacher};

use crate::model::{Model, Task};

/// A model that gives classes, with a count of the words that it was asked about.
pub(super) struct Subject<'m> {
    pub(super) model: &'m mut Model,
    pub(super) deadline: Deadline,
    pub(super) queries: u64,
    pub(super) cache_bytes: usize,
}

impl Subject<'_> {
    pub(super) fn ask<T>(
        &mut self,
        work: impl FnOnce(&mut Teacher<'_, Class>) -> Result<T, ModelError>,
    ) -> Result<T, ModelError> {
        // A white box has its own cache, of the states after prefixes.
        let bytes = (!self.model.has_states()).then_some(self.cache_bytes);
        let (mut classifier, mut cache) = (self.model.classifier()?, None);
        let deadline = self.deadline.clone();
        let mut teacher = match bytes {
            Some(bytes) => {
                Teacher::new(cache.insert(Cache::new(&mut classifier).memory(bytes)), deadline)
            }
            None => Teacher::new(&mut classifier, deadline),
        };
        let result = work(&mut teacher);
        self.queries += teacher.queries();
        result
    }

    /// For each word, by how much the best other class beats `class`. Not for a language model.
    pub(super) fn margins(&mut self, words: &Words, class: Class) -> Result<Vec<f32>, ModelError> {
        self.deadline.check()?;
        self.model.set_deadline(&self.deadline);
        self.queries += words.len() as u64;
        self.model.margins(words, class)
    }

    pub(super) fn is_language_model(&self) -> bool {
        self.model.task() == Task::LanguageModel
    }

    /// Words of a language model's own; any other model has none.
    pub(super) fn samples(
        &mut self,
        count: usize,
        max_length: usize,
        seed: u64,
    ) -> Result<Words, ModelError> {
        if !self.is_language_model() {
            return Ok(Words::new());
        }
        self.model.set_deadline(&self.deadline);
        self.model.language_model()?.sample(count, max_length, seed)
    }
}

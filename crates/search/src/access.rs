//! The model behind the one stack of wrappers that every search asks through.

use autex_automata::{Class, Deadline, ModelError, Predictor, Task, View, WordModel, Words};
use autex_learners::{Answers, Cache, Teacher, Truncating};

/// A model under a deadline, with its queries counted and a black box's answers kept.
pub(crate) struct ModelAccess<'m> {
    model: &'m mut dyn WordModel,
    deadline: Deadline,
    queries: u64,
    steps_before: u64,
    /// A white box has a cache of its own, of the states after prefixes.
    answers: Option<Answers<Class>>,
}

impl<'m> ModelAccess<'m> {
    pub(crate) fn new(
        model: &'m mut dyn WordModel,
        deadline: Deadline,
        cache_bytes: usize,
    ) -> Self {
        model.set_deadline(&deadline);
        let answers = (!model.has_states()).then(|| Answers::within(cache_bytes));
        Self { steps_before: model.steps(), model, deadline, queries: 0, answers }
    }

    pub(crate) fn symbols(&self) -> usize {
        self.model.alphabet().len()
    }

    pub(crate) fn classes(&self) -> usize {
        self.model.classes()
    }

    pub(crate) fn has_states(&self) -> bool {
        self.model.has_states()
    }

    pub(crate) fn length_limit(&self) -> usize {
        self.model.length_limit()
    }

    pub(crate) fn is_classifier(&self) -> bool {
        self.model.task() == Task::Classifier
    }

    pub(crate) fn is_language_model(&self) -> bool {
        self.model.task() == Task::LanguageModel
    }

    pub(crate) fn least_probability(&self, position: usize, next: &[f64]) -> f64 {
        self.model.least_probability(position, next)
    }

    pub(crate) fn forward_half(&self, words: &Words) -> Option<Box<dyn WordModel>> {
        self.model.forward_half(words)
    }

    pub(crate) fn queries(&self) -> u64 {
        self.queries
    }

    pub(crate) fn steps(&self) -> u64 {
        self.model.steps() - self.steps_before
    }

    pub(crate) fn deadline(&self) -> &Deadline {
        &self.deadline
    }

    pub(crate) fn set_deadline(&mut self, deadline: Deadline) {
        self.model.set_deadline(&deadline);
        self.deadline = deadline;
    }

    /// Runs `work` under another deadline.
    pub(crate) fn until<T>(&mut self, deadline: Deadline, work: impl FnOnce(&mut Self) -> T) -> T {
        let usual = self.deadline.clone();
        self.set_deadline(deadline);
        let result = work(self);
        self.set_deadline(usual);
        result
    }

    pub(crate) fn choose_threshold(&mut self) -> Result<Option<f64>, ModelError> {
        self.model.choose_threshold()
    }

    /// Lends `work` the model's classes. A word beyond the length limit gets the class of its end,
    /// so it must be neither measured nor reported.
    pub(crate) fn ask<T>(
        &mut self,
        work: impl FnOnce(&mut Teacher<'_, Class>) -> Result<T, ModelError>,
    ) -> Result<T, ModelError> {
        let limit = self.length_limit();
        let mut classifier = self.model.classifier()?;
        let mut truncating = Truncating::new(classifier.as_mut(), limit);
        let mut cache = None;
        let mut teacher = match self.answers.take() {
            Some(answers) => Teacher::new(
                cache.insert(Cache::resume(&mut truncating, answers)),
                self.deadline.clone(),
            ),
            None => Teacher::new(&mut truncating, self.deadline.clone()),
        };
        let result = work(&mut teacher);
        self.queries += teacher.queries();
        self.answers = cache.map(Cache::into_answers);
        result
    }

    /// For each word, by how much the best other class beats `class`, if the model has scores.
    pub(crate) fn margins(
        &mut self,
        words: &Words,
        class: Class,
    ) -> Result<Option<Vec<f32>>, ModelError> {
        self.count(words.len())?;
        self.model.margins(words, class)
    }

    /// The model's numbers, for so many `queries`.
    pub(crate) fn regressor(&mut self, queries: usize) -> Result<View<'_, f64>, ModelError> {
        self.count(queries)?;
        self.model.regressor()
    }

    /// A language model's probabilities, for so many `queries`.
    pub(crate) fn predictor(
        &mut self,
        queries: usize,
    ) -> Result<Box<dyn Predictor + '_>, ModelError> {
        self.count(queries)?;
        self.model.predictor()
    }

    /// Words of a language model's own; any other model has none.
    pub(crate) fn samples(
        &mut self,
        count: usize,
        max_length: usize,
        seed: u64,
    ) -> Result<Words, ModelError> {
        match self.is_language_model() {
            true => self.model.predictor()?.sample(count, max_length, seed),
            false => Ok(Words::new()),
        }
    }

    /// Counts queries that were put to a view beyond those announced.
    pub(crate) fn add_queries(&mut self, queries: u64) {
        self.queries += queries;
    }

    fn count(&mut self, queries: usize) -> Result<(), ModelError> {
        self.deadline.check().map(|()| self.add_queries(queries as u64))
    }
}

#[cfg(test)]
mod tests {
    use autex_automata::{BlackBox, Symbol};

    use super::*;
    use crate::Closure;

    #[test]
    fn a_black_box_is_asked_about_a_word_once() -> Result<(), Box<dyn std::error::Error>> {
        let mut closure = Closure::acceptor("ab".parse()?, |word| word.len() == 3);
        let mut model = ModelAccess::new(&mut closure, Deadline::default(), 1 << 20);
        for _ in 0..2 {
            assert_eq!(model.ask(|teacher| teacher.answer_one(&[Symbol(0); 3]))?, 1);
        }
        assert_eq!((model.queries(), model.steps()), (2, 3));
        Ok(())
    }
}

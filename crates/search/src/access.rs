//! The model behind the one stack of wrappers that every search asks through.

use autex_automata::{
    BlackBox, Class, Deadline, Meter, ModelError, Predictor, Task, View, WhiteBox, WordModel, Words,
};
use autex_learners::{Answers, Cache, Teacher, Truncating};
use autex_words::Pace;

/// A model under a deadline, with its queries counted and a black box's answers kept.
pub struct ModelAccess<'m> {
    model: &'m mut dyn WordModel,
    /// The deadline that the model itself knows.
    end: Deadline,
    /// The earlier end of the present phase, if there is one. It is checked between batches only,
    /// since a child process that is cut off within a batch cannot be asked again.
    phase_end: Option<Deadline>,
    /// The words that were put to the views, repeats and prefixes included.
    queries: u64,
    /// The model's own count, or else one that stays at 0.
    meter: Meter,
    used_before: u64,
    steps_before: u64,
    /// A model that answers prefixes has a cache of its own.
    answers: Option<Answers<Class>>,
}

impl<'m> ModelAccess<'m> {
    pub(crate) fn new(model: &'m mut dyn WordModel, end: Deadline, cache_bytes: usize) -> Self {
        model.set_deadline(&end);
        let answers = (!model.answers_prefixes()).then(|| Answers::within(cache_bytes));
        let meter = model.meter().unwrap_or_default();
        Self {
            used_before: meter.used(),
            steps_before: model.steps(),
            model,
            end,
            phase_end: None,
            queries: 0,
            meter,
            answers,
        }
    }

    /// The size of the alphabet.
    pub fn symbols(&self) -> usize {
        self.model.alphabet().len()
    }

    /// How many classes the model tells apart.
    pub fn classes(&self) -> usize {
        self.model.classes()
    }

    /// What its outputs mean.
    pub fn task(&self) -> Task {
        self.model.task()
    }

    /// Whether it is a white box.
    pub fn has_states(&self) -> bool {
        self.model.has_states()
    }

    /// Whether it answers all prefixes of a word at the price of the word alone.
    pub fn answers_prefixes(&self) -> bool {
        self.model.answers_prefixes()
    }

    /// Whether queries are to be spared, even at the price of other work. Those of a black box are,
    /// and those of a white box while too few are left to explore its hidden states.
    pub fn is_costly(&self) -> bool {
        const QUERIES_TO_EXPLORE: usize = 1 << 17;
        !self.has_states() || self.queries_left().is_some_and(|left| left < QUERIES_TO_EXPLORE)
    }

    /// How many more words may reach it in the present phase, if those are limited.
    pub fn queries_left(&self) -> Option<usize> {
        self.meter.left().map(|left| usize::try_from(left).unwrap_or(usize::MAX))
    }

    /// The length of the longest word that it can read.
    pub fn length_limit(&self) -> usize {
        self.model.length_limit()
    }

    /// When the present work must end. Check it in any loop that runs long without asking.
    pub fn deadline(&self) -> &Deadline {
        self.phase_end.as_ref().unwrap_or(&self.end)
    }

    /// Lends `work` the model's classes. A word beyond the length limit gets the class of its end,
    /// so it must be neither measured nor reported.
    ///
    /// # Errors
    /// Those of `work`, or if the model has no classes.
    pub fn ask<T>(
        &mut self,
        work: impl FnOnce(&mut Teacher<'_, Class>) -> Result<T, ModelError>,
    ) -> Result<T, ModelError> {
        let limit = self.length_limit();
        let deadline = self.deadline().clone();
        let mut classifier = self.model.classifier()?;
        classifier.set_deadline(&self.end);
        let mut truncating = Truncating::new(classifier.as_mut(), limit);
        let mut cache = None;
        let model: &mut dyn BlackBox<Output = Class> = match self.answers.take() {
            Some(answers) => cache.insert(Cache::resume(&mut truncating, answers).with_prefixes()),
            None => &mut truncating,
        };
        let mut phased = Phased { model, end: self.phase_end.as_ref() };
        let mut teacher = Teacher::new(&mut phased, deadline);
        let result = work(&mut teacher);
        self.queries += teacher.queries();
        self.answers = cache.map(Cache::into_answers);
        result
    }

    /// The class of each of `words`.
    ///
    /// # Errors
    /// If the model fails or has no classes, or the deadline has passed.
    pub fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        self.ask(|teacher| teacher.answer(words))
    }

    /// For each word, by how much the best other class beats `class`, if the model has scores.
    ///
    /// # Errors
    /// If the model fails, or the deadline has passed.
    pub fn margins(&mut self, words: &Words, class: Class) -> Result<Option<Vec<f32>>, ModelError> {
        self.count(words.len())?;
        self.model.margins(&words.endings(self.length_limit()), class)
    }

    /// The model's numbers, for so many `queries` within its length limit.
    ///
    /// # Errors
    /// If it gives no numbers, or the deadline has passed.
    pub fn regressor(&mut self, queries: usize) -> Result<View<'_, f64>, ModelError> {
        self.count(queries)?;
        self.model.regressor()
    }

    /// A language model's probabilities, for so many `queries` within its length limit.
    ///
    /// # Errors
    /// If it is no language model, or the deadline has passed.
    pub fn predictor(&mut self, queries: usize) -> Result<Box<dyn Predictor + '_>, ModelError> {
        self.count(queries)?;
        self.model.predictor()
    }

    /// Words of a language model's own. Any other model has none.
    ///
    /// # Errors
    /// If the model fails, or the deadline has passed.
    pub fn samples(
        &mut self,
        count: usize,
        max_length: usize,
        seed: u64,
    ) -> Result<Words, ModelError> {
        if !self.is_language_model() {
            return Ok(Words::new());
        }
        let max_length = max_length.min(self.length_limit());
        self.predictor(0)?.sample(count, max_length, seed)
    }

    /// Lends `work` the model itself, which then gets its deadline back.
    pub(crate) fn lend<T>(&mut self, work: impl FnOnce(&mut dyn WordModel) -> T) -> T {
        let result = work(self.model);
        self.model.set_deadline(&self.end);
        result
    }

    pub(crate) fn is_language_model(&self) -> bool {
        self.task() == Task::LanguageModel
    }

    pub(crate) fn least_probability(&self, position: usize, next: &[f64]) -> f64 {
        self.model.least_probability(position, next)
    }

    pub(crate) fn forward_half(&self, words: &Words) -> Option<Box<dyn WordModel>> {
        self.model.forward_half(words)
    }

    pub(crate) fn choose_threshold(&mut self) -> Result<Option<f64>, ModelError> {
        self.model.choose_threshold()
    }

    pub(crate) fn threads(&self) -> usize {
        self.model.threads()
    }

    pub(crate) fn meter(&self) -> &Meter {
        &self.meter
    }

    /// The words that have reached the model. A white box's prefixes count too, unless it is under
    /// a limit, which the figure must then be comparable with.
    pub(crate) fn queries(&self) -> u64 {
        let is_by_meter = !self.has_states() || self.meter.left().is_some();
        match self.model.meter().filter(|_| is_by_meter) {
            Some(meter) => meter.used() - self.used_before,
            None => self.queries,
        }
    }

    pub(crate) fn steps(&self) -> u64 {
        self.model.steps() - self.steps_before
    }

    /// Counts queries that were put to a view beyond those announced.
    pub(crate) fn add_queries(&mut self, queries: u64) {
        self.queries += queries;
    }

    /// Moves the deadline that the model knows, and returns the earlier one.
    pub(crate) fn set_end(&mut self, end: Deadline) -> Deadline {
        self.model.set_deadline(&end);
        std::mem::replace(&mut self.end, end)
    }

    /// Begins or ends a phase, and returns the end of the earlier one.
    pub(crate) fn set_phase_end(&mut self, end: Option<Deadline>) -> Option<Deadline> {
        std::mem::replace(&mut self.phase_end, end)
    }

    fn count(&mut self, queries: usize) -> Result<(), ModelError> {
        self.deadline().check().map(|()| self.add_queries(queries as u64))
    }
}

/// Keeps a phase's deadline from the model, and checks it between batches instead.
struct Phased<'a> {
    model: &'a mut dyn BlackBox<Output = Class>,
    end: Option<&'a Deadline>,
}

impl BlackBox for Phased<'_> {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        /// The symbols in the first batch of a black box, which may be slow.
        const FIRST_BATCH: usize = 1 << 10;
        let is_black_box = self.model.white_box().is_none();
        let Some(end) = self.end.filter(|_| is_black_box) else { return self.model.answer(words) };
        let mut classes = Vec::with_capacity(words.len());
        Pace::starting_at(FIRST_BATCH).in_batches(words.iter(), end, |batch| {
            self.model.answer(batch).map(|answers| classes.extend(answers))
        })?;
        Ok(classes)
    }

    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        self.model.answer_prefixes(words)
    }

    fn white_box(&mut self) -> Option<&mut dyn WhiteBox<Output = Class>> {
        self.model.white_box()
    }
}

#[cfg(test)]
mod tests {
    use autex_automata::Symbol;

    use super::*;
    use crate::Closure;

    #[test]
    fn a_black_box_is_asked_about_a_word_once() -> Result<(), Box<dyn std::error::Error>> {
        let mut closure = Closure::acceptor("ab".parse()?, |word| word.len() == 3);
        let mut model = ModelAccess::new(&mut closure, Deadline::default(), 1 << 20);
        for _ in 0..2 {
            assert_eq!(model.ask(|teacher| teacher.answer_one(&[Symbol(0); 3]))?, 1);
        }
        assert_eq!((model.queries(), model.steps()), (1, 3));
        Ok(())
    }
}

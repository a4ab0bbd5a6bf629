//! A [`Model`] as the searches see it, which know nothing of networks.

use autex_automata::{
    Alphabet, Class, Deadline, Meter, ModelError, ModelReading, Predictor, Task, View, WordModel,
    Words,
};

use crate::{LanguageModel, Model};

impl WordModel for Model {
    fn alphabet(&self) -> &Alphabet {
        self.alphabet()
    }

    fn task(&self) -> Task {
        self.task()
    }

    fn steps(&self) -> u64 {
        self.steps()
    }

    fn classes(&self) -> usize {
        self.classes()
    }

    fn has_states(&self) -> bool {
        self.has_states()
    }

    fn answers_prefixes(&self) -> bool {
        self.has_states() || self.raw.answers_prefixes()
    }

    fn meter(&self) -> Option<Meter> {
        Some(self.meter.clone())
    }

    fn length_limit(&self) -> usize {
        self.length_limit()
    }

    fn parameters(&self) -> Option<usize> {
        self.description.parameters
    }

    fn reading(&self) -> ModelReading {
        let description = &self.description;
        let unchecked = description.assumed.iter().filter(|_| description.checked_words.is_none());
        let mut reading = ModelReading::default();
        reading.basis = description.basis.to_string();
        reading.decision.clone_from(&description.decision);
        reading.threshold = self.threshold;
        reading.assumed = unchecked.map(|open| (open.name.clone(), open.value.clone())).collect();
        reading.is_numbered = description.is_numbered;
        let predicts_end = self.predictions.as_ref().is_some_and(|outputs| outputs.end.is_some());
        reading.end = description.end_symbol.clone().or(reading.end).filter(|_| predicts_end);
        reading
    }

    fn are_clear(&mut self, words: &Words) -> Result<Vec<bool>, ModelError> {
        self.wins_clearly(words)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.set_deadline(deadline);
    }

    fn choose_threshold(&mut self) -> Result<Option<f64>, ModelError> {
        self.choose_threshold()
    }

    fn classifier(&mut self) -> Result<View<'_, Class>, ModelError> {
        Ok(Box::new(self.classifier()?))
    }

    fn margins(&mut self, words: &Words, class: Class) -> Result<Option<Vec<f32>>, ModelError> {
        (self.task() != Task::LanguageModel).then(|| self.class_margins(words, class)).transpose()
    }

    fn regressor(&mut self) -> Result<View<'_, f64>, ModelError> {
        Ok(Box::new(self.regressor()?))
    }

    fn predictor(&mut self) -> Result<Box<dyn Predictor + '_>, ModelError> {
        // A word's probability covers all its symbols, also those before the first full window.
        Ok(Box::new(self.language_model()?.judging_all()))
    }

    fn least_probability(&self, position: usize, next: &[f64]) -> f64 {
        match self.top_k {
            _ if position < self.unjudged => 0.0,
            Some(k) if k >= next.len() => 0.0,
            Some(k) => *next.to_vec().select_nth_unstable_by(k - 1, |a, b| b.total_cmp(a)).1,
            None => self.threshold.unwrap_or(0.0),
        }
    }

    fn threads(&self) -> usize {
        self.threads()
    }

    fn forks(&self, most: usize) -> Vec<Box<dyn WordModel + Send>> {
        let count = Some(self.threads().min(most)).filter(|&count| count > 1).unwrap_or(0);
        (0..count).map_while(|_| Some(Box::new(self.fork(count)?) as _)).collect()
    }

    fn forward_half(&self, words: &Words) -> Option<Box<dyn WordModel>> {
        Some(Box::new(self.without_backward(words)?))
    }
}

impl Predictor for LanguageModel<'_> {
    fn next_probabilities(&mut self, words: &Words) -> Result<Vec<f64>, ModelError> {
        self.next_probabilities(words)
    }

    fn prefix_probabilities(&mut self, words: &Words) -> Result<Vec<f64>, ModelError> {
        self.prefix_probabilities(words)
    }

    fn log_probabilities(&mut self, words: &Words) -> Result<Vec<f64>, ModelError> {
        self.log_probabilities(words)
    }

    fn sample(&mut self, count: usize, max_length: usize, seed: u64) -> Result<Words, ModelError> {
        self.sample(count, max_length, seed)
    }
}

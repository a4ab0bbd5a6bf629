//! What a search for a weighted automaton asks of a regressor or a language model.

use autex_automata::{ModelError, Words};
use autex_learners::weighted::{Target, Trace};

use crate::access::ModelAccess;

impl ModelAccess<'_> {
    pub(super) fn target(&self) -> Target {
        if self.is_language_model() { Target::Distribution } else { Target::Number }
    }

    /// How many outputs a word has.
    pub(super) fn width(&self) -> usize {
        self.target().width(self.symbols())
    }

    /// A regressor's output for each word, or the logarithm of its probability.
    pub(super) fn values(&mut self, words: &Words) -> Result<Vec<f64>, ModelError> {
        match self.target() {
            Target::Number => self.regressor(words.len())?.answer(words),
            Target::Distribution => self.predictor(words.len())?.log_probabilities(words),
        }
    }

    /// The [`width`](Self::width) outputs of each word.
    pub(super) fn outputs(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        let values = match self.target() {
            Target::Number => self.values(words),
            Target::Distribution => self.predictor(words.len())?.next_probabilities(words),
        }?;
        Ok(self.narrowed(&values))
    }

    /// Each word as far as its outputs are finite.
    pub(super) fn traces(&mut self, words: &Words) -> Result<Vec<Trace>, ModelError> {
        let first = self.outputs(&Words::from_iter([[]]))?;
        if let Some(output) = first.iter().find(|output| !output.is_finite()) {
            return Err(ModelError::Failed(format!("the model gave {output} for the empty word")));
        }
        let prefixes = words.symbols().len();
        let later = match self.target() {
            Target::Number => self.regressor(prefixes)?.answer_prefixes(words),
            Target::Distribution => self.predictor(prefixes)?.prefix_probabilities(words),
        }?;
        let mut later = self.narrowed(&later).into_iter();
        ModelError::check_answers(later.len() / first.len(), prefixes)?;
        let trace = |word: &[_]| {
            let own = later.by_ref().take(word.len() * first.len());
            let outputs = first.iter().copied().chain(own).collect();
            let mut trace = Trace { word: word.to_vec(), outputs, last_weight: 1.0 };
            trace.keep_while(f32::is_finite);
            trace
        };
        Ok(words.iter().map(trace).collect())
    }

    /// `values` as `f32`. After each distribution comes what it lacks of 1.
    fn narrowed(&self, values: &[f64]) -> Vec<f32> {
        if self.target() == Target::Number {
            return values.iter().map(|&value| value as f32).collect();
        }
        let mut outputs = Vec::new();
        for row in values.chunks_exact(self.symbols() + 1) {
            outputs.extend(row.iter().map(|&chance| chance as f32));
            outputs.push((1.0 - row.iter().sum::<f64>()).max(0.0) as f32);
        }
        outputs
    }
}

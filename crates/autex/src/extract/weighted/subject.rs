//! The model as a search for a weighted automaton asks it.

use autex_automata::{BlackBox, Deadline, ModelError, Word, Words};

use crate::model::{Model, Task};

/// What the model gives after each prefix, and how an automaton's miss is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    /// One number. A miss counts by its square.
    Number,
    /// The probability of each symbol, of the end, and of outputs that are neither, such as
    /// padding. A miss counts by the Kullback–Leibler divergence.
    Distribution,
}

impl Target {
    /// How many outputs a prefix has.
    pub(super) fn width(self, symbols: usize) -> usize {
        match self {
            Self::Number => 1,
            Self::Distribution => symbols + 2,
        }
    }
}

/// A word, and the model's outputs along it.
pub(super) struct Trace {
    pub(super) word: Word,
    /// The outputs for each prefix, from the empty one on.
    pub(super) outputs: Vec<f32>,
    /// How many prefixes the whole word counts as.
    pub(super) last_weight: f32,
}

impl Trace {
    /// The number of prefixes.
    pub(super) fn size(&self) -> usize {
        self.word.len() + 1
    }

    pub(super) fn width(&self) -> usize {
        self.outputs.len() / self.size()
    }

    /// The outputs for the prefix of `length`.
    pub(super) fn at(&self, length: usize) -> &[f32] {
        let width = self.width();
        &self.outputs[length * width..][..width]
    }

    /// Each prefix's outputs and weight.
    pub(super) fn prefixes(&self) -> impl Iterator<Item = (&[f32], f32)> {
        let weight = |length| if length == self.word.len() { self.last_weight } else { 1.0 };
        self.outputs.chunks_exact(self.width()).zip((0..).map(weight))
    }

    /// Ends the word before the first prefix with an output that is not `fit`.
    pub(super) fn keep_while(&mut self, fit: impl Fn(f32) -> bool) {
        if let Some(at) = self.outputs.iter().position(|&output| !fit(output)) {
            let (width, size) = (self.width(), (at / self.width()).max(1));
            self.word.truncate(size - 1);
            self.outputs.truncate(size * width);
        }
    }
}

pub(super) struct Subject<'m> {
    pub(super) model: &'m mut Model,
    pub(super) target: Target,
    pub(super) deadline: Deadline,
    pub(super) queries: u64,
}

impl<'m> Subject<'m> {
    pub(super) fn new(model: &'m mut Model, deadline: Deadline) -> Self {
        let is_language_model = model.task() == Task::LanguageModel;
        let target = if is_language_model { Target::Distribution } else { Target::Number };
        Self { model, target, deadline, queries: 0 }
    }

    pub(super) fn symbols(&self) -> usize {
        self.model.alphabet().len()
    }

    pub(super) fn width(&self) -> usize {
        self.target.width(self.symbols())
    }

    pub(super) fn set_deadline(&mut self, deadline: Deadline) {
        self.model.set_deadline(&deadline);
        self.deadline = deadline;
    }

    /// A regressor's output for each word, or the logarithm of its probability.
    pub(super) fn values(&mut self, words: &Words) -> Result<Vec<f64>, ModelError> {
        self.count(words.len())?;
        match self.target {
            Target::Number => self.model.regressor()?.answer(words),
            Target::Distribution => self.model.language_model()?.log_probabilities(words),
        }
    }

    /// The [`width`](Self::width) outputs of each word.
    pub(super) fn outputs(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        self.count(words.len())?;
        if self.target == Target::Number {
            return self.model.outputs(words);
        }
        let chances = self.model.language_model()?.next_probabilities(words)?;
        Ok(self.with_remainders(&chances))
    }

    /// Each word as far as its outputs are finite.
    pub(super) fn traces(&mut self, words: &Words) -> Result<Vec<Trace>, ModelError> {
        let first = self.outputs(&Words::from_iter([[]]))?;
        if let Some(output) = first.iter().find(|output| !output.is_finite()) {
            return Err(ModelError::Failed(format!("the model gave {output} for the empty word")));
        }
        self.count(words.symbols().len())?;
        let later = match self.target {
            Target::Number => self.model.raw().run_prefixes(words)?,
            Target::Distribution => {
                let chances = self.model.language_model()?.prefix_probabilities(words)?;
                self.with_remainders(&chances)
            }
        };
        ModelError::check_answers(later.len() / first.len(), words.symbols().len())?;
        let mut later = later.into_iter();
        let trace = |word: &[_]| {
            let own = later.by_ref().take(word.len() * first.len());
            let outputs = first.iter().copied().chain(own).collect();
            let mut trace = Trace { word: word.to_vec(), outputs, last_weight: 1.0 };
            trace.keep_while(f32::is_finite);
            trace
        };
        Ok(words.iter().map(trace).collect())
    }

    fn with_remainders(&self, chances: &[f64]) -> Vec<f32> {
        let mut outputs = Vec::new();
        for row in chances.chunks_exact(self.symbols() + 1) {
            outputs.extend(row.iter().map(|&chance| chance as f32));
            outputs.push((1.0 - row.iter().sum::<f64>()).max(0.0) as f32);
        }
        outputs
    }

    fn count(&mut self, queries: usize) -> Result<(), ModelError> {
        self.deadline.check().map(|()| self.queries += queries as u64)
    }
}

//! Language models: what comes next, how likely a word is, and samples.

mod among;
mod scored;

use autex_automata::{Class, Deadline, ModelError, Symbol, Word, Words};
use autex_neural::weights::{Vocabulary, WeightsError};
use autex_neural::{Classifier, RawModel, Regressor, log_sum_exp};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub(crate) use among::{Among, Choices};
use scored::{Score, Scored};

/// How many words are sampled side by side.
const SAMPLES_PER_BATCH: usize = 1024;

/// What a language model's outputs are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scores {
    /// Values that a softmax turns into probabilities. Log-probabilities are such values.
    #[default]
    Logits,
    /// The probabilities themselves.
    Probabilities,
    /// For each symbol by itself, the probability that it may come next.
    Independent,
}

/// A raw model whose outputs for a word say which symbol comes next, or whether the word ends.
pub struct LanguageModel<'m> {
    model: &'m mut dyn RawModel,
    /// The output of each symbol, and then that of the end, which may have none.
    positions: Vec<Option<usize>>,
    scores: Scores,
    /// How many of a word's first symbols are not judged.
    unjudged: usize,
}

impl<'m> LanguageModel<'m> {
    /// Reads the outputs of `model` by `outputs`. If they do not place the end, it is not judged.
    /// Outputs that they leave out, such as padding, still take their share of the softmax.
    pub fn new(
        model: &'m mut dyn RawModel,
        outputs: &Vocabulary,
        scores: Scores,
    ) -> Result<Self, WeightsError> {
        outputs.check(model.width(), "outputs")?;
        if outputs.symbols.len() != model.symbols() {
            return Err(WeightsError::Structure(format!(
                "a language model over {} symbols needs an output for each, but has {}",
                model.symbols(),
                outputs.symbols.len()
            )));
        }
        let positions = outputs.symbols.iter().copied().map(Some).chain([outputs.end]).collect();
        Ok(Self { model, positions, scores, unjudged: 0 })
    }

    /// The model that judges nothing at a word's first `count` places.
    pub(crate) fn sparing(self, count: usize) -> Self {
        Self { unjudged: count, ..self }
    }

    /// The same, with no symbol left unjudged.
    pub(crate) fn judging_all(self) -> Self {
        Self { unjudged: 0, ..self }
    }

    /// The size of the alphabet.
    pub fn symbols(&self) -> usize {
        self.positions.len() - 1
    }

    /// Tells the model when to give up a slow batch.
    pub fn set_deadline(&mut self, deadline: &Deadline) {
        self.model.set_deadline(deadline);
    }

    /// For each word, the probability that each symbol comes next, and then that the word ends.
    pub fn next_probabilities(&mut self, words: &Words) -> Result<Vec<f64>, ModelError> {
        let rows = self.model.run(words)?;
        Ok(self.distributions(&rows))
    }

    /// As [`next_probabilities`](Self::next_probabilities), for each non-empty prefix of each word.
    pub fn prefix_probabilities(&mut self, words: &Words) -> Result<Vec<f64>, ModelError> {
        let rows = self.model.run_prefixes(words)?;
        Ok(self.distributions(&rows))
    }

    /// The natural logarithm of each word's probability, its end included.
    pub fn log_probabilities(&mut self, words: &Words) -> Result<Vec<f64>, ModelError> {
        let (positions, scores, unjudged) = (self.positions.clone(), self.scores, self.unjudged);
        let borrowed = LanguageModel { model: &mut *self.model, positions, scores, unjudged };
        let rows = Scored::new(borrowed, Score::LogProbability).run(words)?;
        Ok(rows.chunks_exact(2).map(Score::sum).collect())
    }

    /// Draws `count` words from the model. One that has not ended by `max_length` is cut there.
    pub fn sample(
        &mut self,
        count: usize,
        max_length: usize,
        seed: u64,
    ) -> Result<Words, ModelError> {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut samples = Words::new();
        while samples.len() < count {
            let mut words = vec![Word::new(); (count - samples.len()).min(SAMPLES_PER_BATCH)];
            self.extend_at_random(&mut words, max_length, &mut random)?;
            samples.extend(words);
        }
        Ok(samples)
    }

    /// Accepts the words in which every symbol, and the end, has probability `threshold` or more
    /// (Weiss, Goldberg and Yahav, §8). Its state is the model's, and then a flag: once that is 1
    /// the word is rejected for good, and the rest is zero.
    pub fn acceptor(self, threshold: f64) -> Classifier<'m> {
        self.accepting_unless(Score::Unlikely { below: threshold.max(0.0).ln() })
    }

    /// Accepts the words in which every symbol, and the end, is among the `k` likeliest. Another
    /// counts as likelier only if its log-probability is higher by more than `margin`. Its state is
    /// that of an [`acceptor`](Self::acceptor).
    pub fn top_k_acceptor(self, k: usize, margin: f32) -> Classifier<'m> {
        self.accepting_unless(Score::Outranked { by: k, margin })
    }

    fn accepting_unless(self, fault: Score) -> Classifier<'m> {
        Classifier::reading(Scored::new(self, fault), |found| Ok(Class::from(found[0] == 0.0)))
    }

    /// Gives each word's probability, its end included. Its state is the model's, and then two
    /// values whose sum is the logarithm of the probability so far.
    pub fn probability(self) -> Regressor<'m> {
        Regressor::reading(
            Scored::new(self, Score::LogProbability),
            |row| Ok(Score::sum(row).exp()),
        )
    }

    /// As [`probability`](Self::probability), but gives the natural logarithm.
    pub fn log_probability(self) -> Regressor<'m> {
        Regressor::reading(Scored::new(self, Score::LogProbability), |row| Ok(Score::sum(row)))
    }

    fn extend_at_random(
        &mut self,
        words: &mut [Word],
        max_length: usize,
        random: &mut Pcg64Mcg,
    ) -> Result<(), ModelError> {
        let start = self.model.stepper().map_or(Vec::new(), |stepper| stepper.start().to_vec());
        let (size, end) = (start.len(), self.symbols());
        let mut states = start.repeat(words.len());
        let mut open: Vec<&mut Word> = words.iter_mut().collect();
        for _ in 0..max_length {
            let rows = match self.model.stepper() {
                Some(stepper) => stepper.outputs(&states)?,
                None => self.model.run(&open.iter().map(|word| word.as_slice()).collect())?,
            };
            let mut symbols = Vec::with_capacity(open.len());
            for (index, chances) in self.distributions(&rows).chunks_exact(end + 1).enumerate() {
                let mut left = random.random::<f64>() * chances.iter().sum::<f64>();
                let drawn = chances[..end].iter().position(|chance| {
                    left -= chance;
                    left < 0.0
                });
                if let Some(symbol) = drawn.map(Symbol::new) {
                    open[index].push(symbol);
                    open.swap(symbols.len(), index);
                    states.copy_within(index * size..(index + 1) * size, symbols.len() * size);
                    symbols.push(symbol);
                }
            }
            open.truncate(symbols.len());
            states.truncate(symbols.len() * size);
            if open.is_empty() {
                break;
            }
            if let Some(stepper) = self.model.stepper() {
                stepper.step(&mut states, &symbols)?;
            }
        }
        Ok(())
    }

    fn distributions(&self, rows: &[f32]) -> Vec<f64> {
        let mut chances = Vec::new();
        for row in rows.chunks_exact(self.model.width()) {
            let log_chance = self.log_chances(row);
            chances.extend((0..self.positions.len()).map(|next| log_chance(next).exp()));
        }
        chances
    }

    /// The log-probability that a row of outputs gives to each symbol's number, and to the end's.
    fn log_chances(&self, row: &[f32]) -> impl Fn(usize) -> f64 {
        let total = (self.scores == Scores::Logits).then(|| log_sum_exp(row));
        move |next| {
            let Some(position) = self.positions[next] else { return f64::NEG_INFINITY };
            let output = f64::from(row[position]);
            total.map_or_else(|| output.ln(), |total| output - total)
        }
    }
}

//! A language model that chooses among a few symbols and the end, and not among all its tokens.

use autex_automata::{Deadline, ModelError, Symbol, Words};
use autex_neural::{RawModel, Stepper, log_sum_exp};

use super::Scores;

/// Its outputs are those of each symbol in order, and then of the end if there is one.
pub(crate) struct Among {
    /// Its symbols are ours, and then each beginning of a symbol that has several tokens.
    inner: Box<dyn RawModel + Send>,
    choices: Choices,
    scores: Scores,
    start: Vec<f32>,
}

/// Where a model's outputs hold the tokens of each choice.
pub(crate) struct Choices {
    symbols: usize,
    /// For each choice, the output of its first token.
    pub(crate) first: Vec<usize>,
    /// For each later token, its choice and its output. The beginning before the token is a symbol
    /// of the inner model, and these come in the same order.
    later: Vec<(usize, usize)>,
}

impl Choices {
    /// The choices for symbols of these `spellings`, to which the beginnings are appended.
    /// `output` gives the output that predicts an input.
    pub(crate) fn new(
        spellings: &mut Vec<Vec<usize>>,
        end: Option<usize>,
        output: impl Fn(usize) -> usize,
    ) -> Self {
        let symbols = spellings.len();
        let first = spellings.iter().map(|tokens| output(tokens[0])).chain(end).collect();
        let mut later = Vec::new();
        for choice in 0..symbols {
            for length in 1..spellings[choice].len() {
                later.push((choice, output(spellings[choice][length])));
                spellings.push(spellings[choice][..length].to_vec());
            }
        }
        Self { symbols, first, later }
    }

    /// Whether each symbol is one token, so that no other output matters.
    pub(crate) fn are_tokens(&self) -> bool {
        self.later.is_empty()
    }
}

impl Among {
    pub(crate) fn new(
        mut inner: Box<dyn RawModel + Send>,
        choices: Choices,
        scores: Scores,
    ) -> Self {
        let stepper = inner.stepper().filter(|_| choices.are_tokens());
        let start = stepper.map_or(Vec::new(), |stepper| stepper.start().to_vec());
        Self { inner, choices, scores, start }
    }

    fn select(&self, rows: &[f32]) -> Vec<f32> {
        let mut selected = Vec::new();
        for row in rows.chunks_exact(self.inner.width()) {
            let outputs = self.choices.first.iter().map(|&output| row[output]);
            let total: f32 =
                if self.scores == Scores::Probabilities { outputs.clone().sum() } else { 1.0 };
            selected.extend(outputs.map(|output| output / total.max(f32::MIN_POSITIVE)));
        }
        selected
    }

    /// The log-probability of each choice: the sum of those of its tokens, each among all tokens.
    fn spell_out(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        /// Bounds the memory, as a row has an output for every token.
        const OUTPUTS_PER_BATCH: usize = 1 << 24;
        let Choices { symbols, first, later } = &self.choices;
        let width = self.inner.width();
        let per_word = (1 + later.len()) * width;
        let mut sums = Vec::new();
        for group in Vec::from_iter(words.iter()).chunks(OUTPUTS_PER_BATCH.div_ceil(per_word)) {
            let mut batch = Words::new();
            for &word in group {
                batch.push(word);
                for beginning in 0..later.len() {
                    batch.push(&[word, &[Symbol::new(symbols + beginning)]].concat());
                }
            }
            for rows in self.inner.run(&batch)?.chunks_exact(per_word) {
                let (own, continued) = rows.split_at(width);
                let total = log_sum_exp(own) as f32;
                let start = sums.len();
                sums.extend(first.iter().map(|&output| own[output] - total));
                for (&(choice, output), row) in later.iter().zip(continued.chunks_exact(width)) {
                    sums[start + choice] += row[output] - log_sum_exp(row) as f32;
                }
            }
        }
        Ok(sums)
    }
}

impl RawModel for Among {
    fn symbols(&self) -> usize {
        self.choices.symbols
    }

    fn width(&self) -> usize {
        self.choices.first.len()
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols())?;
        if !self.choices.are_tokens() {
            return self.spell_out(words);
        }
        let rows = self.inner.run(words)?;
        Ok(self.select(&rows))
    }

    fn run_prefixes(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        if !self.choices.are_tokens() {
            return autex_neural::run_each_prefix(self, words);
        }
        let rows = self.inner.run_prefixes(words)?;
        Ok(self.select(&rows))
    }

    fn answers_prefixes(&self) -> bool {
        self.choices.are_tokens() && self.inner.answers_prefixes()
    }

    fn vectors(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        self.inner.vectors(words)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.inner.set_deadline(deadline);
    }

    fn steps(&self) -> u64 {
        self.inner.steps()
    }

    fn longest_word(&self) -> Option<usize> {
        let beginning = usize::from(!self.choices.are_tokens());
        self.inner.longest_word().map(|longest| longest.saturating_sub(beginning))
    }

    fn cache_bytes(&self) -> usize {
        self.inner.cache_bytes()
    }

    fn stepper(&mut self) -> Option<&mut dyn Stepper> {
        if self.start.is_empty() { None } else { Some(self) }
    }
}

impl Stepper for Among {
    fn start(&self) -> &[f32] {
        &self.start
    }

    fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError> {
        self.inner.stepper().ok_or(ModelError::BlackBox)?.step(states, symbols)
    }

    fn outputs(&mut self, states: &[f32]) -> Result<Vec<f32>, ModelError> {
        let rows = self.inner.stepper().ok_or(ModelError::BlackBox)?.outputs(states)?;
        Ok(self.select(&rows))
    }
}

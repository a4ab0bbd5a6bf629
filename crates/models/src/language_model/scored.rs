//! A language model that keeps a score of the symbols it reads, as a raw model of its own.

use autex_automata::{Deadline, ModelError, Symbol, Words};
use autex_neural::{PrefixCache, RawModel, Stepper, count_states, step_prefixes};

use super::{LanguageModel, Scores};

/// How many symbols of each word are read before any is dropped.
const FIRST_STAGE: usize = 2;
/// The most outputs of the model that are held at a time, unless one word has more: 16 MiB.
const MOST_OUTPUTS: usize = 1 << 22;

/// What is kept of the probabilities of a word's symbols. It starts as zeros.
#[derive(Clone, Copy)]
pub(super) enum Score {
    /// 1 once a log-probability was below this.
    Unlikely { below: f64 },
    /// 1 once so many others were likelier, each by more than `margin` in its log-probability.
    Outranked { by: usize, margin: f32 },
    /// The sum of the log-probabilities, split over two values to keep its precision.
    LogProbability,
}

impl Score {
    pub(super) fn sum(parts: &[f32]) -> f64 {
        parts.iter().copied().map(f64::from).sum()
    }

    fn width(self) -> usize {
        if matches!(self, Self::LogProbability) { 2 } else { 1 }
    }

    /// Takes in that `next`, a symbol's number or the end's, came after the outputs `row`.
    fn add(self, score: &mut [f32], language: &LanguageModel<'_>, row: &[f32], next: usize) {
        let Some(position) = language.positions[next] else { return };
        match self {
            Self::Unlikely { below } if language.log_chances(row)(next) >= below => {}
            Self::Unlikely { .. } => score[0] = 1.0,
            Self::Outranked { by, margin } => {
                let bar = match language.scores {
                    Scores::Logits => row[position] + margin,
                    Scores::Probabilities | Scores::Independent => row[position] * margin.exp(),
                };
                let is_rival = |&(at, &output): &(usize, &f32)| at != position && output > bar;
                if row.iter().enumerate().filter(is_rival).count() >= by {
                    score[0] = 1.0;
                }
            }
            Self::LogProbability => {
                let sum = Self::sum(score) + language.log_chances(row)(next);
                score[0] = sum as f32;
                score[1] =
                    if score[0].is_finite() { sum - f64::from(score[0]) } else { 0.0 } as f32;
            }
        }
    }

    /// Whether no further symbol can change the score.
    fn is_settled(self, score: &[f32]) -> bool {
        !matches!(self, Self::LogProbability) && score[0] != 0.0
    }
}

/// Its outputs for a word are the score, the end included.
pub(super) struct Scored<'m> {
    reader: Reader<'m>,
    cache: PrefixCache,
}

/// A state is the model's, and then the score.
struct Reader<'m> {
    language: LanguageModel<'m>,
    score: Score,
    start: Vec<f32>,
    /// How many values the model's own state has.
    size: usize,
    /// The model's part of the states that are not settled, and where they are in the batch.
    open: (Vec<f32>, Vec<usize>),
}

impl<'m> Scored<'m> {
    pub(super) fn new(language: LanguageModel<'m>, score: Score) -> Self {
        let mut start = language.model.stepper().map_or(Vec::new(), |model| model.start().to_vec());
        let size = start.len();
        start.resize(size + score.width(), 0.0);
        let cache = PrefixCache::new(language.model.cache_bytes());
        Self { reader: Reader { language, score, start, size, open: Default::default() }, cache }
    }

    fn is_stepped(&self) -> bool {
        self.reader.size > 0 && !self.reader.language.model.keeps_prefixes()
    }

    /// The scores of the words, or of their non-empty `prefixes`, from the outputs at all positions.
    fn run_whole(&mut self, words: &Words, prefixes: bool) -> Result<Vec<f32>, ModelError> {
        let most_symbols = MOST_OUTPUTS.div_ceil(self.reader.language.model.width());
        let mut results = Vec::new();
        let mut unread = words.iter().peekable();
        while unread.peek().is_some() {
            let mut batch = Words::new();
            while let Some(word) = unread.next_if(|_| batch.symbols().len() < most_symbols) {
                batch.push(word);
            }
            results.append(&mut self.run_batch(&batch, prefixes)?);
        }
        Ok(results)
    }

    /// Where a prefix is free once it has been read, words are read in stages of twice the length,
    /// and one that is rejected for good goes no further.
    fn run_batch(&mut self, words: &Words, prefixes: bool) -> Result<Vec<f32>, ModelError> {
        let Reader { language, score, .. } = &mut self.reader;
        let first = language.model.run(&Words::from_iter([[]]))?;
        let width = score.width();

        // Each word that is not settled, with its score so far and the place of its first result.
        let mut open = Vec::new();
        let mut count = 0;
        for word in words.iter() {
            open.push((word, [0.0; 2], count));
            count += if prefixes { word.len() } else { 1 };
        }
        // A result that is never reached is that of a word which was rejected before.
        let mut results = vec![1.0; count * width];
        let is_staged = language.model.keeps_prefixes() && !matches!(score, Score::LogProbability);
        let mut stage = 0..if is_staged { FIRST_STAGE } else { usize::MAX };
        while !open.is_empty() {
            let batch = open.iter().map(|(word, ..)| &word[..word.len().min(stage.end)]).collect();
            let rows = language.model.run_prefixes(&batch)?;
            let mut rows = rows.as_slice();
            let add = |so_far: &mut [f32], row, place: usize, next| {
                if place >= language.unjudged {
                    score.add(so_far, language, row, next);
                }
            };
            open.retain_mut(|(word, so_far, place)| {
                let so_far = &mut so_far[..width];
                let reached = word.len().min(stage.end);
                let own = rows.split_off(..reached * first.len()).unwrap_or_default();
                let after = |length: usize| match length {
                    0 => first.as_slice(),
                    _ => &own[(length - 1) * first.len()..][..first.len()],
                };
                let mut finish = |so_far: &[f32], length, index: usize| {
                    let result = &mut results[(*place + index) * width..][..width];
                    result.copy_from_slice(so_far);
                    add(result, after(length), length, language.symbols());
                };
                for (position, symbol) in word[..reached].iter().enumerate().skip(stage.start) {
                    add(so_far, after(position), position, symbol.index());
                    if score.is_settled(so_far) {
                        return false;
                    }
                    if prefixes {
                        finish(so_far, position + 1, position);
                    }
                }
                if !prefixes && reached == word.len() {
                    finish(so_far, reached, 0);
                }
                reached < word.len()
            });
            stage = stage.end..stage.end.saturating_mul(2);
        }
        Ok(results)
    }
}

impl RawModel for Scored<'_> {
    fn symbols(&self) -> usize {
        self.reader.language.symbols()
    }

    fn width(&self) -> usize {
        self.reader.score.width()
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols())?;
        if self.is_stepped() {
            self.cache.run(&mut self.reader, words)
        } else {
            self.run_whole(words, false)
        }
    }

    fn run_prefixes(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols())?;
        let width = self.width();
        if self.is_stepped() {
            step_prefixes(&mut self.reader, words, width)
        } else {
            self.run_whole(words, true)
        }
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.reader.language.set_deadline(deadline);
    }

    fn steps(&self) -> u64 {
        self.reader.language.model.steps()
    }

    fn keeps_prefixes(&self) -> bool {
        self.reader.language.model.keeps_prefixes()
    }

    fn stepper(&mut self) -> Option<&mut dyn Stepper> {
        if self.reader.size > 0 { Some(&mut self.reader) } else { None }
    }
}

impl Reader<'_> {
    /// Gathers the states that are not settled, and gives the model's outputs for them.
    fn open_outputs(&mut self, states: &[f32]) -> Result<Vec<f32>, ModelError> {
        let (open, indices) = &mut self.open;
        open.clear();
        indices.clear();
        for (index, state) in states.chunks_exact(self.start.len()).enumerate() {
            if !self.score.is_settled(&state[self.size..]) {
                open.extend_from_slice(&state[..self.size]);
                indices.push(index);
            }
        }
        self.language.model.stepper().ok_or(ModelError::BlackBox)?.outputs(open)
    }
}

impl Stepper for Reader<'_> {
    fn start(&self) -> &[f32] {
        &self.start
    }

    fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError> {
        let (size, stride) = (self.size, self.start.len());
        count_states(states, stride, Some(symbols))?;
        ModelError::check_symbols(symbols, self.language.symbols())?;
        let rows = self.open_outputs(states)?;

        let (open, indices) = &mut self.open;
        let mut read = Vec::with_capacity(indices.len());
        for (place, row) in rows.chunks_exact(self.language.model.width()).enumerate() {
            let index = indices[place];
            let (state, score) = states[index * stride..][..stride].split_at_mut(size);
            self.score.add(score, &self.language, row, symbols[index].index());
            if self.score.is_settled(score) {
                state.fill(0.0);
            } else {
                open.copy_within(place * size..(place + 1) * size, read.len() * size);
                indices[read.len()] = index;
                read.push(symbols[index]);
            }
        }
        open.truncate(read.len() * size);
        self.language.model.stepper().ok_or(ModelError::BlackBox)?.step(open, &read)?;
        for (state, &index) in open.chunks_exact(size).zip(&*indices) {
            states[index * stride..][..size].copy_from_slice(state);
        }
        Ok(())
    }

    fn outputs(&mut self, states: &[f32]) -> Result<Vec<f32>, ModelError> {
        let (stride, width) = (self.start.len(), self.score.width());
        count_states(states, stride, None)?;
        let rows = self.open_outputs(states)?;
        let so_far = states.chunks_exact(stride).flat_map(|state| &state[self.size..]);
        let mut scores: Vec<f32> = so_far.copied().collect();
        for (row, &index) in rows.chunks_exact(self.language.model.width()).zip(&self.open.1) {
            let score = &mut scores[index * width..][..width];
            self.score.add(score, &self.language, row, self.language.symbols());
        }
        Ok(scores)
    }
}

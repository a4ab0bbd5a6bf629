//! How a word becomes a model's inputs: a window, tokens, a prompt, start and end symbols, and padding.

use std::fmt;
use std::sync::Arc;

use autex_automata::{Deadline, ModelError, Symbol, Words};
use autex_checkpoints::Feeding;
use autex_neural::weights::Vocabulary;
use autex_neural::{PADDING, RawModel, joined_rows, run_each_prefix};

use crate::OpenError;

/// The longest window, and the greatest length that words are padded to.
const MAX_LENGTH: usize = 1 << 16;
const INPUTS_PER_BATCH: usize = 1 << 20;

/// Where padding goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Before the word.
    Left,
    /// After it.
    Right,
}

impl Side {
    /// Both.
    pub const ALL: &[Self] = &[Self::Right, Self::Left];

    /// `left` or `right`.
    pub fn name(self) -> &'static str {
        if self == Self::Left { "left" } else { "right" }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Padding {
    pub(crate) length: usize,
    pub(crate) side: Side,
    pub(crate) input: Symbol,
}

/// The inputs that make up a word.
#[derive(Clone)]
pub(crate) struct Spelling {
    pub(crate) start: Option<usize>,
    /// What stands between the start and the word.
    pub(crate) prompt: Vec<usize>,
    /// The inputs of each symbol.
    pub(crate) symbols: Vec<Vec<usize>>,
    pub(crate) end: Option<usize>,
}

impl Spelling {
    /// How many inputs stand around every word.
    fn frame(&self) -> usize {
        self.start.iter().chain(&self.prompt).chain(&self.end).count()
    }

    /// The most symbols that are sure to fit into so many `inputs`.
    fn room(&self, inputs: usize) -> usize {
        let widest = self.symbols.iter().map(Vec::len).max().unwrap_or(1);
        inputs.saturating_sub(self.frame()) / widest
    }
}

#[derive(Clone)]
pub(crate) struct Feed {
    pub(crate) spelling: Arc<Spelling>,
    window: Option<usize>,
    padding: Option<Padding>,
    /// Whether the model has outputs at each position, so that a word's are those before its padding.
    tags: bool,
    /// Whether it derives a mask or a length from a word, and so must be shown which part is padding.
    takes_mask: bool,
    /// Whether the tag of the end symbol is no part of the word, as that of BERT's `[SEP]` is not.
    pub(crate) skips_end: bool,
}

fn check_length(length: Option<usize>) -> Result<(), OpenError> {
    if length.is_some_and(|length| !(1..=MAX_LENGTH).contains(&length)) {
        let fault = format!("a window or a padded word has 1 to {MAX_LENGTH} symbols");
        return Err(OpenError::Feeding(fault));
    }
    Ok(())
}

impl Feed {
    pub(crate) fn new(
        spelling: Spelling,
        window: Option<usize>,
        &Feeding { tags, takes_mask, .. }: &Feeding,
    ) -> Result<Self, OpenError> {
        check_length(window)?;
        let spelling = Arc::new(spelling);
        Ok(Self { spelling, window, padding: None, tags, takes_mask, skips_end: false })
    }

    pub(crate) fn padded(&self, padding: Option<Padding>) -> Self {
        Self { padding, ..self.clone() }
    }

    /// Fails unless a padded word has room for a symbol, or for the window.
    pub(crate) fn check_room(&self) -> Result<(), OpenError> {
        let Some(Padding { length, .. }) = self.padding else { return Ok(()) };
        check_length(Some(length))?;
        if self.window.unwrap_or(1) > self.spelling.room(length) {
            let fault = format!("a length of {length} leaves a word or its window no room");
            return Err(OpenError::Feeding(fault));
        }
        Ok(())
    }

    /// Whether the inputs of a word's prefix are a prefix of the word's inputs.
    fn keeps_prefixes(&self) -> bool {
        self.window.is_none() && self.padding.is_none() && self.spelling.end.is_none()
    }

    /// The vocabulary, if a network that has it needs nothing else.
    pub(crate) fn as_vocabulary(&self) -> Option<Vocabulary> {
        let Spelling { start, prompt, symbols, end } = &*self.spelling;
        let is_plain = self.window.is_none() && self.padding.is_none() && prompt.is_empty();
        let only = |inputs: &Vec<usize>| (inputs.len() == 1).then(|| inputs[0]);
        let symbols = symbols.iter().map(only).collect::<Option<_>>().filter(|_| is_plain)?;
        Some(Vocabulary { symbols, start: *start, end: *end })
    }

    /// `inner`, which reads inputs, as a model over words.
    pub(crate) fn around(self, mut inner: Box<dyn RawModel + Send>) -> Box<dyn RawModel + Send> {
        let is_plain = |inputs: Vocabulary| {
            inputs.start.or(inputs.end).is_none()
                && inputs.symbols.into_iter().eq(0..inner.symbols())
        };
        if self.as_vocabulary().is_some_and(is_plain) {
            return inner;
        }
        if let Some(padding) = self.padding {
            inner.set_padding(padding.input.index());
        }
        Box::new(Fed { inner, feed: self })
    }

    /// Writes the inputs for `word`, and gives the position of the last that is no padding.
    pub(crate) fn fill(
        &self,
        word: &[Symbol],
        inputs: &mut Vec<Symbol>,
    ) -> Result<usize, ModelError> {
        let Spelling { start, prompt, symbols, end } = &*self.spelling;
        let word = &word[word.len().saturating_sub(self.window.unwrap_or(usize::MAX))..];
        inputs.clear();
        inputs.extend(start.iter().chain(prompt).map(|&input| Symbol::new(input)));
        for symbol in word {
            inputs.extend(symbols[symbol.index()].iter().map(|&input| Symbol::new(input)));
        }
        inputs.extend(end.map(Symbol::new));
        let last = inputs.len().saturating_sub(1 + usize::from(self.skips_end));
        let Some(Padding { length, side, input }) = self.padding else { return Ok(last) };
        let Some(room) = length.checked_sub(inputs.len()) else {
            return Err(ModelError::TooLong {
                length: word.len(),
                limit: self.spelling.room(length),
            });
        };
        inputs.resize(length, if self.takes_mask { PADDING } else { input });
        if side == Side::Right {
            return Ok(last);
        }
        inputs.rotate_right(room);
        Ok(last + room)
    }

    /// The outputs of `model` for filled words, whose own inputs end at `positions`.
    pub(crate) fn run(
        &self,
        model: &mut dyn RawModel,
        batch: &Words,
        positions: &[usize],
    ) -> Result<Vec<f32>, ModelError> {
        if self.tags && (self.padding.is_some() || self.skips_end) {
            model.run_at(batch, positions)
        } else {
            model.run(batch)
        }
    }
}

/// How words are fed, where they are not fed as they are.
impl fmt::Display for Feed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let window = self.window.map(|size| format!("the last {size} symbols"));
        let padding = self.padding.map(|Padding { length, side, input }| {
            format!("padded to {length} on the {} with input {}", side.name(), input.index())
        });
        let prompt = self.spelling.prompt.len();
        let prompt = (prompt > 0).then(|| format!("after a prompt of {prompt} inputs"));
        out.write_str(&Vec::from_iter(window.into_iter().chain(prompt).chain(padding)).join(", "))
    }
}

struct Fed {
    inner: Box<dyn RawModel + Send>,
    feed: Feed,
}

impl Fed {
    fn run_all<'w>(
        &mut self,
        words: impl Iterator<Item = &'w [Symbol]>,
        run: impl Fn(&Feed, &mut dyn RawModel, &Words, &[usize]) -> Result<Vec<f32>, ModelError>,
    ) -> Result<Vec<f32>, ModelError> {
        let mut rows = Vec::new();
        let mut batch = Words::new();
        let mut positions = Vec::new();
        let mut inputs = Vec::new();
        let room = self.inner.longest_word().unwrap_or(usize::MAX);
        for word in words {
            if batch.symbols().len() >= INPUTS_PER_BATCH {
                rows.append(&mut run(&self.feed, self.inner.as_mut(), &batch, &positions)?);
                batch.clear();
                positions.clear();
            }
            positions.push(self.feed.fill(word, &mut inputs)?);
            // The model would count its inputs, where the user counts symbols.
            if self.feed.padding.is_none() && inputs.len() > room && inputs.len() != word.len() {
                return Err(ModelError::TooLong {
                    length: word.len(),
                    limit: self.feed.spelling.room(room),
                });
            }
            batch.push(&inputs);
        }
        Ok(joined_rows(rows, run(&self.feed, self.inner.as_mut(), &batch, &positions)?))
    }
}

impl RawModel for Fed {
    fn symbols(&self) -> usize {
        self.feed.spelling.symbols.len()
    }

    fn width(&self) -> usize {
        self.inner.width()
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols())?;
        self.run_all(words.iter(), Feed::run)
    }

    fn run_prefixes(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols())?;
        if !self.feed.keeps_prefixes() {
            return run_each_prefix(self, words);
        }
        let spelling = &self.feed.spelling;
        let mut wanted = Vec::with_capacity(words.symbols().len());
        let mut count = 0;
        for word in words.iter() {
            count += spelling.frame();
            for symbol in word {
                count += spelling.symbols[symbol.index()].len();
                wanted.push(count - 1);
            }
        }
        let width = self.width();
        let rows = self.run_all(words.iter(), |_, model, batch, _| model.run_prefixes(batch))?;
        Ok(wanted.iter().flat_map(|row| &rows[row * width..][..width]).copied().collect())
    }

    fn answers_prefixes(&self) -> bool {
        self.feed.keeps_prefixes() && self.inner.answers_prefixes()
    }

    fn vectors(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols())?;
        self.run_all(words.iter(), |_, model, batch, _| model.vectors(batch))
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.inner.set_deadline(deadline);
    }

    fn longest_word(&self) -> Option<usize> {
        let Feed { spelling, window, padding, .. } = &self.feed;
        let longest = padding.map(|padding| padding.length).or(self.inner.longest_word())?;
        let longest = spelling.room(longest);
        window.is_none_or(|size| size > longest).then_some(longest)
    }

    fn steps(&self) -> u64 {
        self.inner.steps()
    }
}

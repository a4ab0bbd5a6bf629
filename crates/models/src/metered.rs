//! Counts the words that reach a model, and spares a black box those that it has answered.
//!
//! This lies beneath all views, so classes, scores and probabilities share one answer to a word.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use autex_automata::{Deadline, Meter, ModelError, Symbol, Words};
use autex_neural::{RawModel, Stepper, run_each_prefix};
use rustc_hash::FxHashMap;

/// What a node takes, with its edge in a hash table at its emptiest.
const BYTES_PER_NODE: usize = 48;

/// A model under a [`Meter`]. A word counts once, with or without its prefixes, and
/// so does each state that is stepped.
pub(crate) struct Counted {
    inner: Box<dyn RawModel + Send>,
    meter: Meter,
    start: Option<Vec<f32>>,
}

impl Counted {
    pub(crate) fn new(mut inner: Box<dyn RawModel + Send>, meter: Meter) -> Self {
        let start = inner.stepper().map(|stepper| stepper.start().to_vec());
        Self { inner, meter, start }
    }
}

impl RawModel for Counted {
    fn symbols(&self) -> usize {
        self.inner.symbols()
    }

    fn width(&self) -> usize {
        self.inner.width()
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        self.meter.charge(words.len())?;
        self.inner.run(words)
    }

    fn run_prefixes(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        let is_one_pass = self.answers_prefixes();
        self.meter.charge(if is_one_pass { words.len() } else { words.symbols().len() })?;
        self.inner.run_prefixes(words)
    }

    fn answers_prefixes(&self) -> bool {
        self.start.is_some() || self.inner.answers_prefixes()
    }

    fn run_at(&mut self, words: &Words, positions: &[usize]) -> Result<Vec<f32>, ModelError> {
        self.meter.charge(words.len())?;
        self.inner.run_at(words, positions)
    }

    fn vectors(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        self.meter.charge(words.len())?;
        self.inner.vectors(words)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.inner.set_deadline(deadline);
    }

    fn steps(&self) -> u64 {
        self.inner.steps()
    }

    fn longest_word(&self) -> Option<usize> {
        self.inner.longest_word()
    }

    fn cache_bytes(&self) -> usize {
        self.inner.cache_bytes()
    }

    fn keeps_prefixes(&self) -> bool {
        self.inner.keeps_prefixes()
    }

    fn stepper(&mut self) -> Option<&mut dyn Stepper> {
        if self.start.is_some() { Some(self) } else { None }
    }
}

impl Stepper for Counted {
    fn start(&self) -> &[f32] {
        self.start.as_deref().unwrap_or_default()
    }

    fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError> {
        self.meter.charge(symbols.len())?;
        self.inner.stepper().ok_or(ModelError::BlackBox)?.step(states, symbols)
    }

    fn outputs(&mut self, states: &[f32]) -> Result<Vec<f32>, ModelError> {
        self.inner.stepper().ok_or(ModelError::BlackBox)?.outputs(states)
    }
}

/// Switches a [`Remembering`] model's answers from memory on. Until then it only takes them down,
/// since the checks at the start ask twice on purpose.
#[derive(Clone, Default)]
pub(crate) struct Recall(Arc<AtomicBool>);

impl Recall {
    pub(crate) fn switch_on(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// A black box under a [`Meter`], which is asked about each word once while the memory lasts. If it
/// answers prefixes, it is not asked about a prefix of an earlier word either.
pub(crate) struct Remembering {
    inner: Box<dyn RawModel + Send>,
    meter: Meter,
    recall: Recall,
    known: Answers,
    bytes: usize,
}

impl Remembering {
    pub(crate) fn new(
        inner: Box<dyn RawModel + Send>,
        meter: Meter,
        recall: Recall,
        bytes: usize,
    ) -> Self {
        Self { inner, meter, recall, known: Answers::default(), bytes }
    }

    /// The row of each word or, with `along`, of each of its non-empty prefixes.
    fn rows(&mut self, words: &Words, along: bool) -> Result<Vec<f32>, ModelError> {
        let width = self.width();
        let by_prefixes = self.answers_prefixes();
        let rows_for = |word: &[Symbol]| if by_prefixes { word.len().max(1) } else { 1 };
        let recalls = self.recall.0.load(Ordering::Relaxed);

        // Only an earlier word covers a later one, so a list costs the same in any batches. The
        // empty word has no prefix to stand for it, so it is asked apart.
        let is_known = Vec::from_iter(words.iter().map(|word| recalls && self.known.has(word)));
        let unknown = || words.iter().zip(&is_known).filter(|(_, known)| !**known).map(|x| x.0);
        let asks_empty = by_prefixes && unknown().any(<[_]>::is_empty);
        let mut fresh = Answers::default();
        let mut asked = Words::new();
        for word in asks_empty.then_some(&[][..]).into_iter().chain(unknown()) {
            if !fresh.has(word) {
                fresh.make_room(word, rows_for(word));
                asked.push(word);
            }
        }

        self.meter.charge(asked.len())?;
        if asks_empty {
            fresh.rows = self.inner.run(&Words::from_iter([[]]))?;
        }
        let others: Words = asked.iter().skip(asks_empty.into()).collect();
        if !others.is_empty() {
            let run = if by_prefixes { RawModel::run_prefixes } else { RawModel::run };
            fresh.rows.append(&mut run(self.inner.as_mut(), &others)?);
        }
        ModelError::check_answers(fresh.rows.len() / width.max(1), fresh.count)?;

        let mut rows = Vec::with_capacity(words.len() * width);
        for (word, is_known) in words.iter().zip(is_known) {
            let source = if is_known { &self.known } else { &fresh };
            source.copy(word, if along { word.len() } else { 1 }, width, &mut rows);
        }
        for word in asked.iter() {
            if self.known.bytes() < self.bytes && !self.known.has(word) {
                self.known.make_room(word, rows_for(word));
                fresh.copy(word, rows_for(word), width, &mut self.known.rows);
            }
        }
        Ok(rows)
    }
}

impl RawModel for Remembering {
    fn symbols(&self) -> usize {
        self.inner.symbols()
    }

    fn width(&self) -> usize {
        self.inner.width()
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        self.rows(words, false)
    }

    fn run_prefixes(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        if self.answers_prefixes() { self.rows(words, true) } else { run_each_prefix(self, words) }
    }

    fn answers_prefixes(&self) -> bool {
        self.inner.answers_prefixes()
    }

    /// A row at a position within a word is not that of any word, so it is not kept.
    fn run_at(&mut self, words: &Words, positions: &[usize]) -> Result<Vec<f32>, ModelError> {
        self.meter.charge(words.len())?;
        self.inner.run_at(words, positions)
    }

    fn set_padding(&mut self, input: usize) {
        self.inner.set_padding(input);
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.inner.set_deadline(deadline);
    }

    fn steps(&self) -> u64 {
        self.inner.steps()
    }

    fn longest_word(&self) -> Option<usize> {
        self.inner.longest_word()
    }
}

/// Rows by their words, in a trie whose node 0 is the empty word.
struct Answers {
    edges: FxHashMap<(u32, Symbol), u32>,
    /// The number of each node's row, if it has one.
    places: Vec<Option<u32>>,
    rows: Vec<f32>,
    /// How many rows there is room for.
    count: usize,
}

impl Default for Answers {
    fn default() -> Self {
        Self { edges: FxHashMap::default(), places: vec![None], rows: Vec::new(), count: 0 }
    }
}

impl Answers {
    fn bytes(&self) -> usize {
        // A vector just after it has grown is half empty.
        self.places.len() * BYTES_PER_NODE + 2 * size_of_val(&self.rows[..])
    }

    /// The row's number for each prefix of `word` that has a node, from the empty one on.
    fn places_along(&self, word: &[Symbol]) -> impl Iterator<Item = Option<u32>> {
        let mut symbols = word.iter();
        let child = move |node: &u32| self.edges.get(&(*node, *symbols.next()?)).copied();
        std::iter::successors(Some(0), child).map(|node| self.places[node as usize])
    }

    fn has(&self, word: &[Symbol]) -> bool {
        self.places_along(word).nth(word.len()).flatten().is_some()
    }

    /// Gives the next `count` rows to the longest prefixes of `word`, unless those have theirs.
    fn make_room(&mut self, word: &[Symbol], count: usize) {
        let mut node = 0;
        for length in 0..=word.len() {
            if let Some(&symbol) = word[..length].last() {
                let new = self.places.len() as u32;
                node = *self.edges.entry((node, symbol)).or_insert(new);
                self.places.extend((node == new).then_some(None));
            }
            if word.len() - length < count {
                self.places[node as usize].get_or_insert(self.count as u32);
                self.count += 1;
            }
        }
    }

    /// Appends the rows of the `count` longest prefixes of `word` to `out`.
    fn copy(&self, word: &[Symbol], count: usize, width: usize, out: &mut Vec<f32>) {
        for place in self.places_along(word).skip(word.len() + 1 - count).flatten() {
            out.extend_from_slice(&self.rows[place as usize * width..][..width]);
        }
    }
}

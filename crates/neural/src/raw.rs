//! Models whose answers are rows of numbers, before a task gives them a meaning.

use autex_automata::{Deadline, ModelError, Symbol, Words};

use crate::cache::PrefixCache;

/// Stands for padding in the words of a model that takes a mask or a length, since the
/// [input that fills words up](RawModel::set_padding) may be a symbol as well.
pub const PADDING: Symbol = Symbol(u32::MAX);

/// A model that gives a row of raw outputs for each word. A word's row must not depend on its
/// batch.
pub trait RawModel {
    /// The size of the alphabet.
    fn symbols(&self) -> usize;

    /// How many outputs a word has.
    fn width(&self) -> usize;

    /// The row of each word, end to end.
    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError>;

    /// The row of each non-empty prefix of each word, in the order of [`Words::symbols`].
    fn run_prefixes(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        run_each_prefix(self, words)
    }

    /// Whether [`run_prefixes`](Self::run_prefixes) costs no more than [`run`](Self::run). A model
    /// that can be [stepped](Self::stepper) need not say so.
    fn answers_prefixes(&self) -> bool {
        false
    }

    /// How many words it was asked about while it was made, as to learn its width.
    fn first_queries(&self) -> usize {
        0
    }

    /// The row of each word at a position of it, counted from 0, for a model that has outputs at
    /// every position. A model in which those depend on later symbols must implement this itself.
    fn run_at(&mut self, words: &Words, positions: &[usize]) -> Result<Vec<f32>, ModelError> {
        self.run(&up_to(words, positions))
    }

    /// The vector that the head reads for each word, end to end, for a model that has one though it
    /// cannot be [stepped](Self::stepper).
    fn vectors(&mut self, _words: &Words) -> Result<Vec<f32>, ModelError> {
        Err(ModelError::BlackBox)
    }

    /// Tells the model which input fills its words up, so that it can derive masks and lengths.
    fn set_padding(&mut self, _input: usize) {}

    /// Tells the model how many bytes a batch may take.
    fn set_memory(&mut self, _bytes: usize) {}

    /// Tells the model when to give up a slow batch.
    fn set_deadline(&mut self, _deadline: &Deadline) {}

    /// Tells the model how many threads it may use; 0 means one for each core.
    fn set_threads(&mut self, _threads: usize) {}

    /// How many symbols the model has read so far, not counting those that a cache saved.
    fn steps(&self) -> u64;

    /// The length of the longest word that the model can read, if it has a limit.
    fn longest_word(&self) -> Option<usize> {
        None
    }

    /// The memory that a view of the model may spend on the states of prefixes.
    fn cache_bytes(&self) -> usize {
        PrefixCache::DEFAULT_BYTES
    }

    /// Whether it keeps the prefixes that it has read, and runs words faster than it can be stepped.
    /// Its states are then [opaque](autex_automata::WhiteBox::is_opaque).
    fn keeps_prefixes(&self) -> bool {
        false
    }

    /// The same model with its states in view, if it has any to show.
    fn stepper(&mut self) -> Option<&mut dyn Stepper> {
        None
    }
}

/// The raw side of a [`WhiteBox`](autex_automata::WhiteBox). A batch of states is their vectors end
/// to end, each as long as the start state.
pub trait Stepper {
    /// The state before the first symbol.
    fn start(&self) -> &[f32];

    /// Replaces each of `states` with the state that its symbol leads to.
    fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError>;

    /// For each of `states`, the row of a word that ends there.
    fn outputs(&mut self, states: &[f32]) -> Result<Vec<f32>, ModelError>;
}

/// Each word up to and including its position.
pub(crate) fn up_to(words: &Words, positions: &[usize]) -> Words {
    words.iter().zip(positions).map(|(word, &last)| &word[..word.len().min(last + 1)]).collect()
}

/// Runs every non-empty prefix as a word of its own.
pub fn run_each_prefix<M: RawModel + ?Sized>(
    model: &mut M,
    words: &Words,
) -> Result<Vec<f32>, ModelError> {
    const SYMBOLS_PER_BATCH: usize = 1 << 20;
    let mut rows = Vec::new();
    let mut prefixes = Words::new();
    for prefix in words.iter().flat_map(|word| (1..=word.len()).map(|end| &word[..end])) {
        if prefixes.symbols().len() >= SYMBOLS_PER_BATCH {
            rows.append(&mut model.run(&prefixes)?);
            prefixes.clear();
        }
        prefixes.push(prefix);
    }
    Ok(joined_rows(rows, model.run(&prefixes)?))
}

/// The `earlier` rows and then the `last`. Mostly there is one batch, whose rows are then not copied.
pub fn joined_rows(mut earlier: Vec<f32>, last: Vec<f32>) -> Vec<f32> {
    if earlier.is_empty() {
        return last;
    }
    earlier.extend(last);
    earlier
}

/// How many states of `size` values there are, if they are whole and match any `symbols`.
pub fn count_states(
    states: &[f32],
    size: usize,
    symbols: Option<&[Symbol]>,
) -> Result<usize, ModelError> {
    let count = symbols.map_or_else(|| states.len() / size, <[Symbol]>::len);
    if count * size == states.len() {
        return Ok(count);
    }
    Err(ModelError::BadInput(format!("{} values are not {count} states of {size}", states.len())))
}

impl<M: RawModel + ?Sized> RawModel for &mut M {
    fn symbols(&self) -> usize {
        (**self).symbols()
    }

    fn width(&self) -> usize {
        (**self).width()
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        (**self).run(words)
    }

    fn run_prefixes(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        (**self).run_prefixes(words)
    }

    fn answers_prefixes(&self) -> bool {
        (**self).answers_prefixes()
    }

    fn first_queries(&self) -> usize {
        (**self).first_queries()
    }

    fn run_at(&mut self, words: &Words, positions: &[usize]) -> Result<Vec<f32>, ModelError> {
        (**self).run_at(words, positions)
    }

    fn vectors(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        (**self).vectors(words)
    }

    fn set_padding(&mut self, input: usize) {
        (**self).set_padding(input);
    }

    fn set_memory(&mut self, bytes: usize) {
        (**self).set_memory(bytes);
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        (**self).set_deadline(deadline);
    }

    fn set_threads(&mut self, threads: usize) {
        (**self).set_threads(threads);
    }

    fn steps(&self) -> u64 {
        (**self).steps()
    }

    fn longest_word(&self) -> Option<usize> {
        (**self).longest_word()
    }

    fn cache_bytes(&self) -> usize {
        (**self).cache_bytes()
    }

    fn keeps_prefixes(&self) -> bool {
        (**self).keeps_prefixes()
    }

    fn stepper(&mut self) -> Option<&mut dyn Stepper> {
        (**self).stepper()
    }
}

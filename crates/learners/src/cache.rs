//! A memory of a model's answers.

use autex_automata::{BlackBox, Deadline, ModelError, Symbol, WhiteBox, Words};
use rustc_hash::FxHashMap;

/// A model that is asked about each word once. What passes through it are the distinct queries.
///
/// ```
/// use autex_learners::{BlackBox, Cache, Symbol};
///
/// let mut model = |word: &[Symbol]| word.len() == 2;
/// let mut cache = Cache::new(&mut model);
/// cache.answer_one(&[Symbol(0), Symbol(1)])?;
/// cache.answer_one(&[Symbol(0), Symbol(1)])?;
/// assert_eq!((cache.queries(), cache.symbols()), (1, 2));
/// # Ok::<(), autex_learners::ModelError>(())
/// ```
pub struct Cache<'m, O> {
    model: &'m mut dyn BlackBox<Output = O>,
    answers: Answers<O>,
    queries: u64,
    symbols: u64,
    stores_prefixes: bool,
}

/// What a [`Cache`] has stored. It can outlive the cache's loan of the model.
pub struct Answers<O> {
    by_word: FxHashMap<Box<[Symbol]>, O>,
    free_bytes: usize,
}

impl<O> Answers<O> {
    /// An empty store that takes no more answers once they fill about `bytes`.
    pub fn within(bytes: usize) -> Self {
        Self { by_word: FxHashMap::default(), free_bytes: bytes }
    }

    fn store(&mut self, word: &[Symbol], output: O) {
        // A table just after it has grown is half empty, and an allocation has a header.
        let entry = 2 * size_of::<(Box<[Symbol]>, O)>() + 16 + size_of_val(word);
        if let Some(left) = self.free_bytes.checked_sub(entry) {
            self.free_bytes = left;
            self.by_word.insert(word.into(), output);
        }
    }
}

impl<'m, O> Cache<'m, O> {
    /// A cache in front of `model`, with no limit on its memory.
    pub fn new(model: &'m mut dyn BlackBox<Output = O>) -> Self {
        Self::resume(model, Answers::within(usize::MAX))
    }

    /// A cache that begins with the `answers` of an earlier one for the same model.
    pub fn resume(model: &'m mut dyn BlackBox<Output = O>, answers: Answers<O>) -> Self {
        Self { model, answers, queries: 0, symbols: 0, stores_prefixes: false }
    }

    /// Stores no more answers once they take about `bytes`.
    #[must_use]
    pub fn memory(mut self, bytes: usize) -> Self {
        self.answers.free_bytes = bytes;
        self
    }

    /// Treats each prefix as a word, for a model that would run each anew.
    #[must_use]
    pub fn with_prefixes(self) -> Self {
        Self { stores_prefixes: true, ..self }
    }

    /// Gives the model back, and keeps what it said.
    pub fn into_answers(self) -> Answers<O> {
        self.answers
    }

    /// How many words [`answer`](BlackBox::answer) passed on to the model.
    pub fn queries(&self) -> u64 {
        self.queries
    }

    /// The total length of those words.
    pub fn symbols(&self) -> u64 {
        self.symbols
    }
}

/// A model without its own way to answer prefixes.
struct WordByWord<'m, O>(&'m mut dyn BlackBox<Output = O>);

impl<O> BlackBox for WordByWord<'_, O> {
    type Output = O;

    fn answer(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        self.0.answer(words)
    }
}

impl<O: Clone> BlackBox for Cache<'_, O> {
    type Output = O;

    fn answer(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        let mut unknown = Words::new();
        let mut positions = FxHashMap::default();
        let mut look_up = |word| match self.answers.by_word.get(word) {
            Some(known) => Ok(known.clone()),
            None => Err(*positions.entry(word).or_insert_with(|| {
                unknown.push(word);
                unknown.len() - 1
            })),
        };
        let found: Vec<Result<O, usize>> = words.iter().map(&mut look_up).collect();
        let fresh = if unknown.is_empty() { Vec::new() } else { self.model.answer(&unknown)? };
        ModelError::check_answers(fresh.len(), unknown.len())?;
        self.queries += unknown.len() as u64;
        self.symbols += unknown.symbols().len() as u64;
        unknown
            .iter()
            .zip(&fresh)
            .for_each(|(word, output)| self.answers.store(word, output.clone()));
        Ok(found.into_iter().map(|known| known.unwrap_or_else(|at| fresh[at].clone())).collect())
    }

    /// Prefixes come in bulk and rarely come back, so by default they are not stored.
    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        if self.stores_prefixes {
            return WordByWord(self).answer_prefixes(words);
        }
        self.model.answer_prefixes(words)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.model.set_deadline(deadline);
    }

    fn white_box(&mut self) -> Option<&mut dyn WhiteBox<Output = O>> {
        self.model.white_box()
    }
}

//! Symbols, words and flat batches of words.

use std::borrow::Cow;
use std::ops::Index;

/// A symbol: its position in an [`Alphabet`](crate::Alphabet).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Symbol(pub u32);

impl Symbol {
    /// The symbol at position `index`.
    #[inline]
    pub const fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// The symbol's position, for indexing tables.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The symbols of an alphabet of `count`, in order.
    pub fn all(count: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..count).map(Self::new)
    }
}

/// A sequence of symbols.
pub type Word = Vec<Symbol>;

/// A batch of words in one allocation.
///
/// ```
/// use autex_automata::{Symbol, Words};
///
/// let mut words = Words::new();
/// words.push(&[]);
/// words.push_joined(&[&[Symbol(0)], &[Symbol(1)]]);
/// assert_eq!(&words[1], [Symbol(0), Symbol(1)]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Words {
    symbols: Vec<Symbol>,
    ends: Vec<usize>,
}

impl Words {
    /// An empty batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// The words of `symbols` that end before each of `ends`, which ascend to their number.
    #[cfg(feature = "traces")]
    pub(crate) fn from_parts(symbols: Vec<Symbol>, ends: Vec<usize>) -> Self {
        Self { symbols, ends }
    }

    /// The number of words.
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether the batch has no word.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The symbols of all words, end to end.
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// Adds a word.
    #[inline]
    pub fn push(&mut self, word: &[Symbol]) {
        self.push_joined(&[word]);
    }

    /// Adds the one word that is `parts` end to end.
    #[inline]
    pub fn push_joined(&mut self, parts: &[&[Symbol]]) {
        for part in parts {
            self.symbols.extend_from_slice(part);
        }
        self.ends.push(self.symbols.len());
    }

    /// Removes all words and keeps the allocation.
    pub fn clear(&mut self) {
        self.symbols.clear();
        self.ends.clear();
    }

    /// The words, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[Symbol]> + ExactSizeIterator + Clone {
        (0..self.len()).map(|index| &self[index])
    }

    /// The last `length` symbols of each word.
    pub fn endings(&self, length: usize) -> Cow<'_, Self> {
        if self.iter().all(|word| word.len() <= length) {
            return Cow::Borrowed(self);
        }
        Cow::Owned(self.iter().map(|word| &word[word.len().saturating_sub(length)..]).collect())
    }
}

impl Index<usize> for Words {
    type Output = [Symbol];

    #[inline]
    fn index(&self, index: usize) -> &[Symbol] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.symbols[start..self.ends[index]]
    }
}

impl<W: AsRef<[Symbol]>> Extend<W> for Words {
    fn extend<I: IntoIterator<Item = W>>(&mut self, words: I) {
        for word in words {
            self.push(word.as_ref());
        }
    }
}

impl<W: AsRef<[Symbol]>> FromIterator<W> for Words {
    fn from_iter<I: IntoIterator<Item = W>>(words: I) -> Self {
        let mut batch = Self::new();
        batch.extend(words);
        batch
    }
}

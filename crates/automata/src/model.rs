//! The two views of a model: a black box answers words, and a white box also shows its states.

use crate::{Deadline, Symbol, Words};

/// Why a model gave no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The [`Deadline`] passed.
    #[error("the time limit was reached")]
    TimeLimit,
    /// The model's [`Meter`](crate::Meter) does not allow so many more words.
    #[error("the limit of `max_queries` was reached")]
    Budget,
    /// The [`Deadline`] was interrupted.
    #[error("interrupted")]
    Interrupted,
    /// The model's states were asked for, and it is no [`WhiteBox`].
    #[error("this method reads the model's hidden states, and the model is a black box")]
    BlackBox,
    /// A word has a symbol that the model lacks.
    #[error("symbol number {symbol} is outside an alphabet of {count}")]
    UnknownSymbol {
        /// The symbol's number.
        symbol: usize,
        /// The size of the model's alphabet.
        count: usize,
    },
    /// A word is longer than the model can read.
    #[error("the model reads at most {limit} symbols, but a word has {length}")]
    TooLong {
        /// The length of the word.
        length: usize,
        /// The length of the longest word that the model can read.
        limit: usize,
    },
    /// The model did not give one answer to each word.
    #[error("the model gave {given} answers to {asked} words")]
    AnswerCount {
        /// How many answers it gave.
        given: usize,
        /// How many words it was asked.
        asked: usize,
    },
    /// The model's task does not allow what was asked of it, as a regressor has no classes.
    #[error("{0}")]
    WrongTask(String),
    /// What the model was given has the wrong shape, such as a state that is not its own.
    #[error("{0}")]
    BadInput(String),
    /// An output of the model cannot be used, such as one that is not finite.
    #[error("{0}")]
    BadOutput(String),
    /// The model's own code failed: its program, its function or its runtime.
    #[error("{0}")]
    Failed(String),
}

impl ModelError {
    /// Whether the time or the queries were spent, which is no fault of the model.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::TimeLimit | Self::Budget)
    }

    /// Fails if one of `symbols` lies outside an alphabet of `count`.
    pub fn check_symbols(symbols: &[Symbol], count: usize) -> Result<(), Self> {
        match symbols.iter().map(|symbol| symbol.0).max() {
            Some(last) if last as usize >= count => {
                Err(Self::UnknownSymbol { symbol: last as usize, count })
            }
            _ => Ok(()),
        }
    }

    /// Fails unless a model has `given` one answer to each of the words `asked`.
    pub fn check_answers(given: usize, asked: usize) -> Result<(), Self> {
        if given == asked {
            return Ok(());
        }
        Err(Self::AnswerCount { given, asked })
    }
}

/// A model that answers batches of words. A word's answer must not depend on its batch.
///
/// A closure over one word is a black box, and so is every automaton.
///
/// ```
/// use autex_automata::{BlackBox, Symbol};
///
/// let mut even = |word: &[Symbol]| word.len() % 2 == 0;
/// assert_eq!(even.answer_one(&[Symbol(0)]), Ok(false));
/// ```
pub trait BlackBox {
    /// `bool` for an acceptor, [`Class`](crate::Class) for a classifier, `f64` for a regressor.
    type Output;

    /// One output for each word, in order.
    fn answer(&mut self, words: &Words) -> Result<Vec<Self::Output>, ModelError>;

    /// The output for one word.
    fn answer_one(&mut self, word: &[Symbol]) -> Result<Self::Output, ModelError> {
        let mut outputs = self.answer(&Words::from_iter([word]))?;
        outputs.pop().ok_or(ModelError::AnswerCount { given: 0, asked: 1 })
    }

    /// One output for each non-empty prefix of each word, so that they line up with
    /// [`Words::symbols`]. A recurrent model gives these at the price of the words alone.
    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<Self::Output>, ModelError> {
        const SYMBOLS_PER_BATCH: usize = 1 << 20;
        let mut outputs = Vec::with_capacity(words.symbols().len());
        let mut prefixes = Words::new();
        for prefix in words.iter().flat_map(|word| (1..=word.len()).map(|end| &word[..end])) {
            if prefixes.symbols().len() >= SYMBOLS_PER_BATCH {
                outputs.append(&mut self.answer(&prefixes)?);
                prefixes.clear();
            }
            prefixes.push(prefix);
        }
        outputs.append(&mut self.answer(&prefixes)?);
        Ok(outputs)
    }

    /// Tells a model whose batches can be slow when to give one up.
    fn set_deadline(&mut self, _deadline: &Deadline) {}

    /// The same model with its states in view, if it has any to show.
    fn white_box(&mut self) -> Option<&mut dyn WhiteBox<Output = Self::Output>> {
        None
    }
}

/// A model that reads a word symbol by symbol, through states that are vectors.
///
/// A batch of states is their vectors end to end, each as long as the start state.
pub trait WhiteBox: BlackBox {
    /// The state before the first symbol.
    fn start(&self) -> &[f32];

    /// Replaces each of `states` with the state that its symbol leads to.
    fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError>;

    /// For each of `states`, the output for a word that ends there.
    fn outputs(&mut self, states: &[f32]) -> Result<Vec<Self::Output>, ModelError>;

    /// Whether a state only stands for the true one, as a transformer's does. Such states can be
    /// copied and their distances measured, but none may be changed, and no value is a unit.
    fn is_opaque(&self) -> bool {
        false
    }
}

impl<O, F: FnMut(&[Symbol]) -> O> BlackBox for F {
    type Output = O;

    fn answer(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        Ok(words.iter().map(self).collect())
    }
}

//! What a checkpoint cannot say.

use std::collections::BTreeMap;
use std::path::Path;

use autex_automata::formats::files::FileError;
use autex_automata::{Alphabet, Deadline};
use autex_checkpoints::Conventions;

use crate::vocabulary::{self, Listing};
use crate::{Check, OpenError, Side, Task, Vectors};

/// What a checkpoint cannot say, and the means for running it. The default leaves all to the file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelOptions {
    /// The symbols in input order. Without it, the file's own, and else `0`, `1`, ….
    pub alphabet: Option<Alphabet>,
    /// The only symbols to work on, of a larger vocabulary. Each may be several tokens. A language
    /// model's probabilities are then among them and the end.
    pub symbols: Option<Alphabet>,
    /// What stands before every word.
    pub prompt: Option<String>,
    /// Whether that came from a [vocabulary](Self::read_vocabulary).
    pub(crate) listing: Listing,
    /// The numbers that each symbol stands for. They give the alphabet too.
    pub inputs: Option<Vectors>,
    /// The length to which each word is padded, with the padding input or else input 0. Without
    /// it, the length that the file declares, if any.
    pub pad_to: Option<usize>,
    /// Where the padding goes. It has no default.
    pub pad_side: Option<Side>,
    /// The model sees so many of a word's last symbols. A language model judges no symbol before
    /// its first full window.
    pub window: Option<usize>,
    /// A language model accepts a word if each symbol is among so many of its likeliest.
    pub top_k: Option<usize>,
    /// Which of several heads to read.
    pub head: Option<String>,
    /// What the outputs mean. Without it, the file's own word, and else their number decides.
    pub task: Option<Task>,
    /// The symbol that is put before every word. It is no part of the model's alphabet.
    pub start_symbol: Option<String>,
    /// The symbol that is put after every word, or that a language model predicts there.
    pub end_symbol: Option<String>,
    /// The class that accepts. Without it, class 1 of two.
    pub accepting_class: Option<u32>,
    /// A single output accepts above this; a language model, if each symbol is likelier than this.
    pub threshold: Option<f64>,
    /// Answers to the [questions](crate::Unsettled) that the file leaves open: `activation` = `relu`,
    /// for one.
    pub conventions: BTreeMap<String, String>,
    /// Whether each question that nothing else answers gets its usual answer, if it has one.
    pub assumes_usual: bool,
    /// Words with the outputs that the model must give. They answer the open questions, and the
    /// model is refused if no reading gives them.
    pub check: Option<Check>,
    /// Whether only [`Model::outputs`](crate::Model::outputs) is wanted, so that nobody need say
    /// what the outputs mean.
    pub outputs_only: bool,
    /// The most threads to use. Without it, one for each core.
    pub threads: Option<usize>,
    /// A cap in bytes on all caches, of which that of states takes a quarter at most.
    pub memory: Option<usize>,
    /// The most words that may ever reach the model, the checks at the start included. It is at
    /// least [`FEWEST_QUERIES`](Self::FEWEST_QUERIES).
    pub max_queries: Option<u64>,
    /// When to give up.
    pub deadline: Deadline,
}

impl ModelOptions {
    /// Fewer queries than this would not last for the checks, a search and its measuring.
    pub const FEWEST_QUERIES: u64 = 20;

    pub(crate) fn check_budget(&self) -> Result<(), OpenError> {
        let least = Self::FEWEST_QUERIES;
        match self.max_queries.filter(|&most| most < least) {
            Some(most) => {
                Err(OpenError::Feeding(format!("`max_queries` is {most}; give {least} or more")))
            }
            None => Ok(()),
        }
    }

    /// Takes the alphabet from a [vocabulary](crate::parse_vocabulary) file. If that gives each
    /// symbol's index, it may have more or fewer of them than the network has inputs.
    pub fn read_vocabulary(&mut self, path: &Path) -> Result<(), FileError> {
        let (alphabet, listing) = vocabulary::read(path)?;
        self.alphabet = Some(alphabet);
        self.listing = listing;
        Ok(())
    }

    /// Whether the user has said that words are padded.
    pub(crate) fn says_padded(&self, conventions: &Conventions) -> bool {
        self.pad_to.is_some() || conventions.given("pad-side").is_some()
    }

    /// Takes the user's word: `usual`, or an answer such as `pooling=mean`.
    ///
    /// ```
    /// let mut options = autex_models::ModelOptions::default();
    /// options.assume("pooling=mean".parse()?);
    /// options.assume("usual".parse()?);
    /// assert!(options.assumes_usual && options.conventions["pooling"] == "mean");
    /// # Ok::<(), autex_models::BadAnswer>(())
    /// ```
    pub fn assume(&mut self, answer: Answer) {
        match answer {
            Answer::Usual => self.assumes_usual = true,
            Answer::Named(name, value) => drop(self.conventions.insert(name, value)),
        }
    }
}

/// The user's word on what a file leaves open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The usual answer to each question that nothing else answers.
    Usual,
    /// The name of a question, and its answer.
    Named(String, String),
}

/// A text that is no [`Answer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected usual, or NAME=VALUE such as pooling=mean")]
pub struct BadAnswer;

impl std::str::FromStr for Answer {
    type Err = BadAnswer;

    fn from_str(text: &str) -> Result<Self, BadAnswer> {
        match text.split_once('=') {
            Some((name, value)) => Ok(Self::Named(name.trim().into(), value.trim().into())),
            None if text.trim().eq_ignore_ascii_case("usual") => Ok(Self::Usual),
            None => Err(BadAnswer),
        }
    }
}

//! Why there is no model.

use std::path::PathBuf;

use autex_automata::formats::FormatError;
use autex_automata::{AlphabetError, ModelError, UnknownTask};
use autex_checkpoints::LoadError;
use autex_neural::weights::WeightsError;

use crate::{Task, Unsettled};

/// Why there is no model. A message says what was found; the way out depends on how the options
/// are given, so the caller adds it by the [kind](Self::kind).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum OpenError {
    /// One of the other faults, with the file that has it.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    InFile { path: PathBuf, cause: Box<OpenError>, export: Option<&'static str> },
    /// The checkpoint holds no network that can be run.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The weights do not fit together.
    #[error(transparent)]
    Weights(#[from] WeightsError),
    /// The symbols make no alphabet.
    #[error(transparent)]
    Alphabet(#[from] AlphabetError),
    /// The model failed on the first words that it was asked.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// An entry of the file's metadata cannot be read.
    #[error("the {key} in its metadata: {cause}")]
    #[non_exhaustive]
    Metadata { key: &'static str, cause: FormatError },
    /// Neither the model nor the options have an alphabet.
    #[error("this model cannot say which symbols it reads")]
    NoAlphabet,
    /// The alphabet has another size than the model's input.
    #[error(
        "the network reads {inputs} symbols, but the alphabet {}names {named}",
        if *is_from_file { "in its metadata " } else { "" }
    )]
    #[non_exhaustive]
    AlphabetSize {
        inputs: usize,
        named: usize,
        is_from_file: bool,
        /// Exactly one input has no name, and may be padding.
        lacks_one: bool,
        /// The network has no embedding, so its inputs may be real-valued.
        is_one_hot: bool,
    },
    /// The start or the end symbol has no input.
    #[error(
        "the start or end symbol {marker:?} is none of the network's {inputs} symbols ({alphabet})"
    )]
    #[non_exhaustive]
    UnknownMarker { marker: String, inputs: usize, alphabet: String },
    /// A pretrained model has too many tokens for a search.
    #[error(
        "the model has {tokens} tokens; name the few to ask about in `symbols`, such as good,bad,not"
    )]
    #[non_exhaustive]
    NoSelection { tokens: usize },
    /// No input is left for the symbols of words.
    #[error("the alphabet has no symbol but start, end or padding")]
    NoSymbols,
    /// A name is no [`Task`].
    #[error(transparent)]
    UnknownTask(#[from] UnknownTask),
    /// The task needs another number of outputs.
    #[error("the model gives {outputs} output{}, which no {task} does", if *outputs == 1 { "" } else { "s" })]
    #[non_exhaustive]
    WrongOutputs { task: Task, outputs: usize },
    /// An acceptor has more than two classes, and none is named to accept.
    #[error("the model has {outputs} outputs, and none is named as the one that accepts")]
    #[non_exhaustive]
    NoAcceptingClass { outputs: usize },
    /// The accepting class is none of the model's.
    #[error("there is no class {class}; the model's classes are 0 to {}", classes - 1)]
    #[non_exhaustive]
    UnknownClass { class: u32, classes: usize },
    /// An accepting class was given for a task without classes.
    #[error("a {0} has no accepting class")]
    NoClasses(Task),
    /// A threshold was given for a model whose highest output decides.
    #[error(
        "a threshold is for one output or a language model, and here the highest of {outputs} \
         outputs decides"
    )]
    #[non_exhaustive]
    NeedlessThreshold { outputs: usize },
    /// A convention was given that the model does not leave open.
    #[error(
        "this model does not leave {name} open; it leaves open: {}",
        if open.is_empty() { "nothing".into() } else { open.join(", ") }
    )]
    #[non_exhaustive]
    NotOpen { name: String, open: Vec<String> },
    /// The options on padding, the window or the likeliest symbols do not fit the model.
    #[error("{0}")]
    Feeding(String),
    /// Words are padded, and nothing says to which length.
    #[error("words are padded, but nothing says to which length; give `pad_to`")]
    NoPaddedLength,
    /// The model is random.
    #[error(
        "the model gave the word {word:?} two answers, {:?} and {:?}; switch off its dropout and \
         its sampling, and let no answer for a prefix depend on later symbols", answers[0], answers[1]
    )]
    #[non_exhaustive]
    TwoAnswers { word: String, answers: [Vec<f32>; 2] },
    /// Questions about the model are open, which only its user can answer.
    #[error(transparent)]
    Unsettled(#[from] Unsettled),
    /// A word of the [`Check`](crate::Check) is none over the model's alphabet.
    #[error("{place}: {cause}")]
    #[non_exhaustive]
    BadExample { place: String, cause: AlphabetError },
    /// No reading of the model gives the outputs of its [`Check`](crate::Check).
    #[error(
        "for the word {word:?} the model gives {found:?}, but {place} has {expected:?}{}",
        match other_readings {
            0 => String::new(),
            count => format!(". None of {count} other readings of the file agrees either"),
        }
    )]
    #[non_exhaustive]
    Mismatch {
        word: String,
        place: String,
        found: Vec<f32>,
        expected: Vec<f32>,
        other_readings: usize,
    },
}

impl OpenError {
    /// Where the file's layers are beyond autex, a paragraph with the code that exports them to ONNX.
    pub fn how_to_export(&self) -> Option<String> {
        let Self::InFile { cause, export: Some(code), .. } = self else { return None };
        let helps = match &**cause {
            Self::Load(LoadError::Unsupported(fault)) => fault.contains("ONNX"),
            Self::Load(LoadError::Misplaced { .. } | LoadError::WideHead(_)) => true,
            cause => matches!(cause, Self::Mismatch { other_readings: 1.., .. }),
        };
        let code = code.replace('\n', "\n    ");
        helps.then(|| {
            format!("To export it, load your model as your own code does, and run:\n\n    {code}")
        })
    }

    /// The fault itself, without the name of its file.
    pub fn kind(&self) -> &Self {
        match self {
            Self::InFile { cause, .. } => cause.kind(),
            _ => self,
        }
    }
}

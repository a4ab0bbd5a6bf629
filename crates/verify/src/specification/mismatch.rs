//! Why a specification cannot judge a model.

use autex_automata::spa::SpaError;
use autex_automata::{AutomatonError, TableError};

/// Why a specification cannot judge a model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says it")]
pub enum Mismatch {
    #[error(
        "the specification reads {symbol:?}, but the network's alphabet is {alphabet}; name its \
         symbols with `alphabet`"
    )]
    UnknownSymbol { symbol: String, alphabet: String },
    #[error(
        "the network reads {network}, but the one that is its specification reads {reference}; name \
         the symbols of both alike with `alphabet`"
    )]
    OtherSymbols { network: String, reference: String },
    #[error(
        "the network has {network} classes, but the one that is its specification has {reference}; \
         compare one class of each with `accepting_class`"
    )]
    OtherClasses { network: usize, reference: usize },
    #[error("a specification gives verdicts or classes, and this {0} does not")]
    Kind(&'static str),
    #[error(
        "the network has {0} classes, but the specification only accepts or rejects; give a Moore \
         or Mealy machine, or the accepting class"
    )]
    VerdictsForClasses(usize),
    #[error("the specification lacks an edge or an output; complete it")]
    IncompleteMoore,
    #[error(
        "the network has {classes} classes, but the specification's outputs are {}; number them as \
         the network does, from 0",
        .outputs.join(", ")
    )]
    MooreOutputs { classes: usize, outputs: Vec<String> },
    #[error(
        "the counter automaton lacks one of the network's symbols, or has a class beyond its {0}; \
         complete it, and number the classes as the network does, from 0"
    )]
    CounterOutputs(usize),
    #[error(
        "only an acceptor has false accepts and false rejects; give the accepting class, and a DFA \
         or a regular expression"
    )]
    OnlyForClasses,
    #[error("the words that count must be those of a DFA")]
    WithinIsNoDfa,
    #[error(
        "no word over the network's alphabet, which is {alphabet}, lies within the pattern, but \
         for the empty one"
    )]
    NothingWithin { alphabet: String },
    /// The specification cannot be carried over to the model's alphabet.
    #[error(transparent)]
    Automaton(#[from] AutomatonError),
    /// Its system of procedures is too large to unfold.
    #[error(transparent)]
    System(#[from] SpaError),
    /// Its product with the words that count is too large.
    #[error(transparent)]
    Table(#[from] TableError),
}

//! The kinds of machine. Each says in a file of its own how it runs, and how it is stored and shown.

mod counter;
mod finite;
mod pdfa;
mod scorecard;
mod spa;
#[cfg(feature = "weighted")]
mod wfa;

use super::{Automaton, AutomatonError, FileFormat, Output};
#[cfg(feature = "weighted")]
use crate::Wfa;
use crate::code::Program;
use crate::code::machines::Answer;
use crate::counter::CounterAutomaton;
use crate::formats::FormatError;
use crate::formats::dot::Graph;
#[cfg(feature = "picture")]
use crate::picture::diagram::{Diagram, Panel};
use crate::scorecard::Scorecard;
use crate::spa::Spa;
use crate::{Alphabet, Dfa, NamedMealy, NamedMoore, Pdfa, Symbol};

/// The kinds of automaton. Later releases may add more.
// Within the workspace, a wildcard arm either falls back on what the kind's `Behaviour` says, or
// follows a list of every kind, under Clippy's `wildcard_enum_match_arm`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Machine {
    /// Accepts or rejects a word.
    Dfa(Dfa),
    /// Puts a word in a class.
    Moore(NamedMoore),
    /// Gives an output for each symbol. That of a word is its last symbol's.
    Mealy(NamedMealy),
    /// Gives a word a number.
    #[cfg(feature = "weighted")]
    Wfa(Wfa),
    /// Gives a word its probability.
    Pdfa(Pdfa),
    /// Accepts or rejects a word that nests.
    Spa(Spa),
    /// Accepts or rejects a word, or puts it in a class, by counting.
    Counter(CounterAutomaton),
    /// Accepts or rejects a word, or puts it in a class, by adding up points.
    Scorecard(Scorecard),
}

/// Every kind, for the readers of files.
pub(super) const KINDS: &[&Kind] = &[
    &finite::DFA,
    &finite::MOORE,
    &finite::MEALY,
    #[cfg(feature = "weighted")]
    &wfa::KIND,
    &pdfa::KIND,
    &spa::KIND,
    &counter::KIND,
    &scorecard::KIND,
];

impl Machine {
    /// The short name of its kind, such as `dfa`.
    pub fn kind(&self) -> &'static str {
        self.behaviour().kind().name
    }

    #[inline]
    pub(crate) fn behaviour(&self) -> &dyn Behaviour {
        match self {
            Self::Dfa(dfa) => dfa,
            Self::Moore(moore) => moore,
            Self::Mealy(mealy) => mealy,
            #[cfg(feature = "weighted")]
            Self::Wfa(wfa) => wfa,
            Self::Pdfa(pdfa) => pdfa,
            Self::Spa(spa) => spa,
            Self::Counter(counter) => counter,
            Self::Scorecard(card) => card,
        }
    }
}

pub(super) type Read = Result<Automaton, FormatError>;

/// What holds for all machines of a kind.
pub(crate) struct Kind {
    /// Its name in flags and in DOT.
    pub(super) name: &'static str,
    /// Its name in a sentence.
    pub(super) noun: &'static str,
    /// What its size counts.
    pub(super) unit: &'static str,
    /// The formats that hold it, beside JSON, pictures and code.
    pub(super) formats: &'static [FileFormat],
    /// The value of the key `format` in its JSON.
    pub(super) json: &'static str,
    pub(super) from_json: fn(&str) -> Read,
    pub(super) from_dot: Option<fn(&Graph<'_>) -> Read>,
}

/// What an [`Automaton`] asks of its machine. No method has a default, so a new kind decides on each.
pub(crate) trait Behaviour {
    fn kind(&self) -> &'static Kind;

    /// The size of its alphabet.
    fn symbols(&self) -> usize;

    /// Its size, in the kind's unit.
    fn size(&self) -> usize;

    fn output_for(&self, word: &[Symbol]) -> Output;

    /// The output for a word with a symbol that the alphabet lacks.
    fn undefined(&self) -> Output;

    /// Named facts for a person to read.
    fn facts(&self, alphabet: &Alphabet) -> Vec<(&'static str, String)>;

    /// The lines that show it in full, if it has no states to draw.
    fn listing(&self, alphabet: &Alphabet) -> Option<String>;

    /// All that it does on `symbol`, as numbers. Symbols with equal columns form a class.
    fn column(&self, symbol: Symbol) -> Vec<u64>;

    /// The machine that reads each symbol as this one reads its entry in `meanings`.
    fn with_meanings(&self, meanings: &[Symbol]) -> Result<Machine, AutomatonError>;

    /// The Moore machine that gives the same outputs, if its kind always has one.
    fn as_moore(&self) -> Option<NamedMoore>;

    /// Its text in JSON, or in one of its kind's `formats` other than AT&T's and a regular expression.
    fn to_text(&self, format: FileFormat, alphabet: &Alphabet) -> Result<String, FormatError>;

    /// The tables and the function that run it as code.
    fn program(&self) -> (Program, Answer);

    /// What a picture shows of its states.
    #[cfg(feature = "picture")]
    fn panels(&self, diagram: &mut Diagram, alphabet: &Alphabet) -> Vec<Panel>;
}

/// The automaton that was `read`, whose machine becomes the given `variant`.
pub(super) fn wrap<M>(read: Result<(Alphabet, M), FormatError>, variant: fn(M) -> Machine) -> Read {
    read.map(|(alphabet, machine)| Automaton { alphabet, machine: variant(machine) })
}

/// The column of a symbol that is in a class of its own.
fn column_of_its_own(symbol: Symbol) -> Vec<u64> {
    vec![u64::MAX, symbol.0.into()]
}

/// Gives a kind of machine its `save`, where `$wrap` makes a [`Machine`] of it.
macro_rules! savable {
    ($kind:ty, $wrap:expr) => {
        impl $kind {
            /// Writes the machine over the symbols of `alphabet`, as
            /// [`Automaton::save`](crate::Automaton::save) does.
            ///
            /// # Errors
            /// If the alphabet has another size, or the file cannot be written in that format.
            pub fn save(
                &self,
                alphabet: &Alphabet,
                path: impl AsRef<std::path::Path>,
            ) -> Result<(), crate::formats::files::FileError> {
                let fault = |error| crate::formats::files::FileError::new(path.as_ref(), error);
                let automaton = crate::Automaton::new(alphabet.clone(), $wrap(self.clone()));
                automaton.map_err(fault)?.save(path)
            }
        }
    };
}
use savable;

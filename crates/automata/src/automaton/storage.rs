//! Automata in files.

use std::path::{Path, PathBuf};

use super::{Automaton, Machine};
#[cfg(feature = "weighted")]
use crate::Wfa;
use crate::code::Language;
use crate::counter::CounterAutomaton;
use crate::formats::dot::Graph;
use crate::formats::files::{FileError, read_text, write_atomically};
use crate::formats::{FormatError, att, json};
use crate::scorecard::Scorecard;
use crate::spa::Spa;
use crate::{Alphabet, Dfa, Mealy, Moore, NamedMealy, NamedMoore, Pdfa};

#[cfg(not(feature = "weighted"))]
const NOT_WEIGHTED: &str =
    "it can only be a WFA, which needs the feature \"weighted\" of autex-automata";

/// What the header of exported code says where nothing is known of the automaton.
const NO_ORIGIN: &str = "Where it came from and how faithful it is were not recorded.";

/// The formats in which an automaton is saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileFormat {
    /// DOT, as AALpy and AutomataLib read it.
    Dot,
    /// JSON.
    Json,
    /// A grammar in EBNF, for an SPA or a DFA. It cannot be read back.
    Ebnf,
    /// A [picture](Automaton::to_svg). It cannot be read back.
    #[cfg(feature = "picture")]
    Svg,
    /// [Code with no dependency](Automaton::to_code). It cannot be read back.
    Code(Language),
    /// AT&T's text, as OpenFst reads it, for a DFA, a Mealy machine or a probabilistic automaton. Its
    /// table of symbols is saved beside it, with the extension `.syms`.
    Att,
    /// [PRISM's language](Pdfa::to_prism), for a probabilistic automaton. It cannot be read back.
    Prism,
    /// A regular expression, for a DFA. It is read back over an alphabet.
    Regex,
}

impl FileFormat {
    /// The extensions of files, each with its format.
    pub const EXTENSIONS: &[(&str, Self)] = &[
        ("dot", Self::Dot),
        ("gv", Self::Dot),
        ("json", Self::Json),
        ("ebnf", Self::Ebnf),
        #[cfg(feature = "picture")]
        ("svg", Self::Svg),
        ("c", Self::Code(Language::C)),
        ("py", Self::Code(Language::Python)),
        ("att", Self::Att),
        ("prism", Self::Prism),
        ("regex", Self::Regex),
    ];

    /// Whether it can hold an automaton of the [`kind`](Automaton::kind).
    pub fn holds(self, kind: &str) -> bool {
        match self {
            Self::Dot => kind != "scorecard",
            Self::Ebnf => matches!(kind, "dfa" | "spa"),
            Self::Att => matches!(kind, "dfa" | "mealy" | "pdfa"),
            Self::Prism => kind == "pdfa",
            Self::Regex => kind == "dfa",
            _ => true,
        }
    }

    /// The format that the extension of `path` names.
    pub fn of(path: &Path) -> Result<Self, FileError> {
        let extension = path.extension().unwrap_or_default();
        let known = Self::EXTENSIONS.iter().find(|(name, _)| extension.eq_ignore_ascii_case(name));
        known.map(|&(_, format)| format).ok_or_else(|| {
            let names: Vec<&str> = Self::EXTENSIONS.iter().map(|&(name, _)| name).collect();
            let cause = format!("the extension names no format; use .{}", names.join(", ."));
            FileError::new(path, cause)
        })
    }
}

impl Automaton {
    /// Reads a file in DOT or JSON, or in AT&T's text with any table of symbols beside it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let text = read_text(path)?;
        let read = match FileFormat::of(path) {
            Ok(FileFormat::Regex) => {
                Err(FormatError::new("a regular expression names no alphabet; give `alphabet`"))
            }
            format if format == Ok(FileFormat::Att) || att::is_att(&text) => {
                wrap(att::read(&text, att::table_beside(path)?.1.as_ref()), |machine| machine)
            }
            _ => Self::parse(&text),
        };
        read.map_err(|error| FileError::new(path, error))
    }

    /// Writes the file atomically, in the format that its extension names.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        self.save_with_origin(path, NO_ORIGIN)
    }

    /// As [`save`](Self::save). The header of [code](Self::to_code) has the sentences of `origin`.
    pub fn save_with_origin(&self, path: impl AsRef<Path>, origin: &str) -> Result<(), FileError> {
        let files = self.files(path.as_ref(), Some(origin))?;
        files.into_iter().try_for_each(|(path, text)| write_atomically(&path, text))
    }

    /// The files that saving at `path` would write, each with its text.
    pub fn files(
        &self,
        path: &Path,
        origin: Option<&str>,
    ) -> Result<Vec<(PathBuf, String)>, FileError> {
        let fault = |error| FileError::new(path, error);
        let mut files = Vec::new();
        let text = match FileFormat::of(path)? {
            FileFormat::Code(language) => self.to_code(language, origin.unwrap_or(NO_ORIGIN)),
            FileFormat::Att => {
                let (text, labels) = att::write(self).map_err(fault)?;
                let (beside, table) = att::table_beside(path)?;
                let table = table.unwrap_or_default().extended(&labels);
                files
                    .push((beside.clone(), table.map_err(|error| FileError::new(&beside, error))?));
                Ok(text)
            }
            format => self.to_text(format),
        };
        files.push((path.to_owned(), text.map_err(fault)?));
        Ok(files)
    }

    /// Reads DOT, JSON, or AT&T's text whose labels are names.
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        if text.trim_start().starts_with('{') {
            Self::from_json(text)
        } else if att::is_att(text) {
            wrap(att::read(text, None), |machine| machine)
        } else {
            Self::from_dot(text)
        }
    }

    /// The text of a file in `format`.
    pub fn to_text(&self, format: FileFormat) -> Result<String, FormatError> {
        let alphabet = &self.alphabet;
        match (&self.machine, format) {
            (Machine::Dfa(dfa), FileFormat::Dot) => Ok(dfa.to_dot(alphabet)),
            (Machine::Dfa(dfa), FileFormat::Json) => dfa.to_json(alphabet),
            (Machine::Moore(moore), FileFormat::Dot) => Ok(moore.to_dot(alphabet)),
            (Machine::Moore(moore), FileFormat::Json) => moore.to_json(alphabet),
            (Machine::Mealy(mealy), FileFormat::Dot) => Ok(mealy.to_dot(alphabet)),
            (Machine::Mealy(mealy), FileFormat::Json) => mealy.to_json(alphabet),
            #[cfg(feature = "weighted")]
            (Machine::Wfa(wfa), FileFormat::Dot) => Ok(wfa.to_dot(alphabet)),
            #[cfg(feature = "weighted")]
            (Machine::Wfa(wfa), FileFormat::Json) => wfa.to_json(alphabet),
            (Machine::Pdfa(pdfa), FileFormat::Dot) => Ok(pdfa.to_dot(alphabet)),
            (Machine::Pdfa(pdfa), FileFormat::Json) => pdfa.to_json(alphabet),
            (Machine::Counter(counter), FileFormat::Dot) => Ok(counter.to_dot(alphabet)),
            (Machine::Counter(counter), FileFormat::Json) => counter.to_json(alphabet),
            (Machine::Scorecard(card), FileFormat::Json) => card.to_json(alphabet),
            (Machine::Scorecard(_), FileFormat::Dot | FileFormat::Ebnf) => {
                Err(FormatError::new("a scorecard has no states and no grammar; save it as .json"))
            }
            (Machine::Spa(spa), FileFormat::Dot) => Ok(spa.to_dot(alphabet)),
            (Machine::Spa(spa), FileFormat::Json) => spa.to_json(alphabet),
            (Machine::Spa(spa), FileFormat::Ebnf) => Ok(spa.grammar(alphabet)),
            (Machine::Dfa(dfa), FileFormat::Ebnf) => Ok(Spa::from(dfa).grammar(alphabet)),
            #[cfg(feature = "picture")]
            (_, FileFormat::Svg) => Ok(self.to_svg()),
            (_, FileFormat::Code(language)) => self.to_code(language, NO_ORIGIN),
            (_, FileFormat::Att) => Ok(att::write(self)?.0),
            (Machine::Pdfa(pdfa), FileFormat::Prism) => Ok(pdfa.to_prism(alphabet)),
            (Machine::Dfa(_), FileFormat::Regex) => self.to_long_regex().ok_or_else(|| {
                FormatError::new("its regular expression would be far too long; save it as .ebnf")
            }),
            (_, FileFormat::Prism | FileFormat::Regex) => Err(FormatError::new(format!(
                ".prism is for a probabilistic automaton, and .regex for a DFA; save this {} as .json",
                self.noun()
            ))),
            (_, FileFormat::Ebnf) => Err(FormatError::new(format!(
                "a {} has no grammar; save it as .json or .dot",
                self.noun()
            ))),
        }
    }

    fn from_dot(text: &str) -> Result<Self, FormatError> {
        let graph = Graph::parse(text)?;
        match graph.kind {
            #[cfg(feature = "weighted")]
            Some("wfa") => wrap(Wfa::from_dot(&graph), Machine::Wfa),
            #[cfg(not(feature = "weighted"))]
            Some("wfa") => Err(FormatError::new(NOT_WEIGHTED)),
            Some("pdfa") => wrap(Pdfa::from_dot(&graph), Machine::Pdfa),
            Some("counter") => wrap(CounterAutomaton::from_dot(&graph), Machine::Counter),
            Some("spa") => wrap(Spa::from_dot(&graph), Machine::Spa),
            _ if NamedMealy::is_in(&graph) => wrap(NamedMealy::from_dot(&graph), Machine::Mealy),
            None | Some("dfa" | "moore") => match NamedMoore::is_in(&graph) {
                true => wrap(NamedMoore::from_dot(&graph), Machine::Moore),
                false => wrap(Dfa::from_dot(&graph), Machine::Dfa),
            },
            Some(kind) => Err(FormatError::new(format!(
                "a drawing of kind {kind:?} cannot be read back; save the automaton as .json"
            ))),
        }
    }

    fn from_json(text: &str) -> Result<Self, FormatError> {
        match json::format_of(text)?.as_deref() {
            Some(name) if name == Dfa::JSON.name => wrap(Dfa::from_json(text), Machine::Dfa),
            Some(name) if name == NamedMealy::JSON.name => {
                wrap(NamedMealy::from_json(text), Machine::Mealy)
            }
            Some(name) if name == NamedMoore::JSON.name => {
                wrap(NamedMoore::from_json(text), Machine::Moore)
            }
            #[cfg(feature = "weighted")]
            Some(name) if name == Wfa::JSON.name => wrap(Wfa::from_json(text), Machine::Wfa),
            Some(name) if name == Pdfa::JSON.name => wrap(Pdfa::from_json(text), Machine::Pdfa),
            Some(name) if name == CounterAutomaton::JSON.name => {
                wrap(CounterAutomaton::from_json(text), Machine::Counter)
            }
            Some(name) if name == Scorecard::JSON.name => {
                wrap(Scorecard::from_json(text), Machine::Scorecard)
            }
            Some(name) if name == Spa::JSON.name => wrap(Spa::from_json(text), Machine::Spa),
            #[cfg(not(feature = "weighted"))]
            Some("autex-wfa") | None => Err(FormatError::new(NOT_WEIGHTED)),
            Some(name) => Err(FormatError::new(format!("the format {name:?} holds no automaton"))),
            // Other tools write a WFA's three keys and no header.
            #[cfg(feature = "weighted")]
            None => wrap(Wfa::from_json(text), Machine::Wfa).map_err(|error| {
                FormatError::new(format!(
                    "the key \"format\" is missing, and it is no plain WFA: {error}"
                ))
            }),
        }
    }
}

/// Gives a kind of machine its `save`, where `$wrap` makes a [`Machine`] of it.
macro_rules! savable {
    ($kind:ty, $wrap:expr) => {
        impl $kind {
            /// Writes the machine over the symbols of `alphabet`, as [`Automaton::save`] does.
            ///
            /// # Errors
            /// If the alphabet has another size, or the file cannot be written in that format.
            pub fn save(
                &self,
                alphabet: &Alphabet,
                path: impl AsRef<Path>,
            ) -> Result<(), FileError> {
                let automaton = Automaton::new(alphabet.clone(), $wrap(self.clone()));
                automaton.map_err(|error| FileError::new(path.as_ref(), error))?.save(path)
            }
        }
    };
}

savable!(Dfa, Machine::Dfa);
savable!(Moore, |machine| Machine::Moore(NamedMoore::numbered(machine)));
savable!(NamedMoore, Machine::Moore);
savable!(Mealy, |machine| Machine::Mealy(NamedMealy::numbered(machine)));
savable!(NamedMealy, Machine::Mealy);
savable!(CounterAutomaton, Machine::Counter);
savable!(Pdfa, Machine::Pdfa);
savable!(Scorecard, Machine::Scorecard);
savable!(Spa, Machine::Spa);
#[cfg(feature = "weighted")]
savable!(Wfa, Machine::Wfa);

fn wrap<M>(
    read: Result<(Alphabet, M), FormatError>,
    kind: fn(M) -> Machine,
) -> Result<Automaton, FormatError> {
    read.map(|(alphabet, machine)| Automaton { alphabet, machine: kind(machine) })
}

//! Automata in files.

use std::path::{Path, PathBuf};

use super::Automaton;
use super::kinds::{KINDS, Kind, wrap};
use crate::code::Language;
use crate::formats::dot::Graph;
use crate::formats::files::{FileError, read_text, write_atomically};
use crate::formats::{FormatError, att, json};
use crate::{NamedMealy, NamedMoore};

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
    /// [PRISM's language](crate::Pdfa::to_prism), for a probabilistic automaton. It cannot be read back.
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
        let is_for_some =
            matches!(self, Self::Dot | Self::Ebnf | Self::Att | Self::Prism | Self::Regex);
        !is_for_some || kind_named(kind).is_some_and(|kind| kind.formats.contains(&self))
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
        let noun = self.noun();
        let refused = |cause: String| Err(FormatError::new(cause));
        match format {
            #[cfg(feature = "picture")]
            FileFormat::Svg => Ok(self.to_svg()),
            FileFormat::Code(language) => self.to_code(language, NO_ORIGIN),
            FileFormat::Att => Ok(att::write(self)?.0),
            FileFormat::Prism | FileFormat::Regex if !format.holds(self.kind()) => {
                refused(format!(
                    ".prism is for a probabilistic automaton, and .regex for a DFA; save this {noun} as .json"
                ))
            }
            FileFormat::Dot | FileFormat::Ebnf if !FileFormat::Dot.holds(self.kind()) => {
                refused(format!("a {noun} has no states and no grammar; save it as .json"))
            }
            FileFormat::Ebnf if !format.holds(self.kind()) => {
                refused(format!("a {noun} has no grammar; save it as .json or .dot"))
            }
            FileFormat::Regex => self.to_long_regex().ok_or_else(|| {
                FormatError::new("its regular expression would be far too long; save it as .ebnf")
            }),
            _ => self.machine.behaviour().to_text(format, &self.alphabet),
        }
    }

    fn from_dot(text: &str) -> Result<Self, FormatError> {
        let graph = Graph::parse(text)?;
        // Other tools name no kind, so the finite ones are told apart by their labels.
        let name = match graph.kind {
            None | Some("dfa" | "moore") if NamedMealy::is_in(&graph) => "mealy",
            None | Some("dfa" | "moore") if NamedMoore::is_in(&graph) => "moore",
            None | Some("dfa" | "moore") => "dfa",
            Some(name) => name,
        };
        match kind_named(name).and_then(|kind| kind.from_dot) {
            Some(read) => read(&graph),
            None if name == "wfa" => Err(FormatError::new(NOT_WEIGHTED)),
            None => Err(FormatError::new(format!(
                "a drawing of kind {name:?} cannot be read back; save the automaton as .json"
            ))),
        }
    }

    fn from_json(text: &str) -> Result<Self, FormatError> {
        let stated = json::format_of(text)?;
        // Other tools write a WFA's three keys and no header.
        let name = stated.as_deref().unwrap_or("autex-wfa");
        match KINDS.iter().find(|kind| kind.json == name) {
            Some(kind) if stated.is_some() => (kind.from_json)(text),
            Some(kind) => (kind.from_json)(text).map_err(|error| {
                FormatError::new(format!(
                    "the key \"format\" is missing, and it is no plain WFA: {error}"
                ))
            }),
            None if name == "autex-wfa" => Err(FormatError::new(NOT_WEIGHTED)),
            None => Err(FormatError::new(format!("the format {name:?} holds no automaton"))),
        }
    }
}

fn kind_named(name: &str) -> Option<&'static Kind> {
    KINDS.iter().copied().find(|kind| kind.name == name)
}

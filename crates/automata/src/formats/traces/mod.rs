//! Files of words that bring their own alphabet, and perhaps labels: a word a line, Abbadingo's
//! format, or an event log.

mod counted;
mod event_log;
mod names;
mod table;
mod times;

use std::borrow::Cow;
use std::path::Path;

use rustc_hash::FxHashMap;

use self::names::Names;
use super::FormatError;
use super::files::{FileError, read_text};
use crate::{Alphabet, Class, Symbol, Words};

/// Which labels a file is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Labelling {
    /// None. Text after a tab is passed over.
    Ignored,
    /// One for each word.
    Words,
    /// An output for each symbol, between spaces.
    Steps,
}

/// How to read a file of traces. By default, all of it is told from the file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TraceOptions {
    /// The symbols. Without it, they are those that occur, in ascending order.
    pub alphabet: Option<Alphabet>,
    /// The labels that it must have.
    pub labelling: Option<Labelling>,
    /// The heading of an event log's column that says to which trace a row belongs.
    pub case_column: Option<String>,
    /// The heading of its column of symbols.
    pub event_column: Option<String>,
}

/// The labels of some words, as positions in [`Traces::classes`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Labels {
    /// There are none.
    None,
    /// One for each word.
    Words(Vec<Class>),
    /// One for each symbol, in line with [`Words::symbols`].
    Steps(Vec<Class>),
}

/// Words, with whatever labels they have. Copies of a word are kept, and their labels may differ.
///
/// ```
/// use autex_automata::formats::{Labels, TraceOptions, Traces};
///
/// let traces = Traces::parse("coin push\tok tea\npush\tno\n", &TraceOptions::default())?;
/// assert_eq!(traces.alphabet().names(), ["coin", "push"]);
/// assert_eq!(traces.classes(), ["no", "ok", "tea"]);
/// assert_eq!(traces.labels(), &Labels::Steps(vec![1, 2, 0]));
/// # Ok::<(), autex_automata::formats::FormatError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Traces {
    alphabet: Alphabet,
    words: Words,
    labels: Labels,
    classes: Vec<String>,
    lines: Vec<usize>,
    notes: Vec<String>,
}

impl Traces {
    /// `words` over `alphabet`, whose `labels` are positions in `classes`.
    ///
    /// # Errors
    /// If a symbol or a label has no name, or there are too few or too many labels.
    pub fn new(
        alphabet: Alphabet,
        words: Words,
        labels: Labels,
        classes: Vec<String>,
    ) -> Result<Self, FormatError> {
        crate::ModelError::check_symbols(words.symbols(), alphabet.len())
            .map_err(FormatError::new)?;
        let (given, wanted, noun) = match &labels {
            Labels::None => (&[][..], 0, "word"),
            Labels::Words(given) => (&given[..], words.len(), "word"),
            Labels::Steps(given) => (&given[..], words.symbols().len(), "symbol"),
        };
        if given.len() != wanted {
            return Err(FormatError::new(format!("{} labels for {wanted} {noun}s", given.len())));
        }
        crate::moore::check_names(given, &classes, noun).map_err(FormatError::new)?;
        let lines = (1..=words.len()).collect();
        Ok(Self { alphabet, words, labels, classes, lines, notes: Vec::new() })
    }

    /// Traces from the names of their symbols and of their labels. With [`Labelling::Words`] each has
    /// one label. Symbols and classes are put in ascending order, by value if all are integers.
    ///
    /// # Errors
    /// If a trace has too few or too many labels, or a symbol that a given `alphabet` lacks.
    pub fn from_names<'n, W, L>(
        traces: impl IntoIterator<Item = (W, L)>,
        labelling: Labelling,
        alphabet: Option<&Alphabet>,
    ) -> Result<Self, FormatError>
    where
        W: IntoIterator<Item = &'n str>,
        L: IntoIterator<Item = &'n str>,
    {
        let mut builder = Builder::new(labelling, alphabet);
        for (number, (word, labels)) in (1..).zip(traces) {
            let pushed = builder.push(number, word, labels);
            pushed.map_err(|cause| FormatError::new(format!("trace {number}: {cause}")))?;
        }
        builder.finish()
    }

    /// Reads a file, as [`parse`](Self::parse) reads its text.
    pub fn load(path: impl AsRef<Path>, options: &TraceOptions) -> Result<Self, FileError> {
        let path = path.as_ref();
        Self::parse(&read_text(path)?, options).map_err(|error| FileError::new(path, error))
    }

    /// Reads traces in whichever of these formats they have.
    ///
    /// - **A word a line,** then perhaps a tab, a comma or a semicolon and its label, or an output
    ///   for each symbol. Symbols are characters, unless some word has a space.
    /// - **Abbadingo's,** with FlexFringe's `symbol/output`; or TAYSIR's, which has no labels.
    /// - **An event log** in CSV, with a column for the case and one for the event.
    pub fn parse(text: &str, options: &TraceOptions) -> Result<Self, FormatError> {
        let mut traces = if let Some(log) = event_log::Layout::find(text, options)? {
            log.read(options)?
        } else if let Some(traces) = counted::read(text, options)? {
            traces
        } else {
            table::read(text, options)?
        };
        if traces.words.is_empty() {
            return Err(FormatError::new("there is no word in it"));
        }
        traces.notes.extend(lookalikes(&traces.alphabet));
        Ok(traces)
    }

    /// The symbols.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The words, in the file's order.
    pub fn words(&self) -> &Words {
        &self.words
    }

    /// Their labels.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The text of each label.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The line on which each word begins, or without a file its number, from 1.
    pub fn lines(&self) -> &[usize] {
        &self.lines
    }

    /// What the reader should know of how the file was read.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Whether each class accepts, if all are [verdicts](Self::verdict). Beside 0, −1 is none.
    pub fn verdicts(&self) -> Option<Vec<bool>> {
        let has = |value: f64| self.classes.iter().any(|name| name.parse() == Ok(value));
        let verdicts = self.classes.iter().map(|name| Self::verdict(name));
        verdicts.collect::<Option<_>>().filter(|_| !(has(-1.0) && has(0.0)))
    }

    /// Whether `label` accepts or rejects, if it is `1`, `0`, `-1`, `+`, `-`, or a word such as `yes`.
    pub fn verdict(label: &str) -> Option<bool> {
        match (label.to_ascii_lowercase().as_str(), label.parse::<f64>()) {
            ("true" | "yes" | "accept" | "+", _) | (_, Ok(1.0)) => Some(true),
            ("false" | "no" | "reject" | "-", _) | (_, Ok(0.0 | -1.0)) => Some(false),
            _ => None,
        }
    }
}

/// A note on two symbols that may be spellings of one.
fn lookalikes(alphabet: &Alphabet) -> Option<String> {
    let mut seen = FxHashMap::default();
    alphabet.names().iter().filter(|name| name.chars().count() > 2).find_map(|name| {
        let other = seen.insert(name.trim_end_matches('.').to_lowercase(), name)?;
        Some(format!("{other:?} and {name:?} look alike, and are read as two symbols."))
    })
}

/// The traces of an event log over `alphabet`, if `text` is one.
pub(super) fn read_log(text: &str, alphabet: &Alphabet) -> Result<Option<Words>, FormatError> {
    let options = TraceOptions {
        alphabet: Some(alphabet.clone()),
        labelling: Some(Labelling::Ignored),
        ..TraceOptions::default()
    };
    let log = event_log::Layout::find(text, &options)?;
    log.map(|log| Ok(log.read(&options)?.words)).transpose()
}

/// Collects traces whose symbols and labels are still text.
struct Builder<'a> {
    labelling: Labelling,
    alphabet: Option<&'a Alphabet>,
    symbol_names: Names,
    class_names: Names,
    symbols: Vec<Symbol>,
    ends: Vec<usize>,
    labels: Vec<Class>,
    lines: Vec<usize>,
}

impl<'a> Builder<'a> {
    fn new(labelling: Labelling, alphabet: Option<&'a Alphabet>) -> Self {
        let mut symbol_names = Names::default();
        for name in alphabet.map_or(&[][..], Alphabet::names) {
            symbol_names.number(name);
        }
        Self {
            labelling,
            alphabet,
            symbol_names,
            class_names: Names::default(),
            symbols: Vec::new(),
            ends: Vec::new(),
            labels: Vec::new(),
            lines: Vec::new(),
        }
    }

    /// Adds the trace of `line`, or says what is wrong with it.
    fn push<'n>(
        &mut self,
        line: usize,
        word: impl IntoIterator<Item = &'n str>,
        labels: impl IntoIterator<Item = &'n str>,
    ) -> Result<(), Cow<'static, str>> {
        let start = self.symbols.len();
        for name in word {
            let symbol = Symbol(self.symbol_names.number(name));
            if let Some(alphabet) = self.alphabet.filter(|known| symbol.index() >= known.len()) {
                let position = self.symbols.len() - start + 1;
                return Err(alphabet.unknown(name, position).to_string().into());
            }
            self.symbols.push(symbol);
        }
        let length = self.symbols.len() - start;
        self.ends.push(self.symbols.len());
        self.lines.push(line);

        let labels_before = self.labels.len();
        if self.labelling != Labelling::Ignored {
            self.labels.extend(labels.into_iter().map(|name| self.class_names.number(name)));
        }
        match (self.labelling, self.labels.len() - labels_before) {
            (Labelling::Words, 0) => Err("the word has no label".into()),
            (Labelling::Words, 2..) => Err("the word has several labels".into()),
            (Labelling::Steps, outputs) if outputs != length => Err(format!(
                "the word has {length} symbols but {outputs} outputs; give one for each, between \
                 spaces"
            )
            .into()),
            _ => Ok(()),
        }
    }

    fn finish(mut self) -> Result<Traces, FormatError> {
        let alphabet = match self.alphabet {
            Some(alphabet) => alphabet.clone(),
            None => {
                let names = self.symbol_names.sort(self.symbols.iter_mut().map(|a| &mut a.0));
                Alphabet::new(names).map_err(FormatError::new)?
            }
        };
        let classes = self.class_names.sort(&mut self.labels);
        let labels = match self.labelling {
            Labelling::Ignored => Labels::None,
            Labelling::Words => Labels::Words(self.labels),
            Labelling::Steps => Labels::Steps(self.labels),
        };
        let words = Words::from_parts(self.symbols, self.ends);
        Ok(Traces { alphabet, words, labels, classes, lines: self.lines, notes: Vec::new() })
    }
}

//! The names of symbols, and words as text.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::repetition::quoted;
use crate::{Symbol, Word};

/// Why an alphabet or a word could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AlphabetError {
    /// A symbol has no text.
    #[error("symbol {0} of the alphabet is empty; give each symbol a name")]
    EmptySymbol(usize),
    /// A symbol is listed twice.
    #[error("the alphabet names {0:?} twice; list each symbol once")]
    Repeated(String),
    /// There are more than [`Alphabet::MAX_SYMBOLS`].
    #[error("the alphabet has more than {} symbols, which is the limit", Alphabet::MAX_SYMBOLS)]
    TooLarge,
    /// A word holds a symbol that the alphabet lacks.
    #[error("unknown symbol {} at position {position}; the alphabet is {alphabet}", quoted(symbol))]
    #[non_exhaustive]
    UnknownSymbol {
        /// The text that was found.
        symbol: String,
        /// Its position in the word, from 1.
        position: usize,
        /// The alphabet, shortened if it is long.
        alphabet: String,
    },
}

/// Distinct symbols of any text, in order.
///
/// A word is written as its characters where every symbol is one character, and otherwise as its
/// symbols separated by spaces. A name may have spaces too: see [`spelling`](Self::spelling).
///
/// ```
/// use autex_automata::Alphabet;
///
/// let alphabet = Alphabet::new(["open", "close"])?;
/// let word = alphabet.parse("open open close")?;
/// assert_eq!(alphabet.format(&word[1..]), "open close");
/// # Ok::<(), autex_automata::AlphabetError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alphabet {
    // Every automaton and model has an alphabet, so copies of a large one share their names.
    names: Arc<[String]>,
    symbols: Arc<FxHashMap<String, Symbol>>,
    notation: Notation,
    /// For each ASCII character, the symbol of that name. Long files are read without hashing.
    letters: Box<[Option<Symbol>; 128]>,
}

/// How words are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Notation {
    /// Each symbol is one character.
    Characters,
    /// Spaces separate the symbols. A name has up to `most_parts` parts between spaces of its own,
    /// and no name begins with all the parts of another, so a word has only one reading.
    Spaced { most_parts: usize },
    /// Spaces separate the symbols, and this character stands for a space within a name.
    StandIn(char),
}

impl Alphabet {
    /// The most symbols that an alphabet may have.
    pub const MAX_SYMBOLS: usize = 1 << 20;

    /// The alphabet of `names`, in that order.
    pub fn new<S: Into<String>>(names: impl IntoIterator<Item = S>) -> Result<Self, AlphabetError> {
        let names: Arc<[String]> =
            names.into_iter().take(Self::MAX_SYMBOLS + 1).map(Into::into).collect();
        if names.len() > Self::MAX_SYMBOLS {
            return Err(AlphabetError::TooLarge);
        }
        let mut symbols = FxHashMap::with_capacity_and_hasher(names.len(), FxBuildHasher);
        let mut letters = Box::new([None; 128]);
        for (symbol, name) in Symbol::all(names.len()).zip(names.iter()) {
            if name.is_empty() {
                return Err(AlphabetError::EmptySymbol(symbol.index() + 1));
            }
            if symbols.insert(name.clone(), symbol).is_some() {
                return Err(AlphabetError::Repeated(name.clone()));
            }
            if let &[letter] = name.as_bytes() {
                letters[usize::from(letter)] = Some(symbol);
            }
        }
        let symbols = Arc::new(symbols);
        let mut alphabet = Self { names, symbols, notation: Notation::Characters, letters };
        alphabet.notation = alphabet.choose_notation();
        Ok(alphabet)
    }

    fn choose_notation(&self) -> Notation {
        if self.names.iter().all(|name| name.chars().count() == 1) {
            return Notation::Characters;
        }
        if !self.names.iter().any(|name| name.contains(' ')) {
            return Notation::Spaced { most_parts: 1 };
        }
        let is_ambiguous = |name: &String| {
            name.split(' ').any(str::is_empty)
                || name.match_indices(' ').any(|(at, _)| self.symbols.contains_key(&name[..at]))
        };
        if self.names.iter().any(is_ambiguous) {
            let used: FxHashSet<char> = self.names.iter().flat_map(|name| name.chars()).collect();
            let unused = ('␣'..=char::MAX).find(|sign| !used.contains(sign));
            return Notation::StandIn(unused.unwrap_or('␣'));
        }
        let parts = self.names.iter().map(|name| name.split(' ').count());
        Notation::Spaced { most_parts: parts.max().unwrap_or(1) }
    }

    /// The alphabet `0`, `1`, … of `count` symbols.
    pub fn numbered(count: usize) -> Result<Self, AlphabetError> {
        Self::new((0..count).map(|index| index.to_string()))
    }

    /// The number of symbols.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there is no symbol.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The symbols' names, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The name of `symbol`, or U+FFFD for one of a larger alphabet.
    pub fn name(&self, symbol: Symbol) -> &str {
        self.names.get(symbol.index()).map_or("\u{fffd}", String::as_str)
    }

    /// The symbol called `name`.
    #[inline]
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        match *name.as_bytes() {
            [letter] => self.letters[usize::from(letter)],
            _ => self.symbols.get(name).copied(),
        }
    }

    /// How `symbol` is written in words and in regular expressions. That is its name, unless spaces
    /// in names would give a word two readings. Each of them is then written `␣`.
    ///
    /// ```
    /// use autex_automata::{Alphabet, Symbol};
    ///
    /// let plain = Alphabet::new(["door open", "door shut"])?;
    /// assert_eq!(plain.parse("door shut door open")?, [Symbol(1), Symbol(0)]);
    /// let ambiguous = Alphabet::new(["a", "b", "a b"])?;
    /// assert_eq!(ambiguous.spelling(Symbol(2)), "a␣b");
    /// # Ok::<(), autex_automata::AlphabetError>(())
    /// ```
    pub fn spelling(&self, symbol: Symbol) -> Cow<'_, str> {
        let name = self.name(symbol);
        match self.notation {
            Notation::StandIn(sign) if name.contains(' ') => {
                name.replace(' ', &sign.to_string()).into()
            }
            _ => name.into(),
        }
    }

    /// Whether spaces separate the symbols of a word.
    pub fn is_spaced(&self) -> bool {
        self.notation != Notation::Characters
    }

    /// Reads a word.
    pub fn parse(&self, text: &str) -> Result<Word, AlphabetError> {
        let parts = text.split(' ').filter(|part| !part.is_empty());
        let names: Vec<String> = match self.notation {
            Notation::Characters => {
                return self.word(text.char_indices().map(|(at, c)| &text[at..at + c.len_utf8()]));
            }
            Notation::Spaced { most_parts: 1 } => return self.word(parts),
            Notation::Spaced { most_parts } => self.join_parts(&Vec::from_iter(parts), most_parts),
            Notation::StandIn(sign) => parts.map(|part| part.replace(sign, " ")).collect(),
        };
        self.word(names.iter().map(String::as_str))
    }

    /// As [`parse`](Self::parse), into a `word` whose room can be used again.
    pub fn parse_into(&self, text: &str, word: &mut Word) -> Result<(), AlphabetError> {
        word.clear();
        if self.notation == Notation::Characters {
            word.reserve(text.len());
            word.extend(text.bytes().map_while(|byte| *self.letters.get(usize::from(byte))?));
            if word.len() == text.len() {
                return Ok(());
            }
        }
        *word = self.parse(text)?;
        Ok(())
    }

    /// Joins `parts` into names. A part that begins no name stays as it is.
    fn join_parts(&self, mut parts: &[&str], most_parts: usize) -> Vec<String> {
        let mut names = Vec::new();
        while !parts.is_empty() {
            let is_name = |&count: &usize| self.symbols.contains_key(&parts[..count].join(" "));
            let count = (1..=most_parts.min(parts.len())).find(is_name).unwrap_or(1);
            names.push(parts[..count].join(" "));
            parts = &parts[count..];
        }
        names
    }

    /// The word whose symbols are called `names`.
    pub fn word<'a>(
        &self,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Result<Word, AlphabetError> {
        names.into_iter().zip(1..).map(|(name, position)| self.symbol_at(name, position)).collect()
    }

    /// The symbol called `name`, which stands at `position` of a word, counted from 1.
    pub fn symbol_at(&self, name: &str, position: usize) -> Result<Symbol, AlphabetError> {
        self.symbol(name).ok_or_else(|| self.unknown(name, position))
    }

    /// The error for `name` at this `position` of a word, from 1.
    pub(crate) fn unknown(&self, name: &str, position: usize) -> AlphabetError {
        AlphabetError::UnknownSymbol { symbol: name.into(), position, alphabet: self.to_string() }
    }

    /// Writes a set of symbols between commas, with runs of letters or digits as `a-z`. All of them
    /// are `any`.
    pub fn format_set(&self, symbols: &[Symbol]) -> String {
        if symbols.len() == self.len() {
            return "any".into();
        }
        let letter = |name: &str| name.parse::<char>().ok().filter(|it| it.is_alphanumeric());
        let follows = |before: &&str, after: &&str| {
            letter(before).zip(letter(after)).is_some_and(|(a, b)| u32::from(a) + 1 == u32::from(b))
        };
        let shown = |name: &&str| {
            let is_odd = name.contains(|c: char| c == ',' || c.is_whitespace() || c.is_control());
            match is_odd || ["any", "else"].contains(name) {
                true => format!("{name:?}"),
                false => (*name).into(),
            }
        };
        let run = |run: &[&str]| match run {
            [first, _, .., last] => vec![format!("{first}-{last}")],
            few => few.iter().map(shown).collect(),
        };
        let names: Vec<&str> = symbols.iter().map(|&symbol| self.name(symbol)).collect();
        names.chunk_by(follows).flat_map(run).collect::<Vec<_>>().join(",")
    }

    /// Writes a word as [`parse`](Self::parse) reads it.
    pub fn format(&self, word: &[Symbol]) -> String {
        let mut text = String::with_capacity(word.len());
        self.format_into(word, &mut text);
        text
    }

    /// Appends `word` to `text`, as [`format`](Self::format) writes it.
    pub fn format_into(&self, word: &[Symbol], text: &mut String) {
        for (position, &symbol) in word.iter().enumerate() {
            if position > 0 && self.is_spaced() {
                text.push(' ');
            }
            match *self.name(symbol).as_bytes() {
                [letter] if letter != b' ' => text.push(char::from(letter)),
                _ => text.push_str(&self.spelling(symbol)),
            }
        }
    }
}

/// Reads characters (`01`), or names separated by commas (`i1,i2,i3`).
impl std::str::FromStr for Alphabet {
    type Err = AlphabetError;

    fn from_str(text: &str) -> Result<Self, AlphabetError> {
        if text.contains(',') {
            Self::new(text.split(',').map(str::trim))
        } else {
            Self::new(text.chars())
        }
    }
}

/// Lists the symbols, or the first of them if there are many.
impl std::fmt::Display for Alphabet {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const SHOWN: usize = 40;
        let shown = Symbol::all(self.len().min(SHOWN)).map(|symbol| self.spelling(symbol));
        let has_spaces = matches!(self.notation, Notation::Spaced { most_parts: 2.. });
        write!(out, "{}", Vec::from_iter(shown).join(if has_spaces { ", " } else { " " }))?;
        if self.len() > SHOWN {
            write!(out, " … ({} symbols)", self.len())?;
        }
        Ok(())
    }
}

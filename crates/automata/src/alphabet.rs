//! The names of symbols, and words as text.

use rustc_hash::FxHashMap;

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
    #[error("unknown symbol {symbol:?} at position {position}; the alphabet is {alphabet}")]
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
/// symbols separated by spaces.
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
    names: Vec<String>,
    symbols: FxHashMap<String, Symbol>,
    of_characters: bool,
}

impl Alphabet {
    /// The most symbols that an alphabet may have.
    pub const MAX_SYMBOLS: usize = 1 << 20;

    /// The alphabet of `names`, in that order.
    pub fn new<S: Into<String>>(names: impl IntoIterator<Item = S>) -> Result<Self, AlphabetError> {
        let mut alphabet =
            Self { names: Vec::new(), symbols: FxHashMap::default(), of_characters: true };
        for (index, name) in names.into_iter().map(Into::into).enumerate() {
            if index == Self::MAX_SYMBOLS {
                return Err(AlphabetError::TooLarge);
            }
            if name.is_empty() {
                return Err(AlphabetError::EmptySymbol(index + 1));
            }
            if alphabet.symbols.insert(name.clone(), Symbol::new(index)).is_some() {
                return Err(AlphabetError::Repeated(name));
            }
            alphabet.of_characters &= name.chars().count() == 1;
            alphabet.names.push(name);
        }
        Ok(alphabet)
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
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.symbols.get(name).copied()
    }

    /// Reads a word.
    pub fn parse(&self, text: &str) -> Result<Word, AlphabetError> {
        if self.of_characters {
            self.word(text.char_indices().map(|(at, c)| &text[at..at + c.len_utf8()]))
        } else {
            self.word(text.split(' ').filter(|name| !name.is_empty()))
        }
    }

    /// The word whose symbols are called `names`.
    pub fn word<'a>(
        &self,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Result<Word, AlphabetError> {
        let look_up = |(index, name): (usize, &str)| {
            self.symbol(name).ok_or_else(|| AlphabetError::UnknownSymbol {
                symbol: name.to_owned(),
                position: index + 1,
                alphabet: self.to_string(),
            })
        };
        names.into_iter().enumerate().map(look_up).collect()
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
        let names: Vec<&str> = word.iter().map(|&symbol| self.name(symbol)).collect();
        names.join(if self.of_characters { "" } else { " " })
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
        write!(out, "{}", self.names[..self.len().min(SHOWN)].join(" "))?;
        if self.len() > SHOWN {
            write!(out, " … ({} symbols)", self.len())?;
        }
        Ok(())
    }
}

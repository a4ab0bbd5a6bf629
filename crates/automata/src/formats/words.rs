//! Files of words: plain, Abbadingo, TAYSIR and FASTA.

use super::{FormatError, fasta};
use crate::{Alphabet, Word, Words};

/// With fewer rows, plain words of numbers can have the shape of a counted file by chance.
const ROWS_THAT_PROVE_A_SHAPE: usize = 4;

/// Reads a file of words, in whichever of these formats it has.
///
/// - **Plain:** a word a line, as [`Alphabet::parse`] reads it. An empty line is the empty word,
///   and text after a tab is ignored.
/// - **Abbadingo:** a header `words symbols`, then `label length symbol…` for each word.
///   FlexFringe's attributes, after a `:` or a `/` in any field, are passed over.
/// - **TAYSIR:** the same header, then `length symbol…`. The last two symbols, which start and end
///   every word, are dropped unless the alphabet has them.
/// - **FASTA:** a line that begins with `>`, then the lines of a word.
/// - **An event log** in CSV, with the feature `traces`: a word for each case.
///
/// ```
/// use autex_automata::{Alphabet, formats::read_words};
///
/// let bits: Alphabet = "01".parse()?;
/// let plain = read_words("011\n\n", &bits)?;
/// assert_eq!(read_words("2 2\n1 3 0 1 1\n0 0\n", &bits)?, plain);
/// assert_eq!(read_words("2 4\n5 2 0 1 1 3\n2 2 3\n", &bits)?, plain);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_words(text: &str, alphabet: &Alphabet) -> Result<Words, FormatError> {
    if fasta::is_in(text, alphabet) {
        return fasta::read(text, alphabet);
    }
    #[cfg(feature = "traces")]
    if let Some(words) = super::traces::read_log(text, alphabet)? {
        return Ok(words);
    }
    let Some(file) = Counted::new(text) else { return read_plain(text, 1, alphabet) };
    let rows = file.rows().count();
    let has_shape = [Dialect::Abbadingo, Dialect::Taysir].iter().any(|&d| file.fitting(d) == rows);
    if has_shape && rows > 0 && (rows == file.words || rows >= ROWS_THAT_PROVE_A_SHAPE) {
        return file.read(alphabet);
    }
    read_plain(text, 1, alphabet).or_else(|plain| {
        if alphabet.word(file.header.split_whitespace()).is_ok() && rows != file.words {
            return Err(plain);
        }
        file.read(alphabet)
    })
}

/// The label of each word that [`read_words`] finds, where it has one that is a number or a truth
/// value: after a tab, or first in an Abbadingo row.
///
/// ```
/// use autex_automata::formats::read_labels;
///
/// assert_eq!(read_labels("011\t1\n\tFalse\n1\n"), [Some(1.0), Some(0.0), None]);
/// assert_eq!(read_labels("2 2\n1 3 0 1 1\n-1 0\n"), [Some(1.0), None]);
/// ```
pub fn read_labels(text: &str) -> Vec<Option<f32>> {
    let label = |field: &str| match field.trim().to_lowercase().as_str() {
        "true" | "yes" | "accept" => Some(1.0),
        "false" | "no" | "reject" => Some(0.0),
        number => number.parse().ok().filter(|number: &f32| number.is_finite()),
    };
    match Counted::new(text).filter(|file| file.fitting(Dialect::Abbadingo) == file.words) {
        Some(file) => {
            let firsts = file.rows().map(|(_, row)| row.split_whitespace().next().map(bare));
            // There, −1 marks a word without a label.
            firsts.map(|first| label(first?).filter(|&label| label >= 0.0)).collect()
        }
        None => text.lines().map(|row| label(row.split('\t').nth(1)?)).collect(),
    }
}

/// Whether a file that begins with `text` has a word a line, whatever follows.
pub(super) fn begins_plain(text: &str, alphabet: &Alphabet) -> bool {
    #[cfg(feature = "traces")]
    if !matches!(super::traces::read_log(text, alphabet), Ok(None)) {
        return false;
    }
    !text.trim().is_empty() && !fasta::is_in(text, alphabet) && Counted::new(text).is_none()
}

/// A word for each line of `text`, which begins at `first_line` of its file.
pub(super) fn read_plain(
    text: &str,
    first_line: usize,
    alphabet: &Alphabet,
) -> Result<Words, FormatError> {
    let mut words = Words::new();
    let mut word = Word::new();
    for (line, row) in (first_line..).zip(text.lines()) {
        let text = &row[..row.bytes().position(|byte| byte == b'\t').unwrap_or(row.len())];
        // Most lines need no trimming and no second reading, and so no allocation.
        if alphabet.parse_into(text, &mut word).is_err() {
            word = read_word(line, text, alphabet)?;
        }
        words.push(&word);
    }
    Ok(words)
}

/// The word that is the `text` of `line`.
pub(super) fn read_word(line: usize, text: &str, alphabet: &Alphabet) -> Result<Word, FormatError> {
    let spaces_separate = alphabet.symbol(" ").is_none();
    let text = if spaces_separate { text.trim_matches(' ') } else { text };
    let spaced = |error| alphabet.word(text.split_whitespace()).map_err(|_| error);
    let word = alphabet.parse(text);
    let word = if spaces_separate { word.or_else(spaced) } else { word };
    word.map_err(|error| FormatError::at(line, format!("{error}{}", advice(line, text, alphabet))))
}

/// The way out, if a line that is no word has one of the usual causes.
fn advice(line: usize, text: &str, alphabet: &Alphabet) -> &'static str {
    let is_foreign = |mark: &str| text.contains(mark) && alphabet.symbol(mark).is_none();
    if is_foreign(",") || is_foreign(";") {
        "; put spaces between symbols, and a tab before a label"
    } else if line == 1 && text.chars().filter(|c| c.is_alphabetic()).count() > 3 {
        "; if the line is a title or a header, remove it"
    } else {
        ""
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Abbadingo,
    Taysir,
}

impl Dialect {
    /// The symbols of `row`, if it has as many as it says.
    pub(super) fn symbols(self, row: &str, has_attributes: bool) -> Option<Vec<&str>> {
        let fields = row.split_whitespace().skip(usize::from(self == Self::Abbadingo));
        let mut fields = fields.map(|field| if has_attributes { bare(field) } else { field });
        let length: usize = fields.next()?.parse().ok()?;
        Some(fields.collect::<Vec<_>>()).filter(|symbols| symbols.len() == length)
    }
}

pub(super) fn bare(field: &str) -> &str {
    field.split([':', '/']).next().unwrap_or(field)
}

/// A file whose header counts its words and symbols.
pub(super) struct Counted<'a> {
    text: &'a str,
    header: &'a str,
    pub(super) words: usize,
    symbols: usize,
    pub(super) has_attributes: bool,
}

impl<'a> Counted<'a> {
    pub(super) fn new(text: &'a str) -> Option<Self> {
        let header = text.lines().find(|row| !row.trim().is_empty())?.trim();
        // After a tab, a number is the label of a plain word.
        let (words, symbols) = header.split_once(' ')?;
        Some(Self {
            text,
            header,
            words: words.split(':').next()?.parse().ok()?,
            symbols: symbols.trim().split(':').next()?.parse().ok()?,
            has_attributes: header.contains(':'),
        })
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = (usize, &'a str)> {
        (1..).zip(self.text.lines()).filter(|(_, row)| !row.trim().is_empty()).skip(1)
    }

    fn fitting(&self, dialect: Dialect) -> usize {
        self.rows().filter(|(_, row)| dialect.symbols(row, self.has_attributes).is_some()).count()
    }

    fn read(&self, alphabet: &Alphabet) -> Result<Words, FormatError> {
        let (abbadingo, taysir) = (self.fitting(Dialect::Abbadingo), self.fitting(Dialect::Taysir));
        if abbadingo == taysir && taysir > 0 && taysir == self.rows().count() {
            return Err(FormatError::new(
                "these rows fit both Abbadingo's format and TAYSIR's; write a plain word a line",
            ));
        }
        let dialect = if abbadingo > taysir { Dialect::Abbadingo } else { Dialect::Taysir };
        let positions = Alphabet::numbered(alphabet.len()).map_err(FormatError::new)?;
        let is_number = |name: &str| name.parse::<usize>().is_ok();
        // These formats number their symbols, so an alphabet of letters is read by position.
        let by_position = !alphabet.names().iter().any(|name| is_number(name))
            && self.rows().all(|(_, row)| row.split_whitespace().skip(1).map(bare).all(is_number));
        let alphabet = if by_position { &positions } else { alphabet };
        let marker = |from_last| {
            let name = self.symbols.checked_sub(from_last)?.to_string();
            (dialect == Dialect::Taysir && alphabet.symbol(&name).is_none()).then_some(name)
        };
        let (start, end) = (marker(2), marker(1));
        let read = |(line, row)| {
            let symbols = dialect.symbols(row, self.has_attributes).ok_or_else(|| {
                let cause = "after a header of two counts, each word must follow its length";
                FormatError::at(line, format!("{cause}, and this one does not"))
            })?;
            let word = symbols.strip_prefix(start.as_deref().as_slice()).unwrap_or(&symbols);
            let word = word.strip_suffix(end.as_deref().as_slice()).unwrap_or(word);
            alphabet.word(word.iter().copied()).map_err(|error| FormatError::at(line, error))
        };
        self.rows().map(read).collect()
    }
}

//! Symbols that stand for numbers.

use std::path::Path;

use autex_automata::Alphabet;
use autex_automata::formats::FormatError;
use autex_automata::formats::files::{FileError, read_text};
use autex_neural::weights::Matrix;

use crate::check::numbers;

/// An alphabet whose symbols each stand for a row of numbers, which is what the network reads.
///
/// ```
/// let vectors = autex_models::Vectors::parse("cold\t-5 0.9\nwarm\t21 0.4\n")?;
/// assert_eq!(vectors.alphabet().names(), ["cold", "warm"]);
/// # Ok::<(), autex_automata::formats::FormatError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Vectors {
    alphabet: Alphabet,
    pub(crate) rows: Matrix,
}

impl Vectors {
    /// Each symbol with its numbers, of which all have as many.
    pub fn new(symbols: impl IntoIterator<Item = (String, Vec<f32>)>) -> Result<Self, FormatError> {
        let (names, rows): (Vec<_>, Vec<_>) = symbols.into_iter().unzip();
        let width = rows.first().map_or(0, Vec::len);
        for (name, row) in names.iter().zip(&rows) {
            if row.len() != width || !row.iter().all(|number| number.is_finite()) {
                return Err(FormatError::new(format!(
                    "{name:?} stands for {row:?}, but every symbol needs as many finite numbers as \
                     the first ({width})"
                )));
            }
        }
        let rows = Matrix::new(rows.len(), width, rows.concat())
            .map_err(|_| FormatError::new(format!("no line is {FORM}")))?;
        Ok(Self { alphabet: Alphabet::new(names).map_err(FormatError::new)?, rows })
    }

    /// Reads a file that [`parse`](Self::parse) accepts.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        Self::parse(&read_text(path)?).map_err(|error| FileError::new(path, error))
    }

    /// Reads lines of a symbol, a tab and its numbers. A title or a header may stand above them.
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        let mut symbols = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let (name, rest) = line.split_once('\t').unwrap_or((line, ""));
            let is_heading = symbols.is_empty() && !is_data(line, rest);
            match numbers(rest).filter(|_| !name.is_empty()) {
                // A name of one space is the space.
                Some(row) if name.trim().is_empty() => symbols.push((name.to_owned(), row)),
                Some(row) => symbols.push((name.trim().to_owned(), row)),
                None if is_heading || line.trim().is_empty() => {}
                None => return Err(FormatError::at(number, format!("expected {FORM}"))),
            }
        }
        Self::new(symbols)
    }

    /// The symbols, in their order.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }
}

const FORM: &str = "a symbol, a tab, and its numbers with spaces between them";

/// Whether a line that cannot be read was meant as a symbol's all the same.
fn is_data(line: &str, after_tab: &str) -> bool {
    let is_number = |field: &str| field.parse::<f32>().is_ok();
    let fields: Vec<_> = line.split([' ', ',', ';', '\t']).filter(|it| !it.is_empty()).collect();
    after_tab.trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '-')
        || fields.len() > 1 && fields[1..].iter().all(|field| is_number(field))
}

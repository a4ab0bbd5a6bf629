//! OpenFst's tables of symbols.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{EPSILON, rows};
use crate::formats::FormatError;
use crate::formats::files::{FileError, read_text};

/// A number for each label. Whichever has 0 stands for no symbol.
#[derive(Default)]
pub(crate) struct SymbolTable {
    text: String,
    pub(super) numbers: FxHashMap<String, u64>,
}

/// The place of the table for the automaton at `path`, and the table if there is one.
pub(crate) fn table_beside(path: &Path) -> Result<(PathBuf, Option<SymbolTable>), FileError> {
    let path = path.with_extension("syms");
    if !path.exists() {
        return Ok((path, None));
    }
    let table = SymbolTable::parse(read_text(&path)?);
    let table = table.map_err(|error| FileError::new(&path, error))?;
    Ok((path, Some(table)))
}

impl SymbolTable {
    fn parse(text: String) -> Result<Self, FormatError> {
        let entry = |(line, fields): (usize, Vec<&str>)| {
            let entry = match fields[..] {
                [label, number] => number.parse::<u32>().ok().map(|n| (label.to_owned(), n.into())),
                _ => None,
            };
            entry.ok_or_else(|| FormatError::at(line, "expected a symbol and its number"))
        };
        let numbers = rows(&text).map(entry).collect::<Result<_, _>>()?;
        Ok(Self { text, numbers })
    }

    /// The table's text with those of `labels` that it lacks. Other automata may rest on the numbers
    /// that it has, so they stay.
    pub(crate) fn extended(mut self, labels: &[String]) -> Result<String, FormatError> {
        if self.text.ends_with(|last| last != '\n') {
            self.text.push('\n');
        }
        let mut last = self.numbers.values().copied().max().unwrap_or(0);
        for label in std::iter::once(EPSILON).chain(labels.iter().map(String::as_str)) {
            match self.numbers.get(label) {
                Some(&number) if (number == 0) == (label == EPSILON) => {}
                Some(number) => {
                    let fault = format!("{label:?} has the number {number}, and 0 means no symbol");
                    return Err(FormatError::new(
                        fault + "; remove this table, or choose another name",
                    ));
                }
                None => {
                    last += u64::from(label != EPSILON);
                    let number = if label == EPSILON { 0 } else { last };
                    self.numbers.insert(label.into(), number);
                    self.text += &format!("{label}\t{number}\n");
                }
            }
        }
        Ok(self.text)
    }
}

//! Automata and words as text: [`dot`], [`json`] and [word files](read_words).
//!
//! Each kind of automaton has `to_dot`, `from_dot`, `to_json` and `from_json`, which go through
//! the syntax in this module. Only [`files`] touches the file system.
//!
//! ```
//! use autex_automata::formats::dot::Graph;
//! use autex_automata::Dfa;
//!
//! let text = "digraph { __start0 -> a; a -> b [label=go]; b [shape=doublecircle] }";
//! let (alphabet, dfa) = Dfa::from_dot(&Graph::parse(text)?)?;
//! assert!(dfa.accepts(&alphabet.parse("go")?));
//! assert!(!dfa.accepts(&alphabet.parse("go go")?));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomic;
pub(crate) mod att;
mod batches;
pub mod dot;
mod fasta;
pub mod files;
mod finite_dot;
mod finite_json;
pub mod json;
mod mealy_dot;
mod other_machines;
mod text;
#[cfg(feature = "traces")]
mod traces;
mod words;

use std::fmt::{self, Display};

pub use batches::WordBatches;
pub use text::{MAX_TEXT_BYTES, decode, read_text};
#[cfg(feature = "traces")]
pub use traces::{Labelling, Labels, TraceOptions, Traces};
pub use words::{read_labels, read_words};

/// A file lists only the edges that it needs, so its tables can be far larger than it is.
pub(crate) fn check_transitions(states: usize, per_state: usize) -> Result<(), FormatError> {
    const MOST: usize = 1 << 26;
    if states.saturating_mul(per_state) > MOST {
        return Err(FormatError::new(format!(
            "{states} states with {per_state} transitions each are over the limit of {MOST} in all"
        )));
    }
    Ok(())
}

/// Why a text could not be read, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct FormatError {
    line: Option<usize>,
    message: String,
}

impl FormatError {
    /// A fault of the text as a whole.
    pub fn new(message: impl Display) -> Self {
        Self { line: None, message: message.to_string() }
    }

    /// A fault in `line`, counted from 1.
    pub fn at(line: usize, message: impl Display) -> Self {
        Self { line: Some(line), message: message.to_string() }
    }

    /// The fault in a part of a file that has `count` lines before it.
    fn after_lines(self, count: usize) -> Self {
        Self { line: self.line.map(|line| line + count), ..self }
    }
}

impl Display for FormatError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(out, "line {line}: ")?;
        }
        out.write_str(&self.message)
    }
}

#[cfg(test)]
mod tests {
    use super::check_transitions;

    #[test]
    fn a_table_may_reach_the_limit() {
        assert!(check_transitions(1 << 13, 1 << 13).is_ok());
        assert!(check_transitions(usize::MAX, 2).is_err());
    }
}

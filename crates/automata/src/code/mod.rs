//! Source code with no dependency, in C and in Python: some tables and one function.
//!
//! A function is written once, in a small part of Python, and is translated to C line by line. That
//! part has `if`, `elif`, `else`, `while`, `for` over a `range`, `return` and `break`; `and` and `or`;
//! and variables that are declared with a type: `int`, `float`, or a `list` of either that starts
//! as zeros.
//!
//! ```
//! use autex_automata::code::{Language, Program};
//!
//! let function = "def square(at: int) -> int:\n    return SQUARES[at]\n";
//! let program = Program::new(function).integers("SQUARES", [0, 1, 4]);
//! let text = program.to_text(Language::C, "Three squares.", &[])?;
//! assert!(text.contains("long square(long at) {"));
//! # Ok::<(), autex_automata::formats::FormatError>(())
//! ```

mod c;
pub(crate) mod machines;
mod python;

use crate::formats::FormatError;

/// The width at which comments and tables are wrapped.
const LINE: usize = 96;

/// A language in which code is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// C99.
    C,
    /// Python 3.9 and later.
    Python,
}

/// The same piece of code in each language, for what they do too differently to be translated.
#[derive(Clone, Copy, Debug)]
pub struct Snippet {
    /// In C, where it is part of the main program.
    pub c: &'static str,
    /// In Python.
    pub python: &'static str,
}

/// Tables, and a function that reads them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Program {
    declarations: Vec<(&'static str, Value)>,
    function: String,
}

#[derive(Clone, Debug)]
enum Value {
    Constant(usize),
    Integers(Vec<i64>),
    Numbers(Vec<f64>),
    Texts(Vec<String>),
}

impl Program {
    /// The program of `function`, which must have no text of a user's.
    pub fn new(function: impl Into<String>) -> Self {
        Self { declarations: Vec::new(), function: function.into() }
    }

    /// Declares a whole number.
    pub fn constant(self, name: &'static str, value: usize) -> Self {
        self.with(name, Value::Constant(value))
    }

    /// Declares a table of whole numbers, each of which fits 32 bits. The function must read it.
    pub fn integers(self, name: &'static str, values: impl IntoIterator<Item = i64>) -> Self {
        self.with(name, Value::Integers(values.into_iter().collect()))
    }

    /// Declares a table of finite numbers. The function must read it.
    pub fn numbers(self, name: &'static str, values: impl IntoIterator<Item = f64>) -> Self {
        self.with(name, Value::Numbers(values.into_iter().collect()))
    }

    /// Declares a list of any texts. In C, other files can see it, and a null pointer ends it.
    pub fn texts(
        self,
        name: &'static str,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.with(name, Value::Texts(values.into_iter().map(Into::into).collect()))
    }

    fn with(mut self, name: &'static str, value: Value) -> Self {
        self.declarations.push((name, value));
        self
    }

    /// The source file. Its header has the paragraphs of `origin`, which may be any text, and the
    /// `main` program ends it.
    ///
    /// # Errors
    /// If C cannot hold one of the texts.
    pub fn to_text(
        &self,
        language: Language,
        origin: &str,
        main: &[Snippet],
    ) -> Result<String, FormatError> {
        let mark = if language == Language::C { "//" } else { "#" };
        let version = env!("CARGO_PKG_VERSION");
        // Python looks for an encoding in the first two lines, so the user's text comes after them.
        let mut text = format!("{mark} Written by autex {version}. It needs no library.\n");
        for paragraph in origin.lines() {
            let words = paragraph.split(' ').map(|word| word.replace(is_unsafe_in_comment, "_"));
            text += &format!("{mark}\n{}", wrapped(&format!("{mark} "), words));
        }
        text += &match language {
            Language::C => c::source(self, main.iter().map(|snippet| snippet.c))?,
            Language::Python => python::source(self, main.iter().map(|snippet| snippet.python)),
        };
        Ok(text)
    }
}

/// Line breaks end a comment, and in C a backslash or a trigraph takes the next line into it.
fn is_unsafe_in_comment(character: char) -> bool {
    let is_plain = character.is_alphanumeric() || character.is_ascii_graphic();
    !is_plain || matches!(character, '\\' | '?')
}

/// `items` between spaces, on lines that begin with `lead`.
fn wrapped(lead: &str, items: impl Iterator<Item = String>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < LINE => *line += &format!(" {item}"),
            _ => lines.push(format!("{lead}{item}")),
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

/// The lines between the brackets of a table.
fn listed(items: impl Iterator<Item = String>) -> String {
    wrapped("    ", items.map(|item| item + ","))
}

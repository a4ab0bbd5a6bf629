//! Graphviz's DOT language, as far as automata need it: nodes and edges, with their labels.

mod parser;
mod tokens;

use super::FormatError;

/// A directed graph. Of the attributes, it keeps those that mean something for an automaton.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Graph<'a> {
    /// The graph's name.
    pub name: Option<&'a str>,
    /// The graph's attribute `kind`, with which a file says what kind of automaton it holds.
    pub kind: Option<&'a str>,
    /// The nodes, in the order of their first mention.
    pub nodes: Vec<Node<'a>>,
    /// The edges, in the file's order.
    pub edges: Vec<Edge<'a>>,
}

/// A node of a [`Graph`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Node<'a> {
    /// Its identifier.
    pub name: &'a str,
    /// Its label as written; [`unescape`] gives the text.
    pub label: Option<&'a str>,
    /// Whether it is drawn with a double outline.
    pub accepting: bool,
    /// Whether it has another attribute with which some tools mark accepting states.
    pub is_marked: bool,
    /// The innermost named subgraph around its first mention.
    pub subgraph: Option<&'a str>,
    /// The line of its first mention.
    pub line: usize,
}

/// An edge of a [`Graph`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Edge<'a> {
    /// The position in [`Graph::nodes`] of its source.
    pub from: usize,
    /// The position in [`Graph::nodes`] of its target.
    pub to: usize,
    /// Its label as written, empty if it has none; [`unescape`] gives the text.
    pub label: &'a str,
    /// The line of its arrow.
    pub line: usize,
}

impl<'a> Graph<'a> {
    /// Parses one `digraph`.
    pub fn parse(text: &'a str) -> Result<Self, FormatError> {
        parser::parse(text)
    }
}

/// `text` as a label: quoted, and escaped so that Graphviz shows it as it is.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", escape(text, ""))
}

/// `text` with a backslash before quotes, backslashes and the characters of `special`.
pub(super) fn escape(text: &str, special: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' => escaped.push_str("\\n"),
            '\r' => escaped.push_str("\\r"),
            '"' | '\\' => escaped.extend(['\\', character]),
            _ if special.contains(character) => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// The text of a label. A backslash that escapes nothing stays, as in the symbol `\d`.
pub fn unescape(label: &str) -> String {
    let mut text = String::with_capacity(label.len());
    let mut characters = label.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('\n') => {}
            Some(escaped @ ('"' | '\\' | '|' | '{' | '}' | '<' | '>' | ' ')) => text.push(escaped),
            other => text.extend(['\\'].into_iter().chain(other)),
        }
    }
    text
}

/// The two parts of a label `name / weight`.
pub(crate) fn name_and_weight(label: &str, line: usize) -> Result<(String, f64), FormatError> {
    let (name, number) = label.rsplit_once(" / ").ok_or_else(|| {
        FormatError::at(line, format!("the label {label:?} has no weight; write \"name / 0.5\""))
    })?;
    Ok((unescape(name), weight(number, line)?))
}

pub(crate) fn weight(text: &str, line: usize) -> Result<f64, FormatError> {
    let weight = text.trim().parse().ok().filter(|weight: &f64| weight.is_finite());
    weight.ok_or_else(|| FormatError::at(line, format!("the weight {text:?} is no finite number")))
}

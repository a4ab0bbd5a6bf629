//! An alphabet from a vocabulary file.

use std::path::Path;

use autex_automata::Alphabet;
use autex_automata::formats::FormatError;
use serde_json::Value;

use autex_automata::formats::files::{FileError, read_text};

/// Reads the symbols of a [vocabulary](parse_vocabulary) file.
pub fn read_vocabulary(path: &Path) -> Result<Alphabet, FileError> {
    parse_vocabulary(&read_text(path)?).map_err(|error| FileError::new(path, error))
}

/// Reads a symbol a line, perhaps with a tab and its index; a JSON list; a JSON object from symbol
/// to index, or from index to symbol; or the `tokenizer.json` of Hugging Face.
///
/// Where the indices start at 1, index 0 is taken for padding.
///
/// ```
/// let alphabet = autex_models::parse_vocabulary(r#"{"close": 1, "open": 0}"#)?;
/// assert_eq!(alphabet.names(), ["open", "close"]);
/// # Ok::<(), autex_automata::formats::FormatError>(())
/// ```
pub fn parse_vocabulary(text: &str) -> Result<Alphabet, FormatError> {
    // A bracket alone on a line is a symbol, as in a language of brackets.
    let is_json = text.trim_start().starts_with(['[', '{']) && text.contains(['"', ',']);
    let names = match serde_json::from_str(text) {
        Ok(json @ (Value::Array(_) | Value::Object(_))) if is_json => from_json(&json)?,
        Err(error) if is_meant_as_json(text) => {
            return Err(FormatError::new(format!("this JSON is malformed: {error}")));
        }
        _ => from_lines(text)?,
    };
    if names.is_empty() {
        return Err(FormatError::new("there is no symbol; write one a line"));
    }
    Alphabet::new(names).map_err(FormatError::new)
}

/// Whether `text` opens a list or an object, and goes on as one would. Python prints single quotes.
fn is_meant_as_json(text: &str) -> bool {
    let Some(rest) = text.trim_start().strip_prefix(['[', '{']) else { return false };
    let first = rest.trim_start().lines().next().unwrap_or_default().trim();
    let is_quoted = first.starts_with(['"', '\'']) && first.chars().count() > 2;
    is_quoted || first.starts_with(|c: char| c.is_ascii_digit()) && first.contains([',', ':'])
}

/// A checkpoint's metadata holds JSON, or what an alphabet parses from.
pub(crate) fn from_metadata(text: &str) -> Result<Alphabet, FormatError> {
    match serde_json::from_str(text) {
        Ok(Value::Array(_) | Value::Object(_)) if text.len() > 2 => parse_vocabulary(text),
        _ => text.parse().map_err(FormatError::new),
    }
}

fn from_json(json: &Value) -> Result<Vec<String>, FormatError> {
    let name = |value: &Value| match value {
        Value::String(name) => Some(name.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    };
    let entry = |(key, value): (&String, &Value)| match value {
        Value::String(name) => Some((key.parse().ok()?, name.clone())),
        index => Some((index.as_u64()?, key.clone())),
    };
    let indexed: Option<Vec<_>> = match json.pointer("/model/vocab").unwrap_or(json) {
        Value::Array(names) => {
            (0..).zip(names).map(|(index, value)| Some((index, name(value)?))).collect()
        }
        Value::Object(entries) => entries.iter().map(entry).collect(),
        _ => None,
    };
    let fault = "expected a list of symbols, or an object that gives each symbol its index";
    in_order(indexed.ok_or_else(|| FormatError::new(fault))?)
}

fn from_lines(text: &str) -> Result<Vec<String>, FormatError> {
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.is_empty());
    if !text.contains('\t') {
        // A line of one space is the space.
        let name = |line: &str| if line.trim().is_empty() { line } else { line.trim() }.to_owned();
        return Ok(lines.map(|(line, _)| name(line)).collect());
    }
    let entry = |(line, number): (&str, usize)| {
        let entry = line
            .split_once('\t')
            .and_then(|(name, index)| Some((index.trim().parse().ok()?, name.into())));
        entry.ok_or_else(|| FormatError::at(number, "expected a symbol, a tab and its index"))
    };
    in_order(lines.map(entry).collect::<Result<_, _>>()?)
}

fn in_order(mut indexed: Vec<(u64, String)>) -> Result<Vec<String>, FormatError> {
    indexed.sort();
    if let Some((1, _)) = indexed.first() {
        indexed.insert(0, (0, "<pad>".into()));
    }
    let name = |(expected, (index, name)): (u64, (u64, String))| match index == expected {
        true => Ok(name),
        false => Err(FormatError::new(format!(
            "{name:?} has index {index}, where {expected} is due; number the symbols without gaps or repeats"
        ))),
    };
    (0..).zip(indexed).map(name).collect()
}

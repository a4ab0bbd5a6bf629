//! The envelope of every stored JSON file: an object that opens with `format` and `version`.
//!
//! ```
//! use autex_automata::formats::json::Format;
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Point { x: i32 }
//!
//! const POINT: Format = Format { name: "point", version: 1 };
//! let text = POINT.write(&Point { x: 3 })?;
//! assert_eq!(POINT.read::<Point>(&text)?.x, 3);
//! # Ok::<(), autex_automata::formats::FormatError>(())
//! ```

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::FormatError;

/// A stored format, at the newest version that this program knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// The value of the key `format`.
    pub name: &'static str,
    /// The value of the key `version`.
    pub version: u32,
}

#[derive(Deserialize)]
#[serde(expecting = "a JSON object")]
struct Header {
    format: Option<String>,
    version: Option<u32>,
}

#[derive(Serialize)]
struct Envelope<'a, T> {
    format: &'static str,
    version: u32,
    #[serde(flatten)]
    body: &'a T,
}

/// The format that a JSON object says it has, if it says.
pub fn format_of(text: &str) -> Result<Option<String>, FormatError> {
    Ok(parse::<Header>(text)?.format)
}

impl Format {
    /// Reads the object in `text`. Another format or a newer version is refused; an object that
    /// names neither, as other tools write them, is taken at its word.
    pub fn read<'a, T: Deserialize<'a>>(&self, text: &'a str) -> Result<T, FormatError> {
        let Self { name, version: known } = *self;
        let Header { format, version } = parse(text)?;
        if let Some(format) = format.filter(|format| format != name) {
            return Err(FormatError::new(format!("the format is {format:?}, not {name:?}")));
        }
        if let Some(version) = version.filter(|&version| version > known) {
            return Err(FormatError::new(format!(
                "this is version {version} of {name}, and this autex reads up to version {known}; \
                 upgrade autex"
            )));
        }
        parse(text)
    }

    /// Writes the fields of `body` after `format` and `version`, with a table's rows a line each.
    pub fn write(&self, body: &impl Serialize) -> Result<String, FormatError> {
        let envelope = Envelope { format: self.name, version: self.version, body };
        let mut text = String::new();
        lay_out(&serde_json::to_value(envelope).map_err(FormatError::new)?, "\n", &mut text);
        Ok(text + "\n")
    }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, FormatError> {
    serde_json::from_str(text).map_err(FormatError::new)
}

/// Like serde_json's pretty form, except that a list of plain values stays on one line.
fn lay_out(value: &Value, new_line: &str, text: &mut String) {
    let (brackets, items): (_, Vec<_>) = match value {
        Value::Object(fields) if !fields.is_empty() => {
            (['{', '}'], fields.iter().map(|(key, item)| (Some(key), item)).collect())
        }
        Value::Array(items) if items.iter().any(|item| item.is_array() || item.is_object()) => {
            (['[', ']'], items.iter().map(|item| (None, item)).collect())
        }
        _ => return text.push_str(&value.to_string()),
    };
    let indented = format!("{new_line}  ");
    for (index, (key, item)) in items.into_iter().enumerate() {
        text.push(if index == 0 { brackets[0] } else { ',' });
        text.push_str(&indented);
        if let Some(key) = key {
            text.push_str(&format!("{}: ", Value::from(key.as_str())));
        }
        lay_out(item, &indented, text);
    }
    text.push_str(new_line);
    text.push(brackets[1]);
}

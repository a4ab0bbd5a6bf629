//! An alphabet from a vocabulary file, which need not be just the inputs of a network.

use std::path::Path;

use autex_automata::Alphabet;
use autex_automata::formats::FormatError;
use autex_automata::formats::files::{FileError, read_text};
use autex_checkpoints::{Conventions, LoadError};
use serde::de::IgnoredAny;
use serde_json::Value;

pub(crate) const PADDING: &str = "<pad>";

/// How the symbols of an alphabet were given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Listing {
    /// As an option.
    #[default]
    Typed,
    /// In a file, where only their order tells their inputs.
    Ordered,
    /// In a file that has the index of each.
    Indexed,
}

/// Reads the symbols of a [vocabulary](parse_vocabulary) file.
pub fn read_vocabulary(path: &Path) -> Result<Alphabet, FileError> {
    read(path).map(|(alphabet, _)| alphabet)
}

pub(crate) fn read(path: &Path) -> Result<(Alphabet, Listing), FileError> {
    parse(&read_text(path)?).map_err(|error| FileError::new(path, error))
}

/// Reads a symbol a line, perhaps with a tab and its index; a JSON list; a JSON object from symbol
/// to index, or from index to symbol; the JSON of Keras's `Tokenizer`; or the `tokenizer.json` of
/// Hugging Face.
///
/// A symbol with no name is padding, and so is index 0 where the indices start at 1.
///
/// ```
/// let alphabet = autex_models::parse_vocabulary(r#"{"close": 1, "open": 0}"#)?;
/// assert_eq!(alphabet.names(), ["open", "close"]);
/// # Ok::<(), autex_automata::formats::FormatError>(())
/// ```
pub fn parse_vocabulary(text: &str) -> Result<Alphabet, FormatError> {
    parse(text).map(|(alphabet, _)| alphabet)
}

fn parse(text: &str) -> Result<(Alphabet, Listing), FormatError> {
    // A bracket alone on a line is a symbol, as in a language of brackets.
    let is_json = text.trim_start().starts_with(['[', '{']) && text.contains(['"', ',']);
    let (mut names, listing) = match serde_json::from_str(text) {
        Ok(json @ Value::Array(_)) if is_json => (from_json(&json)?, Listing::Ordered),
        Ok(json @ Value::Object(_)) if is_json => (from_object(&json)?, Listing::Indexed),
        Err(error) if is_meant_as_json(text) => {
            return Err(FormatError::new(format!("this JSON is malformed: {error}")));
        }
        _ if text.contains('\t') => (from_table(text)?, Listing::Indexed),
        _ => (from_lines(text), Listing::Ordered),
    };
    if names.is_empty() {
        return Err(FormatError::new("there is no symbol; write one a line"));
    }
    if !names.iter().any(|name| is_padding(name))
        && let Some(nameless) = names.iter_mut().find(|name| name.is_empty())
    {
        *nameless = PADDING.into();
    }
    Ok((Alphabet::new(names).map_err(FormatError::new)?, listing))
}

pub(crate) fn is_padding(name: &str) -> bool {
    [PADDING, "[pad]"].iter().any(|usual| name.eq_ignore_ascii_case(usual))
}

/// Makes `names` as many as a network's `count` of inputs, where a question allows that, and gives
/// the inputs that no word uses. The names of `markers` must stay.
pub(crate) fn fit(
    names: &mut Vec<String>,
    count: usize,
    listing: Listing,
    markers: &[&String],
    conventions: &mut Conventions,
) -> Result<Vec<usize>, LoadError> {
    // Without indices, another size is likelier to be a lost line or a slip, which shifts symbols.
    let may_differ =
        |question| listing == Listing::Indexed || conventions.given(question).is_some();
    let starts_with_padding = names.first().is_some_and(|name| is_padding(name));
    let mut unused = Vec::new();
    if let Some(spare) = names.get(count..).filter(|spare| !spare.is_empty()) {
        let is_needed = |name| markers.contains(&name) || is_padding(name);
        if may_differ("spare-names") && !spare.iter().any(is_needed) {
            let kept =
                match spare.len() == 1 && starts_with_padding {
                    true => conventions
                        .ask("spare-names", &[("unused", Some(0)), ("shifted", Some(1))])?,
                    false => conventions
                        .choose("spare-names", &[("unused", Some(0)), ("wrong", None)])?,
                };
            if let Some(first) = kept {
                *names = names[first..][..count].to_vec();
            }
        }
    } else if names.len() < count && count <= Alphabet::MAX_SYMBOLS && may_differ("spare-inputs") {
        // Code often adds to each index, to make room for padding that the vocabulary lacks.
        let places = [("last", names.len()), ("first", 0)];
        let first = match starts_with_padding {
            true => conventions.choose("spare-inputs", &places)?,
            false => conventions.ask("spare-inputs", &places)?,
        };
        unused.extend(first..first + count - names.len());
        names.splice(first..first, unused.iter().map(|input| format!("<input {input}>")));
    }

    // As symbols, these would put spaces between the characters of every word.
    let is_long = |&at: &usize| {
        let name = &names[at];
        let is_taken = is_padding(name) || markers.contains(&name);
        name.chars().count() > 1 && !is_taken && unused.binary_search(&at).is_err()
    };
    let is_special = |&at: &usize| {
        let bare = names[at].trim_matches(['<', '>', '[', ']']);
        ["unk", "oov", "sep", "mask"].iter().any(|usual| bare.eq_ignore_ascii_case(usual))
    };
    let long = Vec::from_iter((0..names.len()).filter(is_long));
    if !long.is_empty()
        && long.iter().all(is_special)
        && (listing != Listing::Typed || conventions.given("special-inputs").is_some())
        && conventions.offer("special-inputs", &[("unused", true), ("symbols", false)])?
    {
        unused.extend(long);
        unused.sort_unstable();
    }
    Ok(unused)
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
    let is_json = text.trim_start().starts_with(['[', '{'])
        && serde_json::from_str::<IgnoredAny>(text).is_ok();
    if is_json && text.len() > 2 {
        parse_vocabulary(text)
    } else {
        text.parse().map_err(FormatError::new)
    }
}

fn from_object(json: &Value) -> Result<Vec<String>, FormatError> {
    if json["class_name"] != "Tokenizer" {
        return from_json(json.pointer("/model/vocab").unwrap_or(json));
    }
    // Keras writes its tables as JSON within JSON, and lists every word that it has seen.
    let config = &json["config"];
    let table = config["word_index"].as_str().and_then(|text| serde_json::from_str(text).ok());
    let table =
        table.ok_or_else(|| FormatError::new("this tokenizer of Keras has no word_index"))?;
    let mut names = from_json(&table)?;
    if let Some(used @ 1..) = config["num_words"].as_u64() {
        names.truncate(usize::try_from(used).unwrap_or(usize::MAX));
    }
    Ok(names)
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
    let indexed: Option<Vec<_>> = match json {
        Value::Array(names) => {
            (0..).zip(names).map(|(index, value)| Some((index, name(value)?))).collect()
        }
        Value::Object(entries) => entries.iter().map(entry).collect(),
        _ => None,
    };
    let fault = "expected a list of symbols, or an object that gives each symbol its index";
    in_order(indexed.ok_or_else(|| FormatError::new(fault))?)
}

fn from_lines(text: &str) -> Vec<String> {
    // A line of one space is the space.
    let name = |line: &str| if line.trim().is_empty() { line } else { line.trim() }.to_owned();
    text.lines().filter(|line| !line.is_empty()).map(name).collect()
}

fn from_table(text: &str) -> Result<Vec<String>, FormatError> {
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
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
        indexed.insert(0, (0, PADDING.into()));
    }
    let name = |(expected, (index, name)): (u64, (u64, String))| match index == expected {
        true => Ok(name),
        false => Err(FormatError::new(format!(
            "{name:?} has index {index}, where {expected} is due; number the symbols without gaps or repeats"
        ))),
    };
    (0..).zip(indexed).map(name).collect()
}

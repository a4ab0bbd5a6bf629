//! Keras's JSON, which Python wrote.

use serde_json::Value;

use crate::LoadError;

/// The most bytes of a model's configuration.
const MAX_BYTES: usize = 16 << 20;

pub(super) fn parse(json: &[u8]) -> Result<Value, LoadError> {
    if json.len() > MAX_BYTES {
        return Err(LoadError::Limit("the model's configuration is larger than 16 MiB".into()));
    }
    let mut value = serde_json::from_slice(&quote_non_finite(json))
        .map_err(|error| LoadError::damaged(format!("its JSON: {error}")))?;
    unwrap(&mut value);
    Ok(value)
}

/// Python writes `NaN` and `Infinity` as bare words, which JSON lacks.
fn quote_non_finite(mut json: &[u8]) -> Vec<u8> {
    const WORDS: [&[u8]; 3] = [b"NaN", b"Infinity", b"-Infinity"];
    let mut quoted = Vec::with_capacity(json.len());
    let mut is_in_text = false;
    while let Some(&byte) = json.first() {
        let word = WORDS.into_iter().find(|word| !is_in_text && json.starts_with(word));
        let length = word.map_or(if byte == b'\\' { 2 } else { 1 }, <[u8]>::len);
        let (token, rest) = json.split_at(length.min(json.len()));
        let quote = word.map(|_| &b'"');
        quoted.extend(quote.into_iter().chain(token).chain(quote));
        is_in_text ^= byte == b'"';
        json = rest;
    }
    quoted
}

/// Puts plain lists and numbers in the place of the objects that stand for tuples and arrays.
fn unwrap(value: &mut Value) {
    let inner = match (value["class_name"].as_str(), value["type"].as_str()) {
        (Some("__tuple__"), _) if value["items"].is_array() => Some("/items"),
        (Some("__tuple__"), _) => Some("/config"),
        (Some("__numpy__"), _) => Some("/config/value"),
        (None, Some("ndarray")) => Some("/value"),
        _ => None,
    };
    if let Some(inner) = inner.and_then(|path| value.pointer_mut(path)) {
        *value = inner.take();
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(unwrap),
        Value::Object(entries) => entries.values_mut().for_each(unwrap),
        _ => {}
    }
}

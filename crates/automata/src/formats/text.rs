//! From bytes to text.

use std::io::Read;

use super::FormatError;

/// The size of the largest text that is read.
pub const MAX_TEXT_BYTES: usize = 256 << 20;

/// Reads `source` to its end and [`decode`]s it.
pub fn read_text(source: impl Read) -> Result<String, FormatError> {
    let mut bytes = Vec::new();
    source.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(FormatError::new)?;
    decode(&bytes)
}

/// Decodes UTF-8, or the UTF-16 that a byte-order mark announces. Every line ends in `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, FormatError> {
    if bytes.len() > MAX_TEXT_BYTES {
        let limit = MAX_TEXT_BYTES >> 20;
        return Err(FormatError::new(format!("the text is over the limit of {limit} MiB")));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let fault = if malformed { text.find('\u{fffd}') } else { text.find('\0') };
    if let Some(at) = fault {
        if let Some(cause) = binary(bytes) {
            return Err(FormatError::new(cause));
        }
        let line = text[..at].matches('\n').count() + 1;
        return Err(FormatError::at(line, "this is not UTF-8 text; save the file as UTF-8"));
    }
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    })
}

/// What `bytes` are, if they are no text in any encoding.
fn binary(bytes: &[u8]) -> Option<&'static str> {
    // Text has none of these, but UTF-16 has the zero.
    let is_control = |byte: &u8| matches!(byte, 1..=8 | 14..=25);
    match bytes {
        [0x1f, 0x8b, ..] => Some("the file is compressed with gzip; unpack it first"),
        [b'P', b'K', 3, 4, ..] => Some("the file is a zip archive, and no text; unpack it first"),
        [b'B', b'Z', b'h', ..] | [0xfd, b'7', b'z', ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            Some("the file is compressed; unpack it first")
        }
        _ => bytes.iter().take(1024).any(is_control).then_some("the file is binary, and no text"),
    }
}

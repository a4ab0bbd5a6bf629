//! A file of words of any size, read a part at a time.

use std::io::{BufRead, Read};

use super::words::{begins_plain, read_plain};
use super::{FormatError, MAX_TEXT_BYTES, decode, read_text, read_words};
use crate::{Alphabet, Words};

/// About how many bytes make a batch.
const BATCH_BYTES: u64 = 1 << 20;

/// The words of a file in any of [the formats for words](read_words), in batches.
///
/// A plain file in UTF-8 may have any size, and takes a few MiB of memory. Any other is one batch,
/// since its format shows only in the whole.
///
/// ```
/// use autex_automata::formats::WordBatches;
///
/// let bits = "01".parse()?;
/// let mut count = 0;
/// for batch in WordBatches::new("011\n1\n".as_bytes(), &bits) {
///     count += batch?.len();
/// }
/// assert_eq!(count, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct WordBatches<'a, R> {
    source: R,
    alphabet: &'a Alphabet,
    lines_read: usize,
    has_ended: bool,
}

impl<'a, R: BufRead> WordBatches<'a, R> {
    /// The words over `alphabet` in `source`.
    pub fn new(source: R, alphabet: &'a Alphabet) -> Self {
        Self { source, alphabet, lines_read: 0, has_ended: false }
    }

    fn read(&mut self) -> Result<Words, FormatError> {
        let mut bytes = Vec::with_capacity(2 * BATCH_BYTES as usize);
        let count = (&mut self.source)
            .take(BATCH_BYTES)
            .read_to_end(&mut bytes)
            .map_err(FormatError::new)?;
        self.has_ended = (count as u64) < BATCH_BYTES;
        if !self.has_ended {
            let mut rest_of_line = (&mut self.source).take(MAX_TEXT_BYTES as u64);
            rest_of_line.read_until(b'\n', &mut bytes).map_err(FormatError::new)?;
        }

        let text = decode(&bytes).map_err(|error| error.after_lines(self.lines_read));
        if self.lines_read == 0 {
            if self.has_ended {
                return read_words(&text?, self.alphabet);
            }
            // UTF-16 has zeros, and cannot be cut at the byte of a line break.
            if bytes.contains(&0)
                || !text.as_ref().is_ok_and(|text| begins_plain(text, self.alphabet))
            {
                self.has_ended = true;
                return read_words(
                    &read_text(bytes.as_slice().chain(&mut self.source))?,
                    self.alphabet,
                );
            }
        }
        let words = read_plain(&text?, self.lines_read + 1, self.alphabet)?;
        self.lines_read += words.len();
        Ok(words)
    }
}

impl<R: BufRead> Iterator for WordBatches<'_, R> {
    type Item = Result<Words, FormatError>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = (!self.has_ended).then(|| self.read())?;
        self.has_ended |= batch.is_err();
        Some(batch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_file_gives_the_words_and_the_faults_that_it_gives_whole() {
        let alphabet: Alphabet = "01é".parse().unwrap();
        let rows = Vec::from_iter((0..100_000).map(|number| format!("{number:b}é\t{number}")));
        let plain = rows.join("\n");
        let utf16 =
            Vec::from_iter(format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes));
        let counted = format!("200000 2\n{}", "1 2 0 1\n".repeat(200_000));
        let texts = [
            rows.join("\r\n"),
            rows.join("\r"),
            format!("{plain}\n\n2\n"),
            format!("{plain}\n\0"),
            counted,
            plain,
        ];
        for bytes in texts.into_iter().map(String::into_bytes).chain([utf16]) {
            let batches: Result<Vec<_>, _> =
                WordBatches::new(bytes.as_slice(), &alphabet).collect();
            let streamed =
                batches.map(|batches| batches.iter().flat_map(Words::iter).collect::<Words>());
            assert!(streamed == decode(&bytes).and_then(|text| read_words(&text, &alphabet)));
        }
    }
}

//! Words that repeat a short piece many times.

use crate::{Alphabet, Symbol};

const LONGEST_PIECE: usize = 8;
const FEWEST_REPEATS: usize = 4;
const FEWEST_SYMBOLS: usize = 8;

/// A stretch `vⁿ` of a word.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Repetition {
    /// Where it begins.
    pub start: usize,
    /// The length of `v`.
    pub piece: usize,
    /// `n`.
    pub times: usize,
}

impl Repetition {
    /// The longest in `word`, if one is long enough to be worth a mention.
    pub fn longest(word: &[Symbol]) -> Option<Self> {
        let mut longest: Option<Self> = None;
        for piece in 1..=LONGEST_PIECE {
            let mut start = 0;
            for end in piece..word.len() {
                if word[end] != word[end - piece] {
                    start = end + 1 - piece;
                }
                let found = Self { start, piece, times: (end + 1 - start) / piece };
                let to_beat = longest.map_or(FEWEST_SYMBOLS - 1, Self::span);
                if found.times >= FEWEST_REPEATS && found.span() > to_beat {
                    longest = Some(found);
                }
            }
        }
        longest
    }

    /// How many symbols it covers.
    pub fn span(self) -> usize {
        self.piece * self.times
    }
}

/// A word for people to read: in quotes, with long repetitions folded.
///
/// ```
/// let bits: autex_automata::Alphabet = "01".parse()?;
/// let word = bits.parse("1101010101011")?;
/// assert_eq!(autex_automata::abbreviate(&bits, &word), r#""1" + "10"×5 + "11""#);
/// # Ok::<(), autex_automata::AlphabetError>(())
/// ```
pub fn abbreviate(alphabet: &Alphabet, word: &[Symbol]) -> String {
    const DEEPEST_FOLD: usize = 3;
    let mut parts = Vec::new();
    fold(alphabet, word, DEEPEST_FOLD, &mut parts);
    if parts.is_empty() { "\"\"".into() } else { parts.join(" + ") }
}

fn fold(alphabet: &Alphabet, word: &[Symbol], depth: usize, parts: &mut Vec<String>) {
    match Repetition::longest(word).filter(|_| depth > 0) {
        Some(found @ Repetition { start, piece, times }) => {
            fold(alphabet, &word[..start], depth - 1, parts);
            parts.push(format!("{}×{times}", quoted(&alphabet.format(&word[start..][..piece]))));
            fold(alphabet, &word[start + found.span()..], depth - 1, parts);
        }
        None if word.is_empty() => {}
        None => parts.push(quoted(&alphabet.format(word))),
    }
}

/// `text` in quotes, with escapes for what cannot be seen. `{:?}` would also escape the combining
/// marks that are the vowels of Thai or Hindi, which `escape_debug` does only at the start.
pub(crate) fn quoted(text: &str) -> String {
    let escaped = format!(" {text}").escape_debug().to_string().replace("\\'", "'");
    format!("\"{}\"", &escaped[1..])
}

//! Bracket pairs as people write them.

use autex_automata::{Alphabet, Symbol, Word};

/// An opener and its closer.
pub(super) type Pair = (Symbol, Symbol);

/// Reads pairs such as `() []`, `()[]` or `begin,end if,fi`: openers and closers in turn, with or
/// without spaces and commas between them.
pub(super) fn parse(text: &str, alphabet: &Alphabet) -> Result<Vec<Pair>, String> {
    let mut symbols = Word::new();
    for piece in text.split([' ', ',']).map(str::trim).filter(|piece| !piece.is_empty()) {
        let characters = piece.char_indices().map(|(at, c)| &piece[at..at + c.len_utf8()]);
        let word = alphabet.word([piece]).or_else(|_| alphabet.word(characters));
        symbols.extend(word.map_err(|_| {
            format!("{piece:?} names a symbol that the model lacks; its alphabet is {alphabet}")
        })?);
    }
    match symbols.as_chunks() {
        (pairs @ [_, ..], []) => Ok(pairs.iter().map(|&pair| pair.into()).collect()),
        _ => Err(format!(
            "{text:?} is no list of pairs; write each opener before its closer, as in \"() []\""
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_are_read_however_they_are_separated() {
        let alphabet = Alphabet::new(["(", ")", "if", "fi", "[", "]"]).unwrap();
        let read = |text| {
            let pairs = parse(text, &alphabet)?;
            Ok::<Vec<_>, String>(pairs.iter().map(|(open, close)| (open.0, close.0)).collect())
        };
        for text in ["() []", "()[]", "(),[]", " ( )  [ ]\r\n", "(,), [,]"] {
            assert_eq!(read(text), Ok(vec![(0, 1), (4, 5)]), "{text}");
        }
        assert_eq!(read("if,fi ()"), Ok(vec![(2, 3), (0, 1)]));
        assert!(read("{}").unwrap_err().contains("lacks"));
        assert!(read("() [").unwrap_err().contains("no list of pairs"));
        assert!(read("").unwrap_err().contains("no list of pairs"));
    }
}

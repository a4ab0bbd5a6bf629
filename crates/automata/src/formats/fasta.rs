//! Sequences in FASTA.

use super::FormatError;
use crate::{Alphabet, Word, Words};

/// Whether `text` begins as FASTA does. Where a symbol begins with `>`, words may too.
pub(super) fn is_in(text: &str, alphabet: &Alphabet) -> bool {
    let first = text.lines().find(|row| !row.trim().is_empty() && !row.starts_with(';'));
    first.is_some_and(|row| row.starts_with('>'))
        && !alphabet.names().iter().any(|name| name.starts_with('>'))
}

/// A word for each record. The format gives case no meaning, so a letter that the alphabet has only
/// in the other case is read as that.
pub(super) fn read(text: &str, alphabet: &Alphabet) -> Result<Words, FormatError> {
    let mut records: Vec<Word> = Vec::new();
    for (line, row) in (1..).zip(text.lines()).filter(|(_, row)| !row.starts_with(';')) {
        if row.starts_with('>') {
            records.push(Word::new());
            continue;
        }
        let Some(record) = records.last_mut() else { continue };
        for letter in row.chars().filter(|letter| !letter.is_whitespace()) {
            let cases = [letter, letter.to_ascii_uppercase(), letter.to_ascii_lowercase()];
            let symbol =
                cases.iter().find_map(|case| alphabet.symbol(case.encode_utf8(&mut [0; 4])));
            record.push(symbol.ok_or_else(|| {
                let cause = format!("the sequence has {letter:?}, and the alphabet is {alphabet}");
                FormatError::at(line, cause)
            })?);
        }
    }
    Ok(records.into_iter().collect())
}

#[cfg(test)]
mod tests {
    use crate::Alphabet;
    use crate::formats::read_words;

    #[test]
    fn a_record_is_a_word_whatever_its_lines_and_its_case() -> Result<(), Box<dyn std::error::Error>>
    {
        let bases: Alphabet = "ACGT".parse()?;
        let fasta = "\n;a remark\n>one | first\nACG \ntt\n\n>none\n>two\nG";
        assert_eq!(read_words(fasta, &bases)?, read_words("ACGTT\n\nG", &bases)?);
        let refusal = read_words(">one\nAC\nANT", &bases).err().ok_or("N is no symbol")?;
        assert!(refusal.to_string().starts_with("line 3: the sequence has 'N'"));
        assert_eq!(read_words("><\n<", &"<>".parse()?)?.len(), 2);
        Ok(())
    }
}

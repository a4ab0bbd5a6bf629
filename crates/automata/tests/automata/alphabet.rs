//! Alphabets, and batches of words.

use autex_automata::{Alphabet, Symbol, Words};

use crate::assert_refused;

#[test]
fn words_are_characters_or_names_between_spaces() {
    for (alphabet, text, word) in [("aé", "éa", [1, 0]), ("go, x", "x go", [1, 0])] {
        let alphabet: Alphabet = alphabet.parse().unwrap();
        assert_eq!(alphabet.parse(text).unwrap(), word.map(Symbol));
        assert_eq!(alphabet.format(&word.map(Symbol)), text);
        assert_eq!(alphabet.name(Symbol(2)), "\u{fffd}");
        assert!(!alphabet.is_empty());
    }
    assert!(Alphabet::numbered(0).unwrap().is_empty());
}

#[test]
fn a_long_alphabet_is_shown_by_its_start() {
    assert!(Alphabet::numbered(40).unwrap().to_string().ends_with(" 38 39"));
    assert!(Alphabet::numbered(41).unwrap().to_string().ends_with(" 38 39 … (41 symbols)"));
}

#[test]
fn what_is_no_alphabet_is_refused() {
    assert_refused("a,b,,c".parse::<Alphabet>(), "symbol 3 of the alphabet is empty");
    assert_refused("aba".parse::<Alphabet>(), "names \"a\" twice");
    assert_refused(Alphabet::numbered(usize::MAX), "more than 1048576 symbols");
}

#[test]
fn a_batch_keeps_its_words_apart() {
    let [a, b] = [Symbol(0), Symbol(1)];
    let mut words = Words::from_iter([&[a, b][..], &[]]);
    words.push_joined(&[&[b], &[], &[a]]);
    assert_eq!(Vec::from_iter(words.iter()), [&[a, b][..], &[], &[b, a]]);
    assert_eq!((words.symbols(), words.is_empty()), (&[a, b, b, a][..], false));
    words.clear();
    assert_eq!((words.is_empty(), words), (true, Words::new()));
}

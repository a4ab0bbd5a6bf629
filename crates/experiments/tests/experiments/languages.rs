//! The languages, against their definitions in words.

use autex_automata::{Dfa, Symbol};
use autex_experiments::languages::{Definition, Language};

use crate::fixtures;

fn define(language: Language) -> Definition {
    language.define(&fixtures()).expect("a known language")
}

fn weight(definition: &Definition, text: &str) -> f64 {
    definition.weight(&definition.alphabet().parse(text).expect("a word of the alphabet"))
}

#[test]
fn tomitas_languages_are_as_the_paper_words_them() {
    let runs = |word: &str| -> Vec<(u8, usize)> {
        word.as_bytes().chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect()
    };
    let odd_after_odd = |word: &str| {
        let odd = runs(word).into_iter().filter(|(_, length)| length % 2 == 1);
        odd.skip_while(|&(bit, _)| bit == b'0').any(|(bit, _)| bit == b'0')
    };
    let count = |word: &str, bit: char| word.matches(bit).count();
    let rules: [&dyn Fn(&str) -> bool; 7] = [
        &|word| !word.contains('0'),
        &|word| word == "10".repeat(word.len() / 2),
        &|word| !odd_after_odd(word),
        &|word| !word.contains("000"),
        &|word| count(word, '0') % 2 == 0 && count(word, '1') % 2 == 0,
        &|word| count(word, '0') % 3 == count(word, '1') % 3,
        &|word| word.matches("10").count() <= 1,
    ];
    for (number, rule) in (1..).zip(rules) {
        let language = define(Language::Tomita(number));
        for word in (1..1 << 11).map(|bits: u32| format!("{bits:b}")[1..].to_owned()) {
            assert_eq!(weight(&language, &word) == 1.0, rule(&word), "{number}: {word:?}");
        }
    }
}

#[test]
fn words_have_the_weights_that_their_languages_give() {
    let cases: [(Language, &[(&str, f64)]); 5] = [
        (Language::Parentheses, &[("", 1.0), ("a(a)ba", 1.0), (")(", 0.0), ("(()", 0.0)]),
        (Language::Email, &[("a1@2.co.uk", 1.0), ("0@m.com", 0.0), ("a@b.org", 0.0)]),
        (Language::AnBn, &[("aabb", 1.0), ("abab", 0.0), ("aab", 0.0)]),
        (Language::Dyck, &[("{[a]}(b)", 1.0), ("[([a]])", 0.0)]),
        (Language::WeightedParentheses, &[("1(2)", 0.5), ("(()3)()", 0.75), ("((1)", 0.0)]),
    ];
    for (language, words) in cases {
        let definition = define(language);
        for &(word, expected) in words {
            assert_eq!(weight(&definition, word), expected, "{word:?}");
        }
    }
}

#[test]
fn samples_are_seeded_and_have_the_right_share_of_members() {
    let cases = [
        (Language::Parentheses, 550..=800),
        (Language::Email, 450..=700),
        (Language::AnBn, 1000..=1000),
        (Language::Dyck, 1000..=1000),
    ];
    for (language, members) in cases {
        let definition = define(language.clone());
        let [words, again, other] = [0, 0, 1].map(|seed| definition.words(1000, seed).unwrap());
        assert!(words.len() == 1000 && words == again && words != other, "{language}");
        let count = words.iter().filter(|word| definition.accepts(word)).count();
        assert!(members.contains(&count), "{language}: {count}");
    }
}

#[test]
fn a_counter_is_right_as_deep_as_it_counts() {
    let parentheses = define(Language::Parentheses);
    let nesting = parentheses.nesting().unwrap();
    for most in 0..5usize {
        let step = |depth: &Option<usize>, symbol: Symbol| match symbol.index() {
            0 => depth.map(|depth| depth + 1).filter(|&depth| depth <= most),
            1 => depth.and_then(|depth| depth.checked_sub(1)),
            _ => *depth,
        };
        let counter = Dfa::explore(28, Some(0), step, |&depth| depth == Some(0));
        assert_eq!(
            (nesting.right_to_depth(&counter), nesting.deepest_nest(&counter)),
            (most, most)
        );
    }
    assert_eq!(nesting.right_to_depth(&Dfa::constant(28, true)), 0);
}

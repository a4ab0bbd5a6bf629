//! Scorecards, against plain counting on strings.

use autex_automata::scorecard::{Scorecard, Tally, Term};
use autex_automata::{Alphabet, Automaton, FileFormat, Output, Symbol, SymbolSet, abbreviate};

use crate::{all_words, assert_refused};

const STORED: &str = include_str!("../../../../fixtures/formats/scorecard.json");

#[test]
fn the_stored_scorecard_adds_up_its_points() {
    let card = Automaton::parse(STORED).unwrap();
    for word in all_words(2, 7) {
        let text = card.alphabet().format(&word);
        let pairs = (0..text.len()).filter(|&at| text[at..].starts_with("aa")).count() as i32;
        let total = 2 * pairs + i32::from(text.len() >= 4) - 2 * i32::from(text.starts_with('b'))
            + 4 * i32::from(text.ends_with("ba") || text.ends_with("bb"));
        assert_eq!(card.run(&word).unwrap(), Output::Verdict(total > 3), "{text}");
    }
    assert_eq!(card.to_text(FileFormat::Json).unwrap(), STORED);
    let lines = "+2  for each aa\n+1  if its length is 4 or more\n−2  if it starts with b\n\
                 +4  if it ends with b?\naccepts above 3";
    assert_eq!(card.describe(), [("scorecard", lines.to_owned())]);
}

#[test]
fn the_first_of_the_highest_columns_wins() {
    let pattern = vec![SymbolSet::any(1)];
    let term = Term { pattern, tally: Tally::Each, points: vec![0, 1, 2] };
    let card = Scorecard::new(1, vec![0, -1, -4], vec![term]).unwrap();
    assert_eq!([0, 1, 2, 3, 4].map(|length| card.run(&vec![Symbol(0); length])), [0, 0, 1, 1, 2]);
    for (classes, class) in [(2, 0), (2, 1), (3, 0), (3, 2)] {
        assert_eq!(Scorecard::constant(1, classes, class).run(&[]), class);
    }
}

#[test]
fn a_faulty_scorecard_is_refused_with_its_term() {
    assert_refused(Automaton::parse(&STORED.replace("[4]", "[4, 1]")), "term 4 has points for 2");
    assert_refused(Automaton::parse(&STORED.replace("[null]", "[]")), "term 2 has an empty");
    assert_refused(Automaton::parse(&STORED.replace("[\"b\"]", "[\"c\"]")), "term 3: unknown");
    assert_refused(Automaton::parse(STORED).unwrap().to_text(FileFormat::Dot), "save it as .json");
}

#[test]
fn a_set_is_named_by_ranges_by_what_it_lacks_or_by_its_first_members() {
    let tokens = Alphabet::new((0..300).map(|number| format!("w{number}"))).unwrap();
    let name =
        |members: Vec<u32>| SymbolSet::new(300, members.into_iter().map(Symbol)).name(&tokens, 12);
    assert_eq!(name((5..120).rev().collect()), "[w5-w119]");
    assert_eq!(name((0..300).filter(|&number| number != 7).collect()), "[^w7]");
    assert_eq!(name((0..100).map(|number| 198 - 2 * number).collect()), "[w198 w196 … 98 more]");

    let marks: Alphabet = "^-]?abcdxz".parse().unwrap();
    let name = |text| SymbolSet::new(10, marks.parse(text).unwrap()).name(&marks, 20);
    assert_eq!([name("?"), name("^-"), name("a")], ["[?]", "[\\-\\^]", "a"]);
}

#[test]
fn combining_marks_are_printed_as_they_are() {
    let letters: Alphabet = "e\u{301}ก\u{e31}\"\t\u{202e}".parse().unwrap();
    let word = Vec::from_iter(Symbol::all(letters.len()));
    assert_eq!(abbreviate(&letters, &word), "\"e\u{301}ก\u{e31}\\\"\\t\\u{202e}\"");
}

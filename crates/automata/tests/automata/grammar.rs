//! Systems as grammars.

use std::collections::{BTreeMap, BTreeSet};

use autex_automata::spa::{Signature, Spa};
use autex_automata::{Alphabet, Automaton, Dfa, Machine, State, Symbol};
use rand::{RngExt, SeedableRng};

use crate::all_words;
use crate::spa::{PALINDROMES, alphabet, listing, random};

fn accepted(system: &Spa, alphabet: &Alphabet, max_length: usize) -> BTreeSet<String> {
    let words = all_words(alphabet.len(), max_length);
    words.iter().filter(|word| system.accepts(word)).map(|word| alphabet.format(word)).collect()
}

/// The words of a grammar up to a length, by a reading of its text that shares nothing with autex.
struct Derivation<'a> {
    rules: BTreeMap<&'a str, BTreeSet<String>>,
    max_length: usize,
}

type Tokens<'a> = std::iter::Peekable<std::str::SplitWhitespace<'a>>;

impl<'a> Derivation<'a> {
    fn words(grammar: &'a str, max_length: usize) -> BTreeSet<String> {
        let mut derivation = Self { rules: BTreeMap::new(), max_length };
        loop {
            let before = derivation.rules.clone();
            for (name, body) in grammar.lines().map(|line| line.split_once("::=").unwrap()) {
                let words = derivation.choice(&mut body.split_whitespace().peekable());
                derivation.rules.insert(name.trim(), words);
            }
            if derivation.rules == before {
                return before["S"].clone();
            }
        }
    }

    fn choice(&self, tokens: &mut Tokens<'_>) -> BTreeSet<String> {
        let mut words = BTreeSet::from([String::new()]);
        while let Some(token) = tokens.next_if(|token| !token.starts_with(')')) {
            if token == "|" {
                return &words | &self.choice(tokens);
            }
            let (atom, last) = match token {
                "(" => (self.choice(tokens), tokens.next().unwrap()),
                _ => (self.atom(token.trim_end_matches(['*', '+', '?'])), token),
            };
            let before = words.clone();
            words = self.joined(&words, &atom);
            for _ in 0..if last.ends_with(['*', '+']) { self.max_length } else { 0 } {
                words = &words | &self.joined(&words, &atom);
            }
            if last.ends_with(['*', '?']) {
                words.extend(before);
            }
        }
        words
    }

    fn atom(&self, token: &str) -> BTreeSet<String> {
        match token.chars().collect::<Vec<_>>()[..] {
            ['"', ..] => BTreeSet::from([token.trim_matches('"').to_owned()]),
            ['[', first, '-', last, ']'] => (first..=last).map(String::from).collect(),
            ['[', ref listed @ .., ']'] => listed.iter().map(char::to_string).collect(),
            _ => self.rules.get(token).cloned().unwrap_or_default(),
        }
    }

    fn joined(&self, left: &BTreeSet<String>, right: &BTreeSet<String>) -> BTreeSet<String> {
        let pairs = left.iter().flat_map(|u| right.iter().map(move |v| (u, v)));
        let fitting = pairs.filter(|(u, v)| u.len() + v.len() <= self.max_length);
        fitting.map(|(u, v)| format!("{u}{v}")).collect()
    }
}

#[test]
fn the_palindrome_system_has_the_papers_grammar() {
    let (alphabet, system) = Spa::from_json(PALINDROMES).unwrap();
    let paper = r#"S ::= "F" F "R"
        F ::= "" | "a" | "b" | "a" S "a" | "b" S "b" | "G" G "R"
        G ::= "c" | "c" "G" G "R" "c" | S"#;
    assert_eq!(accepted(&system, &alphabet, 7), Derivation::words(paper, 7));
    assert_eq!(Derivation::words(&system.grammar(&alphabet), 13), Derivation::words(paper, 13));
    assert!(system.accepts(&alphabet.parse("FaFGcRRaR").unwrap()));
    let sizes = system.signature().procedures().map(|p| system.procedure(p).states());
    assert_eq!(sizes.collect::<Vec<_>>(), [7, 5]);
}

#[test]
fn a_grammar_derives_the_words_that_its_system_accepts() {
    let large = Signature::bracketed(5, &[(Symbol(0), Symbol(1))]).unwrap();
    for system in (0..36).map(random).chain(Spa::random(large, 12, 0)) {
        let grammar = system.grammar(&alphabet());
        assert_eq!(Derivation::words(&grammar, 5), accepted(&system, &alphabet(), 5), "{grammar}");
    }
}

#[test]
fn a_grammar_keeps_any_symbol_as_text() {
    let alphabet = Alphabet::new(["\"", "it's \"x\"", "\n", "]", "a", "c", "d", "e"]).unwrap();
    let grammar = Spa::from(&Dfa::constant(alphabet.len(), true)).grammar(&alphabet);
    assert_eq!(grammar, "S ::= ( [ac-e] | #xA | '\"' | \"]\" | 'it' #x27 's \"x\"' )*\n");
}

#[test]
fn a_procedure_is_named_after_a_capitalised_call() {
    let alphabet = Alphabet::new(["A", "B-", "c", "S", "x", ")"]).unwrap();
    let signature = Signature::instrumented(6, &[0, 1, 2, 3].map(Symbol), Symbol(5)).unwrap();
    let chain = listing(&alphabet, signature, &[&["B-"], &["c"], &["Sx"], &[""]]);
    let expected = r#"S  ::= "A" A ")"
A  ::= "B-" P1 ")"
P1 ::= "c" P2 ")"
P2 ::= "S" P3 ")" "x"
P3 ::= ""
"#;
    assert_eq!(chain.grammar(&alphabet), expected);
}

#[test]
fn single_symbols_lead_a_choice() {
    let (alphabet, flat) = ("abc".parse().unwrap(), Signature::bracketed(3, &[]).unwrap());
    let grammar = listing(&alphabet, flat, &[&["ac", "b"]]).grammar(&alphabet);
    assert_eq!(grammar, "S ::= \"b\" | \"a\" \"c\"\n");
}

#[test]
fn a_name_in_several_pieces_is_repeated_as_one() {
    let grammar =
        |name| Spa::from(&Dfa::constant(1, true)).grammar(&Alphabet::new([name]).unwrap());
    assert_eq!(["ab", "a\n"].map(grammar), ["S ::= \"ab\"*\n", "S ::= ( \"a\" #xA )*\n"]);
}

/// Any way of writing them is right, so this only shows whether a change lengthens grammars.
#[test]
fn grammars_are_as_short_as_recorded() {
    let sized = |seed| Spa::random(random(seed).signature().clone(), 2 + seed as usize % 9, seed);
    let systems = (0..150).map(|seed| sized(seed).unwrap());
    let text: String = systems.map(|system| system.grammar(&alphabet())).collect();
    assert_eq!((text.lines().count(), text.len()), (1401, 136_501));
}

#[test]
fn the_regular_expression_of_a_dfa_gives_that_dfa_again() {
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(0);
    let alphabets: [&[&str]; 4] =
        [&["0", "1"], &["]", "^", "-", "\\", " "], &["\n", ".", "*"], &["up", "upper", "a.b"]];
    let mut written = 0;
    for (names, states) in alphabets.into_iter().cycle().zip((1..=5).cycle()).take(120) {
        let alphabet = Alphabet::new(names.iter().copied()).unwrap();
        let targets = (0..states * names.len()).map(|_| State::new(random.random_range(0..states)));
        let targets = targets.collect();
        let accepting = (0..states).map(|_| random.random()).collect();
        let dfa = Dfa::from_table(names.len(), targets, accepting).unwrap().minimise();
        let automaton = Automaton::new(alphabet.clone(), Machine::Dfa(dfa)).unwrap();
        if let Some(regex) = automaton.to_regex() {
            assert_eq!(Automaton::from_regex(&regex, &alphabet).unwrap(), automaton, "{regex}");
            written += 1;
        }
    }
    assert!(written > 60, "{written}");
}

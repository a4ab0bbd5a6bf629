//! No result says more of an automaton than is known.

use autex::Automaton;
use autex_automata::{Alphabet, Dfa, Symbol};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::json;

use crate::command::{Folder, fixture};

#[test]
fn an_undecided_comparison_is_not_equal() {
    let folder = Folder::new();
    let files = ["a", "b"].map(|name| fixture(&format!("claims/counter-{name}.json")));
    let found = folder.autex(&["compare", &files[0], &files[1], "--json"]).json(3);
    assert_eq!((&found["equal"], &found["difference"]), (&json!(null), &json!(null)));
    assert!(found["up_to_length"].as_u64().unwrap() < 203);
    assert!(folder.autex(&["compare", &files[0], &files[1]]).text(3).starts_with("undecided"));

    let automata = files.map(|file| Automaton::load(file).unwrap());
    let word = automata[0].alphabet().parse(&format!("ce{}{}", "a".repeat(101), "b".repeat(100)));
    let [left, right] = automata.map(|automaton| automaton.run(word.as_ref().unwrap()));
    assert_ne!(left, right);
}

#[test]
fn a_pushdown_automaton_is_refused_as_what_it_is() {
    Folder::new()
        .autex(&["inspect", &fixture("claims/pushdown.dot")])
        .assert_refused("is a pushdown");
}

#[test]
fn a_word_and_an_expression_name_a_symbol_with_a_space() {
    let (folder, spaced) = (Folder::new(), fixture("claims/spaced.json"));
    let printed = Automaton::load(&spaced).unwrap().to_regex().unwrap();
    assert_eq!(printed, "(a␣b )*");
    folder.write("printed.regex", printed);
    folder.autex(&["compare", &spaced, "printed.regex"]).text(0);
    let verdicts = folder.autex_reading(&["run", &spaced], "a␣b\na b\n").text(0);
    let [one_symbol, two_symbols] = Vec::from_iter(verdicts.lines())[..] else { panic!() };
    assert_eq!([one_symbol, two_symbols], ["a␣b\t1", "a b\t0"]);
}

#[test]
fn words_and_expressions_are_read_back_whatever_spaces_the_names_have() {
    let random = &mut Pcg64Mcg::seed_from_u64(0);
    let mut expressions = 0;
    for _ in 0..400 {
        let mut name = |_| {
            let letters = 0..random.random_range(1..=4);
            String::from_iter(
                letters.map(|_| ['a', 'a', 'b', 'b', ' ', '␣'][random.random_range(0..6)]),
            )
        };
        let Ok(alphabet) = Alphabet::new(Vec::from_iter((0..3).map(&mut name))) else { continue };
        let word = Vec::from_iter((0..6).map(|_| Symbol(random.random_range(0..3))));
        assert_eq!(alphabet.parse(&alphabet.format(&word)), Ok(word), "{alphabet:?}");

        let targets = Vec::from_iter((0..9).map(|_| random.random_range(0..3)));
        let next = |&state: &usize, symbol: Symbol| targets[3 * state + symbol.index()];
        let dfa = Dfa::explore(3, 0, next, |&state| state == 1);
        let automaton = Automaton::new(alphabet.clone(), autex::Machine::Dfa(dfa)).unwrap();
        let Some(regex) = automaton.to_regex() else { continue };
        let again = Automaton::from_regex(&regex, &alphabet).unwrap();
        assert_eq!(automaton.difference(&again), Ok(None), "{regex} over {alphabet:?}");
        expressions += 1;
    }
    assert!(expressions > 100);
}

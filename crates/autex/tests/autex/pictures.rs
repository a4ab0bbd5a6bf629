//! Automata as SVG.

use autex::{Automaton, Machine};
use autex_automata::{Alphabet, Dfa, Wfa};

use crate::command::fixture;

fn regex(pattern: &str, alphabet: &str) -> String {
    Automaton::from_regex(pattern, &alphabet.parse().unwrap()).unwrap().to_svg()
}

fn random(states: usize, symbols: usize) -> Automaton {
    let next = |&state: &usize, symbol: autex_automata::Symbol| {
        (state * (2 * symbol.index() + 1) + 1 + symbol.index()) % states
    };
    let dfa = Dfa::explore(symbols, 0, next, |state| state % 3 == 0);
    Automaton::new(Alphabet::numbered(symbols).unwrap(), Machine::Dfa(dfa)).unwrap()
}

/// The centre and radius of each state.
fn discs(svg: &str) -> Vec<[f64; 3]> {
    let number = |tag: &str, name: &str| {
        tag.split(&format!(" {name}=\"")).nth(1)?.split('"').next()?.parse().ok()
    };
    let tags = svg.split("<circle class=\"disc\"").skip(1);
    tags.map(|tag| ["cx", "cy", "r"].map(|name| number(tag, name).unwrap())).collect()
}

#[test]
fn labels_are_merged_and_the_sink_is_left_out() {
    let svg = regex("[a-e]+@[^@]", "abcdefgh@");
    assert_eq!(discs(&svg).len(), 4);
    assert!([">a-e<", ">a-h<", "can no longer accept"].iter().all(|part| svg.contains(part)));
}

#[test]
fn an_empty_language_still_shows_its_start() {
    assert_eq!(discs(&regex("x", "ab")).len(), 1);
}

#[test]
fn each_procedure_has_a_panel_with_a_way_in() {
    let svg = Automaton::load(fixture("systems/palindromes.json")).unwrap().to_svg();
    assert_eq!([svg.matches("data-panel").count(), svg.matches("edge entry").count()], [2, 2]);
}

#[test]
fn no_two_states_overlap_at_any_size() {
    for (states, symbols) in [(1, 1), (7, 3), (31, 2), (41, 12), (1009, 3)] {
        let discs = discs(&random(states, symbols).to_svg());
        assert_eq!(discs.len(), random(states, symbols).states());
        for (at, [x, y, radius]) in discs.iter().enumerate() {
            let is_apart = |other: &[f64; 3]| (other[0] - x).hypot(other[1] - y) > 2.0 * radius;
            assert!(discs[..at].iter().all(is_apart), "{states} states");
        }
    }
}

#[test]
fn symbols_stay_text() {
    let svg = regex("<g>|&\"|\u{1}", "<g>,&\",\u{1}");
    assert!(svg.contains("&amp;&quot; &lt;g&gt;") && !svg.contains('\u{1}'), "{svg}");
}

#[test]
fn a_dense_wfa_says_what_it_leaves_out() {
    let wfa = Machine::Wfa(Wfa::random(12, 6, 0).unwrap());
    let svg = Automaton::new(Alphabet::numbered(6).unwrap(), wfa).unwrap().to_svg();
    assert_eq!((discs(&svg).len(), svg.matches("data-from").count()), (12, 24));
    assert!(svg.contains("the 24 with the largest weights") && !svg.contains("NaN"));
}

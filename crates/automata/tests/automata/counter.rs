use autex_automata::counter::{Comparison, CounterAutomaton, Guard, Signs, Transition};
use autex_automata::formats::FormatError;
use autex_automata::formats::dot::Graph;
use autex_automata::{Alphabet, BlackBox, Dfa, State, Symbol, Word};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{all_words, assert_refused, seeded};

const JSON: &str = include_str!("../../../../fixtures/formats/counter.json");
const DOT: &str = include_str!("../../../../fixtures/formats/counter.dot");

fn from_dot(text: &str) -> Result<(Alphabet, CounterAutomaton), FormatError> {
    CounterAutomaton::from_dot(&Graph::parse(text)?)
}

/// Over two symbols, with increments that depend on the state and the signs too.
fn automata() -> impl Strategy<Value = CounterAutomaton> {
    let entries = vec((0..12_usize, [-2..=2_i8, -2..=2, -2..=2]), 1..12);
    (1..4_usize, vec(-1..=1_i8, 0..=3), entries, vec(0..2_u32, 1..9), 1..3_u32).prop_map(
        |(states, initial, entries, outputs, scale)| {
            let (mut entries, mut outputs) = (entries.iter().cycle(), outputs.iter().cycle());
            let transition = |_, _, _| {
                let &(target, add) = entries.next().unwrap();
                Transition { target: State::new(target % states), add }
            };
            let output = |_, _| scale * outputs.next().unwrap();
            CounterAutomaton::from_fn((states, 2), &initial, transition, output).unwrap()
        },
    )
}

/// Accepts while `a` leads `b` by less than `limit`.
fn leads_by_less_than(limit: i8) -> CounterAutomaton {
    let step = |_, symbol: Symbol, _| Transition {
        target: State::START,
        add: [[1, -1][symbol.index()], 0, 0],
    };
    CounterAutomaton::from_fn((1, 2), &[-limit], step, |_, it| u32::from(it.of(0) < 0)).unwrap()
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn both_formats_give_back_what_they_stored(automaton in automata()) {
        let stored = (Alphabet::new(["a / \"b\"", "<c>\\\n"]).unwrap(), automaton);
        let json = stored.1.to_json(&stored.0).unwrap();
        prop_assert_eq!(&CounterAutomaton::from_json(&json).unwrap(), &stored);
        prop_assert_eq!(&from_dot(&stored.1.to_dot(&stored.0)).unwrap(), &stored);
    }

    #[test]
    fn reducing_and_unfolding_keep_every_class(mut automaton in automata()) {
        let (reduced, unfolded) = (automaton.reduced(), automaton.unfold(13, usize::MAX).machine);
        prop_assert!(reduced.states() <= automaton.states());
        for word in all_words(2, 6) {
            prop_assert_eq!(reduced.run(&word), automaton.run(&word));
            prop_assert_eq!(unfolded.run(&word), Some(automaton.run(&word)));
            let prefixes = Vec::from_iter((1..=word.len()).map(|end| reduced.run(&word[..end])));
            prop_assert_eq!(automaton.answer_prefixes(&[word].iter().collect()).unwrap(), prefixes);
        }
    }

    #[test]
    fn the_edges_shown_are_those_that_words_take(automaton in automata(), word in vec(0..2_u32, 30)) {
        let (edges, mut at) = (automaton.edges(), automaton.start());
        for symbol in word.into_iter().map(Symbol) {
            let fits = edges.iter().filter(|edge| {
                edge.from == at.state && edge.symbols.contains(&symbol) && edge.guard.holds(at.signs())
            });
            let targets = Vec::from_iter(fits.map(|edge| edge.to));
            at = automaton.next(&at, symbol);
            prop_assert_eq!(targets, [at.state]);
        }
    }

    #[test]
    fn a_comparison_finds_a_shortest_difference(left in automata(), right in automata()) {
        let differs = |word: &Word| left.run(word) != right.run(word);
        if let Some(shortest) = all_words(2, 8).into_iter().find(differs) {
            let found = left.compare(&right).unwrap();
            prop_assert!(
                matches!(&found, Comparison::Different(it) if differs(it) && it.len() == shortest.len())
            );
        }
        prop_assert_eq!(left.compare(&left).unwrap(), Comparison::Equal);
    }
}

#[test]
fn the_stored_automata_accept_as_many_b_after_as_many_a() {
    for (_, automaton) in [CounterAutomaton::from_json(JSON).unwrap(), from_dot(DOT).unwrap()] {
        for word in all_words(2, 10) {
            let half = word.len() / 2;
            let is_member = word == [vec![Symbol(0); half], vec![Symbol(1); half]].concat();
            assert_eq!(automaton.run(&word), u32::from(is_member), "{word:?}");
        }
    }
}

#[test]
fn a_comparison_says_how_far_it_looked_where_it_cannot_decide() {
    let found = leads_by_less_than(100).compare(&leads_by_less_than(101));
    assert_eq!(found, Ok(Comparison::Different(vec![Symbol(0); 100])));

    let step = |_, symbol: Symbol, _| Transition {
        target: State::START,
        add: [[-2, 2][symbol.index()], 0, 0],
    };
    let scaled = CounterAutomaton::from_fn((1, 2), &[2], step, |_, it| u32::from(it.of(0) > 0));
    assert_eq!(
        leads_by_less_than(1).compare(&scaled.unwrap()),
        Ok(Comparison::Undecided { up_to_length: 1000 })
    );

    let everything = CounterAutomaton::from_moore(&Dfa::constant(2, true)).unwrap();
    let found = everything.compare(&leads_by_less_than(3));
    assert_eq!(found, Ok(Comparison::Different(vec![Symbol(0); 3])));
    assert_refused(everything.compare(&CounterAutomaton::random(1, 3, 1, 0).unwrap()), "3");
}

#[test]
fn the_table_is_shown_only_where_it_has_more_to_say() {
    let alphabet = "(b".parse().unwrap();
    let line = "c1 = #\"(\" − #b − 2; accepts when c1 < 0";
    assert_eq!(leads_by_less_than(2).text(&alphabet), line);

    let (alphabet, automaton) = CounterAutomaton::from_json(JSON).unwrap();
    let expected = "\
c1 = #a − #b
→ s0  accepts when c1 = 0
        a → s0
        b if c1 = 0 → s2
        b if c1 > 0 → s1
  s1  accepts when c1 = 0
        a → s2
        b if c1 = 0 → s2
        b if c1 > 0 → s1
  s2  rejects, whatever follows";
    assert_eq!(automaton.text(&alphabet), expected);
}

#[test]
fn guards_mean_what_they_say() {
    let guard: Guard = "c1>=0 and c3 ≠ 0".parse().unwrap();
    assert_eq!(guard.to_string(), "c1 ≥ 0 and c3 ≠ 0");
    let counts = [[0, -5, 1], [7, 0, -2], [-1, 0, 1], [1, 1, 0]];
    assert_eq!(counts.map(|it| guard.holds(Signs::new(&it))), [true, true, false, false]);
}

#[test]
fn faults_are_refused_with_their_place() {
    let json = |old, new| CounterAutomaton::from_json(&JSON.replacen(old, new, 1));
    assert_refused(json("\"version\": 1", "\"version\": 2"), "upgrade");
    assert_refused(json("\"states\": 2", "\"states\": 0"), "at least one state");
    assert_refused(json("\"states\": 2", "\"states\": 99999999"), "over the limit");
    assert_refused(json("[0],", "[0,0,0,0],"), "4 counters are over the limit of 3");
    assert_refused(
        json("[1,\"c1 = 0\"", "[2,\"c1 = 0\""),
        "row 2 of \"outputs\": there is no state 2",
    );
    assert_refused(json("[0,\"a\"", "[0,\"x\""), "row 1 of \"transitions\": the alphabet has no");
    assert_refused(
        json("[0,\"b\"", "[0,\"a\""),
        "row 2 of \"transitions\": the guard \"c1 > 0\" overlaps",
    );
    assert_refused(json("c1 > 0", "c1 > 1"), "the guard \"c1 > 1\" is not understood");
    assert_refused(json("c1 > 0", "c2 > 0"), "tests c2, which has no initial value");
    assert_refused(json("c1 + 1", "c1 + 128"), "the update \"c1 + 128\" is not understood");

    let dot = |old, new| from_dot(&DOT.replacen(old, new, 1));
    assert_refused(dot("a / any / c1 + 1", "a"), "line 7: \"a\" lacks a part");
    assert_refused(dot("[label=\"c1 = 0\"]", "[label=\"c2 = 0\"]"), "line 6: the initial values");
    assert_refused(dot("accepts when", "likes when"), "line 4: the output");
    assert_refused(dot("__start0 -> s0", "s1 -> s0"), "0 edges leave __start0");
    assert_refused(dot("s1 -> s1", "s1 -> __start0"), "line 9: an edge leads into");
}

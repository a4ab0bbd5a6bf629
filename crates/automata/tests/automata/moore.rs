//! DFAs and Moore machines against brute force over all short words.

use std::collections::BTreeSet;

use autex_automata::{BlackBox, Dfa, Moore, NamedMoore, State, Symbol, Word, Words};
use proptest::prelude::*;

use crate::{all_words, assert_refused, seeded};

const SYMBOLS: usize = 2;
const MOST_STATES: usize = 6;

/// Any table: it need not be minimal, nor its states reachable.
fn machines() -> impl Strategy<Value = Moore> {
    (1..=MOST_STATES).prop_flat_map(|states| {
        let targets = prop::collection::vec((0..states).prop_map(State::new), states * SYMBOLS);
        (targets, prop::collection::vec(prop_oneof![4 => Just(0), 1 => 1..3_u32], states)).prop_map(
            |(targets, outputs)| Moore::from_table(SYMBOLS, targets, outputs).expect("a table"),
        )
    })
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_minimal_machine_has_a_state_for_each_residual(machine in machines()) {
        let (minimal, short) = (machine.minimise(), all_words(SYMBOLS, MOST_STATES));
        let residual = |prefix: &Word| -> Vec<_> {
            short.iter().map(|suffix| machine.run(&[&prefix[..], suffix].concat())).collect()
        };
        prop_assert_eq!(minimal.states(), short.iter().map(residual).collect::<BTreeSet<_>>().len());
        prop_assert!(all_words(SYMBOLS, 10).iter().all(|word| minimal.run(word) == machine.run(word)));
    }

    #[test]
    fn a_witness_is_a_shortest_one(left in machines(), right in machines()) {
        let differs = |word: &Word| left.run(word) != right.run(word);
        let shortest = all_words(SYMBOLS, 2 * MOST_STATES - 1).into_iter().find(differs);
        let witness = left.difference(&right)?;
        prop_assert!(witness.iter().all(differs));
        prop_assert_eq!(left.minimise() == right.minimise(), witness.is_none());
        prop_assert_eq!(witness.map(|word| word.len()), shortest.map(|word| word.len()));
    }

    #[test]
    fn two_states_are_separated_by_a_shortest_suffix(machine in machines()) {
        let last = State::new(machine.states() - 1);
        let after = |state, word: &Word| machine.output(machine.walk(state, word));
        let differs = |word: &Word| after(State::START, word) != after(last, word);
        let shortest = all_words(SYMBOLS, MOST_STATES).into_iter().find(differs);
        let suffix = machine.separating_suffix(State::START, last);
        prop_assert!(suffix.iter().all(differs));
        prop_assert_eq!(suffix.map(|word| word.len()), shortest.map(|word| word.len()));
    }

    #[test]
    fn products_and_complements_follow_their_parts(left in machines(), right in machines()) {
        let less = left.product(&right, |a, b| a < b)?;
        for word in &all_words(SYMBOLS, 8) {
            prop_assert_eq!(less.accepts(word), left.run(word) < right.run(word));
            prop_assert_eq!(less.complement().accepts(word), left.run(word) >= right.run(word));
        }
    }

    #[test]
    fn paths_to_and_from_states_are_shortest(machine in machines()) {
        let short = all_words(SYMBOLS, MOST_STATES);
        let distances = machine.distances_to(|state| machine.output(state) == 1);
        prop_assert_eq!(machine.access_sequences().len(), machine.states());
        for (state, access) in State::all(machine.states()).zip(machine.access_sequences()) {
            let reaches = |word: &&Word| machine.walk(State::START, word) == state;
            prop_assert!(access.iter().all(|word| reaches(&word)));
            prop_assert_eq!(access.map(|word| word.len()), short.iter().find(reaches).map(Vec::len));
            let onward = short.iter().find(|word| machine.output(machine.walk(state, word)) == 1);
            prop_assert_eq!(distances[state.index()], onward.map(Vec::len));
        }
    }

    #[test]
    fn prefixes_are_answered_as_words_are(mut machine in machines()) {
        let (batch, copy) = (all_words(SYMBOLS, 4).into_iter().collect::<Words>(), machine.clone());
        let mut closure = |word: &[Symbol]| copy.run(word);
        prop_assert_eq!(machine.answer(&batch)?, closure.answer(&batch)?);
        prop_assert_eq!(machine.answer_prefixes(&batch)?, closure.answer_prefixes(&batch)?);
    }

    #[test]
    fn random_dfas_are_minimal_and_seeded(states in 1..60_usize, symbols in 1..4_usize, seed: u64) {
        let dfa = Dfa::random(states, symbols, seed)?;
        prop_assert_eq!((dfa.minimise().states(), dfa.symbols()), (states, symbols));
        prop_assert_eq!(dfa, Dfa::random(states, symbols, seed)?);
    }
}

fn table(symbols: usize, targets: &[u32], outputs: &[u32]) -> Moore {
    let targets = targets.iter().copied().map(State).collect();
    Moore::from_table(symbols, targets, outputs.to_vec()).unwrap()
}

#[test]
fn a_machine_grows_by_states_and_symbols() {
    let mut machine = Moore::constant(3, 0);
    let [second, third] = [7, 8].map(|output| machine.add_state(output));
    machine.set_transition(State::START, Symbol(1), second);
    machine.set_transition(third, Symbol(0), State::START);
    machine.set_output(third, 2);
    assert_eq!(machine.add_symbol(), Symbol(3));
    assert_eq!(machine, table(4, &[0, 1, 0, 0, 1, 1, 1, 1, 0, 2, 2, 2], &[0, 7, 2]));
    assert!(State::all(3).filter(|&state| machine.is_sink(state)).eq([second]));
    assert_eq!(NamedMoore::numbered(machine).run(&[Symbol(1)]), "7");
}

/// The experiments name their targets by seed, so a seed must keep its machine.
#[test]
fn a_seed_names_one_machine() {
    let dfa = Dfa::random(6, 2, 0).unwrap().map(u32::from);
    assert_eq!(dfa, table(2, &[1, 2, 3, 0, 3, 4, 5, 4, 2, 4, 1, 3], &[0, 0, 1, 1, 0, 0]));
    assert_eq!(Moore::random_with_classes(1, 0, 1, 0), Ok(Moore::constant(0, 0)));
    assert_refused(Moore::random_with_classes(1, 1, 0, 0), "no minimal automaton");
}

#[test]
fn what_is_no_automaton_is_refused() {
    let table = |targets: &[u32], states| {
        Dfa::from_table(1, targets.iter().copied().map(State).collect(), vec![true; states])
    };
    for (result, fault) in [
        (table(&[], 0), "at least one state"),
        (table(&[0], 2), "found 1 transitions, but 2 states need 1 each"),
        (table(&[0, 2], 2), "leads to state 2, but the last state is 1"),
        (Dfa::random(2, 0, 0), "no minimal automaton"),
        (Dfa::random(0, 2, 0), "no minimal automaton"),
        (Dfa::constant(1, true).product(&Dfa::constant(2, true), |a, _| a), "the other 2"),
    ] {
        assert_refused(result, fault);
    }
    assert!(NamedMoore::new(Moore::constant(1, 1), vec!["a".into()]).is_err());
    assert!(NamedMoore::new(Moore::constant(1, 1), vec!["a".into(), "a".into()]).is_err());
    assert!(Dfa::constant(1, true).answer_one(&[Symbol(1)]).is_err());
}

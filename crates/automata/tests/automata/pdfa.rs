//! Probabilistic automata, against sums and searches over all short words.

use autex_automata::{Alphabet, Automaton, FileFormat, Machine, Moore, Pdfa, State, Symbol};

use crate::{all_words, assert_refused};

fn named(names: &[&str], pdfa: &Pdfa) -> Automaton {
    let alphabet = Alphabet::new(names.iter().copied()).unwrap();
    Automaton::new(alphabet, Machine::Pdfa(pdfa.clone())).unwrap()
}

#[test]
fn words_are_drawn_as_often_as_their_probabilities_say() {
    let pdfa = Pdfa::random(5, 2, 3).unwrap();
    let drawn = pdfa.sample(40_000, 100, 0);
    for word in all_words(2, 3) {
        let share = drawn.iter().filter(|other| **other == word).count() as f64 / 40_000.0;
        assert!((share - pdfa.probability(&word).value()).abs() < 0.005);
    }
}

#[test]
fn the_difference_is_a_shortest_word() {
    for seed in 0..200 {
        let pdfa = Pdfa::random(4, 2, seed).unwrap();
        // It has twice the states, and then loses one transition.
        let next = |&(state, is_odd): &(State, bool), symbol| {
            (pdfa.transitions().next(state, symbol), !is_odd)
        };
        let doubled = Moore::explore(2, (State::START, false), next, |&(state, _)| state);
        let copy = |transitions| {
            Pdfa::from_weights(transitions, |state, row| {
                row.copy_from_slice(pdfa.probabilities(doubled.output(state)));
            })
        };
        let mut transitions = doubled.map(|_| ());
        assert_eq!(pdfa.difference(&copy(transitions.clone()), 1e-9).unwrap(), None);
        transitions.set_transition(State::new(doubled.states() - 1), Symbol(1), State::START);
        let other = copy(transitions);

        let differs = |word: &&Vec<Symbol>| {
            (pdfa.probability(word).ln() - other.probability(word).ln()).abs() > 1e-9
        };
        let expected = all_words(2, 9).iter().find(differs).cloned();
        assert_eq!(pdfa.difference(&other, 1e-9).unwrap(), expected, "seed {seed}");
    }
}

#[test]
fn it_is_compared_by_names_and_with_a_wfa() {
    let pdfa = Pdfa::random(6, 2, 0).unwrap();
    let ours = named(&["a", "b"], &pdfa);
    let wfa = Automaton::new(ours.alphabet().clone(), Machine::Wfa(pdfa.to_wfa().unwrap()));
    assert_eq!(ours.difference(&wfa.unwrap()).unwrap(), None);
    let found = ours.difference(&named(&["a", "c"], &pdfa)).unwrap().unwrap();
    assert_eq!((found.word.as_str(), found.right.to_string().as_str()), ("b", "0"));
}

#[test]
fn files_give_it_back_to_the_last_bit() {
    let automaton = named(&["a / 1", "\"\\", "x\ny"], &Pdfa::random(7, 3, 1).unwrap());
    for format in [FileFormat::Dot, FileFormat::Json] {
        assert_eq!(Automaton::parse(&automaton.to_text(format).unwrap()).unwrap(), automaton);
    }
}

#[test]
fn what_is_no_distribution_is_refused() {
    let parse = |body: &str| Automaton::parse(&format!("digraph {{ kind=pdfa; {body} }}"));
    let start = "__start0 -> s; s [label=\"s / 0.5\"];";
    assert!(parse(&format!("{start} s -> s [label=\"a / 0.5\"]")).is_ok());
    assert_refused(parse(&format!("{start} s -> s [label=\"a / 0.4\"]")), "add up to 0.9");
    assert_refused(parse(&format!("{start} s -> s [label=\"a / -1\"]")), "from 0 to 1");
    let twice = "s -> s [label=\"a / 0.25\"];".repeat(2);
    assert_refused(parse(&format!("{start} {twice}")), "second edge");
    assert_refused(parse("s -> s [label=\"a / 1\"]"), "mark the start");
}

#[test]
fn only_what_is_negligible_together_is_left_out() {
    let flat = Pdfa::from_weights(Moore::constant(999, ()), |_, row| row.fill(1.0));
    assert!(flat.likely_moves(State::START).len() >= 980);
    let long = Pdfa::new(Moore::constant(1, ()), vec![0.9999, 0.0001]).unwrap();
    assert_eq!(long.likely_moves(State::START).len(), 2);
    let peaked = Pdfa::new(Moore::constant(2, ()), vec![0.001, 0.3, 0.699]).unwrap();
    let steps = Vec::from_iter(peaked.likely_moves(State::START).iter().map(|next| next.step));
    assert_eq!(steps, [None, Some((Symbol(1), State::START))]);
    assert!(
        !peaked.support(0.01).accepts(&[Symbol(0)]) && peaked.support(0.0).accepts(&[Symbol(0)])
    );
}

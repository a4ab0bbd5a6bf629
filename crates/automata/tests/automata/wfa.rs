//! Weighted automata, against plain matrix products and all short words.

use autex_automata::formats::dot::Graph;
use autex_automata::nalgebra::{DMatrix, DVector};
use autex_automata::{Alphabet, BlackBox, Symbol, Wfa, Words};
use proptest::prelude::*;

use crate::{all_words, assert_refused, seeded};

fn wfa(initial: &[f64], transitions: &[&[f64]], final_weights: &[f64]) -> Wfa {
    let matrix = |rows: &&[f64]| DMatrix::from_row_slice(initial.len(), initial.len(), rows);
    let transitions = transitions.iter().map(matrix).collect();
    Wfa::new(initial.to_vec().into(), transitions, final_weights.to_vec().into()).unwrap()
}

/// The automaton whose weights are those of `one` plus `factor` times those of `other`.
fn sum(one: &Wfa, factor: f64, other: &Wfa) -> Wfa {
    let (split, states) = (one.states(), one.states() + other.states());
    let join = |a: &DVector<f64>, b: &DVector<f64>| [a.as_slice(), b.as_slice()].concat().into();
    let diagonal = |(a, b): (&DMatrix<f64>, &DMatrix<f64>)| {
        let mut both = a.clone().resize(states, states, 0.0);
        both.view_mut((split, split), b.shape()).copy_from(b);
        both
    };
    let transitions = one.transitions().iter().zip(other.transitions()).map(diagonal).collect();
    let final_weights = join(one.final_weights(), &(other.final_weights() * factor));
    Wfa::new(join(one.initial(), other.initial()), transitions, final_weights).unwrap()
}

#[test]
fn the_example_of_the_slides() {
    let example = wfa(&[0.8, 0.2], &[&[0.0, 1.0, 1.0, 0.0], &[0.9, 0.1, 0.5, 0.5]], &[0.9, 0.7]);
    let word = [Symbol(1), Symbol(0)];
    assert!((example.clone().answer_one(&word).unwrap() - 0.736).abs() < 1e-12);
    assert!((example.configuration(&word) - DVector::from(vec![0.18, 0.82])).norm() < 1e-12);
}

#[test]
fn a_log_weight_survives_underflow() {
    let coin = wfa(&[1.0], &[&[0.25]], &[0.75]);
    let word = vec![Symbol(0); 2000];
    assert_eq!(coin.weight(&word), 0.0);
    assert!((coin.log_weight(&word) - (2000.0 * 0.25_f64.ln() + 0.75_f64.ln())).abs() < 1e-8);
    assert_eq!(wfa(&[1.0], &[&[0.0]], &[1.0]).log_weight(&word), f64::NEG_INFINITY);
}

#[test]
fn bad_tables_and_words_are_refused() {
    let one = || DVector::repeat(1, 1.0);
    assert!(Wfa::random(0, 2, 0).is_err());
    assert!(Wfa::new(one(), vec![DMatrix::zeros(1, 2)], one()).is_err());
    assert!(Wfa::new(one(), vec![], DVector::zeros(2)).is_err());
    assert!(Wfa::new(one(), vec![DMatrix::repeat(1, 1, f64::NAN)], one()).is_err());
    assert!(Wfa::constant(2, 1.0).answer_one(&[Symbol(2)]).is_err());
    assert!(Wfa::constant(2, 1.0).difference(&Wfa::constant(3, 1.0), 0.0).is_err());
}

#[test]
fn small_weights_are_told_apart() {
    let witness = Wfa::constant(1, 1e-20).difference(&Wfa::constant(1, 2e-20), 1e-9);
    assert_eq!(witness, Ok(Some(vec![])));
}

#[test]
fn a_difference_is_found_at_any_scale() {
    let (zero, twice) = (Wfa::constant(1, 0.0), Ok(Some(vec![Symbol(0); 2])));
    assert_eq!(zero.difference(&zero, 0.0), Ok(None));
    for (initial, step) in [(1e-9, 1.0), (1.0, 1e100)] {
        let steps = [0.0, step, 0.0, 0.0, 0.0, 1.0 / step, 0.0, 0.0, 0.0];
        let only_twice = wfa(&[initial, 0.0, 0.0], &[&steps], &[0.0, 0.0, 1.0 / initial]);
        assert_eq!(only_twice.difference(&zero, 1e-9), twice);
    }
}

#[test]
fn minimising_keeps_small_weights() {
    let plain = Wfa::random(3, 2, 1).unwrap();
    let steps = plain.transitions().iter().map(|matrix| matrix * 1e-20).collect();
    let small = Wfa::new(plain.initial() * 1e-20, steps, plain.final_weights() * 1e-20).unwrap();
    let minimal = sum(&small, 1.0, &small).minimise();
    assert_eq!(minimal.states(), 3);
    for word in &all_words(2, 4) {
        assert!((minimal.weight(word) / small.weight(word) - 2.0).abs() < 1e-9);
    }
}

/// The experiments name their targets by seed, so a seed must keep its automaton.
#[test]
fn a_seed_names_one_automaton() {
    let weight = Wfa::random(4, 2, 0).unwrap().weight(&[0, 1, 1].map(Symbol));
    assert_eq!(format!("{weight:.9}"), "0.574041834");
}

#[test]
fn files_keep_every_bit_and_every_name() {
    let alphabet = Alphabet::new(["z", " ", "a / 1", "\"\\", "unused"]).unwrap();
    let random = Wfa::random(5, 4, 1).unwrap();
    let mut transitions = random.transitions().to_vec();
    transitions.push(DMatrix::zeros(5, 5));
    let wfa = Wfa::new(random.initial() * -1e-300, transitions, random.final_weights().clone());
    let saved = (alphabet, wfa.unwrap());

    assert_eq!(Wfa::from_json(&saved.1.to_json(&saved.0).unwrap()).unwrap(), saved);
    assert_eq!(Wfa::from_dot(&Graph::parse(&saved.1.to_dot(&saved.0)).unwrap()).unwrap(), saved);
}

#[test]
fn a_file_without_a_header_is_read_row_by_row() {
    let text = include_str!("../../../../fixtures/networks/wfa-10x10-lstm.target.json");
    let (alphabet, wfa) = Wfa::from_json(text).unwrap();
    assert_eq!((alphabet.len(), wfa.states()), (10, 10));
    assert!(wfa.transitions()[0].row_iter().all(|row| (row.sum() - 1.0).abs() < 1e-9));
}

#[test]
fn faults_in_files_are_named() {
    let json = |transitions| {
        let text = format!(r#"{{"initial": [1], "final": [1], "transitions": {transitions}}}"#);
        Wfa::from_json(&text).unwrap_err().to_string()
    };
    assert!(json(r#"{"a": [[1, 2]]}"#).contains(r#"the matrix of "a" needs 1 rows of 1"#));
    assert!(json(r#"{"a": [[1]], "a": [[2]]}"#).contains("twice"));
    assert!(json("[]").contains("a matrix for each symbol"));

    let dot = |edge| {
        let text = format!("digraph {{ __start0 -> s [label=1]\n{edge} }}");
        Wfa::from_dot(&Graph::parse(&text).unwrap()).unwrap_err().to_string()
    };
    assert!(dot("s -> s [label=a]").starts_with(r#"line 2: the label "a" has no weight"#));
    assert!(dot(r#"s -> s [label="a / NaN"]"#).contains("no finite number"));
    assert!(dot("s -> __start0").contains("leads into"));

    let states: String = (0..8193).map(|state| format!("{state} ")).collect();
    let vast = format!("digraph {{ __start0 {states} 0 -> 0 [label=\"a / 1\"] }}");
    assert_refused(Wfa::from_dot(&Graph::parse(&vast).unwrap()).map(drop), "over the limit");
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn weights_are_matrix_products(states in 1..80_usize, seed: u64) {
        let wfa = Wfa::random(states, 3, seed)?;
        let words = Words::from_iter(all_words(3, 3));
        for (word, weight) in words.iter().zip(wfa.weights(&words)) {
            let step = |row, symbol: &Symbol| row * &wfa.transitions()[symbol.index()];
            let product = word.iter().fold(wfa.initial().transpose(), step) * wfa.final_weights();
            prop_assert!((weight - product[0]).abs() < 1e-12);
            prop_assert!((wfa.log_weight(word).exp() - weight).abs() < 1e-12);
            prop_assert_eq!(wfa.weight(word), weight);
        }
    }

    #[test]
    fn minimising_leaves_the_rank_of_the_hankel_matrix(states in 1..6_usize, seed: u64) {
        let wfa = Wfa::random(states, 2, seed)?;
        let doubled = sum(&wfa, 2.0, &wfa);
        let basis = all_words(2, states - 1);
        let cell = |row: usize, column: usize| wfa.weight(&[&basis[row][..], &basis[column]].concat());
        let rank = DMatrix::from_fn(basis.len(), basis.len(), cell).rank(1e-11);

        let minimal = doubled.minimise();
        prop_assert_eq!(minimal.states(), rank);
        for word in &all_words(2, 7) {
            prop_assert!((minimal.weight(word) - 3.0 * wfa.weight(word)).abs() < 1e-9);
        }
        prop_assert_eq!(minimal.difference(&doubled, 1e-9)?, None);
        prop_assert_eq!(sum(&wfa, -1.0, &wfa).minimise().states(), 1);
    }

    #[test]
    fn the_witness_is_the_one_word_that_differs(
        states in 1..12_usize,
        seed: u64,
        word in prop::collection::vec((0..2_u32).prop_map(Symbol), 0..8),
    ) {
        let unit = |at| DVector::from_fn(word.len() + 1, |state, _| f64::from(state == at));
        let step = |symbol| DMatrix::from_fn(word.len() + 1, word.len() + 1, |from, to| {
            f64::from(to == from + 1 && word[from] == symbol)
        });
        let only_word = Wfa::new(unit(0), Symbol::all(2).map(step).collect(), unit(word.len()))?;
        let wfa = Wfa::random(states, 2, seed)?;
        let changed = sum(&wfa, 1e-3, &only_word);

        prop_assert_eq!(wfa.difference(&sum(&wfa, 1e-12, &only_word), 1e-6)?, None);
        prop_assert_eq!(wfa.difference(&changed, 1e-9)?, Some(word));
    }
}

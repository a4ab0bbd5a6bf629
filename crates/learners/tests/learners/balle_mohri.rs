//! Balle and Mohri's learner, on targets that are known.

use autex_learners::automata::Wfa;
use autex_learners::{BalleMohri, Counterexample, Hypothesis, Learner, Learning, Stop, Symbol};
use proptest::prelude::*;

#[test]
fn a_weight_that_is_no_number_is_an_error() {
    let mut model = |word: &[Symbol]| if word.is_empty() { 1.0 } else { f64::NAN };
    let mut oracle = Wfa::constant(2, 1.0);
    let outcome = Learning::new().run(&mut BalleMohri::new(2), &mut oracle, &mut model);
    assert_eq!(outcome.stop, Stop::Failed("the model gave NaN for a word".into()));
}

#[test]
fn noise_below_the_threshold_adds_no_state() {
    let mut noisy = |word: &[Symbol]| 0.5 + 1e-3 * (word.len() as f64).powi(2).sin();
    let mut learner = BalleMohri::new(2);
    learner.start(&mut noisy).unwrap();
    let word = vec![Symbol(1); 10];
    let counterexample = Counterexample { output: noisy(&word), word };
    assert_eq!(learner.refine(&mut noisy, &counterexample), Ok(true));
    assert_eq!(learner.hypothesis().states(), 1);

    // Each return of the word halves the threshold, until the noise counts.
    while learner.refine(&mut noisy, &counterexample).unwrap() {
        if learner.hypothesis().states() > 1 {
            return;
        }
    }
    panic!("the threshold never fell below the noise");
}

#[test]
fn a_word_that_keeps_coming_back_is_given_up() {
    let (mut learner, mut model) = (BalleMohri::paper(1), |_: &[Symbol]| 1.0);
    let counterexample = Counterexample { word: vec![Symbol(0)], output: 2.0 };
    let tries = (0..99).take_while(|_| learner.refine(&mut model, &counterexample).unwrap());
    // It is new once, and 19 halvings take the threshold from 0.1 to just above 10⁻⁷.
    assert_eq!(tries.count(), 1 + 19);
}

#[test]
fn a_weight_counts_only_above_the_threshold() {
    for (weight, learned) in [(0.1, 0.0), (0.125, 0.125)] {
        let mut learner = BalleMohri::paper(1);
        learner.start(&mut |word: &[Symbol]| if word.is_empty() { weight } else { 0.0 }).unwrap();
        assert_eq!(learner.hypothesis().weight(&[]), learned);
    }
}

#[test]
fn the_unit_of_the_weights_does_not_matter() {
    let target = Wfa::random(6, 2, 0).unwrap();
    let learn = |mut learner: BalleMohri, unit: f64| {
        let mut model = |word: &[Symbol]| unit * target.weight(word);
        let word = Vec::from_iter([0, 1, 1, 0, 1, 0, 0].map(Symbol));
        let counterexample = Counterexample { output: model(&word), word };
        learner.start(&mut model).unwrap();
        learner.refine(&mut model, &counterexample).unwrap();
        learner.hypothesis().states()
    };
    let usual = learn(BalleMohri::new(2), 1.0);
    for unit in [1e-30, 1e-9, 1e-2, 1e12] {
        assert_eq!(learn(BalleMohri::new(2), unit), usual);
        assert_eq!(learn(BalleMohri::new(2).threshold(1e-9), unit), target.minimise().states());
    }
    assert_eq!(learn(BalleMohri::paper(2), 1e-2), 1);
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn an_exact_oracle_gives_the_minimal_automaton(
        states in 1..=20_usize,
        symbols in 2..=6_usize,
        seed: u64,
        symbol_draws in prop::collection::vec(any::<usize>(), 100),
    ) {
        let target = Wfa::random(states, symbols, seed)?;
        let mut learner = BalleMohri::new(symbols);
        let outcome = Learning::new().run(&mut learner, &mut target.clone(), &mut target.clone());

        prop_assert_eq!(outcome.stop, Stop::Converged);
        prop_assert_eq!(outcome.hypothesis.size(), target.minimise().states());
        let word: Vec<_> = symbol_draws.iter().map(|draw| Symbol::new(draw % symbols)).collect();
        for prefix in (0..=word.len()).map(|end| &word[..end]) {
            prop_assert!((outcome.hypothesis.weight(prefix) - target.weight(prefix)).abs() < 1e-7);
        }
    }
}

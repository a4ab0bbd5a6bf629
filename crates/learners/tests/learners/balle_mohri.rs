//! Balle and Mohri's learner, on targets that are known.

use autex_learners::automata::Wfa;
use autex_learners::{BalleMohri, Counterexample, Learner, Learning, Stop, Symbol};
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
        prop_assert_eq!(outcome.hypothesis.states(), target.minimise().states());
        let word: Vec<_> = symbol_draws.iter().map(|draw| Symbol::new(draw % symbols)).collect();
        for prefix in (0..=word.len()).map(|end| &word[..end]) {
            prop_assert!((outcome.hypothesis.weight(prefix) - target.weight(prefix)).abs() < 1e-7);
        }
    }
}

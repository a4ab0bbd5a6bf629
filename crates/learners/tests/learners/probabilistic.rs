//! Probabilistic automata from their own words.

use autex_learners::automata::{Moore, Pdfa, State};
use autex_learners::probabilistic::{Counts, PdfaLearner};
use autex_learners::{Symbol, Words};

fn learned(learner: &PdfaLearner, symbols: usize, words: &Words) -> Pdfa {
    Counts::of_words(learner.transitions(symbols, words).unwrap(), words).into_pdfa()
}

fn loss(pdfa: &Pdfa, words: &Words) -> f64 {
    let sum: f64 = words.iter().map(|word| -pdfa.probability(word).ln()).sum();
    sum / (words.symbols().len() + words.len()) as f64
}

#[test]
fn random_automata_are_learned_nearly_as_well_as_with_their_true_transitions() {
    let mut excess = [0.0; 2];
    for seed in 0..10 {
        let truth = Pdfa::random(12, 4, seed).unwrap();
        let training = truth.sample(4000, usize::MAX, 1);
        let test = truth.sample(4000, usize::MAX, 2);
        let ideal = Counts::of_words(truth.transitions().clone(), &training).into_pdfa();
        excess[0] += loss(&ideal, &test) - loss(&truth, &test);
        excess[1] +=
            loss(&learned(&PdfaLearner::default(), 4, &training), &test) - loss(&truth, &test);
    }
    assert!(excess[1] < 4.0 * excess[0], "{excess:?}");
}

#[test]
fn states_that_differ_only_later_are_told_apart() {
    // A ring of five, in which only the last state has another distribution.
    let ring = Moore::explore(2, 0, |place, _| (place + 1) % 5, |_| ());
    let truth = Pdfa::from_weights(ring, |state, row| {
        row.copy_from_slice(if state == State(4) { &[8.0, 1.0, 1.0] } else { &[5.0, 5.0, 0.0] });
    });
    let found = learned(&PdfaLearner::default(), 2, &truth.sample(2000, usize::MAX, 0));
    assert_eq!(found.transitions(), truth.transitions());
}

#[test]
fn a_word_that_was_cut_off_is_no_sign_of_an_end() {
    let truth = Pdfa::new(Moore::constant(2, ()), vec![0.5, 0.45, 0.05]).unwrap();
    let words = truth.sample(3000, 6, 0);
    let states =
        |cut_at| learned(&PdfaLearner { cut_at, ..Default::default() }, 2, &words).states();
    assert_eq!(states(6), 1);
    assert!(states(usize::MAX) > 1);
}

#[test]
fn a_limit_is_kept_and_no_word_is_impossible() {
    let words = Pdfa::random(12, 4, 0).unwrap().sample(2000, usize::MAX, 0);
    // The fifth symbol never occurs.
    let found = learned(&PdfaLearner { max_states: 5, ..Default::default() }, 5, &words);
    assert_eq!(found.states(), 5);
    assert!(found.probability(&[Symbol(4); 1000]).ln().is_finite());
    assert_eq!(learned(&PdfaLearner::default(), 2, &Words::new()).states(), 1);
    assert!(PdfaLearner::default().transitions(3, &words).is_err());
}

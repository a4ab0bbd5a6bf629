//! Verdicts on networks whose truth is known.

use autex_automata::{Automaton, BlackBox, Moore, Symbol};
use autex_models::{Model, ModelOptions};
use autex_verify::{
    Claim, ClaimConfig, ClaimOutcome, Partial, ProveOptions, Runtimes, prove, prove_claim,
};

use crate::networks::{accepts_everything, fixture, one_unit, path, trailing_letters};

const A: Symbol = Symbol(0);

fn outcome(model: &mut Model, claim: &Claim, refutes: bool, steps: u64) -> ClaimOutcome {
    let mut config = ClaimConfig::default();
    (config.refutes, config.steps) = (refutes, steps);
    prove_claim(model, claim, Runtimes::InRange, &config).unwrap()
}

#[track_caller]
pub(crate) fn undecided_without_counterexamples(
    model: &mut Model,
    claim: &Claim,
    steps: u64,
) -> Partial {
    match outcome(model, claim, false, steps) {
        ClaimOutcome::Undecided(partial) => partial,
        other => panic!("{other:?}"),
    }
}

/// A network of each cell that accepts until it has read about `count` times `a`.
fn failing_after(count: f32) -> [Model; 4] {
    let (open, small) = ([30.0, 30.0, 0.0], 0.5 / count);
    let slow = (count / 2.0).ln();
    [
        one_unit(&[[1.0, 0.0, 1.0]], Some("relu"), count),
        one_unit(&[[small * 1e-3, 0.0, 1.0]], Some("tanh"), 3e-4),
        one_unit(&[open, [slow, slow, 0.0], [30.0, 0.0, 0.0]], None, 0.5),
        one_unit(&[open, open, [small, 0.0, 0.0], open], None, 0.4),
    ]
}

#[test]
fn a_network_that_fails_late_is_never_proved() {
    for count in [1e3, 1e4, 1e5, 1e6, 1e7] {
        for mut model in failing_after(count) {
            if count <= 1e4 {
                let word = vec![A; 3 * count as usize];
                assert_eq!(model.classifier().unwrap().answer_one(&word), Ok(0));
            }
            let partial =
                undecided_without_counterexamples(&mut model, &accepts_everything(), 2000);
            assert!(partial.enumerated >= 10 && (partial.bounded as f32) < 3.0 * count);
        }
    }
}

#[test]
fn the_bounds_verify_lengths_that_no_enumeration_reaches() {
    let [mut counter, ..] = failing_after(1000.5);
    let partial = undecided_without_counterexamples(&mut counter, &accepts_everything(), 20_000);
    assert!((990..=1000).contains(&partial.bounded), "{partial:?}");
    assert_eq!(partial.obstacle.unwrap().after, []);
}

#[test]
fn a_network_that_fails_late_is_refuted() {
    let [counter, _, gru, lstm] = failing_after(1e3);
    for mut model in [counter, gru, lstm] {
        let ClaimOutcome::Refuted(word, 0) =
            outcome(&mut model, &accepts_everything(), true, 50_000)
        else {
            panic!("{model:?}");
        };
        assert_eq!(model.classifier().unwrap().answer_one(&word), Ok(0));
    }
}

#[test]
fn a_drifting_fixture_is_refuted_and_never_proved() {
    let (mut model, claim) = fixture("tomita3-gru");
    let ClaimOutcome::Refuted(word, class) = outcome(&mut model, &claim, true, 2000) else {
        panic!()
    };
    assert_ne!(claim.machine().run(&word), Some(class));
    undecided_without_counterexamples(&mut model, &claim, 600);
}

#[test]
fn a_cell_that_grows_without_bound_is_no_obstacle() {
    let open = [30.0, 30.0, 0.0];
    let mut model = one_unit(&[open, open, [-1.0, -2.0, 0.0], open], None, -0.5);
    assert!(matches!(
        outcome(&mut model, &accepts_everything(), true, 2000),
        ClaimOutcome::Proved(_)
    ));
}

#[test]
fn a_proof_that_needs_gates_of_at_most_one_says_so() {
    let open = [30.0, 30.0, 0.0];
    let mut model = one_unit(&[open, open, [-1.0, -2.0, 0.0], open], None, -0.5);
    let everything = Automaton::from_regex(".*", model.alphabet()).unwrap();
    let proof = prove(&mut model, Some(&everything), &ProveOptions::default()).unwrap();
    assert_eq!((proof.certificate.is_some(), proof.runtimes), (true, Runtimes::InRange));
    assert!(proof.provisos.not_covered().concat().contains("ONNX Runtime"));
}

#[test]
fn one_side_is_proved_where_the_whole_is_false() {
    let without_a = Moore::explore(2, true, |&so_far, it| so_far && it != A, |&it| it.then_some(1));
    let mut forgetful = one_unit(&[[9.0, 0.1, 0.9]], Some("relu"), 5.0);
    assert!(matches!(
        outcome(&mut forgetful, &Claim::new(&without_a), true, 2000),
        ClaimOutcome::Proved(_)
    ));
    assert!(matches!(
        outcome(&mut forgetful, &accepts_everything(), true, 2000),
        ClaimOutcome::Refuted(..)
    ));
}

#[test]
fn a_moore_machine_is_proved_and_one_that_differs_late_is_not() {
    // The class of a run of `a`, by its length.
    let claim = |classes: &[u32]| {
        let next = |&run: &usize, it| if it == A { (run + 1).min(classes.len() - 1) } else { 0 };
        Claim::new(&Moore::explore(2, 0, next, |&run| Some(classes[run])))
    };
    let mut model = trailing_letters();
    assert!(matches!(outcome(&mut model, &claim(&[0, 1, 2]), true, 2000), ClaimOutcome::Proved(_)));

    let wrong = claim(&[&[0, 1][..], &[2; 30], &[1]].concat());
    let ClaimOutcome::Refuted(word, 2) = outcome(&mut model, &wrong, true, 2000) else { panic!() };
    assert!(word.ends_with(&[A; 32]));
    assert_eq!(undecided_without_counterexamples(&mut model, &wrong, 2000).bounded, 31);
}

#[test]
fn a_state_that_overflows_is_reported_only_where_a_class_is_claimed() {
    // It doubles with each `a`, and `b` keeps it at 0.
    let mut doubling = one_unit(&[[1.0, -1.0, 2.0]], Some("relu"), -1.0);
    let rejects = Claim::new(&Moore::constant(2, Some(0)));
    let ClaimOutcome::Undecided(partial) = outcome(&mut doubling, &rejects, true, 1000) else {
        panic!()
    };
    assert!(partial.overflow.is_some_and(|word| (100..120).contains(&word.len())));

    let without_a = Moore::explore(2, true, |&so_far, it| so_far && it != A, |&it| it.then_some(0));
    let found = outcome(&mut doubling, &Claim::new(&without_a), true, 1000);
    assert!(matches!(found, ClaimOutcome::Proved(_)), "{found:?}");
}

#[test]
fn a_certificate_is_the_same_on_any_number_of_threads() {
    let on = |threads| {
        let mut options = ModelOptions::default();
        options.threads = Some(threads);
        let mut model = Model::open(path("networks/tomita4-gru.safetensors"), &options).unwrap();
        let (_, claim) = fixture("tomita4-gru");
        outcome(&mut model, &claim, true, 20_000)
    };
    assert_eq!(on(1), on(3));
}

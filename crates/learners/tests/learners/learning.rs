//! The loop's budget, events and best result.

use std::ops::ControlFlow;
use std::time::Duration;

use autex_learners::automata::Alphabet;
use autex_learners::{
    Deadline, Dfa, Exhaustive, Learning, MooreLearner, Oracle, Outcome, Stop, Symbol, Teacher, Ttt,
};

fn target() -> Dfa {
    Dfa::random(50, 3, 1).expect("such DFAs exist")
}

fn run(learning: Learning<'_, Dfa>) -> Outcome<Dfa> {
    learning.run(&mut Ttt::new(3), &mut target(), &mut target())
}

#[test]
fn shows_each_hypothesis_with_its_counterexample() {
    let mut seen = Vec::new();
    let outcome = run(Learning::<Dfa>::new().observe(|round| {
        let is_mended = round.counterexample.map(|c| round.hypothesis.run(&c.word) == c.output);
        seen.push((is_mended, round.queries));
        ControlFlow::Continue(())
    }));
    assert_eq!(seen.len(), outcome.counterexamples + 1);
    assert_eq!(seen[0].0, None);
    assert!(seen[1..].iter().all(|round| round.0 == Some(true)));
    assert_eq!(seen[outcome.counterexamples].1, outcome.queries);
}

#[test]
fn keeps_the_last_hypothesis_within_the_size_limit() {
    let outcome = run(Learning::new().max_states(49));
    assert_eq!(outcome.stop, Stop::MaxStates);
    assert!((40..=49).contains(&outcome.hypothesis.states()));
    assert_eq!(run(Learning::new().max_states(50)).stop, Stop::Converged);
}

#[test]
fn keeps_the_best_scored_hypothesis() {
    let outcome = run(Learning::new().score(|dfa: &Dfa| -(dfa.states().abs_diff(20) as f64)));
    assert_eq!(outcome.stop, Stop::Converged);
    assert!(outcome.hypothesis.states().abs_diff(20) <= 2);
}

#[test]
fn an_observer_or_the_deadline_ends_the_run() {
    assert_eq!(run(Learning::new().observe(|_| ControlFlow::Break(()))).stop, Stop::Stable);
    assert_eq!(
        run(Learning::new().deadline(Deadline::after(Duration::ZERO))).stop,
        Stop::TimeLimit
    );

    let deadline = Deadline::default();
    let outcome = run(Learning::<Dfa>::new().deadline(deadline.clone()).observe(|round| {
        if round.hypothesis.states() > 10 {
            deadline.interrupt();
        }
        ControlFlow::Continue(())
    }));
    assert_eq!(outcome.stop, Stop::Interrupted);
    assert!((11..50).contains(&outcome.hypothesis.states()));
}

#[test]
fn a_model_that_fails_leaves_what_was_learned() {
    // It reads no symbol, so only the empty word gets an answer.
    let outcome = Learning::new().run(&mut Ttt::new(3), &mut target(), &mut Dfa::constant(0, true));
    assert!(matches!(outcome.stop, Stop::Failed(_)));
    assert_eq!(outcome.hypothesis, Dfa::constant(3, true));
}

#[test]
fn stalls_when_the_oracle_contradicts_the_model() {
    let mut nothing = |_: &[Symbol]| false;
    let mut everything = Dfa::constant(3, true);
    assert_eq!(
        Learning::new().run(&mut Ttt::new(3), &mut everything, &mut nothing).stop,
        Stop::Stalled
    );
}

#[test]
fn only_a_run_with_nothing_left_to_gain_is_named_converged() {
    for (stop, name) in [
        (Stop::Converged, "converged"),
        (Stop::Stalled, "stalled"),
        (Stop::MaxStates, "max-states"),
        (Stop::TimeLimit, "time-limit"),
        (Stop::Failed("it crashed".into()), "failed"),
    ] {
        assert_eq!(stop.name(), name);
    }
}

#[test]
fn the_exhaustive_oracle_tries_each_word_in_order() {
    for (symbols, expected) in [(3, "|a|b|c|aa|ab|ac|ba|bb|bc|ca|cb|cc"), (0, "")] {
        let mut model = |_: &[Symbol]| true;
        let mut teacher = Teacher::new(&mut model, Deadline::default());
        let nothing = Dfa::constant(symbols, false);
        let found = Oracle::counterexamples(&mut &mut Exhaustive::up_to(2), &nothing, &mut teacher);
        let alphabet: Alphabet = "abc".parse().unwrap();
        let words: Vec<_> = found.unwrap().iter().map(|it| alphabet.format(&it.word)).collect();
        assert_eq!(words.join("|"), expected);
    }
}

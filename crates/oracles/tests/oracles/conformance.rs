//! The complete W- and Wp-methods, against every small machine.

use autex_automata::{Deadline, Dfa, Label, Moore, State, Symbol};
use autex_learners::{Learning, MooreLearner, Oracle, Stop, Teacher, Ttt};
use autex_oracles::{WMethod, WpMethod};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// For the W- and the Wp-method, whether it finds a difference, and how many words it asks about.
fn search<O: Label>(hypothesis: &Moore<O>, model: &Moore<O>, extra: usize) -> [(bool, u64); 2] {
    let oracles: [&mut dyn Oracle<Moore<O>>; 2] =
        [&mut WMethod::new(extra), &mut WpMethod::new(extra)];
    oracles.map(|oracle| {
        let mut asked = model.clone();
        let mut teacher = Teacher::new(&mut asked, Deadline::default());
        let found = oracle.counterexamples(hypothesis, &mut teacher).unwrap();
        for example in &found {
            assert_eq!(example.output, model.run(&example.word));
            assert_ne!(example.output, hypothesis.run(&example.word));
        }
        (!found.is_empty(), teacher.queries())
    })
}

/// Each language over two symbols that has at most `states` states, once.
fn languages(states: usize) -> Vec<Dfa> {
    let tables = (0..states.pow(2 * states as u32)).map(|number| {
        let digit = |place: u32| State::new(number / states.pow(place) % states);
        Vec::from_iter((0..2 * states as u32).map(digit))
    });
    let machines = tables.flat_map(|table| {
        (0..1 << states).map(move |bits| {
            let outputs = (0..states).map(|state| bits >> state & 1 == 1).collect();
            Dfa::from_table(2, table.clone(), outputs).unwrap().minimise()
        })
    });
    let mut seen = std::collections::HashSet::new();
    machines.filter(|machine| seen.insert(machine.clone())).collect()
}

#[test]
fn every_small_machine_is_told_from_every_other() {
    let all = languages(3);
    assert_eq!(all.len(), 2 + 24 + 1028);
    // Every hypothesis of up to two states, and a spread of those with three.
    let hypotheses = all.iter().enumerate().filter(|(at, dfa)| dfa.states() < 3 || at % 20 == 0);
    for (_, hypothesis) in hypotheses {
        for model in &all {
            let extra = model.states().saturating_sub(hypothesis.states());
            for (is_found, _) in search(hypothesis, model, extra) {
                assert_eq!(is_found, hypothesis != model, "{hypothesis:?} against {model:?}");
            }
        }
    }
}

#[test]
fn a_fault_behind_copies_of_states_is_found() {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    for case in 0..2000 {
        let states = random.random_range(2..9);
        let table = (0..2 * states).map(|_| State::new(random.random_range(0..states))).collect();
        let outputs = (0..states).map(|_| random.random_range(0..3_u32)).collect();
        let hypothesis = Moore::from_table(2, table, outputs).unwrap().minimise();

        // A chain of copies behaves as the hypothesis does, but for the transition at its end.
        let extra = case % 4;
        let mut model = hypothesis.clone();
        let mut last = State::new(random.random_range(0..model.states()));
        for _ in 0..extra {
            let symbol = Symbol(random.random_range(0..2));
            let original = model.next(last, symbol);
            let copy = model.add_state(model.output(original));
            for symbol in Symbol::all(2) {
                model.set_transition(copy, symbol, model.next(original, symbol));
            }
            model.set_transition(last, symbol, copy);
            last = copy;
        }
        let target = State::new(random.random_range(0..model.states()));
        model.set_transition(last, Symbol(random.random_range(0..2)), target);

        let differ = model.difference(&hypothesis).unwrap().is_some();
        for (is_found, _) in search(&hypothesis, &model, extra) {
            assert_eq!(is_found, differ, "{hypothesis:?} against {model:?}");
        }
    }
}

#[test]
fn the_bound_is_tight_and_the_partial_method_is_cheaper() {
    let lock = Dfa::explore(
        2,
        0,
        |&run, bit| if run == 5 { 5 } else { (run + 1) * bit.0 },
        |&run| run == 5,
    );
    let never = Dfa::constant(2, false);
    assert_eq!(search(&never, &lock, 3), [(false, 31); 2]);
    assert_eq!(search(&never, &lock, 4), [(true, 63); 2]);

    let large = Dfa::random(50, 4, 0).unwrap();
    let [(_, whole), (_, partial)] = search(&large, &large, 1);
    assert!(partial < whole, "{partial} tests against {whole}");
}

#[test]
fn learning_ends_with_the_model() {
    for seed in 0..100 {
        let mut model = Dfa::random(7, 2, seed).unwrap();
        let outcome = Learning::new().run(&mut Ttt::new(2), &mut WpMethod::new(6), &mut model);
        assert_eq!(outcome.stop, Stop::Converged);
        assert_eq!(outcome.hypothesis.minimise(), model.minimise());
    }
}

//! One suite for the learners of Mealy machines.

use autex_learners::automata::Class;
use autex_learners::{
    BlackBox, Counterexample, LStar, Learner, Learning, Mealy, Stop, Symbol, Transducer, Ttt,
};
use autex_words::Sampler;
use proptest::prelude::*;

type Boxed = Box<dyn Learner<Output = Class, Hypothesis = Mealy>>;

fn learners(symbols: usize) -> [Boxed; 2] {
    [Box::new(Ttt::mealy(symbols)), Box::new(LStar::mealy(symbols))]
}

/// With `rarity`, most outputs are 0, so that states differ only on long suffixes.
fn machines() -> impl Strategy<Value = Mealy> {
    (1..30_usize, 1..5_usize, 2..5_u32, 1..8_u32, any::<u64>()).prop_map(
        |(states, symbols, classes, rarity, seed)| {
            let machine = Mealy::random(states, symbols, classes * rarity, seed).unwrap();
            machine.map(|output| if output < classes { output } else { 0 }).minimise()
        },
    )
}

proptest! {
    #![proptest_config(crate::seeded(150))]

    #[test]
    fn long_counterexamples_and_then_short_ones_give_the_minimal_machine(target in machines()) {
        for mut learner in learners(target.symbols()) {
            let mut model = target.clone();
            for word in Sampler::new(target.symbols(), 0).random(10, 0..=40).iter() {
                let output = target.run(word).unwrap_or(9);
                learner.refine(&mut model, &Counterexample { word: word.to_vec(), output }).unwrap();
            }
            let outcome = Learning::new().run(learner.as_mut(), &mut target.clone(), &mut model);
            prop_assert_eq!(outcome.stop, Stop::Converged);
            prop_assert_eq!(outcome.hypothesis.states(), target.states());
            prop_assert_eq!(&outcome.hypothesis.minimise(), &target);
        }
    }
}

#[test]
fn a_system_is_not_run_for_a_prefix_of_an_earlier_word() {
    let mut system = Transducer::new(|word: &[Symbol]| word.iter().map(|a| vec![a.0]).collect());
    let word = [3, 1, 3].map(Symbol);
    let answers = system.answer(&[&word[..1], &word[..2], &word].into_iter().collect());
    assert_eq!(answers, Ok(vec![0, 1, 0]));
    assert_eq!((system.queries(), system.symbols()), (1, 3));
    assert_eq!(system.outputs(), [[3], [1]]);
}

#[test]
fn a_system_that_changes_its_mind_or_skips_a_step_is_an_error() {
    let mut moody = Transducer::new(|word: &[Symbol]| vec![word.len(); word.len()]);
    moody.answer_one(&[Symbol(0)]).unwrap();
    let error = moody.answer_one(&[Symbol(0); 2]).unwrap_err();
    assert!(error.to_string().contains("not deterministic"));

    let error = Transducer::new(|_: &[Symbol]| vec![()]).answer_one(&[Symbol(0); 2]).unwrap_err();
    assert!(error.to_string().contains("1 outputs for 2 symbols"));
}

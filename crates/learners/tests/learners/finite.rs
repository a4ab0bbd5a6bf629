//! One suite for every learner of DFAs and Moore machines.

use autex_learners::automata::{Class, Word, Words};
use autex_learners::{
    BlackBox, Counterexample, Exhaustive, Learning, ModelError, Moore, MooreLearner, Stop, Symbol,
};
use proptest::prelude::*;

fn machines() -> impl Strategy<Value = Moore> {
    (1..40_usize, 1..5_usize, 2..5_u32, any::<u64>()).prop_map(
        |(states, symbols, classes, seed)| {
            Moore::random_with_classes(states, symbols, classes, seed).expect("such machines exist")
        },
    )
}

fn words(longest: usize) -> impl Strategy<Value = Vec<Vec<usize>>> {
    prop::collection::vec(prop::collection::vec(0..60_usize, 0..longest), 20)
}

fn over(symbols: usize, numbers: &[usize]) -> Word {
    numbers.iter().map(|number| Symbol::new(number % symbols)).collect()
}

fn finish(learner: &mut impl MooreLearner<Class>, target: &Moore) {
    let outcome = Learning::new().run(learner, &mut target.clone(), &mut target.clone());
    assert_eq!(outcome.stop, Stop::Converged);
    assert_eq!(outcome.hypothesis.states(), target.states());
    assert_eq!(outcome.hypothesis.minimise(), target.minimise());
}

/// A model that drops the last answer of each batch of several.
struct Forgetful;

impl BlackBox for Forgetful {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        Ok(vec![0; (words.len() - 1).max(1)])
    }
}

macro_rules! suite {
    ($name:ident, $learner:ty) => {
        mod $name {
            use autex_learners::Learner;

            use super::*;

            proptest! {
                #![proptest_config(crate::seeded(256))]

                #[test]
                fn learns_random_machines_exactly(target in machines()) {
                    finish(&mut <$learner>::new(target.symbols()), &target);
                }

                #[test]
                fn mends_long_counterexamples(mut target in machines(), words in words(60)) {
                    let mut learner = <$learner>::new(target.symbols());
                    learner.start(&mut target)?;
                    let symbols = target.symbols();
                    for word in words.iter().map(|word| over(symbols, word)) {
                        let example = Counterexample { output: target.run(&word), word };
                        let was_wrong = learner.hypothesis().run(&example.word) != example.output;
                        prop_assert_eq!(learner.refine(&mut target, &example)?, was_wrong);
                        prop_assert_eq!(learner.hypothesis().run(&example.word), example.output);
                    }
                    finish(&mut learner, &target);
                }

                #[test]
                fn takes_new_symbols_midway(target in machines()) {
                    let mut learner = <$learner>::new(0);
                    for known in 1..=target.symbols() {
                        prop_assert_eq!(learner.add_symbol(&mut target.clone())?.index(), known - 1);
                        let start = autex_learners::automata::State::START;
                        let part =
                            Moore::explore(known, start, |&s, a| target.next(s, a), |&s| target.output(s));
                        finish(&mut learner, &part.minimise());
                    }
                }

                #[test]
                fn outlives_a_model_that_contradicts_itself(target in machines(), words in words(12)) {
                    let mut asked = 0;
                    let mut model = |word: &[Symbol]| {
                        asked += 1;
                        target.run(word) ^ Class::from(asked % 37 == 0 && asked < 2000)
                    };
                    let mut learner = <$learner>::new(target.symbols());
                    learner.start(&mut model)?;
                    for word in words.iter().map(|word| over(target.symbols(), word)) {
                        let states = learner.hypothesis().states();
                        let example = Counterexample { output: 1 ^ target.run(&word), word };
                        let has_grown = learner.refine(&mut model, &example)?;
                        prop_assert_eq!(has_grown, learner.hypothesis().states() > states);
                    }
                }
            }

            #[test]
            fn learns_a_lock_that_opens_for_one_long_word() {
                let code: Word = (0..150).map(|at| Symbol(u32::from(at % 7 == 3))).collect();
                let next = |&at: &Option<usize>, symbol| {
                    at.filter(|&at| code.get(at) == Some(&symbol)).map(|at| at + 1)
                };
                let lock = Moore::explore(2, Some(0), next, |&at| Class::from(at == Some(150)));
                finish(&mut <$learner>::new(2), &lock);
            }

            #[test]
            fn learns_from_a_closure_alone() {
                let mut model = |word: &[Symbol]| word.iter().map(|symbol| symbol.0).sum::<u32>() % 4 / 3;
                let mut oracle = Exhaustive::up_to(6);
                let outcome = Learning::new().run(&mut <$learner>::new(3), &mut oracle, &mut model);
                let sums = Moore::explore(3, 0, |sum, symbol| (sum + symbol.0) % 4, |sum| sum / 3);
                assert_eq!(outcome.hypothesis.minimise(), sums.minimise());
            }

            #[test]
            fn refuses_unknown_symbols_and_missing_answers() {
                let example = Counterexample { word: vec![Symbol(2)], output: 1 };
                let error = <$learner>::new(2).refine(&mut |_: &[Symbol]| 0, &example).unwrap_err();
                assert_eq!(error.to_string(), "symbol number 2 is outside an alphabet of 2");
                let error = <$learner>::new(2).start(&mut Forgetful).unwrap_err();
                assert!(error.to_string().contains("answers to"), "{error}");
            }
        }
    };
}

suite!(lstar, autex_learners::LStar<Class>);
suite!(rivest_schapire, autex_learners::RivestSchapire<Class>);
suite!(kearns_vazirani, autex_learners::KearnsVazirani<Class>);
suite!(ttt, autex_learners::Ttt<Class>);

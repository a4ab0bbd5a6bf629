use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use autex_automata::spa::{Signature, Spa};
use autex_automata::{Alphabet, BlackBox, Deadline, Symbol, Words};
use autex_learners::spa::SpaLearner;
use autex_learners::{Cache, LStar, Learning, MooreLearner, Oracle, Stop, Teacher, Ttt};
use autex_oracles::procedural::Coverage;
use autex_words::near_misses;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const PALINDROMES: &str = include_str!("../../../../fixtures/systems/palindromes.json");
const EXPONENTIAL: &str = include_str!("../../../../fixtures/systems/exponential.json");

fn learn(target: &Spa, mut oracle: Coverage) -> Spa {
    let mut learner = SpaLearner::<Ttt<bool>>::new(target.signature().clone());
    let outcome = Learning::new().run(&mut learner, &mut oracle, &mut target.clone());
    assert_eq!(outcome.stop, Stop::Converged);
    outcome.hypothesis
}

fn first_found(mut oracle: Coverage, hypothesis: &Spa, model: impl Fn(&str) -> bool) -> String {
    let alphabet: Alphabet = "()[]ab".parse().unwrap();
    let mut model = |word: &[Symbol]| model(&alphabet.format(word));
    let found =
        oracle.counterexamples(hypothesis, &mut Teacher::new(&mut model, Deadline::default()));
    alphabet.format(&found.unwrap()[0].word)
}

fn two_pairs() -> Signature {
    Signature::bracketed(6, &[(Symbol(0), Symbol(1)), (Symbol(2), Symbol(3))]).unwrap()
}

#[test]
fn black_boxes_are_learned_exactly() {
    let (_, palindromes) = Spa::from_json(PALINDROMES).unwrap();
    assert_eq!(learn(&palindromes, Coverage::new(0)), palindromes);
    for seed in 0..20 {
        let target = Spa::random(two_pairs(), 2 + seed as usize % 7, seed).unwrap();
        assert_eq!(learn(&target, Coverage::new(seed)).difference(&target), Ok(None));
    }
}

#[test]
fn a_hint_shows_runs_that_are_too_long_to_guess() {
    let (_, target) = Spa::from_json(EXPONENTIAL).unwrap();
    let hints = target.random_words(1, 1000, 0).unwrap();
    assert_eq!(learn(&target, Coverage::new(0).hints(hints)), target);
}

#[test]
fn a_procedure_is_tested_in_each_calling_context() {
    // The main procedure counts to ten, and the model lets `[]` stand anywhere but at nine.
    let mut hypothesis = Spa::well_matched(two_pairs());
    let count = |&seen: &u8, symbol| (seen + u8::from(symbol == Symbol(4))).min(11);
    let main = autex_automata::Dfa::explore(6, 0, count, |&seen| seen == 10);
    hypothesis.set_procedure(autex_automata::spa::Procedure::START, main).unwrap();
    let square = hypothesis.signature().callee(Symbol(2)).unwrap();
    let parity =
        autex_automata::Dfa::explore(6, false, |odd, s| odd ^ (s == Symbol(5)), |odd| !odd);
    hypothesis.set_procedure(square, parity).unwrap();

    let alphabet: Alphabet = "()[]ab".parse().unwrap();
    let model =
        |word: &str| word == "aaaaaaaaa[b]a" || hypothesis.accepts(&alphabet.parse(word).unwrap());
    assert_eq!(first_found(Coverage::new(0).random_length(0), &hypothesis, model), "aaaaaaaaa[b]a");
}

#[test]
fn a_mismatched_closer_is_found() {
    let one_kind = Spa::well_matched(two_pairs());
    let alphabet: Alphabet = "()[]ab".parse().unwrap();
    let careless = |word: &str| {
        one_kind.accepts(&alphabet.parse(&word.replace('[', "(").replace(']', ")")).unwrap())
    };
    assert!(["(]", "[)"].contains(&first_found(Coverage::new(0), &one_kind, careless).as_str()));
}

/// The share of words of the target, and of their near misses, on which `hypothesis` is right.
fn fidelity(hypothesis: &Spa, target: &Spa, words: &Words) -> f64 {
    let right = words.iter().filter(|word| hypothesis.accepts(word) == target.accepts(word));
    right.count() as f64 / words.len() as f64
}

fn noisy_runs<L: MooreLearner<bool>>(flips_are_fixed: bool) -> Vec<f64> {
    let (_, target) = Spa::from_json(PALINDROMES).unwrap();
    let sample = |seed| {
        let mut words = target.random_words(150, 20, seed).unwrap();
        words.extend(near_misses(target.signature(), &words.clone(), 150, seed).iter());
        words
    };
    let run = |seed: u64| {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let mut noisy = |word: &[Symbol]| {
            let by_word = BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, word));
            let draw = if flips_are_fixed { by_word } else { rng.random() };
            target.accepts(word) != draw.is_multiple_of(100)
        };
        // The best hypothesis is chosen by the teacher's own answers, flips and all.
        let chosen_on = sample(2 * seed);
        let answers = noisy.answer(&chosen_on).unwrap();
        let agreement = |hypothesis: &Spa| {
            chosen_on.iter().zip(&answers).filter(|(w, is)| hypothesis.accepts(w) == **is).count()
        };
        let mut learner = SpaLearner::<L>::new(target.signature().clone());
        let learning = Learning::new().max_states(60).score(|h| agreement(h) as f64);
        let mut oracle = Coverage::new(seed).budget(200);
        let outcome = if flips_are_fixed {
            learning.run(&mut learner, &mut oracle, &mut Cache::new(&mut noisy))
        } else {
            learning.run(&mut learner, &mut oracle, &mut noisy)
        };
        assert!(matches!(outcome.stop, Stop::Converged | Stop::Stalled | Stop::MaxStates));
        fidelity(&outcome.hypothesis, &target, &sample(2 * seed + 1))
    };
    let mut fidelities: Vec<f64> = (0..100).map(run).collect();
    fidelities.sort_by(f64::total_cmp);
    fidelities
}

#[test]
fn with_one_answer_in_a_hundred_flipped_every_run_ends_with_a_hypothesis() {
    for flips_are_fixed in [true, false] {
        for runs in [noisy_runs::<Ttt<bool>>, noisy_runs::<LStar<bool>>] {
            let fidelities = runs(flips_are_fixed);
            let exact = fidelities.iter().filter(|&&fidelity| fidelity == 1.0).count();
            let (worst, median) = (fidelities[0], fidelities[50]);
            println!(
                "fixed: {flips_are_fixed}; worst {worst:.3}, median {median:.3}, {exact} at 1"
            );
            assert!(median > 0.95);
        }
    }
}

use autex_automata::spa::{Procedure, Signature, Spa};
use autex_automata::{Alphabet, BlackBox, Dfa, Symbol, Word};
use autex_learners::spa::SpaLearner;
use autex_learners::{
    Cache, Counterexample, Hypothesis, LStar, Learner, Learning, MooreLearner, Stop, Ttt,
};
use proptest::prelude::*;

const PALINDROMES: &str = include_str!("../../../../fixtures/systems/palindromes.json");
const EXPONENTIAL: &str = include_str!("../../../../fixtures/systems/exponential.json");

type WithTtt = SpaLearner<Ttt<bool>>;

/// The system that the exact oracle leads to, and the distinct queries and symbols that it took.
fn learn<L: MooreLearner<bool>>(target: &Spa) -> (Spa, u64, u64) {
    let mut model = target.clone();
    let mut cache = Cache::new(&mut model);
    let mut learner = SpaLearner::<L>::new(target.signature().clone());
    let outcome = Learning::new().run(&mut learner, &mut target.clone(), &mut cache);
    assert_eq!(outcome.stop, Stop::Converged);
    assert_eq!(outcome.hypothesis.size(), outcome.hypothesis.states());
    (outcome.hypothesis, cache.queries(), cache.symbols())
}

/// A system over `ABCabR` whose procedures A, B and C accept the listed words.
fn system(bodies: [&[&str]; 3]) -> (Alphabet, Spa) {
    let alphabet: Alphabet = "ABCabR".parse().unwrap();
    let signature = Signature::instrumented(6, &[0, 1, 2].map(Symbol), Symbol(5)).unwrap();
    let mut system = Spa::empty(signature.clone());
    for (procedure, bodies) in signature.procedures().zip(bodies) {
        let next = |rests: &Vec<&'_ str>, symbol| -> Vec<&str> {
            let name = alphabet.name(symbol);
            let all = bodies.iter().flat_map(|body| (0..=body.len()).map(|at| &body[at..]));
            all.filter(|rest| rests.contains(&format!("{name}{rest}").as_str())).collect()
        };
        let dfa = Dfa::explore(6, bodies.to_vec(), next, |rests| rests.contains(&""));
        system.set_procedure(procedure, dfa).unwrap();
    }
    (alphabet, system)
}

fn teach(learner: &mut WithTtt, model: &mut dyn BlackBox<Output = bool>, word: Word) -> bool {
    let output = model.answer_one(&word).unwrap();
    learner.refine(model, &Counterexample { word, output }).unwrap()
}

#[test]
fn the_papers_systems_are_learned_exactly_by_each_learner() {
    for text in [PALINDROMES, EXPONENTIAL] {
        let (_, target) = Spa::from_json(text).unwrap();
        assert_eq!(learn::<Ttt<bool>>(&target).0, target);
        assert_eq!(learn::<LStar<bool>>(&target).0, target);
    }
}

#[test]
fn ttt_asks_at_most_a_twentieth_more_than_learnlib() {
    for (text, learnlib) in [(PALINDROMES, (142, 963)), (EXPONENTIAL, (699, 338_895))] {
        let (_, queries, symbols) = learn::<Ttt<bool>>(&Spa::from_json(text).unwrap().1);
        println!("{queries} queries and {symbols} symbols; LearnLib {learnlib:?}");
        assert!(queries * 20 <= learnlib.0 * 21 && symbols * 20 <= learnlib.1 * 21);
    }
}

#[test]
fn a_procedure_first_called_after_a_sibling_that_is_not_empty() {
    let (_, target) = system([&["BC"], &["ab"], &["b", "aCa"]]);
    assert_eq!(learn::<Ttt<bool>>(&target).0, target);
    assert_eq!(learn::<LStar<bool>>(&target).0, target);
}

#[test]
fn a_procedure_with_no_terminating_run() {
    let (_, target) = system([&["a", "B", "aC"], &["aB", "Bb"], &["", "B"]]);
    let (_, expected) = system([&["a", "aC"], &[], &[""]]);
    assert_eq!(learn::<Ttt<bool>>(&target).0, expected);

    let (_, endless) = system([&["A"], &[""], &[""]]);
    assert_eq!(learn::<Ttt<bool>>(&endless), (Spa::empty(endless.signature().clone()), 0, 0));
}

#[test]
fn a_procedure_seen_only_late() {
    let (_, target) = system([&["", "aA", "B"], &["b", "abababababC"], &["bbb", "A"]]);
    assert_eq!(learn::<Ttt<bool>>(&target).0, target);
    assert_eq!(learn::<LStar<bool>>(&target).0, target);
}

#[test]
fn sequences_give_way_to_shorter_ones() {
    let (alphabet, mut target) = Spa::from_json(PALINDROMES).unwrap();
    let mut learner = WithTtt::new(target.signature().clone());
    assert!(teach(&mut learner, &mut target, alphabet.parse("FaFbFGcGcRcRRbRaR").unwrap()));
    let witness = |procedure| alphabet.format(&learner.sequences().witness(procedure).unwrap());
    let witnesses: Vec<String> = target.signature().procedures().map(witness).collect();
    assert_eq!(witnesses, ["FR", "FGcRR"]);
}

#[test]
fn a_shorter_sequence_is_taken_only_if_the_model_confirms_it() {
    let (alphabet, empty) = system([&[], &[], &[]]);
    let words = ["ABbbRR", "AaaaaBRR"].map(|text| alphabet.parse(text).unwrap());
    let mut only_these = |word: &[Symbol]| words.iter().any(|known| known == word);
    let mut learner = WithTtt::new(empty.signature().clone());
    for word in &words {
        teach(&mut learner, &mut only_these, word.clone());
    }
    let inner = empty.signature().callee(Symbol(1)).unwrap();
    assert_eq!(learner.sequences().witness(inner).unwrap(), words[0]);
}

#[test]
fn the_hypothesis_accepts_its_own_sequences_after_each_refinement() {
    for seed in 0..20 {
        let signature = Signature::instrumented(6, &[0, 1, 2].map(Symbol), Symbol(5)).unwrap();
        let mut target = Spa::random(signature.clone(), 6, seed).unwrap();
        let mut learner = WithTtt::new(signature.clone());
        for word in Spa::well_matched(signature.clone()).random_words(300, 30, seed).unwrap().iter()
        {
            teach(&mut learner, &mut target, word.to_vec());
            assert_eq!(learner.hypothesis().accepts(word), target.accepts(word));
            let mut witnesses =
                signature.procedures().filter_map(|p| learner.sequences().witness(p));
            assert!(witnesses.all(|witness| learner.hypothesis().accepts(&witness)));
        }
    }
}

#[test]
fn a_counterexample_with_r_returns_is_localised_in_log_r_queries() {
    // Anything may stand in B but `aa`, which is too long for the first hypothesis to notice.
    let (alphabet, mut target) = system([&[], &[], &[]]);
    let [a, b] = [0, 1].map(|call| target.signature().callee(Symbol(call)).unwrap());
    let count = |&seen: &u8, symbol| if symbol == Symbol(3) { (seen + 1).min(3) } else { 3 };
    target.set_procedure(a, Dfa::constant(6, true)).unwrap();
    target.set_procedure(b, Dfa::explore(6, 0, count, |&seen| seen != 2)).unwrap();

    for returns in [16_usize, 256, 4096, 65_536] {
        for before in [0, returns / 3, returns - 2] {
            let mut learner = WithTtt::new(target.signature().clone());
            teach(&mut learner, &mut target, alphabet.parse("ABRR").unwrap());
            let text =
                ["A", &"BbR".repeat(before), "BaaR", &"BbR".repeat(returns - 2 - before), "R"];
            let word = alphabet.parse(&text.concat()).unwrap();
            assert!(learner.hypothesis().accepts(&word) && !target.accepts(&word));

            // The search asks about variants of the word; local queries are all short.
            let mut searches = 0;
            let mut counting = |query: &[Symbol]| {
                searches += usize::from(query.len() >= 2 * returns);
                target.accepts(query)
            };
            let counterexample = Counterexample { word: word.clone(), output: false };
            assert!(learner.refine(&mut counting, &counterexample).unwrap());
            assert!(!learner.hypothesis().accepts(&word));
            assert_eq!(searches, returns.ilog2() as usize);
        }
    }
}

#[test]
fn a_model_that_fails_in_the_deep_teaches_nothing_wrong() {
    let signature = Signature::bracketed(3, &[(Symbol(0), Symbol(1))]).unwrap();
    let (alphabet, balanced): (Alphabet, _) =
        ("()a".parse().unwrap(), Spa::well_matched(signature.clone()));
    let mut shallow = |word: &[Symbol]| balanced.accepts(word) != (signature.depth(word) > 3);
    let mut learner = WithTtt::new(signature.clone());
    assert!(teach(&mut learner, &mut shallow, alphabet.parse("(a)").unwrap()));
    for word in ["((((a))))", "(((("] {
        assert!(!teach(&mut learner, &mut shallow, alphabet.parse(word).unwrap()));
    }
    assert_eq!(learner.hypothesis(), &balanced);
    assert_eq!(learner.sequences().terminating(Procedure::START), Some(&[][..]));
}

proptest! {
    #![proptest_config(crate::seeded(128))]

    #[test]
    fn random_systems_are_learned_exactly(
        calls in 1..6_usize,
        internals in 0..3_usize,
        states in 1..10_usize,
        wrapped: bool,
        seed: u64,
    ) {
        let pairs: Vec<_> = (0..calls).map(|at| (Symbol::new(at), Symbol::new(calls + at))).collect();
        let signature = if wrapped {
            Signature::bracketed(2 * calls + internals, &pairs)
        } else {
            let callers: Word = Symbol::all(calls).collect();
            Signature::instrumented(calls + 1 + internals, &callers, Symbol::new(calls))
        };
        let target = Spa::random(signature.unwrap(), states, seed).unwrap();
        let learned = learn::<Ttt<bool>>(&target).0;
        prop_assert_eq!(learned.difference(&target), Ok(None));
        prop_assert!(learned.states() <= target.states() + target.signature().procedures().len());
        prop_assert_eq!(learn::<LStar<bool>>(&target).0, learned);
    }
}

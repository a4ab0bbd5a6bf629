//! What learning costs: against LearnLib 0.18's TTT with shortest counterexamples, and against
//! recorded counts, which show a change that wastes queries and still learns the right automaton.

use autex_learners::automata::Wfa;
use autex_learners::automata::spa::{Signature, Spa};
use autex_learners::spa::SpaLearner;
use autex_learners::{
    BalleMohri, Cache, Counterexample, Deadline, Dfa, Hypothesis, Learner, Learning, Moore,
    MooreLearner, Symbol, Teacher, Ttt,
};

/// The queries and the symbols that `cost` gives, over so many seeds.
fn total(seeds: u64, cost: impl Fn(u64) -> [u64; 2]) -> [u64; 2] {
    (0..seeds).map(cost).fold([0; 2], |sums, cost| [sums[0] + cost[0], sums[1] + cost[1]])
}

#[test]
fn ttt_on_long_counterexamples_and_rare_classes() {
    let cost = |seed| {
        let random = Moore::random_with_classes(12, 1 + seed as usize % 2, 9, seed).unwrap();
        let target = random.map(|class| class.saturating_sub(5));
        let (mut learner, mut model) = (Ttt::new(target.symbols()), target.clone());
        let mut teacher = Teacher::new(&mut model, Deadline::default());
        let any_word = Spa::from(&Dfa::constant(target.symbols(), true));
        for word in any_word.random_words(20, 60, seed).unwrap().iter() {
            let example = Counterexample { word: word.to_vec(), output: target.run(word) };
            learner.refine(&mut teacher, &example).unwrap();
            assert_eq!(learner.hypothesis().run(word), example.output);
        }
        [teacher.queries(), teacher.symbols()]
    };
    assert_eq!(total(400, cost), [25_469, 265_303]);
}

#[test]
fn systems_on_long_counterexamples() {
    let signature = Signature::instrumented(6, &[0, 1, 2].map(Symbol), Symbol(5)).unwrap();
    let cost = |seed| {
        let mut target = Spa::random(signature.clone(), 6, seed).unwrap();
        let accepted = target.random_words(10, 30, seed).unwrap();
        let mut learner = SpaLearner::<Ttt<bool>>::new(signature.clone());
        let mut teacher = Teacher::new(&mut target, Deadline::default());
        for word in accepted.iter().map(<[_]>::to_vec) {
            learner.refine(&mut teacher, &Counterexample { word, output: true }).unwrap();
        }
        [teacher.queries(), teacher.symbols()]
    };
    assert_eq!(total(100, cost), [12_803, 113_651]);
}

#[test]
fn balle_and_mohri_on_shortest_counterexamples() {
    let cost = |seed| {
        let mut target = Wfa::random(6, 2, seed).unwrap();
        let outcome =
            Learning::new().run(&mut BalleMohri::paper(2), &mut target.clone(), &mut target);
        assert_eq!(outcome.hypothesis.size(), target.minimise().states());
        [outcome.queries, outcome.symbols]
    };
    assert_eq!(total(20, cost), [2538, 10_053]);
}

#[test]
fn ttt_asks_at_most_5_percent_more_than_learnlib() {
    for (states, symbols, learnlib) in [(100, 10, 6_291), (1000, 10, 93_292), (1000, 25, 247_543)] {
        let distinct_queries = |seed| {
            let mut target = Dfa::random(states, symbols, seed).unwrap();
            let mut oracle = target.clone();
            let mut cache = Cache::new(&mut target);
            let outcome = Learning::new().run(&mut Ttt::new(symbols), &mut oracle, &mut cache);
            assert_eq!(outcome.hypothesis.states(), states);
            cache.queries()
        };
        let mean = (0..10).map(distinct_queries).sum::<u64>() / 10;
        println!("{states} × {symbols}: {mean} distinct queries, LearnLib {learnlib}");
        assert!(mean * 100 <= learnlib * 105, "{states} × {symbols}: {mean} against {learnlib}");
    }
}

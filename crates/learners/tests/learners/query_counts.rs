//! What learning costs, against LearnLib 0.18's TTT with shortest counterexamples.

use autex_learners::{Cache, Dfa, Learning, MooreLearner, Ttt};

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

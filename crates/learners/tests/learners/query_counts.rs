//! What learning costs, against LearnLib 0.18's TTT with shortest counterexamples.

use autex_learners::automata::Words;
use autex_learners::{BlackBox, Cache, Dfa, Learning, MooreLearner, Symbol, Ttt};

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

#[test]
fn a_cache_asks_once_and_a_full_one_still_answers() {
    let words: Words =
        [&[Symbol(0)][..], &[], &[Symbol(0)], &[Symbol(1), Symbol(1)]].into_iter().collect();
    for (bytes, queries, symbols) in [(1 << 20, 3, 3), (0, 6, 6)] {
        let mut length = |word: &[Symbol]| word.len();
        let mut cache = Cache::new(&mut length).memory(bytes);
        for _ in 0..2 {
            assert_eq!(cache.answer(&words).unwrap(), [1, 0, 1, 2]);
        }
        assert_eq!((cache.queries(), cache.symbols()), (queries, symbols));
    }
}

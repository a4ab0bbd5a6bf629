//! Weighted automata: inference, Balle and Mohri's learner, and its two oracles.

use autex_automata::{Deadline, Wfa};
use autex_benches::random_words;
use autex_learners::{BalleMohri, Learning, Oracle, Teacher};
use autex_oracles::weighted::{BreadthFirst, Regression};
use criterion::{Criterion, Throughput};

use crate::{fixture, open};

const SYMBOLS: usize = 10;
const NETWORK: &str = "wfa-10x10-lstm";

pub(crate) fn bench(criterion: &mut Criterion) {
    inference(criterion);
    learner(criterion);
    oracle(criterion, "breadth-first", &BreadthFirst::new());
    oracle(criterion, "regression", &Regression::new());
}

fn random_wfa(states: usize) -> Wfa {
    Wfa::random(states, SYMBOLS, 0).expect("there are states")
}

fn inference(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("wfa-weights");
    let words = random_words(SYMBOLS, 1000, 10, 0);
    group.throughput(Throughput::Elements(words.len() as u64));
    for states in [10, 20, 100] {
        let wfa = random_wfa(states);
        group.bench_function(format!("singly-{states}"), |bencher| {
            bencher.iter(|| words.iter().map(|word| wfa.weight(word)).sum::<f64>());
        });
        group.bench_function(format!("batch-{states}"), |bencher| {
            bencher.iter(|| wfa.weights(&words))
        });
    }
    group.finish();
}

/// A whole run with an exact oracle.
fn learner(criterion: &mut Criterion) {
    for states in [10, 30] {
        let (mut oracle, mut model) = (random_wfa(states), random_wfa(states));
        criterion.bench_function(&format!("wfa-balle-mohri/{states}"), |bencher| {
            bencher.iter(|| {
                Learning::new().run(&mut BalleMohri::new(SYMBOLS), &mut oracle, &mut model)
            });
        });
    }
}

/// One search of a network, with the automaton that it was trained on as the hypothesis.
fn oracle(criterion: &mut Criterion, name: &str, oracle: &(impl Oracle<Wfa> + Clone)) {
    criterion.bench_function(&format!("wfa-oracle/{name}"), |bencher| {
        let target =
            std::fs::read_to_string(fixture(&format!("{NETWORK}.target.json"))).expect("a fixture");
        let (_, target) = Wfa::from_json(&target).expect("a WFA");
        let mut model = open(NETWORK);
        let mut model = model.regressor().expect("a regressor");
        let mut teacher = Teacher::new(&mut model, Deadline::default());
        bencher.iter(|| oracle.clone().counterexamples(&target, &mut teacher));
    });
}

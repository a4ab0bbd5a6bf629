//! The learners and oracles of DFAs, and whole extractions, on one thread.

use std::time::Duration;

use autex::model::{Model, ModelOptions};
use autex::{Automaton, ExtractOptions, LearnerKind, Machine, OracleKind, extract};
use autex_automata::{Class, Deadline, Dfa, Moore};
use autex_learners::{LStar, Learning, MooreLearner, Oracle, Teacher, Ttt};
use autex_oracles::{Abstraction, Novelty, Testing};
use criterion::{BatchSize, Criterion};

const NETWORKS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/networks");

pub(crate) fn bench(criterion: &mut Criterion) {
    learner::<LStar<bool>>(criterion, "lstar");
    learner::<Ttt<bool>>(criterion, "ttt");
    oracles(criterion);
    extractions(criterion);
}

fn open(name: &str) -> Model {
    let mut options = ModelOptions::default();
    options.threads = Some(1);
    Model::open(format!("{NETWORKS}/{name}.safetensors"), &options).expect("a fixture")
}

fn learner<L: MooreLearner<bool>>(criterion: &mut Criterion, name: &str) {
    let mut group = criterion.benchmark_group("learner");
    for states in [100, 1000] {
        group.sample_size(10).bench_function(format!("{name}-{states}x10"), |bencher| {
            let mut model = Dfa::random(states, 10, 0).expect("such DFAs exist");
            let mut oracle = model.clone();
            bencher.iter(|| Learning::new().run(&mut L::new(10), &mut oracle, &mut model));
        });
    }
    group.finish();
}

/// Each oracle's whole search, on a hypothesis against which it finds nothing.
fn oracles(criterion: &mut Criterion) {
    let mut model = open("random-5x5-gru");
    let target = Automaton::load(format!("{NETWORKS}/random-5x5-gru.target.dot"));
    let Machine::Dfa(target) = target.expect("a fixture").machine().clone() else { return };
    let hypothesis = target.map(Class::from);

    type Maker = fn() -> Box<dyn Oracle<Moore>>;
    let makers: [(&str, Maker); 5] = [
        ("abstraction", || Box::new(Abstraction::default())),
        ("random", || Box::new(Testing::random(5, 0..=20, 0))),
        ("w-method", || Box::new(Testing::w_method(5, 0))),
        ("pumping", || Box::new(Testing::pumping(5, 100, 0))),
        ("novelty", || Box::new(Novelty::new(5))),
    ];
    let mut group = criterion.benchmark_group("oracle");
    for (name, make) in makers {
        let mut classifier = model.classifier().expect("an acceptor");
        let mut teacher = Teacher::new(&mut classifier, Deadline::default());
        group.bench_function(name, |bencher| {
            bencher.iter(|| make().counterexamples(&hypothesis, &mut teacher));
        });
    }
    group.finish();
}

fn extractions(criterion: &mut Criterion) {
    let mut paper = ExtractOptions::default();
    paper.learner = Some(LearnerKind::LStar);
    paper.oracles = vec![OracleKind::Abstraction];
    let mut group = criterion.benchmark_group("extraction");
    group.sample_size(20).measurement_time(Duration::from_secs(3));
    for (method, options) in [("default", ExtractOptions::default()), ("paper", paper)] {
        for name in ["tomita3-gru", "random-5x5-gru", "random-3x10-lstm"] {
            group.bench_function(format!("{method}-{name}"), |bencher| {
                let run = |mut model| extract(&mut model, &options);
                bencher.iter_batched(|| open(name), run, BatchSize::PerIteration);
            });
        }
    }
    group.finish();
}

//! The learners and oracles of DFAs, and minimising.

use autex::{Automaton, Machine};
use autex_automata::{Class, Deadline, Dfa, Moore, State, Symbol};
use autex_learners::{LStar, Learning, MooreLearner, Oracle, Teacher, Ttt};
use autex_oracles::{Abstraction, Novelty, Testing};
use criterion::{Criterion, Throughput};

use crate::{fixture, open};

pub(crate) fn bench(criterion: &mut Criterion) {
    learner::<LStar<bool>>(criterion, "lstar");
    learner::<Ttt<bool>>(criterion, "ttt");
    oracles(criterion);
    minimising(criterion);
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
    let target = Automaton::load(fixture("random-5x5-gru.target.dot"));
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

/// Each DFA has ten copies of every state of a minimal one.
fn minimising(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("minimising");
    for states in [100, 10_000] {
        let minimal = Dfa::random(states, 10, 0).expect("such DFAs exist");
        let next = |&(state, copy): &(State, usize), symbol: Symbol| {
            (minimal.next(state, symbol), (copy + symbol.index()) % 10)
        };
        let copies = Dfa::explore(10, (State::START, 0), next, |&(state, _)| minimal.output(state));
        group.throughput(Throughput::Elements(10 * copies.states() as u64));
        group.sample_size(20).bench_function(copies.states().to_string(), |bencher| {
            bencher.iter(|| assert_eq!(copies.minimise().states(), states));
        });
    }
    group.finish();
}

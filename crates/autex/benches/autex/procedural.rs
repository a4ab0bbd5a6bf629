//! Systems of procedural automata: membership by depth, and learning by the number of procedures.

use autex_automata::spa::{Signature, Spa};
use autex_automata::{Symbol, Word};
use autex_learners::spa::SpaLearner;
use autex_learners::{Cache, Learning, Ttt};
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};

const STATES: usize = 50;
const INTERNALS: usize = 10;

pub(crate) fn bench(criterion: &mut Criterion) {
    membership(criterion);
    learning(criterion);
}

fn membership(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("spa-membership");
    let (opener, closer) = (Symbol(0), Symbol(1));
    let balanced = Spa::well_matched(Signature::bracketed(2, &[(opener, closer)]).expect("a pair"));
    for depth in [1000, 10_000, 100_000, 1_000_000] {
        let nest = [vec![opener; depth], vec![closer; depth]].concat();
        group.throughput(Throughput::Elements(nest.len() as u64));
        group.bench_function(BenchmarkId::from_parameter(depth), |bencher| {
            bencher.iter(|| assert!(balanced.accepts(&nest)));
        });
    }
    group.finish();
}

/// Each procedure can call every other, so the transitions grow with the square of their number.
/// The throughput is in transitions.
fn learning(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("spa-learning");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for procedures in [10, 20, 50, 100] {
        let transitions = procedures * STATES * (procedures + INTERNALS);
        group.throughput(Throughput::Elements(transitions as u64));
        let mut queries = None;
        group.bench_function(BenchmarkId::from_parameter(procedures), |bencher| {
            let target = random_system(procedures);
            bencher.iter(|| queries = Some(learn(&target)));
        });
        if let Some(queries) = queries {
            println!("{transitions} transitions took {queries} distinct queries\n");
        }
    }
    group.finish();
}

fn random_system(procedures: usize) -> Spa {
    let calls: Word = Symbol::all(procedures).collect();
    let signature =
        Signature::instrumented(procedures + 1 + INTERNALS, &calls, Symbol::new(procedures));
    Spa::random(signature.expect("the symbols differ"), STATES, 0).expect("such DFAs exist")
}

/// Learns `target` with TTT and the exact oracle, and gives the number of distinct queries.
fn learn(target: &Spa) -> u64 {
    let mut model = target.clone();
    let mut cache = Cache::new(&mut model);
    let mut learner = SpaLearner::<Ttt<bool>>::new(target.signature().clone());
    let outcome = Learning::new().run(&mut learner, &mut target.clone(), &mut cache);
    assert!(outcome.hypothesis == *target);
    cache.queries()
}

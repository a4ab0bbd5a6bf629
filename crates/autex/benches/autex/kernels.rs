//! A step of one word, a step of a batch, and whole words.

use autex_automata::Words;
use autex_benches::{random_words, recurrent_weights};
use autex_neural::weights::Cell;
use autex_neural::{Kernel, Network, NetworkOptions, RawModel};
use criterion::{Criterion, Throughput};

const SYMBOLS: usize = 10;

pub(crate) fn bench(criterion: &mut Criterion) {
    steps(criterion, "step", 1);
    steps(criterion, "batch", 256);
    words(criterion);
}

fn network(cell: Cell, units: usize) -> Network {
    let mut options = NetworkOptions::default();
    options.threads = 1;
    options.kernel = Kernel::from_env().expect("AUTEX_KERNEL names a kernel");
    let weights = recurrent_weights(cell, SYMBOLS, units, 0).expect("the shapes fit");
    Network::new(&weights, &options).expect("the weights are finite")
}

fn steps(criterion: &mut Criterion, name: &str, batch: usize) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(batch as u64));
    let symbols = random_words(SYMBOLS, 1, batch, 0);
    for cell in [Cell::Gru, Cell::Lstm] {
        for units in [50, 100, 500] {
            group.bench_function(format!("{cell:?}-2x{units}").to_lowercase(), |bencher| {
                let mut network = network(cell, units);
                let stepper = network.stepper().expect("the network reads forwards");
                let mut states = stepper.start().repeat(batch);
                bencher.iter(|| stepper.step(&mut states, symbols.symbols()));
            });
        }
    }
    group.finish();
}

fn words(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("words");
    let mut network = network(Cell::Gru, 50);

    let tests = random_words(SYMBOLS, 1000, 50, 0);
    group.throughput(Throughput::Elements(tests.symbols().len() as u64));
    group.bench_function("prefixes", |bencher| bencher.iter(|| network.run_prefixes(&tests)));

    // As a learner asks: known prefixes, each with a new suffix.
    let (prefixes, mut seed) = (random_words(SYMBOLS, 20, 30, 1), 1);
    let mut queries = || {
        seed += 1;
        let suffixes = random_words(SYMBOLS, prefixes.len(), 5, seed);
        prefixes.iter().zip(suffixes.iter()).map(|(u, v)| [u, v].concat()).collect::<Words>()
    };
    group.throughput(Throughput::Elements(queries().symbols().len() as u64));
    group.bench_function("shared-prefixes", |bencher| bencher.iter(|| network.run(&queries())));
    group.finish();
}

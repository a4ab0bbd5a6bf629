//! Reading a table, making rules by each method, and applying them.

use std::fmt::Write;

use autex_pbre::{Dataset, Method, Options, Selection, Table, extract};
use criterion::{Criterion, Throughput};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const COLUMNS: usize = 20;

pub(crate) fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("rules");
    group.sample_size(10);
    let (mut list, mut paper) = (Options::default(), Options::default());
    paper.method = Method::Paper(Default::default());
    list.hold_out = 0.0;
    for (name, options, rows) in
        [("list", list, 500), ("list", list, 100_000), ("paper", paper, 500)]
    {
        group.throughput(Throughput::Elements(rows));
        group.bench_function(format!("{name}-{rows}"), |bencher| {
            let data = read(&csv(rows));
            bencher.iter(|| extract(&data, &options));
        });
    }
    group.throughput(Throughput::Elements(100_000));
    group.bench_function("read-100000", |bencher| {
        let csv = csv(100_000);
        bencher.iter(|| read(&csv));
    });
    group.bench_function("decide-100000", |bencher| {
        let data = read(&csv(100_000));
        let rules = extract(&data, &list).expect("the options are valid").rules;
        bencher.iter(|| rules.decide(data.columns()));
    });
    group.finish();
}

/// Uniform inputs, and a decision whose boundary is curved in four of them.
fn csv(rows: u64) -> String {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let names: Vec<_> = (0..COLUMNS).map(|column| format!("x{column}")).collect();
    let mut csv = names.join(",") + ",decision\n";
    for _ in 0..rows {
        let x: [f64; COLUMNS] = std::array::from_fn(|_| random.random());
        x.iter().try_for_each(|value| write!(csv, "{value:.4},")).expect("a string grows");
        csv += if x[0] * x[1] + x[2] / 2.0 > x[3] { "yes\n" } else { "no\n" };
    }
    csv
}

fn read(csv: &str) -> Dataset {
    let table = Table::parse(csv).expect("the table is clean");
    table.dataset(&Selection::of_targets(["decision"])).expect("it has decisions").0
}

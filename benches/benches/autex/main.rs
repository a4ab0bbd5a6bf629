//! Criterion benchmarks, a module for each topic.

mod finite;
mod kernels;
mod procedural;
mod rules;
mod weighted;

fn main() {
    let mut criterion = criterion::Criterion::default().configure_from_args();
    kernels::bench(&mut criterion);
    finite::bench(&mut criterion);
    procedural::bench(&mut criterion);
    weighted::bench(&mut criterion);
    rules::bench(&mut criterion);
    criterion.final_summary();
}

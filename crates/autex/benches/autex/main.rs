//! Criterion benchmarks, a module for each topic. All run on one thread.

mod checking;
mod extraction;
mod finite;
mod kernels;
mod procedural;
mod rules;
mod storage;
mod weighted;

use std::path::{Path, PathBuf};

use autex::model::{Model, ModelOptions};
use autex_automata::Alphabet;
use criterion::{BatchSize, Bencher};

fn main() {
    let mut criterion = criterion::Criterion::default().configure_from_args();
    kernels::bench(&mut criterion);
    storage::bench(&mut criterion);
    finite::bench(&mut criterion);
    procedural::bench(&mut criterion);
    weighted::bench(&mut criterion);
    extraction::bench(&mut criterion);
    checking::bench(&mut criterion);
    rules::bench(&mut criterion);
    criterion.final_summary();
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/networks").join(name)
}

/// A network of the fixtures: a transformer's folder, or a file without its extension.
fn open(name: &str) -> Model {
    let mut options = ModelOptions::default();
    options.threads = Some(1);
    let mut path = fixture(name);
    if path.is_dir() {
        let vocabulary = std::fs::read_to_string(path.join("vocabulary.txt")).expect("a fixture");
        options.alphabet = Some(Alphabet::new(vocabulary.lines()).expect("the tokens differ"));
    } else {
        path.set_extension("safetensors");
    }
    Model::open(path, &options).expect("a fixture")
}

/// Times `job` on a network that is opened afresh each time, so that it remembers no word.
fn on_fresh<T>(bencher: &mut Bencher<'_>, name: &str, mut job: impl FnMut(&mut Model) -> T) {
    bencher.iter_batched_ref(|| open(name), &mut job, BatchSize::PerIteration);
}

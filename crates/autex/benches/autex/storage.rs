//! Opening networks, and reading and writing automata.

use autex::{Automaton, FileFormat, Machine};
use autex_automata::{Alphabet, Dfa};
use criterion::{Criterion, Throughput};

use crate::open;

pub(crate) fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("loading");
    for name in ["tomita4-gru", "email-lstm", "flipflop-gpt2"] {
        group.bench_function(name, |bencher| bencher.iter(|| open(name)));
    }
    let dfa = Machine::Dfa(Dfa::random(10_000, 10, 0).expect("such DFAs exist"));
    let alphabet = Alphabet::numbered(10).expect("ten symbols");
    let automaton = Automaton::new(alphabet, dfa).expect("the alphabet fits");
    for (name, format) in [("dot", FileFormat::Dot), ("json", FileFormat::Json)] {
        let write = || automaton.to_text(format).expect("the format holds a DFA");
        let text = write();
        group.sample_size(20).throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(format!("write-{name}"), |bencher| bencher.iter(write));
        group.bench_function(format!("read-{name}"), |bencher| {
            bencher.iter(|| Automaton::parse(&text).expect("our own text"));
        });
    }
    group.finish();
}

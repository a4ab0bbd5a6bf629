//! Whole extractions of each kind, from networks and from traces.

use std::fmt::Write;
use std::time::Duration;

use autex::{ExtractOptions, Kind, LearnerKind, OracleKind, TraceOptions, Traces, extract, learn};
use autex_automata::{Alphabet, Dfa};
use autex_benches::random_words;
use criterion::{Criterion, SamplingMode};

use crate::on_fresh;

pub(crate) fn bench(criterion: &mut Criterion) {
    let exact = ["tomita3-gru", "random-5x5-gru", "random-3x10-lstm"];
    let mut paper = ExtractOptions::default();
    paper.learner = Some(LearnerKind::LStar);
    paper.oracles = vec![OracleKind::Abstraction];
    networks(criterion, "default", &exact, &ExtractOptions::default());
    networks(criterion, "paper", &exact, &paper);
    networks(criterion, "imperfect", &["imperfect-10x10-gru"], &of_kind(Kind::Dfa, Some(30)));
    networks(
        criterion,
        "counter",
        &["majority-lstm", "shuffle-lstm"],
        &of_kind(Kind::Counter, None),
    );
    networks(criterion, "transformer", &["flipflop-gpt2"], &of_kind(Kind::Moore, Some(3)));
    traces(criterion);
}

/// The time limit is long, since a run that it ended would measure nothing.
fn of_kind(kind: Kind, max_states: Option<usize>) -> ExtractOptions {
    let mut options = ExtractOptions::default();
    options.kind = Some(kind);
    options.max_states = max_states;
    options.time = Duration::from_secs(600);
    options
}

fn networks(criterion: &mut Criterion, method: &str, names: &[&str], options: &ExtractOptions) {
    let mut group = criterion.benchmark_group("extraction");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for name in names {
        group.bench_function(format!("{method}-{name}"), |bencher| {
            on_fresh(bencher, name, |model| extract(model, options).expect("an automaton"));
        });
    }
    group.finish();
}

/// Reads and learns from words that a random DFA labels.
fn traces(criterion: &mut Criterion) {
    let alphabet: Alphabet = "ab".parse().expect("two symbols");
    let mut group = criterion.benchmark_group("traces");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (states, count) in [(10, 1000), (50, 20_000)] {
        let target = Dfa::random(states, alphabet.len(), 0).expect("such DFAs exist");
        let mut text = String::new();
        for (at, word) in random_words(alphabet.len(), count, 20, 0).iter().enumerate() {
            let word = &word[..word.len() - at % 10];
            writeln!(text, "{}\t{}", alphabet.format(word), target.run(word)).expect("a string");
        }
        let parse = || Traces::parse(&text, &TraceOptions::default()).expect("two columns");
        group.bench_function(format!("read-{count}"), |bencher| bencher.iter(parse));
        group.bench_function(format!("learn-{states}-states-from-{count}"), |bencher| {
            let traces = parse();
            bencher.iter(|| learn(&traces, &ExtractOptions::default()).expect("an automaton"));
        });
    }
    group.finish();
}

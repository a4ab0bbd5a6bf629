//! Audits, proofs and the check of a certificate.

use autex::{AuditOptions, Automaton, ProveOptions, audit, check_certificate, prove};
use criterion::{Criterion, SamplingMode};

use crate::{fixture, on_fresh, open};

pub(crate) fn bench(criterion: &mut Criterion) {
    audits(criterion);
    proofs(criterion);
}

fn target(name: &str) -> Automaton {
    Automaton::load(fixture(&format!("{name}.target.dot"))).expect("a fixture")
}

/// The first network follows its target, so the whole search runs. The others break theirs.
fn audits(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("audit");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for name in ["tomita2-gru", "tomita3-gru", "imperfect-10x10-gru"] {
        group.bench_function(name, |bencher| {
            let (target, options) = (target(name), AuditOptions::default());
            on_fresh(bencher, name, |model| audit(model, &target, &options).expect("a verdict"));
        });
    }
    group.finish();
}

fn proofs(criterion: &mut Criterion) {
    let options = ProveOptions::default();
    let mut group = criterion.benchmark_group("proof");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    let name = "tomita2-gru";
    let target = target(name);
    let certificate = |model: &mut _| {
        prove(model, Some(&target), &options).expect("a verdict").certificate.expect("a proof")
    };
    group.bench_function(format!("find-{name}"), |bencher| on_fresh(bencher, name, certificate));
    group.bench_function(format!("check-{name}"), |bencher| {
        let mut model = open(name);
        let certificate = certificate(&mut model);
        bencher.iter(|| check_certificate(&model, &certificate, None, &options).expect("it holds"));
    });
    group.finish();
}

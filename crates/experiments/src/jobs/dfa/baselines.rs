//! The methods that fix a partitioning first.

use std::num::NonZeroU8;

use anyhow::{Context as _, Result};
use autex_automata::{BlackBox, ModelError};
use autex_oracles::baselines::{Clustering, Limits, quantise};

use super::PRICES;
use super::subject::Subject;
use crate::jobs::{Figures, clock, figures};
use crate::networks::Set;

/// §7.5: q.
const LEVELS: NonZeroU8 = NonZeroU8::new(2).expect("2 is not 0");
/// §7.6: N.
const SAMPLED_STATES: f64 = 5000.0;
/// §7.6: how many numbers of clusters are tried after 1.
const FURTHER_TRIES: usize = 6;

pub(super) fn quantisation(subject: &Subject<'_>) -> Result<Figures> {
    let mut model = subject.model()?;
    let mut classifier = model.classifier()?;
    let network = classifier.white_box().ok_or(ModelError::BlackBox)?;
    let (machine, seconds) = subject.context.within(subject.budget, 0.0, |deadline| {
        let mut limits = Limits::default();
        limits.deadline = deadline.clone();
        limits.steps = (subject.budget.work() / PRICES.step) as usize;
        quantise(network, subject.symbols(), LEVELS, &limits)
    });
    let machine = machine?;
    let mut figures = figures!({
        "seconds": seconds,
        "states": machine.cells(),
        "is_complete": machine.is_complete(),
    });
    figures.extend(subject.measure(|word| machine.run(word).map(|class| class == 1))?);
    Ok(figures)
}

pub(super) fn k_means(subject: &Subject<'_>, most_clusters: usize) -> Result<Figures> {
    let (training, test) =
        (subject.words(Set::Training)?, subject.sample(subject.words(Set::Test)?)?);
    let mut model = subject.model()?;
    let mut classifier = model.classifier()?;
    let network = classifier.white_box().ok_or(ModelError::BlackBox)?;
    let (best, seconds) = clock::timed(|| {
        let count = (SAMPLED_STATES * subject.budget.share()) as usize;
        let clustering = Clustering::sample(network, &training, count)?;
        let mut best: Option<(Option<f64>, usize, _)> = None;
        for clusters in (0..=FURTHER_TRIES).map(|at| 1 + at * (most_clusters - 1) / FURTHER_TRIES) {
            let machine = clustering.machine(network, subject.symbols(), clusters)?.minimal();
            let dfa = machine.context("a cluster was not mapped")?.map(|class| class == 1);
            let (accuracy, _) = test.agreement(|word| Some(dfa.accepts(word)));
            if best.as_ref().is_none_or(|(highest, ..)| accuracy > *highest) {
                best = Some((accuracy, clusters, dfa));
            }
        }
        best.context("no number of clusters was tried")
    });
    let (_, clusters, dfa) = best?;
    let mut figures = figures!({ "seconds": seconds, "clusters": clusters });
    figures.extend(subject.measure_dfa(&dfa)?);
    Ok(figures)
}

//! The methods that learn: L* with each of the paper's oracles, and autex's default.

use std::ops::ControlFlow;

use anyhow::{Result, bail};
use autex::Machine;
use autex_automata::{BlackBox, Dfa, ModelError, Moore};
use autex_learners::{LStar, Learning, MooreLearner, Oracle, Stop};
use autex_oracles::baselines::{CellMachine, Limits};
use autex_oracles::{Abstraction, Combined, KnownWords, Sampler};
use cpu_time::ProcessTime;

use super::history::{Step, figures_of};
use super::oracles::{Endless, OneAtATime};
use super::subject::Subject;
use crate::jobs::{self, Figures, figures, stop_name};
use crate::networks::Set;

/// The most states of a hypothesis that is kept for a look at its depth.
const LARGEST_KEPT: usize = 2000;
/// §7.7: the words that are tried of each length.
const WORDS_PER_LENGTH: usize = 1000;
const OWN_SAMPLES_PER_BATCH: usize = 64;

pub(super) fn with_abstraction(subject: &Subject<'_>) -> Result<Figures> {
    let mut abstraction = Abstraction::default();
    if !subject.is_small_and_regular() {
        return learn(subject, abstraction);
    }
    let mut figures = learn(subject, abstraction.published(subject.symbols(), 0))?;

    // Table 7 compares the last hypothesis with the abstraction's own automaton.
    let mut model = subject.model()?;
    let mut classifier = model.classifier()?;
    let network = classifier.white_box().ok_or(ModelError::BlackBox)?;
    let cell = |vector: &[f32]| abstraction.cell(vector);
    let machine = CellMachine::explore(network, subject.symbols(), &Limits::default(), cell)?;
    let training = subject.sample(subject.words(Set::Training)?)?;
    figures.extend(figures!({
        "cells": abstraction.cells(),
        "abstraction_states": machine.minimal().map(|machine| machine.states()),
        "abstraction_accuracy": training.agreement(|word| machine.run(word).map(|c| c == 1)).0,
    }));
    Ok(figures)
}

pub(super) fn with_bare_abstraction(subject: &Subject<'_>) -> Result<Figures> {
    learn(subject, Abstraction::new(1))
}

pub(super) fn with_random_words(subject: &Subject<'_>) -> Result<Figures> {
    let mut sampler = Sampler::new(subject.symbols(), 0);
    learn(subject, Endless(|length| Ok(sampler.random(WORDS_PER_LENGTH, length..=length))))
}

pub(super) fn with_own_samples(subject: &Subject<'_>, longest: usize) -> Result<Figures> {
    let (mut model, mut seed) = (subject.model()?, 0);
    let samples = |_| {
        seed += 1;
        model.language_model()?.sample(OWN_SAMPLES_PER_BATCH, longest, seed)
    };
    learn(subject, Endless(samples))
}

/// L*, with the starting words before `oracle`. The result is the last hypothesis.
fn learn(subject: &Subject<'_>, oracle: impl Oracle<Moore>) -> Result<Figures> {
    let mut model = subject.model()?;
    let mut network = model.classifier()?;
    let mut both =
        Combined::in_order().with(KnownWords::new(subject.starting_words()?)).with(oracle);
    let mut oracle = OneAtATime { oracle: &mut both, seconds: 0.0 };
    let (mut steps, as_dfa) = (Vec::new(), |machine: &Moore| machine.map(|class| class == 1));
    let (outcome, seconds) = subject.context.within(subject.budget, |deadline| {
        let began = ProcessTime::now();
        let learning = Learning::<Moore>::new().deadline(deadline.clone()).observe(|round| {
            let states = round.hypothesis.states();
            steps.push(Step {
                counterexample: round.counterexample.map(|it| it.word.clone()),
                seconds: Some(began.elapsed().as_secs_f64()),
                states,
                dfa: (states <= LARGEST_KEPT).then(|| as_dfa(round.hypothesis)),
            });
            ControlFlow::Continue(())
        });
        learning.run(&mut LStar::new(subject.symbols()), &mut oracle, &mut network)
    });
    let mut figures = figures!({
        "seconds": seconds,
        "oracle_share": oracle.seconds / seconds,
        "queries": outcome.queries,
    });
    figures.extend(conclude(subject, &as_dfa(&outcome.hypothesis), &outcome.stop, &steps)?);
    Ok(figures)
}

pub(super) fn by_default(subject: &Subject<'_>) -> Result<Figures> {
    let (extraction, seconds) =
        jobs::by_default(&mut subject.model()?, subject.starting_words()?, subject.budget)?;
    let dfa_of = |automaton: &autex::Automaton| match automaton.machine() {
        Machine::Dfa(dfa) => Some(dfa.clone()),
        _ => None,
    };
    let Some(dfa) = dfa_of(&extraction.automaton) else { bail!("the network is no acceptor") };
    let step = |round: &autex::Round| Step {
        counterexample: round.counterexample.clone(),
        seconds: None,
        states: round.states,
        dfa: round.hypothesis.as_ref().and_then(dfa_of),
    };
    let steps: Vec<Step> = extraction.rounds.iter().map(step).collect();
    let mut figures = figures!({ "seconds": seconds, "queries": extraction.membership_queries });
    figures.extend(conclude(subject, &dfa, &extraction.stop, &steps)?);
    figures.retain(|name, _| name != "listed" && name != "drawn");
    Ok(figures)
}

fn conclude(subject: &Subject<'_>, dfa: &Dfa, stop: &Stop, steps: &[Step]) -> Result<Figures> {
    let stop = stop_name(stop)?;
    let mut figures = figures!({ "stop": stop, "has_converged": stop == "converged" });
    figures.extend(subject.measure_dfa(dfa)?);
    figures.extend(figures_of(steps, dfa, subject)?);
    Ok(figures)
}

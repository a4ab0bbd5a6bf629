//! The methods that learn: L* with each of the paper's oracles, and autex's default.

use std::ops::{ControlFlow, RangeInclusive};

use anyhow::{Result, bail};
use autex::Machine;
use autex_automata::{BlackBox, Class, Dfa, ModelError, Moore};
use autex_learners::{Answers, Cache, LStar, Learning, MooreLearner, Oracle, Stop};
use autex_oracles::baselines::{CellMachine, Limits};
use autex_oracles::{Abstraction, Combined, KnownWords, Testing};
use autex_words::Sampler;
use cpu_time::ProcessTime;

use super::history::{Step, figures_of};
use super::oracles::{Endless, OneAtATime};
use super::subject::Subject;
use super::{Method, PRICES};
use crate::jobs::meter::{Meter, Metered};
use crate::jobs::{self, Budget, CACHE_BYTES, Figures, Limit, figures, stop_name};
use crate::networks::Set;

/// The most states of a hypothesis that is kept for a look at its depth.
const LARGEST_KEPT: usize = 2000;
/// §7.7: the words that are tried of each length.
const WORDS_PER_LENGTH: usize = 1000;
const OWN_SAMPLES_PER_BATCH: usize = 64;

pub(super) fn with_abstraction(
    subject: &Subject<'_>,
    method: Method,
    stages: &[Budget],
) -> Result<Vec<Figures>> {
    let mut abstraction = Abstraction::default();
    if method == Method::ReversedAbstraction {
        abstraction = abstraction.reversed();
    }
    let (meter, symbols) = (Meter::new(PRICES), subject.symbols());
    let mut run = Run::new(subject, &meter);
    let stage = |&budget: &Budget| {
        let oracle = match method {
            Method::LongAbstraction => {
                let random = Testing::random(symbols, 0..=100, 0).words(100).whole_words();
                Combined::in_order().with(&mut abstraction).with(random)
            }
            _ if subject.is_small_and_regular() => abstraction.published(symbols, 0),
            _ => Combined::in_order().with(&mut abstraction),
        };
        let mut figures = run.until(budget, oracle)?;
        figures.extend(figures!({ "cells": abstraction.cells(), "planes": abstraction.planes() }));
        if subject.is_small_and_regular() {
            figures.extend(own_automaton(subject, &abstraction)?);
        }
        Ok(figures)
    };
    stages.iter().map(stage).collect()
}

/// Table 7 compares the last hypothesis with the abstraction's own automaton.
fn own_automaton(subject: &Subject<'_>, abstraction: &Abstraction) -> Result<Figures> {
    let mut model = subject.model()?;
    let mut classifier = model.classifier()?;
    let network = classifier.white_box().ok_or(ModelError::BlackBox)?;
    let cell = |vector: &[f32]| abstraction.cell(vector);
    let machine = CellMachine::explore(network, subject.symbols(), &Limits::default(), cell)?;
    let training = subject.sample(subject.words(Set::Training)?)?;
    Ok(figures!({
        "abstraction_states": machine.minimal().map(|machine| machine.states()),
        "abstraction_accuracy": training.agreement(|word| machine.run(word).map(|c| c == 1)).0,
    }))
}

pub(super) fn with_bare_abstraction(subject: &Subject<'_>) -> Result<Figures> {
    Run::new(subject, &Meter::new(PRICES)).until(subject.budget, Abstraction::new(1))
}

pub(super) fn with_random_words(subject: &Subject<'_>) -> Result<Figures> {
    let mut sampler = Sampler::new(subject.symbols(), 0);
    let oracle = Endless(|length| Ok(sampler.random(WORDS_PER_LENGTH, length..=length)));
    Run::new(subject, &Meter::new(PRICES)).until(subject.budget, oracle)
}

pub(super) fn with_random_tests(subject: &Subject<'_>, longest: usize) -> Result<Figures> {
    let oracle = Testing::random(subject.symbols(), 0..=longest, 0).whole_words();
    Run::new(subject, &Meter::new(PRICES)).until(subject.budget, oracle)
}

pub(super) fn with_own_samples(
    subject: &Subject<'_>,
    lengths: RangeInclusive<usize>,
) -> Result<Figures> {
    let (mut model, meter, mut seed) = (subject.model()?, Meter::new(PRICES), 0);
    let samples = |_| {
        seed += 1;
        let words = model.language_model()?.sample(OWN_SAMPLES_PER_BATCH, *lengths.end(), seed)?;
        meter.spend_steps(words.len() + words.symbols().len())?;
        Ok(words.iter().filter(|word| word.len() >= *lengths.start()).collect())
    };
    Run::new(subject, &meter).until(subject.budget, Endless(samples))
}

/// A run of L*, which can go on under a higher budget.
struct Run<'a> {
    subject: &'a Subject<'a>,
    meter: &'a Meter,
    learner: LStar<Class>,
    answers: Option<Answers<Class>>,
    steps: Vec<Step>,
    queries: u64,
    seconds: f64,
    oracle_seconds: f64,
    oracle_work: f64,
}

impl<'a> Run<'a> {
    fn new(subject: &'a Subject<'a>, meter: &'a Meter) -> Self {
        Self {
            subject,
            meter,
            learner: LStar::new(subject.symbols()),
            answers: None,
            steps: Vec::new(),
            queries: 0,
            seconds: 0.0,
            oracle_seconds: 0.0,
            oracle_work: 0.0,
        }
    }

    /// Learns, with the starting words before `oracle`. The result is the last hypothesis.
    fn until(&mut self, budget: Budget, oracle: impl Oracle<Moore>) -> Result<Figures> {
        let Self { subject, meter, seconds: before, .. } = *self;
        meter.allow(budget.work());
        let mut model = subject.model()?;
        let mut classifier = model.classifier()?;
        let network = classifier.white_box().ok_or(ModelError::BlackBox)?;
        let mut metered = Metered { network, meter };
        let answers = self.answers.take().unwrap_or_else(|| Answers::within(CACHE_BYTES));
        let mut network = Cache::resume(&mut metered, answers);
        let mut both =
            Combined::in_order().with(KnownWords::new(subject.starting_words()?)).with(oracle);
        let (seconds, work) = (&mut self.oracle_seconds, &mut self.oracle_work);
        let mut oracle = OneAtATime { oracle: &mut both, meter, seconds, work };
        let as_dfa = |machine: &Moore| machine.map(|class| class == 1);
        let (outcome, seconds) = subject.context.within(budget, before, |deadline| {
            let began = ProcessTime::now();
            let learning = Learning::<Moore>::new().deadline(deadline.clone()).observe(|round| {
                let states = round.hypothesis.states();
                if round.counterexample.is_some() || self.steps.is_empty() {
                    self.steps.push(Step {
                        counterexample: round.counterexample.map(|it| it.word.clone()),
                        seconds: Some(before + began.elapsed().as_secs_f64()),
                        work: Some(meter.spent()),
                        states,
                        dfa: (states <= LARGEST_KEPT).then(|| as_dfa(round.hypothesis)),
                    });
                }
                ControlFlow::Continue(())
            });
            learning.run(&mut self.learner, &mut oracle, &mut network)
        });
        self.answers = Some(network.into_answers());
        (self.seconds, self.queries) = (before + seconds, self.queries + outcome.queries);

        let work = if outcome.stop == Stop::TimeLimit { budget.work() } else { meter.spent() };
        let oracle_share = match budget.limit {
            Limit::Work => self.oracle_work / work,
            Limit::Seconds => self.oracle_seconds / self.seconds,
        };
        let mut figures = figures!({
            "seconds": self.seconds,
            "work": work,
            "oracle_share": oracle_share,
            "queries": self.queries,
        });
        let dfa = as_dfa(&outcome.hypothesis);
        figures.extend(conclude(subject, &dfa, &outcome.stop, &self.steps)?);
        Ok(figures)
    }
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
        work: None,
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

//! The probabilistic automaton of traces, with no model to ask.
//!
//! Sizes are compared by description length, so every trace teaches and none is spent on validation.

use std::rc::Rc;
use std::sync::Arc;

use autex_automata::{Alphabet, Machine, ModelError, Moore, Pdfa, State, Symbol, Words};
use autex_learners::Stop;
use autex_learners::probabilistic::Counts;
use autex_words::Sample;
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::sizes::{Sizes, bigram, most_states};
use crate::details::{Details, Fact};
use crate::error::ExtractError;
use crate::job::Job;
use crate::kind::{
    ChoiceRule, EpochPlan, MachineKind, Measurement, Proposer, Request, Search, Status, StopRule,
    Study,
};
use crate::options::ExtractOptions;

/// The kind of probabilistic automata whose probabilities are the frequencies in some traces.
pub struct Frequencies {
    traces: Rc<Words>,
    unigram: Described,
}

/// An automaton, with the [description length](Counts::description_length) of the traces under it.
#[derive(Clone, Debug)]
pub struct Described {
    pdfa: Pdfa,
    length: f64,
}

impl Described {
    fn new(transitions: Moore<()>, traces: &Words) -> Self {
        let counts = Counts::of_words(transitions, traces);
        Self { length: counts.description_length(), pdfa: counts.into_pdfa() }
    }
}

impl Frequencies {
    /// The kind for `traces`, which are in a random order.
    ///
    /// # Errors
    /// If one is not over the job's alphabet.
    pub fn new(traces: Words, job: &Job<'_>) -> Result<Self, ExtractError> {
        let symbols = job.alphabet.len();
        ModelError::check_symbols(traces.symbols(), symbols)?;
        let unigram = Described::new(Moore::constant(symbols, ()), &traces);
        Ok(Self { traces: Rc::new(traces), unigram })
    }
}

impl MachineKind for Frequencies {
    type Machine = Described;
    type Label = ();

    fn size(&self, machine: &Described) -> usize {
        machine.pdfa.states()
    }

    fn publish(&self, machine: &Described) -> Result<Machine, ExtractError> {
        Ok(Machine::Pdfa(machine.pdfa.clone()))
    }

    fn constant(&mut self, _: &Sample<()>) -> Described {
        self.unigram.clone()
    }

    /// The share of the unigram's description length that `machine` saves.
    fn score(&self, machine: &Described, _: &Sample<()>) -> f64 {
        (self.unigram.length - machine.length) / self.unigram.length.max(1.0)
    }

    /// The score has charged for each state already, so by default the best is chosen.
    fn choice_rule(&self, options: &ExtractOptions) -> ChoiceRule {
        let tolerance = options.tolerance.unwrap_or(0.0) / 100.0;
        ChoiceRule { tolerance, relative_tolerance: None, max_states: options.max_states }
    }

    fn draw(
        &mut self,
        _: &Request<'_, Described>,
        _: &mut Sample<()>,
        _: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        Ok(())
    }

    fn describe_test(&self, _: &Job<'_>) -> Option<String> {
        None
    }

    fn proposers(&self, _: &Job<'_>) -> Vec<Box<dyn Proposer<Self>>> {
        vec![Box::new(Merging)]
    }

    fn plan(_: &mut Search<Self>, _: &Job<'_>) -> Option<EpochPlan> {
        Some(EpochPlan::default())
    }

    /// There is one epoch.
    fn stop_rule(_: &Search<Self>, _: &Job<'_>) -> StopRule {
        StopRule { patience: Some(0), ..StopRule::default() }
    }

    fn conclude(search: &mut Search<Self>, job: &mut Job<'_>, stop: Stop) -> Option<Stop> {
        let is_held_back = search.front().choice().states >= most_states(job);
        Some(if is_held_back && stop == Stop::Stable { Stop::MaxStates } else { stop })
    }

    /// A trace agrees if none of its moves is negligible.
    fn measure(&self, Described { pdfa, .. }: &Described, sample: &Sample<()>) -> Measurement {
        let mut likely = FxHashSet::default();
        for state in State::all(pdfa.states()) {
            let steps = pdfa.likely_moves(state).into_iter().map(|next| next.step);
            likely.extend(steps.map(|step| (state, step.map(|(symbol, _)| symbol))));
        }
        let mut measurement = Measurement::default();
        for word in sample.words().iter() {
            let outcomes = word.iter().copied().map(Some).chain([None]);
            let agrees =
                pdfa.transitions().path(word).zip(outcomes).all(|next| likely.contains(&next));
            measurement.add(word.len(), None, agrees);
        }
        measurement
    }

    fn study(
        search: &mut Search<Self>,
        result: &Described,
        test: &Sample<()>,
        job: &mut Job<'_>,
    ) -> Study {
        let loss = |Described { pdfa, .. }: &Described| {
            let sum: f64 = test.words().iter().map(|word| -pdfa.probability(word).ln()).sum();
            sum / (test.size() + test.words().len()) as f64
        };
        let bigram = bigram(job).map(|last| loss(&Described::new(last, &search.kind.traces)));
        let losses =
            TraceLosses { automaton: loss(result), bigram, unigram: loss(&search.kind.unigram) };
        Study { details: Some(Arc::new(losses)), hides_interval: true, ..Study::default() }
    }
}

/// Offers the bigram, and what state merging finds at each price as long as that may be chosen.
struct Merging;

impl Proposer<Frequencies> for Merging {
    fn name(&self) -> &'static str {
        "state merging"
    }

    fn propose(
        &mut self,
        search: &mut Search<Frequencies>,
        job: &mut Job<'_>,
    ) -> Result<Status, Stop> {
        let traces = Rc::clone(&search.kind.traces);
        if let Some(last_symbol) = bigram(job) {
            search.offer(&Described::new(last_symbol, &traces));
        }
        let mut room = job.options.config.probabilistic.max_merged_symbols;
        let fits = |trace: &&[Symbol]| {
            let has_room = room > 0;
            room = room.saturating_sub(trace.len());
            has_room
        };
        let merged: Words = traces.iter().take_while(fits).collect();

        let tolerance = search.front().tolerance();
        let mut best = f64::NEG_INFINITY;
        for transitions in Sizes::new(&merged, usize::MAX, job) {
            let machine = Described::new(transitions?, &traces);
            let score = search.offer(&machine);
            search.record(None, &machine, &mut job.observer);
            if score <= best - tolerance && machine.pdfa.states() < most_states(job) {
                break;
            }
            best = best.max(score);
        }
        Ok(Status::Offered)
    }
}

/// Negative log-likelihoods of the held-out traces, for each symbol and end, in nats.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TraceLosses {
    /// The automaton's.
    pub automaton: f64,
    /// That of a bigram model of the same traces, unless the alphabet is too large for one.
    pub bigram: Option<f64>,
    /// That of the symbols' frequencies alone.
    pub unigram: f64,
}

impl std::fmt::Display for TraceLosses {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { automaton, bigram, unigram } = self;
        let bigram = bigram.map(|loss| format!("a bigram: {loss:.4}; ")).unwrap_or_default();
        write!(out, "{automaton:.4} nats ({bigram}a unigram: {unigram:.4})")
    }
}

impl Details for TraceLosses {
    fn to_json(&self, _: &Alphabet) -> Vec<(&'static str, Value)> {
        vec![
            ("loss_per_symbol", self.automaton.into()),
            ("bigram_loss_per_symbol", self.bigram.into()),
            ("unigram_loss_per_symbol", self.unigram.into()),
        ]
    }

    fn facts(&self, _: &Alphabet) -> Vec<Fact> {
        vec![Fact::new("loss per symbol", self.to_string())]
    }
}

//! The probabilistic automaton of a language model.
//!
//! The states are learned from the model's samples. Their probabilities are the means of the model's
//! own, which have no noise from sampling.

use autex_automata::{Machine, ModelError, Moore, Pdfa, State, Words};
use autex_learners::Stop;
use autex_learners::probabilistic::Counts;
use autex_words::Sample;

use super::sizes::{Sizes, bigram, most_states};
use crate::error::ExtractError;
use crate::job::Job;
use crate::kind::{
    EpochPlan, MachineKind, Measurement, Noise, Proposer, Request, Search, Status, StopRule, Study,
};
use crate::weighted::{ROUNDING_OF_DIVERGENCE, TraceSource, study};

/// The kind of probabilistic automata. Its samples have a language model's probabilities after each
/// prefix.
pub struct Probabilistic {
    source: TraceSource,
    /// The model's own loss on the validation words, which no automaton can beat.
    entropy: f64,
    /// By how much a unigram's loss is higher.
    unit: f64,
}

impl Probabilistic {
    pub(crate) fn new(job: &mut Job<'_>) -> Result<Self, ExtractError> {
        if !job.model.is_language_model() {
            return Err(ExtractError::NoLanguageModel(job.model.task()));
        }
        Ok(Self { source: TraceSource::new(job)?, entropy: 0.0, unit: 1.0 })
    }
}

impl MachineKind for Probabilistic {
    type Machine = Pdfa;
    type Label = f32;

    fn size(&self, pdfa: &Pdfa) -> usize {
        pdfa.states()
    }

    fn publish(&self, pdfa: &Pdfa) -> Result<Machine, ExtractError> {
        Ok(Machine::Pdfa(pdfa.clone()))
    }

    /// The unigram. Its divergence from the model becomes the unit of the score.
    fn constant(&mut self, validation: &Sample<f32>) -> Pdfa {
        let symbols = self.source.symbols;
        let entropy = |(chances, _): (&[f32], u8)| -> f64 {
            let chances = || chances[..=symbols].iter().map(|&chance| f64::from(chance));
            let sum: f64 = chances().sum();
            chances()
                .filter(|&chance| chance > 0.0)
                .map(|chance| -chance * (chance / sum).ln())
                .sum()
        };
        self.entropy = validation.traces().flat_map(|trace| trace.prefixes()).map(entropy).sum();
        let unigram = Counts::expected(Moore::constant(symbols, ()), validation).into_pdfa();
        let rounding = ROUNDING_OF_DIVERGENCE * validation.count().max(1) as f64;
        self.unit = (expected_loss(&unigram, validation) - self.entropy).max(rounding);
        unigram
    }

    /// The share of the unigram's divergence from the model that `pdfa` removes.
    fn score(&self, pdfa: &Pdfa, validation: &Sample<f32>) -> f64 {
        1.0 - (expected_loss(pdfa, validation) - self.entropy).max(0.0) / self.unit
    }

    fn noise(&self, _: &Sample<f32>) -> Noise {
        Noise::Relative(self.source.config.noise)
    }

    fn draw(
        &mut self,
        request: &Request<'_, Pdfa>,
        sample: &mut Sample<f32>,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        self.source.draw(request, sample, job)
    }

    fn describe_test(&self, job: &Job<'_>) -> Option<String> {
        self.source.description(job)
    }

    fn proposers(&self, _: &Job<'_>) -> Vec<Box<dyn Proposer<Self>>> {
        vec![Box::new(Merging)]
    }

    fn plan(search: &mut Search<Self>, job: &Job<'_>) -> Option<EpochPlan> {
        let config = &job.options.config;
        let bytes_per_prefix = size_of::<f32>() * (job.alphabet.len() + 2);
        let fitting = (job.options.memory / 2 / bytes_per_prefix).max(256);
        let training = fitting.min(*config.probabilistic.epochs.get(search.epoch())?);
        (training > search.plan().training).then_some(EpochPlan {
            training,
            validation: (training / 2).min(config.weighted.max_validation),
            test: config.weighted.test_size,
            max_length: job.options.max_length.min(config.weighted.max_length),
        })
    }

    /// Lists the choice of each epoch among the rounds.
    fn review(search: &mut Search<Self>, job: &mut Job<'_>) -> Result<(), ModelError> {
        let choice = search.result().clone();
        search.record(None, &choice, &mut job.observer);
        Ok(())
    }

    fn stop_rule(search: &Search<Self>, job: &Job<'_>) -> StopRule {
        let config = &job.options.config;
        StopRule {
            patience: (search.epoch() + 1 >= config.probabilistic.min_epochs).then_some(1),
            min_gain: search.front().tolerance(),
            min_relative_gain: config.weighted.min_relative_gain,
            ..StopRule::default()
        }
    }

    /// No larger automaton than the limit is made, so the front cannot show that it was held back.
    fn conclude(search: &mut Search<Self>, job: &mut Job<'_>, stop: Stop) -> Option<Stop> {
        let front = search.front();
        let is_held_back =
            front.choice().states >= most_states(job) && !front.is_beyond_improvement();
        Some(if is_held_back && stop == Stop::Stable { Stop::MaxStates } else { stop })
    }

    fn measure(&self, pdfa: &Pdfa, sample: &Sample<f32>) -> Measurement {
        study::measure(&|words| logarithms(pdfa, words), sample, &self.source)
    }

    fn study(
        search: &mut Search<Self>,
        pdfa: &Pdfa,
        test: &Sample<f32>,
        job: &mut Job<'_>,
    ) -> Study {
        study::study(&|words| logarithms(pdfa, words), test, &mut search.kind.source, job)
    }
}

fn logarithms(pdfa: &Pdfa, words: &Words) -> Vec<f64> {
    words.iter().map(|word| pdfa.probability(word).ln()).collect()
}

/// The loss of `pdfa` after each prefix in `sample`, with each outcome weighed as the model does.
fn expected_loss(pdfa: &Pdfa, sample: &Sample<f32>) -> f64 {
    let losses_in = |state| Vec::from_iter(pdfa.probabilities(state).iter().map(|p| -p.ln()));
    let losses = Vec::from_iter(State::all(pdfa.states()).map(losses_in));
    let mut sum = 0.0;
    for trace in sample.traces() {
        for (state, (chances, _)) in pdfa.transitions().path(trace.word).zip(trace.prefixes()) {
            let outcomes = chances.iter().zip(&losses[state.index()]);
            sum += outcomes.map(|(&chance, loss)| f64::from(chance) * loss).sum::<f64>();
        }
    }
    sum
}

/// Offers the bigram, and what state merging finds at each price.
struct Merging;

impl Proposer<Probabilistic> for Merging {
    fn name(&self) -> &'static str {
        "state merging"
    }

    fn propose(
        &mut self,
        search: &mut Search<Probabilistic>,
        job: &mut Job<'_>,
    ) -> Result<Status, Stop> {
        let training = search.training();
        let cut_at = search.kind.source.longest_sample();
        // The choice so far gets its probabilities from the new words too.
        let known = [Some(search.result().transitions().clone()), bigram(job)];
        let merged = Sizes::new(training.words(), cut_at, job);
        for transitions in known.into_iter().flatten().map(Ok).chain(merged) {
            search.offer(&Counts::expected(transitions?, &training).into_pdfa());
        }
        Ok(Status::Offered)
    }
}

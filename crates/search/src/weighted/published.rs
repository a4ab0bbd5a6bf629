//! The method of Okudono and others, and their baseline: Balle and Mohri's learner with an oracle.

use std::ops::ControlFlow;

use autex_automata::{Machine, ModelError, Wfa};
use autex_learners::weighted::Target;
use autex_learners::{BalleMohri, Learner, Learning, Round, Stop, Truncating};
use autex_oracles::Combined;
use autex_oracles::weighted::{BreadthFirst, PAPER_MARGIN, Regression};
use autex_words::Sample;

use super::outputs::value_of;
use super::source::TraceSource;
use super::study;
use crate::error::ExtractError;
use crate::job::Job;
use crate::kind::{
    ChoiceRule, EpochPlan, MachineKind, Measurement, Proposer, Request, Search, Status, StopRule,
    Study,
};
use crate::names::OracleKind;
use crate::options::ExtractOptions;

/// The symbols of the words that choose among the hypotheses of a run that is cut short.
const VALIDATION_SIZE: usize = 1 << 13;

/// Weighted automata as the paper's learner makes them, which are no drafts. They have the same
/// words and figures.
pub(crate) struct Published {
    source: TraceSource,
}

impl Published {
    pub(crate) fn new(job: &mut Job<'_>) -> Result<Self, ExtractError> {
        if job.options.oracles.contains(&OracleKind::Regression) && !job.model.has_states() {
            return Err(ExtractError::NeedsStates(OracleKind::Regression));
        }
        Ok(Self { source: TraceSource::new(job)? })
    }

    /// What the model gives for each word: a regressor's output, or a probability.
    fn weights(&self, sample: &Sample<f32>) -> Vec<f64> {
        let is_language = self.source.target == Target::Distribution;
        sample
            .traces()
            .map(value_of)
            .map(|value| if is_language { value.exp() } else { value })
            .collect()
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

impl MachineKind for Published {
    type Machine = Wfa;
    type Label = f32;

    fn size(&self, wfa: &Wfa) -> usize {
        wfa.states()
    }

    fn publish(&self, wfa: &Wfa) -> Result<Machine, ExtractError> {
        Ok(Machine::Wfa(wfa.clone()))
    }

    fn constant(&mut self, validation: &Sample<f32>) -> Wfa {
        Wfa::constant(self.source.symbols, mean(&self.weights(validation)))
    }

    /// R², on whole words.
    fn score(&self, wfa: &Wfa, validation: &Sample<f32>) -> f64 {
        let weights = self.weights(validation);
        let mean = mean(&weights);
        let variance: f64 = weights.iter().map(|weight| (weight - mean).powi(2)).sum();
        let guesses = wfa.weights(validation.words());
        let loss: f64 =
            guesses.iter().zip(&weights).map(|(guess, weight)| (guess - weight).powi(2)).sum();
        if loss.is_nan() { f64::NEG_INFINITY } else { 1.0 - loss / variance.max(f64::MIN_POSITIVE) }
    }

    fn choice_rule(&self, options: &ExtractOptions) -> ChoiceRule {
        ChoiceRule { tolerance: 0.0, relative_tolerance: None, max_states: options.max_states }
    }

    fn draw(
        &mut self,
        request: &Request<'_, Wfa>,
        sample: &mut Sample<f32>,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        self.source.draw(request, sample, job)
    }

    fn describe_test(&self, job: &Job<'_>) -> Option<String> {
        self.source.description(job)
    }

    fn proposers(&self, _: &Job<'_>) -> Vec<Box<dyn Proposer<Self>>> {
        vec![Box::new(BalleMohriLearning)]
    }

    fn plan(_: &mut Search<Self>, job: &Job<'_>) -> Option<EpochPlan> {
        let config = &job.options.config.weighted;
        let max_length = job.options.max_length.min(config.max_length);
        Some(EpochPlan {
            training: 0,
            validation: VALIDATION_SIZE,
            test: config.test_size,
            max_length,
        })
    }

    fn stop_rule(_: &Search<Self>, _: &Job<'_>) -> StopRule {
        StopRule::default()
    }

    fn measure(&self, wfa: &Wfa, sample: &Sample<f32>) -> Measurement {
        study::measure(&study::guesses(wfa, self.source.target), sample, &self.source)
    }

    fn study(
        search: &mut Search<Self>,
        result: &Wfa,
        test: &Sample<f32>,
        job: &mut Job<'_>,
    ) -> Study {
        let source = &mut search.kind.source;
        study::study(&study::guesses(result, source.target), test, source, job)
    }
}

/// Takes one turn, which ends the search.
struct BalleMohriLearning;

impl Proposer<Published> for BalleMohriLearning {
    fn name(&self) -> &'static str {
        "Balle and Mohri's learner"
    }

    fn propose(
        &mut self,
        search: &mut Search<Published>,
        job: &mut Job<'_>,
    ) -> Result<Status, Stop> {
        let options = job.options;
        let unit = unit_of(&search.kind.weights(&search.validation));
        let margin = PAPER_MARGIN * unit;
        let mut learner = BalleMohri::new(job.model.symbols())
            .absolute_threshold(BalleMohri::PAPER_THRESHOLD * unit);
        let usual =
            if job.model.has_states() { OracleKind::Regression } else { OracleKind::BreadthFirst };
        let mut oracle = Combined::in_turns();
        for &kind in options.oracles.iter().chain(options.oracles.is_empty().then_some(&usual)) {
            oracle = match kind == OracleKind::Regression {
                true => {
                    oracle.with(Regression::new().margin(margin).max_length(options.max_length))
                }
                false => oracle.with(BreadthFirst::new().margin(margin)),
            };
        }

        let max_states = search.front().max_states();
        let observe = |round: &Round<'_, Wfa>| {
            search.offer(round.hypothesis);
            let word = round.counterexample.map(|example| &example.word[..]);
            search.record(word, round.hypothesis, &mut job.observer);
            ControlFlow::Continue(())
        };
        let learning = Learning::new()
            .deadline(job.model.deadline().clone())
            .max_states(max_states)
            .observe(observe);
        let limit = job.model.length_limit();
        let mut regressor = job.model.regressor(0)?;
        let outcome = learning.run(
            &mut learner,
            &mut oracle,
            &mut Truncating::new(regressor.as_mut(), limit),
        );
        drop(regressor);
        job.model.add_queries(outcome.queries);

        // A hypothesis that has passed the oracle is the paper's result. Otherwise the front chooses.
        if outcome.stop == Stop::Converged {
            search.settle(learner.hypothesis().clone());
        }
        Err(outcome.stop)
    }
}

/// The paper's threshold and margin are for outputs of up to 1. They hold wherever some of `outputs`
/// reach a third of that, and below it they shrink with the largest.
fn unit_of(outputs: &[f64]) -> f64 {
    let largest = outputs.iter().map(|output| output.abs()).fold(0.0, f64::max);
    if largest > 0.0 { (3.0 * largest).min(1.0) } else { 1.0 }
}

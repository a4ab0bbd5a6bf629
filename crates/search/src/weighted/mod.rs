//! Weighted automata: the smallest that explains about as much of the model as any.
//!
//! In each epoch the model is asked about a Hankel table of prefixes and suffixes. One proposer reads
//! drafts of many sizes off it, and the next fits the promising ones to the training set.

mod details;
mod hankel;
mod outputs;
mod proposers;
mod published;
mod source;
mod state;
pub(crate) mod study;
mod unusual;

use autex_automata::{Machine, ModelError};
use autex_learners::Stop;
use autex_learners::weighted::{Draft, Tape, Target};
use autex_words::Sample;

pub use self::details::{Beside, LongWords, Losses, WeightedDetails};
pub(crate) use self::published::Published;
pub(crate) use self::source::TraceSource;
pub use self::state::Weighted;
use crate::config::WeightedEpoch;
use crate::error::ExtractError;
use crate::job::Job;
use crate::kind::{
    ChoiceRule, EpochPlan, MachineKind, Measurement, Noise, Proposer, Request, Search, StopRule,
    Study,
};
use crate::options::ExtractOptions;

/// A loss for each prefix that rounding to `f32` can cause: beside outputs of size 1, and in a
/// divergence.
const ROUNDING: f64 = 1e-10;
pub(crate) const ROUNDING_OF_DIVERGENCE: f64 = 1e-4;

impl MachineKind for Weighted {
    type Machine = Draft;
    type Label = f32;

    fn size(&self, draft: &Draft) -> usize {
        draft.states()
    }

    fn publish(&self, draft: &Draft) -> Result<Machine, ExtractError> {
        Ok(Machine::Wfa(draft.to_wfa()?))
    }

    /// The draft that gives the mean outputs. Its loss becomes the unit of the score.
    fn constant(&mut self, validation: &Sample<f32>) -> Draft {
        let traces = Vec::from_iter(validation.traces());
        let mean = Draft::mean_of(&traces, self.source.target, self.source.symbols);
        let rounding = match self.source.target {
            Target::Number => ROUNDING * f64::from(mean.readout(0)[0]).powi(2) + f64::MIN_POSITIVE,
            Target::Distribution => ROUNDING_OF_DIVERGENCE,
        };
        let count = validation.count().max(1) as f64;
        self.unit = loss(&mean, validation).max(rounding * count);
        self.deviation = (self.unit / count).sqrt() as f32;
        mean
    }

    /// 1 less the loss, as a share of the constant's. For a regressor that is R².
    fn score(&self, draft: &Draft, validation: &Sample<f32>) -> f64 {
        1.0 - loss(draft, validation) / self.unit
    }

    fn noise(&self, _: &Sample<f32>) -> Noise {
        Noise::Relative(self.source.config.noise)
    }

    fn choice_rule(&self, options: &ExtractOptions) -> ChoiceRule {
        let relative = options.config.weighted.relative_tolerance;
        ChoiceRule {
            tolerance: options.tolerated_share(),
            relative_tolerance: options.tolerance.is_none().then_some(relative),
            max_states: options.max_states,
        }
    }

    fn draw(
        &mut self,
        request: &Request<'_, Draft>,
        sample: &mut Sample<f32>,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        self.source.draw(request, sample, job)
    }

    fn describe_test(&self, job: &Job<'_>) -> Option<String> {
        self.source.description(job)
    }

    fn proposers(&self, job: &Job<'_>) -> Vec<Box<dyn Proposer<Self>>> {
        proposers::all(job)
    }

    fn plan(search: &mut Search<Self>, job: &Job<'_>) -> Option<EpochPlan> {
        let config = &job.options.config.weighted;
        search.kind.effort = within_limits(config.epochs.get(search.epoch())?, search, job);
        let symbols = search.kind.effort.symbols;
        Some(EpochPlan {
            training: search.training().size() + symbols,
            validation: (symbols / 2).min(config.max_validation),
            test: config.test_size,
            max_length: job.options.max_length.min(config.max_length),
        })
    }

    /// Lists the choice of each epoch among the rounds.
    fn review(search: &mut Search<Self>, job: &mut Job<'_>) -> Result<(), ModelError> {
        let choice = search.result().clone();
        let counterexample = search.kind.counterexample.take();
        search.record(counterexample.as_deref(), &choice, &mut job.observer);
        Ok(())
    }

    fn stop_rule(search: &Search<Self>, job: &Job<'_>) -> StopRule {
        let config = &job.options.config.weighted;
        StopRule {
            patience: (search.epoch() + 1 >= config.min_epochs).then_some(1),
            min_gain: search.front().tolerance(),
            min_relative_gain: config.min_relative_gain,
            ..StopRule::default()
        }
    }

    /// No larger draft than the limit is made, so the front cannot show that the limit held it back.
    fn conclude(search: &mut Search<Self>, _: &mut Job<'_>, stop: Stop) -> Option<Stop> {
        let front = search.front();
        let choice = front.choice();
        let falls_short = 1.0 - choice.score > front.tolerance().max(1e-6);
        let is_held_back = choice.states == front.max_states() && falls_short;
        Some(if is_held_back && matches!(stop, Stop::Stable | Stop::Budget) {
            Stop::MaxStates
        } else {
            stop
        })
    }

    fn measure(&self, draft: &Draft, sample: &Sample<f32>) -> Measurement {
        let Ok(wfa) = draft.to_wfa() else { return Measurement::default() };
        study::measure(&study::guesses(&wfa, self.source.target), sample, &self.source)
    }

    fn study(
        search: &mut Search<Self>,
        result: &Draft,
        test: &Sample<f32>,
        job: &mut Job<'_>,
    ) -> Study {
        let Ok(wfa) = result.to_wfa() else { return Study::default() };
        let source = &mut search.kind.source;
        study::study(&study::guesses(&wfa, source.target), test, source, job)
    }
}

fn loss(draft: &Draft, sample: &Sample<f32>) -> f64 {
    let mut tape = Tape::default();
    sample.traces().map(|trace| draft.loss(&trace, &mut tape)).sum()
}

/// The work of `epoch`, with more words for a larger alphabet, and within the limits on memory and
/// states.
fn within_limits(epoch: &WeightedEpoch, search: &Search<Weighted>, job: &Job<'_>) -> WeightedEpoch {
    let config = &job.options.config.weighted;
    let memory = job.options.memory;
    let symbols = job.model.symbols().max(1);
    let factor = (symbols / 16).clamp(1, 4);
    let bytes_per_prefix = size_of::<f32>() * (search.kind.source.target.width(symbols) + 4);
    let bytes_per_row = size_of::<f64>() * 4 * epoch.suffixes.max(128);

    let front = search.front();
    let mut states =
        epoch.states.min(front.max_states()).min((config.max_weights / symbols).isqrt());
    if 1.0 - front.best().score < config.good_fit * front.tolerance() {
        states = states.min(front.choice().states.max(config.readable_states));
    }
    WeightedEpoch {
        symbols: (epoch.symbols * factor).min(memory / 4 / bytes_per_prefix).max(256),
        rows: (epoch.rows * factor).min(memory / 2 / bytes_per_row).max(64),
        states: states.max(1),
        ..*epoch
    }
}

//! Counter automata: the one that a model follows, how far it follows it, and the units that count.
//!
//! In each epoch, words through the hypothesis test it and join the learner's sample. There are up to
//! three stages:
//!
//! 1. The first learns from short words.
//! 2. The second learns from words of the full length.
//! 3. The third starts afresh, if the second seems to be stuck near an exact automaton.

mod departures;
mod details;
mod learning;
mod source;
mod state;
mod units;

use std::rc::Rc;
use std::sync::Arc;

use autex_automata::counter::CounterAutomaton;
use autex_automata::{Class, Machine, ModelError, Output, Words};
use autex_learners::Stop;
use autex_learners::counter::Errors;
use autex_words::{Counting, Sample, Sampler};

pub use self::details::{CounterDetails, CounterUnit, Departure};
use self::learning::CounterLearning;
pub(crate) use self::source::walks;
pub use self::state::Counter;
use self::state::Stage;
use crate::error::ExtractError;
use crate::exceptions::Exceptions;
use crate::job::Job;
use crate::kind::{
    ChoiceRule, EpochPlan, MachineKind, Measurement, Proposer, Purpose, Request, Search, StopRule,
    Study,
};
use crate::measure::cut_short;
use crate::options::ExtractOptions;

/// An exact hypothesis is tested on this many times `words_per_epoch`, for each state and counter.
const TEST_FACTOR_PER_STATE: usize = 3;

impl MachineKind for Counter {
    type Machine = CounterAutomaton;
    type Label = Option<Class>;

    fn size(&self, automaton: &CounterAutomaton) -> usize {
        automaton.states()
    }

    fn parts(&self, automaton: &CounterAutomaton) -> usize {
        automaton.states() + automaton.counters()
    }

    fn own_words(
        &self,
        automaton: &CounterAutomaton,
        count: usize,
        max_length: usize,
        sampler: &mut Sampler,
    ) -> Result<Words, ModelError> {
        walks(automaton, count, max_length, sampler.seed())
    }

    fn publish(&self, automaton: &CounterAutomaton) -> Result<Machine, ExtractError> {
        let automaton = automaton.clone();
        Ok(Machine::Counter(if self.is_classifier {
            automaton.into_classifier()
        } else {
            automaton
        }))
    }

    fn constant(&mut self, _: &Sample) -> CounterAutomaton {
        self.constant.clone()
    }

    fn score(&self, automaton: &CounterAutomaton, validation: &Sample) -> f64 {
        validation.agreement(automaton).balanced()
    }

    /// The limit on states is the learner's, and holds for the control before it is multiplied by the
    /// phases of the counters.
    fn choice_rule(&self, options: &ExtractOptions) -> ChoiceRule {
        ChoiceRule {
            tolerance: options.tolerated_share(),
            relative_tolerance: None,
            max_states: None,
        }
    }

    fn draw(
        &mut self,
        request: &Request<'_, CounterAutomaton>,
        sample: &mut Sample,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        let count = request.count();
        let length = request.max_length;
        let counting = match request.purpose {
            Purpose::Training => Counting::WholeWithPrefixes(1),
            Purpose::Validation | Purpose::Test => Counting::Whole(1),
        };
        let words = match request.purpose {
            Purpose::Training => {
                // The first words of a stage owe nothing to the hypothesis of an earlier one.
                let hypothesis = self.learner.hypothesis().filter(|_| self.words_read > 0);
                let is_first = sample.words().is_empty();
                self.source.training_words(hypothesis, is_first, count, length, job)?
            }
            Purpose::Validation => {
                self.source.validation_words(self.offered.as_ref(), count, length, job)?
            }
            Purpose::Test => {
                let mut sampler = Sampler::new(job.model.symbols(), self.source.seed());
                let mut words = walks(request.machine, count - count / 4, length, sampler.seed())?;
                words.extend(sampler.random(count / 4, 1..=length).iter());
                sampler.shuffled(&words)
            }
        };
        job.model.ask(|teacher| sample.ask(&words, counting, teacher))
    }

    fn describe_test(&self, job: &Job<'_>) -> Option<String> {
        let sorts = "the automaton's own, near misses and random ones";
        let length = job.options.max_length;
        job.given
            .training
            .is_empty()
            .then(|| format!("fresh words of length up to {length}: {sorts}"))
    }

    fn proposers(&self, _: &Job<'_>) -> Vec<Box<dyn Proposer<Self>>> {
        vec![Box::new(CounterLearning)]
    }

    fn plan(search: &mut Search<Self>, job: &Job<'_>) -> Option<EpochPlan> {
        let config = &job.options.config.counter;
        let kind = &search.kind;
        let max_length = kind.stage.max_length(job.options);
        let hypothesis = kind.learner.hypothesis().filter(|_| search.epoch() > 0);
        // The words that test the hypothesis. An exact one gets more, in proportion to its size.
        let tests = match hypothesis {
            None => 0,
            Some(exact) if kind.learner.is_exact() => {
                let factor = TEST_FACTOR_PER_STATE * exact.states() * exact.counters().max(1);
                factor.min(config.max_test_factor) * config.words_per_epoch
            }
            Some(_) => config.words_per_epoch,
        };
        // The words that are drawn without regard to it.
        let unguided = match hypothesis {
            None => config.words_per_epoch,
            Some(_) => config.words_per_epoch / 4,
        };
        let size = |words: usize| EpochPlan::size_of(words, max_length);
        (search.epoch() < config.max_epochs).then(|| EpochPlan {
            training: search.training().size() + size(tests + unguided).max(1),
            // The learner weighs its own candidates, so a few words do until the stage ends.
            validation: if search.validation.words().is_empty() {
                size(config.words_per_epoch / 4).max(1)
            } else {
                0
            },
            test: EpochPlan::size_of(config.test_words, job.options.max_length),
            max_length,
        })
    }

    /// Only the learner says whether an epoch gained, since it sees far more words than the front.
    fn stop_rule(search: &Search<Self>, job: &Job<'_>) -> StopRule {
        let config = &job.options.config.counter;
        let patience = match search.kind.errors {
            Errors::OnShortWords => config.patience_with_short_errors,
            Errors::OnLongWords | Errors::None => config.patience,
        };
        StopRule { patience: Some(patience), min_gain: f64::INFINITY, ..StopRule::default() }
    }

    fn conclude(search: &mut Search<Self>, job: &mut Job<'_>, stop: Stop) -> Option<Stop> {
        let is_cut_off = matches!(stop, Stop::TimeLimit | Stop::Interrupted | Stop::Failed(_));
        let result = if is_cut_off { Ok(None) } else { next_stage(search, &stop, job) };
        if let Ok(Some(stage)) = result {
            search.kind.begin(stage);
            search.training = Rc::default();
            return None;
        }
        // The result of the short words stands, unless the model is exactly another automaton.
        let plain = search.kind.from_short_words.take().filter(|_| !search.kind.learner.is_exact());
        let offered = plain.map_or(Ok(()), |plain| learning::offer(plain.automaton, search, job));
        Some(match result.and(offered) {
            Ok(()) => stop,
            Err(error) => cut_short(stop, error),
        })
    }

    fn measure(&self, automaton: &CounterAutomaton, sample: &Sample) -> Measurement {
        Measurement::of_classes(automaton, sample)
    }

    fn study(
        search: &mut Search<Self>,
        result: &CounterAutomaton,
        test: &Sample,
        job: &mut Job<'_>,
    ) -> Study {
        let options = job.options;
        let kind = &mut search.kind;
        let is_classifier = kind.is_classifier;
        let output = |class: Class| {
            if is_classifier {
                Output::Class(class.to_string())
            } else {
                Output::Verdict(class == 1)
            }
        };
        let seed = kind.source.seed();
        let budget = search.plan().test;
        let limit = job.model.length_limit();
        let mut exceptions = Exceptions::new(result, options.config.driver.max_exceptions, &[test]);
        let mut count_limit = departures::CountLimit::default();
        let mut units = None;
        let studied = job.model.ask(|teacher| {
            units = units::find(result, options.max_length, seed, teacher)?;
            count_limit.find(result, options.config.counter.max_count, limit, teacher)?;
            exceptions.extend(count_limit.failing.clone());
            exceptions.shrink(budget, teacher)
        });

        let departure = |(word, class): (&[_], Class)| Departure {
            word: word.to_vec(),
            count: departures::height(result, word),
            network: output(class),
        };
        let text = if is_classifier {
            result.clone().into_classifier().text(&job.alphabet)
        } else {
            result.text(&job.alphabet)
        };
        let details = CounterDetails {
            text,
            units,
            holds_to_count: count_limit.holds_to,
            failing_count: count_limit
                .failing
                .as_ref()
                .map(|(word, class)| departure((word, *class))),
            shortest_departure: exceptions.iter().next().map(departure),
        };
        let note = if result.counters() == 0 {
            Some("No counter helped, so this is a small finite machine. Try `kind=\"auto\"` too.")
        } else {
            let is_rough = test.agreement(result).balanced() < options.config.driver.rough_fidelity;
            is_rough.then_some(
                "The model follows these counters only roughly. Try `kind=\"auto\"` too.",
            )
        };
        Study {
            details: Some(Arc::new(details)),
            exceptions: exceptions.listed(output),
            notes: Vec::from_iter(note.map(String::from)),
            hides_interval: false,
            error: studied.err(),
        }
    }
}

/// The stage that follows one which ended with `stop`, if any does. The hypothesis is first validated
/// on its own words of the full length.
fn next_stage(
    search: &mut Search<Counter>,
    stop: &Stop,
    job: &mut Job<'_>,
) -> Result<Option<Stage>, ModelError> {
    let config = &job.options.config.counter;
    let max_length = Stage::Long.max_length(job.options);
    search.validate(EpochPlan::size_of(config.words_per_epoch, max_length), max_length, job)?;
    let error_share = 1.0 - search.validation.agreement(search.result()).accuracy();

    let kind = &mut search.kind;
    Ok(match kind.stage {
        Stage::Short => {
            let learner = &kind.learner;
            let counting = learner.hypothesis().filter(|automaton| automaton.counters() > 0);
            let validated =
                counting.filter(|_| error_share <= config.max_slips && *stop != Stop::Budget);
            let is_small_and_accurate = learner.is_convincing();
            // A small automaton that holds on long words is kept: training on those would only add
            // the network's noise.
            if validated.is_some() && is_small_and_accurate && !learner.is_exact() {
                return Ok(None);
            }
            kind.from_short_words = validated.map(|automaton| state::ShortResult {
                automaton: automaton.clone(),
                is_convincing: is_small_and_accurate,
            });
            Some(Stage::Long)
        }
        // A large automaton that errs so seldom is probably near an exact one, so the search
        // restarts once.
        Stage::Long => {
            let is_large = kind.from_short_words.as_ref().is_some_and(|short| !short.is_convincing);
            (is_large && *stop == Stop::Stable).then_some(Stage::Afresh)
        }
        Stage::Afresh => None,
    })
}

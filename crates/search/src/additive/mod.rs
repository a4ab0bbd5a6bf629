//! Scorecards, for a model that adds up evidence as no small automaton can.
//!
//! Each epoch fits a scorecard of every size to the model's probabilities, on more words than the last.

mod source;
mod stepwise;

use std::rc::Rc;

use autex_automata::scorecard::Scorecard;
use autex_automata::{Class, Machine, ModelError, Task};
use autex_learners::scorecard::Examples;
use autex_words::Sample;

use self::source::{WordSource, mean_length};
use self::stepwise::StepwiseFit;
use crate::error::ExtractError;
use crate::exceptions::Exceptions;
use crate::job::Job;
use crate::kind::{
    EpochPlan, MachineKind, Measurement, Proposer, Purpose, Request, Search, StopRule, Study,
};

/// The kind of scorecards. Their size is their number of terms.
pub struct Additive {
    symbols: usize,
    classes: usize,
    is_classifier: bool,
    source: WordSource,
    /// The training words, with the model's logits.
    examples: Rc<Examples>,
}

impl Additive {
    pub(crate) fn new(job: &mut Job<'_>) -> Result<Self, ExtractError> {
        // This fails unless the model has classes.
        job.model.ask(|_| Ok(()))?;
        let symbols = job.model.symbols();
        let classes = job.model.classes();
        Ok(Self {
            symbols,
            classes,
            is_classifier: job.model.task() == Task::Classifier,
            source: WordSource::new(job),
            examples: Rc::new(Examples::new(symbols, classes)),
        })
    }

    fn named(&self, card: &Scorecard) -> Scorecard {
        if self.is_classifier { card.clone().into_classifier() } else { card.clone() }
    }
}

impl MachineKind for Additive {
    type Machine = Scorecard;
    type Label = Option<Class>;

    fn size(&self, card: &Scorecard) -> usize {
        card.terms().len()
    }

    /// The threshold is a part too.
    fn parts(&self, card: &Scorecard) -> usize {
        card.terms().len() + 1
    }

    fn publish(&self, card: &Scorecard) -> Result<Machine, ExtractError> {
        Ok(Machine::Scorecard(self.named(card)))
    }

    fn constant(&mut self, validation: &Sample) -> Scorecard {
        Scorecard::constant(self.symbols, self.classes, validation.commonest_class().unwrap_or(0))
    }

    fn score(&self, card: &Scorecard, validation: &Sample) -> f64 {
        validation.agreement(card).accuracy()
    }

    fn draw(
        &mut self,
        request: &Request<'_, Scorecard>,
        sample: &mut Sample,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        let words = self.source.words(request, job);
        if request.purpose != Purpose::Training {
            return self.label(&words, sample, job);
        }
        source::ask(&words, Rc::make_mut(&mut self.examples), sample, &mut job.model)
    }

    fn describe_test(&self, job: &Job<'_>) -> Option<String> {
        let length = job.options.max_length;
        let edits = if job.given.hints.is_empty() { "" } else { ", and edits of the hints" };
        let random = || format!("fresh random words of length up to {length}{edits}");
        job.given.training.is_empty().then(random)
    }

    fn proposers(&self, _: &Job<'_>) -> Vec<Box<dyn Proposer<Self>>> {
        vec![Box::new(StepwiseFit::default())]
    }

    /// One validation set serves all epochs, since it chooses among few scorecards.
    fn plan(search: &mut Search<Self>, job: &Job<'_>) -> Option<EpochPlan> {
        /// What a symbol of the training set takes, with its share of the regression's tables.
        const BYTES_PER_SYMBOL: usize = 256;
        let config = &job.options.config.additive;
        let largest = config.max_size.min(job.options.memory / BYTES_PER_SYMBOL);
        let size = |words: usize| (words * mean_length(job)).min(largest);
        let last = search.plan().training;
        let is_first = search.epoch() == 0;
        (last < largest).then(|| EpochPlan {
            training: if is_first {
                size(config.first_words)
            } else {
                (config.growth * last).min(largest).max(search.training().size() + 1)
            },
            validation: if is_first { size(config.validation_words) } else { 0 },
            test: size(config.test_words),
            max_length: job.options.max_length,
        })
    }

    /// An epoch that gains nothing says little while the words show most symbols only a few times.
    fn stop_rule(search: &Search<Self>, job: &Job<'_>) -> StopRule {
        let config = &job.options.config.additive;
        let has_seen_enough =
            search.plan().training >= config.uses_per_symbol * job.model.symbols();
        // Where the best of a given size is wanted, one such epoch may be chance.
        let is_done = search.front().is_beyond_improvement();
        let patience = if search.front().tolerance() == 0.0 && !is_done { 2 } else { 1 };
        StopRule {
            patience: (has_seen_enough || is_done).then_some(patience),
            min_gain: config.min_gain,
            ..StopRule::default()
        }
    }

    fn measure(&self, card: &Scorecard, sample: &Sample) -> Measurement {
        Measurement::of_classes(card, sample)
    }

    fn study(
        search: &mut Search<Self>,
        card: &Scorecard,
        test: &Sample,
        job: &mut Job<'_>,
    ) -> Study {
        let most = job.options.config.driver.max_exceptions;
        let card = search.kind.named(card);
        let exceptions = Exceptions::new(&card, most, &[test, &search.validation]);
        Study { exceptions: exceptions.listed(|class| card.output(class)), ..Study::default() }
    }
}

//! The training and validation sets of a search for a weighted automaton, and each epoch's effort.

use std::collections::BTreeMap;

use autex_automata::{Machine, ModelError, Word};
use autex_learners::Stop;
use autex_learners::weighted::{Draft, Trace};

use super::hankel::Shape;
use super::source::TraceSource;
use super::validation::ValidationTraces;
use crate::driver::{Evidence, Search, StopRule};
use crate::front::{ParetoFront, Tolerance};
use crate::job::Job;

/// The work of one epoch.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// How many prefixes join the training set.
    prefixes: usize,
    pub(super) table: Shape,
    pub(super) states: usize,
    pub(super) updates: usize,
}

const fn effort(
    prefixes: usize,
    [rows, suffixes]: [usize; 2],
    states: usize,
    updates: usize,
) -> Effort {
    Effort { prefixes, table: Shape { rows, suffixes }, states, updates }
}

const EPOCHS: [Effort; 6] = [
    effort(1 << 9, [128, 12], 6, 50),
    effort(1 << 13, [512, 32], 16, 200),
    effort(1 << 16, [2048, 64], 32, 500),
    effort(1 << 17, [4096, 128], 64, 1200),
    effort(1 << 19, [16384, 192], 128, 3000),
    effort(1 << 20, [32768, 320], 256, 8000),
];
/// So many epochs are run even if they bring nothing.
const LEAST_EPOCHS: usize = 4;
/// An epoch must take this share off the loss for another to follow.
const PROGRESS: f64 = 0.05;
/// The most weights in a draft's matrices, which bounds the states over a large alphabet.
const MOST_WEIGHTS: usize = 1 << 20;
/// Half a point of R² can be most of a good fit's error, so by default a smaller automaton may also
/// add no more than this share to it.
const RELATIVE_TOLERANCE: f64 = 0.08;
/// A fit whose loss is within so many tolerances is not grown past [`READABLE`] states.
const NEARLY_ALL: f64 = 4.0;
pub(super) const READABLE: usize = 20;
const LARGEST_VALIDATION: usize = 1 << 15;

pub(super) struct WeightedSearch<'s, 'j> {
    pub(super) job: &'s mut Job<'j>,
    pub(super) source: &'s mut TraceSource,
    pub(super) front: ParetoFront<ValidationTraces>,
    /// The newest words come first.
    pub(super) training: Vec<Trace>,
    pub(super) effort: Effort,
    /// By their number of states, this epoch's drafts before any gradient fit, with their scores.
    pub(super) drafts: BTreeMap<usize, (f64, Draft)>,
    /// The word on which the choice did worst as this epoch began.
    pub(super) counterexample: Option<Word>,
    epoch: usize,
}

impl<'s, 'j> WeightedSearch<'s, 'j> {
    pub(super) fn new(
        job: &'s mut Job<'j>,
        source: &'s mut TraceSource,
    ) -> Result<Self, ModelError> {
        let (options, model) = (job.options, &mut job.model);
        let traces = source.traces(EPOCHS[0].prefixes / 2, model)?;
        let (validation, mean) = ValidationTraces::new(traces, model.target(), model.symbols());
        let relative = options.tolerance.is_none().then_some(RELATIVE_TOLERANCE);
        let tolerance = Tolerance { absolute: options.tolerated_share(), relative };
        let front = ParetoFront::new(validation, mean, tolerance, options.max_states);
        let (training, drafts, counterexample) = Default::default();
        let mut search = Self {
            job,
            source,
            front,
            training,
            effort: EPOCHS[0],
            drafts,
            counterexample,
            epoch: 0,
        };
        search.effort = search.fitted(EPOCHS[0]);
        Ok(search)
    }

    pub(super) fn stop_rule(&self) -> StopRule {
        StopRule {
            patience: Some(1),
            least_gain: self.front.tolerance(),
            least_relative_gain: PROGRESS,
            words_for_perfection: None,
        }
    }

    /// Whether the choice has all the states that are allowed, and is not good enough.
    pub(super) fn is_held_back(&self) -> bool {
        let choice = self.front.choice();
        choice.states == self.front.max_states()
            && 1.0 - choice.score > self.front.tolerance().max(1e-6)
    }

    /// `effort`, with more words for a larger alphabet, and within the limits on memory and states.
    fn fitted(&self, mut effort: Effort) -> Effort {
        let (memory, symbols) = (self.job.options.memory, self.job.model.symbols().max(1));
        let factor = (symbols / 16).clamp(1, 4);
        let bytes_per_prefix = size_of::<f32>() * (self.job.model.width() + 4);
        let bytes_per_row = size_of::<f64>() * 4 * effort.table.suffixes.max(128);
        effort.prefixes = (effort.prefixes * factor).min(memory / 4 / bytes_per_prefix).max(256);
        effort.table.rows = (effort.table.rows * factor).min(memory / 2 / bytes_per_row).max(64);
        let most_states = self.front.max_states().min((MOST_WEIGHTS / symbols).isqrt());
        effort.states = effort.states.min(most_states).max(1);
        if 1.0 - self.front.best().score < NEARLY_ALL * self.front.tolerance() {
            effort.states = effort.states.min(self.front.choice().states.max(READABLE));
        }
        effort
    }
}

impl Search for WeightedSearch<'_, '_> {
    type Metric = ValidationTraces;

    fn front(&self) -> &ParetoFront<ValidationTraces> {
        &self.front
    }

    fn draw_training(&mut self) -> Result<(), Stop> {
        self.training.splice(..0, self.source.traces(self.effort.prefixes, &mut self.job.model)?);
        self.drafts.clear();
        Ok(())
    }

    fn review(&mut self) -> Result<(), Stop> {
        let choice = self.front.choice();
        let machine = || choice.machine.to_wfa().ok().map(Machine::Wfa);
        self.job.journal.record(self.counterexample.as_deref(), choice.states, machine);
        Ok(())
    }

    fn evidence(&self) -> Evidence {
        Evidence { confirms: false, exhausts: self.epoch + 1 >= LEAST_EPOCHS }
    }

    fn enlarge(&mut self) -> Result<(), Stop> {
        self.epoch += 1;
        self.effort = self.fitted(*EPOCHS.get(self.epoch).ok_or(Stop::Budget)?);
        let model = &mut self.job.model;
        let traces =
            self.source.traces((self.effort.prefixes / 2).min(LARGEST_VALIDATION), model)?;
        let (validation, mean) = ValidationTraces::new(traces, model.target(), model.symbols());
        self.front.revalidate(validation, model.deadline())?;
        self.front.offer(mean);
        Ok(())
    }
}

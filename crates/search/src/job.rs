//! What every search of one extraction shares.

use std::any::Any;
use std::time::Duration;

use autex_automata::{Allowance, Alphabet, Deadline, WordModel};

use crate::access::ModelAccess;
use crate::journal::Observer;
use crate::options::ExtractOptions;
use crate::split::GivenWords;

/// The model, the options and the time of one extraction.
pub struct Job<'j> {
    /// The options. Their words and hints are in [`given`](Self::given) instead, without the test
    /// words, and their `max_length` is within the model's limit.
    pub options: &'j ExtractOptions,
    /// The user's words that a search may see.
    pub given: &'j GivenWords,
    /// The model's alphabet.
    pub alphabet: Alphabet,
    /// The model.
    pub model: ModelAccess<'j>,
    pub(crate) observer: Observer<'j>,
    /// The caller's own proposers. Each is a `Box<dyn Proposer<K>>` for some kind `K`.
    pub(crate) added_proposers: Vec<Box<dyn Any>>,
    /// Holds some queries back for measuring the result, if they are limited.
    pub(crate) search_allowance: Option<Allowance>,
    /// When the result is due.
    end: Deadline,
}

impl<'j> Job<'j> {
    pub(crate) fn new(
        model: &'j mut dyn WordModel,
        options: &'j ExtractOptions,
        given: &'j GivenWords,
        observer: Observer<'j>,
    ) -> Self {
        let end = options.deadline.within(options.time);
        let alphabet = model.alphabet().clone();
        let search_end = end.share(options.config.driver.search_share);
        let model = ModelAccess::new(model, search_end, options.memory / 4);
        // An interval narrows with the root of its words, so a larger budget spares a smaller share.
        let meter = model.meter();
        let reserve = |left: u64| (options.config.driver.test_queries * left.isqrt()).min(left / 3);
        let search_allowance = meter.left().map(|left| meter.allow(left - reserve(left)));
        let added_proposers = Vec::new();
        Self { options, given, alphabet, model, observer, added_proposers, search_allowance, end }
    }

    /// Runs `work` as a phase that has a `share` of the time and the queries that are left. The
    /// model can still be asked after the phase has run out of either.
    pub fn within<T>(&mut self, share: f64, work: impl FnOnce(&mut Self) -> T) -> T {
        let _allowance = self.model.meter().allow_share(share);
        self.until(self.model.deadline().share(share), work)
    }

    /// Runs `work` as a phase that lasts until `end`.
    pub(crate) fn until<T>(&mut self, end: Deadline, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.model.set_phase_end(Some(end));
        let result = work(self);
        self.model.set_phase_end(outer);
        result
    }

    /// The deadline for measuring the result, which leaves a moment even after an interrupt.
    pub(crate) fn closing_deadline(&self) -> Deadline {
        let grace = Duration::try_from_secs_f64(self.options.config.driver.grace_seconds);
        let grace = grace.unwrap_or(Duration::MAX);
        let is_late = self.end.remaining().is_some_and(|left| left < grace);
        if is_late || self.end.is_interrupted() { Deadline::after(grace) } else { self.end.clone() }
    }
}

//! The search for any kind with classes, as a part of the one front over all kinds.

use autex_automata::{Class, Machine, ModelError, Words};
use autex_learners::Stop;
use autex_words::{Sample, Sampler};

use crate::driver::Finished;
use crate::error::ExtractError;
use crate::extraction::Extraction;
use crate::job::Job;
use crate::kind::{MachineKind, Measurement, Search};
use crate::measure::measure;

/// A search, whatever its kind. All of this comes from [`MachineKind`].
pub(super) trait Entry {
    /// Its result so far.
    fn publish(&self) -> Result<Machine, ExtractError>;

    /// About `count` words of its result's own.
    fn own_words(
        &self,
        count: usize,
        max_length: usize,
        sampler: &mut Sampler,
    ) -> Result<Words, ModelError>;

    /// How its result fares on `sample`.
    fn fares_on(&self, sample: &Sample) -> Measurement;

    /// How its result fares on its own validation words.
    fn fares_at_home(&self) -> Measurement;

    /// The parts of its result and of each smaller machine on its front, and how they fare on `sample`.
    fn front_on(&self, sample: &Sample) -> Vec<(usize, Measurement)>;

    /// Measures its result as that of the extraction.
    fn conclude(
        self: Box<Self>,
        stop: Stop,
        test: &Words,
        job: &mut Job<'_>,
    ) -> Result<Extraction, ExtractError>;
}

impl<K: MachineKind<Label = Option<Class>>> Entry for Search<K> {
    fn publish(&self) -> Result<Machine, ExtractError> {
        self.kind.publish(self.result())
    }

    fn own_words(
        &self,
        count: usize,
        max_length: usize,
        sampler: &mut Sampler,
    ) -> Result<Words, ModelError> {
        self.kind.own_words(self.result(), count, max_length, sampler)
    }

    fn fares_on(&self, sample: &Sample) -> Measurement {
        self.kind.measure(self.result(), sample)
    }

    fn fares_at_home(&self) -> Measurement {
        self.fares_on(&self.validation)
    }

    fn front_on(&self, sample: &Sample) -> Vec<(usize, Measurement)> {
        let size = self.kind.size(self.result());
        let smaller = self.front.undominated().into_iter().filter(|other| other.states < size);
        let machines = smaller.map(|other| &other.machine).chain([self.result()]);
        machines
            .map(|machine| (self.kind.parts(machine), self.kind.measure(machine, sample)))
            .collect()
    }

    fn conclude(
        self: Box<Self>,
        stop: Stop,
        test: &Words,
        job: &mut Job<'_>,
    ) -> Result<Extraction, ExtractError> {
        measure(Finished { search: *self, stop }, test, job)
    }
}

/// A search that has ended, for another kind than the finite one.
pub(crate) struct Contender {
    pub(super) search: Box<dyn Entry>,
    pub(super) stop: Stop,
    /// Whether it was tried because the model seems to count or nest. Such a machine may be right where
    /// the model slips, while any other is only an approximation of it.
    pub(super) counts: bool,
}

impl Contender {
    pub(super) fn new<K: MachineKind<Label = Option<Class>>>(
        Finished { search, stop }: Finished<K>,
        counts: bool,
    ) -> Self {
        Self { search: Box::new(search), stop, counts }
    }
}

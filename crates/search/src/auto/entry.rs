//! The result of a search for any kind with classes, as one entry of the front over all kinds.

use autex_automata::counter::CounterAutomaton;
use autex_automata::spa::Spa;
use autex_automata::{Class, ModelError, Moore, Words};
use autex_words::{ClassMachine, Sample, Sampler};

use crate::counter::walks;
use crate::driver::Finished;
use crate::error::ExtractError;
use crate::extraction::Extraction;
use crate::job::Job;
use crate::kind::MachineKind;
use crate::measure::{cut_short, measure};

/// A machine that can be compared with those of other kinds.
pub(super) trait Comparable {
    /// Its states, with one more for each counter or stack.
    fn parts(&self) -> usize;

    /// About `count` words of its own, and their near misses. They show where other machines go wrong.
    fn own_words(&self, count: usize, max_length: usize, seed: u64) -> Result<Words, ModelError>;

    /// Its balanced fidelity on `sample`.
    fn fidelity(&self, sample: &Sample) -> f64;
}

fn fidelity(machine: &impl ClassMachine, sample: &Sample) -> f64 {
    sample.agreement(machine).balanced()
}

impl Comparable for Moore {
    fn parts(&self) -> usize {
        self.states()
    }

    fn own_words(&self, count: usize, max_length: usize, seed: u64) -> Result<Words, ModelError> {
        // A machine that is too large for a counter automaton's table gets plain walks.
        match CounterAutomaton::from_moore(self) {
            Ok(automaton) => walks(&automaton, count, max_length, seed),
            Err(_) => {
                let words = Sampler::new(self.symbols(), seed).walks(self, count, 1..=max_length);
                Ok(words.iter().filter(|word| word.len() <= max_length).collect())
            }
        }
    }

    fn fidelity(&self, sample: &Sample) -> f64 {
        fidelity(self, sample)
    }
}

impl Comparable for CounterAutomaton {
    fn parts(&self) -> usize {
        self.states() + self.counters()
    }

    fn own_words(&self, count: usize, max_length: usize, seed: u64) -> Result<Words, ModelError> {
        walks(self, count, max_length, seed)
    }

    fn fidelity(&self, sample: &Sample) -> f64 {
        fidelity(self, sample)
    }
}

impl Comparable for Spa {
    /// A stack holds more than a counter does, so it counts as two.
    fn parts(&self) -> usize {
        self.states() + 2
    }

    fn own_words(&self, count: usize, max_length: usize, seed: u64) -> Result<Words, ModelError> {
        let mut sampler = Sampler::new(self.signature().symbols(), seed);
        let mut words = self.random_words(count / 2, max_length, sampler.seed())?;
        words.extend(sampler.mutations(&words, count / 2).iter());
        Ok(words.iter().filter(|word| word.len() <= max_length).collect())
    }

    fn fidelity(&self, sample: &Sample) -> f64 {
        fidelity(self, sample)
    }
}

/// A finished search, whatever its kind.
pub(super) trait Entry {
    /// The name of its kind.
    fn kind(&self) -> &'static str;

    fn machine(&self) -> &dyn Comparable;

    /// Its balanced fidelity on its own validation words.
    fn own_fidelity(&self) -> f64;

    /// Measures it as the result. `error` is what has cut other work short since its search ended.
    fn measure(
        self: Box<Self>,
        error: Option<ModelError>,
        test: &Words,
        job: &mut Job<'_>,
    ) -> Result<Extraction, ExtractError>;
}

/// A finished search under the name of its kind.
pub(super) struct Named<K: MachineKind> {
    pub(super) name: &'static str,
    pub(super) finished: Finished<K>,
}

impl<K: MachineKind<Label = Option<Class>, Machine: Comparable>> Entry for Named<K> {
    fn kind(&self) -> &'static str {
        self.name
    }

    fn machine(&self) -> &dyn Comparable {
        self.finished.search.result()
    }

    fn own_fidelity(&self) -> f64 {
        self.machine().fidelity(&self.finished.search.validation)
    }

    fn measure(
        self: Box<Self>,
        error: Option<ModelError>,
        test: &Words,
        job: &mut Job<'_>,
    ) -> Result<Extraction, ExtractError> {
        let mut finished = self.finished;
        if let Some(error) = error {
            finished.stop = cut_short(finished.stop, error);
        }
        measure(finished, test, job)
    }
}

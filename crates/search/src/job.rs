//! What every kind of extraction shares while it runs.

use std::time::Duration;

use autex_automata::{Alphabet, Automaton, Deadline, Machine, ModelError, WordModel};
use autex_learners::Stop;

use crate::access::ModelAccess;
use crate::findings::Findings;
use crate::journal::Journal;
use crate::{ExtractError, ExtractOptions, Extraction, Heuristic, Progress, Round};

/// The share of the time for the search; the rest is for measuring its result.
const SEARCH_SHARE: f64 = 0.95;
/// How long the measuring may take after an interrupt.
const GRACE: Duration = Duration::from_millis(250);

pub(crate) struct Job<'j> {
    pub(crate) options: &'j ExtractOptions,
    pub(crate) alphabet: Alphabet,
    pub(crate) model: ModelAccess<'j>,
    pub(crate) journal: Journal<'j>,
    /// When the search must end.
    pub(crate) deadline: Deadline,
    end: Deadline,
}

impl<'j> Job<'j> {
    pub(crate) fn new(
        model: &'j mut dyn WordModel,
        options: &'j ExtractOptions,
        observer: &'j mut dyn FnMut(Progress),
    ) -> Self {
        let job = Self::unobserved(model, options);
        Self { journal: Journal::new(job.alphabet.clone(), Some(observer)), ..job }
    }

    pub(crate) fn unobserved(model: &'j mut dyn WordModel, options: &'j ExtractOptions) -> Self {
        let (end, alphabet) = (options.deadline.within(options.time), model.alphabet().clone());
        let deadline = end.share(SEARCH_SHARE);
        Self {
            model: ModelAccess::new(model, deadline.clone(), options.memory / 4),
            journal: Journal::new(alphabet.clone(), None),
            options,
            alphabet,
            deadline,
            end,
        }
    }

    pub(crate) fn uses(&self, heuristic: Heuristic) -> bool {
        self.options.config.uses(heuristic)
    }

    pub(crate) fn automaton(&self, machine: Machine) -> Result<Automaton, ExtractError> {
        Ok(Automaton::new(self.alphabet.clone(), machine)?)
    }

    /// Runs `work` as a job of its own, which has a `share` of the time that is left. Returns the
    /// hypotheses that it recorded too.
    pub(crate) fn aside<T>(
        &mut self,
        share: f64,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (T, Vec<Round>) {
        let end = self.deadline.share(share);
        let usual = (self.deadline.clone(), self.end.clone(), self.model.deadline().clone());
        let earlier = std::mem::take(&mut self.journal.rounds);
        (self.deadline, self.end) = (end.share(SEARCH_SHARE), end);
        self.model.set_deadline(self.deadline.clone());
        let result = work(self);
        (self.deadline, self.end) = (usual.0, usual.1);
        self.model.set_deadline(usual.2);
        (result, std::mem::replace(&mut self.journal.rounds, earlier))
    }

    /// The deadline for measuring the result, which leaves a moment even after an interrupt.
    pub(crate) fn closing_deadline(&self) -> Deadline {
        match self.end.remaining() {
            _ if self.end.is_interrupted() => Deadline::after(GRACE),
            Some(left) if left < GRACE => Deadline::after(GRACE),
            _ => self.end.clone(),
        }
    }

    /// The findings, with the work that they took. There is no result without a measurement.
    pub(crate) fn finish(self, findings: Findings) -> Result<Extraction, ExtractError> {
        let Findings {
            automaton,
            stop,
            measurement,
            facts,
            mut exceptions,
            curve,
            sketch,
            mut notes,
        } = findings;
        if measurement.words == 0 {
            return Err(match stop {
                Stop::Failed(cause) => ModelError::Failed(cause).into(),
                Stop::Interrupted => ModelError::Interrupted.into(),
                _ => ExtractError::Unmeasured,
            });
        }
        exceptions.retain(|exception| exception.word.len() <= self.model.length_limit());
        if let Stop::Failed(failure) = &stop {
            notes.push(format!("The model failed, so this is the best so far: {failure}"));
        }
        Ok(Extraction {
            automaton,
            stop,
            facts: measurement.facts().chain(facts).collect(),
            fidelity: measurement.fidelity,
            fidelity_interval: measurement.interval,
            balanced_fidelity: measurement.balanced,
            has_one_class: measurement.has_one_class,
            measured_words: measurement.words,
            measured_on: measurement.description(),
            by_length: measurement.by_length,
            exceptions,
            curve,
            sketch,
            notes,
            membership_queries: self.model.queries(),
            network_steps: self.model.steps(),
            elapsed: self.journal.began.elapsed(),
            rounds: self.journal.rounds,
        })
    }
}

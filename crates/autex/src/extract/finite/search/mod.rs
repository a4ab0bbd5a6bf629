//! The search for a small and faithful machine: epochs of exact learning and of fitting, on samples
//! that double in size.

mod fitting;
mod guiding;
mod learning;

use autex_automata::{BlackBox, ModelError, Moore};
use autex_learners::Stop;

use super::curve::Curve;
use super::exact::Exact;
use super::sample::Sample;
use super::source::{Origin, Purpose, Source};
use super::subject::Subject;
use crate::Machine;
use crate::extract::job::Job;

/// The symbols in a black box's first samples, which are small since it may be slow.
const FIRST_SIZE: usize = 1 << 8;
/// No search converges on fewer ordinary words.
const LEAST_WORDS: usize = 1 << 12;
/// No search is called stable on fewer.
const MANY_WORDS: usize = 1 << 18;
/// The most symbols in a sample for choosing, which tells fidelities apart to a tenth of a point.
const LARGEST_JURY: usize = 1 << 19;
/// What a symbol of the learning sample takes, with the fitter's tables about it.
const BYTES_PER_SYMBOL: usize = 96;
/// The least gain in fidelity that is worth a further epoch, and how many may gain less.
const LEAST_GAIN: f64 = 0.0003;
const MOST_IDLE_EPOCHS: usize = 3;
/// The most faithful machine is the one with the fewest errors on words like the user's. The rest
/// keeps a rare class from being given up.
const PLAINNESS_OF_OWN_WORDS: f64 = 0.9;

pub(super) struct Search<'a, 'j> {
    pub(super) job: &'a mut Job<'j>,
    pub(super) subject: Subject<'a>,
    pub(super) source: Source,
    pub(super) curve: Curve,
    pub(super) exact: Exact,
    /// The symbols in this epoch's sample for learning.
    pub(super) size: usize,
    sample: Sample,
    is_clustering: bool,
    as_machine: fn(&Moore) -> Machine,
}

impl<'a, 'j> Search<'a, 'j> {
    pub(super) fn new(
        job: &'a mut Job<'j>,
        subject: Subject<'a>,
        as_machine: fn(&Moore) -> Machine,
    ) -> Self {
        let options = job.options;
        Self {
            source: Source::new(options, &subject),
            curve: Curve::new(options.max_states.unwrap_or(usize::MAX), options.tolerated_share()),
            exact: Exact::new(options, job.alphabet.len()),
            size: if subject.model.has_states() { LEAST_WORDS } else { FIRST_SIZE },
            sample: Sample::default(),
            is_clustering: subject.model.has_states(),
            job,
            subject,
            as_machine,
        }
    }

    pub(super) fn run(&mut self) -> Result<Stop, ModelError> {
        self.begin()?;
        let is_default = self.job.options.oracles.is_empty();
        if is_default {
            self.seek_second_class()?;
            self.offer_pairs()?;
        }
        let largest_size = self.ample_size().min(self.job.options.memory / BYTES_PER_SYMBOL);
        let mut idle_epochs = 0;
        loop {
            let before = self.curve.best_fidelity();
            self.enlarge_sample()?;
            let stop = self.learn()?;
            if stop == Stop::Memory && (self.is_exhaustive() || !is_default) {
                return Ok(stop);
            }
            let has_converged = matches!(stop, Stop::Converged | Stop::Stalled);
            let is_complete = self.look_around(has_converged)?;
            if is_default {
                self.fit(has_converged && is_complete)?;
                self.challenge_choice()?;
            }

            log::info!(
                "on {} symbols the learner has {} states, and the best machine {:.2}% fidelity",
                self.size,
                self.exact.hypothesis().states(),
                100.0 * self.curve.best_fidelity()
            );
            let has = |words| self.size >= largest_size.min(words * self.source.symbols_per_word());
            let is_settled = is_complete && has(LEAST_WORDS);
            let is_too_large = self.exact.hypothesis().states() > self.curve.max_states;
            let ending = |stop| if self.is_held_back() { Stop::MaxStates } else { stop };
            if has_converged && is_settled && !(is_too_large && is_default) {
                return Ok(ending(stop));
            }
            if is_too_large && !is_default {
                return Ok(Stop::MaxStates);
            }
            let gain = self.curve.best_fidelity() - before;
            let is_idle = gain < LEAST_GAIN.max(self.curve.tolerance / 4.0);
            idle_epochs = if is_idle { idle_epochs + 1 } else { 0 };
            let is_stable = idle_epochs >= MOST_IDLE_EPOCHS && has(MANY_WORDS);
            if is_stable && is_default && !self.is_exhaustive() {
                return Ok(ending(Stop::Stable));
            }

            self.size = (2 * self.size).min(largest_size).max(self.size);
            self.renew_jury()?;
            let is_well_judged = self.curve.jury.ordinary.count() >= LEAST_WORDS / 2;
            if is_settled && is_well_judged && self.is_beyond_improvement() {
                return Ok(Stop::Stable);
            }
        }
    }

    fn is_exhaustive(&self) -> bool {
        self.job.options.tolerance == Some(0.0)
    }

    /// Whether the choice is within the tolerance of any machine that could yet be found.
    fn is_beyond_improvement(&self) -> bool {
        let least = 1.0 - self.curve.tolerance;
        !self.is_exhaustive() && self.curve.choice().is_some_and(|choice| choice.fidelity >= least)
    }

    fn is_held_back(&self) -> bool {
        let unlimited = self.curve.best_within(usize::MAX).map_or(0.0, |best| best.fidelity);
        unlimited > self.curve.best_fidelity() + self.curve.tolerance
    }

    fn begin(&mut self) -> Result<(), ModelError> {
        let (options, symbols) = (self.job.options, self.job.alphabet.len());
        // One answer makes a result, so it is waited for even if the time is up.
        self.subject.deadline = self.job.closing_deadline();
        let empty = self.subject.ask(|teacher| teacher.answer_one(&[]))?;
        self.subject.deadline = self.job.deadline.clone();
        let is_ordinary = self.source.origin != Origin::Own
            || options.words.iter().chain(options.hints.iter()).any(<[_]>::is_empty);
        let worth = match is_ordinary || self.is_exhaustive() {
            true => 1.0 / (options.max_length.min(20) + 1) as f64,
            false => 0.0,
        };
        self.curve.jury.empty_word = (empty, worth);
        if self.source.origin == Origin::Own && self.curve.tolerance == 0.0 {
            self.curve.jury.plainness = PLAINNESS_OF_OWN_WORDS;
        }
        self.curve.offer(&Moore::constant(symbols, empty));
        if self.size == FIRST_SIZE {
            // A few words come first, so that a model that soon fails still leaves a measured result.
            let (few, subject) = (&mut self.curve.jury.ordinary, &mut self.subject);
            self.source.draw(few, FIRST_SIZE / 8, Purpose::Choosing, subject)?;
            self.curve.rescore();
        }
        self.renew_jury()
    }

    fn enlarge_sample(&mut self) -> Result<(), ModelError> {
        if self.sample.size() >= self.size {
            self.sample = Sample::default();
        }
        let missing = self.size - self.sample.size();
        self.source.draw(&mut self.sample, missing, Purpose::Learning, &mut self.subject)
    }

    fn renew_jury(&mut self) -> Result<(), ModelError> {
        let largest = LARGEST_JURY * self.source.symbols_per_word().min(4);
        let size = self.size.min(LEAST_WORDS.max(self.size / 2)).min(largest);
        let mut fresh = Sample::default();
        self.source.draw(&mut fresh, size, Purpose::Choosing, &mut self.subject)?;
        self.curve.jury.ordinary = fresh;
        self.curve.rescore();
        self.challenge_choice()
    }
}

//! The search for a small and faithful machine: epochs of exact learning and of fitting, on samples
//! that double in size.

use std::ops::ControlFlow;

use autex_automata::{BlackBox, Class, ModelError, Moore};
use autex_learners::{Oracle, Stop};
use autex_oracles::Novelty;

use super::curve::Curve;
use super::exact::{Exact, Stretch};
use super::fit::{Corpus, Fit};
use super::sample::Sample;
use super::source::{Origin, Purpose, Source};
use super::subject::Subject;
use crate::Machine;
use crate::extract::job::Job;
use crate::extract::knob;

/// The symbols in the first samples: for a black box, which may be slow, and for a white box.
const FIRST_SIZE: [usize; 2] = [1 << 8, 1 << 12];
/// The most symbols in a sample for choosing, which tells fidelities apart to a tenth of a point.
const LARGEST_JURY: usize = 1 << 19;
/// What a symbol of the learning sample takes, with the fitter's tables about it.
const BYTES_PER_SYMBOL: usize = 96;
/// The least gain in fidelity that is worth a further epoch.
const LEAST_GAIN: f64 = 0.0003;

pub(super) struct Search<'a, 'j> {
    pub(super) job: &'a mut Job<'j>,
    pub(super) subject: Subject<'a>,
    pub(super) source: Source,
    pub(super) curve: Curve,
    pub(super) exact: Exact,
    /// The symbols in this epoch's sample for learning.
    pub(super) size: usize,
    sample: Sample,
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
            size: FIRST_SIZE[usize::from(subject.model.has_states())],
            sample: Sample::default(),
            job,
            subject,
            as_machine,
        }
    }

    pub(super) fn run(&mut self) -> Result<Stop, ModelError> {
        self.begin()?;
        let is_default = self.job.options.oracles.is_empty();
        let mut idle_epochs = 0;
        loop {
            let before = self.curve.best_fidelity();
            self.enlarge_sample()?;
            let stop = self.learn()?;
            let has_converged = matches!(stop, Stop::Converged | Stop::Stalled);
            let is_complete = self.look_around(has_converged)?;
            let is_settled = is_complete && self.size >= FIRST_SIZE[1];
            if is_default {
                self.fit(has_converged && is_complete)?;
            }
            let is_too_large = self.exact.hypothesis().states() > self.curve.max_states;
            let ending = |stop| if self.is_held_back() { Stop::MaxStates } else { stop };
            if has_converged && is_settled && !(is_too_large && is_default) {
                return Ok(ending(stop));
            }
            let gain = self.curve.best_fidelity() - before;
            idle_epochs =
                if gain < LEAST_GAIN.max(self.curve.tolerance / 4.0) { idle_epochs + 1 } else { 0 };
            if is_too_large && !is_default {
                return Ok(Stop::MaxStates);
            }
            if is_default
                && idle_epochs >= 3
                && self.size >= LARGEST_JURY / 2
                && !self.is_exhaustive()
            {
                return Ok(ending(Stop::Stable));
            }
            self.size =
                (2 * self.size).min(self.job.options.memory / BYTES_PER_SYMBOL).max(self.size);
            self.renew_jury()?;
            if is_settled && self.is_beyond_improvement() {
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
        let empty = self.subject.ask(|teacher| teacher.answer_one(&[]))?;
        let is_ordinary = self.source.origin != Origin::Own
            || options.words.iter().chain(options.hints.iter()).any(<[_]>::is_empty);
        let worth = match is_ordinary || self.is_exhaustive() {
            true => 1.0 / (options.max_length.min(20) + 1) as f64,
            false => 0.0,
        };
        self.curve.jury.empty_word = (empty, worth);
        self.curve.offer(&Moore::constant(symbols, empty));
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
        let size = self.size.min(FIRST_SIZE[1].max(self.size / 2)).min(LARGEST_JURY);
        let mut fresh = Sample::default();
        self.source.draw(&mut fresh, size, Purpose::Choosing, &mut self.subject)?;
        self.curve.jury.ordinary = fresh;
        self.curve.rescore();
        Ok(())
    }

    /// One stretch of exact learning. Its hypotheses join the curve.
    fn learn(&mut self) -> Result<Stop, ModelError> {
        let (options, is_exhaustive) = (self.job.options, self.is_exhaustive());
        let is_leading = self.curve.offer(self.exact.hypothesis()) >= self.curve.best_fidelity();
        let is_favoured = is_exhaustive || is_leading || !options.oracles.is_empty();
        let allowance = if is_favoured { 2 * self.size } else { self.size / 16 } as u64;
        let Self { job, curve, as_machine, .. } = self;
        let (mut next_offer, mut patience) = (0, usize::MAX);
        let stretch =
            Stretch { options, source: &mut self.source, sample: &self.sample, effort: self.size };
        let stop = self.exact.learn(stretch, &mut self.subject, |round| {
            let states = round.hypothesis.states();
            let counterexample = round.counterexample.map(|example| &example.word[..]);
            if counterexample.is_some() || job.rounds.is_empty() {
                job.record(counterexample, states, || Some(as_machine(round.hypothesis)));
            }
            if states >= next_offer {
                next_offer = states + states / 16;
                if curve.offer(round.hypothesis) >= 1.0 - curve.tolerance && !is_exhaustive {
                    patience = patience.min(states + states / 2 + 4);
                }
                job.show(states, Some(curve.best_fidelity()));
            }
            let is_spent = states > patience || round.queries > allowance;
            if is_spent { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        if is_exhaustive {
            self.curve.jury.counterexamples = self.exact.counterexamples.clone();
            self.curve.rescore();
        }
        let fidelity = self.curve.offer(self.exact.hypothesis());
        if knob("TRACE", 0.0) > 0.0 {
            eprintln!(
                "{:.3}s size {} exact {} {fidelity:.4} {stop:?} steps {}",
                self.job.began.elapsed().as_secs_f64(),
                self.size,
                self.exact.hypothesis().states(),
                self.subject.model.steps()
            );
        }
        match stop {
            Stop::TimeLimit => Err(ModelError::TimeLimit),
            Stop::Interrupted => Err(ModelError::Interrupted),
            Stop::Failed(failure) => Err(ModelError::Failed(failure)),
            _ => Ok(stop),
        }
    }

    /// Brings the ordinary words up to date with what was learned, and says whether they showed
    /// nothing new.
    fn look_around(&mut self, has_converged: bool) -> Result<bool, ModelError> {
        let last = self.exact.hypothesis().minimise();
        self.source.notice_rare_classes(&last, &self.sample);
        let mut is_complete = true;
        if self.source.origin == Origin::Guided {
            let best = self.curve.best().filter(|_| !has_converged && self.source.guide.is_some());
            let guide = best.map_or(&last, |best| &best.machine).clone();
            is_complete = !self.find_rare_words(&guide)?;
            self.source.guide = Some(guide);
            self.renew_jury()?;
        }
        if has_converged {
            if self.source.origin != Origin::Own {
                self.source.cover(&mut self.curve.jury.ordinary, &last, &mut self.subject)?;
                self.curve.rescore();
            }
            let errors = self.curve.jury.ordinary.errors(&last, 8);
            errors.iter().for_each(|error| self.exact.counterexamples.push(error));
            is_complete &= errors.is_empty() || self.is_beyond_improvement();
        }
        self.curve.offer(&last);
        Ok(is_complete)
    }

    /// Adds the words of a rarer class that `guide` misses to the examples, and says if there were
    /// any.
    fn find_rare_words(&mut self, guide: &Moore) -> Result<bool, ModelError> {
        if !self.subject.model.has_states() || !self.job.options.oracles.is_empty() {
            return Ok(false);
        }
        let counts = self.sample.class_counts();
        let count = |class: Class| counts.get(class as usize).copied().unwrap_or(0);
        let mut oracle = Novelty::new(8 + self.size / (64 * guide.symbols()));
        let mut found = self.subject.ask(|teacher| oracle.counterexamples(guide, teacher))?;
        found.retain(|it| count(it.output) < count(guide.run(&it.word)));
        found.retain(|it| it.word.len() <= self.job.options.max_length);
        found.truncate(16 + self.source.examples.len() / 2);
        self.source.examples.extend(found.iter().map(|example| &example.word));
        Ok(!found.is_empty())
    }

    /// Improves the best machine on the sample, unless it `is_exact`, and then shrinks it for as long
    /// as it stays within the tolerance.
    fn fit(&mut self, is_exact: bool) -> Result<(), ModelError> {
        let symbols = self.job.alphabet.len();
        let affordable = Fit::most_states(symbols, self.job.options.memory / 4);
        let supported = (self.size / (knob("PER", 100.0) as usize * symbols.max(1))).max(16);
        let target = supported.min(affordable).min(self.curve.max_states);
        let start = self.curve.best_within((2 * target).max(64).min(affordable));
        let Some(start) = start.map(|start| start.machine.clone()) else { return Ok(()) };
        let corpus = Corpus::new(&self.sample, self.curve.jury.empty_word);
        let mut fit = Fit::new(start, &corpus, self.source.seed(), self.job.deadline.clone());

        let is_good =
            self.is_beyond_improvement() || is_exact && fit.states() <= self.curve.max_states;
        let cycles = if is_good { 0 } else { knob("CYCLES", 4.0) as usize };
        let first = fit.states().min(target);
        for cycle in 1..=cycles {
            fit.rebuild(first + (target - first) * cycle / cycles, |machine| {
                let fidelity = self.curve.offer(machine);
                if knob("TRACE", 0.0) > 1.0 {
                    eprintln!(
                        "   {:.3}s fit {} {fidelity:.4}",
                        self.job.began.elapsed().as_secs_f64(),
                        machine.states()
                    );
                }
            })?;
            self.job.show(fit.states(), Some(self.curve.best_fidelity()));
        }
        if knob("TRACE", 0.0) > 0.0 {
            let best = self.curve.best().map(|b| {
                (
                    b.machine.states(),
                    b.fidelity,
                    self.curve.jury.ordinary.agreement(&b.machine).plain(),
                )
            });
            eprintln!(
                "{:.3}s fit {} best {best:.4?} examples {}",
                self.job.began.elapsed().as_secs_f64(),
                fit.states(),
                self.source.examples.len()
            );
        }
        if self.curve.tolerance > 0.0 {
            let choice =
                self.curve.choice().filter(|choice| choice.machine.states() <= fit.states());
            fit.restart(choice.map(|choice| choice.machine.clone()));
            let mut is_close = true;
            while is_close && fit.states() > 1 {
                fit.shrink_to(fit.states() - fit.states().div_ceil(12))?;
                is_close = self.curve.offer(fit.machine())
                    >= self.curve.best_fidelity() - self.curve.tolerance;
            }
        }
        Ok(())
    }
}

//! The search among a file's readings for the one that gives its owner's outputs.

use std::collections::VecDeque;

use autex_automata::{Deadline, Words};
use autex_checkpoints::{Assumption, Conventions};

use super::{Check, ROUNDING, distance};
use crate::{Model, OpenError, Task, probes};

/// The most readings of one file that are tried. Those nearest the usual one come first.
const MAX_READINGS: usize = 10_000;
/// A reading is ruled out once another comes this many times closer to the owner's outputs.
const CLOSER: f32 = 4.0;

/// A reading that gives the owner's outputs.
pub(crate) struct Fit {
    pub(crate) model: Model,
    pub(crate) conventions: Conventions,
    /// The largest distance of an output from the owner's.
    error: f32,
}

/// A question that the check does not answer: another answer fits as well, but differs on `word`.
pub(crate) struct Doubt {
    pub(crate) question: Assumption,
    pub(crate) word: String,
}

pub(crate) struct Search<'a> {
    pub(crate) check: &'a Check,
    /// The user's own answers, which are never varied.
    pub(crate) given: &'a Conventions,
    pub(crate) tolerance: f32,
    pub(crate) deadline: &'a Deadline,
    pub(crate) build: &'a dyn Fn(&mut Conventions) -> Result<Model, OpenError>,
}

impl Search<'_> {
    /// The reading that fits best, and what the check leaves in doubt.
    pub(crate) fn run(&self) -> Result<(Fit, Vec<Doubt>), OpenError> {
        let mut best = self.first_fit()?;
        loop {
            let mut rivals = self.rivals(&best)?;
            rivals.sort_by(|(_, a), (_, b)| a.error.total_cmp(&b.error));
            let is_beaten = |rival: &Fit| best.error > ROUNDING.max(CLOSER * rival.error);
            if rivals.first().is_some_and(|(_, rival)| is_beaten(rival)) {
                best = rivals.swap_remove(0).1;
                continue;
            }
            let mut doubts = Vec::<Doubt>::new();
            for (question, mut rival) in rivals {
                if rival.error <= ROUNDING.max(CLOSER * best.error)
                    && doubts.iter().all(|doubt| doubt.question.name != question.name)
                    && let Some(word) = self.telling_word(&mut best.model, &mut rival.model)?
                {
                    doubts.push(Doubt { question, word });
                }
            }
            return Ok((best, doubts));
        }
    }

    /// Builds the model, which records its questions in `conventions`, and compares its outputs.
    fn attempt(&self, conventions: &mut Conventions) -> Result<Fit, OpenError> {
        let mut model = (self.build)(conventions)?;
        let error = self.check.confirm(&mut model, self.tolerance)?;
        Ok(Fit { model, conventions: conventions.clone(), error })
    }

    /// Breadth-first, so that as few answers are changed as will do.
    fn first_fit(&self) -> Result<Fit, OpenError> {
        let mut usual = self.given.clone();
        let mut first_fault = match self.attempt(&mut usual) {
            Ok(fit) => return Ok(fit),
            Err(fault) => fault,
        };
        let mut readings = VecDeque::from_iter(later_variations(&usual, None));
        let mut tried = 0;
        while tried < MAX_READINGS
            && let Some((changed, mut reading)) = readings.pop_front()
        {
            self.deadline.check()?;
            if let Ok(fit) = self.attempt(&mut reading) {
                return Ok(fit);
            }
            if tried + readings.len() < MAX_READINGS {
                readings.extend(later_variations(&reading, Some(&changed)));
            }
            tried += 1;
        }
        if let OpenError::Mismatch { other_readings, .. } = &mut first_fault {
            *other_readings = tried;
        }
        Err(first_fault)
    }

    /// The readings that fit too, and differ from `fit` in one answer and in the questions that
    /// this answer brings up.
    fn rivals(&self, fit: &Fit) -> Result<Vec<(Assumption, Fit)>, OpenError> {
        let is_known = |name: &str| fit.conventions.asked().any(|asked| asked.name == name);
        let mut rivals = Vec::new();
        for question in fit.conventions.asked() {
            if self.given.given(&question.name).is_some() {
                continue;
            }
            let mut readings = Vec::from_iter(variations(&fit.conventions, question));
            while let Some((changed, mut reading)) = readings.pop() {
                self.deadline.check()?;
                rivals.extend(self.attempt(&mut reading).map(|rival| (question.clone(), rival)));
                let further = later_variations(&reading, Some(&changed));
                readings.extend(further.filter(|(name, _)| !is_known(name)));
            }
        }
        Ok(rivals)
    }

    /// A word on which two readings differ.
    fn telling_word(
        &self,
        ours: &mut Model,
        other: &mut Model,
    ) -> Result<Option<String>, OpenError> {
        let symbols = ours.alphabet().len().min(other.alphabet().len());
        let limit = [ours.longest_word(), other.longest_word()].into_iter().flatten().min();
        let words: Words = probes::of_all_lengths(symbols, limit);
        let our_rows = ours.outputs(&words)?;
        let other_rows = other.outputs(&words)?;
        let mut rows = our_rows.chunks(ours.width()).zip(other_rows.chunks(other.width()));
        let position = rows.position(|(a, b)| distance(a, b) > self.tolerance);
        Ok(position.map(|position| ours.alphabet().format(&words[position])))
    }
}

/// Each way of changing one more answer. Only those after the last change are taken, so that no
/// set of changes comes up twice.
fn later_variations(
    reading: &Conventions,
    changed: Option<&str>,
) -> impl Iterator<Item = (String, Conventions)> {
    let later =
        reading.asked().skip_while(move |asked| changed.is_some_and(|name| name != asked.name));
    let open = later.filter(|asked| reading.given(&asked.name).is_none());
    open.flat_map(|asked| variations(reading, asked))
}

/// The reading under each other answer to `question` that could change an output.
fn variations(
    reading: &Conventions,
    question: &Assumption,
) -> impl Iterator<Item = (String, Conventions)> {
    // A language model may read a start symbol, where a classifier reads none.
    let matters = |value: &&String| {
        !crate::questions::is_about_meaning(&question.name) || *value == Task::LanguageModel.name()
    };
    let others = question.alternatives.iter().filter(matters);
    others.map(|value| (question.name.clone(), reading.with(&question.name, value)))
}

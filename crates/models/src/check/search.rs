//! The search among a file's readings for the one that gives its owner's outputs.

use std::collections::{BTreeMap, BTreeSet};

use autex_automata::{Deadline, Words};
use autex_checkpoints::{Assumption, Conventions};

use super::{Check, ROUNDING, distance};
use crate::{Model, OpenError, Task, probes};

/// The most readings of one file that are tried.
const MAX_READINGS: usize = 10_000;
/// Each reading packs all weights anew, so a large network gets only as many as make up this number.
const MAX_WEIGHTS: usize = 1 << 30;
/// But any gets enough to change half a dozen answers, one after the other.
const MIN_READINGS: usize = 400;
/// A smaller gain in the misfit, such as another epsilon gives, ends a climb.
const LEAST_GAIN: f32 = 0.1;
/// A reading is ruled out once another comes this many times closer to the owner's outputs.
const CLOSER: f32 = 4.0;

/// A reading that gives the owner's outputs.
pub(crate) struct Fit {
    pub(crate) model: Model,
    pub(crate) conventions: Conventions,
    /// The largest distance of an output from the owner's.
    error: f32,
}

/// The answers by which a reading differs from the usual one.
type Changes = BTreeMap<String, String>;

/// A reading that does not fit.
struct Miss {
    changes: Changes,
    conventions: Conventions,
    misfit: f32,
}

impl Miss {
    /// Each way of changing one answer that is not among those `given`.
    fn neighbours(
        &self,
        given: &Conventions,
        usual: &Conventions,
    ) -> impl Iterator<Item = Changes> {
        let open = self.conventions.asked().filter(|asked| given.given(&asked.name).is_none());
        open.flat_map(move |asked| {
            other_answers(asked).map(move |value| {
                let mut changes = self.changes.clone();
                let is_usual =
                    usual.asked().any(|own| own.name == asked.name && own.value == *value);
                if changes.remove(&asked.name).is_none() || !is_usual {
                    changes.insert(asked.name.clone(), value.clone());
                }
                changes
            })
        })
    }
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
        self.judge((self.build)(conventions), conventions)
    }

    fn judge(
        &self,
        model: Result<Model, OpenError>,
        conventions: &Conventions,
    ) -> Result<Fit, OpenError> {
        let mut model = model?;
        let error = self.check.confirm(&mut model, self.tolerance)?;
        Ok(Fit { model, conventions: conventions.clone(), error })
    }

    /// Hill climbing with restarts, since a transformer has millions of readings. By turns, a climb
    /// starts from a reading that is as near the usual one as any, and from the closest so far.
    fn first_fit(&self) -> Result<Fit, OpenError> {
        let mut conventions = self.given.clone();
        let mut model = (self.build)(&mut conventions);
        let weights = model.as_ref().ok().and_then(|model| model.description.parameters);
        let most = (MAX_WEIGHTS / weights.unwrap_or(0).max(1)).clamp(MIN_READINGS, MAX_READINGS);
        let misfit = self.misfit(&mut model);
        let mut first_fault = match self.judge(model, &conventions) {
            Ok(fit) => return Ok(fit),
            Err(fault) => fault,
        };

        let usual = conventions.clone();
        let mut frontier = vec![Miss { changes: Changes::new(), conventions, misfit }];
        let mut tried = BTreeSet::from([Changes::new()]);
        let mut from_closest = false;
        let mut next = Some(0);
        while tried.len() <= most
            && let Some(miss) = next.map(|at| frontier.swap_remove(at))
        {
            let known = frontier.len();
            for changes in miss.neighbours(self.given, &usual) {
                if tried.len() > most || !tried.insert(changes.clone()) {
                    continue;
                }
                self.deadline.check()?;
                let mut conventions = self.with(&changes);
                let mut model = (self.build)(&mut conventions);
                let misfit = self.misfit(&mut model);
                match self.judge(model, &conventions) {
                    Ok(fit) => return Ok(self.with_fewest(fit, changes)),
                    Err(_) => frontier.push(Miss { changes, conventions, misfit }),
                }
            }
            let closer = |a: &usize, b: &usize| frontier[*a].misfit.total_cmp(&frontier[*b].misfit);
            let best = (known..frontier.len()).min_by(closer);
            next =
                best.filter(|&at| frontier[at].misfit < miss.misfit - LEAST_GAIN).or_else(|| {
                    from_closest = !from_closest;
                    let rank =
                        |at: &usize| if from_closest { 0 } else { frontier[*at].changes.len() };
                    (0..frontier.len()).min_by(|a, b| rank(a).cmp(&rank(b)).then(closer(a, b)))
                });
        }
        if let OpenError::Mismatch { other_readings, .. } = &mut first_fault {
            *other_readings = tried.len() - 1;
        }
        Err(first_fault)
    }

    fn misfit(&self, model: &mut Result<Model, OpenError>) -> f32 {
        let misfit = model.as_mut().ok().and_then(|model| self.check.misfit(model).ok());
        misfit.unwrap_or(f32::INFINITY)
    }

    fn with(&self, changes: &Changes) -> Conventions {
        changes.iter().fold(self.given.clone(), |all, (name, value)| all.with(name, value))
    }

    /// Takes back each change that the fit can do without.
    fn with_fewest(&self, mut fit: Fit, mut changes: Changes) -> Fit {
        for name in changes.clone().into_keys() {
            let mut fewer = changes.clone();
            fewer.remove(&name);
            if let Ok(plainer) = self.attempt(&mut self.with(&fewer)) {
                fit = plainer;
                changes = fewer;
            }
        }
        fit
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
                let further = later_variations(&reading, &changed);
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
    changed: &str,
) -> impl Iterator<Item = (String, Conventions)> {
    let later = reading.asked().skip_while(move |asked| asked.name != changed);
    let open = later.filter(|asked| reading.given(&asked.name).is_none());
    open.flat_map(|asked| variations(reading, asked))
}

/// The reading under each other answer to `question` that could change an output.
fn variations(
    reading: &Conventions,
    question: &Assumption,
) -> impl Iterator<Item = (String, Conventions)> {
    other_answers(question)
        .map(|value| (question.name.clone(), reading.with(&question.name, value)))
}

fn other_answers(question: &Assumption) -> impl Iterator<Item = &String> {
    // A language model may read a start symbol, where a classifier reads none.
    let matters = |value: &&String| {
        !crate::questions::is_about_meaning(&question.name) || *value == Task::LanguageModel.name()
    };
    question.alternatives.iter().filter(matters)
}

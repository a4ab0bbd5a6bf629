//! The model on trial: every word that it is asked is also checked against the specification.

use autex_automata::{BlackBox, Class, Deadline, ModelError, Symbol, Word, Words};
use autex_models::{Model, Task};
use autex_words::Pace;
use rustc_hash::FxHashSet;

use super::report::Violation;
use super::target::Target;
use crate::confirm;

/// More would only be more of the same, at a cost in memory.
const MOST_FINDINGS: usize = 4096;

/// A word on which the network and the specification differ.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Finding {
    pub(super) word: Word,
    pub(super) network: Class,
    pub(super) spec: Class,
}

pub(super) struct Trial<'a> {
    pub(super) model: &'a mut Model,
    pub(super) target: &'a Target,
    deadline: Deadline,
    pub(super) max_length: usize,
    pace: Pace,
    findings: FxHashSet<Finding>,
    words: u64,
    longest_word: usize,
    work: u64,
}

impl<'a> Trial<'a> {
    pub(super) fn new(model: &'a mut Model, target: &'a Target, max_length: usize) -> Self {
        let (deadline, pace, findings) = Default::default();
        Self {
            model,
            target,
            deadline,
            max_length,
            pace,
            findings,
            words: 0,
            longest_word: 0,
            work: 0,
        }
    }

    /// How many words were answered, prefixes and repeats included.
    pub(super) fn words(&self) -> u64 {
        self.words
    }

    pub(super) fn longest_word(&self) -> usize {
        self.longest_word
    }

    /// How many symbols the model was sent. Unlike time, this is the same in every run.
    pub(super) fn work(&self) -> u64 {
        self.work
    }

    /// The violations so far, without the empty word.
    pub(super) fn findings(&self) -> impl ExactSizeIterator<Item = &Finding> {
        self.findings.iter()
    }

    /// Checks `words`, and all their prefixes where those come for free.
    pub(super) fn test<'w>(
        &mut self,
        words: impl Iterator<Item = &'w [Symbol]>,
    ) -> Result<(), ModelError> {
        self.in_batches(words, |trial, batch| match trial.model.has_states() {
            true => trial.test_prefixes(batch),
            false => trial.test_whole(batch).map(drop),
        })
    }

    fn in_batches<'w>(
        &mut self,
        words: impl Iterator<Item = &'w [Symbol]>,
        mut ask: impl FnMut(&mut Self, &Words) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        let (mut pace, deadline) = (self.pace.clone(), self.deadline.clone());
        let result = pace.in_batches(words, &deadline, |batch| ask(self, batch));
        self.pace = pace;
        result
    }

    fn test_prefixes(&mut self, words: &Words) -> Result<(), ModelError> {
        let classes = self.model.classifier()?.answer_prefixes(words)?;
        self.count(words, classes.len());
        let (target, mut classes) = (self.target, classes.into_iter());
        for word in words.iter() {
            let verdicts = classes.by_ref().take(word.len()).zip(target.required_of_prefixes(word));
            let mut wrong = (1..).zip(verdicts).filter_map(|(length, (network, spec))| {
                spec.filter(|&spec| spec != network).map(|spec| (length, (network, spec)))
            });
            // The first is the shortest, and a later one is often further from the boundary.
            for (length, (network, spec)) in [wrong.next(), wrong.last()].into_iter().flatten() {
                self.record(&word[..length], network, spec);
            }
        }
        Ok(())
    }

    fn test_whole(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        let classes = self.model.classifier()?.answer(words)?;
        self.count(words, classes.len());
        for (word, &network) in words.iter().zip(&classes) {
            self.record(word, network, self.target.class(word));
        }
        Ok(classes)
    }

    /// The class of each of `words`. Records nothing.
    pub(super) fn classes(&mut self, words: &[Word]) -> Result<Vec<Class>, ModelError> {
        let mut classes = Vec::with_capacity(words.len());
        self.in_batches(words.iter().map(Vec::as_slice), |trial, batch| {
            classes.append(&mut trial.model.classifier()?.answer(batch)?);
            trial.count(batch, batch.len());
            Ok(())
        })?;
        Ok(classes)
    }

    /// The class of each of `words`, and a number that falls as the network moves away from the
    /// class that is `expected` of it. Records nothing.
    pub(super) fn margins(
        &mut self,
        words: &[Word],
        expected: &[Class],
    ) -> Result<Vec<(Class, f64)>, ModelError> {
        let mut found = Vec::with_capacity(words.len());
        self.in_batches(words.iter().map(Vec::as_slice), |trial, batch| {
            found.append(&mut margins(trial.model, batch, &expected[found.len()..])?);
            trial.count(batch, batch.len());
            Ok(())
        })?;
        Ok(found)
    }

    /// Adds the network's outputs on the prefixes, and the first that is wrong, be that a violation
    /// that counts or not. It leaves them out if they would take a black box too long.
    pub(super) fn trace(&mut self, violation: &mut Violation) -> Result<(), ModelError> {
        const LONGEST_FOR_A_BLACK_BOX: usize = 64;
        const MOST_KEPT: usize = 10_000;
        let word = &violation.word[..];
        self.deadline.check()?;
        if !self.model.has_states() && word.len() > LONGEST_FOR_A_BLACK_BOX {
            return Ok(());
        }
        let classes = self.model.classifier()?.answer_prefixes(&Words::from_iter([word]))?;
        let mut verdicts = classes.iter().zip(self.target.prefix_classes(word));
        violation.leaves_at =
            verdicts.position(|(&network, spec)| network != spec).map(|at| at + 1);
        violation.prefixes =
            classes.iter().take(MOST_KEPT).map(|&it| self.target.output(it)).collect();
        Ok(())
    }

    /// The first of `words` that is clearly in `class`. Records nothing.
    pub(super) fn first_in(
        &mut self,
        words: &[Word],
        class: Class,
    ) -> Result<Option<usize>, ModelError> {
        let batch = words.iter().collect();
        self.deadline.check()?;
        let classes = self.model.classifier()?.answer(&batch)?;
        self.count(&batch, classes.len());
        let within: Vec<usize> = (0..words.len()).filter(|&at| classes[at] == class).collect();
        let clear = confirm::clear(self.model, &within.iter().map(|&at| &words[at]).collect())?;
        Ok(within.into_iter().zip(clear).find_map(|(at, is_clear)| is_clear.then_some(at)))
    }

    /// For each of `findings`, whether rounding could not have decided it.
    pub(super) fn confirm(&mut self, findings: &[Finding]) -> Result<Vec<bool>, ModelError> {
        let words: Vec<_> = findings.iter().map(|it| (&it.word[..], it.network)).collect();
        confirm::steady(self.model, &words)
    }

    pub(super) fn take_findings(&mut self) -> Vec<Finding> {
        self.findings.drain().collect()
    }

    fn count(&mut self, words: &Words, answered: usize) {
        self.words += answered as u64;
        self.longest_word = words.iter().map(<[_]>::len).fold(self.longest_word, usize::max);
        self.work += (words.symbols().len() + words.len()) as u64;
    }

    fn record(&mut self, word: &[Symbol], network: Class, spec: Class) {
        let counts = network != spec && (1..=self.max_length).contains(&word.len());
        if counts && self.findings.len() < MOST_FINDINGS && self.target.counts(word, spec) {
            self.findings.insert(Finding { word: word.to_vec(), network, spec });
        }
    }
}

fn margins(
    model: &mut Model,
    words: &Words,
    expected: &[Class],
) -> Result<Vec<(Class, f64)>, ModelError> {
    let signed = |score: f64, expected: Class| if expected == 1 { score } else { -score };
    if model.task() == Task::LanguageModel {
        let scores = model.language_model()?.log_probabilities(words)?;
        let margins = scores.into_iter().zip(expected).map(|(score, &it)| signed(score, it));
        return Ok(model.classifier()?.answer(words)?.into_iter().zip(margins).collect());
    }
    let (threshold, accepting) = (model.threshold().unwrap_or(0.0) as f32, model.accepting_class());
    let judge = |(row, &expected): (&[f32], &Class)| {
        let scores = if let &[score] = row { &[threshold, score][..] } else { row };
        let larger = |best: usize, at: usize| if scores[at] > scores[best] { at } else { best };
        let winner = (1..scores.len()).fold(0, larger) as Class;
        let lead = |class: Class| {
            let rivals = scores.iter().zip(0..).filter(|it| it.1 != class).map(|it| *it.0);
            let own = scores.get(class as usize).copied().unwrap_or(f32::MIN);
            f64::from(own) - f64::from(rivals.fold(f32::MIN, f32::max))
        };
        match accepting {
            Some(class) => (Class::from(winner == class), signed(lead(class), expected)),
            None => (winner, lead(expected)),
        }
    };
    Ok(model.outputs(words)?.chunks(model.width().max(1)).zip(expected).map(judge).collect())
}

impl BlackBox for Trial<'_> {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        let mut classes = Vec::with_capacity(words.len());
        self.in_batches(words.iter(), |trial, batch| {
            classes.append(&mut trial.test_whole(batch)?);
            Ok(())
        })?;
        Ok(classes)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.deadline = deadline.clone();
        self.model.set_deadline(deadline);
    }
}

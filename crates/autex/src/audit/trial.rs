//! The model on trial: every word that it is asked is also checked against the specification.

use autex_automata::{BlackBox, Class, Deadline, ModelError, Symbol, Word, Words};
use rustc_hash::FxHashSet;

use super::confirm;
use super::target::Target;
use crate::model::Model;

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
    max_length: usize,
    findings: FxHashSet<Finding>,
    words: u64,
    longest_word: usize,
    work: u64,
}

impl<'a> Trial<'a> {
    pub(super) fn new(model: &'a mut Model, target: &'a Target, max_length: usize) -> Self {
        let (deadline, findings) = Default::default();
        Self { model, target, deadline, max_length, findings, words: 0, longest_word: 0, work: 0 }
    }

    /// How many words were checked, prefixes and repeats included.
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
    pub(super) fn test(&mut self, words: &Words) -> Result<(), ModelError> {
        if !self.model.has_states() {
            return self.test_whole(words);
        }
        self.charge(words, words.symbols().len())?;
        let classes = self.model.classifier()?.answer_prefixes(words)?;
        let (target, mut classes) = (self.target, classes.into_iter());
        for word in words.iter() {
            let verdicts = classes.by_ref().take(word.len()).zip(target.prefix_classes(word));
            let mut wrong = (1..).zip(verdicts).filter(|(_, (network, spec))| network != spec);
            // The first is the shortest, and a later one is often further from the boundary.
            for (length, (network, spec)) in [wrong.next(), wrong.last()].into_iter().flatten() {
                self.record(&word[..length], network, spec);
            }
        }
        Ok(())
    }

    /// Checks `words` alone.
    pub(super) fn test_whole(&mut self, words: &Words) -> Result<(), ModelError> {
        self.answer(words).map(drop)
    }

    /// The first of `words` that is clearly in `class`. Records nothing.
    pub(super) fn first_in(
        &mut self,
        words: &[Word],
        class: Class,
    ) -> Result<Option<usize>, ModelError> {
        let batch = words.iter().collect();
        self.charge(&batch, words.len())?;
        let classes = self.model.classifier()?.answer(&batch)?;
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

    fn charge(&mut self, words: &Words, checked: usize) -> Result<(), ModelError> {
        self.deadline.check()?;
        self.words += checked as u64;
        self.longest_word = words.iter().map(<[_]>::len).fold(self.longest_word, usize::max);
        self.work += (words.symbols().len() + words.len()) as u64;
        Ok(())
    }

    fn record(&mut self, word: &[Symbol], network: Class, spec: Class) {
        let counts = network != spec && (1..=self.max_length).contains(&word.len());
        if counts && self.findings.len() < MOST_FINDINGS {
            self.findings.insert(Finding { word: word.to_vec(), network, spec });
        }
    }
}

impl BlackBox for Trial<'_> {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        self.charge(words, words.len())?;
        let classes = self.model.classifier()?.answer(words)?;
        for (word, &network) in words.iter().zip(&classes) {
            self.record(word, network, self.target.class(word));
        }
        Ok(classes)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.deadline = deadline.clone();
        self.model.set_deadline(deadline);
    }
}

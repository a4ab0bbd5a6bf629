//! The model under a monitor, which checks its answers against the specification and counts them.

use autex_automata::{BlackBox, Class, Deadline, ModelError, Symbol, Task, Word, WordModel, Words};
use autex_words::Pace;
use rustc_hash::FxHashSet;

use super::violation::{Finding, Violation};
use crate::confirm;
use crate::specification::Specification;

/// A black box needs a query for each prefix, so the prefixes of longer words are not looked at.
const LONGEST_TRACED_BY_A_BLACK_BOX: usize = 64;

/// A report keeps the outputs of so many prefixes. A proof's counterexample may have a million.
const MOST_PREFIXES: usize = 10_000;

/// A model together with its specification. It keeps the wrong answers that it sees as findings.
pub(crate) struct Monitor<'a> {
    pub(super) model: &'a mut dyn WordModel,
    pub(super) specification: &'a Specification,
    /// The longest word that counts.
    pub(super) max_length: usize,
    pub(super) tally: Tally,
    findings: FxHashSet<Finding>,
    max_findings: usize,
    deadline: Deadline,
    pace: Pace,
}

/// How much the model has answered.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// Prefixes and repeats count too.
    pub(super) words: u64,
    pub(super) longest_word: usize,
    /// The symbols that it was sent, with one more for each word.
    pub(super) symbols: usize,
}

/// The model's class for a word, and how close it comes to a wrong one.
#[derive(Clone, Copy)]
pub(super) struct Scored {
    pub(super) class: Class,
    /// It rises as the model moves away from the class that is expected.
    pub(super) score: f32,
}

impl<'a> Monitor<'a> {
    pub(crate) fn new(
        model: &'a mut dyn WordModel,
        specification: &'a Specification,
        max_length: usize,
        max_findings: usize,
    ) -> Self {
        Self {
            max_length: max_length.min(model.length_limit()),
            model,
            specification,
            tally: Tally::default(),
            findings: FxHashSet::default(),
            max_findings,
            deadline: Deadline::default(),
            pace: Pace::default(),
        }
    }

    /// The findings since the last [`take_findings`](Self::take_findings). The empty word is
    /// never among them.
    pub(super) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter()
    }

    pub(super) fn take_findings(&mut self) -> Vec<Finding> {
        self.findings.drain().collect()
    }

    /// Keeps `word` as a finding if the network's class for it is a mistake that counts.
    pub(super) fn record(&mut self, word: &[Symbol], network: Class, expected: Class) {
        if network != expected
            && (1..=self.max_length).contains(&word.len())
            && self.findings.len() < self.max_findings
            && self.specification.counts(word, expected)
        {
            self.findings.insert(Finding { word: word.to_vec(), network, expected });
        }
    }

    /// Records the mistakes on `words`, and on their prefixes if those cost nothing more.
    pub(super) fn test<W: AsRef<[Symbol]>>(
        &mut self,
        words: impl IntoIterator<Item = W>,
    ) -> Result<(), ModelError> {
        self.in_batches(words, |monitor, batch| {
            if monitor.model.has_states() {
                monitor.test_prefixes(batch)
            } else {
                monitor.answer(batch).map(drop)
            }
        })
    }

    fn test_prefixes(&mut self, words: &Words) -> Result<(), ModelError> {
        let classes = self.model.classifier()?.answer_prefixes(words)?;
        ModelError::check_answers(classes.len(), words.symbols().len())?;
        self.count(words, classes.len());
        let mut rest = &classes[..];
        for word in words.iter() {
            let (classes, later) = rest.split_at(word.len());
            rest = later;
            let required = self.specification.required_of_prefixes(word);
            let mut wrong = (0..word.len()).filter_map(|last| {
                let expected = required[last].filter(|&expected| expected != classes[last])?;
                Some((last, expected))
            });
            // Two wrong prefixes of each word are kept: the first, which is the shortest, and the
            // last, which is often the furthest from a tie.
            for (last, expected) in [wrong.next(), wrong.next_back()].into_iter().flatten() {
                self.record(&word[..=last], classes[last], expected);
            }
        }
        Ok(())
    }

    /// The empty word, if it counts and the network gets it wrong.
    pub(crate) fn empty_word(&mut self) -> Result<Option<Violation>, ModelError> {
        let network = self.model.classifier()?.answer_one(&[])?;
        let expected = self.specification.class(&[]);
        let is_wrong = network != expected && self.specification.counts(&[], expected);
        let finding = Finding { word: Word::new(), network, expected };
        Ok(is_wrong.then(|| finding.named(self.specification)))
    }

    /// The class of each of `words`. Records nothing.
    pub(super) fn classes(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        let mut classes = Vec::with_capacity(words.len());
        self.in_batches(words.iter(), |monitor, batch| {
            let answers = monitor.model.classifier()?.answer(batch)?;
            ModelError::check_answers(answers.len(), batch.len())?;
            monitor.count(batch, batch.len());
            classes.extend(answers);
            Ok(())
        })?;
        Ok(classes)
    }

    /// The class and the score of each of `words`, given the class that is `expected` of each.
    /// Records nothing.
    pub(super) fn scores(
        &mut self,
        words: &Words,
        expected: &[Class],
    ) -> Result<Vec<Scored>, ModelError> {
        let mut scored = Vec::from_iter(expected.iter().map(|&class| Scored { class, score: 0.0 }));
        // A model scores a batch against one class, so the words are taken class by class.
        let mut order = Vec::from_iter(0..words.len());
        order.sort_by_key(|&at| expected[at]);
        for group in order.chunk_by(|&a, &b| expected[a] == expected[b]) {
            let class = expected[group[0]];
            let mut places = group.iter();
            self.in_batches(group.iter().map(|&at| &words[at]), |monitor, batch| {
                let answers = monitor.score_batch(batch, class)?;
                for (answer, &at) in answers.into_iter().zip(&mut places) {
                    scored[at] = answer;
                }
                Ok(())
            })?;
        }
        Ok(scored)
    }

    /// Scores `words`, which should all have the class `expected`.
    fn score_batch(&mut self, words: &Words, expected: Class) -> Result<Vec<Scored>, ModelError> {
        let margins = self.model.margins(words, expected)?;
        let has_margins = margins.is_some();
        let scores = match margins {
            Some(margins) => margins,
            // A language model comes closer to accepting a word as it finds the word likelier.
            None if self.model.task() == Task::LanguageModel => {
                let sign = if expected == 1 { -1.0 } else { 1.0 };
                let logarithms = self.model.predictor()?.log_probabilities(words)?;
                logarithms.into_iter().map(|logarithm| sign * logarithm as f32).collect()
            }
            None => vec![0.0; words.len()],
        };
        ModelError::check_answers(scores.len(), words.len())?;
        self.count(words, words.len());

        // A negative margin shows that the class is right, so only the other words are classified.
        let is_right = |at: usize| has_margins && scores[at] < 0.0;
        let uncertain = Vec::from_iter((0..words.len()).filter(|&at| !is_right(at)));
        let mut scored =
            Vec::from_iter(scores.iter().map(|&score| Scored { class: expected, score }));
        if !uncertain.is_empty() {
            let uncertain_words = uncertain.iter().map(|&at| &words[at]).collect();
            for (at, class) in
                uncertain.into_iter().zip(self.model.classifier()?.answer(&uncertain_words)?)
            {
                scored[at].class = class;
            }
        }
        Ok(scored)
    }

    /// For each of `findings`, whether rounding could not have decided it.
    pub(super) fn confirm(&mut self, findings: &[Finding]) -> Result<Vec<bool>, ModelError> {
        let words = findings.iter().map(|finding| (&finding.word[..], finding.network));
        confirm::steady(self.model, &Vec::from_iter(words))
    }

    /// As [`confirm`](Self::confirm), for one finding.
    pub(super) fn is_confirmed(&mut self, finding: &Finding) -> Result<bool, ModelError> {
        Ok(self.confirm(std::slice::from_ref(finding))? == [true])
    }

    /// Fills in the network's output on each prefix of `violation`, and the length of the shortest
    /// wrong prefix. That prefix need not be a word that counts.
    pub(crate) fn trace(&mut self, violation: &mut Violation) -> Result<(), ModelError> {
        self.deadline.check()?;
        let word = &violation.word[..];
        if !self.model.has_states() && word.len() > LONGEST_TRACED_BY_A_BLACK_BOX {
            return Ok(());
        }
        let classes = self.model.classifier()?.answer_prefixes(&Words::from_iter([word]))?;
        let mut pairs = classes.iter().zip(self.specification.prefix_classes(word));
        let first_wrong = pairs.position(|(&network, expected)| network != expected);
        violation.leaves_at = first_wrong.map(|last| last + 1);
        let kept = classes.into_iter().take(MOST_PREFIXES);
        violation.prefixes = kept.map(|class| self.specification.output(class)).collect();
        Ok(())
    }

    fn in_batches<W: AsRef<[Symbol]>>(
        &mut self,
        words: impl IntoIterator<Item = W>,
        mut ask: impl FnMut(&mut Self, &Words) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        // `ask` borrows the whole monitor, so the pace is copied out and put back.
        let mut pace = self.pace.clone();
        let result = pace.in_batches(words, &self.deadline.clone(), |batch| ask(self, batch));
        self.pace = pace;
        result
    }

    fn count(&mut self, words: &Words, answers: usize) {
        let longest = words.iter().map(<[_]>::len).max().unwrap_or(0);
        self.tally.words += answers as u64;
        self.tally.longest_word = self.tally.longest_word.max(longest);
        self.tally.symbols += words.symbols().len() + words.len();
    }
}

/// A learner can ask the monitor in place of the model. Each wrong answer becomes a finding.
impl BlackBox for Monitor<'_> {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        let classes = self.classes(words)?;
        for (word, &network) in words.iter().zip(&classes) {
            self.record(word, network, self.specification.class(word));
        }
        Ok(classes)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.deadline = deadline.clone();
        self.model.set_deadline(deadline);
    }
}

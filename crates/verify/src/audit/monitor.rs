//! The model under a monitor, which checks its answers against the specification and counts them.

use autex_automata::{
    Allowance, BlackBox, Class, Deadline, ModelError, Symbol, Task, Word, WordModel, Words,
};
use autex_words::Pace;
use rustc_hash::FxHashSet;

use super::reference::Reference;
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
    /// The network that gives the right classes, if the specification has only its outline.
    pub(super) reference: Option<Reference<'a>>,
    pub(super) specification: &'a Specification,
    /// The longest word that counts.
    pub(super) max_length: usize,
    pub(super) max_findings: usize,
    pub(super) tally: Tally,
    pub(super) deadline: Deadline,
    pub(super) pace: Pace,
    findings: FxHashSet<Finding>,
    /// How many more findings the present part of the search may keep.
    room: usize,
}

/// The model's class for a word that counts, and the right one.
#[derive(Clone, Copy)]
pub(super) struct Judgement {
    network: Class,
    pub(super) expected: Class,
}

impl Judgement {
    pub(super) fn is_wrong(&self) -> bool {
        self.network != self.expected
    }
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
            reference: None,
            specification,
            max_findings,
            tally: Tally::default(),
            deadline: Deadline::default(),
            pace: Pace::default(),
            findings: FxHashSet::default(),
            room: max_findings,
        }
    }

    /// The monitor that asks `reference`, if there is one, what is right.
    pub(super) fn against(self, reference: Option<Reference<'a>>) -> Self {
        let limit = reference.as_ref().map_or(usize::MAX, |other| other.model.length_limit());
        Self { max_length: self.max_length.min(limit), reference, ..self }
    }

    /// The monitor at the start of a part of the search, which may keep `max_findings` of its own.
    pub(super) fn with_fresh_room(&mut self) -> &mut Self {
        self.room = self.max_findings;
        self
    }

    /// The findings since the last [`take_findings`](Self::take_findings). The empty word is
    /// never among them.
    pub(super) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter()
    }

    pub(super) fn take_findings(&mut self) -> Vec<Finding> {
        self.findings.drain().collect()
    }

    /// Adds what the monitor of another thread has found and counted.
    pub(super) fn take_in(&mut self, findings: Vec<Finding>, tally: Tally) {
        self.findings.extend(findings);
        self.tally.words += tally.words;
        self.tally.longest_word = self.tally.longest_word.max(tally.longest_word);
        self.tally.symbols += tally.symbols;
    }

    /// How many more words may reach the model, if there is a limit.
    pub(super) fn queries_left(&self) -> Option<u64> {
        self.model.meter()?.left()
    }

    pub(super) fn queries_used(&self) -> u64 {
        self.model.meter().map_or(0, |meter| meter.used())
    }

    /// Keeps so many queries back, until the result is dropped.
    pub(super) fn allow_all_but(&self, kept: u64) -> Option<Allowance> {
        let meter = self.model.meter()?;
        Some(meter.allow(meter.left()?.saturating_sub(kept)))
    }

    /// Whether `word` matches `within` and is no longer than `max_length`. Only such words are
    /// judged. The model may still see others: the words to edit, prefixes, and the novelty search's.
    pub(super) fn may_ask(&self, word: &[Symbol]) -> bool {
        word.len() <= self.max_length && self.specification.is_within(word)
    }

    /// Keeps `word` as a finding if the network's class for it is a mistake that counts.
    pub(super) fn record(&mut self, word: &[Symbol], network: Class, expected: Class) {
        if network != expected
            && (1..=self.max_length).contains(&word.len())
            && self.room > 0
            && self.specification.counts(word, expected)
        {
            self.room -= 1;
            self.findings.insert(Finding { word: word.to_vec(), network, expected });
        }
    }

    /// The right class of each of `words`.
    pub(super) fn expected(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        let Some(reference) = &mut self.reference else {
            return Ok(words.iter().map(|word| self.specification.class(word)).collect());
        };
        let mut classes = Vec::with_capacity(words.len());
        self.pace.clone().in_batches(words.iter(), &self.deadline, |batch| {
            classes.append(&mut reference.answer(batch)?);
            Ok(())
        })?;
        Ok(classes)
    }

    /// The right class of each non-empty prefix of each of `words`.
    fn expected_of_prefixes(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        match &mut self.reference {
            Some(reference) => reference.answer_prefixes(words),
            None => {
                Ok(words.iter().flat_map(|word| self.specification.prefix_classes(word)).collect())
            }
        }
    }

    /// Whether a word's prefixes cost no more than the word.
    fn answers_prefixes(&self) -> bool {
        self.model.answers_prefixes()
            && self.reference.as_ref().is_none_or(|reference| reference.model.answers_prefixes())
    }

    /// Asks about those of `words` that count, and records the mistakes. The others get `None`.
    pub(super) fn judge(&mut self, words: &Words) -> Result<Vec<Option<Judgement>>, ModelError> {
        let specification = self.specification;
        self.judge_if(words, |word, expected| !word.is_empty() && specification.matters(expected))
    }

    /// For each of `words`, whether it counts and the model goes wrong on it as on `finding`.
    pub(super) fn fail_like(
        &mut self,
        words: &Words,
        finding: &Finding,
    ) -> Result<Vec<bool>, ModelError> {
        let judgements = self.judge_if(words, |_, expected| expected == finding.expected)?;
        let is_alike = |judgement: Judgement| judgement.network == finding.network;
        Ok(judgements.into_iter().map(|judgement| judgement.is_some_and(is_alike)).collect())
    }

    /// Judges those of `words` that may be asked and, with their right class, are `wanted`.
    fn judge_if(
        &mut self,
        words: &Words,
        wanted: impl Fn(&[Symbol], Class) -> bool,
    ) -> Result<Vec<Option<Judgement>>, ModelError> {
        let places = Vec::from_iter((0..words.len()).filter(|&at| self.may_ask(&words[at])));
        let mut judgements = vec![None; words.len()];
        let mut done = 0;
        self.in_batches(places.iter().map(|&at| &words[at]), |monitor, batch| {
            let mut chosen = Vec::from_iter(places[done..].iter().zip(monitor.expected(batch)?));
            chosen.retain(|&(&at, expected)| wanted(&words[at], expected));
            let classes = monitor.ask(&chosen.iter().map(|&(&at, _)| &words[at]).collect())?;
            for ((&at, expected), network) in chosen.into_iter().zip(classes) {
                monitor.record(&words[at], network, expected);
                judgements[at] = Some(Judgement { network, expected });
            }
            done += batch.len();
            Ok(())
        })?;
        Ok(judgements)
    }

    /// Records the mistakes on `words`, and on their prefixes if those cost nothing more.
    pub(super) fn test(&mut self, words: &Words) -> Result<(), ModelError> {
        if !self.answers_prefixes() {
            return self.judge(words).map(drop);
        }
        let asked = Vec::from_iter(words.iter().filter(|word| self.may_ask(word)));
        self.in_batches(asked, Self::test_prefixes)
    }

    fn test_prefixes(&mut self, words: &Words) -> Result<(), ModelError> {
        let classes = self.model.classifier()?.answer_prefixes(words)?;
        ModelError::check_answers(classes.len(), words.symbols().len())?;
        self.count(words, classes.len());
        let expected = self.expected_of_prefixes(words)?;
        let mut start = 0;
        for word in words.iter() {
            let span = start..start + word.len();
            start = span.end;
            let classes = &classes[span.clone()];
            let expected = &expected[span];
            if classes == expected {
                continue;
            }
            let are_within = self.specification.prefixes_within(word);
            let mut wrong = (0..word.len()).filter(|&last| {
                classes[last] != expected[last]
                    && are_within[last]
                    && self.specification.matters(expected[last])
            });
            // Two wrong prefixes of each word are kept: the first, which is the shortest, and the
            // last, which is often the furthest from a tie.
            for last in [wrong.next(), wrong.next_back()].into_iter().flatten() {
                self.record(&word[..=last], classes[last], expected[last]);
            }
        }
        Ok(())
    }

    /// A language model's probabilities after each non-empty prefix of each of `words`.
    pub(super) fn prefix_probabilities(&mut self, words: &Words) -> Result<Vec<f64>, ModelError> {
        let rows = self.model.predictor()?.prefix_probabilities(words)?;
        let width = self.specification.symbols() + 1;
        ModelError::check_answers(rows.len() / width, words.symbols().len())?;
        self.count(words, words.symbols().len());
        Ok(rows)
    }

    /// The empty word, if it counts and the network gets it wrong.
    pub(crate) fn empty_word(&mut self) -> Result<Option<Violation>, ModelError> {
        if !self.may_ask(&[]) || !self.specification.judges_empty_word {
            return Ok(None);
        }
        let network = self.model.classifier()?.answer_one(&[])?;
        let expected = match &mut self.reference {
            Some(reference) => reference.answer_one(&[])?,
            None => self.specification.class(&[]),
        };
        let is_wrong = network != expected && self.specification.matters(expected);
        let finding = Finding { word: Word::new(), network, expected };
        Ok(is_wrong.then(|| finding.named(self.specification)))
    }

    /// The class of each of `words`, wherever they lie. Records nothing.
    pub(super) fn classes(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        let mut classes = Vec::with_capacity(words.len());
        self.in_batches(words.iter(), |monitor, batch| {
            classes.append(&mut monitor.ask(batch)?);
            Ok(())
        })?;
        Ok(classes)
    }

    fn ask(&mut self, batch: &Words) -> Result<Vec<Class>, ModelError> {
        if batch.is_empty() {
            return Ok(Vec::new());
        }
        let classes = self.model.classifier()?.answer(batch)?;
        ModelError::check_answers(classes.len(), batch.len())?;
        self.count(batch, batch.len());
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
        let (scores, has_margins) = scores_of(self.model, words, expected)?;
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

        // Two networks differ where one is nearer to its boundary than the other. That gap changes
        // a score by half at most, since their scores need not have one scale.
        if let Some(reference) = &mut self.reference {
            let own = reference.own(words);
            let (theirs, _) = scores_of(reference.model, &own, expected)?;
            for (Scored { score, .. }, theirs) in scored.iter_mut().zip(theirs) {
                *score += (*score - theirs).max(-score.abs()).min(score.abs()) / 2.0;
            }
        }
        Ok(scored)
    }

    /// For each of `findings`, whether rounding could not have decided it.
    pub(super) fn confirm(&mut self, findings: &[Finding]) -> Result<Vec<bool>, ModelError> {
        let words = findings.iter().map(|finding| (&finding.word[..], finding.network));
        let mut are_steady = confirm::steady(self.model, &Vec::from_iter(words))?;
        if let Some(reference) = &mut self.reference {
            let words = findings.iter().map(|finding| (&finding.word[..], finding.expected));
            for (is_steady, is_also) in are_steady.iter_mut().zip(reference.confirm(words)?) {
                *is_steady &= is_also;
            }
        }
        Ok(are_steady)
    }

    /// For each of `words`, whether no network's outputs are near a tie.
    pub(super) fn are_clear(&mut self, words: &Words) -> Result<Vec<bool>, ModelError> {
        let mut are_clear = self.model.are_clear(words)?;
        if let Some(reference) = &mut self.reference {
            let own = reference.own(words);
            for (is_clear, is_also) in are_clear.iter_mut().zip(reference.model.are_clear(&own)?) {
                *is_clear &= is_also;
            }
        }
        Ok(are_clear)
    }

    /// As [`confirm`](Self::confirm), for one finding.
    pub(super) fn is_confirmed(&mut self, finding: &Finding) -> Result<bool, ModelError> {
        Ok(self.confirm(std::slice::from_ref(finding))? == [true])
    }

    /// Fills in the network's output on each prefix of `violation`, and the length of the shortest
    /// wrong prefix. Where each prefix is a query of its own, only those that may be asked are.
    pub(crate) fn trace(&mut self, violation: &mut Violation) -> Result<(), ModelError> {
        self.deadline.check()?;
        let word = &violation.word[..];
        let judgements = if self.answers_prefixes() {
            let words = Words::from_iter([word]);
            let classes = self.model.classifier()?.answer_prefixes(&words)?;
            let pairs = classes.into_iter().zip(self.expected_of_prefixes(&words)?);
            pairs.map(|(network, expected)| Some(Judgement { network, expected })).collect()
        } else if word.len() <= LONGEST_TRACED_BY_A_BLACK_BOX {
            self.judge_if(&(1..=word.len()).map(|end| &word[..end]).collect(), |_, _| true)?
        } else {
            return Ok(());
        };
        let is_wrong = |judgement: &Option<Judgement>| judgement.is_some_and(|one| one.is_wrong());
        violation.leaves_at = judgements.iter().position(is_wrong).map(|last| last + 1);
        let output =
            |judgement: Option<Judgement>| Some(self.specification.output(judgement?.network));
        let outputs = judgements.into_iter().take(MOST_PREFIXES).map(output);
        violation.prefixes = outputs.collect::<Option<_>>().unwrap_or_default();
        Ok(())
    }

    pub(super) fn in_batches<W: AsRef<[Symbol]>>(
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

/// How close `model` comes to leaving the class `expected` on each of `words`, and whether those
/// scores are margins, which pass 0 where it does.
fn scores_of(
    model: &mut dyn WordModel,
    words: &Words,
    expected: Class,
) -> Result<(Vec<f32>, bool), ModelError> {
    let margins = model.margins(words, expected)?;
    let has_margins = margins.is_some();
    let scores = match margins {
        Some(margins) => margins,
        // A language model comes closer to accepting a word as it finds the word likelier.
        None if model.task() == Task::LanguageModel => {
            let sign = if expected == 1 { -1.0 } else { 1.0 };
            let logarithms = model.predictor()?.log_probabilities(words)?;
            logarithms.into_iter().map(|logarithm| sign * logarithm as f32).collect()
        }
        None => vec![0.0; words.len()],
    };
    ModelError::check_answers(scores.len(), words.len())?;
    Ok((scores, has_margins))
}

/// A learner can ask the monitor in place of the model. Each wrong answer becomes a finding, and a
/// word that may not be asked gets the outline's class.
impl BlackBox for Monitor<'_> {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        let judgements = self.judge_if(words, |_, _| true)?;
        let class = |(word, judgement): (_, Option<Judgement>)| match judgement {
            Some(judgement) => judgement.network,
            None => self.specification.outline.run(word),
        };
        Ok(words.iter().zip(judgements).map(class).collect())
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.deadline = deadline.clone();
        self.model.set_deadline(deadline);
        if let Some(reference) = &mut self.reference {
            reference.model.set_deadline(deadline);
        }
    }
}

/// Whether the model itself has failed, and cannot be asked again.
pub(super) fn is_failure(error: &ModelError) -> bool {
    !error.is_limit() && *error != ModelError::Interrupted
}

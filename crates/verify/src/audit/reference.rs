//! Another network as the specification.

use std::ops::ControlFlow;

use autex_automata::{
    Alphabet, BlackBox, Class, Deadline, ModelError, Moore, Symbol, Task, WordModel, Words,
};
use autex_learners::{Learning, MooreLearner, Stop, Ttt};
use autex_oracles::Testing;
use autex_words::{Pace, Sampler};

use super::options::AuditOptions;
use crate::confirm;
use crate::specification::{Mismatch, Specification};

/// An outline only guides the words that are drawn, so it is small and learned from short words.
const OUTLINE_STATES: usize = 64;
const LONGEST_TEST: usize = 20;
/// The share of the time that the outline may take.
const OUTLINE_SHARE: f64 = 0.2;

/// The network that says what is right. It is asked in the symbols of the model that is audited.
pub(crate) struct Reference<'a> {
    pub(super) model: &'a mut dyn WordModel,
    /// Its own symbol for each of the audited model's.
    pub(super) symbols: Vec<Symbol>,
}

impl<'a> Reference<'a> {
    /// `model` as the judge of `audited`. Symbols are matched by name, and classes by number.
    pub(super) fn new(
        model: &'a mut dyn WordModel,
        audited: &dyn WordModel,
    ) -> Result<Self, Mismatch> {
        let ours = audited.alphabet();
        let theirs = model.alphabet();
        let symbols = theirs.word(ours.names().iter().map(String::as_str)).ok();
        let Some(symbols) = symbols.filter(|symbols| symbols.len() == theirs.len()) else {
            let [network, reference] = [ours, theirs].map(Alphabet::to_string);
            return Err(Mismatch::OtherSymbols { network, reference });
        };
        if model.classes() != audited.classes() {
            let network = audited.classes();
            return Err(Mismatch::OtherClasses { network, reference: model.classes() });
        }
        Ok(Self { model, symbols })
    }

    /// A reborrow of this reference, for a monitor to hold.
    pub(super) fn lent(&mut self) -> Reference<'_> {
        Reference { model: self.model, symbols: self.symbols.clone() }
    }

    /// `words` in its own symbols.
    pub(super) fn own(&self, words: &Words) -> Words {
        words.iter().map(|word| self.own_word(word)).collect()
    }

    fn own_word(&self, word: &[Symbol]) -> Vec<Symbol> {
        word.iter().map(|symbol| self.symbols[symbol.index()]).collect()
    }

    /// For each word, whether rounding could not have decided that it has its class.
    pub(super) fn confirm<'w>(
        &mut self,
        words: impl Iterator<Item = (&'w [Symbol], Class)>,
    ) -> Result<Vec<bool>, ModelError> {
        let own = Vec::from_iter(words.map(|(word, class)| (self.own_word(word), class)));
        let words = own.iter().map(|(word, class)| (&word[..], *class));
        confirm::steady(self.model, &Vec::from_iter(words))
    }

    /// A small machine that is right on most short words `within` a specification's pattern, from
    /// about `effort` queries. Walks through it reach classes that random words seldom do.
    pub(super) fn outline(
        &mut self,
        within: &Specification,
        max_length: usize,
        options: &AuditOptions,
        effort: usize,
    ) -> Result<Moore, ModelError> {
        let symbols = self.symbols.len();
        let longest = max_length.min(LONGEST_TEST);
        let mut sampler = Sampler::new(symbols, options.seed);
        let count = effort.div_ceil(4 * LONGEST_TEST);
        let mut tests = sampler.random(count, 1..=longest);
        tests.extend(sampler.choose(&options.words, count).iter());
        if self.model.task() == Task::LanguageModel {
            let samples = self.model.predictor()?.sample(count, longest, sampler.seed())?;
            let ours = |own: &Symbol| self.symbols.iter().position(|known| known == own);
            let in_ours =
                |word: &[Symbol]| Vec::from_iter(word.iter().filter_map(ours).map(Symbol::new));
            tests.extend(samples.iter().map(in_ours));
        }
        let tests: Words = tests.iter().map(|word| within.steer(word, max_length)).collect();

        let deadline = options.deadline.share(OUTLINE_SHARE);
        let mut oracle = Testing::from_fn(|_, _| tests.clone()).words(tests.len()).whole_words();
        let mut teacher =
            Within { reference: self, within, max_length, deadline: deadline.clone() };
        let outcome = Learning::new()
            .deadline(deadline)
            .max_states(OUTLINE_STATES)
            .observe(|round| match round.queries < effort as u64 {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            })
            .run(&mut Ttt::new(symbols), &mut oracle, &mut teacher);
        match outcome.stop {
            Stop::Failed(cause) => Err(ModelError::Failed(cause)),
            _ => Ok(outcome.hypothesis),
        }
    }
}

impl BlackBox for Reference<'_> {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        let own = self.own(words);
        let classes = self.model.classifier()?.answer(&own)?;
        ModelError::check_answers(classes.len(), words.len()).map(|()| classes)
    }

    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        let own = self.own(words);
        let classes = self.model.classifier()?.answer_prefixes(&own)?;
        ModelError::check_answers(classes.len(), words.symbols().len()).map(|()| classes)
    }
}

/// A reference that is asked only about the words that may count. The others get class 0.
struct Within<'r, 'a> {
    reference: &'r mut Reference<'a>,
    within: &'r Specification,
    max_length: usize,
    deadline: Deadline,
}

impl BlackBox for Within<'_, '_> {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        let is_asked =
            |word: &&[Symbol]| word.len() <= self.max_length && self.within.is_within(word);
        let mut answers = Vec::new();
        Pace::default().in_batches(words.iter().filter(is_asked), &self.deadline, |batch| {
            answers.append(&mut self.reference.answer(batch)?);
            Ok(())
        })?;
        let mut answers = answers.into_iter();
        let class = |word| if is_asked(&word) { answers.next().unwrap_or(0) } else { 0 };
        Ok(words.iter().map(class).collect())
    }
}

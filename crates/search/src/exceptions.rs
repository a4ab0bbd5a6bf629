//! Short words on which a result differs from its model.

use std::collections::BTreeMap;

use autex_automata::{BlackBox, Class, ModelError, Output, Symbol, Word, Words};
use autex_words::{ClassMachine, Sample, Shrinker};

/// A word on which an automaton differs from its model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exception {
    /// The word.
    pub word: Word,
    /// What the model gives.
    pub network: Output,
    /// What the automaton gives.
    pub automaton: Output,
}

impl Exception {
    /// The `word` for which the model gives `network`, and the automaton gives `automaton`.
    pub fn new(word: Word, network: Output, automaton: Output) -> Self {
        Self { word, network, automaton }
    }
}

/// The shortest words on which a machine with classes is known to differ from the model.
pub(crate) struct Exceptions<'m, M> {
    machine: &'m M,
    most: usize,
    /// The model's class for each word, by its length.
    found: BTreeMap<(usize, Word), Class>,
}

impl<'m, M: ClassMachine> Exceptions<'m, M> {
    /// Keeps at most `most`, and begins with the errors of `machine` on `samples`.
    pub(crate) fn new(machine: &'m M, most: usize, samples: &[&Sample]) -> Self {
        let mut exceptions = Self { machine, most, found: BTreeMap::new() };
        for sample in samples {
            exceptions.extend(sample.errors(machine, most));
        }
        exceptions
    }

    pub(crate) fn is_full(&self) -> bool {
        self.found.len() >= self.most
    }

    /// Adds words that the machine gets wrong, each with the model's class.
    pub(crate) fn extend(&mut self, found: impl IntoIterator<Item = (Word, Class)>) {
        self.found.extend(found.into_iter().map(|(word, class)| ((word.len(), word), class)));
        while self.found.len() > self.most {
            self.found.pop_last();
        }
    }

    /// Each word with the model's class, shortest first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&[Symbol], Class)> {
        self.found.iter().map(|((_, word), &class)| (word.as_slice(), class))
    }

    /// Shrinks the words in order, until about `budget` symbols were asked about.
    pub(crate) fn shrink(
        &mut self,
        budget: usize,
        model: &mut dyn BlackBox<Output = Class>,
    ) -> Result<(), ModelError> {
        let mut spent = 0;
        for (key, class) in self.found.clone() {
            if spent >= budget {
                break;
            }
            let mut exception = (key.1.clone(), class);
            // No one word may take it all.
            let shrunk = shrink(&mut exception, self.machine, budget / 2, |_| true, model);
            self.found.remove(&key);
            self.extend([exception]);
            spent += shrunk?;
        }
        Ok(())
    }

    /// The exceptions, where `output` says what a class means.
    pub(crate) fn listed(&self, output: impl Fn(Class) -> Output) -> Vec<Exception> {
        let exception = |(word, class): (&[Symbol], Class)| {
            Exception::new(word.to_vec(), output(class), output(self.machine.class_of(word)))
        };
        self.iter().map(exception).collect()
    }
}

/// Shrinks a word with its class, through words that are `allowed` and that `machine` gets wrong.
/// Returns about how many symbols were asked about, which is at most about `budget`.
pub(crate) fn shrink(
    (word, class): &mut (Word, Class),
    machine: &impl ClassMachine,
    budget: usize,
    is_allowed: impl Fn(&[Symbol]) -> bool,
    model: &mut dyn BlackBox<Output = Class>,
) -> Result<usize, ModelError> {
    Shrinker::new(budget).shrink(word, |candidates: &Words| {
        let classes = model.answer(candidates)?;
        let is_wrong = |&at: &usize| {
            machine.class_of(&candidates[at]) != classes[at] && is_allowed(&candidates[at])
        };
        Ok((0..candidates.len()).find(is_wrong).inspect(|&at| *class = classes[at]))
    })
}

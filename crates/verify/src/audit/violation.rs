//! A word on which the network and the specification differ.

use autex_automata::{Alphabet, Class, Output, Symbol, Word};
use serde_json::{Value, json};

use crate::specification::Specification;

/// A word on which the network, when asked, differed from the specification.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    /// The word.
    pub word: Word,
    /// What the network gives for it.
    pub network: Output,
    /// What the specification gives.
    pub spec: Output,
    /// The length of the shortest prefix on which the two differ, where that was looked for.
    pub leaves_at: Option<usize>,
    /// What the network gives for each non-empty prefix, where that was looked at; for the first
    /// 10,000 at most.
    pub prefixes: Vec<Output>,
}

impl Violation {
    pub(crate) fn to_json(&self, alphabet: &Alphabet) -> Value {
        json!({ "word": alphabet.format(&self.word), "network": self.network, "spec": self.spec })
    }
}

/// A violation as the search has it: with the numbers of its classes, and perhaps not confirmed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Finding {
    pub(crate) word: Word,
    pub(crate) network: Class,
    pub(crate) expected: Class,
}

impl Finding {
    /// Sorts by length, and then in the alphabet's order.
    pub(super) fn shortlex(&self) -> (usize, &[Symbol]) {
        (self.word.len(), &self.word)
    }

    /// The violation with the names of its classes, and nothing on its prefixes.
    pub(crate) fn named(self, specification: &Specification) -> Violation {
        Violation {
            word: self.word,
            network: specification.output(self.network),
            spec: specification.output(self.expected),
            leaves_at: None,
            prefixes: Vec::new(),
        }
    }
}

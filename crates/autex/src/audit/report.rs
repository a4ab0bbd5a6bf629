//! What an audit found.

use std::time::Duration;

use autex_automata::{Alphabet, Word};
use autex_learners::Stop;
use serde_json::{Value, json};

use crate::Output;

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
}

/// Violations that are alike.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ViolationKind {
    /// `false accept`, `false reject` or `wrong class`.
    pub error: &'static str,
    /// What the words have in common, as a noun phrase.
    pub description: String,
    /// The violations, shortest first.
    pub violations: Vec<Violation>,
}

/// What an audit concludes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A violation was confirmed.
    Violated,
    /// At least one whole round of words showed none.
    NoneFound,
    /// The audit ended before it had looked, or before it could confirm what it saw.
    Undecided,
}

impl Verdict {
    /// Its name in the JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Violated => "violated",
            Self::NoneFound => "none-found",
            Self::Undecided => "undecided",
        }
    }
}

/// The result of [`audit`](fn@crate::audit). Finding no violation does not prove that there is none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Audit {
    /// What it concludes.
    pub verdict: Verdict,
    /// The alphabet of the words.
    pub alphabet: Alphabet,
    /// The violations by kind, shrunk where there was time. None is the empty word.
    pub kinds: Vec<ViolationKind>,
    /// Without a confirmed violation: a short word that went wrong, but so narrowly that rounding
    /// may have decided it, or too late to check that.
    pub doubtful: Option<Violation>,
    /// The empty word, if the network gets it wrong. Many networks were never trained on it.
    pub empty_word: Option<Violation>,
    /// The threshold at which the model was read, if it has one.
    pub threshold: Option<f64>,
    /// What the network's file left open, and what was taken for it.
    pub assumed: Vec<(String, String)>,
    /// Whether nothing named the network's symbols, so that the verdict holds only if its inputs
    /// are the specification's symbols in the order of their numbers.
    pub is_numbered: bool,
    /// [`Stop::Converged`] if the search did all its work.
    pub stop: Stop,
    /// How many words the network answered, prefixes and repeats included.
    pub words: u64,
    /// The length of the longest.
    pub longest_word: usize,
    /// How many symbols the network read.
    pub network_steps: u64,
    /// How long the audit took.
    pub elapsed: Duration,
}

impl Audit {
    /// All violations, kind by kind.
    pub fn violations(&self) -> impl Iterator<Item = &Violation> {
        self.kinds.iter().flat_map(|kind| &kind.violations)
    }

    /// The object that `autex audit --json` prints.
    pub fn to_json(&self) -> Value {
        let text = |violation: &Violation| self.alphabet.format(&violation.word);
        let violation =
            |it: &Violation| json!({ "word": text(it), "network": it.network, "spec": it.spec });
        let kind = |kind: &ViolationKind| {
            let words: Vec<String> = kind.violations.iter().map(text).collect();
            json!({ "error": kind.error, "description": kind.description, "words": words })
        };
        json!({
            "format": "autex-audit",
            "version": 1,
            "verdict": self.verdict.name(),
            "violations": self.violations().map(violation).collect::<Vec<_>>(),
            "kinds": self.kinds.iter().map(kind).collect::<Vec<_>>(),
            "doubtful": self.doubtful.as_ref().map(violation),
            "threshold": self.threshold,
            "assumed": Value::from_iter(self.assumed.iter().cloned()),
            "alphabet": self.alphabet.names(),
            "alphabet_is_assumed": self.is_numbered,
            "empty_word": self.empty_word.as_ref().map(violation),
            "stop": self.stop.name(),
            "words": self.words,
            "longest_word": self.longest_word,
            "network_steps": self.network_steps,
            "seconds": self.elapsed.as_secs_f64(),
        })
    }
}

//! What an audit found.

use std::time::Duration;

use autex_automata::{Alphabet, Output, Word};
use autex_learners::Stop;
use serde_json::{Value, json};

use super::Edit;
use crate::Provisos;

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

/// Words that mostly fail alike.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pattern {
    /// The words, as [`Automaton::from_regex`](autex_automata::Automaton::from_regex) reads them.
    pub regex: String,
    /// How many of the sampled words were such violations.
    pub failed: usize,
    /// How many words were drawn from the pattern after it was chosen.
    pub sampled: usize,
}

/// What was found near one of the user's words.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearest {
    /// That word.
    pub original: Word,
    /// What the network gives for it.
    pub network: Output,
    /// The closest word that was found to go wrong.
    pub neighbour: Option<Neighbour>,
}

/// A word that goes wrong, a few edits from another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbour {
    /// The word.
    pub word: Word,
    /// The edits, from left to right.
    pub edits: Vec<Edit>,
    /// Whether all words with fewer edits were tried.
    pub is_fewest: bool,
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
    /// A pattern around the shortest, if a small one fits.
    pub pattern: Option<Pattern>,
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
    /// For each word of [`near`](crate::AuditOptions::near) that could go wrong in the way asked
    /// for, what was found.
    pub near: Vec<Nearest>,
    /// What the verdict rests on, and what it leaves out.
    pub provisos: Provisos,
    /// Without a confirmed violation: a short word that went wrong, but so narrowly that rounding
    /// may have decided it, or too late to check that.
    pub doubtful: Option<Violation>,
    /// The empty word, if the network gets it wrong. Many networks were never trained on it.
    pub empty_word: Option<Violation>,
    /// The threshold at which the model was read, if it has one.
    pub threshold: Option<f64>,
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

    /// The object that the command prints as JSON.
    pub fn to_json(&self) -> Value {
        let text = |violation: &Violation| self.alphabet.format(&violation.word);
        let violation = |it: &Violation| it.to_json(&self.alphabet);
        let pattern =
            |it: &Pattern| json!({ "regex": it.regex, "failed": it.failed, "sampled": it.sampled });
        let kind = |kind: &ViolationKind| {
            json!({
                "error": kind.error,
                "description": kind.description,
                "words": Vec::from_iter(kind.violations.iter().map(text)),
                "leaves_at": Vec::from_iter(kind.violations.iter().map(|it| it.leaves_at)),
                "pattern": kind.pattern.as_ref().map(pattern),
            })
        };
        let name = |symbol: Option<_>| symbol.map(|symbol| self.alphabet.name(symbol));
        let edit = |it: &Edit| json!({ "at": it.at, "old": name(it.old), "new": name(it.new) });
        let nearest = |Nearest { original, network, neighbour }: &Nearest| {
            let neighbour = neighbour.as_ref();
            json!({
                "original": self.alphabet.format(original),
                "network": network,
                "word": neighbour.map(|it| self.alphabet.format(&it.word)),
                "edits": neighbour.map(|it| Vec::from_iter(it.edits.iter().map(edit))),
                "is_fewest": neighbour.map(|it| it.is_fewest),
            })
        };
        self.provisos.added_to(json!({
            "format": "autex-audit",
            "version": 1,
            "verdict": self.verdict.name(),
            "violations": self.violations().map(violation).collect::<Vec<_>>(),
            "kinds": self.kinds.iter().map(kind).collect::<Vec<_>>(),
            "near": self.near.iter().map(nearest).collect::<Vec<_>>(),
            "doubtful": self.doubtful.as_ref().map(violation),
            "threshold": self.threshold,
            "alphabet": self.alphabet.names(),
            "empty_word": self.empty_word.as_ref().map(violation),
            "stop": self.stop.name(),
            "words": self.words,
            "longest_word": self.longest_word,
            "network_steps": self.network_steps,
            "seconds": self.elapsed.as_secs_f64(),
        }))
    }
}

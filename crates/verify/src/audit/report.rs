//! What an audit found.

use std::fmt;
use std::time::Duration;

use autex_automata::{Alphabet, Output, Word, abbreviate};
use autex_learners::Stop;
use autex_words::Edit;
use serde::Serialize;
use serde_json::{Value, json};

use super::examples::Example;
use super::measuring::{ErrorRate, LengthError};
use super::moves::WrongMove;
use super::violation::Violation;
use crate::provisos::Provisos;

/// A regular expression, most of whose words are violations of one kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Pattern {
    /// The words, as [`Automaton::from_regex`](autex_automata::Automaton::from_regex) reads them.
    pub regex: String,
    /// How many of the sampled words were such violations.
    pub failed: usize,
    /// How many distinct words were drawn from the pattern after it was chosen.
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

/// What became of the words to edit. Each is counted once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NearCounts {
    /// Those whose edits were searched.
    pub tried: usize,
    /// Those near which no mistake could count: they already have the verdict that `only` asks
    /// about, or no edit made them match `within`.
    pub skipped: usize,
    /// Those that had not had their turn when the audit ended.
    pub unreached: usize,
}

/// A sentence with all three numbers.
impl fmt::Display for NearCounts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tried, skipped, unreached } = self;
        let reason = if *skipped > 0 { " as no mistake near them would count" } else { "" };
        write!(
            out,
            "Your words: {tried} tried, {skipped} skipped{reason}, {unreached} never reached."
        )
    }
}

/// What a network does wrong on a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It accepts a word that it should reject.
    FalseAccept,
    /// It rejects a word that it should accept.
    FalseReject,
    /// It is a classifier, and gives another class.
    WrongClass,
}

impl Fault {
    /// The fault of a network whose `output` is wrong.
    pub(super) fn of(output: &Output) -> Self {
        match output {
            Output::Verdict(true) => Self::FalseAccept,
            Output::Verdict(false) => Self::FalseReject,
            _ => Self::WrongClass,
        }
    }

    /// `false accept`, `false reject` or `wrong class`.
    pub fn name(self) -> &'static str {
        match self {
            Self::FalseAccept => "false accept",
            Self::FalseReject => "false reject",
            Self::WrongClass => "wrong class",
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// What violating words have in common, and the network seems to get wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// They take the specification into a sink, from the state that this prefix leads to.
    DecidedAfter(Word),
    /// They end in the same state of the specification as this word.
    EndsLike(Word),
    /// They repeat a short piece many times.
    Repetition,
    /// They are long.
    Length,
    /// They are short, and the specification is a network, which has no states to blame.
    Short,
    /// They are a few edits from the user's words.
    Edits,
    /// [`DecidedAfter`](Self::DecidedAfter) or [`EndsLike`](Self::EndsLike), for a state beyond the
    /// [`named_states`](crate::AuditConfig::named_states).
    Other,
}

impl Cause {
    /// The words, as a noun phrase.
    pub fn describe(&self, alphabet: &Alphabet) -> String {
        match self {
            Self::DecidedAfter(prefix) if prefix.is_empty() => {
                "words that the specification decides in its start state".into()
            }
            Self::DecidedAfter(prefix) => {
                let prefix = abbreviate(alphabet, prefix);
                format!("words that the specification decides right after a prefix like {prefix}")
            }
            Self::EndsLike(word) => {
                format!("words that the specification treats like {}", abbreviate(alphabet, word))
            }
            Self::Repetition => "words that repeat a short piece many times".into(),
            Self::Length => "long words".into(),
            Self::Short => "short words".into(),
            Self::Edits => "words a few edits from yours".into(),
            Self::Other => "other words".into(),
        }
    }

    pub(super) fn names_a_state(&self) -> bool {
        matches!(self, Self::DecidedAfter(_) | Self::EndsLike(_))
    }
}

/// Violations that are alike.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ViolationKind {
    /// What the network does wrong.
    pub error: Fault,
    /// What the words have in common.
    pub cause: Cause,
    /// The violations, shortest first.
    pub violations: Vec<Violation>,
    /// A pattern around the shortest, if a small one fits.
    pub pattern: Option<Pattern>,
}

/// What an audit concludes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A violation was found, or a language model has a wrong move. Violations are confirmed, unless
    /// the model failed before they could be; [`Audit::stop`] then has its message.
    Violated,
    /// At least one whole round of words showed none.
    NoneFound,
    /// The audit ended within its first round, or before it could confirm the wrong answers it saw.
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

/// The result of [`audit`](fn@crate::audit). Finding no violation does not prove that there is
/// none, unless there is an [`exact_error`](Self::exact_error) with 0 wrong words.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Audit {
    /// What it concludes.
    pub verdict: Verdict,
    /// The alphabet of the words.
    pub alphabet: Alphabet,
    /// The violations by kind, shrunk where there was time. The empty word is never among them.
    pub kinds: Vec<ViolationKind>,
    /// For a language model against an automaton, one wrong move for each state and symbol that
    /// has any. Those with the shortest prefixes are first.
    pub moves: Vec<WrongMove>,
    /// As many distinct violations as [were wanted](crate::AuditOptions::examples) and found, spread
    /// over the kinds and lengths. The shortest are first.
    pub examples: Vec<Example>,
    /// The error at each power of two of the length, unless the first round was cut short.
    pub error_by_length: Vec<LengthError>,
    /// The error on those of the [user's words](crate::AuditOptions::words) that count.
    pub error_on_words: Option<ErrorRate>,
    /// The error on all words that count, if those are few enough that all were tried.
    pub exact_error: Option<ErrorRate>,
    /// For each word of [`near`](crate::AuditOptions::near) that was tried, what was found.
    pub near: Vec<Nearest>,
    /// How many of those words were tried, skipped and never reached, if any were given.
    pub near_counts: Option<NearCounts>,
    /// What the verdict rests on, and what it leaves out.
    pub provisos: Provisos,
    /// If no violation was confirmed: a short word with a wrong answer that rounding may have
    /// decided, or that there was no time left to check.
    pub doubtful: Option<Violation>,
    /// The empty word, if the network gets it wrong. Many networks were never trained on it.
    pub empty_word: Option<Violation>,
    /// The threshold at which the model was read, if it has one.
    pub threshold: Option<f64>,
    /// [`Stop::Converged`] if the search did all its work.
    pub stop: Stop,
    /// How many words the network answered, prefixes and repeats included.
    pub words: u64,
    /// How many words reached the model during the audit, if it keeps count.
    pub queries: Option<u64>,
    /// The length of the longest word that it answered.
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

    /// The shortest of them.
    pub fn shortest(&self) -> Option<&Violation> {
        self.violations().min_by_key(|violation| violation.word.len())
    }

    /// The [`examples`](Self::examples) as `train` and `learn` read them: a line for each word, with a
    /// tab and its right label. A word that has a tab or a line break is left out.
    pub fn to_tsv(&self) -> String {
        self.examples.iter().filter_map(|example| example.line(&self.alphabet)).collect()
    }

    /// The object that the command prints as JSON.
    pub fn to_json(&self) -> Value {
        let alphabet = &self.alphabet;
        let violation = |violation: &Violation| violation.to_json(alphabet);
        self.provisos.added_to(json!({
            "format": "autex-audit",
            "version": 1,
            "verdict": self.verdict.name(),
            "violations": Value::from_iter(self.violations().map(violation)),
            "kinds": Value::from_iter(self.kinds.iter().map(|kind| kind.to_json(alphabet))),
            "moves": Value::from_iter(self.moves.iter().map(|wrong| wrong.to_json(alphabet))),
            "shortest_violation": self.shortest().map(|shortest| shortest.word.len()),
            "error_by_length": self.error_by_length,
            "error_on_words": self.error_on_words,
            "is_exact": self.exact_error.is_some(),
            "exact_error": self.exact_error,
            "near": Value::from_iter(self.near.iter().map(|near| near.to_json(alphabet))),
            "near_counts": self.near_counts,
            "doubtful": self.doubtful.as_ref().map(violation),
            "threshold": self.threshold,
            "alphabet": self.alphabet.names(),
            "empty_word": self.empty_word.as_ref().map(violation),
            "stop": self.stop.name(),
            "words": self.words,
            "queries": self.queries,
            "longest_word": self.longest_word,
            "network_steps": self.network_steps,
            "seconds": self.elapsed.as_secs_f64(),
        }))
    }
}

impl ViolationKind {
    fn to_json(&self, alphabet: &Alphabet) -> Value {
        let words = self.violations.iter().map(|violation| alphabet.format(&violation.word));
        let leaves_at = self.violations.iter().map(|violation| violation.leaves_at);
        json!({
            "error": self.error.name(),
            "description": self.cause.describe(alphabet),
            "words": Value::from_iter(words),
            "leaves_at": Value::from_iter(leaves_at),
            "pattern": self.pattern,
        })
    }
}

impl Nearest {
    fn to_json(&self, alphabet: &Alphabet) -> Value {
        let name = |symbol: Option<_>| symbol.map(|symbol| alphabet.name(symbol));
        let edit =
            |edit: &Edit| json!({ "at": edit.at, "old": name(edit.old), "new": name(edit.new) });
        let found = self.neighbour.as_ref();
        json!({
            "original": alphabet.format(&self.original),
            "network": self.network,
            "word": found.map(|found| alphabet.format(&found.word)),
            "edits": found.map(|found| Value::from_iter(found.edits.iter().map(edit))),
            "is_fewest": found.map(|found| found.is_fewest),
        })
    }
}

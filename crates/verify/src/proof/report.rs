//! What came of a proof.

use std::time::Duration;

use autex_automata::{Alphabet, Automaton, Word};
use autex_learners::Stop;
use serde_json::{Value, json};

use crate::{Certificate, Mistake, Obstacle, Violation};

/// What [`prove`](fn@crate::prove) concludes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProofVerdict {
    /// The network is right on every non-empty word that counts, of any length.
    Proved,
    /// A violation was confirmed.
    Refuted,
    /// Neither could be shown.
    Undecided,
}

impl ProofVerdict {
    /// Its name in the JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Refuted => "refuted",
            Self::Undecided => "undecided",
        }
    }
}

/// The result of [`prove`](fn@crate::prove).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Proof {
    /// What it concludes.
    pub verdict: ProofVerdict,
    /// The alphabet of the words.
    pub alphabet: Alphabet,
    /// The automaton that the network was held to.
    pub specification: Automaton,
    /// Whether that was extracted from the network.
    pub is_extracted: bool,
    /// The one mistake that counted, if not both did.
    pub only: Option<Mistake>,
    /// Whether only the words within a pattern counted.
    pub is_within: bool,
    /// The evidence, if proved.
    pub certificate: Option<Certificate>,
    /// The counterexample, if refuted.
    pub violation: Option<Violation>,
    /// If undecided: every word up to this length is right on this machine's kernels.
    pub verified_length: usize,
    /// If undecided: every word up to this length is right by the bounds, under any rounding.
    pub bounded_length: usize,
    /// If undecided: where the bounds failed most often.
    pub obstacle: Option<Obstacle>,
    /// If undecided: a word that went wrong, but so narrowly that rounding may have decided it.
    pub doubtful: Option<Violation>,
    /// If undecided: a word that takes a hidden value past 10³⁰, so that no proof exists.
    pub overflow: Option<Word>,
    /// The empty word, if the network gets it wrong. No verdict covers it.
    pub empty_word: Option<Violation>,
    /// What the network's file left open, and what was taken for it.
    pub assumed: Vec<(String, String)>,
    /// Whether nothing named the network's symbols.
    pub is_numbered: bool,
    /// [`Stop::Converged`] if the search did all its work.
    pub stop: Stop,
    /// How long it took.
    pub elapsed: Duration,
}

impl Proof {
    /// The verdict as a sentence, with all that limits it.
    pub fn statement(&self) -> String {
        let (noun, states) = (self.specification.noun(), self.specification.states());
        let automaton = match self.is_extracted {
            true => format!("the extracted {states}-state {noun}"),
            false => "the specification".into(),
        };
        let words = if self.is_within { "word within the pattern" } else { "word" };
        let claim = match self.only {
            None => format!("agrees with {automaton} on every non-empty {words}"),
            Some(Mistake::FalseAccept) => {
                format!("rejects every non-empty {words} that {automaton} rejects")
            }
            Some(Mistake::FalseReject) => {
                format!("accepts every non-empty {words} that {automaton} accepts")
            }
        };
        let proviso = match self.is_numbered && !self.is_extracted {
            true => ", if its inputs are the specification's symbols in the order of their numbers",
            false => "",
        };
        match self.verdict {
            ProofVerdict::Proved => format!("Proved: the network {claim}, of any length{proviso}"),
            ProofVerdict::Refuted => {
                format!("Refuted: the network differs from {automaton}{proviso}")
            }
            ProofVerdict::Undecided => format!("Undecided whether the network {claim}{proviso}"),
        }
    }

    /// The object that the command prints as JSON.
    pub fn to_json(&self) -> Value {
        let violation = |it: &Violation| it.to_json(&self.alphabet);
        let obstacle = |Obstacle { after, symbol }: &Obstacle| json!({ "after": self.alphabet.format(after), "symbol": self.alphabet.name(*symbol) });
        let is_undecided = self.verdict == ProofVerdict::Undecided;
        json!({
            "format": "autex-proof",
            "version": 1,
            "verdict": self.verdict.name(),
            "statement": self.statement(),
            "kind": self.specification.kind(),
            "states": self.specification.states(),
            "is_extracted": self.is_extracted,
            "only": self.only.map(Mistake::name),
            "is_within": self.is_within,
            "regions": self.certificate.as_ref().map(|it| it.regions.len()),
            "violations": Vec::from_iter(self.violation.iter().map(violation)),
            "leaves_at": self.violation.as_ref().and_then(|it| it.leaves_at),
            "verified_length": is_undecided.then_some(self.verified_length),
            "bounded_length": is_undecided.then_some(self.bounded_length),
            "obstacle": self.obstacle.as_ref().map(obstacle),
            "doubtful": self.doubtful.as_ref().map(violation),
            "overflow": self.overflow.as_ref().map(|word| self.alphabet.format(word)),
            "empty_word": self.empty_word.as_ref().map(violation),
            "assumed": Value::from_iter(self.assumed.iter().cloned()),
            "alphabet": self.alphabet.names(),
            "alphabet_is_assumed": self.is_numbered,
            "stop": self.stop.name(),
            "seconds": self.elapsed.as_secs_f64(),
        })
    }
}

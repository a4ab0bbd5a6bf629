//! What came of a proof.

use std::time::Duration;

use autex_automata::{Alphabet, Automaton, Word};
use autex_learners::Stop;
use serde_json::{Value, json};

use crate::bounds::Runtimes;
use crate::{Certificate, Mistake, Obstacle, Provisos, Violation};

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
    /// What the verdict rests on, and what it leaves out.
    pub provisos: Provisos,
    /// The evidence, if proved.
    pub certificate: Option<Certificate>,
    /// The runtimes for which the certificate or the bounded length holds.
    pub runtimes: Runtimes,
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
        let words = match &self.provisos.within {
            Some(within) => format!("word within `{within}`"),
            None => "word".into(),
        };
        let claim = match self.provisos.only {
            None => format!("agrees with {automaton} on every non-empty {words}"),
            Some(Mistake::FalseAccept) => {
                format!("rejects every non-empty {words} that {automaton} rejects")
            }
            Some(Mistake::FalseReject) => {
                format!("accepts every non-empty {words} that {automaton} accepts")
            }
        };
        let proviso = match self.provisos.is_numbered && !self.is_extracted {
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
        let obstacle = |Obstacle { after, symbol }: &Obstacle| {
            let after = self.alphabet.format(after);
            json!({ "after": after, "symbol": self.alphabet.name(*symbol) })
        };
        let covers_onnx_runtime = self.certificate.as_ref().map(|_| self.runtimes == Runtimes::All);
        let is_undecided = self.verdict == ProofVerdict::Undecided;
        self.provisos.added_to(json!({
            "format": "autex-proof",
            "version": 1,
            "verdict": self.verdict.name(),
            "statement": self.statement(),
            "kind": self.specification.kind(),
            "states": self.specification.states(),
            "is_extracted": self.is_extracted,
            "covers_onnx_runtime": covers_onnx_runtime,
            "regions": self.certificate.as_ref().map(|it| it.regions.len()),
            "violations": Vec::from_iter(self.violation.iter().map(violation)),
            "leaves_at": self.violation.as_ref().and_then(|it| it.leaves_at),
            "verified_length": is_undecided.then_some(self.verified_length),
            "bounded_length": is_undecided.then_some(self.bounded_length),
            "obstacle": self.obstacle.as_ref().map(obstacle),
            "doubtful": self.doubtful.as_ref().map(violation),
            "overflow": self.overflow.as_ref().map(|word| self.alphabet.format(word)),
            "empty_word": self.empty_word.as_ref().map(violation),
            "alphabet": self.alphabet.names(),
            "stop": self.stop.name(),
            "seconds": self.elapsed.as_secs_f64(),
        }))
    }
}

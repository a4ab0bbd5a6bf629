//! What a certificate was found to prove.

use serde_json::{Value, json};

use crate::Provisos;
use crate::bounds::Runtimes;

/// The result of [`check_certificate`](crate::check_certificate): the certificate holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CertificateCheck {
    /// The size of the automaton that it claims the network follows.
    pub states: usize,
    /// How many regions it has.
    pub regions: usize,
    /// Whether that automaton requires a class of every word.
    pub covers_all_words: bool,
    /// Whether it was compared with a specification, and found to be the same claim.
    pub is_specified: bool,
    /// The runtimes for which it holds.
    pub runtimes: Runtimes,
    /// What it rests on, and what it leaves out.
    pub provisos: Provisos,
}

impl CertificateCheck {
    /// What was shown, in two sentences.
    pub fn statement(&self) -> String {
        let words = if self.covers_all_words { "" } else { " for which that gives a class" };
        let whose = if self.is_specified { ", which is your claim" } else { "" };
        format!(
            "Proved: the certificate holds. The network agrees with its {}-state automaton on \
             every non-empty word{words}{whose}.",
            self.states
        )
    }

    /// The object that the command prints as JSON.
    pub fn to_json(&self) -> Value {
        self.provisos.added_to(json!({
            "format": "autex-certificate-check",
            "version": 1,
            "verdict": "proved",
            "statement": self.statement(),
            "states": self.states,
            "covers_all_words": self.covers_all_words,
            "covers_onnx_runtime": self.runtimes == Runtimes::All,
            "regions": self.regions,
        }))
    }
}

//! What one kind of automaton has to say of a result, beyond the figures that all kinds have.

use std::any::Any;
use std::fmt::Debug;

use autex_automata::Alphabet;
use serde_json::Value;

/// A kind's own findings. [`Extraction::details`](crate::Extraction::details) gives them by type.
pub trait Details: Any + Debug + Send + Sync {
    /// The findings as entries of the extraction's JSON object.
    fn to_json(&self, alphabet: &Alphabet) -> Vec<(&'static str, Value)>;

    /// The findings for people to read.
    fn facts(&self, alphabet: &Alphabet) -> Vec<Fact>;
}

/// A figure or finding, for people to read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fact {
    /// Its name in a summary, such as `balanced fidelity`.
    pub label: &'static str,
    /// The finding in words. It may have several lines.
    pub text: String,
}

impl Fact {
    /// The fact with this `label` and `text`.
    pub fn new(label: &'static str, text: impl Into<String>) -> Self {
        Self { label, text: text.into() }
    }
}

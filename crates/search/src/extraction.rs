//! What an extraction gives.

use std::time::Duration;

use autex_automata::{Automaton, Output, Word};
use autex_learners::Stop;
use serde_json::{Map, Value, json};

/// An automaton, and how far it can be trusted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extraction {
    /// The result.
    pub automaton: Automaton,
    /// Why the search ended. Convergence means that it found nothing, and proves nothing.
    pub stop: Stop,
    /// The share of fresh words on which the automaton agrees with the model.
    pub fidelity: f64,
    /// Its 95% interval, after Wilson.
    pub fidelity_interval: Option<[f64; 2]>,
    /// The mean of that share over the model's classes, if it has any.
    pub balanced_fidelity: Option<f64>,
    /// Whether every word that was tried got one class, so that the fidelity says nothing.
    pub has_one_class: bool,
    /// How many independent words those were. A repeat or a mere prefix of one does not count.
    pub measured_words: u64,
    /// Which words those were.
    pub measured_on: String,
    /// Further figures and findings, which depend on the kind of automaton.
    pub facts: Vec<Fact>,
    /// Short words, confirmed on the model, on which the automaton differs from it.
    pub exceptions: Vec<Exception>,
    /// The best fidelity found at each size, on the words that chose the result.
    pub curve: Vec<SizePoint>,
    /// The best small automaton, if the result is too large to read.
    pub sketch: Option<Sketch>,
    /// The fidelity on fresh words of each length.
    pub by_length: Vec<LengthPoint>,
    /// The learner's hypotheses. Past the first thousand, only some are listed.
    pub rounds: Vec<Round>,
    /// What the user should know, and could do about it.
    pub notes: Vec<String>,
    /// How many words the model was asked about.
    pub membership_queries: u64,
    /// How many symbols the model read.
    pub network_steps: u64,
    /// How long the extraction took.
    pub elapsed: Duration,
}

/// An automaton that a person can take in, beside a result that is too large for that.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sketch {
    /// The automaton.
    pub automaton: Automaton,
    /// Its fidelity, on the words that measured the result.
    pub fidelity: f64,
}

/// A figure or finding, for programs and for people.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fact {
    /// Its key in the JSON, such as `balanced_fidelity`.
    pub key: &'static str,
    /// Its value there.
    pub value: Value,
    /// The value in words. It is empty for a fact that a summary leaves out.
    pub text: String,
}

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

/// The best automaton of one size.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SizePoint {
    /// Its size.
    pub states: usize,
    /// Its fidelity, by the measure that chose the result.
    pub fidelity: f64,
}

/// The fidelity on words of one length.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LengthPoint {
    /// The length.
    pub length: usize,
    /// How many words had it.
    pub words: usize,
    /// The share of them on which the automaton agrees with the model.
    pub fidelity: f64,
}

/// One hypothesis on the way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Round {
    /// The word that led to it, if one did.
    pub counterexample: Option<Word>,
    /// Its size.
    pub states: usize,
    /// When it was made.
    pub elapsed: Duration,
    /// The hypothesis itself, if it is among the first and small.
    pub hypothesis: Option<Automaton>,
}

impl Fact {
    pub(crate) fn new(key: &'static str, value: impl Into<Value>, text: impl Into<String>) -> Self {
        Self { key, value: value.into(), text: text.into() }
    }

    /// Its name in a summary.
    pub fn label(&self) -> String {
        match self.key {
            "within_margin" => "fidelity".into(),
            "r_squared" => "R²".into(),
            key => key.replace('_', " "),
        }
    }
}

impl Extraction {
    /// The object that the command prints as JSON.
    pub fn to_json(&self) -> Value {
        let text = |word: &Word| self.automaton.alphabet().format(word);
        let exception = |Exception { word, network, automaton }: &Exception| json!({ "word": text(word), "network": network, "automaton": automaton });
        let size =
            |point: &SizePoint| json!({ "states": point.states, "fidelity": point.fidelity });
        let length = |&LengthPoint { length, words, fidelity }: &LengthPoint| json!({ "length": length, "words": words, "fidelity": fidelity });
        let round = |round: &Round| {
            let (word, seconds) = (round.counterexample.as_ref()?, round.elapsed.as_secs_f64());
            Some(json!({ "word": text(word), "states": round.states, "seconds": seconds }))
        };
        let head = [
            ("kind", self.automaton.kind().into()),
            ("states", self.automaton.states().into()),
            ("stop", self.stop.name().into()),
            ("fidelity", (!self.has_one_class).then_some(self.fidelity).into()),
            ("measured_on", self.measured_on.as_str().into()),
            ("membership_queries", self.membership_queries.into()),
            ("network_steps", self.network_steps.into()),
            ("seconds", self.elapsed.as_secs_f64().into()),
        ];
        let facts = self.facts.iter().map(|fact| (fact.key, fact.value.clone()));
        let lists = [
            ("notes", self.notes.as_slice().into()),
            ("exceptions", self.exceptions.iter().map(exception).collect()),
            ("curve", self.curve.iter().map(size).collect()),
            ("fidelity_by_length", self.by_length.iter().map(length).collect()),
            ("counterexamples", self.rounds.iter().filter_map(round).collect()),
        ];
        let entries = head.into_iter().chain(facts).chain(lists);
        entries.map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>().into()
    }
}

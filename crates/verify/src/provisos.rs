//! What a verdict rests on, and what it leaves out.

use autex_automata::{Automaton, ModelReading, WordModel};
use serde_json::{Value, json};

use crate::mistake::Mistake;

/// What a verdict rests on, and what it leaves out. Audits, proofs and checks all have these.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Provisos {
    /// On whose word the model is run as it is. It completes "The reading rests on".
    pub basis: String,
    /// How the model's outputs become a verdict or a class, such as `accepts above 0`.
    pub decision: Option<String>,
    /// Where the specification is a network, the same two for that: its basis, and its decision.
    pub reference: Option<(String, Option<String>)>,
    /// What the network's file left open, and what was taken for it.
    pub assumed: Vec<(String, String)>,
    /// Whether nothing named the network's symbols, so that the verdict holds only if its inputs
    /// are the specification's symbols in the order of their numbers.
    pub is_numbered: bool,
    /// The one mistake that counted, if not both did.
    pub only: Option<Mistake>,
    /// The words that counted, if not all did: a regular expression, or the size of their DFA if
    /// that has no short one. A caller who has the user's own pattern may put that here.
    pub within: Option<String>,
    /// The same words as an automaton.
    pub scope: Option<Automaton>,
    /// What the method cannot cover, each as a noun phrase.
    pub(crate) gaps: Vec<String>,
}

impl Provisos {
    pub(crate) fn new(
        model: &dyn WordModel,
        only: Option<Mistake>,
        within: Option<&Automaton>,
    ) -> Self {
        let ModelReading { basis, decision, assumed, is_numbered, .. } = model.reading();
        let pattern = |words: &Automaton| {
            words.to_regex().unwrap_or_else(|| format!("a DFA of {} states", words.states()))
        };
        Self {
            basis,
            decision,
            reference: None,
            assumed,
            is_numbered,
            only,
            within: within.map(pattern),
            scope: within.cloned(),
            gaps: Vec::new(),
        }
    }

    /// Adds how the network is read that serves as the specification.
    pub(crate) fn add_reference(&mut self, model: &dyn WordModel) {
        let ModelReading { basis, decision, is_numbered, .. } = model.reading();
        self.reference = Some((basis, decision));
        self.is_numbered |= is_numbered;
    }

    /// All that the verdict says nothing of, each as a noun phrase.
    pub fn not_covered(&self) -> Vec<String> {
        let other_mistake = self.only.map(|only| match only {
            Mistake::FalseAccept => "false rejects".into(),
            Mistake::FalseReject => "false accepts".into(),
        });
        let other_words = self.within.as_ref().map(|within| format!("words outside `{within}`"));
        other_mistake.into_iter().chain(other_words).chain(self.gaps.iter().cloned()).collect()
    }

    /// The sentences with which a report ends.
    pub fn sentences(&self) -> Vec<String> {
        let decision = self.decision.as_ref().map(|decision| format!("Decision: {decision}."));
        let basis = format!("The reading rests on {}.", self.basis);
        let not_covered = format!("Not covered: {}.", self.not_covered().join("; "));
        let mut sentences = Vec::from_iter(decision.into_iter().chain([basis]));
        if let Some((basis, decision)) = &self.reference {
            let other = decision.as_ref().filter(|_| *decision != self.decision);
            sentences.extend(other.map(|other| format!("The specification's decision: {other}.")));
            sentences.push(format!("The specification's reading rests on {basis}."));
        }
        sentences.push(not_covered);
        sentences
    }

    /// Adds its keys to the JSON `object` of a result.
    pub(crate) fn added_to(&self, mut object: Value) -> Value {
        object["basis"] = json!(self.basis);
        object["decision"] = json!(self.decision);
        object["assumed"] = Value::from_iter(self.assumed.iter().cloned());
        object["alphabet_is_assumed"] = json!(self.is_numbered);
        object["only"] = json!(self.only.map(Mistake::name));
        object["is_within"] = json!(self.within.is_some());
        object["within"] = json!(self.within);
        object["not_covered"] = json!(self.not_covered());
        object["provisos"] = json!(self.sentences());
        object
    }
}

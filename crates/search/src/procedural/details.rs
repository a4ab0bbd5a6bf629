//! What is said of a grammar.

use autex_automata::{Alphabet, Symbol, Word, abbreviate};
use serde_json::{Value, json};

use crate::details::{Details, Fact};

/// A grammar, and where its model leaves it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProceduralDetails {
    /// Each opener with its closer. Without any, the result is a DFA.
    pub brackets: Vec<(Symbol, Symbol)>,
    /// Whether they were detected, and not given.
    pub were_detected: bool,
    /// The system in EBNF, if it has brackets.
    pub grammar: Option<String>,
    /// How deep it holds, if it has brackets.
    pub depths: Option<Depths>,
}

/// How deep a grammar holds on plain nests, whole and with any one bracket missing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Depths {
    /// The depth up to which the model agrees on those that were tried.
    pub holds_to: usize,
    /// The depth up to which all of them were tried, and not just a sample.
    pub complete_to: usize,
    /// One on which the model differs, a level deeper.
    pub failing_nest: Option<Departure>,
    /// The shallowest word of any shape that was found on which it differs.
    pub shallowest: Option<Departure>,
}

/// A word on which a model differs from its grammar.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Departure {
    /// The word.
    pub word: Word,
    /// How deep its brackets nest.
    pub depth: usize,
    /// Whether the model accepts it.
    pub is_accepted: bool,
}

impl Departure {
    fn text(&self, alphabet: &Alphabet) -> String {
        let verdict = if self.is_accepted { "accepts" } else { "rejects" };
        format!("the network {verdict} {}", abbreviate(alphabet, &self.word))
    }
}

impl Details for ProceduralDetails {
    fn to_json(&self, alphabet: &Alphabet) -> Vec<(&'static str, Value)> {
        let names = |&(opener, closer): &(Symbol, Symbol)| {
            json!([alphabet.name(opener), alphabet.name(closer)])
        };
        let mut entries = vec![("brackets", self.brackets.iter().map(names).collect())];
        entries.extend(self.grammar.as_deref().map(|grammar| ("grammar", grammar.into())));
        if let Some(depths) = &self.depths {
            let nest = depths.failing_nest.as_ref().map(|nest| alphabet.format(&nest.word));
            let shallowest = depths.shallowest.as_ref().map(|Departure { word, depth, is_accepted }| {
                json!({ "word": alphabet.format(word), "depth": depth, "network": is_accepted })
            });
            entries.extend([
                ("holds_to_depth", depths.holds_to.into()),
                ("every_nest_tried_to_depth", depths.complete_to.into()),
                ("failing_nest", nest.into()),
                ("shallowest_departure", shallowest.into()),
            ]);
        }
        entries
    }

    fn facts(&self, alphabet: &Alphabet) -> Vec<Fact> {
        let pairs =
            self.brackets.iter().map(|&(opener, closer)| alphabet.format(&[opener, closer]));
        let origin = if self.were_detected { "detected" } else { "given" };
        let brackets = match self.brackets[..] {
            [] => "none were found".into(),
            _ => format!("{} ({origin})", Vec::from_iter(pairs).join("  ")),
        };
        let mut facts = vec![Fact::new("brackets", brackets)];
        facts.extend(self.grammar.as_deref().map(|grammar| Fact::new("grammar", grammar)));
        let Some(Depths { holds_to, complete_to, failing_nest, shallowest }) = &self.depths else {
            return facts;
        };

        let tried = if complete_to < holds_to {
            format!("a sample of plain nests (all were tried to depth {complete_to})")
        } else {
            "every plain nest".into()
        };
        let further = match failing_nest {
            Some(nest) => format!("one deeper, {}", nest.text(alphabet)),
            None => "no deeper one was tried".into(),
        };
        let shallowest = match shallowest {
            Some(departure) => {
                format!("at depth {}, {}", departure.depth, departure.text(alphabet))
            }
            None => "none was found".into(),
        };
        facts.push(Fact::new("holds to depth", format!("{holds_to} on {tried}; {further}")));
        facts.push(Fact::new("shallowest departure", shallowest));
        facts
    }
}

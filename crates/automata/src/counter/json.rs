//! Counter automata in JSON.

use serde::{Deserialize, Serialize};

use super::CounterAutomaton;
use super::rules::{Builder, format_update};
use crate::formats::FormatError;
use crate::formats::json::Format;
use crate::{Alphabet, Class};

#[derive(Serialize, Deserialize)]
struct Stored {
    alphabet: Vec<String>,
    #[serde(default)]
    classifier: bool,
    states: usize,
    initial: Vec<i8>,
    /// A state, a guard and the class.
    outputs: Vec<(usize, String, Class)>,
    /// A state, a symbol, a guard, the target and the update.
    transitions: Vec<(usize, String, String, usize, String)>,
}

impl CounterAutomaton {
    /// The format of [`to_json`](Self::to_json).
    pub const JSON: Format = Format { name: "autex-counter", version: 1 };

    /// The automaton in JSON, with a line for each guarded output and transition.
    pub fn to_json(&self, alphabet: &Alphabet) -> Result<String, FormatError> {
        let outputs = self.output_rules().into_iter().enumerate().flat_map(|(state, rules)| {
            rules.into_iter().map(move |(guard, class)| (state, guard.to_string(), class))
        });
        let transitions = self.transition_rules().into_iter().map(|(from, symbol, guard, it)| {
            let name = alphabet.name(symbol).to_owned();
            (from.index(), name, guard.to_string(), it.target.index(), format_update(it.add))
        });
        Self::JSON.write(&Stored {
            alphabet: alphabet.names().to_vec(),
            classifier: self.is_classifier,
            states: self.states(),
            initial: self.initial.clone(),
            outputs: outputs.collect(),
            transitions: transitions.collect(),
        })
    }

    /// Reads what [`to_json`](Self::to_json) writes. A missing output or transition gives class 0.
    pub fn from_json(text: &str) -> Result<(Alphabet, Self), FormatError> {
        let stored: Stored = Self::JSON.read(text)?;
        let alphabet = Alphabet::new(stored.alphabet).map_err(FormatError::new)?;
        let builder = Builder::new(stored.states, alphabet.len(), stored.initial);
        let mut builder = builder.map_err(FormatError::new)?;
        let within = |key: &str, row: usize, fault: String| {
            FormatError::new(format!("row {} of {key:?}: {fault}", row + 1))
        };
        for (row, (state, guard, class)) in stored.outputs.iter().enumerate() {
            builder.output(*state, guard, *class).map_err(|fault| within("outputs", row, fault))?;
        }
        for (row, (from, name, guard, to, update)) in stored.transitions.iter().enumerate() {
            let symbol = alphabet.symbol(name).ok_or(format!("the alphabet has no {name:?}"));
            let added = symbol.and_then(|it| builder.transition((*from, it, guard), (*to, update)));
            added.map_err(|fault| within("transitions", row, fault))?;
        }
        Ok((alphabet, builder.finish(stored.classifier).map_err(FormatError::new)?))
    }
}

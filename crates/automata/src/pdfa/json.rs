//! Probabilistic automata in JSON.

use serde::{Deserialize, Serialize};

use super::Pdfa;
use crate::formats::FormatError;
use crate::formats::json::Format;
use crate::{Alphabet, Moore, State};

#[derive(Serialize, Deserialize)]
struct Stored {
    alphabet: Vec<String>,
    transitions: Vec<Vec<u32>>,
    probabilities: Vec<Vec<f64>>,
    end: Vec<f64>,
}

impl Pdfa {
    /// The format of [`to_json`](Self::to_json).
    pub const JSON: Format = Format { name: "autex-pdfa", version: 1 };

    /// An object with a row of `transitions` and one of `probabilities` for each state, from the
    /// start on, and in `end` each state's probability of ending the word.
    pub fn to_json(&self, alphabet: &Alphabet) -> Result<String, FormatError> {
        let states = || State::all(self.states());
        let targets = |state| self.transitions.successors(state).iter().map(|to| to.0).collect();
        let chances = |state| self.probabilities(state)[..self.symbols()].to_vec();
        Self::JSON.write(&Stored {
            alphabet: alphabet.names().to_vec(),
            transitions: states().map(targets).collect(),
            probabilities: states().map(chances).collect(),
            end: states().map(|state| self.end_probability(state)).collect(),
        })
    }

    /// Reads what [`to_json`](Self::to_json) writes.
    pub fn from_json(text: &str) -> Result<(Alphabet, Self), FormatError> {
        let Stored { alphabet, transitions, probabilities, end } = Self::JSON.read(text)?;
        let alphabet = Alphabet::new(alphabet).map_err(FormatError::new)?;
        check_shape("transitions", &transitions, end.len(), alphabet.len())?;
        check_shape("probabilities", &probabilities, end.len(), alphabet.len())?;
        let targets = transitions.into_iter().flatten().map(State).collect();
        let transitions = Moore::from_table(alphabet.len(), targets, vec![(); end.len()]);
        let rows = probabilities.into_iter().zip(end);
        let probabilities = rows.flat_map(|(row, end)| row.into_iter().chain([end])).collect();
        let pdfa = transitions.and_then(|transitions| Self::new(transitions, probabilities));
        Ok((alphabet, pdfa.map_err(FormatError::new)?))
    }
}

fn check_shape<T>(
    key: &str,
    rows: &[Vec<T>],
    states: usize,
    symbols: usize,
) -> Result<(), FormatError> {
    if rows.len() == states && rows.iter().all(|row| row.len() == symbols) {
        return Ok(());
    }
    Err(FormatError::new(format!(
        "\"end\" has {states} states and the alphabet {symbols} symbols, so {key:?} needs {states} \
         rows of {symbols}"
    )))
}

//! DFAs, Moore and Mealy machines in JSON: the transition table, a row for each state.

use serde::{Deserialize, Serialize};

use super::FormatError;
use super::json::Format;
use crate::{Alphabet, Class, Dfa, Label, Mealy, Moore, NamedMealy, NamedMoore, State};

#[derive(Serialize, Deserialize)]
struct StoredDfa {
    alphabet: Vec<String>,
    start: u32,
    accepting: Vec<u32>,
    transitions: Vec<Vec<u32>>,
}

#[derive(Serialize, Deserialize)]
struct StoredMoore {
    alphabet: Vec<String>,
    classes: Vec<String>,
    start: u32,
    outputs: Vec<Class>,
    transitions: Vec<Vec<u32>>,
}

#[derive(Serialize, Deserialize)]
struct StoredMealy {
    alphabet: Vec<String>,
    classes: Vec<String>,
    start: u32,
    outputs: Vec<Vec<Class>>,
    transitions: Vec<Vec<u32>>,
}

impl Dfa {
    /// The format of a DFA in JSON.
    pub const JSON: Format = Format { name: "autex-dfa", version: 1 };

    /// The DFA in JSON.
    pub fn to_json(&self, alphabet: &Alphabet) -> Result<String, FormatError> {
        let accepting = State::all(self.states()).filter(|&state| self.output(state));
        Self::JSON.write(&StoredDfa {
            alphabet: alphabet.names().to_vec(),
            start: State::START.0,
            accepting: accepting.map(|state| state.0).collect(),
            transitions: rows(self),
        })
    }

    /// Reads what [`to_json`](Self::to_json) writes.
    pub fn from_json(text: &str) -> Result<(Alphabet, Self), FormatError> {
        let StoredDfa { alphabet, start, accepting, transitions } = Self::JSON.read(text)?;
        let mut outputs = vec![false; transitions.len()];
        for state in accepting {
            *outputs.get_mut(state as usize).ok_or_else(|| no_row("accepting", state))? = true;
        }
        from_rows(alphabet, start, &transitions, outputs)
    }
}

impl NamedMoore {
    /// The format of a Moore machine in JSON.
    pub const JSON: Format = Format { name: "autex-moore", version: 1 };

    /// The machine in JSON.
    pub fn to_json(&self, alphabet: &Alphabet) -> Result<String, FormatError> {
        let machine = self.machine();
        Self::JSON.write(&StoredMoore {
            alphabet: alphabet.names().to_vec(),
            classes: self.classes().to_vec(),
            start: State::START.0,
            outputs: State::all(machine.states()).map(|state| machine.output(state)).collect(),
            transitions: rows(machine),
        })
    }

    /// Reads what [`to_json`](Self::to_json) writes.
    pub fn from_json(text: &str) -> Result<(Alphabet, Self), FormatError> {
        let StoredMoore { alphabet, classes, start, outputs, transitions } =
            Self::JSON.read(text)?;
        let (alphabet, machine) = from_rows(alphabet, start, &transitions, outputs)?;
        Ok((alphabet, Self::new(machine, classes).map_err(FormatError::new)?))
    }
}

impl NamedMealy {
    /// The format of a Mealy machine in JSON.
    pub const JSON: Format = Format { name: "autex-mealy", version: 1 };

    /// The machine in JSON.
    pub fn to_json(&self, alphabet: &Alphabet) -> Result<String, FormatError> {
        let machine = self.machine();
        Self::JSON.write(&StoredMealy {
            alphabet: alphabet.names().to_vec(),
            classes: self.classes().to_vec(),
            start: State::START.0,
            outputs: State::all(machine.states()).map(|state| machine.row(state).into()).collect(),
            transitions: rows(machine.control()),
        })
    }

    /// Reads what [`to_json`](Self::to_json) writes.
    pub fn from_json(text: &str) -> Result<(Alphabet, Self), FormatError> {
        let StoredMealy { alphabet, classes, start, outputs, transitions } =
            Self::JSON.read(text)?;
        if !outputs.iter().map(Vec::len).eq(transitions.iter().map(Vec::len)) {
            return Err(FormatError::new("\"outputs\" must have the shape of \"transitions\""));
        }
        let outputs = outputs.iter().map(Vec::as_slice).collect();
        let (alphabet, by_rows) = from_rows(alphabet, start, &transitions, outputs)?;
        let states = State::all(by_rows.states());
        let targets = states.clone().flat_map(|state| by_rows.successors(state)).copied().collect();
        let outputs = states.flat_map(|state| by_rows.output(state)).copied().collect();
        let machine = Mealy::from_table(alphabet.len(), targets, outputs);
        let named = machine.and_then(|machine| Self::new(machine, classes));
        Ok((alphabet, named.map_err(FormatError::new)?))
    }
}

fn rows<O: Label>(machine: &Moore<O>) -> Vec<Vec<u32>> {
    let row = |state| machine.successors(state).iter().map(|target| target.0).collect();
    State::all(machine.states()).map(row).collect()
}

fn from_rows<O: Label>(
    symbols: Vec<String>,
    start: u32,
    rows: &[Vec<u32>],
    outputs: Vec<O>,
) -> Result<(Alphabet, Moore<O>), FormatError> {
    let alphabet = Alphabet::new(symbols).map_err(FormatError::new)?;
    if let Some(state) = rows.iter().position(|row| row.len() != alphabet.len()) {
        return Err(FormatError::new(format!(
            "\"transitions\" has {} targets for state {state}, but the alphabet has {} symbols",
            rows[state].len(),
            alphabet.len()
        )));
    }
    if start as usize >= rows.len().min(outputs.len()) {
        return Err(no_row("start", start));
    }
    let table = rows.iter().flatten().copied().map(State).collect();
    let machine = Moore::from_table(alphabet.len(), table, outputs).map_err(FormatError::new)?;
    Ok((alphabet, if start == 0 { machine } else { machine.starting_at(State(start)) }))
}

fn no_row(key: &str, state: u32) -> FormatError {
    FormatError::new(format!("{key:?} names state {state}, which the tables lack"))
}

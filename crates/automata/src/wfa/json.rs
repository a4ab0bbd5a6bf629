//! WFAs in JSON.

use std::fmt;

use nalgebra::DMatrix;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Wfa;
use crate::Alphabet;
use crate::formats::FormatError;
use crate::formats::json::Format;

#[derive(Serialize, Deserialize)]
struct Stored {
    initial: Vec<f64>,
    r#final: Vec<f64>,
    transitions: Transitions,
}

/// The rows of each symbol's matrix. Unlike a map, this keeps a symbol that is given twice.
struct Transitions(Vec<(String, Vec<Vec<f64>>)>);

impl Wfa {
    /// The format of [`to_json`](Self::to_json).
    pub const JSON: Format = Format { name: "autex-wfa", version: 1 };

    /// An object with `initial`, `final`, and in `transitions` the rows of each symbol's matrix.
    pub fn to_json(&self, alphabet: &Alphabet) -> Result<String, FormatError> {
        let rows = |matrix: &DMatrix<f64>| {
            matrix.row_iter().map(|row| row.iter().copied().collect()).collect()
        };
        let named = self.named_transitions(alphabet);
        Self::JSON.write(&Stored {
            initial: self.initial.as_slice().to_vec(),
            r#final: self.final_weights.as_slice().to_vec(),
            transitions: Transitions(named.map(|(name, a)| (name.into(), rows(a))).collect()),
        })
    }

    /// Reads what [`to_json`](Self::to_json) writes. The alphabet is in the file's order.
    pub fn from_json(text: &str) -> Result<(Alphabet, Self), FormatError> {
        let Stored { initial, r#final, transitions: Transitions(named) } = Self::JSON.read(text)?;
        let states = initial.len();
        let matrix = |(name, rows): &(String, Vec<Vec<f64>>)| {
            if rows.len() == states && rows.iter().all(|row| row.len() == states) {
                return Ok(DMatrix::from_fn(states, states, |row, column| rows[row][column]));
            }
            Err(FormatError::new(format!(
                "\"initial\" has {states} weights, so the matrix of {name:?} needs {states} rows \
                 of {states}"
            )))
        };
        let transitions = named.iter().map(matrix).collect::<Result<_, _>>()?;
        let alphabet = Alphabet::new(named.iter().map(|(name, _)| name));
        let wfa = Self::new(initial.into(), transitions, r#final.into());
        Ok((alphabet.map_err(FormatError::new)?, wfa.map_err(FormatError::new)?))
    }
}

impl Serialize for Transitions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, rows)| (name, rows)))
    }
}

impl<'de> Deserialize<'de> for Transitions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Transitions {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object with a matrix for each symbol")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

//! Scorecards in JSON.

use serde::{Deserialize, Serialize};

use super::{Scorecard, Tally, Term};
use crate::formats::FormatError;
use crate::formats::json::Format;
use crate::{Alphabet, Symbol, SymbolSet};

/// Each set takes a byte for every symbol of the alphabet, however short it is in the file.
const MOST_SETS_TIMES_SYMBOLS: usize = 1 << 26;

#[derive(Serialize, Deserialize)]
struct Stored {
    alphabet: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    classes: Option<Vec<String>>,
    base: Vec<i32>,
    terms: Vec<StoredTerm>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredTerm {
    points: Vec<i32>,
    #[serde(with = "StoredTally")]
    tally: Tally,
    /// `None` is any symbol.
    pattern: Vec<Option<Vec<String>>>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Tally", rename_all = "snake_case")]
enum StoredTally {
    Each,
    AtLeast(u32),
    AtStart,
    AtEnd,
}

impl Scorecard {
    /// The format of [`to_json`](Self::to_json).
    pub const JSON: Format = Format { name: "autex-scorecard", version: 1 };

    /// The scorecard in JSON, with every member of each set.
    pub fn to_json(&self, alphabet: &Alphabet) -> Result<String, FormatError> {
        let name = |&symbol: &Symbol| alphabet.name(symbol).to_owned();
        let names =
            |set: &SymbolSet| (!set.is_any()).then(|| set.members().iter().map(name).collect());
        let stored = |term: &Term| StoredTerm {
            points: term.points.clone(),
            tally: term.tally,
            pattern: term.pattern.iter().map(names).collect(),
        };
        Self::JSON.write(&Stored {
            alphabet: alphabet.names().to_vec(),
            classes: self.classes.clone(),
            base: self.base.clone(),
            terms: self.terms.iter().map(stored).collect(),
        })
    }

    /// Reads what [`to_json`](Self::to_json) writes.
    pub fn from_json(text: &str) -> Result<(Alphabet, Self), FormatError> {
        let stored: Stored = Self::JSON.read(text)?;
        let alphabet = Alphabet::new(stored.alphabet).map_err(FormatError::new)?;
        let symbols = alphabet.len();
        let sets: usize = stored.terms.iter().map(|term| term.pattern.len()).sum();
        if sets.saturating_mul(symbols) > MOST_SETS_TIMES_SYMBOLS {
            return Err(FormatError::new(format!(
                "{sets} sets over {symbols} symbols are over the limit of \
                 {MOST_SETS_TIMES_SYMBOLS} in all"
            )));
        }

        let mut terms = Vec::new();
        for (number, StoredTerm { points, tally, pattern }) in (1..).zip(stored.terms) {
            let set = |names: &Option<Vec<String>>| match names {
                None => Ok(SymbolSet::any(symbols)),
                Some(names) => match alphabet.word(names.iter().map(String::as_str)) {
                    Ok(members) => Ok(SymbolSet::new(symbols, members)),
                    Err(error) => Err(FormatError::new(format!("term {number}: {error}"))),
                },
            };
            let pattern = pattern.iter().map(set).collect::<Result<_, _>>()?;
            terms.push(Term { pattern, tally, points });
        }
        let card = Self::new(symbols, stored.base, terms).map_err(FormatError::new)?;
        match stored.classes {
            Some(classes) => Ok((alphabet, card.with_classes(classes).map_err(FormatError::new)?)),
            None => Ok((alphabet, card)),
        }
    }
}

//! The languages that networks are trained on, and words to train and test them with.
//!
//! ```
//! use autex_experiments::languages::Language;
//!
//! let emails = Language::Email.define("../../fixtures".as_ref())?;
//! assert!(emails.accepts(&emails.alphabet().parse("a@b.com")?));
//! let words = emails.words(100, 0)?;
//! assert!(words.iter().filter(|word| emails.accepts(word)).count() >= 50);
//! # Ok::<(), anyhow::Error>(())
//! ```

mod nesting;
mod samples;
mod tomita;

use std::fmt::{self, Display};
use std::path::Path;

use anyhow::{Result, bail};
use autex::{Automaton, Machine};
use autex_automata::{Alphabet, Dfa, Symbol, Wfa};
use serde::Serialize;

pub use self::nesting::Nesting;

const EMAIL: &str = r"[a-z][a-z0-9]*@[a-z0-9]+\.(com|net|co\.[a-z][a-z])";
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyz";

/// A set of words, or a weight for each word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Language {
    /// One of Tomita's, 1 to 7.
    Tomita(u8),
    /// That of a random minimal DFA.
    RandomDfa { symbols: usize, states: usize, seed: u64 },
    /// Balanced parentheses among `a-z`.
    Parentheses,
    /// Simple email addresses.
    Email,
    /// aⁿbⁿ.
    AnBn,
    /// Nestings of `{}()[]` among `abc`.
    Dyck,
    /// The weights of a random WFA.
    RandomWfa { symbols: usize, states: usize, seed: u64 },
    /// 1 − 2^(−depth) for balanced parentheses among digits, and 0 for other words.
    WeightedParentheses,
    /// That of the DFA or WFA in this file of `fixtures/networks`.
    Stored(String),
}

/// A language's alphabet, and the means to tell its words.
#[derive(Clone, Debug)]
pub struct Definition {
    language: Language,
    alphabet: Alphabet,
    rule: Rule,
}

#[derive(Clone, Debug)]
enum Rule {
    Regular(Dfa),
    Nested(Nesting),
    Weighted(Wfa),
}

impl Language {
    /// Builds the language, or reads it from the folder `fixtures`.
    pub fn define(&self, fixtures: &Path) -> Result<Definition> {
        let nested = |symbols: &str, pairs| -> Result<_> {
            let alphabet: Alphabet = symbols.parse()?;
            let nesting = Nesting::of_first_pairs(alphabet.len(), pairs)?;
            Ok((alphabet, Rule::Nested(nesting)))
        };
        let (alphabet, rule) = match *self {
            Self::Tomita(number) => ("01".parse()?, Rule::Regular(tomita::dfa(number)?)),
            Self::RandomDfa { symbols, states, seed } => {
                (Alphabet::numbered(symbols)?, Rule::Regular(Dfa::random(states, symbols, seed)?))
            }
            Self::RandomWfa { symbols, states, seed } => {
                (Alphabet::numbered(symbols)?, Rule::Weighted(Wfa::random(states, symbols, seed)?))
            }
            Self::Parentheses => nested(&format!("(){LETTERS}"), 1)?,
            Self::Dyck => nested("{}()[]abc", 3)?,
            Self::WeightedParentheses => nested("()0123456789", 1)?,
            Self::AnBn => ("ab".parse()?, Rule::Nested(Nesting::single_nest()?)),
            Self::Email => {
                rule_of(&Automaton::from_regex(EMAIL, &format!("{LETTERS}0123456789@.").parse()?)?)?
            }
            Self::Stored(ref file) => {
                rule_of(&Automaton::load(fixtures.join("networks").join(file))?)?
            }
        };
        Ok(Definition { language: self.clone(), alphabet, rule })
    }

    /// Whether its networks are language models, trained on its words alone.
    pub(crate) fn is_learned_from_positives(&self) -> bool {
        matches!(self, Self::AnBn | Self::Dyck)
    }
}

fn rule_of(automaton: &Automaton) -> Result<(Alphabet, Rule)> {
    let rule = match automaton.machine() {
        Machine::Dfa(dfa) => Rule::Regular(dfa.minimise()),
        Machine::Wfa(wfa) => Rule::Weighted(wfa.clone()),
        _ => bail!("a language is a DFA or a WFA, not a {}", automaton.noun()),
    };
    Ok((automaton.alphabet().clone(), rule))
}

impl Display for Language {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tomita(number) => write!(out, "tomita{number}"),
            Self::RandomDfa { symbols, states, seed } => {
                write!(out, "dfa{symbols}x{states}-{seed}")
            }
            Self::RandomWfa { symbols, states, seed } => {
                write!(out, "wfa{symbols}x{states}-{seed}")
            }
            Self::Parentheses => out.write_str("bp"),
            Self::Email => out.write_str("email"),
            Self::AnBn => out.write_str("anbn"),
            Self::Dyck => out.write_str("dyck3"),
            Self::WeightedParentheses => out.write_str("wparen"),
            Self::Stored(file) => out.write_str(file),
        }
    }
}

impl Definition {
    /// The symbols, in the order of a network's inputs.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The minimal DFA of a regular language.
    pub fn dfa(&self) -> Option<&Dfa> {
        if let Rule::Regular(dfa) = &self.rule { Some(dfa) } else { None }
    }

    /// The brackets of a language that nests.
    pub fn nesting(&self) -> Option<&Nesting> {
        if let Rule::Nested(nesting) = &self.rule { Some(nesting) } else { None }
    }

    /// Whether its words have weights, so that its networks are regressors.
    pub fn is_weighted(&self) -> bool {
        matches!(self.rule, Rule::Weighted(_)) || self.language == Language::WeightedParentheses
    }

    /// The weight of `word`; 1 or 0 unless the language [is weighted](Self::is_weighted).
    pub fn weight(&self, word: &[Symbol]) -> f64 {
        match &self.rule {
            Rule::Regular(dfa) => f64::from(dfa.accepts(word)),
            Rule::Weighted(wfa) => wfa.weight(word),
            Rule::Nested(nesting) if self.is_weighted() && nesting.accepts(word) => {
                1.0 - (-(nesting.depth(word) as f64)).exp2()
            }
            Rule::Nested(nesting) => f64::from(nesting.accepts(word)),
        }
    }

    /// Whether `word` is in the language, or has a weight.
    pub fn accepts(&self, word: &[Symbol]) -> bool {
        self.weight(word) != 0.0
    }
}

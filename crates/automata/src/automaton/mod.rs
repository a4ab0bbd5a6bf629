//! An automaton of any kind, together with its alphabet.

mod classes;
mod compare;
mod kinds;
#[cfg(feature = "regex")]
mod regex;
mod storage;

use std::fmt::{self, Display};

use serde::Serialize;

use crate::counter::CounterAutomaton;
use crate::{Alphabet, ModelError, NamedMoore, Probability, Symbol};

pub use classes::OverClasses;
pub use compare::Difference;
pub use kinds::Machine;
pub use storage::FileFormat;

/// Automata that do not fit their alphabet, each other, or what was asked of them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct AutomatonError(String);

impl AutomatonError {
    fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// What an automaton gives for a word. It is displayed as `autex run` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Output {
    /// Whether the word is accepted.
    Verdict(bool),
    /// The name of the word's class.
    Class(String),
    /// The word's weight.
    Weight(f64),
    /// The word's probability.
    Probability(Probability),
}

impl Output {
    /// What `class` means for `automaton`: a verdict, or the class of that number.
    pub fn of_counter(automaton: &CounterAutomaton, class: crate::Class) -> Self {
        if automaton.is_classifier() {
            Self::Class(class.to_string())
        } else {
            Self::Verdict(class == 1)
        }
    }
}

impl Display for Output {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Verdict(accepted) => out.write_str(if *accepted { "1" } else { "0" }),
            Self::Class(name) => out.write_str(name),
            Self::Weight(weight) => write!(out, "{weight:?}"),
            Self::Probability(probability) => probability.fmt(out),
        }
    }
}

/// A [`Machine`] and the names of its symbols.
///
/// ```
/// use autex_automata::{Automaton, Output};
///
/// let ones = Automaton::parse("digraph { __start0 -> s; s -> s [label=1]; s [peripheries=2] }")?;
/// assert_eq!(ones.run(&ones.alphabet().parse("111")?)?, Output::Verdict(true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Automaton {
    alphabet: Alphabet,
    machine: Machine,
}

impl Automaton {
    /// `machine`, which reads the symbols of `alphabet`.
    pub fn new(alphabet: Alphabet, machine: Machine) -> Result<Self, AutomatonError> {
        let symbols = machine.behaviour().symbols();
        if symbols != alphabet.len() {
            return Err(AutomatonError(format!(
                "the automaton reads {symbols} symbols, but the alphabet names {}",
                alphabet.len()
            )));
        }
        Ok(Self { alphabet, machine })
    }

    /// The symbols that it reads.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The automaton proper.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// The short name of its kind, such as `dfa`.
    pub fn kind(&self) -> &'static str {
        self.machine.kind()
    }

    /// The name of its kind in a sentence.
    pub fn noun(&self) -> &'static str {
        self.machine.behaviour().kind().noun
    }

    /// What [`states`](Self::states) counts: a `state`, or a scorecard's `term`.
    pub fn unit(&self) -> &'static str {
        self.machine.behaviour().kind().unit
    }

    /// The number of states, or of a scorecard's terms.
    pub fn states(&self) -> usize {
        self.machine.behaviour().size()
    }

    /// The output for `word`.
    pub fn run(&self, word: &[Symbol]) -> Result<Output, ModelError> {
        ModelError::check_symbols(word, self.alphabet.len())?;
        Ok(self.machine.behaviour().output_for(word))
    }

    /// Named facts for a person to read, beyond its kind, states and alphabet.
    pub fn describe(&self) -> Vec<(&'static str, String)> {
        self.machine.behaviour().facts(&self.alphabet)
    }

    /// The lines that show it in full, if it has no states to draw, as a scorecard has none.
    pub fn listing(&self) -> Option<String> {
        self.machine.behaviour().listing(&self.alphabet)
    }

    /// The Moore machine that gives the same outputs, if its kind always has one. A DFA has the
    /// classes 0 and 1. A Mealy machine gives its last output, and the empty class for the empty word.
    pub fn to_moore(&self) -> Option<NamedMoore> {
        self.machine.behaviour().as_moore()
    }
}

//! An automaton of any kind, together with its alphabet.

mod classes;
mod compare;
#[cfg(feature = "regex")]
mod regex;
mod storage;

use std::fmt::{self, Display};

use serde::Serialize;

#[cfg(feature = "weighted")]
use crate::Wfa;
use crate::counter::CounterAutomaton;
use crate::repetition::quoted;
use crate::scorecard::Scorecard;
use crate::spa::{Procedure, Spa};
use crate::{Alphabet, Dfa, ModelError, NamedMealy, NamedMoore, Pdfa, Probability, State, Symbol};

pub use classes::OverClasses;
pub use compare::Difference;
pub use storage::FileFormat;

/// Automata that do not fit their alphabet, each other, or what was asked of them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct AutomatonError(String);

/// The kinds of automaton. Later releases may add more.
// Within the workspace, a match lists every kind before its wildcard, under Clippy's
// `wildcard_enum_match_arm`. A new kind then has to be decided on at each.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Machine {
    /// Accepts or rejects a word.
    Dfa(Dfa),
    /// Puts a word in a class.
    Moore(NamedMoore),
    /// Gives an output for each symbol. That of a word is its last symbol's.
    Mealy(NamedMealy),
    /// Gives a word a number.
    #[cfg(feature = "weighted")]
    Wfa(Wfa),
    /// Gives a word its probability.
    Pdfa(Pdfa),
    /// Accepts or rejects a word that nests.
    Spa(Spa),
    /// Accepts or rejects a word, or puts it in a class, by counting.
    Counter(CounterAutomaton),
    /// Accepts or rejects a word, or puts it in a class, by adding up points.
    Scorecard(Scorecard),
}

impl Machine {
    /// The short name of its kind, such as `dfa`.
    pub fn kind(&self) -> &'static str {
        match self {
            Machine::Dfa(_) => "dfa",
            Machine::Moore(_) => "moore",
            Machine::Mealy(_) => "mealy",
            #[cfg(feature = "weighted")]
            Machine::Wfa(_) => "wfa",
            Machine::Pdfa(_) => "pdfa",
            Machine::Spa(_) => "spa",
            Machine::Counter(_) => "counter",
            Machine::Scorecard(_) => "scorecard",
        }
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
        let symbols = match &machine {
            Machine::Dfa(dfa) => dfa.symbols(),
            Machine::Moore(moore) => moore.machine().symbols(),
            Machine::Mealy(mealy) => mealy.machine().symbols(),
            #[cfg(feature = "weighted")]
            Machine::Wfa(wfa) => wfa.symbols(),
            Machine::Pdfa(pdfa) => pdfa.symbols(),
            Machine::Spa(spa) => spa.signature().symbols(),
            Machine::Counter(counter) => counter.symbols(),
            Machine::Scorecard(card) => card.symbols(),
        };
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
        match &self.machine {
            Machine::Dfa(_) => "DFA",
            Machine::Moore(_) => "Moore machine",
            Machine::Mealy(_) => "Mealy machine",
            #[cfg(feature = "weighted")]
            Machine::Wfa(_) => "WFA",
            Machine::Pdfa(_) => "probabilistic automaton",
            Machine::Spa(_) => "SPA",
            Machine::Counter(_) => "counter automaton",
            Machine::Scorecard(_) => "scorecard",
        }
    }

    /// What [`states`](Self::states) counts: a `state`, or a scorecard's `term`.
    pub fn unit(&self) -> &'static str {
        if matches!(self.machine, Machine::Scorecard(_)) { "term" } else { "state" }
    }

    /// The number of states, or of a scorecard's terms.
    pub fn states(&self) -> usize {
        match &self.machine {
            Machine::Dfa(dfa) => dfa.states(),
            Machine::Moore(moore) => moore.machine().states(),
            Machine::Mealy(mealy) => mealy.machine().states(),
            #[cfg(feature = "weighted")]
            Machine::Wfa(wfa) => wfa.states(),
            Machine::Pdfa(pdfa) => pdfa.states(),
            Machine::Spa(spa) => spa.states(),
            Machine::Counter(counter) => counter.states(),
            Machine::Scorecard(card) => card.terms().len(),
        }
    }

    /// The output for `word`.
    pub fn run(&self, word: &[Symbol]) -> Result<Output, ModelError> {
        ModelError::check_symbols(word, self.alphabet.len())?;
        Ok(match &self.machine {
            Machine::Dfa(dfa) => Output::Verdict(dfa.accepts(word)),
            Machine::Moore(moore) => Output::Class(moore.run(word).to_owned()),
            Machine::Mealy(mealy) => Output::Class(mealy.run(word).to_owned()),
            #[cfg(feature = "weighted")]
            Machine::Wfa(wfa) => Output::Weight(wfa.weight(word)),
            Machine::Pdfa(pdfa) => Output::Probability(pdfa.probability(word)),
            Machine::Spa(spa) => Output::Verdict(spa.accepts(word)),
            Machine::Counter(counter) => Output::of_counter(counter, counter.run(word)),
            Machine::Scorecard(card) => card.output(card.run(word)),
        })
    }

    /// Named facts for a person to read, beyond its kind, states and alphabet.
    pub fn describe(&self) -> Vec<(&'static str, String)> {
        match &self.machine {
            Machine::Dfa(dfa) => {
                let accepting = State::all(dfa.states()).filter(|&state| dfa.output(state)).count();
                let shortest = dfa.difference(&Dfa::constant(dfa.symbols(), false)).ok().flatten();
                let shortest = shortest.map(|word| quoted(&self.alphabet.format(&word)));
                vec![
                    ("accepting states", accepting.to_string()),
                    ("minimal states", dfa.minimise().states().to_string()),
                    ("shortest word", shortest.unwrap_or_else(|| "none is accepted".into())),
                ]
            }
            Machine::Mealy(mealy) => vec![
                ("outputs", mealy.classes().join(", ")),
                ("minimal states", mealy.machine().minimise().states().to_string()),
            ],
            Machine::Moore(moore) => vec![
                ("classes", moore.classes().join(", ")),
                ("minimal states", moore.machine().minimise().states().to_string()),
            ],
            #[cfg(feature = "weighted")]
            Machine::Wfa(wfa) => vec![
                ("minimal states", wfa.minimise().states().to_string()),
                ("empty word", Output::Weight(wfa.weight(&[])).to_string()),
            ],
            Machine::Pdfa(pdfa) => {
                let facts = [("empty word", pdfa.probability(&[]).to_string())].into_iter();
                #[cfg(feature = "weighted")]
                let facts = facts.chain(pdfa.describe_reach().map(|text| ("reached by", text)));
                facts.collect()
            }
            Machine::Counter(counter) => vec![("counters", counter.text(&self.alphabet))],
            Machine::Scorecard(card) => {
                vec![("scorecard", card.text(&self.alphabet).trim_end().to_owned())]
            }
            Machine::Spa(spa) => {
                let pairs =
                    spa.signature().pairs().map(|pair| self.alphabet.format(&<[_; 2]>::from(pair)));
                let shortest = match spa.sequences().map(|found| found.witness(Procedure::START)) {
                    Ok(Some(word)) => quoted(&self.alphabet.format(&word)),
                    Ok(None) => "none is accepted".into(),
                    Err(error) => error.to_string(),
                };
                vec![
                    ("procedures", spa.signature().procedures().len().to_string()),
                    ("brackets", pairs.collect::<Vec<_>>().join("  ")),
                    ("shortest word", shortest),
                    ("grammar", spa.grammar(&self.alphabet).trim_end().to_owned()),
                ]
            }
        }
    }
}

//! Whether two automata give the same output for every word.

use serde::Serialize;

use super::{Automaton, AutomatonError, Machine, Output};
#[cfg(feature = "weighted")]
use crate::Wfa;
use crate::counter::{Comparison, CounterAutomaton};
#[cfg(feature = "weighted")]
use crate::nalgebra::DMatrix;
use crate::spa::Spa;
use crate::{Alphabet, Class, Mealy, Moore, NamedMoore, Pdfa, State, Symbol, Word};

/// Weights that agree to this share are equal but for rounding.
const WEIGHT_TOLERANCE: f64 = 1e-9;

/// The number of the class without a name, which a classifier gives for a symbol that it lacks.
const UNDEFINED: Class = Class::MAX;

/// A shortest word that tells two automata apart.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The word, written over the symbols of both.
    pub word: String,
    /// What the first automaton gives for it.
    pub left: Output,
    /// What the second gives.
    pub right: Output,
}

impl Automaton {
    /// A shortest word on which the two differ, or `None` if they are equivalent.
    ///
    /// # Errors
    /// As [`compare`](Self::compare), and where that cannot decide.
    pub fn difference(&self, other: &Self) -> Result<Option<Difference>, AutomatonError> {
        match self.compare(other)? {
            Comparison::Equal => Ok(None),
            Comparison::Different(difference) => Ok(Some(difference)),
            Comparison::Undecided { up_to_length: length } => Err(AutomatonError::new(format!(
                "the two agree on all words of up to {length} symbols, and longer ones were not \
                 tried; `compare` gives that as a result"
            ))),
        }
    }

    /// Whether the two give the same output for every word. With a counter automaton, the answer
    /// may be undecided.
    ///
    /// Symbols and classes are matched by name. A symbol that only one automaton has makes the
    /// other reject, give the empty class, or weigh 0. A DFA is a Moore machine with the classes 0
    /// and 1. Beside a Mealy machine, the empty word does not count. Weights are equal if they agree to nine digits.
    ///
    /// # Errors
    /// If the two kinds cannot be compared, as a weight and a verdict cannot.
    pub fn compare(&self, other: &Self) -> Result<Comparison<Difference>, AutomatonError> {
        let only_other =
            other.alphabet.names().iter().filter(|a| self.alphabet.symbol(a).is_none());
        let both = Alphabet::new(self.alphabet.names().iter().chain(only_other))
            .map_err(AutomatonError::new)?;
        let word = match (&self.machine, &other.machine) {
            #[cfg(feature = "weighted")]
            (Machine::Wfa(left), Machine::Wfa(right)) => {
                let (left, right) = (self.wfa_over(left, &both)?, other.wfa_over(right, &both)?);
                left.difference(&right, WEIGHT_TOLERANCE).map_err(AutomatonError::new)?
            }
            (Machine::Pdfa(left), Machine::Pdfa(right)) => {
                let left = self.pdfa_over(left, &both);
                left.difference(&other.pdfa_over(right, &both), WEIGHT_TOLERANCE)
                    .map_err(AutomatonError::new)?
            }
            #[cfg(feature = "weighted")]
            (Machine::Pdfa(pdfa), Machine::Wfa(_)) => return self.weighted(pdfa)?.compare(other),
            #[cfg(feature = "weighted")]
            (Machine::Wfa(_), Machine::Pdfa(pdfa)) => return self.compare(&other.weighted(pdfa)?),
            (Machine::Spa(_), Machine::Spa(_) | Machine::Dfa(_))
            | (Machine::Dfa(_), Machine::Spa(_)) => self
                .spa_over(&both)?
                .difference(&other.spa_over(&both)?)
                .map_err(AutomatonError::new)?,
            _ if self == other => None,
            (Machine::Counter(_), _) | (_, Machine::Counter(_)) => {
                match self.compare_counting(other, &both)? {
                    Comparison::Equal => None,
                    Comparison::Undecided { up_to_length } => {
                        return Ok(Comparison::Undecided { up_to_length });
                    }
                    Comparison::Different(word) => Some(word),
                }
            }
            _ => self.finite_difference(other, &both)?,
        };
        Ok(word.map_or(Comparison::Equal, |word| {
            Comparison::Different(Difference {
                word: both.format(&word),
                left: self.run_over(&both, &word),
                right: other.run_over(&both, &word),
            })
        }))
    }

    fn compare_counting(
        &self,
        other: &Self,
        both: &Alphabet,
    ) -> Result<Comparison, AutomatonError> {
        match (&self.machine, &other.machine) {
            (Machine::Spa(_), _) => other.compare_counting(self, both),
            (_, Machine::Spa(_)) => self
                .counter_over(both)?
                .compare_with_spa(&other.spa_over(both)?)
                .map_err(AutomatonError::new),
            _ => self
                .counter_over(both)?
                .compare(&other.counter_over(both)?)
                .map_err(AutomatonError::new),
        }
    }

    /// A counter automaton, a DFA or a Moore machine as a counter automaton over `alphabet`, whose
    /// symbols it matches by name. A class that is not named by a number gets one of the highest.
    pub fn counter_over(&self, alphabet: &Alphabet) -> Result<CounterAutomaton, AutomatonError> {
        if let Machine::Counter(counter) = &self.machine {
            let meanings = Vec::from_iter(alphabet.names().iter().map(|a| self.alphabet.symbol(a)));
            let otherwise = if counter.is_classifier() { UNDEFINED } else { 0 };
            return counter.relabelled(&meanings, otherwise).map_err(AutomatonError::new);
        }
        let finite = self.finite_over(alphabet).filter(|_| !self.is_mealy());
        let finite = finite.ok_or_else(|| {
            AutomatonError::new(format!(
                "cannot compare a {} with a counter automaton",
                self.noun()
            ))
        })?;
        let number = |class: Class| match finite.classes()[class as usize].as_str() {
            "" => UNDEFINED,
            name => (name.parse().ok().filter(|number: &Class| number.to_string() == name))
                .unwrap_or(UNDEFINED - 1 - class),
        };
        CounterAutomaton::from_moore(&finite.machine().map(number)).map_err(AutomatonError::new)
    }

    fn finite_difference(
        &self,
        other: &Self,
        both: &Alphabet,
    ) -> Result<Option<Word>, AutomatonError> {
        let (Some(left), Some(right)) = (self.finite_over(both), other.finite_over(both)) else {
            let (left, right) = (self.noun(), other.noun());
            return Err(AutomatonError::new(format!(
                "cannot compare these kinds: {left} and {right}"
            )));
        };
        if self.is_mealy() || other.is_mealy() {
            let [left, right] = [&left, &right].map(|moore| Mealy::from_moore(&names(moore)));
            return left.difference(&right).map_err(AutomatonError::new);
        }
        names(&left).difference(&names(&right)).map_err(AutomatonError::new)
    }

    fn is_mealy(&self) -> bool {
        matches!(self.machine, Machine::Mealy(_))
    }

    /// As [`to_moore`](Self::to_moore), but over `alphabet`, whose symbols it matches by name.
    pub fn finite_over(&self, alphabet: &Alphabet) -> Option<NamedMoore> {
        let moore = self.to_moore()?;
        let machine = moore.machine();
        let mut classes = moore.classes().to_vec();
        let columns: Vec<_> = alphabet.names().iter().map(|a| self.alphabet.symbol(a)).collect();
        let undefined = self.undefined().to_string();
        let class_of = |state: &Option<State>| match state {
            Some(state) => machine.output(*state),
            None => classes.iter().position(|name| *name == undefined).unwrap_or_else(|| {
                classes.push(undefined.clone());
                classes.len() - 1
            }) as Class,
        };
        let next = |state: &Option<State>, symbol: Symbol| {
            Some(machine.next((*state)?, columns[symbol.index()]?))
        };
        let aligned = Moore::explore(alphabet.len(), Some(State::START), next, class_of);
        NamedMoore::new(aligned, classes).ok()
    }

    /// An SPA or a DFA as an SPA over `alphabet`, whose symbols it matches by name.
    pub fn spa_over(&self, alphabet: &Alphabet) -> Result<Spa, AutomatonError> {
        match &self.machine {
            Machine::Spa(spa) => spa.renamed(&self.alphabet, alphabet).map_err(AutomatonError::new),
            Machine::Dfa(dfa) => {
                Spa::from(dfa).renamed(&self.alphabet, alphabet).map_err(AutomatonError::new)
            }
            _ => Err(AutomatonError::new(format!("a {} has no grammar", self.noun()))),
        }
    }

    /// Its own `wfa` as one over `alphabet`, whose symbols it matches by name.
    #[cfg(feature = "weighted")]
    fn wfa_over(&self, wfa: &Wfa, alphabet: &Alphabet) -> Result<Wfa, AutomatonError> {
        let matrix = |name: &String| match self.alphabet.symbol(name) {
            Some(symbol) => wfa.transitions()[symbol.index()].clone(),
            None => DMatrix::zeros(wfa.states(), wfa.states()),
        };
        let transitions = alphabet.names().iter().map(matrix).collect();
        Wfa::new(wfa.initial().clone(), transitions, wfa.final_weights().clone())
            .map_err(AutomatonError::new)
    }

    /// Its own `pdfa` as one over `alphabet`, which has all of its symbols.
    fn pdfa_over(&self, pdfa: &Pdfa, alphabet: &Alphabet) -> Pdfa {
        pdfa.relabelled(&Vec::from_iter(alphabet.names().iter().map(|a| self.alphabet.symbol(a))))
    }

    /// Its own `pdfa` as a weighted automaton.
    #[cfg(feature = "weighted")]
    fn weighted(&self, pdfa: &Pdfa) -> Result<Self, AutomatonError> {
        Self::new(self.alphabet.clone(), Machine::Wfa(pdfa.to_wfa().map_err(AutomatonError::new)?))
    }

    /// The output for a word over `alphabet`, whose symbols it matches by name.
    pub fn run_over(&self, alphabet: &Alphabet, word: &[Symbol]) -> Output {
        let own = self.alphabet.word(word.iter().map(|&symbol| alphabet.name(symbol)));
        own.ok().and_then(|word| self.run(&word).ok()).unwrap_or_else(|| self.undefined())
    }

    /// The output for a word with a symbol that the alphabet lacks.
    fn undefined(&self) -> Output {
        self.machine.behaviour().undefined()
    }
}

/// The machine that outputs the names themselves.
fn names(moore: &NamedMoore) -> Moore<&str> {
    moore.machine().map(|class| moore.classes()[class as usize].as_str())
}

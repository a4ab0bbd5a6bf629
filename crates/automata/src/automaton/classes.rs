//! The symbols that an automaton treats alike, and the same automaton over other symbols.

use rustc_hash::FxHashMap;

use super::{Automaton, AutomatonError, Machine};
use crate::counter::Signs;
use crate::scorecard::{Scorecard, Term};
use crate::spa::Role;
use crate::{
    Alphabet, Label, Mealy, Moore, NamedMealy, NamedMoore, State, Symbol, SymbolSet, TableError,
};

/// A reader can keep so many symbols apart. More are shown by their classes, if those are fewer.
const MOST_SHOWN: usize = 64;

/// An automaton as it is shown to people: over a few classes of its many symbols.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OverClasses {
    /// It has the same states, and a symbol for each class.
    pub automaton: Automaton,
    /// The name of each class that is more than one symbol, and what it stands for.
    pub legend: Vec<[String; 2]>,
}

impl Automaton {
    /// The classes of symbols that have the same transitions or earn the same points, in the order of
    /// their first members.
    ///
    /// ```
    /// use autex_automata::{Automaton, Dfa, Machine, Symbol};
    ///
    /// let ends_in_b = Dfa::explore(3, false, |_, symbol| symbol.0 == 1, |&is_b| is_b);
    /// let automaton = Automaton::new("abc".parse()?, Machine::Dfa(ends_in_b))?;
    /// assert_eq!(automaton.symbol_classes(), [vec![Symbol(0), Symbol(2)], vec![Symbol(1)]]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn symbol_classes(&self) -> Vec<Vec<Symbol>> {
        let mut numbers = FxHashMap::default();
        let mut classes: Vec<Vec<Symbol>> = Vec::new();
        for symbol in Symbol::all(self.alphabet.len()) {
            let number = *numbers.entry(self.column(symbol)).or_insert(classes.len());
            classes.resize_with(classes.len().max(number + 1), Vec::new);
            classes[number].push(symbol);
        }
        classes
    }

    /// All that the automaton does on `symbol`, as numbers.
    fn column(&self, symbol: Symbol) -> Vec<u64> {
        let alone = || vec![u64::MAX, symbol.0.into()];
        let states = State::all(self.states());
        match &self.machine {
            Machine::Dfa(dfa) => targets(dfa, symbol).collect(),
            Machine::Moore(moore) => targets(moore.machine(), symbol).collect(),
            Machine::Mealy(mealy) => {
                let outputs = states.map(|state| mealy.machine().step(state, symbol).1.into());
                targets(mealy.machine().control(), symbol).chain(outputs).collect()
            }
            #[cfg(feature = "weighted")]
            Machine::Wfa(wfa) => {
                wfa.transitions()[symbol.index()].iter().map(|weight| weight.to_bits()).collect()
            }
            // A class would have the sum of its members' probabilities, and so say less.
            Machine::Pdfa(_) => alone(),
            Machine::Spa(spa) if spa.signature().role(symbol) != Role::Internal => alone(),
            Machine::Spa(spa) => {
                let procedures = spa.signature().procedures();
                procedures.flat_map(|procedure| targets(spa.procedure(procedure), symbol)).collect()
            }
            Machine::Counter(counter) => {
                let mut column = Vec::new();
                for state in states {
                    for signs in Signs::all(counter.counters()) {
                        let transition = counter.transition(state, symbol, signs);
                        column.push(transition.target.0.into());
                        column.extend(transition.add.map(|step| step as u64));
                    }
                }
                column
            }
            Machine::Scorecard(card) => {
                let sets = card.terms().iter().flat_map(|term| &term.pattern);
                sets.map(|set| set.contains(symbol).into()).collect()
            }
        }
    }

    /// The automaton over `alphabet` that reads each symbol as this one reads its entry in `meanings`.
    /// The states keep their numbers.
    ///
    /// # Errors
    /// If a symbol lacks a meaning, or a bracket is not the meaning of just one. Probabilities
    /// cannot be shared out, so a probabilistic automaton is refused.
    pub fn relabelled(
        &self,
        alphabet: Alphabet,
        meanings: &[Symbol],
    ) -> Result<Self, AutomatonError> {
        let fault = |cause: &dyn ToString| AutomatonError(cause.to_string());
        crate::ModelError::check_symbols(meanings, self.alphabet.len())
            .map_err(|error| fault(&error))?;
        let states = || State::all(self.states());
        let machine = match &self.machine {
            Machine::Dfa(dfa) => relabelled(dfa, meanings).map(Machine::Dfa),
            Machine::Moore(moore) => relabelled(moore.machine(), meanings)
                .and_then(|machine| NamedMoore::new(machine, moore.classes().to_vec()))
                .map(Machine::Moore),
            Machine::Mealy(mealy) => {
                let row = |state| meanings.iter().map(move |&old| mealy.machine().step(state, old));
                let (targets, outputs) = states().flat_map(row).unzip();
                Mealy::from_table(meanings.len(), targets, outputs)
                    .and_then(|machine| NamedMealy::new(machine, mealy.classes().to_vec()))
                    .map(Machine::Mealy)
            }
            #[cfg(feature = "weighted")]
            Machine::Wfa(wfa) => {
                let matrices = meanings.iter().map(|old| wfa.transitions()[old.index()].clone());
                let initial = wfa.initial().clone();
                let wfa = crate::Wfa::new(initial, matrices.collect(), wfa.final_weights().clone());
                Ok(Machine::Wfa(wfa.map_err(|error| fault(&error))?))
            }
            Machine::Pdfa(_) => return Err(fault(&"probabilities belong to their own symbols")),
            Machine::Spa(spa) => {
                Ok(Machine::Spa(spa.relabelled(meanings).map_err(|error| fault(&error))?))
            }
            Machine::Counter(counter) => {
                let meanings = Vec::from_iter(meanings.iter().copied().map(Some));
                counter.relabelled(&meanings, 0).map(Machine::Counter)
            }
            Machine::Scorecard(card) => relabelled_card(card, meanings).map(Machine::Scorecard),
        };
        Self::new(alphabet, machine.map_err(|error| fault(&error))?)
    }

    /// The automaton over `classes`, if its alphabet is too large to show and they are few. Each class
    /// is named by a range, or by its first members. A scorecard names its sets itself.
    pub fn over_classes(&self, classes: &[Vec<Symbol>]) -> Option<OverClasses> {
        const ROOM_IN_THE_LEGEND: usize = 72;
        let symbols = self.alphabet.len();
        let is_scorecard = matches!(self.machine, Machine::Scorecard(_));
        if symbols <= MOST_SHOWN || classes.len() > MOST_SHOWN.min(symbols / 2) || is_scorecard {
            return None;
        }
        let sets = classes.iter().map(|members| SymbolSet::new(symbols, members.iter().copied()));
        let sets = Vec::from_iter(sets);
        let names = Vec::from_iter(sets.iter().map(|set| set.label(&self.alphabet)));
        let line = |(name, set): (&String, &SymbolSet)| {
            let count = set.members().len();
            let members = set.name(&self.alphabet, ROOM_IN_THE_LEGEND);
            (count > 1).then(|| [name.clone(), format!("{count} symbols: {members}")])
        };
        let legend = names.iter().zip(&sets).filter_map(line).collect();
        let firsts: Option<Vec<Symbol>> =
            classes.iter().map(|class| class.first().copied()).collect();
        let automaton = self.relabelled(Alphabet::new(names).ok()?, &firsts?).ok()?;
        Some(OverClasses { automaton, legend })
    }
}

fn targets<O: Label>(machine: &Moore<O>, symbol: Symbol) -> impl Iterator<Item = u64> {
    State::all(machine.states()).map(move |state| machine.next(state, symbol).0.into())
}

fn relabelled<O: Label>(machine: &Moore<O>, meanings: &[Symbol]) -> Result<Moore<O>, TableError> {
    let states = State::all(machine.states());
    let row = |state| meanings.iter().map(move |&old| machine.next(state, old));
    let outputs = states.clone().map(|state| machine.output(state));
    Moore::from_table(meanings.len(), states.flat_map(row).collect(), outputs.collect())
}

fn relabelled_card(card: &Scorecard, meanings: &[Symbol]) -> Result<Scorecard, TableError> {
    let symbols = meanings.len();
    let set = |old: &SymbolSet| {
        SymbolSet::new(
            symbols,
            Symbol::all(symbols).filter(|new| old.contains(meanings[new.index()])),
        )
    };
    let term = |old: &Term| Term { pattern: old.pattern.iter().map(set).collect(), ..old.clone() };
    let new =
        Scorecard::new(symbols, card.base().to_vec(), card.terms().iter().map(term).collect())?;
    match card.classes() {
        Some(classes) => new.with_classes(classes.to_vec()),
        None => Ok(new),
    }
}

//! The symbols that an automaton treats alike, and the same automaton over other symbols.

use rustc_hash::FxHashMap;

use super::{Automaton, AutomatonError};
use crate::{Alphabet, ModelError, Symbol, SymbolSet};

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
        let machine = self.machine.behaviour();
        let mut numbers = FxHashMap::default();
        let mut classes: Vec<Vec<Symbol>> = Vec::new();
        for symbol in Symbol::all(self.alphabet.len()) {
            let number = *numbers.entry(machine.column(symbol)).or_insert(classes.len());
            classes.resize_with(classes.len().max(number + 1), Vec::new);
            classes[number].push(symbol);
        }
        classes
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
        ModelError::check_symbols(meanings, self.alphabet.len()).map_err(AutomatonError::new)?;
        Self::new(alphabet, self.machine.behaviour().with_meanings(meanings)?)
    }

    /// The automaton over `classes`, if its alphabet is too large to show and they are few. Each class
    /// is named by a range, or by its first members. A scorecard names its sets itself.
    pub fn over_classes(&self, classes: &[Vec<Symbol>]) -> Option<OverClasses> {
        const ROOM_IN_THE_LEGEND: usize = 72;
        let symbols = self.alphabet.len();
        if symbols <= MOST_SHOWN
            || classes.len() > MOST_SHOWN.min(symbols / 2)
            || self.listing().is_some()
        {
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

//! Scorecards.

use super::{Behaviour, Kind, Machine, savable, wrap};
use crate::automaton::{AutomatonError, FileFormat, Output};
use crate::code::Program;
use crate::code::machines::{self, Answer};
use crate::formats::FormatError;
#[cfg(feature = "picture")]
use crate::picture::diagram::{Diagram, Panel};
use crate::scorecard::{Scorecard, Term};
use crate::{Alphabet, Class, NamedMoore, Symbol, SymbolSet};

pub(super) const KIND: Kind = Kind {
    name: "scorecard",
    noun: "scorecard",
    unit: "term",
    formats: &[],
    json: Scorecard::JSON.name,
    from_json: |text| wrap(Scorecard::from_json(text), Machine::Scorecard),
    from_dot: None,
};

savable!(Scorecard, Machine::Scorecard);

impl Behaviour for Scorecard {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn symbols(&self) -> usize {
        self.symbols()
    }

    fn size(&self) -> usize {
        self.terms().len()
    }

    fn output_for(&self, word: &[Symbol]) -> Output {
        self.output(self.run(word))
    }

    fn undefined(&self) -> Output {
        self.output(Class::MAX)
    }

    fn facts(&self, alphabet: &Alphabet) -> Vec<(&'static str, String)> {
        vec![("scorecard", self.text(alphabet).trim_end().to_owned())]
    }

    fn listing(&self, alphabet: &Alphabet) -> Option<String> {
        Some(self.text(alphabet))
    }

    fn column(&self, symbol: Symbol) -> Vec<u64> {
        let sets = self.terms().iter().flat_map(|term| &term.pattern);
        sets.map(|set| set.contains(symbol).into()).collect()
    }

    fn with_meanings(&self, meanings: &[Symbol]) -> Result<Machine, AutomatonError> {
        let symbols = meanings.len();
        let set = |old: &SymbolSet| {
            let members = Symbol::all(symbols).filter(|new| old.contains(meanings[new.index()]));
            SymbolSet::new(symbols, members)
        };
        let term =
            |old: &Term| Term { pattern: old.pattern.iter().map(set).collect(), ..old.clone() };
        let new =
            Scorecard::new(symbols, self.base().to_vec(), self.terms().iter().map(term).collect());
        let named = match self.classes() {
            Some(classes) => new.and_then(|new| new.with_classes(classes.to_vec())),
            None => new,
        };
        named.map(Machine::Scorecard).map_err(AutomatonError::new)
    }

    fn as_moore(&self) -> Option<NamedMoore> {
        None
    }

    fn to_text(&self, _: FileFormat, alphabet: &Alphabet) -> Result<String, FormatError> {
        self.to_json(alphabet)
    }

    fn program(&self) -> (Program, Answer) {
        (machines::classified(machines::scorecard(self), self.classes()), machines::CLASS)
    }

    #[cfg(feature = "picture")]
    fn panels(&self, _: &mut Diagram, _: &Alphabet) -> Vec<Panel> {
        Vec::new()
    }
}

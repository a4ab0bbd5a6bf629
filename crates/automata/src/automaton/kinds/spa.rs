//! Systems of procedural automata.

use super::finite::targets;
use super::{Behaviour, Kind, Machine, column_of_its_own, savable, wrap};
use crate::automaton::{AutomatonError, FileFormat, Output};
use crate::code::Program;
use crate::code::machines::{self, Answer};
use crate::formats::FormatError;
#[cfg(feature = "picture")]
use crate::picture::diagram::{Diagram, Panel};
use crate::repetition::quoted;
use crate::spa::{Procedure, Role, Spa};
use crate::{Alphabet, NamedMoore, Symbol};

pub(super) const KIND: Kind = Kind {
    name: "spa",
    noun: "SPA",
    unit: "state",
    formats: &[FileFormat::Dot, FileFormat::Ebnf],
    json: Spa::JSON.name,
    from_json: |text| wrap(Spa::from_json(text), Machine::Spa),
    from_dot: Some(|graph| wrap(Spa::from_dot(graph), Machine::Spa)),
};

savable!(Spa, Machine::Spa);

impl Behaviour for Spa {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn symbols(&self) -> usize {
        self.signature().symbols()
    }

    fn size(&self) -> usize {
        self.states()
    }

    fn output_for(&self, word: &[Symbol]) -> Output {
        Output::Verdict(self.accepts(word))
    }

    fn undefined(&self) -> Output {
        Output::Verdict(false)
    }

    fn facts(&self, alphabet: &Alphabet) -> Vec<(&'static str, String)> {
        let pairs = self.signature().pairs().map(|pair| alphabet.format(&<[_; 2]>::from(pair)));
        let shortest = match self.sequences().map(|found| found.witness(Procedure::START)) {
            Ok(Some(word)) => quoted(&alphabet.format(&word)),
            Ok(None) => "none is accepted".into(),
            Err(error) => error.to_string(),
        };
        vec![
            ("procedures", self.signature().procedures().len().to_string()),
            ("brackets", pairs.collect::<Vec<_>>().join("  ")),
            ("shortest word", shortest),
            ("grammar", self.grammar(alphabet).trim_end().to_owned()),
        ]
    }

    fn listing(&self, _: &Alphabet) -> Option<String> {
        None
    }

    fn column(&self, symbol: Symbol) -> Vec<u64> {
        if self.signature().role(symbol) != Role::Internal {
            return column_of_its_own(symbol);
        }
        let procedures = self.signature().procedures();
        procedures.flat_map(|procedure| targets(self.procedure(procedure), symbol)).collect()
    }

    fn with_meanings(&self, meanings: &[Symbol]) -> Result<Machine, AutomatonError> {
        self.relabelled(meanings).map(Machine::Spa).map_err(AutomatonError::new)
    }

    fn as_moore(&self) -> Option<NamedMoore> {
        None
    }

    fn to_text(&self, format: FileFormat, alphabet: &Alphabet) -> Result<String, FormatError> {
        match format {
            FileFormat::Dot => Ok(self.to_dot(alphabet)),
            FileFormat::Ebnf => Ok(self.grammar(alphabet)),
            _ => self.to_json(alphabet),
        }
    }

    fn program(&self) -> (Program, Answer) {
        (machines::classified(machines::procedural(self), None), machines::CLASS)
    }

    #[cfg(feature = "picture")]
    fn panels(&self, diagram: &mut Diagram, alphabet: &Alphabet) -> Vec<Panel> {
        diagram.procedures(self, alphabet)
    }
}

//! Weighted automata.

use super::{Behaviour, Kind, Machine, savable, wrap};
use crate::automaton::{AutomatonError, FileFormat, Output};
use crate::code::Program;
use crate::code::machines::{self, Answer};
use crate::formats::FormatError;
#[cfg(feature = "picture")]
use crate::picture::diagram::{Diagram, Panel};
use crate::{Alphabet, NamedMoore, Symbol, Wfa};

pub(super) const KIND: Kind = Kind {
    name: "wfa",
    noun: "WFA",
    unit: "state",
    formats: &[FileFormat::Dot],
    json: Wfa::JSON.name,
    from_json: |text| wrap(Wfa::from_json(text), Machine::Wfa),
    from_dot: Some(|graph| wrap(Wfa::from_dot(graph), Machine::Wfa)),
};

savable!(Wfa, Machine::Wfa);

impl Behaviour for Wfa {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn symbols(&self) -> usize {
        self.symbols()
    }

    fn size(&self) -> usize {
        self.states()
    }

    fn output_for(&self, word: &[Symbol]) -> Output {
        Output::Weight(self.weight(word))
    }

    fn undefined(&self) -> Output {
        Output::Weight(0.0)
    }

    fn facts(&self, _: &Alphabet) -> Vec<(&'static str, String)> {
        vec![
            ("minimal states", self.minimise().states().to_string()),
            ("empty word", self.output_for(&[]).to_string()),
        ]
    }

    fn listing(&self, _: &Alphabet) -> Option<String> {
        None
    }

    fn column(&self, symbol: Symbol) -> Vec<u64> {
        self.transitions()[symbol.index()].iter().map(|weight| weight.to_bits()).collect()
    }

    fn with_meanings(&self, meanings: &[Symbol]) -> Result<Machine, AutomatonError> {
        let matrices = meanings.iter().map(|old| self.transitions()[old.index()].clone());
        let wfa =
            Wfa::new(self.initial().clone(), matrices.collect(), self.final_weights().clone());
        wfa.map(Machine::Wfa).map_err(AutomatonError::new)
    }

    fn as_moore(&self) -> Option<NamedMoore> {
        None
    }

    fn to_text(&self, format: FileFormat, alphabet: &Alphabet) -> Result<String, FormatError> {
        match format {
            FileFormat::Dot => Ok(self.to_dot(alphabet)),
            _ => self.to_json(alphabet),
        }
    }

    fn program(&self) -> (Program, Answer) {
        (machines::weighted(self), machines::WEIGHT)
    }

    #[cfg(feature = "picture")]
    fn panels(&self, diagram: &mut Diagram, alphabet: &Alphabet) -> Vec<Panel> {
        vec![crate::picture::weighted::panel(self, alphabet, &mut diagram.notes)]
    }
}

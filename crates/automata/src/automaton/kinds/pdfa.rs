//! Probabilistic automata.

use super::{Behaviour, Kind, Machine, column_of_its_own, savable, wrap};
use crate::automaton::{AutomatonError, FileFormat, Output};
use crate::code::Program;
use crate::code::machines::{self, Answer};
use crate::formats::FormatError;
#[cfg(feature = "picture")]
use crate::picture::diagram::{Diagram, Panel};
use crate::{Alphabet, NamedMoore, Pdfa, Probability, Symbol};

pub(super) const KIND: Kind = Kind {
    name: "pdfa",
    noun: "probabilistic automaton",
    unit: "state",
    formats: &[FileFormat::Dot, FileFormat::Att, FileFormat::Prism],
    json: Pdfa::JSON.name,
    from_json: |text| wrap(Pdfa::from_json(text), Machine::Pdfa),
    from_dot: Some(|graph| wrap(Pdfa::from_dot(graph), Machine::Pdfa)),
};

savable!(Pdfa, Machine::Pdfa);

impl Behaviour for Pdfa {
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
        Output::Probability(self.probability(word))
    }

    fn undefined(&self) -> Output {
        Output::Probability(Probability::ONE.times(0.0))
    }

    fn facts(&self, _: &Alphabet) -> Vec<(&'static str, String)> {
        let facts = [("empty word", self.probability(&[]).to_string())].into_iter();
        #[cfg(feature = "weighted")]
        let facts = facts.chain(self.describe_reach().map(|text| ("reached by", text)));
        facts.collect()
    }

    fn listing(&self, _: &Alphabet) -> Option<String> {
        None
    }

    fn column(&self, symbol: Symbol) -> Vec<u64> {
        // A class would have the sum of its members' probabilities, and so say less.
        column_of_its_own(symbol)
    }

    fn with_meanings(&self, _: &[Symbol]) -> Result<Machine, AutomatonError> {
        Err(AutomatonError::new("probabilities belong to their own symbols"))
    }

    fn as_moore(&self) -> Option<NamedMoore> {
        None
    }

    fn to_text(&self, format: FileFormat, alphabet: &Alphabet) -> Result<String, FormatError> {
        match format {
            FileFormat::Dot => Ok(self.to_dot(alphabet)),
            FileFormat::Prism => Ok(self.to_prism(alphabet)),
            _ => self.to_json(alphabet),
        }
    }

    fn program(&self) -> (Program, Answer) {
        (machines::probabilistic(self), machines::PROBABILITY)
    }

    #[cfg(feature = "picture")]
    fn panels(&self, diagram: &mut Diagram, alphabet: &Alphabet) -> Vec<Panel> {
        vec![crate::picture::probabilistic::panel(self, alphabet, &mut diagram.notes)]
    }
}

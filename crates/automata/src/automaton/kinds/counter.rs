//! Counter automata.

use super::{Behaviour, Kind, Machine, savable, wrap};
use crate::automaton::{AutomatonError, FileFormat, Output};
use crate::code::Program;
use crate::code::machines::{self, Answer};
use crate::counter::{CounterAutomaton, Signs};
use crate::formats::FormatError;
#[cfg(feature = "picture")]
use crate::picture::diagram::{Diagram, Panel};
use crate::{Alphabet, NamedMoore, State, Symbol};

pub(super) const KIND: Kind = Kind {
    name: "counter",
    noun: "counter automaton",
    unit: "state",
    formats: &[FileFormat::Dot],
    json: CounterAutomaton::JSON.name,
    from_json: |text| wrap(CounterAutomaton::from_json(text), Machine::Counter),
    from_dot: Some(|graph| wrap(CounterAutomaton::from_dot(graph), Machine::Counter)),
};

savable!(CounterAutomaton, Machine::Counter);

impl Behaviour for CounterAutomaton {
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
        Output::of_counter(self, self.run(word))
    }

    fn undefined(&self) -> Output {
        if self.is_classifier() { Output::Class(String::new()) } else { Output::Verdict(false) }
    }

    fn facts(&self, alphabet: &Alphabet) -> Vec<(&'static str, String)> {
        vec![("counters", self.text(alphabet))]
    }

    fn listing(&self, _: &Alphabet) -> Option<String> {
        None
    }

    fn column(&self, symbol: Symbol) -> Vec<u64> {
        let mut column = Vec::new();
        for state in State::all(self.states()) {
            for signs in Signs::all(self.counters()) {
                let transition = self.transition(state, symbol, signs);
                column.push(transition.target.0.into());
                column.extend(transition.add.map(|step| step as u64));
            }
        }
        column
    }

    fn with_meanings(&self, meanings: &[Symbol]) -> Result<Machine, AutomatonError> {
        let meanings = Vec::from_iter(meanings.iter().copied().map(Some));
        self.relabelled(&meanings, 0).map(Machine::Counter).map_err(AutomatonError::new)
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
        (machines::counting(self), machines::CLASS)
    }

    #[cfg(feature = "picture")]
    fn panels(&self, diagram: &mut Diagram, alphabet: &Alphabet) -> Vec<Panel> {
        vec![diagram.control(self, alphabet)]
    }
}

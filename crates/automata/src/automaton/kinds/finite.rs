//! DFAs, Moore machines and Mealy machines.

use super::{Behaviour, Kind, Machine, savable, wrap};
use crate::automaton::{AutomatonError, FileFormat, Output};
use crate::code::Program;
use crate::code::machines::{self, Answer};
use crate::formats::FormatError;
#[cfg(feature = "picture")]
use crate::picture::diagram::{Diagram, Panel};
use crate::repetition::quoted;
use crate::spa::Spa;
use crate::{Alphabet, Class, Dfa, Label, Mealy, Moore, NamedMealy, NamedMoore, State, Symbol};

pub(super) const DFA: Kind = Kind {
    name: "dfa",
    noun: "DFA",
    unit: "state",
    formats: &[FileFormat::Dot, FileFormat::Ebnf, FileFormat::Att, FileFormat::Regex],
    json: Dfa::JSON.name,
    from_json: |text| wrap(Dfa::from_json(text), Machine::Dfa),
    from_dot: Some(|graph| wrap(Dfa::from_dot(graph), Machine::Dfa)),
};

savable!(Dfa, Machine::Dfa);

impl Behaviour for Dfa {
    fn kind(&self) -> &'static Kind {
        &DFA
    }

    fn symbols(&self) -> usize {
        self.symbols()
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
        let accepting = State::all(self.states()).filter(|&state| self.output(state)).count();
        let shortest = self.difference(&Dfa::constant(self.symbols(), false)).ok().flatten();
        let shortest = shortest.map(|word| quoted(&alphabet.format(&word)));
        vec![
            ("accepting states", accepting.to_string()),
            ("minimal states", self.minimise().states().to_string()),
            ("shortest word", shortest.unwrap_or_else(|| "none is accepted".into())),
        ]
    }

    fn listing(&self, _: &Alphabet) -> Option<String> {
        None
    }

    fn column(&self, symbol: Symbol) -> Vec<u64> {
        targets(self, symbol).collect()
    }

    fn with_meanings(&self, meanings: &[Symbol]) -> Result<Machine, AutomatonError> {
        relabelled(self, meanings).map(Machine::Dfa)
    }

    fn as_moore(&self) -> Option<NamedMoore> {
        NamedMoore::new(self.map(Class::from), vec!["0".into(), "1".into()]).ok()
    }

    fn to_text(&self, format: FileFormat, alphabet: &Alphabet) -> Result<String, FormatError> {
        match format {
            FileFormat::Dot => Ok(self.to_dot(alphabet)),
            FileFormat::Ebnf => Ok(Spa::from(self).grammar(alphabet)),
            _ => self.to_json(alphabet),
        }
    }

    fn program(&self) -> (Program, Answer) {
        (machines::classified(machines::finite(self), None), machines::CLASS)
    }

    #[cfg(feature = "picture")]
    fn panels(&self, diagram: &mut Diagram, alphabet: &Alphabet) -> Vec<Panel> {
        vec![diagram.dfa(self, alphabet)]
    }
}

pub(super) const MOORE: Kind = Kind {
    name: "moore",
    noun: "Moore machine",
    unit: "state",
    formats: &[FileFormat::Dot],
    json: NamedMoore::JSON.name,
    from_json: |text| wrap(NamedMoore::from_json(text), Machine::Moore),
    from_dot: Some(|graph| wrap(NamedMoore::from_dot(graph), Machine::Moore)),
};

savable!(NamedMoore, Machine::Moore);
savable!(Moore, |machine| Machine::Moore(NamedMoore::numbered(machine)));

impl Behaviour for NamedMoore {
    fn kind(&self) -> &'static Kind {
        &MOORE
    }

    fn symbols(&self) -> usize {
        self.machine().symbols()
    }

    fn size(&self) -> usize {
        self.machine().states()
    }

    fn output_for(&self, word: &[Symbol]) -> Output {
        Output::Class(self.run(word).to_owned())
    }

    fn undefined(&self) -> Output {
        Output::Class(String::new())
    }

    fn facts(&self, _: &Alphabet) -> Vec<(&'static str, String)> {
        vec![
            ("classes", self.classes().join(", ")),
            ("minimal states", self.machine().minimise().states().to_string()),
        ]
    }

    fn listing(&self, _: &Alphabet) -> Option<String> {
        None
    }

    fn column(&self, symbol: Symbol) -> Vec<u64> {
        targets(self.machine(), symbol).collect()
    }

    fn with_meanings(&self, meanings: &[Symbol]) -> Result<Machine, AutomatonError> {
        let named = NamedMoore::new(relabelled(self.machine(), meanings)?, self.classes().to_vec());
        named.map(Machine::Moore).map_err(AutomatonError::new)
    }

    fn as_moore(&self) -> Option<NamedMoore> {
        Some(self.clone())
    }

    fn to_text(&self, format: FileFormat, alphabet: &Alphabet) -> Result<String, FormatError> {
        match format {
            FileFormat::Dot => Ok(self.to_dot(alphabet)),
            _ => self.to_json(alphabet),
        }
    }

    fn program(&self) -> (Program, Answer) {
        let program = machines::finite(self.machine());
        (machines::classified(program, Some(self.classes())), machines::CLASS)
    }

    #[cfg(feature = "picture")]
    fn panels(&self, diagram: &mut Diagram, alphabet: &Alphabet) -> Vec<Panel> {
        vec![diagram.classifier(self, alphabet)]
    }
}

pub(super) const MEALY: Kind = Kind {
    name: "mealy",
    noun: "Mealy machine",
    unit: "state",
    formats: &[FileFormat::Dot, FileFormat::Att],
    json: NamedMealy::JSON.name,
    from_json: |text| wrap(NamedMealy::from_json(text), Machine::Mealy),
    from_dot: Some(|graph| wrap(NamedMealy::from_dot(graph), Machine::Mealy)),
};

savable!(NamedMealy, Machine::Mealy);
savable!(Mealy, |machine| Machine::Mealy(NamedMealy::numbered(machine)));

impl Behaviour for NamedMealy {
    fn kind(&self) -> &'static Kind {
        &MEALY
    }

    fn symbols(&self) -> usize {
        self.machine().symbols()
    }

    fn size(&self) -> usize {
        self.machine().states()
    }

    fn output_for(&self, word: &[Symbol]) -> Output {
        Output::Class(self.run(word).to_owned())
    }

    fn undefined(&self) -> Output {
        Output::Class(String::new())
    }

    fn facts(&self, _: &Alphabet) -> Vec<(&'static str, String)> {
        vec![
            ("outputs", self.classes().join(", ")),
            ("minimal states", self.machine().minimise().states().to_string()),
        ]
    }

    fn listing(&self, _: &Alphabet) -> Option<String> {
        None
    }

    fn column(&self, symbol: Symbol) -> Vec<u64> {
        let machine = self.machine();
        let outputs =
            State::all(machine.states()).map(|state| machine.step(state, symbol).1.into());
        targets(machine.control(), symbol).chain(outputs).collect()
    }

    fn with_meanings(&self, meanings: &[Symbol]) -> Result<Machine, AutomatonError> {
        let row = |state| meanings.iter().map(move |&old| self.machine().step(state, old));
        let (targets, outputs) = State::all(self.size()).flat_map(row).unzip();
        Mealy::from_table(meanings.len(), targets, outputs)
            .and_then(|machine| NamedMealy::new(machine, self.classes().to_vec()))
            .map(Machine::Mealy)
            .map_err(AutomatonError::new)
    }

    fn as_moore(&self) -> Option<NamedMoore> {
        // The empty word has no last output, and gets the class without a name.
        let mut classes = self.classes().to_vec();
        let empty = classes.iter().position(String::is_empty).unwrap_or(classes.len());
        classes.resize(classes.len().max(empty + 1), String::new());
        NamedMoore::new(self.machine().to_moore(empty as Class), classes).ok()
    }

    fn to_text(&self, format: FileFormat, alphabet: &Alphabet) -> Result<String, FormatError> {
        match format {
            FileFormat::Dot => Ok(self.to_dot(alphabet)),
            _ => self.to_json(alphabet),
        }
    }

    fn program(&self) -> (Program, Answer) {
        (machines::transducer(self), machines::CLASS)
    }

    #[cfg(feature = "picture")]
    fn panels(&self, diagram: &mut Diagram, alphabet: &Alphabet) -> Vec<Panel> {
        vec![diagram.transducer(self, alphabet)]
    }
}

/// Where `symbol` leads from each state.
pub(super) fn targets<O: Label>(machine: &Moore<O>, symbol: Symbol) -> impl Iterator<Item = u64> {
    State::all(machine.states()).map(move |state| machine.next(state, symbol).0.into())
}

fn relabelled<O: Label>(
    machine: &Moore<O>,
    meanings: &[Symbol],
) -> Result<Moore<O>, AutomatonError> {
    let states = State::all(machine.states());
    let row = |state| meanings.iter().map(move |&old| machine.next(state, old));
    let outputs = states.clone().map(|state| machine.output(state));
    Moore::from_table(meanings.len(), states.flat_map(row).collect(), outputs.collect())
        .map_err(AutomatonError::new)
}

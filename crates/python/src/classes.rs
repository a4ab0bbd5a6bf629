//! The user's names for the classes that a model only numbers.

use autex::model::Model;
use autex::{Automaton, Machine, Output};
use autex_automata::{NamedMealy, NamedMoore};
use pyo3::prelude::*;

use crate::error::refused;

/// A name for each class, or none if they keep their numbers.
#[derive(FromPyObject)]
pub(crate) struct Classes(Vec<String>);

impl Classes {
    pub(crate) fn check(&self, model: &Model) -> PyResult<()> {
        let (named, classes) = (self.0.len(), model.classes());
        if named == 0 || named == classes {
            return Ok(());
        }
        Err(refused(format!("the model has {classes} classes, but `classes` names {named}")))
    }

    pub(crate) fn names(&self) -> &[String] {
        &self.0
    }

    fn name(&self, number: &str) -> String {
        let name = number.parse().ok().and_then(|number: usize| self.0.get(number));
        name.map_or(number, String::as_str).to_owned()
    }

    pub(crate) fn name_output(&self, output: &mut Output) {
        if let Output::Class(class) = output {
            *class = self.name(class);
        }
    }

    pub(crate) fn named(&self, automaton: &Automaton) -> PyResult<Automaton> {
        renamed(automaton, |number| self.name(number))
    }

    pub(crate) fn numbered(&self, automaton: &Automaton) -> PyResult<Automaton> {
        renamed(automaton, |name| match self.0.iter().position(|known| known == name) {
            Some(number) => number.to_string(),
            None => name.to_owned(),
        })
    }
}

fn renamed(automaton: &Automaton, rename: impl Fn(&str) -> String) -> PyResult<Automaton> {
    let names = |classes: &[String]| classes.iter().map(|class| rename(class)).collect();
    let machine = match automaton.machine() {
        Machine::Moore(moore) => {
            NamedMoore::new(moore.machine().clone(), names(moore.classes())).map(Machine::Moore)
        }
        Machine::Mealy(mealy) => {
            NamedMealy::new(mealy.machine().clone(), names(mealy.classes())).map(Machine::Mealy)
        }
        Machine::Scorecard(card) if let Some(classes) = card.classes() => {
            card.clone().with_classes(names(classes)).map(Machine::Scorecard)
        }
        _ => return Ok(automaton.clone()),
    };
    Automaton::new(automaton.alphabet().clone(), machine.map_err(refused)?).map_err(refused)
}

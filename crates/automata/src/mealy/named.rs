//! Mealy machines whose outputs have names.

use super::Mealy;
use crate::moore::check_names;
use crate::{Class, Symbol, TableError};

/// A Mealy machine with a name, of any text, for each of its outputs.
///
/// ```
/// use autex_automata::{Mealy, Symbol};
///
/// let lamp = Mealy::explore(1, false, |&is_on, _| (!is_on, if is_on { "off" } else { "on" }));
/// assert_eq!(lamp.named().run(&[Symbol(0); 3]), "on");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedMealy {
    pub(super) machine: Mealy,
    pub(super) classes: Vec<String>,
}

impl NamedMealy {
    /// `machine`, whose output `n` is called `classes[n]`.
    pub fn new(machine: Mealy, classes: Vec<String>) -> Result<Self, TableError> {
        check_names(&machine.outputs, &classes, "transition").map(|()| Self { machine, classes })
    }

    /// `machine`, with its outputs called `0`, `1`, ….
    pub fn numbered(machine: Mealy) -> Self {
        let last: Class = machine.outputs.iter().copied().max().unwrap_or(0);
        Self { machine, classes: (0..=last).map(|class| class.to_string()).collect() }
    }

    /// The machine, with its outputs as numbers.
    pub fn machine(&self) -> &Mealy {
        &self.machine
    }

    /// The outputs' names, in order.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The machine that outputs the names themselves.
    pub fn names(&self) -> Mealy<&str> {
        self.machine.map(|class| self.classes[class as usize].as_str())
    }

    /// The name of the output for the last symbol of `word`. It is empty for the empty word.
    pub fn run(&self, word: &[Symbol]) -> &str {
        self.machine.run(word).map_or("", |class| &self.classes[class as usize])
    }
}

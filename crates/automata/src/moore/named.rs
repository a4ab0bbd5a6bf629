//! Moore machines whose outputs have names.

use rustc_hash::FxHashSet;

use super::{Class, Moore, State, TableError};
use crate::Symbol;

/// A Moore machine with a name, of any text, for each of its classes.
///
/// ```
/// use autex_automata::{NamedMoore, Moore, Symbol};
///
/// let parity = Moore::explore(1, 0, |odd, _| 1 - odd, |&odd| odd);
/// let parity = NamedMoore::new(parity, vec!["even".into(), "odd".into()])?;
/// assert_eq!(parity.run(&[Symbol(0)]), "odd");
/// # Ok::<(), autex_automata::TableError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedMoore {
    machine: Moore,
    classes: Vec<String>,
}

impl NamedMoore {
    /// `machine`, whose class `n` is called `classes[n]`.
    pub fn new(machine: Moore, classes: Vec<String>) -> Result<Self, TableError> {
        check_names(&machine.outputs, &classes, "state").map(|()| Self { machine, classes })
    }

    /// `machine`, with its classes called `0`, `1`, ….
    pub fn numbered(machine: Moore) -> Self {
        let last: Class = machine.outputs.iter().copied().max().unwrap_or(0);
        Self { machine, classes: (0..=last).map(|class| class.to_string()).collect() }
    }

    /// The machine, with its classes as numbers.
    pub fn machine(&self) -> &Moore {
        &self.machine
    }

    /// The classes' names, in order.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The name of the output of `state`.
    pub fn output(&self, state: State) -> &str {
        &self.classes[self.machine.output(state) as usize]
    }

    /// The name of the output for `word`.
    pub fn run(&self, word: &[Symbol]) -> &str {
        self.output(self.machine.walk(State::START, word))
    }
}

/// Fails unless each of `outputs`, which belongs to a `holder`, has a name of its own in `classes`.
pub(crate) fn check_names(
    outputs: &[Class],
    classes: &[String],
    holder: &str,
) -> Result<(), TableError> {
    let named = classes.len();
    if let Some(class) = outputs.iter().find(|&&class| class as usize >= named) {
        return Err(TableError(format!("a {holder} has class {class}, but {named} are named")));
    }
    let mut seen = FxHashSet::default();
    match classes.iter().find(|&name| !seen.insert(name)) {
        Some(name) => Err(TableError(format!("two classes are called {name:?}"))),
        None => Ok(()),
    }
}

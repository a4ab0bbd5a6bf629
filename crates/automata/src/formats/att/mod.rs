//! The text format of AT&T, which OpenFst, foma and HFST read: a line for each arc, with its two
//! states and then its labels, and one for each final state. A second file numbers the labels.

mod read;
mod symbols;

pub(crate) use read::{is_att, read};
pub(crate) use symbols::{SymbolTable, table_beside};

use super::FormatError;
use crate::{Automaton, Machine, Move, State, Symbol};

/// The label of no symbol.
const EPSILON: &str = "<eps>";
/// White space ends a label, so HFST writes these in its place.
const BLANKS: [(&str, &str); 2] = [(" ", "@_SPACE_@"), ("\t", "@_TAB_@")];

/// The text of `automaton`, and the labels that it needs in a table of symbols.
pub(crate) fn write(automaton: &Automaton) -> Result<(String, Vec<String>), FormatError> {
    let names = automaton.alphabet().names();
    let mut labels: Vec<String> = names.iter().map(|name| label(name)).collect::<Result<_, _>>()?;
    let symbols = || Symbol::all(names.len()).zip(&labels);
    let mut outputs = Vec::new();
    let mut text = String::new();
    // The first line names the start state.
    for state @ State(from) in State::all(automaton.states()) {
        match automaton.machine() {
            Machine::Dfa(dfa) => {
                for (symbol, label) in symbols() {
                    text += &format!("{from}\t{}\t{label}\n", dfa.next(state, symbol).0);
                }
                text.extend(dfa.output(state).then(|| format!("{from}\n")));
            }
            Machine::Mealy(mealy) => {
                if state == State::START {
                    let named = mealy.classes().iter().map(|name| label(name));
                    outputs = named.collect::<Result<_, _>>()?;
                }
                // Without the weight, an output that is a number could be taken for one.
                for (symbol, label) in symbols() {
                    let (State(to), output) = mealy.machine().step(state, symbol);
                    text += &format!("{from}\t{to}\t{label}\t{}\t0\n", outputs[output as usize]);
                }
                text += &format!("{from}\n");
            }
            Machine::Pdfa(pdfa) => {
                for Move { step, probability } in pdfa.moves(state) {
                    let weight = match -probability.ln() + 0.0 {
                        f64::INFINITY => "Infinity".into(),
                        weight => format!("{weight:?}"),
                    };
                    text += &match step {
                        Some((a, to)) => {
                            format!("{from}\t{}\t{}\t{weight}\n", to.0, labels[a.index()])
                        }
                        None => format!("{from}\t{weight}\n"),
                    };
                }
            }
            _ => {
                return Err(FormatError::new(format!(
                    "AT&T's format holds a DFA, a Mealy machine or a probabilistic automaton; save \
                     this {} as .json",
                    automaton.noun()
                )));
            }
        }
    }
    labels.append(&mut outputs);
    Ok((text, labels))
}

fn label(name: &str) -> Result<String, FormatError> {
    if name.is_empty() {
        return Ok(EPSILON.into());
    }
    let label =
        BLANKS.iter().fold(name.to_owned(), |text, (blank, sign)| text.replace(blank, sign));
    if name.contains(['\n', '\r', '\0']) || self::name(&label) != name {
        let fault =
            format!("{name:?} cannot be a label in AT&T's format; rename it, or save .json");
        return Err(FormatError::new(fault));
    }
    Ok(label)
}

/// The name that `label` stands for, which is empty for no symbol.
fn name(label: &str) -> String {
    if [EPSILON, "<epsilon>", "@0@", "@_EPSILON_SYMBOL_@"].contains(&label) {
        return String::new();
    }
    BLANKS.iter().fold(label.to_owned(), |text, (blank, sign)| text.replace(sign, blank))
}

/// The fields of each line that has any, with its number.
fn rows(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let fields = |line| str::split(line, [' ', '\t']).filter(|field| !field.is_empty()).take(6);
    let rows = text.lines().map(move |line| Vec::from_iter(fields(line)));
    (1..).zip(rows).filter(|(_, fields)| !fields.is_empty())
}

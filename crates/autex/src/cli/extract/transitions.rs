//! A small DFA or Moore machine as text.

use std::collections::BTreeMap;

use crate::{Automaton, Machine};
use autex_automata::{Alphabet, Label, Moore, State, Symbol};

use crate::cli::output::table;

const MOST_STATES: usize = 24;
const LONGEST_ROW: usize = 160;

/// A row for each state, unless there are too many to read.
pub(super) fn transitions(automaton: &Automaton) -> Option<String> {
    let alphabet = automaton.alphabet();
    let text = match automaton.machine() {
        _ if automaton.states() > MOST_STATES => return None,
        Machine::Dfa(dfa) => {
            rows(dfa, alphabet, |state| if dfa.output(state) { "accepts" } else { "rejects" })
        }
        Machine::Moore(moore) => rows(moore.machine(), alphabet, |state| moore.output(state)),
        _ => return None,
    };
    text.lines().all(|row| row.chars().count() <= LONGEST_ROW).then_some(text)
}

fn rows<'a, O: Label>(
    machine: &Moore<O>,
    alphabet: &Alphabet,
    output: impl Fn(State) -> &'a str,
) -> String {
    table(State::all(machine.states()).map(|state| {
        let mut edges: BTreeMap<State, Vec<&str>> = BTreeMap::new();
        for (symbol, &target) in Symbol::all(alphabet.len()).zip(machine.successors(state)) {
            edges.entry(target).or_default().push(alphabet.name(symbol));
        }
        let mut edges = Vec::from_iter(edges);
        edges.sort_by_key(|(_, names)| {
            (2 * names.len() > alphabet.len(), alphabet.symbol(names[0]))
        });
        let edge = |(target, names): (State, Vec<&str>)| {
            let label = match ranges(&names) {
                _ if names.len() == alphabet.len() => "any".to_owned(),
                listed if listed.len() > 8 && 2 * names.len() > alphabet.len() => "else".to_owned(),
                listed => listed,
            };
            format!("{label} → s{}", target.0)
        };
        let start = if state == State::START { "→" } else { " " };
        let head = [format!("{start} s{}", state.0), output(state).escape_debug().to_string()];
        head.into_iter().chain(edges.into_iter().map(edge)).collect::<Vec<_>>()
    }))
}

/// The names between commas, with runs of letters or digits as `a-z`.
fn ranges(names: &[&str]) -> String {
    let letter = |name: &str| name.parse::<char>().ok().filter(|letter| letter.is_alphanumeric());
    let follows = |before: &&str, after: &&str| {
        letter(before).zip(letter(after)).is_some_and(|(a, b)| u32::from(a) + 1 == u32::from(b))
    };
    let shown = |name: &&str| {
        let is_plain = !name.contains(|c: char| c == ',' || c.is_whitespace() || c.is_control());
        if is_plain && !["any", "else"].contains(name) {
            (*name).into()
        } else {
            format!("{name:?}")
        }
    };
    let run = |run: &[&str]| match run {
        [first, _, .., last] => vec![format!("{first}-{last}")],
        few => few.iter().map(shown).collect(),
    };
    names.chunk_by(follows).flat_map(run).collect::<Vec<_>>().join(",")
}

//! The states of a small automaton as text.

use std::collections::BTreeMap;

use crate::{Automaton, Machine};
use autex_automata::{Alphabet, Label, Mealy, Moore, Move, Pdfa, State, Symbol, SymbolSet};

use crate::cli::output::table;

const MOST_STATES: usize = 24;
const LONGEST_ROW: usize = 160;

/// A row for each state, unless there are too many to read.
pub(super) fn transitions(automaton: &Automaton) -> Option<String> {
    let alphabet = automaton.alphabet();
    if let Some(listing) = automaton.listing() {
        return Some(listing.lines().map(|line| format!("  {line}\n")).collect());
    }
    if automaton.states() > MOST_STATES {
        return None;
    }
    let text = match automaton.machine() {
        Machine::Dfa(dfa) => {
            rows(dfa, alphabet, |state| if dfa.output(state) { "accepts" } else { "rejects" })
        }
        Machine::Mealy(mealy) => steps(&mealy.names(), alphabet),
        Machine::Pdfa(pdfa) => moves(pdfa, alphabet),
        _ => {
            let moore = automaton.to_moore()?;
            rows(moore.machine(), alphabet, |state| moore.output(state))
        }
    };
    let fits = text.lines().all(|row| row.chars().count() <= LONGEST_ROW);
    Some(if fits { text } else { text.lines().map(wrapped).collect() })
}

/// A `row` of a table that is too wide, with its cells close together and on further lines.
fn wrapped(row: &str) -> String {
    const WIDTH: usize = 110;
    let (start, cells) = row.split_at(row.find('s').unwrap_or(0));
    let mut text = start.to_owned();
    let mut used = 0;
    for cell in cells.split("  ").map(str::trim).filter(|cell| !cell.is_empty()) {
        if used > 0 {
            let is_full = used + cell.chars().count() > WIDTH;
            text += if is_full { "\n        " } else { "   " };
            used = if is_full { 0 } else { used + 3 };
        }
        text += cell;
        used += cell.chars().count();
    }
    text + "\n"
}

/// Some symbols as the label of a move. Of very many, it has the first and counts the rest.
fn label(symbols: &[Symbol], alphabet: &Alphabet) -> String {
    const LONGEST: usize = 80;
    match alphabet.format_set(symbols) {
        listed if listed.chars().count() <= LONGEST => listed,
        _ => SymbolSet::new(alphabet.len(), symbols.iter().copied()).name(alphabet, LONGEST / 2),
    }
}

/// A row for each state of a Mealy machine, with its moves as `symbols / output → target`.
fn steps(machine: &Mealy<&str>, alphabet: &Alphabet) -> String {
    table(State::all(machine.states()).map(|state| {
        let mut moves: BTreeMap<(State, &str), Vec<Symbol>> = BTreeMap::new();
        for symbol in Symbol::all(alphabet.len()) {
            moves.entry(machine.step(state, symbol)).or_default().push(symbol);
        }
        let mut moves = Vec::from_iter(moves);
        moves.sort_by_key(|(_, symbols)| symbols[0]);
        let cells = moves.into_iter().map(|((target, output), symbols)| {
            format!("{} / {} → s{}", label(&symbols, alphabet), output.escape_debug(), target.0)
        });
        let start = if state == State::START { "→" } else { " " };
        [format!("{start} s{}", state.0)].into_iter().chain(cells).collect::<Vec<_>>()
    }))
}

fn rows<'a, O: Label>(
    machine: &Moore<O>,
    alphabet: &Alphabet,
    output: impl Fn(State) -> &'a str,
) -> String {
    table(State::all(machine.states()).map(|state| {
        let mut edges: BTreeMap<State, Vec<Symbol>> = BTreeMap::new();
        for (symbol, &target) in Symbol::all(alphabet.len()).zip(machine.successors(state)) {
            edges.entry(target).or_default().push(symbol);
        }
        let is_most = |symbols: &[Symbol]| 2 * symbols.len() > alphabet.len();
        let mut edges = Vec::from_iter(edges);
        edges.sort_by_key(|(_, symbols)| (is_most(symbols), symbols[0]));
        let edge = |(target, symbols): (State, Vec<Symbol>)| {
            let label = match label(&symbols, alphabet) {
                listed if listed.len() > 8 && is_most(&symbols) => "else".to_owned(),
                listed => listed,
            };
            format!("{label} → s{}", target.0)
        };
        let start = if state == State::START { "→" } else { " " };
        let head = [format!("{start} s{}", state.0), output(state).escape_debug().to_string()];
        head.into_iter().chain(edges.into_iter().map(edge)).collect::<Vec<_>>()
    }))
}

/// Each state's likeliest moves, with their probabilities.
fn moves(pdfa: &Pdfa, alphabet: &Alphabet) -> String {
    const MOST_MOVES: usize = 5;
    let cell = |&Move { step, probability, .. }: &Move| match step {
        Some((symbol, target)) => {
            let name = match alphabet.name(symbol) {
                name if alphabet.len() == 1 || name == "end" => format!("{name:?}"),
                _ => alphabet.format_set(&[symbol]),
            };
            format!("{probability:.3} {name} → s{}", target.0)
        }
        None if probability < 0.001 => format!("{probability:.0e} end"),
        None => format!("{probability:.3} end"),
    };
    table(State::all(pdfa.states()).map(|state| {
        let start = if state == State::START { "→" } else { " " };
        let mut shown = pdfa.likely_moves(state);
        let rest =
            shown.split_off(if shown.len() > MOST_MOVES + 1 { MOST_MOVES } else { shown.len() });
        let mut row = vec![format!("{start} s{}", state.0)];
        row.extend(shown.iter().map(cell));
        if !rest.is_empty() {
            let share: f64 = rest.iter().map(|next| next.probability).sum();
            row.push(format!("{share:.3} for {} more", rest.len()));
        }
        row
    }))
}

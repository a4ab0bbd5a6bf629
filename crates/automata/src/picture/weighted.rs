//! What a picture shows of a WFA. A learned one has few zeros, so only its largest weights fit.

use std::collections::BTreeMap;

use super::diagram::{Edge, Node, Panel};
use super::labels::{self, Labeller};
use crate::{Alphabet, Symbol, Wfa};

const MOST_STATES: usize = 400;
const EDGES_FOR_A_STATE: usize = 2;
const FEWEST_EDGES: usize = 16;
const WEIGHTS_ON_AN_EDGE: usize = 3;
/// Among many weights on an arrow, one below this share of the largest is left out.
const FAINT: f64 = 0.1;
/// A weight this far below the largest of its kind is rounding noise.
const NOISE: f64 = 1e-9;

pub(crate) fn panel(wfa: &Wfa, alphabet: &Alphabet, notes: &mut Vec<String>) -> Panel {
    let labeller = &Labeller::new(alphabet);
    notes.push("An arrow reads symbol / weight, and a state shows its final weight.".into());
    let states = wfa.states().min(MOST_STATES);
    if states < wfa.states() {
        notes.push(format!("Only the first {states} states are drawn."));
    }
    let (initial, last) = (wfa.initial(), wfa.final_weights());
    let (initial_noise, final_noise) = (NOISE * initial.amax(), NOISE * last.amax());
    let node = |state: usize| Node {
        state,
        caption: Some(labels::weight(if last[state].abs() > final_noise {
            last[state]
        } else {
            0.0
        })),
        entry: (initial[state].abs() > initial_noise).then(|| labels::weight(initial[state])),
        ..Node::default()
    };

    let strength =
        |cell: (usize, usize)| wfa.transitions().iter().map(move |matrix| matrix[cell].abs());
    let cells = (0..states).flat_map(|from| (0..states).map(move |to| (from, to)));
    let mut cells: Vec<(f64, (usize, usize))> =
        cells.map(|cell| (strength(cell).fold(0.0, f64::max), cell)).collect();
    cells.sort_by(|a, b| b.0.total_cmp(&a.0));
    let noise = NOISE * cells[0].0;
    cells.retain(|&(strength, _)| strength > noise);
    let most = FEWEST_EDGES.max(EDGES_FOR_A_STATE * states);
    if cells.len() > most {
        notes.push(format!(
            "Of {} arrows, the {most} with the largest weights are drawn.",
            cells.len()
        ));
        cells.truncate(most);
    }
    let edge = |(_, (from, to))| Edge { from, to, lines: lines(wfa, (from, to), noise, labeller) };
    let edges = cells.into_iter().map(edge).collect();
    Panel { title: None, nodes: (0..states).map(node).collect(), edges }
}

/// The largest weights of one `cell` of the matrices, each after the symbols that have it.
fn lines(wfa: &Wfa, cell: (usize, usize), noise: f64, labeller: &Labeller<'_>) -> Vec<String> {
    let weight = |symbol: Symbol| wfa.transitions()[symbol.index()][cell];
    let grouped = |written: fn(f64) -> String| {
        let mut groups: BTreeMap<String, Vec<Symbol>> = BTreeMap::new();
        for &symbol in labeller.sorted().iter().filter(|&&symbol| weight(symbol).abs() > noise) {
            groups.entry(written(weight(symbol))).or_default().push(symbol);
        }
        let mut groups = Vec::from_iter(groups);
        groups.sort_by(|a, b| weight(b.1[0]).abs().total_cmp(&weight(a.1[0]).abs()));
        groups
    };
    let mut groups = grouped(labels::weight);
    let mut is_cut = false;
    if groups.len() > WEIGHTS_ON_AN_EDGE {
        // Learned weights are never quite equal, and only the largest say what an arrow is for.
        groups = grouped(|weight| format!("≈{}", labels::rough_weight(weight)));
        let least = FAINT * weight(groups[0].1[0]).abs();
        let strong = groups.iter().take_while(|(_, symbols)| weight(symbols[0]).abs() >= least);
        let rest = groups.split_off(strong.count().min(WEIGHTS_ON_AN_EDGE));
        is_cut = !rest.is_empty();
    }
    let line = |(weight, symbols): (String, Vec<Symbol>)| {
        format!("{} / {weight}", labels::shortened(&labeller.items(&symbols).join(" "), 16))
    };
    let mut lines: Vec<String> = groups.into_iter().map(line).collect();
    if let Some(last) = lines.last_mut().filter(|_| is_cut) {
        *last += " …";
    }
    lines
}

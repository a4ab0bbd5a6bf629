//! What a picture shows of a probabilistic automaton: the moves that are not negligible.

use std::collections::BTreeMap;

use super::diagram::{Edge, Node, Panel};
use super::labels::{self, Labeller};
use crate::{Alphabet, Move, Pdfa, State};

const MOST_STATES: usize = 400;
const MOST_EDGES: usize = 2000;
const MOVES_ON_AN_EDGE: usize = 3;

pub(crate) fn panel(pdfa: &Pdfa, alphabet: &Alphabet, notes: &mut Vec<String>) -> Panel {
    let labeller = &Labeller::new(alphabet);
    notes.push(
        "An arrow reads symbol / probability, and a ringed state shows that of the end.".into(),
    );
    notes.push("Negligible moves are left out.".into());
    let states = pdfa.states().min(MOST_STATES);
    if states < pdfa.states() {
        notes.push(format!("Only the first {states} states are drawn."));
    }
    let most_moves = MOST_EDGES / states;
    let mut is_cut = false;
    let mut nodes = Vec::new();
    let mut arrows: BTreeMap<(usize, usize), Vec<String>> = BTreeMap::new();
    for state in 0..states {
        let mut node = Node { state, entry: (state == 0).then(String::new), ..Node::default() };
        let moves = pdfa.likely_moves(State::new(state));
        for (rank, Move { step, probability }) in moves.into_iter().enumerate() {
            let probability = labels::weight(probability);
            match step {
                None => node = Node { is_accepting: true, caption: Some(probability), ..node },
                Some(_) if rank >= most_moves => is_cut = true,
                Some((symbol, target)) if target.index() < states => {
                    let name = labels::shortened(&labeller.name(symbol), 16);
                    let lines = arrows.entry((state, target.index())).or_default();
                    lines.push(format!("{name} / {probability}"));
                }
                Some(_) => {}
            }
        }
        nodes.push(node);
    }
    if is_cut {
        notes.push(format!("Only the {most_moves} likeliest moves of each state are drawn."));
    }
    let edge = |((from, to), mut lines): (_, Vec<String>)| {
        if let more @ 2.. = lines.len().saturating_sub(MOVES_ON_AN_EDGE) {
            lines.truncate(MOVES_ON_AN_EDGE);
            lines.push(format!("and {more} more"));
        }
        Edge { from, to, lines }
    };
    Panel { title: None, nodes, edges: arrows.into_iter().map(edge).collect() }
}

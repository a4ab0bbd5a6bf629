//! WFAs in DOT.

use nalgebra::{DMatrix, DVector};
use rustc_hash::FxHashMap;

use super::Wfa;
use crate::Alphabet;
use crate::formats::dot::{Graph, name_and_weight, quote, weight};
use crate::formats::{FormatError, check_transitions};

const START: &str = "__start0";

impl Wfa {
    /// A graph of `kind="wfa"`. Edges from `__start0` carry the initial weights, a state is labelled
    /// `name / final weight`, and a transition `symbol / weight`. Edges of weight zero are left out.
    pub fn to_dot(&self, alphabet: &Alphabet) -> String {
        let mut lines = vec!["kind=\"wfa\"".into(), format!("{START} [label=\"\", shape=none]")];
        for (state, weight) in self.final_weights.iter().enumerate() {
            lines.push(format!("s{state} [label=\"s{state} / {weight:?}\"]"));
        }
        for (state, weight) in self.initial.iter().enumerate().filter(|(_, w)| **w != 0.0) {
            lines.push(format!("{START} -> s{state} [label=\"{weight:?}\"]"));
        }
        for (name, matrix) in self.named_transitions(alphabet) {
            let cells = (0..self.states()).flat_map(|p| (0..self.states()).map(move |q| (p, q)));
            let mut edges: Vec<_> = cells.filter(|&cell| matrix[cell] != 0.0).collect();
            if edges.is_empty() {
                // Without an edge the symbol would be lost.
                edges.push((0, 0));
            }
            for (from, to) in edges {
                let label = quote(&format!("{name} / {:?}", matrix[(from, to)]));
                lines.push(format!("s{from} -> s{to} [label={label}]"));
            }
        }
        format!("digraph wfa {{\n  {};\n}}\n", lines.join(";\n  "))
    }

    /// Reads what [`to_dot`](Self::to_dot) writes. The weights of parallel edges add up.
    pub fn from_dot(graph: &Graph<'_>) -> Result<(Alphabet, Self), FormatError> {
        let start = graph.nodes.iter().position(|node| node.name == START);
        let start = start.ok_or_else(|| FormatError::new(format!("there is no node {START}")))?;
        let state = |node: usize| node - usize::from(node > start);
        let states = graph.nodes.len() - 1;
        let final_weights = graph.nodes.iter().filter(|node| node.name != START).map(|node| {
            node.label.map_or(Ok(0.0), |label| Ok(name_and_weight(label, node.line)?.1))
        });
        let final_weights = final_weights.collect::<Result<Vec<f64>, FormatError>>()?;

        let mut initial = DVector::zeros(states);
        let (mut names, mut transitions) = (Vec::new(), Vec::<DMatrix<f64>>::new());
        let mut symbols = FxHashMap::default();
        for edge in &graph.edges {
            if edge.to == start {
                return Err(FormatError::at(edge.line, format!("an edge leads into {START}")));
            }
            if edge.from == start {
                initial[state(edge.to)] += weight(edge.label, edge.line)?;
                continue;
            }
            let (name, weight) = name_and_weight(edge.label, edge.line)?;
            let symbol = *symbols.entry(name.clone()).or_insert(names.len());
            if symbol == names.len() {
                check_transitions(states, states.saturating_mul(symbol + 1))?;
                names.push(name);
                transitions.push(DMatrix::zeros(states, states));
            }
            transitions[symbol][(state(edge.from), state(edge.to))] += weight;
        }
        let wfa = Self::new(initial, transitions, final_weights.into());
        Ok((Alphabet::new(names).map_err(FormatError::new)?, wfa.map_err(FormatError::new)?))
    }
}

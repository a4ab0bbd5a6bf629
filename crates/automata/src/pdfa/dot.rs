//! Probabilistic automata in DOT.

use rustc_hash::FxHashSet;

use super::{Move, Pdfa};
use crate::formats::dot::{Graph, name_and_weight, quote};
use crate::formats::{FormatError, check_transitions};
use crate::{Alphabet, Moore, State};

const START: &str = "__start0";

impl Pdfa {
    /// A graph of `kind="pdfa"`. An edge is labelled `symbol / probability`, and a state
    /// `name / probability of the end`.
    pub fn to_dot(&self, alphabet: &Alphabet) -> String {
        let mut text = "digraph pdfa {\nkind=\"pdfa\";\n".to_owned();
        for state in State::all(self.states()) {
            text +=
                &format!("s{0} [label=\"s{0} / {1:?}\"];\n", state.0, self.end_probability(state));
        }
        for state in State::all(self.states()) {
            for Move { step, probability } in self.moves(state) {
                let Some((symbol, target)) = step else { continue };
                let label = quote(&format!("{} / {probability:?}", alphabet.name(symbol)));
                text += &format!("s{} -> s{} [label={label}];\n", state.0, target.0);
            }
        }
        format!("{text}{START} [label=\"\", shape=none];\n{START} -> s0 [label=\"\"];\n}}\n")
    }

    /// Reads what [`to_dot`](Self::to_dot) writes. A missing edge has the probability 0, and so has
    /// the end in a state without a label.
    pub fn from_dot(graph: &Graph<'_>) -> Result<(Alphabet, Self), FormatError> {
        let is_marker = |node: usize| graph.nodes[node].name == START;
        let (arrows, edges): (Vec<_>, Vec<_>) =
            graph.edges.iter().partition::<Vec<&_>, _>(|edge| is_marker(edge.from));
        let ([arrow], false) = (&arrows[..], graph.edges.iter().any(|edge| is_marker(edge.to)))
        else {
            let fault =
                format!("mark the start state with one edge from {START}, and none into it");
            return Err(FormatError::new(fault));
        };
        let others = (0..graph.nodes.len()).filter(|&node| node != arrow.to && !is_marker(node));
        let nodes = Vec::from_iter(std::iter::once(arrow.to).chain(others));
        let mut state_of = vec![State::START; graph.nodes.len()];
        State::all(nodes.len()).zip(&nodes).for_each(|(state, &node)| state_of[node] = state);

        let labels = edges.iter().map(|edge| name_and_weight(edge.label, edge.line));
        let labels: Vec<(String, f64)> = labels.collect::<Result<_, _>>()?;
        let mut seen = FxHashSet::default();
        let names = labels.iter().map(|(name, _)| name).filter(|&name| seen.insert(name));
        let alphabet = Alphabet::new(names).map_err(FormatError::new)?;
        let symbols = alphabet.len();
        check_transitions(nodes.len(), symbols)?;

        let mut targets = vec![None; nodes.len() * symbols];
        let mut probabilities = vec![0.0; nodes.len() * (symbols + 1)];
        for (edge, (name, probability)) in edges.iter().zip(&labels) {
            let row = state_of[edge.from].index();
            let column = alphabet.symbol(name).unwrap_or_default().index();
            if targets[row * symbols + column].replace(state_of[edge.to]).is_some() {
                let from = graph.nodes[edge.from].name;
                let fault = format!("{from} has a second edge for {name:?}; make it deterministic");
                return Err(FormatError::at(edge.line, fault));
            }
            probabilities[row * (symbols + 1) + column] = *probability;
        }
        for (row, &node) in probabilities.chunks_exact_mut(symbols + 1).zip(&nodes) {
            if let Some(label) = graph.nodes[node].label {
                row[symbols] = name_and_weight(label, graph.nodes[node].line)?.1;
            }
        }
        let targets = targets.into_iter().map(Option::unwrap_or_default).collect();
        let transitions = Moore::from_table(symbols, targets, vec![(); nodes.len()]);
        let pdfa = transitions.and_then(|transitions| Self::new(transitions, probabilities));
        Ok((alphabet, pdfa.map_err(FormatError::new)?))
    }
}

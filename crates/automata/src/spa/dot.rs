//! Systems in DOT: a cluster for each procedure N, between the nodes `__startN` and `__returnN`,
//! which are labelled with its call and return symbols.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::json::{Stored, StoredProcedure};
use super::{Role, Spa};
use crate::formats::FormatError;
use crate::formats::dot::{Edge, Graph, quote, unescape};
use crate::{Alphabet, State, Symbol};

const START: &str = "__start";
const RETURN: &str = "__return";

impl Spa {
    /// The system in DOT, with one edge for each state and each internal or call symbol.
    pub fn to_dot(&self, alphabet: &Alphabet) -> String {
        let label = |symbol: Option<Symbol>| quote(symbol.map_or("", |s| alphabet.name(s)));
        let mut text = "digraph spa {\nkind=\"spa\";\n".to_owned();
        for procedure in self.signature.procedures() {
            let (p, dfa) = (procedure.index(), self.procedure(procedure));
            let (call, closer) = self.signature.brackets(procedure).unzip();
            text += &format!("subgraph cluster_{p} {{\n");
            text += &format!("{START}{p} [label={}, shape=none];\n", label(call));
            text += &format!("{RETURN}{p} [label={}, shape=none];\n", label(closer));
            text += &format!("{START}{p} -> p{p}s0;\n");
            for state @ State(s) in State::all(dfa.states()) {
                let shape = if dfa.output(state) { "doublecircle" } else { "circle" };
                text += &format!("p{p}s{s} [label=\"s{s}\", shape={shape}];\n");
                for (symbol, State(to)) in Symbol::all(dfa.symbols()).zip(dfa.successors(state)) {
                    if self.signature.role(symbol) != Role::Return {
                        text +=
                            &format!("p{p}s{s} -> p{p}s{to} [label={}];\n", label(Some(symbol)));
                    }
                }
                if dfa.output(state) && closer.is_some() {
                    text += &format!("p{p}s{s} -> {RETURN}{p} [style=dashed];\n");
                }
            }
            text += "}\n";
        }
        text + "}\n"
    }

    /// Reads what [`to_dot`](Self::to_dot) writes. The start procedure is first, and a missing
    /// edge rejects.
    pub fn from_dot(graph: &Graph<'_>) -> Result<(Alphabet, Self), FormatError> {
        let is = |marker, node: usize| graph.nodes[node].name.starts_with(marker);
        let (arrows, edges): (Vec<&Edge<'_>>, Vec<_>) =
            graph.edges.iter().filter(|edge| !is(RETURN, edge.to)).partition(|e| is(START, e.from));
        let mut reader = Reader {
            graph,
            outgoing: vec![Vec::new(); graph.nodes.len()],
            taken: vec![false; graph.nodes.len()],
        };
        edges.iter().for_each(|edge| reader.outgoing[edge.from].push(edge));
        let labels: FxHashMap<&str, String> = (graph.nodes.iter())
            .filter_map(|node| Some((node.name, unescape(node.label.filter(|l| !l.is_empty())?))))
            .collect();

        let mut procedures = Vec::new();
        for arrow in arrows {
            let marker = graph.nodes[arrow.from].name;
            let call = labels.get(marker).cloned();
            let closer = labels.get(marker.replacen(START, RETURN, 1).as_str()).cloned();
            procedures.push(StoredProcedure { call, closer, ..reader.states_after(arrow)? });
        }
        let brackets = procedures.iter().flat_map(|p| [p.call.clone(), p.closer.clone()]).flatten();
        let mut seen = FxHashSet::default();
        let names = edges.iter().map(|edge| unescape(edge.label)).chain(brackets);
        let alphabet = names.filter(|name| seen.insert(name.clone())).collect();
        Stored { alphabet, procedures }.build()
    }
}

struct Reader<'a> {
    graph: &'a Graph<'a>,
    outgoing: Vec<Vec<&'a Edge<'a>>>,
    /// Whether each node is a state of some procedure by now.
    taken: Vec<bool>,
}

impl Reader<'_> {
    /// The states that a start `arrow` leads to.
    fn states_after(&mut self, arrow: &Edge<'_>) -> Result<StoredProcedure, FormatError> {
        let (mut accepting, mut transitions) = (Vec::new(), Vec::new());
        let mut nodes = vec![arrow.to];
        let mut numbers = FxHashMap::from_iter([(arrow.to, 0)]);
        while let Some(&node) = nodes.get(transitions.len()) {
            let state = &self.graph.nodes[node];
            let fault = |line, what: &str| FormatError::at(line, format!("{} {what}", state.name));
            if std::mem::replace(&mut self.taken[node], true) {
                return Err(fault(state.line, "is in two procedures; give each its own states"));
            }
            let mut targets = BTreeMap::new();
            for edge in &self.outgoing[node] {
                let target = *numbers.entry(edge.to).or_insert_with(|| {
                    nodes.push(edge.to);
                    nodes.len() as u32 - 1
                });
                if edge.label.is_empty() {
                    return Err(fault(edge.line, "has an edge that reads no symbol; label it"));
                }
                if targets.insert(unescape(edge.label), target).is_some_and(|old| old != target) {
                    return Err(fault(edge.line, "has two edges for one symbol; keep one"));
                }
            }
            accepting.extend(state.accepting.then_some(numbers[&node]));
            transitions.push(targets);
        }
        Ok(StoredProcedure { call: None, closer: None, accepting, transitions })
    }
}

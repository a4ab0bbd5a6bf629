//! Where values go in a graph, as far as its nodes show without being run.

use rustc_hash::FxHashSet;

use super::proto::{Graph, Node};

pub(super) type Names<'g> = FxHashSet<&'g str>;

/// Whether `node` hands the values of its first input on, changing at most their order or type.
pub(super) fn moves(node: &Node) -> bool {
    node.is(&["Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Expand", "Tile"])
        || node.is(&["Identity", "Cast", "Gather", "Slice"])
}

/// The nodes that `output` depends on, in order, and the values that they read.
pub(super) fn needed<'g>(graph: &'g Graph, output: &'g str) -> (Vec<&'g Node>, Names<'g>) {
    let mut names = Names::from_iter([output]);
    let mut nodes = Vec::new();
    for node in graph.nodes.iter().rev() {
        if node.outputs.iter().any(|name| !name.is_empty() && names.contains(name.as_str())) {
            names.extend(reads(node));
            nodes.push(node);
        }
    }
    nodes.reverse();
    (nodes, names)
}

/// All that `node` reads. A subgraph reads values from outside without naming them as inputs.
pub(super) fn reads(node: &Node) -> Vec<&str> {
    let mut names: Vec<&str> = node.inputs.iter().map(String::as_str).collect();
    for graph in node.subgraphs() {
        names.extend(graph.outputs.iter().map(|port| port.name.as_str()));
        names.extend(graph.nodes.iter().flat_map(reads));
    }
    names
}

/// The nodes of `graph` and of all its subgraphs.
pub(super) fn all_nodes(graph: &Graph) -> Vec<&Node> {
    let with_inner = |node| Node::subgraphs(node).flat_map(all_nodes).chain([node]);
    graph.nodes.iter().flat_map(with_inner).collect()
}

/// `source`, and what is made of it by nodes that `pass` their first input on.
pub(super) fn copies<'g>(
    graph: &'g Graph,
    source: &'g str,
    pass: impl Fn(&Node) -> bool,
) -> Names<'g> {
    let mut names = Names::from_iter([source]);
    for node in &graph.nodes {
        if pass(node) && node.input(0).is_some_and(|name| names.contains(name)) {
            names.extend(node.outputs.first().map(String::as_str));
        }
    }
    names
}

/// Adds to `names` all that is computed from them by nodes that `pass`.
pub(super) fn spread<'g>(graph: &'g Graph, names: &mut Names<'g>, pass: impl Fn(&Node) -> bool) {
    for node in graph.nodes.iter().filter(|node| pass(node)) {
        if reads(node).iter().any(|name| names.contains(name)) {
            names.extend(node.outputs.iter().map(String::as_str).filter(|name| !name.is_empty()));
        }
    }
}

//! DFAs and Moore machines in DOT, in the dialects of AALpy and AutomataLib.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dot::{Edge, Graph, Node, escape, quote, unescape};
use super::{FormatError, check_transitions, other_machines};
use crate::{Alphabet, Class, Dfa, Label, Moore, NamedMoore, State, Symbol};

impl Dfa {
    /// The DFA in DOT, with one edge for each state and symbol.
    pub fn to_dot(&self, alphabet: &Alphabet) -> String {
        write(
            "dfa",
            self,
            |_, symbol| quote(alphabet.name(symbol)),
            |state| {
                let shape = if self.output(state) { "doublecircle" } else { "circle" };
                format!("label=\"s{}\", shape={shape}", state.0)
            },
        )
    }

    /// Reads a DFA whose accepting states have a double outline. A missing edge rejects, and the
    /// symbols are in the order of their first edges.
    pub fn from_dot(graph: &Graph<'_>) -> Result<(Alphabet, Self), FormatError> {
        let (start, states) = states(graph)?;
        let outputs = states.iter().map(|&node| graph.nodes[node].accepting).collect();
        let read = read(graph, start, &states, outputs, || false)?;
        check_some_accept(graph, &states).map(|()| read)
    }
}

impl NamedMoore {
    /// The machine in DOT, with each state labelled `name|output`.
    pub fn to_dot(&self, alphabet: &Alphabet) -> String {
        write(
            "moore",
            self.machine(),
            |_, symbol| quote(alphabet.name(symbol)),
            |state| {
                let mut output = escape(self.output(state), "|{}<>");
                if output.starts_with(' ') || output.ends_with(' ') {
                    output = output.replace(' ', "\\ ");
                }
                format!("label=\"s{}|{output}\", shape=record, style=rounded", state.0)
            },
        )
    }

    /// Whether `graph` is a Moore machine: its labels hold outputs, or they repeat, as names would
    /// not. Beside accepting states, every label must hold one, and say more than the verdict does.
    pub fn is_in(graph: &Graph<'_>) -> bool {
        if let Some(kind @ ("dfa" | "moore")) = graph.kind {
            return kind == "moore";
        }
        if graph.nodes.iter().any(|node| node.accepting) {
            let states = || graph.nodes.iter().filter(|node| own_label(node).is_some());
            let outputs = |accepting: bool| -> FxHashSet<_> {
                states().filter(|node| node.accepting == accepting).map(output_of).collect()
            };
            let (accepting, rejecting) = (outputs(true), outputs(false));
            let are_verdicts = accepting.len() <= 1 && rejecting.len() <= 1;
            return states().all(|node| output_of(node).is_some()) && !are_verdicts;
        }
        let mut seen = FxHashSet::default();
        has_named_outputs(graph)
            || graph.nodes.iter().filter_map(own_label).any(|label| !seen.insert(label))
    }

    /// Reads a machine whose states are labelled `name|output`, `name / output` or just `output`.
    /// Classes are in ascending order, by value if all are integers. A missing edge leads to an
    /// empty output.
    pub fn from_dot(graph: &Graph<'_>) -> Result<(Alphabet, Self), FormatError> {
        let (start, states) = states(graph)?;
        let are_named = has_named_outputs(graph);
        let output = |&node: &usize| {
            let node @ Node { name, line, .. } = &graph.nodes[node];
            let advice = || format!("state {name} has no output; label it \"{name}|OUTPUT\"");
            let output = if are_named { output_of(node) } else { own_label(node).map(unescape) };
            output.ok_or_else(|| FormatError::at(*line, advice()))
        };
        let outputs: Vec<String> = states.iter().map(output).collect::<Result<_, _>>()?;
        let mut classes = outputs.clone();
        classes.sort_by_cached_key(|name| (name.parse().unwrap_or(i64::MAX), name.clone()));
        classes.dedup();
        let numbers: FxHashMap<&String, Class> = classes.iter().zip(0..).collect();
        let outputs = outputs.iter().map(|name| numbers[name]).collect();
        let (alphabet, machine) = read(graph, start, &states, outputs, || {
            classes.iter().position(String::is_empty).unwrap_or_else(|| {
                classes.push(String::new());
                classes.len() - 1
            }) as Class
        })?;
        Ok((alphabet, Self::new(machine, classes).map_err(FormatError::new)?))
    }
}

/// AALpy reads line by line, so each statement has its own, in the shape that it expects.
pub(super) fn write<O: Label>(
    name: &str,
    machine: &Moore<O>,
    label: impl Fn(State, Symbol) -> String,
    attributes: impl Fn(State) -> String,
) -> String {
    let mut text = format!("digraph {name} {{\n");
    for state in State::all(machine.states()) {
        text += &format!("s{} [{}];\n", state.0, attributes(state));
    }
    for state in State::all(machine.states()) {
        for (symbol, target) in Symbol::all(machine.symbols()).zip(machine.successors(state)) {
            let label = label(state, symbol);
            text += &format!("s{} -> s{} [label={label}];\n", state.0, target.0);
        }
    }
    text + "__start0 [label=\"\", shape=none];\n__start0 -> s0 [label=\"\"];\n}\n"
}

/// Whether any state accepts or has an output.
pub(super) fn has_state_outputs(graph: &Graph<'_>) -> bool {
    has_named_outputs(graph) || graph.nodes.iter().any(|node| node.accepting)
}

/// Whether `edge` only points to the start state.
pub(super) fn is_arrow(graph: &Graph<'_>, edge: &Edge<'_>) -> bool {
    edge.label.is_empty() || graph.nodes[edge.from].name.starts_with("__start")
}

fn has_named_outputs(graph: &Graph<'_>) -> bool {
    graph.nodes.iter().any(|node| output_of(node).is_some())
}

/// Graphviz writes `\N` for "the node's name".
fn own_label<'a>(node: &Node<'a>) -> Option<&'a str> {
    node.label.filter(|label| !["", "\\N"].contains(&label.trim()))
}

/// What follows the first `|` of a record, or the `/` of AutomataLib.
fn output_of(node: &Node<'_>) -> Option<String> {
    let label = node.label?;
    let label = label.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(label);
    let (_, output) = label.split_once('|').or_else(|| label.split_once('/'))?;
    let output = output.trim_start_matches(' ');
    Some(unescape(if output.ends_with("\\ ") { output } else { output.trim_end_matches(' ') }))
}

/// The node that only points to the start state, and the other nodes, start state first.
pub(super) fn states(graph: &Graph<'_>) -> Result<(usize, Vec<usize>), FormatError> {
    if !is_literal(graph) {
        other_machines::check_state_labels(graph)?;
    }
    other_machines::check_one_start(graph)?;
    let is_arrow = |edge: &&Edge<'_>| is_arrow(graph, edge);
    let mut arrows = graph.edges.iter().filter(is_arrow);
    let arrow = arrows.next().ok_or_else(|| {
        FormatError::new("no start state is marked; add an edge such as `__start0 -> s0`")
    })?;
    let is_state = |node| {
        graph.edges.iter().any(|edge| edge.to == node || (edge.from == node && !is_arrow(&edge)))
    };
    if let Some(edge) = if is_state(arrow.from) { Some(arrow) } else { arrows.next() } {
        let (from, to) = (graph.nodes[edge.from].name, graph.nodes[edge.to].name);
        let message = format!(
            "the edge {from} -> {to} reads no symbol; label it, and mark just one start state"
        );
        return Err(FormatError::at(edge.line, message));
    }
    let others = (0..graph.nodes.len()).filter(|&node| node != arrow.from && node != arrow.to);
    Ok((arrow.from, std::iter::once(arrow.to).chain(others).collect()))
}

/// Fills the table of `states`. Missing edges lead to a new sink, whose output is `undefined`.
fn read<O: Label>(
    graph: &Graph<'_>,
    start_marker: usize,
    states: &[usize],
    mut outputs: Vec<O>,
    undefined: impl FnOnce() -> O,
) -> Result<(Alphabet, Moore<O>), FormatError> {
    let edges = graph.edges.iter().copied().filter(|edge| edge.from != start_marker);
    let edges = Vec::from_iter(edges);
    if !is_literal(graph) {
        other_machines::check_labels(&edges, has_state_outputs(graph))?;
    }
    let Table { alphabet, targets, .. } = Table::of(graph, states, &edges, unescape)?;
    if targets.len() > states.len() * alphabet.len() {
        outputs.push(undefined());
    }
    let machine = Moore::from_table(alphabet.len(), targets, outputs).map_err(FormatError::new)?;
    Ok((alphabet, machine))
}

/// The transitions that some edges draw.
pub(super) struct Table {
    /// The symbols, in the order of their first edges.
    pub(super) alphabet: Alphabet,
    /// A row for each state, and if an edge is missing, one for the sink to which that leads.
    pub(super) targets: Vec<State>,
    /// The position of each edge among the targets.
    pub(super) cells: Vec<usize>,
}

impl Table {
    /// Of `edges` between the nodes `states`. `name` gives the symbol of a label.
    pub(super) fn of(
        graph: &Graph<'_>,
        states: &[usize],
        edges: &[Edge<'_>],
        name: fn(&str) -> String,
    ) -> Result<Self, FormatError> {
        let mut seen = FxHashSet::default();
        let names = edges.iter().map(|edge| name(edge.label));
        let names = names.filter(|name| seen.insert(name.clone()));
        let alphabet = Alphabet::new(names).map_err(FormatError::new)?;
        let symbols = alphabet.len();
        check_transitions(states.len(), symbols)?;
        let sink = State::new(states.len());
        let mut rows = vec![sink; graph.nodes.len()];
        State::all(states.len()).zip(states).for_each(|(state, &node)| rows[node] = state);
        let mut targets = vec![sink; states.len() * symbols];
        let mut cells = Vec::with_capacity(edges.len());
        for edge in edges {
            let column = alphabet.symbol(&name(edge.label)).unwrap_or_default().index();
            let cell = rows[edge.from].index() * symbols + column;
            if targets[cell] != sink && targets[cell] != rows[edge.to] {
                return Err(second_edge(graph, edge));
            }
            targets[cell] = rows[edge.to];
            cells.push(cell);
        }
        if targets.contains(&sink) {
            targets.resize(targets.len() + symbols, sink);
        }
        Ok(Self { alphabet, targets, cells })
    }
}

pub(super) fn second_edge(graph: &Graph<'_>, edge: &Edge<'_>) -> FormatError {
    let from = graph.nodes[edge.from].name;
    let name = unescape(edge.label);
    let message = format!("{from} has a second edge for {name:?}; make it deterministic");
    FormatError::at(edge.line, message)
}

/// Whether each label is one symbol whatever it looks like: the file says so, or autex wrote it.
pub(super) fn is_literal(graph: &Graph<'_>) -> bool {
    let Some((marker, states)) = graph.nodes.split_last() else { return false };
    let symbols = (graph.edges.len().saturating_sub(1) / states.len().max(1)).max(1);
    let is_in_its_row = |(at, edge): (usize, &Edge<'_>)| {
        edge.from == at / symbols
            && (edge.from == states.len() || edge.label == graph.edges[at % symbols].label)
    };
    let is_numbered =
        |(row, node): (usize, &Node<'_>)| node.name.strip_prefix('s') == Some(&row.to_string());
    let is_ours = matches!(graph.name, Some("dfa" | "moore"))
        && marker.name == "__start0"
        && states.iter().enumerate().all(is_numbered)
        && states.iter().all(|node| node.label.is_some_and(|label| label.starts_with(node.name)))
        && graph.edges.iter().enumerate().all(is_in_its_row);
    is_ours || matches!(graph.kind, Some("dfa" | "moore" | "mealy"))
}

/// Verdicts that are marked in some other way, as by colour, would read as a DFA that accepts
/// nothing. A real one needs only one state.
fn check_some_accept(graph: &Graph<'_>, states: &[usize]) -> Result<(), FormatError> {
    let nodes = || states.iter().map(|&node| &graph.nodes[node]);
    let says_more = |node: &Node<'_>| {
        node.is_marked
            || own_label(node).is_some_and(|label| !label.chars().all(char::is_alphanumeric))
    };
    if is_literal(graph)
        || nodes().any(|node| node.accepting)
        || (states.len() == 1 && !nodes().any(says_more))
    {
        return Ok(());
    }
    Err(FormatError::new(
        "no state accepts or has an output; give accepting states `shape=doublecircle`, or label \
         each state \"NAME|OUTPUT\", or add the graph attribute kind=\"dfa\" if it really \
         accepts nothing",
    ))
}

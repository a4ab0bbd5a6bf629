//! Mealy machines in DOT: `input/output` as AALpy writes it, or `input / output` as AutomataLib does.

use super::dot::{Edge, Graph, escape, unescape};
use super::finite_dot::{self, Table};
use super::{FormatError, other_machines};
use crate::{Alphabet, Mealy, NamedMealy, State, Symbol};

impl NamedMealy {
    /// The machine in DOT, with each edge labelled `input/output`.
    pub fn to_dot(&self, alphabet: &Alphabet) -> String {
        let names = self.names();
        let label = |state: State, symbol: Symbol| {
            let input = padded(escape(alphabet.name(symbol), "/"));
            let output = padded(escape(names.step(state, symbol).1, "")).replace(" / ", " \\/ ");
            format!("\"{input}/{output}\"")
        };
        let state = |state: State| format!("label=\"s{}\"", state.0);
        let text = finite_dot::write("mealy", names.control(), label, state);

        // Other tools know no `kind`, so it is written only if the labels look like something else.
        let is_plain = Graph::parse(&text)
            .is_ok_and(|graph| Self::is_in(&graph) && Self::from_dot(&graph).is_ok());
        if is_plain { text } else { text.replacen('\n', "\nkind=\"mealy\";\n", 1) }
    }

    /// Whether `graph` is a Mealy machine: each edge has an output, and no state has one or accepts.
    pub fn is_in(graph: &Graph<'_>) -> bool {
        if let Some(kind) = graph.kind {
            return kind == "mealy";
        }
        let mut edges = graph.edges.iter().filter(|edge| !finite_dot::is_arrow(graph, edge));
        // Our own DFA has no state outputs either, if it accepts nothing.
        !finite_dot::has_state_outputs(graph)
            && !finite_dot::is_literal(graph)
            && edges.clone().next().is_some()
            && edges.all(|edge| split(edge.label, false).is_some())
    }

    /// Reads a machine whose edges are labelled `input/output`. Outputs are in ascending order, by
    /// value if they are integers. From a missing edge on, all outputs are empty.
    pub fn from_dot(graph: &Graph<'_>) -> Result<(Alphabet, Self), FormatError> {
        let (marker, states) = finite_dot::states(graph)?;
        let whole = Vec::from_iter(graph.edges.iter().copied().filter(|edge| edge.from != marker));
        let is_spaced = whole.iter().all(|edge| edge.label.contains(" / "));
        let mut inputs = Vec::new();
        let mut outputs = Vec::new();
        for edge in &whole {
            let (input, output) = split(edge.label, is_spaced).ok_or_else(|| {
                let label = unescape(edge.label);
                let cause = format!("the label {label:?} has no output; write \"INPUT/OUTPUT\"");
                FormatError::at(edge.line, cause)
            })?;
            inputs.push(Edge { label: input, ..*edge });
            outputs.push(text(output));
        }
        if graph.kind.is_none() {
            other_machines::check_mealy_labels(&whole, &inputs)?;
        }

        let Table { alphabet, targets, cells } = Table::of(graph, &states, &inputs, text)?;
        let mut table = vec![None; targets.len()];
        for ((edge, output), cell) in inputs.iter().zip(&outputs).zip(cells) {
            if table[cell].replace(output.as_str()).is_some_and(|earlier| earlier != output) {
                return Err(finite_dot::second_edge(graph, edge));
            }
        }
        let table = table.into_iter().map(Option::unwrap_or_default).collect();
        let machine =
            Mealy::from_table(alphabet.len(), targets, table).map_err(FormatError::new)?;
        Ok((alphabet, machine.named()))
    }
}

/// The input and the output of `label`, still escaped. They stand around the first slash that is not
/// escaped, or with `is_spaced` around the first that has a space on each side.
fn split(label: &str, is_spaced: bool) -> Option<(&str, &str)> {
    let is_escaped =
        |at: usize| label[..at].bytes().rev().take_while(|&b| b == b'\\').count() % 2 == 1;
    let slash = match is_spaced {
        true => label.find(" / ")? + 1,
        false => label.match_indices('/').map(|(at, _)| at).find(|&at| !is_escaped(at))?,
    };
    let trimmed = |start: usize, end: usize| {
        let last = start + label[start..end].trim_end_matches(' ').len();
        label[start..last + usize::from(last < end && is_escaped(last))].trim_start_matches(' ')
    };
    let input = trimmed(0, slash);
    (!input.is_empty()).then(|| (input, trimmed(slash + 1, label.len())))
}

/// The text of one side of a label, in which a slash may be escaped too.
fn text(side: &str) -> String {
    let parts = side.split("\\\\").map(|part| unescape(&part.replace("\\/", "/")));
    Vec::from_iter(parts).join("\\")
}

/// Spaces around the slash only set it off, so those of a name that begins or ends in one are escaped.
fn padded(escaped: String) -> String {
    let is_padded = escaped.starts_with(' ') || escaped.ends_with(' ');
    if is_padded { escaped.replace(' ', "\\ ") } else { escaped }
}

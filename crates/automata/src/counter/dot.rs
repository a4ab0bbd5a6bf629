//! Counter automata in DOT.

use rustc_hash::FxHashMap;

use super::CounterAutomaton;
use super::guard::split_counter;
use super::rules::{Builder, format_update};
use crate::formats::FormatError;
use crate::formats::dot::{Edge, Graph, quote, unescape};
use crate::{Alphabet, Class, Symbol};

const START: &str = "__start0";

impl CounterAutomaton {
    /// A graph of `kind="counter"`. The edge from `__start0` has the initial values, a state's label
    /// has a line for each output, and a transition is labelled `symbol / guard / update`.
    pub fn to_dot(&self, alphabet: &Alphabet) -> String {
        let initial = self.initial.iter().zip(1..).map(|(count, at)| format!("c{at} = {count}"));
        let mut lines =
            vec!["kind=\"counter\"".into(), format!("{START} [label=\"\", shape=none]")];
        for (state, rules) in self.output_rules().into_iter().enumerate() {
            let outputs = rules.into_iter().map(|(guard, class)| self.output_text(class, &[guard]));
            let label: Vec<String> = [format!("s{state}")].into_iter().chain(outputs).collect();
            lines.push(format!("s{state} [label={}]", quote(&label.join("\n"))));
        }
        lines.push(format!("{START} -> s0 [label={}]", quote(&Vec::from_iter(initial).join(", "))));
        for (from, symbol, guard, transition) in self.transition_rules() {
            let update = format_update(transition.add);
            let label = quote(&format!("{} / {guard} / {update}", alphabet.name(symbol)));
            lines.push(format!("s{} -> s{} [label={label}]", from.0, transition.target.0));
        }
        format!("digraph counter {{\n  {};\n}}\n", lines.join(";\n  "))
    }

    /// Reads what [`to_dot`](Self::to_dot) writes. A missing output or transition gives class 0.
    pub fn from_dot(graph: &Graph<'_>) -> Result<(Alphabet, Self), FormatError> {
        let (entries, edges): (Vec<&Edge<'_>>, Vec<_>) =
            graph.edges.iter().partition(|edge| graph.nodes[edge.from].name == START);
        let [entry] = entries[..] else {
            let found = entries.len();
            return Err(FormatError::new(format!("{found} edges leave {START}; draw exactly one")));
        };
        if let Some(edge) = graph.edges.iter().find(|edge| edge.to == entry.from) {
            return Err(FormatError::at(edge.line, format!("an edge leads into {START}")));
        }
        let others = (0..graph.nodes.len()).filter(|&node| node != entry.from && node != entry.to);
        let nodes: Vec<usize> = [entry.to].into_iter().chain(others).collect();
        let states: FxHashMap<usize, usize> = nodes.iter().copied().zip(0..).collect();

        let (mut names, mut symbols, mut rules) = (Vec::new(), FxHashMap::default(), Vec::new());
        for edge in edges {
            let parts: Vec<&str> = edge.label.rsplitn(3, " / ").collect();
            let [update, guard, name] = parts[..] else {
                let fault = "lacks a part; write \"symbol / guard / update\"";
                return Err(FormatError::at(edge.line, format!("{:?} {fault}", edge.label)));
            };
            let symbol = *symbols.entry(unescape(name)).or_insert_with_key(|name| {
                names.push(name.clone());
                Symbol::new(names.len() - 1)
            });
            rules.push((
                edge.line,
                (states[&edge.from], symbol, guard),
                (states[&edge.to], update),
            ));
        }

        let initial = parse_initial(entry.label).map_err(|it| FormatError::at(entry.line, it))?;
        let mut builder =
            Builder::new(nodes.len(), names.len(), initial).map_err(FormatError::new)?;
        let mut is_classifier = false;
        for (state, node) in nodes.iter().map(|&node| &graph.nodes[node]).enumerate() {
            let label = unescape(node.label.unwrap_or_default());
            let ring = (node.accepting && label.lines().count() < 2).then_some("accepts");
            for line in label.lines().skip(1).chain(ring) {
                is_classifier |= line.starts_with("class");
                let added = parse_output(line)
                    .and_then(|(class, guard)| builder.output(state, guard, class));
                added.map_err(|fault| FormatError::at(node.line, fault))?;
            }
        }
        for (line, source, effect) in rules {
            builder.transition(source, effect).map_err(|fault| FormatError::at(line, fault))?;
        }
        let alphabet = Alphabet::new(names).map_err(FormatError::new)?;
        Ok((alphabet, builder.finish(is_classifier).map_err(FormatError::new)?))
    }
}

fn parse_initial(label: &str) -> Result<Vec<i8>, String> {
    let value = |(at, text): (usize, &str)| {
        let (counter, rest) = split_counter(text)?;
        rest.strip_prefix('=')?.replace('−', "-").parse().ok().filter(|_| counter == at)
    };
    let values = label.split_terminator(',').enumerate().map(value).collect::<Option<_>>();
    values.ok_or_else(|| {
        format!(
            "the initial values {label:?} are not understood; give up to three from -128 to 127, \
             in order, as in \"c1 = 0, c2 = 0\""
        )
    })
}

fn parse_output(line: &str) -> Result<(Class, &str), String> {
    let (output, guard) = line.split_once(" when ").unwrap_or((line, "any"));
    let class = match output.trim() {
        "accepts" => Some(1),
        "rejects" => Some(0),
        other => other.strip_prefix("class ").and_then(|number| number.parse().ok()),
    };
    class.map(|class| (class, guard)).ok_or_else(|| {
        format!(
            "the output {line:?} is not understood; write \"accepts when c1 > 0\" or \"class 2\""
        )
    })
}

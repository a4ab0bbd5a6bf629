//! The grammar of DOT, by recursive descent.

use rustc_hash::FxHashMap;

use super::tokens::Token::{Arrow, End, Mark};
use super::tokens::Tokens;
use super::{Edge, Graph, Node};
use crate::formats::FormatError;

const MAX_NESTING: usize = 64;
const MAX_NODES_AND_EDGES: usize = 1 << 24;

#[derive(Clone, Copy, Default)]
struct Attributes<'a> {
    label: Option<&'a str>,
    shape: Option<&'a str>,
    peripheries: Option<&'a str>,
    kind: Option<&'a str>,
    is_marked: bool,
}

impl<'a> Attributes<'a> {
    fn set(&mut self, key: &str, value: &'a str) {
        match key.to_ascii_lowercase().as_str() {
            "label" => self.label = Some(value),
            "shape" => self.shape = Some(value),
            "peripheries" => self.peripheries = Some(value),
            "kind" => self.kind = Some(value),
            key => self.is_marked |= ["accept", "final", "color"].iter().any(|it| key.contains(it)),
        }
    }

    /// These attributes, with those of `earlier` where they have none.
    fn or(self, earlier: Self) -> Self {
        Self {
            label: self.label.or(earlier.label),
            shape: self.shape.or(earlier.shape),
            peripheries: self.peripheries.or(earlier.peripheries),
            kind: self.kind.or(earlier.kind),
            is_marked: self.is_marked || earlier.is_marked,
        }
    }

    fn has_double_outline(self) -> bool {
        self.peripheries == Some("2")
            || self.shape.is_some_and(|shape| shape.to_ascii_lowercase().starts_with("double"))
    }
}

/// What a pair of braces hands on to the statements inside it.
#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    node: Attributes<'a>,
    edge: Attributes<'a>,
    subgraph: Option<&'a str>,
    depth: usize,
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    graph: Graph<'a>,
    graph_attributes: Attributes<'a>,
    node_attributes: Vec<Attributes<'a>>,
    positions: FxHashMap<&'a str, usize>,
}

pub(super) fn parse(text: &str) -> Result<Graph<'_>, FormatError> {
    let mut tokens = Tokens::new(text)?;
    tokens.eat_keyword("strict")?;
    if !tokens.eat_keyword("digraph")? {
        return Err(tokens.expected("`digraph`, with which an automaton in DOT begins"));
    }
    let mut parser = Parser::new(tokens);
    parser.whole_graph().map_err(|error| parser.tokens.blame_open_quote(error))?;

    let Parser { mut graph, graph_attributes, node_attributes, .. } = parser;
    graph.kind = graph_attributes.kind;
    for (node, attributes) in graph.nodes.iter_mut().zip(node_attributes) {
        node.label = attributes.label;
        node.accepting = attributes.has_double_outline();
        node.is_marked = attributes.is_marked;
    }
    Ok(graph)
}

impl<'a> Parser<'a> {
    fn new(tokens: Tokens<'a>) -> Self {
        let (graph, graph_attributes, node_attributes, positions) = Default::default();
        Self { tokens, graph, graph_attributes, node_attributes, positions }
    }

    fn whole_graph(&mut self) -> Result<(), FormatError> {
        self.graph.name = self.optional_name()?;
        self.block(Scope::default())?;
        self.tokens.eat(Mark(';'))?;
        self.tokens.expect(End)
    }

    fn optional_name(&mut self) -> Result<Option<&'a str>, FormatError> {
        let named = self.tokens.current != Mark('{');
        named.then(|| self.tokens.identifier("a name or `{`")).transpose()
    }

    fn block(&mut self, mut scope: Scope<'a>) -> Result<(), FormatError> {
        if scope.depth > MAX_NESTING {
            let message = format!("subgraphs nest deeper than the limit of {MAX_NESTING}");
            return Err(FormatError::at(self.tokens.line, message));
        }
        self.tokens.expect(Mark('{'))?;
        while !self.tokens.eat(Mark('}'))? {
            if !self.separator()? {
                self.statement(&mut scope)?;
            }
        }
        Ok(())
    }

    fn separator(&mut self) -> Result<bool, FormatError> {
        Ok(self.tokens.eat(Mark(';'))? || self.tokens.eat(Mark(','))?)
    }

    fn statement(&mut self, scope: &mut Scope<'a>) -> Result<(), FormatError> {
        if self.tokens.eat_keyword("node")? {
            scope.node = self.attributes()?.or(scope.node);
        } else if self.tokens.eat_keyword("edge")? {
            scope.edge = self.attributes()?.or(scope.edge);
        } else if self.tokens.eat_keyword("graph")? {
            self.graph_attributes = self.attributes()?.or(self.graph_attributes);
        } else if self.tokens.eat_keyword("subgraph")? || self.tokens.current == Mark('{') {
            let subgraph = self.optional_name()?.or(scope.subgraph);
            self.block(Scope { subgraph, depth: scope.depth + 1, ..*scope })?;
        } else {
            let line = self.tokens.line;
            let name = self.tokens.identifier("a node, an edge or `}`")?;
            if self.tokens.eat(Mark('='))? {
                self.graph_attributes.set(name, self.tokens.identifier("a value")?);
            } else {
                self.nodes_or_edges(name, line, scope)?;
            }
        }
        Ok(())
    }

    /// `a, b [...]` or `a -> b -> c [...]`, from just after the first name.
    fn nodes_or_edges(
        &mut self,
        first: &'a str,
        line: usize,
        scope: &Scope<'a>,
    ) -> Result<(), FormatError> {
        let mut nodes = vec![self.node(first, line, scope)?];
        let joint = if self.tokens.current == Arrow { Arrow } else { Mark(',') };
        while self.tokens.eat(joint)? {
            let name = self.tokens.identifier("the name of one node")?;
            nodes.push(self.node(name, line, scope)?);
            self.check_size(nodes.len())?;
        }
        if joint == Arrow {
            if self.tokens.current == Mark(',') {
                return Err(self.tokens.expected("one target for each edge"));
            }
            let label = self.attributes()?.or(scope.edge).label.unwrap_or_default();
            let edge = |pair: &[usize]| Edge { from: pair[0], to: pair[1], label, line };
            self.graph.edges.extend(nodes.windows(2).map(edge));
        } else {
            let attributes = self.attributes()?;
            for node in nodes {
                self.node_attributes[node] = attributes.or(self.node_attributes[node]);
            }
        }
        self.check_size(0)
    }

    fn check_size(&self, pending: usize) -> Result<(), FormatError> {
        if self.graph.nodes.len() + self.graph.edges.len() + pending > MAX_NODES_AND_EDGES {
            let message = format!("over the limit of {MAX_NODES_AND_EDGES} nodes and edges");
            return Err(FormatError::at(self.tokens.line, message));
        }
        Ok(())
    }

    /// The position of the node `name`, which its first mention creates. Passes its port.
    fn node(
        &mut self,
        name: &'a str,
        line: usize,
        scope: &Scope<'a>,
    ) -> Result<usize, FormatError> {
        while self.tokens.eat(Mark(':'))? {
            self.tokens.identifier("a port")?;
        }
        Ok(*self.positions.entry(name).or_insert_with(|| {
            let subgraph = scope.subgraph;
            let (label, accepting, is_marked) = (None, false, false);
            self.graph.nodes.push(Node { name, label, accepting, is_marked, subgraph, line });
            self.node_attributes.push(scope.node);
            self.graph.nodes.len() - 1
        }))
    }

    /// Any number of `[key=value, …]`.
    fn attributes(&mut self) -> Result<Attributes<'a>, FormatError> {
        let mut attributes = Attributes::default();
        while self.tokens.eat(Mark('['))? {
            while !self.tokens.eat(Mark(']'))? {
                let key = self.tokens.identifier("an attribute or `]`")?;
                self.tokens.expect(Mark('='))?;
                attributes.set(key, self.tokens.identifier("a value (put it in quotes)")?);
                self.separator()?;
            }
        }
        Ok(attributes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_and_edges_count_towards_one_limit() -> Result<(), FormatError> {
        let mut parser = Parser::new(Tokens::new("{ a -> b -> c }")?);
        parser.block(Scope::default())?;
        parser.check_size(MAX_NODES_AND_EDGES - 5)?;
        assert!(parser.check_size(MAX_NODES_AND_EDGES - 4).is_err());
        Ok(())
    }
}

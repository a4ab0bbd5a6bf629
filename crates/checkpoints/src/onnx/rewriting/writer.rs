//! Writes the nodes that stand in for one that the runtime lacks or gets wrong.

use crate::onnx::proto::{Attribute, FLOAT, Graph, Node, Port};

#[derive(Default)]
pub(super) struct Writer {
    pub(super) nodes: Vec<Node>,
    /// How many names it has made up.
    names: usize,
}

impl Writer {
    pub(super) fn name(&mut self) -> String {
        self.names += 1;
        format!("autex/\u{1}{}", self.names)
    }

    /// Adds a node with one output, and gives the name of that.
    pub(super) fn apply(&mut self, operator: &str, inputs: &[&str]) -> String {
        self.apply_with(operator, inputs, [])
    }

    pub(super) fn apply_with(
        &mut self,
        operator: &str,
        inputs: &[&str],
        attributes: impl IntoIterator<Item = Attribute>,
    ) -> String {
        self.apply_many(operator, inputs, attributes, 1).remove(0)
    }

    pub(super) fn apply_many(
        &mut self,
        operator: &str,
        inputs: &[&str],
        attributes: impl IntoIterator<Item = Attribute>,
        outputs: usize,
    ) -> Vec<String> {
        let outputs: Vec<_> = (0..outputs).map(|_| self.name()).collect();
        self.nodes.push(Node {
            operator: operator.into(),
            inputs: inputs.iter().map(|&name| name.into()).collect(),
            outputs: outputs.clone(),
            attributes: attributes.into_iter().collect(),
            ..Node::default()
        });
        outputs
    }

    /// Makes `value` known as `name`.
    pub(super) fn define(&mut self, name: &str, value: &str) {
        self.nodes.push(Node {
            operator: "Identity".into(),
            inputs: vec![value.into()],
            outputs: vec![name.into()],
            ..Node::default()
        });
    }

    pub(super) fn integer(&mut self, value: i64) -> String {
        self.apply_with("Constant", &[], [integer("value_int", value)])
    }

    pub(super) fn integers(&mut self, values: &[i64]) -> String {
        self.apply_with("Constant", &[], [integers("value_ints", values)])
    }

    pub(super) fn float(&mut self, value: f32) -> String {
        self.apply_with("Constant", &[], [float("value_float", value)])
    }

    pub(super) fn real(&mut self, value: &str) -> String {
        self.apply_with("Cast", &[value], [integer("to", FLOAT.into())])
    }

    pub(super) fn is_zero(&mut self, value: &str) -> String {
        let real = self.real(value);
        let zero = self.float(0.0);
        self.apply("Equal", &[&real, &zero])
    }

    /// `value` at one `index` of `axis`, which is dropped.
    pub(super) fn at(&mut self, value: &str, axis: i64, index: i64) -> String {
        let index = self.integer(index);
        self.apply_with("Gather", &[value, &index], [integer("axis", axis)])
    }

    /// Part `number` of the last axis, where each has `size` values.
    pub(super) fn part(&mut self, value: &str, number: i64, size: i64) -> String {
        let [start, end, axis] =
            [number * size, (number + 1) * size, -1].map(|n| self.integers(&[n]));
        self.apply("Slice", &[value, &start, &end, &axis])
    }

    /// `values` side by side along a new `axis`.
    pub(super) fn stack(&mut self, values: &[&str], axis: i64) -> String {
        let widen =
            |value: &&str| self.apply_with("Unsqueeze", &[value], [integers("axes", &[axis])]);
        let parts: Vec<_> = values.iter().map(widen).collect();
        self.apply_with("Concat", &names(&parts), [integer("axis", axis)])
    }

    pub(super) fn transpose(&mut self, value: &str, order: &[i64]) -> String {
        self.apply_with("Transpose", &[value], [integers("perm", order)])
    }

    /// The attribute `name`, with the subgraph whose outputs `write` gives.
    pub(super) fn subgraph(
        &mut self,
        name: &str,
        inputs: &[String],
        write: impl FnOnce(&mut Self) -> Vec<String>,
    ) -> Attribute {
        let outer = std::mem::take(&mut self.nodes);
        // Each output needs a node of its own within the subgraph.
        let outputs = write(self);
        let outputs = outputs.iter().map(|value| Port::named(&self.apply("Identity", &[value])));
        let outputs = outputs.collect();
        let graph = Graph {
            nodes: std::mem::replace(&mut self.nodes, outer),
            initializers: Vec::new(),
            inputs: inputs.iter().map(|name| Port::named(name)).collect(),
            outputs,
        };
        Attribute { name: name.into(), graph: Some(graph.into()), ..Attribute::default() }
    }
}

pub(super) fn names(values: &[String]) -> Vec<&str> {
    values.iter().map(String::as_str).collect()
}

pub(super) fn integer(name: &str, integer: i64) -> Attribute {
    Attribute { name: name.into(), integer, ..Attribute::default() }
}

pub(super) fn integers(name: &str, values: &[i64]) -> Attribute {
    Attribute { name: name.into(), integers: values.to_vec(), ..Attribute::default() }
}

pub(super) fn float(name: &str, float: f32) -> Attribute {
    Attribute { name: name.into(), float, ..Attribute::default() }
}

//! A graph as the runtime takes it: only what one output needs, in operators that it has.

use prost::Message;
use rustc_hash::FxHashSet;

use super::Graph;
use super::proto::{self, Attribute, Node, Port, Tensor};

/// A bias that shuts or opens a sigmoid gate for good.
const SATURATED: f32 = 1e4;

impl Graph {
    /// The file of a model that computes `output`.
    pub(super) fn rewritten(&self, output: &str) -> Vec<u8> {
        let mut needed = FxHashSet::from_iter([output]);
        let mut nodes: Vec<_> = self
            .proto
            .nodes
            .iter()
            .rev()
            .filter(|node| {
                let is_needed = node
                    .outputs
                    .iter()
                    .any(|name| !name.is_empty() && needed.contains(name.as_str()));
                if is_needed {
                    note_inputs(node, &mut needed);
                }
                is_needed
            })
            .collect();
        nodes.reverse();

        let tensors = self.proto.initializers.iter().filter(|it| needed.contains(it.name.as_str()));
        let mut graph = proto::Graph {
            nodes: Vec::new(),
            initializers: tensors.cloned().collect(),
            inputs: self.proto.inputs.clone(),
            outputs: vec![Port::named(output)],
        };
        for node in nodes {
            match node.operator.as_str() {
                "Scaler" => spell_out_scaler(node, &mut graph),
                "RNN" => self.elman_as_gru(node, &mut graph),
                "Dropout" => {
                    let [inputs, outputs] = [&node.inputs, &node.outputs]
                        .map(|all| all.iter().take(1).cloned().collect());
                    graph.nodes.push(Node {
                        inputs,
                        outputs,
                        operator: "Identity".into(),
                        ..Node::default()
                    });
                    Some(())
                }
                _ => None,
            }
            .unwrap_or_else(|| graph.nodes.push(node.clone()));
        }
        let operator_sets =
            vec![proto::OperatorSet { domain: String::new(), version: self.operator_set }];
        proto::Model { version: 8, graph: Some(graph), operator_sets, ..proto::Model::default() }
            .encode_to_vec()
    }

    /// The runtime has no `RNN`, which is a GRU whose update gate is shut and whose reset gate is open.
    fn elman_as_gru(&self, node: &Node, graph: &mut proto::Graph) -> Option<()> {
        let is_tanh =
            |it: &Attribute| it.texts.iter().all(|name| name.eq_ignore_ascii_case(b"tanh"));
        let constant = |at: usize| self.constants.get(node.inputs.get(at)?);
        let (input, recurrent) = (constant(1)?, constant(2)?);
        let [directions, units, _] = recurrent.shape[..] else { return None };
        let has_bias = node.inputs.get(3).is_some_and(|name| !name.is_empty());
        let bias = if has_bias { constant(3)?.floats() } else { vec![0.0; directions * 2 * units] };
        if !node.attributes.iter().all(is_tanh)
            || input.values.is_empty()
            || recurrent.values.is_empty()
        {
            return None;
        }
        let mut gru = Node { operator: "GRU".into(), ..node.clone() };
        gru.attributes.retain(|attribute| attribute.name != "activations");
        gru.attributes.push(Attribute {
            name: "linear_before_reset".into(),
            integer: 1,
            ..<_>::default()
        });
        gru.inputs.resize(gru.inputs.len().max(4), String::new());
        let gated = |values: Vec<f32>, size: usize, gates: [f32; 2]| {
            let gates = gates.map(|value| vec![value; size]).concat();
            values.chunks(size).flat_map(|own| [&gates[..], own].concat()).collect()
        };
        let mut set = |at: usize, shape: &[usize], values| {
            gru.inputs[at] = format!("{}/gru/{at}", node.outputs.join(","));
            graph.initializers.push(tensor(&gru.inputs[at], shape, values));
        };
        for (at, weight) in [(1, input), (2, recurrent)] {
            let columns = *weight.shape.last()?;
            set(
                at,
                &[directions, 3 * units, columns],
                gated(weight.floats(), units * columns, [0.0; 2]),
            );
        }
        set(3, &[directions, 6 * units], gated(bias, units, [-SATURATED, SATURATED]));
        graph.nodes.push(gru);
        Some(())
    }
}

/// A subgraph reads values from outside without naming them as its node's inputs.
fn note_inputs<'g>(node: &'g Node, needed: &mut FxHashSet<&'g str>) {
    needed.extend(node.inputs.iter().map(String::as_str));
    for graph in node.attributes.iter().filter_map(|attribute| attribute.graph.as_ref()) {
        needed.extend(graph.outputs.iter().map(|port| port.name.as_str()));
        graph.nodes.iter().for_each(|node| note_inputs(node, needed));
    }
}

/// scikit-learn's `Scaler` is a subtraction and a product.
fn spell_out_scaler(node: &Node, graph: &mut proto::Graph) -> Option<()> {
    let ([input], [output]) = (&node.inputs[..], &node.outputs[..]) else { return None };
    let centred = format!("{output}/centred");
    for (operator, attribute, from, to) in
        [("Sub", "offset", input, &centred), ("Mul", "scale", &centred, output)]
    {
        let attributes = node.attributes.iter().filter(|other| other.name == attribute);
        let values: Vec<_> = attributes.flat_map(|found| found.floats.clone()).collect();
        let name = format!("{output}/{attribute}");
        graph.initializers.push(tensor(&name, &[values.len()], values));
        let (inputs, outputs) = (vec![from.clone(), name], vec![to.clone()]);
        graph.nodes.push(Node { inputs, outputs, operator: operator.into(), ..Node::default() });
    }
    Some(())
}

fn tensor(name: &str, shape: &[usize], floats: Vec<f32>) -> Tensor {
    let shape = shape.iter().map(|&length| length as i64).collect();
    Tensor { name: name.into(), shape, data_type: proto::FLOAT, floats, ..Tensor::default() }
}

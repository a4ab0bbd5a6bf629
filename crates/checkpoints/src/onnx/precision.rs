//! What a graph computes in another way than our kernels do, so that no proof holds for it.

use super::array::Kind;
use super::flow::{self, Names};
use super::proto::{self, Node};
use super::{Graph, constants};

impl Graph {
    pub(crate) fn arithmetic(&self) -> Option<String> {
        let nodes = flow::all_nodes(&self.proto);
        let graphs = nodes.iter().flat_map(|node| node.subgraphs()).chain([&self.proto]);
        let attributes = || nodes.iter().flat_map(|node| &node.attributes);
        let tensors = graphs.flat_map(|graph| &graph.initializers);
        let tensors = tensors.chain(attributes().filter_map(|of| of.tensor.as_deref()));
        let casts = attributes().filter(|of| of.name == "to").map(|of| of.integer as i32);
        let ports = self.proto.inputs.iter().map(proto::Port::data_type);
        let mut types = tensors.map(|tensor| tensor.data_type).chain(casts).chain(ports);
        let reduced = types.find_map(|data_type| proto::element(data_type)?.reduced_precision());

        let is_quantised = |node: &&Node| {
            let marks = ["uantize", "QLinear", "Integer", "NBits"];
            marks.iter().any(|mark| node.operator.contains(mark))
        };
        let has_loop = || nodes.iter().any(|node| node.operator == "Loop");
        reduced
            .or_else(|| nodes.iter().any(is_quantised).then_some("quantised"))
            .or_else(|| has_loop().then_some("spelled-out Loop"))
            .or_else(|| self.computes_weights().then_some("computed-weight"))
            .map(String::from)
    }

    /// Whether real constants are combined before they meet the word. The trace rounds that otherwise
    /// than a runtime does.
    fn computes_weights(&self) -> bool {
        let mut constant: Names = self.constants.keys().map(String::as_str).collect();
        let reals = self.constants.iter().filter(|(_, array)| array.kind == Kind::Real);
        let mut real: Names = reals.map(|(name, _)| name.as_str()).collect();
        for node in &self.proto.nodes {
            let names = || node.inputs.iter().map(String::as_str).filter(|name| !name.is_empty());
            if !names().all(|name| constant.contains(name)) || node.subgraphs().next().is_some() {
                continue;
            }
            let outputs = node.outputs.iter().map(String::as_str);
            constant.extend(outputs.clone());
            let is_real = match node.operator.as_str() {
                "Constant" => {
                    let array = node.attributes.first().and_then(constants::of_attribute);
                    array.is_some_and(|array| array.kind == Kind::Real)
                }
                _ => node.operator != "Shape" && names().any(|name| real.contains(name)),
            };
            if is_real && !flow::moves(node) && !node.is(&["Constant", "Concat", "Split"]) {
                return true;
            }
            real.extend(outputs.filter(|_| is_real));
        }
        false
    }
}

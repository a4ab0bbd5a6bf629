//! A graph as the runtime takes it: only what one output needs, in operators that it has and gets
//! right. Each departure of rten 0.28 from the ONNX standard that we know is mended or refused here.

mod magnitudes;
mod recurrent;
pub(super) mod sizes;
mod writer;

use prost::Message;

use self::magnitudes::Magnitudes;
use self::writer::{Writer, integer};
use super::array::Kind;
use super::flow::{self, Names};
use super::proto::{self, Attribute, Node, Port, Tensor};
use super::{Graph, constants};

/// A diagonal that lies outside every matrix, and to which a position can be added in 32 bits.
const FARTHEST_DIAGONAL: i64 = 1 << 30;

/// The file of a model for the runtime.
pub(super) struct Rewritten {
    pub(super) bytes: Vec<u8>,
    /// The values that give the size of each that depends on an input.
    pub(super) sizes: Vec<String>,
}

impl Graph {
    /// A model that computes `output`. If it `is_open`, it takes inputs of any shape, and guards its sizes.
    pub(super) fn rewritten(&self, output: &str, is_open: bool) -> Result<Rewritten, String> {
        let (nodes, needed) = flow::needed(&self.proto, output);
        let inputs = self.proto.inputs.iter().filter(|port| needed.contains(port.name.as_str()));
        let mut rewriter = Rewriter::new(self, &needed, is_open);
        for node in &nodes {
            rewriter.write(node)?;
        }

        let mut varying: Names = inputs.clone().map(|port| port.name.as_str()).collect();
        flow::spread(&self.proto, &mut varying, |_| true);
        let tensors = nodes.iter().filter(|node| is_open && !node.operator.contains("Sequence"));
        let tensors = tensors.flat_map(|node| node.outputs.first()).map(String::as_str);
        let tensors = tensors.filter(|name| varying.contains(name) && needed.contains(name));
        let sizes = tensors.map(|name| rewriter.writer.apply("Size", &[name])).collect();

        let weights = self.proto.initializers.iter();
        let weights = weights.filter(|tensor| needed.contains(tensor.name.as_str()));
        let port = |port: &Port| if is_open { Port::named(&port.name) } else { port.clone() };
        let graph = proto::Graph {
            nodes: rewriter.writer.nodes,
            initializers: weights.map(widened).collect(),
            inputs: inputs.map(port).collect(),
            outputs: vec![Port::named(output)],
        };
        let standard = proto::OperatorSet { domain: String::new(), version: self.operator_set };
        let model = proto::Model {
            version: 8,
            graph: Some(graph),
            operator_sets: vec![standard],
            ..proto::Model::default()
        };
        Ok(Rewritten { bytes: model.encode_to_vec(), sizes })
    }
}

struct Rewriter<'g> {
    graph: &'g Graph,
    /// The values that the output depends on.
    needed: &'g Names<'g>,
    guards_sizes: bool,
    writer: Writer,
    /// The values that are rounded to whole numbers.
    rounded: Names<'g>,
    booleans: Names<'g>,
    magnitudes: Magnitudes<'g>,
}

impl<'g> Rewriter<'g> {
    fn new(graph: &'g Graph, needed: &'g Names<'g>, guards_sizes: bool) -> Self {
        let nodes = flow::all_nodes(&graph.proto);
        let rounds = nodes.iter().filter(|node| node.is(&["Floor", "Ceil", "Round", "Cast"]));
        let inputs = graph.proto.inputs.iter().map(|port| (&port.name, port.data_type()));
        let weights =
            graph.proto.initializers.iter().map(|tensor| (&tensor.name, tensor.data_type));
        let booleans = inputs.chain(weights).filter(|&(_, data_type)| data_type == proto::BOOLEAN);
        let mut magnitudes = Magnitudes::default();
        for tensor in &graph.proto.initializers {
            if let Some(array) = graph.constants.get(&tensor.name) {
                magnitudes.note_constant(&tensor.name, array, tensor.data_type);
            }
        }
        Self {
            graph,
            needed,
            guards_sizes,
            writer: Writer::default(),
            rounded: rounds.filter_map(|node| node.input(0)).collect(),
            booleans: booleans.map(|(name, _)| name.as_str()).collect(),
            magnitudes,
        }
    }

    fn write(&mut self, node: &'g Node) -> Result<(), String> {
        if let Some(fault) = self.fault(node) {
            return Err(format!("it would get {} wrong, {fault}", node.title()));
        }
        self.note(node);
        match self.replacement(node)? {
            Some(values) => {
                let outputs = node.outputs.iter().zip(values).filter(|(name, _)| !name.is_empty());
                outputs.for_each(|(name, value)| self.writer.define(name, &value));
            }
            None => {
                let mut copy = self.copy(node)?;
                if self.guards_sizes {
                    sizes::guard(&mut copy, &mut self.writer);
                }
                self.writer.nodes.push(copy);
            }
        }
        Ok(())
    }

    /// Why the runtime must not be given `node`.
    fn fault(&self, node: &Node) -> Option<&'static str> {
        let is_same = node.text("auto_pad").is_some_and(|how| how.starts_with(b"SAME"));
        Some(match node.operator.as_str() {
            _ if self.magnitudes.overflow_in(node) => "whose integers need over 32 bits",
            "Resize" if node.text("mode") == Some(b"cubic") => "which is cubic",
            "Dropout" if node.input(2).is_some_and(|is_on| !self.magnitudes.is_zero(is_on)) => {
                "which drops values at random; export the model after `model.eval()`"
            }
            "ConvTranspose" if is_same => "which has `auto_pad`",
            _ if node.text("auto_pad") == Some(b"SAME_LOWER") => "which pads with `SAME_LOWER`",
            _ => return None,
        })
    }

    /// Follows the booleans and the large integers.
    fn note(&mut self, node: &'g Node) {
        let output = node.output();
        let is_boolean = |at| node.input(at).is_some_and(|name| self.booleans.contains(name));
        let tensor = node.attribute("value").and_then(|attribute| attribute.tensor.as_ref());
        let gives_booleans = match node.operator.as_str() {
            "Cast" => node.integer("to", 0) == i64::from(proto::BOOLEAN),
            "CastLike" | "Where" => is_boolean(1),
            "Constant" | "ConstantOfShape" => {
                tensor.is_some_and(|of| of.data_type == proto::BOOLEAN)
            }
            "Equal" | "Less" | "Greater" | "LessOrEqual" | "GreaterOrEqual" => true,
            "Not" | "And" | "Or" | "Xor" | "IsNaN" | "IsInf" => true,
            _ => (flow::moves(node) || node.is(&["Concat", "Trilu"])) && is_boolean(0),
        };
        self.booleans.extend(gives_booleans.then_some(output));

        if !node.is(&["Constant", "ConstantOfShape"]) {
            self.magnitudes.note(node);
        } else if let Some(array) = node.attributes.first().and_then(constants::of_attribute) {
            let data_type = tensor.map_or(proto::INT64, |tensor| tensor.data_type);
            self.magnitudes.note_constant(output, &array, data_type);
        }
    }

    /// The outputs of the nodes that stand in for `node`, if any must.
    fn replacement(&mut self, node: &Node) -> Result<Option<Vec<String>>, String> {
        if !proto::is_standard(&node.domain) && node.operator != "Scaler" {
            return Ok(None);
        }
        let Some(data) = node.input(0) else { return Ok(None) };
        let writer = &mut self.writer;
        Ok(Some(vec![match node.operator.as_str() {
            "RNN" | "GRU" | "LSTM" => {
                let memory = node.outputs.get(2).filter(|name| !name.is_empty());
                let gives_memory = memory.is_some_and(|name| self.needed.contains(name.as_str()));
                return recurrent::write(node, gives_memory, writer).map(Some);
            }
            "Dropout" => data.into(),
            // scikit-learn's scaler is a subtraction and a product.
            "Scaler" => {
                let [offset, scale] = ["offset", "scale"].map(|name| {
                    let floats = node.attribute(name).map(|listed| listed.floats.clone());
                    let floats = floats.unwrap_or_default();
                    let value =
                        Attribute { name: "value_floats".into(), floats, ..Attribute::default() };
                    writer.apply_with("Constant", &[], [value])
                });
                let centred = writer.apply("Sub", &[data, &offset]);
                writer.apply("Mul", &[&centred, &scale])
            }
            // These ran over all axes from theirs on, and the runtime has only the newer kind.
            "Softmax" | "LogSoftmax"
                if self.graph.operator_set < 13 && node.integer("axis", 1) != -1 =>
            {
                let axis = integer("axis", node.integer("axis", 1));
                let rows = writer.apply_with("Flatten", &[data], [axis]);
                let rows = writer.apply(&node.operator, &[&rows]);
                let shape = writer.apply("Shape", &[data]);
                writer.apply("Reshape", &[&rows, &shape])
            }
            // The runtime's booleans are integers, so it would make 2 of 2, and 0 of 0.5.
            "Cast" | "CastLike" if self.booleans.contains(node.output()) => {
                let is_zero = writer.is_zero(data);
                writer.apply("Not", &[&is_zero])
            }
            // It multiplies by the inverse of a single divisor, and 41 · (1 / 41) rounds down to 0.
            "Div" if self.rounded.contains(node.output()) => {
                let operands = [data, node.input(1).unwrap_or_default()];
                let [left, right] = operands.map(|value| writer.stack(&[value, value], -1));
                let twice = writer.apply("Div", &[&left, &right]);
                writer.at(&twice, -1, 0)
            }
            // Of equal values it would take the last. Its `TopK` takes the first.
            "ArgMax" | "ArgMin" if node.integer("select_last_index", 0) == 0 => {
                let axis = node.integer("axis", 0);
                let is_max = node.operator == "ArgMax";
                let options = [integer("axis", axis), integer("largest", is_max.into())];
                let one = writer.integers(&[1]);
                let index = writer.apply_many("TopK", &[data, &one], options, 2).remove(1);
                if node.integer("keepdims", 1) == 0 { writer.at(&index, axis, 0) } else { index }
            }
            // It would give 0 the sign 1.
            "Sign" => {
                let is_zero = writer.is_zero(data);
                let sign = writer.apply("Sign", &[data]);
                writer.apply("Where", &[&is_zero, data, &sign])
            }
            // It lacks a whole power of a real number.
            "Pow" if node.input(1).is_some_and(|power| self.magnitudes.is_integer(power)) => {
                let power = writer.apply("CastLike", &[&node.inputs[1], data]);
                writer.apply("Pow", &[data, &power])
            }
            _ => return Ok(None),
        }]))
    }

    /// `node` with its subgraphs rewritten, and the defaults spelled out that the runtime lacks.
    fn copy(&mut self, node: &'g Node) -> Result<Node, String> {
        let mut copy = node.clone();
        for (attribute, own) in node.attributes.iter().zip(&mut copy.attributes) {
            own.tensor = attribute.tensor.as_deref().map(|tensor| widened(tensor).into());
            if attribute.name == "to" {
                own.integer = wider(attribute.integer as i32).into();
            }
            let (Some(graph), Some(own)) = (&attribute.graph, &mut own.graph) else { continue };
            for tensor in &graph.initializers {
                if let Ok(Some(array)) = constants::decode(tensor) {
                    self.magnitudes.note_constant(&tensor.name, &array, tensor.data_type);
                }
            }
            let outer = std::mem::take(&mut self.writer.nodes);
            graph.nodes.iter().try_for_each(|node| self.write(node))?;
            own.nodes = std::mem::replace(&mut self.writer.nodes, outer);
            own.initializers = graph.initializers.iter().map(widened).collect();
        }
        if node.operator == "QuantizeLinear" && node.attribute("axis").is_none() {
            copy.attributes.push(integer("axis", 1));
        }
        if let ("Trilu", Some(diagonal)) = (node.operator.as_str(), node.input(1)) {
            let [least, most] = [-1, 1].map(|sign| self.writer.integer(sign * FARTHEST_DIAGONAL));
            copy.inputs[1] = self.writer.apply("Clip", &[diagonal, &least, &most]);
        }
        let second = node.input(1).and_then(|name| self.graph.constants.get(name));
        if let ("Slice", Some(starts), None) = (node.operator.as_str(), second, node.input(3)) {
            copy.inputs.resize(copy.inputs.len().max(4), String::new());
            copy.inputs[3] = self.writer.integers(&Vec::from_iter(0..starts.values.len() as i64));
        }
        if node.operator == "Conv" && node.attribute("kernel_shape").is_none() {
            let taps = second.iter().flat_map(|weight| weight.shape.iter().skip(2));
            let taps: Vec<_> = taps.map(|&size| size as i64).collect();
            copy.attributes.push(writer::integers("kernel_shape", &taps));
        }
        if let (Some(kernel), None) = (copy.attribute("kernel_shape"), node.attribute("strides")) {
            copy.attributes.push(writer::integers("strides", &vec![1; kernel.integers.len()]));
        }
        Ok(copy)
    }
}

/// The type that holds the values of `data_type` in the runtime.
fn wider(data_type: i32) -> i32 {
    match data_type {
        proto::BFLOAT16 => proto::FLOAT,
        proto::INT16 => proto::INT32,
        other => other,
    }
}

fn widened(tensor: &Tensor) -> Tensor {
    let data_type = wider(tensor.data_type);
    let array = (data_type != tensor.data_type).then(|| constants::decode(tensor).ok().flatten());
    let Some(array) = array.flatten() else { return tensor.clone() };
    let mut wide = Tensor { data_type, raw: <_>::default(), int32s: Vec::new(), ..tensor.clone() };
    match array.kind {
        Kind::Real => wide.floats = array.floats(),
        _ => wide.int32s = array.values.iter().map(|&value| value as i32).collect(),
    }
    wide
}

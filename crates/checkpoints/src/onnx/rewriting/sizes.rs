//! Guards the nodes that are told how large a tensor to make. The runtime would ask for any amount of
//! memory, and a refusal of that ends the process.

use super::writer::{Writer, integer};
use crate::onnx::proto::Node;

const MOST_VALUES: f32 = (1 << 28) as f32;
/// The name of the node that fails in place of one that is too large.
const GUARD: &str = "autex/\u{1}size";

/// The runtime's `message`, or the cause if a guard failed.
pub(in crate::onnx) fn explained(message: String) -> String {
    match message.contains(GUARD) {
        true => "a node would make over 2²⁸ values, so the file may be damaged".into(),
        false => message,
    }
}

/// Makes the input that sizes `node` wait for a guard.
pub(super) fn guard(node: &mut Node, writer: &mut Writer) {
    let Some((at, count)) = count(node, writer) else { return };
    let most = writer.float(MOST_VALUES);
    let is_over = writer.apply("Greater", &[&count, &most]);
    // ONNX has no assertion, but an index of 1 lies outside this table.
    let (table, zero) = (writer.integers(&[0]), writer.name());
    writer.nodes.push(Node {
        name: GUARD.into(),
        operator: "Gather".into(),
        inputs: vec![table, is_over],
        outputs: vec![zero.clone()],
        ..Node::default()
    });
    let zero = writer.apply("CastLike", &[&zero, &node.inputs[at]]);
    node.inputs[at] = writer.apply("Add", &[&node.inputs[at], &zero]);
}

/// Which input sizes `node`, and at least how many values that makes.
fn count(node: &Node, writer: &mut Writer) -> Option<(usize, String)> {
    let data = node.input(0)?;
    let at = match node.operator.as_str() {
        "ConstantOfShape" => 0,
        "Expand" | "Tile" | "OneHot" | "Range" | "Pad" | "Split" => 1,
        "Resize" => node.inputs.iter().rposition(|name| !name.is_empty())?,
        _ => return None,
    };
    let sizes = writer.real(node.input(at)?);
    let count = match (node.operator.as_str(), at) {
        ("ConstantOfShape" | "Expand", _) | ("Resize", 3) => reduce("ReduceProd", &sizes, writer),
        ("Range", _) => {
            let [start, step] = [data, node.input(2)?].map(|value| writer.real(value));
            let span = writer.apply("Sub", &[&sizes, &start]);
            writer.apply("Div", &[&span, &step])
        }
        ("Split", _) => reduce("ReduceSum", &sizes, writer),
        ("OneHot", _) => times_size(&sizes, data, writer),
        ("Pad", _) => {
            let shape = writer.apply("Shape", &[data]);
            let shape = writer.real(&shape);
            let [added, longest] = [sizes, shape].map(|of| reduce("ReduceMax", &of, writer));
            times_size(&writer.apply("Div", &[&added, &longest]), data, writer)
        }
        _ => times_size(&reduce("ReduceProd", &sizes, writer), data, writer),
    };
    Some((at, count))
}

/// A 1 is put in front of the `list`, which may be empty.
fn reduce(operator: &str, list: &str, writer: &mut Writer) -> String {
    let one = writer.integers(&[1]);
    let one = writer.real(&one);
    let list = writer.apply_with("Concat", &[&one, list], [integer("axis", 0)]);
    writer.apply_with(operator, &[&list], [integer("keepdims", 0)])
}

fn times_size(factor: &str, data: &str, writer: &mut Writer) -> String {
    let size = writer.apply("Size", &[data]);
    let size = writer.real(&size);
    writer.apply("Mul", &[factor, &size])
}

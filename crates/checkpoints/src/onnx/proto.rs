//! The fields of `onnx.proto` that are read, under the numbers that it gives them. The runtime gets
//! a graph that is written from these, and so nothing that was not checked.

use prost::Message;
use prost::bytes::Bytes;

use crate::tensor::Element;

#[derive(Clone, Message)]
pub(super) struct Model {
    #[prost(int64, tag = "1")]
    pub(super) version: i64,
    #[prost(string, tag = "2")]
    pub(super) producer: String,
    #[prost(message, optional, tag = "7")]
    pub(super) graph: Option<Graph>,
    #[prost(message, repeated, tag = "8")]
    pub(super) operator_sets: Vec<OperatorSet>,
    #[prost(message, repeated, tag = "14")]
    pub(super) metadata: Vec<Entry>,
}

/// TensorFlow's `saved_model.pb`, which begins as an ONNX file does.
#[derive(Clone, Message)]
pub(super) struct SavedModel {
    #[prost(message, repeated, tag = "2")]
    meta_graphs: Vec<MetaGraph>,
}

#[derive(Clone, Message)]
struct MetaGraph {
    #[prost(bytes = "vec", tag = "2")]
    graph: Vec<u8>,
}

impl SavedModel {
    /// Its version is 1, which no ONNX file has that we could read.
    pub(super) fn is_in(bytes: &[u8]) -> bool {
        let has_graph = |saved: Self| saved.meta_graphs.iter().any(|meta| !meta.graph.is_empty());
        bytes.starts_with(&[0x08, 1]) && Self::decode(bytes).is_ok_and(has_graph)
    }
}

#[derive(Clone, Message)]
pub(super) struct OperatorSet {
    #[prost(string, required, tag = "1")]
    pub(super) domain: String,
    #[prost(int64, tag = "2")]
    pub(super) version: i64,
}

/// Whether `domain` is that of the standard operators.
pub(super) fn is_standard(domain: &str) -> bool {
    matches!(domain, "" | "ai.onnx")
}

#[derive(Clone, Message)]
pub(super) struct Entry {
    #[prost(string, tag = "1")]
    pub(super) key: String,
    #[prost(string, tag = "2")]
    pub(super) value: String,
}

#[derive(Clone, Message)]
pub(super) struct Graph {
    /// Each after those whose outputs it reads.
    #[prost(message, repeated, tag = "1")]
    pub(super) nodes: Vec<Node>,
    #[prost(message, repeated, tag = "5")]
    pub(super) initializers: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    pub(super) inputs: Vec<Port>,
    #[prost(message, repeated, tag = "12")]
    pub(super) outputs: Vec<Port>,
}

#[derive(Clone, Message)]
pub(super) struct Node {
    /// An empty name stands for an optional input that is left out.
    #[prost(string, repeated, tag = "1")]
    pub(super) inputs: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub(super) outputs: Vec<String>,
    #[prost(string, tag = "3")]
    pub(super) name: String,
    #[prost(string, tag = "4")]
    pub(super) operator: String,
    #[prost(message, repeated, tag = "5")]
    pub(super) attributes: Vec<Attribute>,
    #[prost(string, tag = "7")]
    pub(super) domain: String,
}

impl Node {
    pub(super) fn is(&self, operators: &[&str]) -> bool {
        operators.contains(&self.operator.as_str())
    }

    /// The name of an input, unless it is left out.
    pub(super) fn input(&self, at: usize) -> Option<&str> {
        self.inputs.get(at).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The first output that has a name, by which messages name the node.
    pub(super) fn output(&self) -> &str {
        self.outputs.iter().find(|name| !name.is_empty()).map_or("", |name| name)
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub(super) fn integer(&self, name: &str, default: i64) -> i64 {
        self.attribute(name).map_or(default, |attribute| attribute.integer)
    }

    pub(super) fn text(&self, name: &str) -> Option<&[u8]> {
        self.attribute(name).map(|attribute| &attribute.text[..])
    }

    pub(super) fn subgraphs(&self) -> impl Iterator<Item = &Graph> {
        self.attributes.iter().filter_map(|attribute| attribute.graph.as_deref())
    }

    /// The node as a message names it.
    pub(super) fn title(&self) -> String {
        format!("the {} that makes {:?}", self.operator.escape_debug(), self.output())
    }
}

pub(super) const RECURRENT: [&str; 3] = ["RNN", "GRU", "LSTM"];
// Their inputs after the word, by their names in the operators' definitions.
pub(super) const W: usize = 1;
pub(super) const R: usize = 2;
pub(super) const B: usize = 3;
pub(super) const SEQUENCE_LENS: usize = 4;
pub(super) const INITIAL_H: usize = 5;
pub(super) const INITIAL_C: usize = 6;
pub(super) const P: usize = 7;

#[derive(Clone, Message)]
pub(super) struct Attribute {
    #[prost(string, tag = "1")]
    pub(super) name: String,
    #[prost(float, tag = "2")]
    pub(super) float: f32,
    #[prost(int64, tag = "3")]
    pub(super) integer: i64,
    #[prost(bytes = "vec", tag = "4")]
    pub(super) text: Vec<u8>,
    #[prost(message, optional, boxed, tag = "5")]
    pub(super) tensor: Option<Box<Tensor>>,
    #[prost(message, optional, boxed, tag = "6")]
    pub(super) graph: Option<Box<Graph>>,
    #[prost(float, repeated, packed = "false", tag = "7")]
    pub(super) floats: Vec<f32>,
    #[prost(int64, repeated, packed = "false", tag = "8")]
    pub(super) integers: Vec<i64>,
    #[prost(bytes = "vec", repeated, tag = "9")]
    pub(super) texts: Vec<Vec<u8>>,
}

#[derive(Clone, Message)]
pub(super) struct Tensor {
    #[prost(int64, repeated, packed = "false", tag = "1")]
    pub(super) shape: Vec<i64>,
    #[prost(int32, tag = "2")]
    pub(super) data_type: i32,
    #[prost(float, repeated, tag = "4")]
    pub(super) floats: Vec<f32>,
    /// Also narrower integers, booleans, and the bits of 16-bit floats.
    #[prost(int32, repeated, tag = "5")]
    pub(super) int32s: Vec<i32>,
    #[prost(bytes = "vec", repeated, tag = "6")]
    pub(super) texts: Vec<Vec<u8>>,
    #[prost(int64, repeated, tag = "7")]
    pub(super) int64s: Vec<i64>,
    #[prost(string, tag = "8")]
    pub(super) name: String,
    #[prost(bytes = "bytes", tag = "9")]
    pub(super) raw: Bytes,
    #[prost(double, repeated, tag = "10")]
    pub(super) doubles: Vec<f64>,
    /// The `location`, `offset` and `length` of raw data that another file holds.
    #[prost(message, repeated, tag = "13")]
    pub(super) external: Vec<Entry>,
}

pub(super) const FLOAT: i32 = 1;
pub(super) const UINT8: i32 = 2;
pub(super) const INT8: i32 = 3;
pub(super) const INT16: i32 = 5;
pub(super) const INT32: i32 = 6;
pub(super) const INT64: i32 = 7;
pub(super) const BOOLEAN: i32 = 9;
pub(super) const BFLOAT16: i32 = 16;

/// The encoding of a `TensorProto.DataType`.
pub(super) fn element(data_type: i32) -> Option<Element> {
    Some(match data_type {
        FLOAT => Element::F32,
        UINT8 | INT8 | BOOLEAN => Element::Integer(1),
        INT16 => Element::Integer(2),
        INT32 => Element::Integer(4),
        INT64 => Element::Integer(8),
        10 => Element::F16,
        11 => Element::F64,
        BFLOAT16 => Element::Bf16,
        _ => return None,
    })
}

/// A graph's input or output: `ValueInfoProto`.
#[derive(Clone, Message)]
pub(super) struct Port {
    #[prost(string, tag = "1")]
    pub(super) name: String,
    #[prost(message, optional, tag = "2")]
    kind: Option<Type>,
}

impl Port {
    /// A port of no declared type.
    pub(super) fn named(name: &str) -> Self {
        Self { name: name.into(), kind: None }
    }

    /// None for a sequence, a map, or a tensor of strings.
    pub(super) fn element(&self) -> Option<Element> {
        element(self.data_type())
    }

    pub(super) fn data_type(&self) -> i32 {
        self.tensor().map_or(0, |tensor| tensor.data_type)
    }

    pub(super) fn is_integer(&self) -> bool {
        matches!(self.element(), Some(Element::Integer(_)))
    }

    pub(super) fn axes(&self) -> &[Axis] {
        self.tensor().and_then(|tensor| tensor.shape.as_ref()).map_or(&[], |shape| &shape.axes)
    }

    fn tensor(&self) -> Option<&TensorType> {
        self.kind.as_ref()?.tensor.as_ref()
    }
}

#[derive(Clone, Message)]
struct Type {
    #[prost(message, optional, tag = "1")]
    tensor: Option<TensorType>,
}

#[derive(Clone, Message)]
struct TensorType {
    #[prost(int32, tag = "1")]
    data_type: i32,
    #[prost(message, optional, tag = "2")]
    shape: Option<Shape>,
}

#[derive(Clone, Message)]
struct Shape {
    #[prost(message, repeated, tag = "1")]
    axes: Vec<Axis>,
}

#[derive(Clone, Message)]
pub(super) struct Axis {
    #[prost(int64, tag = "1")]
    length: i64,
    #[prost(string, tag = "2")]
    pub(super) name: String,
}

impl Axis {
    /// Its length, unless it is dynamic.
    pub(super) fn fixed(&self) -> Option<usize> {
        usize::try_from(self.length).ok().filter(|&length| length > 0)
    }
}

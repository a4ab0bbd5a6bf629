//! ONNX graphs. A recurrent network is taken out of its graph, to run on our own kernels; any other
//! model is left to a general runtime. That also checks the first kind, so no graph runs without it.

#![cfg_attr(not(feature = "onnx"), expect(dead_code))]

mod array;
#[cfg(feature = "onnx")]
mod black_box;
#[cfg(feature = "onnx")]
mod checking;
mod constants;
mod flow;
mod inputs;
mod precision;
mod proto;
mod rewriting;
#[cfg(feature = "onnx")]
mod rows;
#[cfg(feature = "onnx")]
mod runtime;
mod trace;
#[cfg(feature = "onnx")]
mod words;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use prost::Message;
use prost::bytes::Bytes;
use rustc_hash::FxHashMap;

use self::array::Array;
use self::inputs::Inputs;
use self::proto::Port;
use super::tensor::Element;
use super::{Conventions, LoadError};

const MAX_NODES: usize = 1 << 16;
const MAX_PORTS: usize = 256;

pub(super) struct Graph {
    proto: proto::Graph,
    operator_set: i64,
    constants: FxHashMap<String, Array>,
    /// Whether its exporter declares the shape of its example, unless told otherwise.
    declares_example: bool,
    pub(super) weight_files: Vec<PathBuf>,
}

/// How a graph is called.
struct Signature<'a> {
    inputs: &'a Inputs,
    output: &'a str,
}

impl Graph {
    /// Gives the graph, and fills `metadata`.
    pub(super) fn read(
        bytes: Vec<u8>,
        path: Option<&Path>,
        metadata: &mut BTreeMap<String, String>,
    ) -> Result<Self, LoadError> {
        if proto::SavedModel::is_in(&bytes) {
            return Err(LoadError::saved_model());
        }
        // The tensors keep pointing into these bytes.
        let model = proto::Model::decode(Bytes::from(bytes)).map_err(LoadError::damaged)?;
        let standard = model.operator_sets.iter().find(|set| proto::is_standard(&set.domain));
        let (Some(mut proto), false) = (model.graph, model.operator_sets.is_empty()) else {
            return Err(LoadError::damaged("it lacks an ONNX graph or its operator set"));
        };
        if proto.nodes.len().max(proto.initializers.len()) > MAX_NODES {
            return Err(LoadError::Limit(format!("the graph has more than {MAX_NODES} nodes")));
        }
        metadata.extend(model.metadata.into_iter().map(|entry| (entry.key, entry.value)));

        let weight_files = constants::fetch(&mut proto.initializers, path)?;
        let mut constants = FxHashMap::default();
        for tensor in &proto.initializers {
            constants.extend(constants::decode(tensor)?.map(|array| (tensor.name.clone(), array)));
        }
        // Older exporters list the weights among the inputs.
        let weights: flow::Names =
            proto.initializers.iter().map(|tensor| &tensor.name[..]).collect();
        proto.inputs.retain(|port| !weights.contains(port.name.as_str()));
        if proto.inputs.len().max(proto.outputs.len()) > MAX_PORTS {
            let excess = format!("the graph has more than {MAX_PORTS} inputs or outputs");
            return Err(LoadError::Limit(excess));
        }
        let operator_set = standard.map_or(0, |set| set.version);
        let declares_example = model.producer == "pytorch";
        Ok(Self { proto, operator_set, constants, declares_example, weight_files })
    }

    pub(super) fn elements(&self) -> impl Iterator<Item = Element> {
        self.proto.initializers.iter().filter_map(|tensor| proto::element(tensor.data_type))
    }

    /// The name of the scores, and the output that they make.
    fn output(&self, conventions: &mut Conventions) -> Result<(&str, &Port), LoadError> {
        let scores = self.proto.outputs.iter().filter_map(|port| {
            // scikit-learn's classifiers wrap their probabilities in a map from each label.
            let mut maps = self.proto.nodes.iter().filter(|node| node.operator == "ZipMap");
            match maps.find(|node| node.outputs.contains(&port.name)) {
                Some(map) => Some((map.inputs.first()?.as_str(), port)),
                None => port.element().map(|_| (port.name.as_str(), port)),
            }
        });
        let mut options: Vec<_> = scores.map(|choice| (choice.0, choice)).collect();
        options.sort_by_key(|(_, (_, port))| port.is_integer());
        if options.is_empty() {
            return Err(LoadError::Unsupported("the graph gives no tensor of numbers".into()));
        }
        let name = if conventions.given("head").is_some() { "head" } else { "graph-output" };
        // A class that is the greatest of the scores is no other output than they are.
        let maxima = self.proto.nodes.iter().filter(|node| node.operator == "ArgMax");
        let mut classes: flow::Names = maxima.map(proto::Node::output).collect();
        flow::spread(&self.proto, &mut classes, |_| true);
        let is_class = |(name, port): (&str, &Port)| port.is_integer() && classes.contains(name);
        match options[1..].iter().all(|&(_, choice)| is_class(choice)) && !is_class(options[0].1) {
            true => conventions.offer(name, &options),
            false => conventions.choose(name, &options),
        }
    }
}

#[cfg(not(feature = "onnx"))]
impl Graph {
    pub(super) fn network(
        &self,
        _: Option<&autex_neural::weights::Matrix>,
        conventions: &mut Conventions,
    ) -> Result<super::Reading, LoadError> {
        self.refuse(super::Input::Symbols, conventions)
    }

    pub(super) fn rows(&self, conventions: &mut Conventions) -> Result<super::RowModel, LoadError> {
        self.refuse(super::Input::Rows, conventions)
    }

    /// Says what the runtime is needed for.
    fn refuse<T>(
        &self,
        input: super::Input,
        conventions: &mut Conventions,
    ) -> Result<T, LoadError> {
        let (output, port) = self.output(conventions)?;
        let layouts = Inputs::all(self, (output, port), input, conventions)?;
        let is_ours = |inputs| trace::trace(self, &Signature { inputs, output }).found.is_ok();
        let purpose = if layouts.iter().any(is_ours) { "check" } else { "run" };
        Err(LoadError::Unsupported(format!(
            "this build has no ONNX runtime to {purpose} the graph; build it with the Cargo feature \
             `onnx`"
        )))
    }
}

fn cannot_run(obstacle: &str) -> String {
    format!("autex's own kernels cannot run the graph, as {obstacle}")
}

/// The general runtime fails for this `cause`, and our kernels for the `obstacle` if there is one.
fn refusal(obstacle: Option<&String>, cause: &str) -> LoadError {
    LoadError::Unsupported(match obstacle {
        Some(obstacle) => format!("{}; nor can the general runtime: {cause}", cannot_run(obstacle)),
        None => format!("the general runtime, which checks every graph, cannot run it: {cause}"),
    })
}

/// Numbers that are spread evenly between −1 and 1, in no order that weights could mimic.
fn arbitrary(at: usize) -> f64 {
    ((at as f64).powi(2) * std::f64::consts::LN_2 + 0.3).fract() * 2.0 - 1.0
}

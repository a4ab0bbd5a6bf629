//! ONNX graphs. A recurrent network is taken out of its graph, to run on our own kernels; any other
//! model is left to a general runtime.

mod array;
#[cfg(feature = "onnx")]
mod black_box;
mod constants;
mod inputs;
mod proto;
#[cfg(feature = "onnx")]
mod runtime;
mod trace;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use prost::Message;
use prost::bytes::Bytes;
use rustc_hash::FxHashMap;

use self::array::Array;
use self::inputs::{Inputs, Layout};
use self::proto::Port;
use self::trace::{Obstacle, trace};
use super::architecture::Architecture;
use super::discovery::Input;
use super::tensor::Element;
use super::{Conventions, LoadError, Reading, RowModel};

const MAX_NODES: usize = 1 << 16;
const MAX_PORTS: usize = 256;

pub(super) struct Graph {
    proto: proto::Graph,
    operator_set: i64,
    constants: FxHashMap<String, Array>,
    /// The whole file, and where it lies, for the runtime.
    #[cfg_attr(not(feature = "onnx"), expect(dead_code))]
    file: (Bytes, Option<PathBuf>),
}

/// How a graph is called.
#[derive(Clone)]
struct Signature {
    inputs: Inputs,
    output: String,
    /// The only length of word that the graph says it reads.
    fixed_length: Option<usize>,
}

/// Each way of calling a graph under which no network of ours was found, and why not.
type Failures = Vec<(Signature, Obstacle)>;

impl Graph {
    /// Gives the graph, and fills `metadata`.
    pub(super) fn read(
        bytes: &[u8],
        folder: Option<&Path>,
        metadata: &mut BTreeMap<String, String>,
    ) -> Result<Self, LoadError> {
        let bytes = Bytes::copy_from_slice(bytes);
        let model = proto::Model::decode(bytes.clone()).map_err(LoadError::damaged)?;
        let standard = model.operator_sets.iter().find(|set| proto::is_standard(&set.domain));
        let (Some(mut proto), false) = (model.graph, model.operator_sets.is_empty()) else {
            return Err(LoadError::damaged("it lacks an ONNX graph or its operator set"));
        };
        if proto.nodes.len().max(proto.initializers.len()) > MAX_NODES {
            return Err(LoadError::Limit(format!("the graph has more than {MAX_NODES} nodes")));
        }
        metadata.extend(model.metadata.into_iter().map(|entry| (entry.key, entry.value)));

        constants::fetch(&mut proto.initializers, folder)?;
        let mut constants = FxHashMap::default();
        for tensor in &proto.initializers {
            constants.extend(constants::decode(tensor)?.map(|array| (tensor.name.clone(), array)));
        }
        // Older exporters list the weights among the inputs.
        proto.inputs.retain(|port| !constants.contains_key(&port.name));
        if proto.inputs.len().max(proto.outputs.len()) > MAX_PORTS {
            let excess = format!("the graph has more than {MAX_PORTS} inputs or outputs");
            return Err(LoadError::Limit(excess));
        }
        let operator_set = standard.map_or(0, |set| set.version);
        Ok(Self { proto, operator_set, constants, file: (bytes, folder.map(Into::into)) })
    }

    pub(super) fn elements(&self) -> impl Iterator<Item = Element> {
        self.proto.initializers.iter().filter_map(|tensor| proto::element(tensor.data_type))
    }

    pub(super) fn network(&self, conventions: &mut Conventions) -> Result<Reading, LoadError> {
        let mut failures = match self.recognise(Input::Symbols, conventions)? {
            Ok((_, found)) if found.layers.is_empty() => {
                return Err(LoadError::RealValued("the graph has no memory".into()));
            }
            Ok((_, found)) => return found.into_reading(conventions),
            Err(failures) => failures,
        };
        // Real numbers are symbols only if the graph looks them up, or if they are one-hot vectors.
        failures.retain(|(Signature { inputs, .. }, obstacle)| match inputs.layout.features {
            Some(_) => inputs.word.shape(1usize).len() == 3 || obstacle.is_past_recurrence,
            None => inputs.word.is_integer || obstacle.symbols.is_some(),
        });
        failures.sort_by_key(|(_, obstacle)| !obstacle.is_past_recurrence);
        if failures.is_empty() {
            return Err(LoadError::RealValued("the graph looks up no symbols".into()));
        }
        let options = failures
            .into_iter()
            .map(|failure| (failure.0.inputs.layout.time.unwrap_or_default().to_string(), failure));
        let (signature, obstacle) =
            conventions.choose("time-axis", &options.collect::<Vec<_>>())?;
        self.black_box(signature, obstacle)
    }

    pub(super) fn rows(&self, conventions: &mut Conventions) -> Result<RowModel, LoadError> {
        match self.recognise(Input::Rows, conventions)? {
            Ok((Signature { inputs, .. }, found)) => {
                let keeps_state = inputs.layout.time.is_some() || !inputs.others.is_empty();
                RowModel::of_layers(found, keeps_state)
            }
            Err(mut failures) => match failures.pop() {
                Some((signature, obstacle)) => self.black_box_of_rows(signature, obstacle),
                None => Err(LoadError::Unsupported("the graph reads no rows of one width".into())),
            },
        }
    }

    /// Traces the graph under each layout of its input, until one shows a network of ours.
    fn recognise(
        &self,
        input: Input,
        conventions: &mut Conventions,
    ) -> Result<Result<(Signature, Architecture), Failures>, LoadError> {
        let ports: Vec<_> = self.proto.inputs.iter().collect();
        let Some((word, others)) = ports.split_first().filter(|(word, _)| word.element().is_some())
        else {
            return Err(LoadError::Unsupported("the graph reads no tensor of numbers".into()));
        };
        let (output, port) = self.output(conventions)?;
        let mut failures = Vec::new();
        for layout in Layout::all(word, port, input) {
            let signature = Signature {
                inputs: Inputs::new(word, others, layout, conventions)?,
                output: output.into(),
                fixed_length: layout.time.map_or(Some(1), |time| word.axes()[time].fixed()),
            };
            match trace(self, &signature) {
                Ok(found) => return Ok(Ok((signature, found))),
                Err(obstacle) => failures.push((signature, obstacle)),
            }
        }
        Ok(Err(failures))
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
        options.sort_by_key(|(_, (_, port))| matches!(port.element(), Some(Element::Integer(_))));
        if options.is_empty() {
            return Err(LoadError::Unsupported("the graph gives no tensor of numbers".into()));
        }
        conventions.choose("graph-output", &options)
    }
}

#[cfg(not(feature = "onnx"))]
impl Graph {
    fn black_box<T>(&self, _: Signature, obstacle: Obstacle) -> Result<T, LoadError> {
        Err(LoadError::Unsupported(format!(
            "{}, and this build has no other ONNX runtime; build it with the Cargo feature `onnx`",
            obstacle.reason
        )))
    }

    fn black_box_of_rows(&self, call: Signature, cause: Obstacle) -> Result<RowModel, LoadError> {
        self.black_box(call, cause)
    }
}

//! ONNX graphs. A recurrent network is taken out of its graph, to run on our own kernels; any other
//! model is left to a general runtime.

mod array;
#[cfg(feature = "onnx")]
mod black_box;
mod constants;
mod inputs;
mod proto;
#[cfg(feature = "onnx")]
mod rewriting;
#[cfg(feature = "onnx")]
mod runtime;
mod trace;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use prost::Message;
use rustc_hash::FxHashMap;

use self::array::Array;
use self::inputs::{Inputs, Layout};
use self::proto::Port;
use self::trace::{Obstacle, trace};
use super::architecture::{Architecture, check_vectors};
use super::discovery::Input;
use super::tensor::Element;
use super::{Conventions, LoadError, Reading, RowModel};
use crate::weights::Matrix;

const MAX_NODES: usize = 1 << 16;
const MAX_PORTS: usize = 256;

pub(super) struct Graph {
    proto: proto::Graph,
    operator_set: i64,
    constants: FxHashMap<String, Array>,
    /// Whether its exporter declares the shape of its example, unless told otherwise.
    is_traced: bool,
    pub(super) weight_files: Vec<PathBuf>,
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
        path: Option<&Path>,
        metadata: &mut BTreeMap<String, String>,
    ) -> Result<Self, LoadError> {
        let model = proto::Model::decode(bytes).map_err(LoadError::damaged)?;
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
        proto.inputs.retain(|port| !constants.contains_key(&port.name));
        if proto.inputs.len().max(proto.outputs.len()) > MAX_PORTS {
            let excess = format!("the graph has more than {MAX_PORTS} inputs or outputs");
            return Err(LoadError::Limit(excess));
        }
        let operator_set = standard.map_or(0, |set| set.version);
        let is_traced = model.producer == "pytorch";
        Ok(Self { proto, operator_set, constants, is_traced, weight_files })
    }

    pub(super) fn elements(&self) -> impl Iterator<Item = Element> {
        self.proto.initializers.iter().filter_map(|tensor| proto::element(tensor.data_type))
    }

    pub(super) fn arithmetic(&self) -> Option<String> {
        self.elements().find_map(Element::reduced_precision).map(String::from)
    }

    pub(super) fn network(
        &self,
        vectors: Option<&Matrix>,
        conventions: &mut Conventions,
    ) -> Result<Reading, LoadError> {
        let input = if vectors.is_some() { Input::Vectors } else { Input::Symbols };
        let mut failures = match self.recognise(input, conventions)? {
            Ok((_, found)) if !found.has_memory() => {
                return Err(LoadError::RealValued("the graph has no memory".into()));
            }
            Ok((signature, mut found)) => {
                found.length = Self::length(&signature, &found);
                found.is_example_length = self.is_traced && found.blocks.is_empty();
                return found.into_reading(vectors, conventions);
            }
            Err(failures) => failures,
        };
        // Real numbers are symbols only if the graph looks them up, or if they are one-hot vectors.
        failures.retain(|(Signature { inputs, .. }, obstacle)| match inputs.layout.features {
            Some(_) => inputs.word.shape(1usize).len() == 3 || obstacle.is_past_recurrence,
            None => inputs.word.is_integer || obstacle.symbols.is_some(),
        });
        failures.sort_by_key(|(_, obstacle)| !obstacle.is_past_recurrence);
        if let Some(vectors) = vectors {
            check_vectors(vectors, failures.first().and_then(|it| it.0.inputs.layout.features))?;
        }
        if failures.is_empty() {
            return Err(LoadError::RealValued("the graph looks up no symbols".into()));
        }
        let options = failures
            .into_iter()
            .map(|failure| (failure.0.inputs.layout.time.unwrap_or_default().to_string(), failure));
        let (signature, obstacle) =
            conventions.choose("time-axis", &options.collect::<Vec<_>>())?;
        self.black_box(signature, obstacle, vectors)
    }

    /// The length that the graph declares for a network of ours, unless it skips the padding.
    fn length(signature: &Signature, found: &Architecture) -> Option<usize> {
        let is_masked = found.padding.is_some_and(|padding| padding.is_masked);
        let takes_length = signature.inputs.others.iter().any(|(feed, _)| feed.is_integer);
        // A graph for one position is a step, which is called again and again.
        signature.fixed_length.filter(|&n| n > 1 && !is_masked && !takes_length)
    }

    pub(super) fn rows(&self, conventions: &mut Conventions) -> Result<RowModel, LoadError> {
        let mut model = self.unlabelled_rows(conventions)?;
        model.classes = self.classes();
        Ok(model)
    }

    /// The labels that scikit-learn's classifiers keep in the map of their probabilities, or look up.
    fn classes(&self) -> Vec<String> {
        let labels = |texts: &[Vec<u8>], numbers: Vec<i64>| {
            let texts = texts.iter().map(|text| String::from_utf8_lossy(text).into_owned());
            texts.chain(numbers.iter().map(i64::to_string)).collect()
        };
        let mut attributes = self.proto.nodes.iter().flat_map(|node| &node.attributes);
        if let Some(listed) = attributes.find(|it| it.name.starts_with("classlabels_")) {
            return labels(&listed.texts, listed.integers.clone());
        }
        let look_up = self.proto.nodes.iter().find(|node| node.operator == "ArrayFeatureExtractor");
        let name = look_up.and_then(|node| node.inputs.first());
        let table = self.proto.initializers.iter().find(|tensor| Some(&tensor.name) == name);
        let numbers = name.and_then(|name| self.constants.get(name)).map(Array::integers);
        table.map_or(Vec::new(), |table| labels(&table.texts, numbers.unwrap_or_default()))
    }

    fn unlabelled_rows(&self, conventions: &mut Conventions) -> Result<RowModel, LoadError> {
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
        let name = if conventions.given("head").is_some() { "head" } else { "graph-output" };
        conventions.choose(name, &options)
    }
}

#[cfg(not(feature = "onnx"))]
impl Graph {
    fn black_box<T>(
        &self,
        _: Signature,
        obstacle: Obstacle,
        _: Option<&Matrix>,
    ) -> Result<T, LoadError> {
        Err(LoadError::Unsupported(format!(
            "{}, and this build has no other ONNX runtime; build it with the Cargo feature `onnx`",
            obstacle.reason
        )))
    }

    fn black_box_of_rows(&self, call: Signature, cause: Obstacle) -> Result<RowModel, LoadError> {
        self.black_box(call, cause, None)
    }
}

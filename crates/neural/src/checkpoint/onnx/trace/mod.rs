//! Finds the layers in a graph by running it on tags in place of a word.
//!
//! Exporters surround the same layers with any number of reshapes, slices and computations on
//! shapes. So no pattern of nodes is looked for. Nodes that move values, or compute on constants, are
//! simply carried out; a node that computes on the word must be a layer of ours, and the tags that
//! reach it show exactly what it reads.

mod arithmetic;
mod call;
mod layers;
mod looped;
mod movement;
mod recurrent;
mod signals;
mod windows;

use rustc_hash::FxHashMap;

use self::call::Call;
use self::signals::{Signals, Step, Tag};
use super::array::{Array, Kind, require};
use super::{Graph, Signature, constants, proto};
use crate::checkpoint::Padding;
use crate::checkpoint::architecture::Architecture;
use crate::checkpoint::tensor::Allowance;

/// Two lengths of word show whether a graph treats all lengths alike.
const LENGTHS: [usize; 2] = [7, 11];
/// Convolutions and their poolings shorten a word.
const LONGER: [usize; 2] = [37, 50];

/// Why a graph is no network of ours, and what could be seen of it all the same.
#[derive(Clone)]
pub(super) struct Obstacle {
    pub(super) reason: String,
    /// How many symbols its embedding has.
    pub(super) symbols: Option<usize>,
    #[cfg_attr(not(feature = "onnx"), expect(dead_code))]
    pub(super) padding: Option<Padding>,
    /// How many positions it has a vector for.
    #[cfg_attr(not(feature = "onnx"), expect(dead_code))]
    pub(super) positions: Option<usize>,
    /// Whether a recurrent node read the word in order, which confirms the layout.
    pub(super) is_past_recurrence: bool,
}

pub(super) fn trace(graph: &Graph, signature: &Signature) -> Result<Architecture, Obstacle> {
    let mut found = None;
    let shortens = graph.proto.nodes.iter().any(|node| node.operator == "Conv");
    let lengths = if shortens { LONGER } else { LENGTHS };
    for length in signature.fixed_length.map_or(lengths.to_vec(), |length| vec![length]) {
        let mut tracer = Tracer::new(graph, length);
        let network = tracer.network(signature).and_then(|network| match &found {
            Some(earlier) if *earlier != network => Err("its weights depend on the length".into()),
            _ => Ok(network),
        });
        found = Some(network.map_err(|cause| Obstacle {
            reason: format!("autex's own kernels cannot run the graph, as {cause}"),
            symbols: tracer.signals.symbols(),
            padding: tracer.padding,
            positions: tracer.positions,
            is_past_recurrence: length > 1 && tracer.signals.have_recurrence(),
        })?);
    }
    Ok(found.unwrap_or_default())
}

/// A value that could not be followed.
#[derive(Clone)]
struct Lost<'g> {
    /// The first such node on the way to it.
    cause: &'g proto::Node,
    /// Zeros of its shape, which is all that some nodes want of it.
    stand_in: Option<Array>,
}

struct Tracer<'g> {
    graph: &'g Graph,
    values: FxHashMap<&'g str, Result<Array, Lost<'g>>>,
    signals: Signals,
    /// The symbol that the graph masks.
    padding: Option<Padding>,
    positions: Option<usize>,
    allowance: Allowance,
}

impl<'g> Tracer<'g> {
    /// What a node of a subgraph takes of the allowance, which so bounds loops within loops.
    const NODE_COST: usize = 1024;

    fn new(graph: &'g Graph, length: usize) -> Self {
        let constants = graph.constants.iter();
        let weights = constants.clone().map(|(_, array)| array.values.len()).sum();
        Self {
            graph,
            values: constants.map(|(name, array)| (name.as_str(), Ok(array.clone()))).collect(),
            signals: Signals::new(length),
            padding: None,
            positions: None,
            allowance: Allowance::for_tracing(weights),
        }
    }

    fn network(&mut self, signature: &'g Signature) -> Result<Architecture, String> {
        self.feed(signature).ok_or("its inputs are too large")?;
        self.run(&self.graph.proto.nodes);
        let output =
            self.values.get(signature.output.as_str()).ok_or("no node makes its output")?;
        let output = output.as_ref().map_err(|Lost { cause: node, .. }| {
            let made = node.outputs.iter().find(|name| !name.is_empty()).map_or("", |name| name);
            format!("they lack the {} that makes {made:?}", node.operator.escape_debug())
        })?;
        let network = self.signals.network(output);
        let network = network.ok_or("it is not an embedding, recurrent layers and a head")?;
        Ok(Architecture { padding: self.padding, ..network })
    }

    fn feed(&mut self, Signature { inputs, .. }: &'g Signature) -> Option<()> {
        let (length, features) = (self.signals.length, inputs.layout.features);
        let step = features.map_or(Step::Symbols, |_| Step::Vectors);
        let signal = self.signals.add(step, Vec::new(), features.unwrap_or(1))?;
        let (shape, place) = (inputs.word.shape(length), inputs.places(length));
        let word = Array::generate(Kind::Traced, shape, &mut self.allowance, |at| {
            let (position, unit) = place(at);
            Some(Tag { signal, position, unit }.into())
        })?;
        self.values.insert(&inputs.word.name, Ok(word));
        for (feed, fill) in &inputs.others {
            let kind = if feed.is_integer { Kind::Integer } else { Kind::Real };
            let value = |_| Some(fill.value(length));
            let array = Array::generate(kind, feed.shape(length), &mut self.allowance, value)?;
            self.values.insert(&feed.name, Ok(array));
        }
        Some(())
    }

    fn value(&self, name: &str) -> Option<Array> {
        self.values.get(name)?.clone().ok()
    }

    /// Goes on past a node that cannot be followed, since the output may not depend on it.
    fn run(&mut self, nodes: &'g [proto::Node]) {
        for node in nodes {
            let values = node.inputs.iter().map(|name| match self.values.get(name.as_str()) {
                _ if name.is_empty() => None,
                value => Some(value.cloned().unwrap_or(Err(Lost { cause: node, stand_in: None }))),
            });
            let values: Vec<_> = values.collect();
            let inputs = values.iter().cloned().map(Option::transpose).collect::<Result<_, _>>();
            let outputs = inputs.map_err(|lost| lost.cause).and_then(|inputs| {
                let call = Call { node, inputs };
                match call.operator() {
                    "Loop" => self.looped(&call),
                    _ => self.apply(&call).map(|outputs| outputs.into_iter().map(Some).collect()),
                }
                .ok_or(node)
            });
            let stand_ins = outputs.is_err().then(|| self.on_zeros(node, values)).flatten();
            for (at, name) in node.outputs.iter().enumerate() {
                let stand_in = stand_ins.as_ref().and_then(|all| all.get(at).cloned());
                let output = match &outputs {
                    Ok(outputs) => outputs.get(at).cloned().flatten().ok_or(node),
                    Err(cause) if node.operator == "Shape" => stand_in.clone().ok_or(*cause),
                    Err(cause) => Err(*cause),
                };
                self.values.insert(name, output.map_err(|cause| Lost { cause, stand_in }));
            }
        }
    }

    /// The outputs of a node whose shapes do not depend on values, with zeros for unknown inputs.
    fn on_zeros(
        &mut self,
        node: &'g proto::Node,
        values: Vec<Option<Result<Array, Lost<'g>>>>,
    ) -> Option<Vec<Array>> {
        const OPERATORS: [&str; 7] = ["Shape", "MatMul", "Add", "Mul", "Split", "Sigmoid", "Tanh"];
        require(OPERATORS.contains(&node.operator.as_str()))?;
        let known = |value: Option<Result<Array, Lost>>| match value? {
            Ok(array) if !array.is_traced() => Some(array),
            Ok(array) => self.allowance.spend_on(&array.shape).ok().map(|_| array.zeros()),
            Err(lost) => lost.stand_in,
        };
        let inputs: Vec<_> = values.into_iter().map(known).collect();
        require(inputs.iter().all(Option::is_some))?;
        self.apply(&Call { node, inputs })
    }

    fn apply(&mut self, call: &Call<'g>) -> Option<Vec<Array>> {
        // Reading is paid for too, so the allowance bounds time as well as memory.
        for input in call.inputs.iter().flatten() {
            self.allowance.spend_on(&input.shape).ok()?;
        }
        self.positions = self.positions.or_else(|| positions(call, self.signals.length));
        require(proto::is_standard(&call.node.domain) || call.operator() == "Scaler")?;
        let traced =
            || call.inputs.iter().map(|input| input.as_ref().is_some_and(Array::is_traced));
        let has_constant_options = !traced().skip(1).any(|is_traced| is_traced);
        let allowance = &mut self.allowance;
        Some(vec![match call.operator() {
            "Concat" => movement::concatenate(call, allowance)?,
            "Where" => movement::select(call, allowance)?,
            "Gather" | "Add" | "Sub" | "Mul" | "Equal" if !has_constant_options => {
                self.layer(call)?
            }
            _ if !has_constant_options => return None,
            "If" => return self.branch(call),
            "RNN" | "GRU" | "LSTM" => return self.recurrent(call),
            "Split" => return movement::split(call, allowance),
            "TopK" => return arithmetic::top(call),
            "Shape" => movement::shape(call)?,
            "Identity" | "Dropout" => call.input(0)?.clone(),
            "Reshape" | "Flatten" | "Squeeze" | "Unsqueeze" => movement::reshape(call, allowance)?,
            "Transpose" => movement::transpose(call, allowance)?,
            "Slice" => movement::slice(call, self.signals.length, allowance)?,
            "Gather" | "GatherElements" | "GatherND" => movement::gather(call, allowance)?,
            "Expand" | "Tile" | "ReverseSequence" => movement::repeat(call, allowance)?,
            _ if traced().any(|is_traced| is_traced) => self.layer(call)?,
            _ => arithmetic::evaluate(call, allowance)?,
        }])
    }

    fn branch(&mut self, call: &Call<'g>) -> Option<Vec<Array>> {
        let name = if call.input(0)?.uniform()? == 0.0 { "else_branch" } else { "then_branch" };
        self.subgraph(call.attribute(name)?.graph.as_ref()?)
    }

    fn subgraph(&mut self, graph: &'g proto::Graph) -> Option<Vec<Array>> {
        self.allowance.spend(Self::NODE_COST * (1 + graph.nodes.len())).ok()?;
        for tensor in &graph.initializers {
            let array = constants::decode(tensor).ok()??;
            self.allowance.spend_on(&array.shape).ok()?;
            self.values.insert(&tensor.name, Ok(array));
        }
        self.run(&graph.nodes);
        graph.outputs.iter().map(|port| self.value(&port.name)).collect()
    }
}

/// How long a word may be, if `call` looks up a row of a table for each of `length` positions.
fn positions(call: &Call, length: usize) -> Option<usize> {
    let (table, indices) = (call.input(0)?, call.input(1)?);
    require(call.operator() == "Gather" && table.kind == Kind::Real && !indices.is_traced())?;
    let indices = indices.integers();
    let first = usize::try_from(*indices.first()?).ok()?;
    let counts_up =
        indices.iter().enumerate().all(|(at, &index)| index as usize == first + at % length);
    require(counts_up && length > 1 && indices.len().is_multiple_of(length))?;
    table.shape[call.axis(0)?].checked_sub(first)
}

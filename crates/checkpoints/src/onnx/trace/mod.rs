//! Finds the layers in a graph by running it on tags in place of a word.
//!
//! Exporters surround the same layers with any number of reshapes, slices and computations on
//! shapes. So no pattern of nodes is looked for. Nodes that move values, or compute on constants, are
//! simply carried out; a node that computes on the word must be a layer of ours, and the tags that
//! reach it show exactly what it reads.

mod arithmetic;
mod attention;
mod bounds;
mod call;
mod census;
mod layers;
mod looped;
mod movement;
mod recurrent;
mod signals;
mod transformer;
mod windows;

use rustc_hash::FxHashMap;

use self::bounds::Bound;
use self::call::Call;
use self::census::Body;
use self::signals::{Signals, Step, Tag};
use super::array::{Array, Kind, require};
use super::inputs::{Inputs, Place};
use super::{Graph, Signature, constants, flow, proto};
use crate::architecture::Architecture;
use crate::tensor::Allowance;
use autex_neural::weights::Transformer;

/// Two lengths of word, and the [`bounds`] at each, show whether a graph treats all longer ones alike.
const LENGTHS: [usize; 2] = [7, 11];
/// Convolutions and their poolings shorten a word.
const LONGER: [usize; 2] = [37, 50];

/// A network of ours that was found in a graph.
#[derive(Clone)]
pub(super) struct Found {
    pub(super) network: Architecture,
    /// The axis of the output along which it has a row for each position.
    pub(super) time_axis: Option<usize>,
    /// The length of the shortest word that was traced. The trace says nothing of shorter ones.
    pub(super) length: usize,
}

/// What a trace shows of a graph.
#[derive(Clone)]
pub(super) struct Trace {
    /// The network, or why there is none of ours.
    pub(super) found: Result<Found, String>,
    /// How many symbols its embedding has.
    pub(super) symbols: Option<usize>,
    /// The input that the graph compares the word with. The network holds for words without it.
    pub(super) compared: Option<usize>,
    /// The only input whose embedding is zero.
    pub(super) zero_row: Option<usize>,
    /// How many positions it has a vector for.
    pub(super) positions: Option<usize>,
    /// Whether a recurrent node read the word in order, which confirms the layout.
    pub(super) is_past_recurrence: bool,
}

impl Trace {
    /// The input that may be padding.
    pub(super) fn padding(&self) -> Option<usize> {
        self.compared.or(self.zero_row)
    }
}

pub(super) fn trace(graph: &Graph, signature: &Signature<'_>) -> Trace {
    let shortens = graph.proto.nodes.iter().any(|node| node.operator == "Conv");
    let [short, long] = if shortens { LONGER } else { LENGTHS };
    let fixed_length = signature.inputs.fixed_length;
    let mut tracer = Tracer::new(graph, fixed_length.unwrap_or(short));
    let mut found = tracer.network(signature);
    if fixed_length.is_none() {
        found = found.and_then(|found| {
            let mut longer = Tracer::new(graph, long);
            if longer.network(signature)?.network != found.network {
                return Err("its weights depend on the length".into());
            }
            match bounds::first_broken(&tracer.bounds, &longer.bounds) {
                Some(node) => Err(format!("{} treats longer words otherwise", node.title())),
                None => Ok(found),
            }
        });
    }

    let symbols = tracer.signals.symbols();
    let compared = tracer.compared.filter(|&input| symbols.is_none_or(|count| input < count));
    let embedding = tracer.signals.embedding().cloned();
    let zero_row = Architecture { embedding, ..Architecture::default() }.padding();
    Trace {
        found,
        symbols,
        compared,
        zero_row: zero_row.map(|padding| padding.input),
        positions: tracer.positions,
        is_past_recurrence: tracer.signals.length > 1 && tracer.signals.have_recurrence(),
    }
}

/// The transformer of a graph that reads at most `longest` symbols, and the axis of its output that
/// has a row for each position. Such a word shows every position, and all that a mask hides.
pub(super) fn transformer(
    graph: &Graph,
    signature: &Signature<'_>,
    longest: usize,
) -> Option<(Transformer, Option<usize>)> {
    let mut tracer = Tracer::new(graph, longest);
    let output = tracer.output(signature).ok()?;
    require(tracer.compared.is_none())?;
    let time_axis = tracer.signals.time_axis(&output)?;
    Some((tracer.signals.transformer(&output)?, time_axis))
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
    compared: Option<usize>,
    bounds: Vec<(&'g proto::Node, Bound)>,
    /// The body of the loop that is being run.
    body: Option<Body<'g>>,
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
            compared: None,
            bounds: Vec::new(),
            body: None,
            positions: None,
            allowance: Allowance::for_tracing(weights),
        }
    }

    /// Runs the graph.
    fn output(&mut self, signature: &Signature<'g>) -> Result<Array, String> {
        self.feed(signature.inputs).ok_or("its inputs are too large")?;
        self.run(flow::needed(&self.graph.proto, signature.output).0);
        let output = self.values.get(signature.output).ok_or("no node makes its output")?;
        output.clone().map_err(|lost| format!("they lack {}", lost.cause.title()))
    }

    fn network(&mut self, signature: &Signature<'g>) -> Result<Found, String> {
        const OTHER: &str = "it is neither a recurrent network nor a transformer that they know";
        let output = &self.output(signature)?;
        let time_axis = self.signals.time_axis(output).ok_or(OTHER)?;
        let mut network = self.signals.network(output).ok_or(OTHER)?;
        let length = self.signals.length;
        network.tags = time_axis.is_some_and(|axis| output.shape[axis] == length);
        Ok(Found { network, time_axis, length })
    }

    /// Every row of a batch gets the same word.
    fn feed(&mut self, inputs: &'g Inputs) -> Option<()> {
        let length = self.signals.length;
        let count = inputs.fixed_batch.unwrap_or(1);
        let step = inputs.features.map_or(Step::Symbols, |_| Step::Vectors);
        let signal = self.signals.add(step, Vec::new(), inputs.features.unwrap_or(1))?;
        for (feed, fill) in inputs.feeds() {
            let kind = match fill {
                None => Kind::Traced,
                Some(_) if feed.is_integer() => Kind::Integer,
                Some(_) => Kind::Real,
            };
            let place = feed.places(count, length);
            let array =
                Array::generate(kind, feed.shape(count, length), &mut self.allowance, |at| {
                    let Place { position, feature: unit, .. } = place(at);
                    Some(match fill {
                        Some(fill) => fill.value(position, &(0..length)).into(),
                        None => Tag { signal, position, unit }.into(),
                    })
                })?;
            self.values.insert(&feed.name, Ok(array));
        }
        Some(())
    }

    fn value(&self, name: &str) -> Option<Array> {
        self.values.get(name)?.clone().ok()
    }

    /// Goes on past a node that cannot be followed, since the output may not depend on it.
    fn run(&mut self, nodes: impl IntoIterator<Item = &'g proto::Node>) {
        for node in nodes {
            let values = node.inputs.iter().map(|name| match self.values.get(name.as_str()) {
                _ if name.is_empty() => None,
                value => Some(value.cloned().unwrap_or(Err(Lost { cause: node, stand_in: None }))),
            });
            let values: Vec<_> = values.collect();
            let inputs = values.iter().cloned().map(Option::transpose).collect::<Result<_, _>>();
            let outputs = inputs.map_err(|lost| lost.cause).and_then(|inputs| {
                let call = Call { node, inputs };
                self.observe(&call).ok_or(node)?;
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

    /// Notes what a node does that one word cannot show.
    fn observe(&mut self, call: &Call<'g>) -> Option<()> {
        match &mut self.body {
            Some(body) if body.reads_word(call.node) => return body.count(call),
            Some(body) if !body.is_at_an_end => return Some(()),
            _ => {}
        }
        self.bounds.extend(bounds::of(call)?.into_iter().map(|bound| (call.node, bound)));
        Some(())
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
            "Where" => movement::select(call, allowance).or_else(|| self.attention(call))?,
            "MatMul" if !has_constant_options => self.attention(call)?,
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
            "Slice" => movement::slice(call, allowance)?,
            "Gather" | "GatherElements" | "GatherND" => movement::gather(call, allowance)?,
            "Trilu" => arithmetic::triangle(call, allowance)?,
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

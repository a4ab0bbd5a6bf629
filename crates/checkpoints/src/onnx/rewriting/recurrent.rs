//! `RNN`, `GRU` and `LSTM` for a runtime that has only the plainest `GRU` and `LSTM`, and ignores
//! their `sequence_lens`. Any other is spelled out as a `Loop`, which is far slower.

use super::writer::{Writer, float, integer, integers, names};
use crate::onnx::proto::{Attribute, B, INITIAL_H, Node, P, R, SEQUENCE_LENS, W};

/// A bias that shuts or opens a sigmoid gate for good.
const SATURATED: f32 = 1e4;
const MAX_UNITS: i64 = 1 << 24;

/// An activation as an operator and its attributes.
type Activation = (&'static str, Vec<Attribute>);

/// A recurrent node.
struct Cell<'g> {
    node: &'g Node,
    /// The inputs, with time and directions as their first axes. One that is left out has no name.
    inputs: Vec<String>,
    units: i64,
    /// Whether each direction reads from the end.
    directions: &'static [bool],
    /// Those of one direction, then those of the other.
    activations: Vec<Activation>,
}

/// Writes `node`, and gives its outputs. An LSTM's final memory may be left out unless it `gives_memory`.
pub(super) fn write(
    node: &Node,
    gives_memory: bool,
    writer: &mut Writer,
) -> Result<Vec<String>, String> {
    let lacks = |what: &str| format!("it lacks the operator {} with {what}", node.operator);
    if node.attribute("clip").is_some() || node.integer("input_forget", 0) != 0 {
        return Err(lacks("`clip` or `input_forget`"));
    }
    let directions: &[bool] = match node.text("direction").unwrap_or(b"forward") {
        b"forward" => &[false],
        b"reverse" => &[true],
        b"bidirectional" => &[false, true],
        _ => return Err(lacks("that direction")),
    };
    let units = node.integer("hidden_size", 0);
    if !(1..MAX_UNITS).contains(&units) {
        return Err(lacks("no `hidden_size`"));
    }
    let activations = activations(node, directions.len()).map_err(|what| lacks(&what))?;

    let is_batch_first = node.integer("layout", 0) != 0;
    let mut inputs = node.inputs.clone();
    inputs.resize(P + 1, String::new());
    for at in [0, INITIAL_H, INITIAL_H + 1] {
        if is_batch_first && !inputs[at].is_empty() {
            inputs[at] = writer.transpose(&inputs[at], &[1, 0, 2]);
        }
    }
    if inputs[B].is_empty() {
        let gates = [1, 3, 4][kind(node)];
        let shape = writer.integers(&[directions.len() as i64, 2 * gates * units]);
        inputs[B] = writer.apply("ConstantOfShape", &[&shape]);
    }

    let mut outputs =
        Cell { node, inputs, units, directions, activations }.write(gives_memory, writer);
    for (at, output) in outputs.iter_mut().enumerate().filter(|_| is_batch_first) {
        *output = writer.transpose(output, if at == 0 { &[2, 0, 1, 3] } else { &[1, 0, 2] });
    }
    Ok(outputs)
}

/// 0, 1 or 2, for `RNN`, `GRU` or `LSTM`.
fn kind(node: &Node) -> usize {
    usize::from(node.operator != "RNN") + usize::from(node.operator == "LSTM")
}

fn usual_activations(node: &Node) -> &'static [&'static str] {
    [&["Tanh"][..], &["Sigmoid", "Tanh"], &["Sigmoid", "Tanh", "Tanh"]][kind(node)]
}

fn activations(node: &Node, directions: usize) -> Result<Vec<Activation>, String> {
    const KNOWN: [&str; 6] = ["Sigmoid", "Tanh", "Relu", "Softsign", "HardSigmoid", "LeakyRelu"];
    let usual = usual_activations(node).repeat(directions);
    let Some(listed) = node.attribute("activations") else {
        return Ok(usual.into_iter().map(|name| (name, Vec::new())).collect());
    };
    let numbers = |name| node.attribute(name).map_or(&[][..], |attribute| &attribute.floats).iter();
    let mut alphas = numbers("activation_alpha").map(|&alpha| float("alpha", alpha));
    let mut betas = numbers("activation_beta").map(|&beta| float("beta", beta));
    let activation = |at: usize| {
        let name =
            listed.texts.get(at).map(|name| String::from_utf8_lossy(name)).unwrap_or_default();
        let known = KNOWN.into_iter().find(|known| known.eq_ignore_ascii_case(&name));
        let known = known.ok_or_else(|| format!("the activation {name:?}"))?;
        let attributes = match known {
            "HardSigmoid" => alphas.next().into_iter().chain(betas.next()).collect(),
            "LeakyRelu" => Vec::from_iter(alphas.next()),
            _ => Vec::new(),
        };
        Ok((known, attributes))
    };
    (0..usual.len()).map(activation).collect()
}

impl Cell<'_> {
    fn is_lstm(&self) -> bool {
        self.node.operator == "LSTM"
    }

    fn states(&self) -> usize {
        1 + usize::from(self.is_lstm())
    }

    fn resets_first(&self) -> bool {
        self.node.operator == "GRU" && self.node.integer("linear_before_reset", 0) == 0
    }

    fn write(&self, gives_memory: bool, writer: &mut Writer) -> Vec<String> {
        let usual = usual_activations(self.node).iter().cycle();
        let is_plain = self.activations.iter().zip(usual).all(|((name, _), usual)| name == usual)
            && self.inputs[P].is_empty()
            && !self.resets_first();
        if is_plain && self.inputs[SEQUENCE_LENS].is_empty() {
            return self.native(&self.inputs, self.node.attribute("direction"), writer);
        }
        let one_way = |direction| match is_plain && !gives_memory {
            true => self.within_lengths(direction, writer),
            false => self.looped(direction, writer),
        };
        let all: Vec<_> = (0..self.directions.len()).map(one_way).collect();
        let stacked = |output: usize| {
            let parts: Vec<_> = all.iter().map(|outputs| outputs[output].as_str()).collect();
            writer.stack(&parts, (output == 0).into())
        };
        (0..all[0].len()).map(stacked).collect()
    }

    /// The outputs of one direction at all positions, and its final hidden state. Each word is read
    /// with its padding behind it, and the outputs there are dropped.
    fn within_lengths(&self, direction: usize, writer: &mut Writer) -> Vec<String> {
        let lengths = &self.inputs[SEQUENCE_LENS];
        let turned = |value: String, writer: &mut Writer| match self.directions[direction] {
            true => writer.apply("ReverseSequence", &[&value, lengths]),
            false => value,
        };
        let mut inputs = self.inputs.clone();
        inputs[0] = turned(inputs[0].clone(), writer);
        let own = writer.integers(&[direction as i64]);
        for input in inputs[W..].iter_mut().filter(|name| !name.is_empty() && *name != lengths) {
            *input = writer.apply("Gather", &[input, &own]);
        }
        let outputs = self.native(&inputs, None, writer);
        let outputs = writer.at(&outputs[0], 1, 0);

        // The positions lie along the first axis, and the lengths along the second.
        let shape = writer.apply("Shape", &[&outputs]);
        let length = writer.at(&shape, 0, 0);
        let [zero, one] = [0, 1].map(|number| writer.integer(number));
        let positions = writer.apply("Range", &[&zero, &length, &one]);
        let positions = writer.apply_with("Unsqueeze", &[&positions], [integers("axes", &[1, 2])]);
        let ends = writer.stack(&[lengths], 1);
        let last = writer.apply("Sub", &[&ends, &one]);
        let nothing = writer.float(0.0);
        let [within, at_last] = ["LessOrEqual", "Equal"].map(|comparison| {
            let is_kept = writer.apply(comparison, &[&positions, &last]);
            writer.apply("Where", &[&is_kept, &outputs, &nothing])
        });
        let over_positions = [integers("axes", &[0]), integer("keepdims", 0)];
        vec![turned(within, writer), writer.apply_with("ReduceSum", &[&at_last], over_positions)]
    }

    /// The runtime's own operator. An `RNN` is a GRU whose update gate is shut and whose reset gate
    /// is open.
    fn native(
        &self,
        inputs: &[String],
        direction: Option<&Attribute>,
        writer: &mut Writer,
    ) -> Vec<String> {
        let mut inputs = inputs[..INITIAL_H + self.states()].to_vec();
        inputs[SEQUENCE_LENS].clear();
        if self.node.operator == "RNN" {
            let units = self.units;
            for at in [W, R] {
                let pads = integers("pads", &[0, 2 * units, 0, 0, 0, 0]);
                inputs[at] = writer.apply_with("Pad", &[&inputs[at]], [pads]);
            }
            let halves = [0, 1].map(|half| {
                let mut bias = writer.part(&inputs[B], half, units);
                for gate in [SATURATED, -SATURATED] {
                    let pads = [integers("pads", &[0, units, 0, 0]), float("value", gate)];
                    bias = writer.apply_with("Pad", &[&bias], pads);
                }
                bias
            });
            inputs[B] = writer.apply_with("Concat", &names(&halves), [integer("axis", 1)]);
        }
        let mut attributes = vec![integer("hidden_size", self.units)];
        attributes.extend(direction.cloned());
        attributes.extend((!self.is_lstm()).then(|| integer("linear_before_reset", 1)));
        let operator = if self.is_lstm() { "LSTM" } else { "GRU" };
        writer.apply_many(operator, &names(&inputs), attributes, 1 + self.states())
    }

    /// The outputs of one direction at all positions, and its final states.
    fn looped(&self, direction: usize, writer: &mut Writer) -> Vec<String> {
        let mut own = |at: usize| {
            let all = &self.inputs[at];
            (!all.is_empty()).then(|| writer.at(all, 0, direction as i64))
        };
        let [weight, recurrent, biases] = [W, R, B].map(|at| own(at).unwrap_or_default());
        let starts: Vec<_> = (0..self.states()).map(|state| own(INITIAL_H + state)).collect();
        let peepholes = own(P);

        // What does not depend on the state is computed before the loop.
        let rows = [1, 3, 4][kind(self.node)] * self.units;
        let [input_bias, bias] = [0, 1].map(|half| writer.part(&biases, half, rows));
        let [weight, recurrent] = [weight, recurrent].map(|of| writer.transpose(&of, &[1, 0]));
        let products = writer.apply("MatMul", &[&self.inputs[0], &weight]);
        let products = writer.apply("Add", &[&products, &input_bias]);
        let shape = writer.apply("Shape", &[&self.inputs[0]]);
        let length = writer.at(&shape, 0, 0);
        let [batch, units] = [writer.at(&shape, 0, 1), writer.integer(self.units)];
        let state_shape = writer.stack(&[&batch, &units], 0);
        let zeros = writer.apply("ConstantOfShape", &[&state_shape]);
        let [zero, one, back] = [0, 1, -1].map(|n| writer.integer(n));
        let last = writer.apply("Sub", &[&length, &one]);
        let order = match self.directions[direction] {
            true => writer.apply("Range", &[&last, &back, &back]),
            false => writer.apply("Range", &[&zero, &length, &one]),
        };
        let lengths = Some(&self.inputs[SEQUENCE_LENS]).filter(|name| !name.is_empty());
        let lengths = lengths.map(|lengths| writer.stack(&[lengths], 1));

        let ports: Vec<_> = (0..2 + self.states()).map(|_| writer.name()).collect();
        let body = writer.subgraph("body", &ports, |writer| {
            let position = writer.apply("Gather", &[&order, &ports[0]]);
            let input = writer.apply("Gather", &[&products, &position]);
            let step = Step { cell: self, direction, recurrent, bias, peepholes, writer };
            let mut states = step.write(&input, &ports[2..]);
            let mut output = states[0].clone();
            // Past a word's length, the states stay and the outputs are zeros.
            if let Some(lengths) = &lengths {
                let is_within = writer.apply("Less", &[&position, lengths]);
                output = writer.apply("Where", &[&is_within, &output, &zeros]);
                for (state, old) in states.iter_mut().zip(&ports[2..]) {
                    *state = writer.apply("Where", &[&is_within, state, old]);
                }
            }
            [vec![ports[1].clone()], states, vec![output]].concat()
        });
        let mut inputs = vec![length.as_str(), &one];
        inputs.extend(starts.iter().map(|start| start.as_deref().unwrap_or(&zeros)));
        let mut outputs = writer.apply_many("Loop", &inputs, [body], 1 + self.states());
        outputs.rotate_right(1);
        outputs[0] = writer.apply("Gather", &[&outputs[0], &order]);
        outputs
    }
}

/// One step of one direction, by the equations in the operators' definitions.
struct Step<'a> {
    cell: &'a Cell<'a>,
    direction: usize,
    recurrent: String,
    bias: String,
    peepholes: Option<String>,
    writer: &'a mut Writer,
}

impl Step<'_> {
    /// The new states.
    fn write(mut self, input: &str, states: &[String]) -> Vec<String> {
        let hidden = &states[0];
        let product = self.product(hidden);
        let sums = self.writer.apply("Add", &[input, &product]);
        match self.cell.node.operator.as_str() {
            "RNN" => vec![self.activate(0, &sums)],
            "GRU" => {
                let [update, reset] = [0, 1].map(|gate| self.gate(&sums, gate, None));
                let product = if self.cell.resets_first() {
                    let kept = self.writer.apply("Mul", &[&reset, hidden]);
                    let product = self.product(&kept);
                    self.part(&product, 2)
                } else {
                    let product = self.part(&product, 2);
                    self.writer.apply("Mul", &[&reset, &product])
                };
                let input = self.part(input, 2);
                let new = self.writer.apply("Add", &[&input, &product]);
                let new = self.activate(1, &new);
                let one = self.writer.float(1.0);
                let rest = self.writer.apply("Sub", &[&one, &update]);
                vec![self.blend([&rest, &new], [&update, hidden])]
            }
            _ => {
                let [admit, forget] = [0, 2].map(|gate| self.gate(&sums, gate, Some(&states[1])));
                let new = self.part(&sums, 3);
                let new = self.activate(1, &new);
                let memory = self.blend([&forget, &states[1]], [&admit, &new]);
                let show = self.gate(&sums, 1, Some(&memory));
                let shown = self.activate(2, &memory);
                vec![self.writer.apply("Mul", &[&show, &shown]), memory]
            }
        }
    }

    fn product(&mut self, hidden: &str) -> String {
        let product = self.writer.apply("MatMul", &[hidden, &self.recurrent]);
        self.writer.apply("Add", &[&product, &self.bias])
    }

    fn part(&mut self, value: &str, gate: i64) -> String {
        self.writer.part(value, gate, self.cell.units)
    }

    /// An LSTM's gates may peep at its `memory`.
    fn gate(&mut self, sums: &str, gate: i64, memory: Option<&str>) -> String {
        let mut sum = self.part(sums, gate);
        if let (Some(peepholes), Some(memory)) = (self.peepholes.clone(), memory) {
            let weights = self.part(&peepholes, gate);
            let seen = self.writer.apply("Mul", &[&weights, memory]);
            sum = self.writer.apply("Add", &[&sum, &seen]);
        }
        self.activate(0, &sum)
    }

    fn activate(&mut self, number: usize, value: &str) -> String {
        let each = self.cell.activations.len() / self.cell.directions.len();
        let (operator, attributes) = &self.cell.activations[self.direction * each + number];
        self.writer.apply_with(operator, &[value], attributes.clone())
    }

    /// The sum of two products.
    fn blend(&mut self, first: [&str; 2], second: [&str; 2]) -> String {
        let products = [first, second].map(|factors| self.writer.apply("Mul", &factors));
        self.writer.apply("Add", &names(&products))
    }
}

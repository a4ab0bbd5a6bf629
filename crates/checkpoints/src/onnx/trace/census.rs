//! What makes a test of a loop's body on some numbers hold for all numbers.
//!
//! Two smooth formulas that agree at arbitrary points are the same. A cap or a comparison, though,
//! may act only where no test comes. So a body may do nothing to the word but move it, add and
//! multiply, and apply exactly as many activations as the cell has that it is taken for.

use super::call::Call;
use crate::onnx::array::require;
use crate::onnx::flow::{self, Names};
use crate::onnx::proto::{self, Graph, Node};
use autex_neural::weights::{Activation, Cell, Layer};

/// How many values have gone through each kind of activation.
#[derive(Default, PartialEq)]
pub(super) struct Census {
    sigmoids: usize,
    tanhs: usize,
    /// A ReLU has one corner, and a hard sigmoid two.
    corners: usize,
}

impl Census {
    /// That of so many `steps` of `layer`.
    pub(super) fn of(layer: &Layer, steps: usize) -> Self {
        let values = layer.units() * steps;
        let (gates, tanhs) = match layer.cell {
            Cell::Relu => return Self { corners: values, ..Self::default() },
            Cell::Tanh => (0, values),
            Cell::Lstm => (3 * values, 2 * values),
            _ => (2 * values, values),
        };
        match layer.gate_activation {
            None | Some(Activation::Sigmoid) => Self { sigmoids: gates, tanhs, corners: 0 },
            _ => Self { sigmoids: 0, tanhs, corners: 2 * gates },
        }
    }
}

/// The body of a loop while it runs.
pub(super) struct Body<'g> {
    /// The values that depend on the word.
    of_word: Names<'g>,
    pub(super) census: Census,
    /// Whether this is the first step or the last, between which all counters lie.
    pub(super) is_at_an_end: bool,
}

impl<'g> Body<'g> {
    pub(super) fn new(body: &'g Graph, word: &'g str) -> Self {
        let mut of_word = Names::from_iter([word]);
        // What one step makes of the word, the next may read.
        let mut known = 0;
        while known < of_word.len() {
            known = of_word.len();
            flow::spread(body, &mut of_word, |node| node.operator != "Shape");
            for (input, output) in body.inputs.iter().skip(1).zip(&body.outputs) {
                if of_word.contains(output.name.as_str()) {
                    of_word.insert(&input.name);
                }
            }
        }
        Self { of_word, census: Census::default(), is_at_an_end: true }
    }

    pub(super) fn reads_word(&self, node: &Node) -> bool {
        node.outputs.iter().any(|name| self.of_word.contains(name.as_str()))
    }

    /// Counts a node that reads the word, or gives up on one that no cell has.
    pub(super) fn count(&mut self, call: &Call) -> Option<()> {
        let is_of_word = |at| call.node.input(at).is_some_and(|name| self.of_word.contains(name));
        let values = call.inputs.iter().flatten().map(|input| input.values.len()).max()?;
        let limits = call.inputs.iter().skip(1).flatten().count();
        match call.operator() {
            "Sigmoid" => self.census.sigmoids += values,
            "Tanh" => self.census.tanhs += values,
            "Relu" | "Min" | "Max" => self.census.corners += values,
            "Clip" => self.census.corners += values * limits,
            "Add" | "Sub" | "Mul" | "Neg" | "MatMul" | "Concat" | "Split" => {}
            "Cast" => require(call.integer("to", 0) == i64::from(proto::FLOAT))?,
            "Where" => require(!is_of_word(0))?,
            "Div" => require(!is_of_word(1))?,
            _ => require(flow::moves(call.node) && !(1..call.inputs.len()).any(is_of_word))?,
        }
        Some(())
    }
}

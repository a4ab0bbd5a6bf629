//! Follows the large integers of a graph, since the runtime holds every integer in 32 bits. It cuts
//! a wider constant to the nearest that fits, which serves as a bound. Its arithmetic wraps around.

use rustc_hash::FxHashMap;

use crate::onnx::array::{Array, Kind};
use crate::onnx::flow;
use crate::onnx::proto::{self, Node};
use crate::tensor::Element;

const LARGEST_INTEGER: f64 = i32::MAX as f64;
/// How large a symbol's number or a length is taken to be, in judging whether a result fits.
const LARGEST_INPUT: f64 = 65536.0;

#[derive(Clone, Copy)]
struct Magnitude {
    /// With all inputs at their largest. That is far too much for a product of a shape's axes.
    most: f64,
    /// What constants of 64 bits make of it alone. Narrower ones wrap around in every runtime.
    constant: f64,
}

impl Magnitude {
    const INPUT: Self = Self { most: LARGEST_INPUT, constant: 1.0 };
}

/// How large the integers in a value can be, for those values that a constant has a part in.
#[derive(Default)]
pub(super) struct Magnitudes<'g>(FxHashMap<&'g str, Magnitude>);

impl<'g> Magnitudes<'g> {
    pub(super) fn note_constant(&mut self, name: &'g str, array: &Array, data_type: i32) {
        if array.kind == Kind::Integer {
            let most = array.values.iter().fold(0.0, |most, value| value.abs().max(most));
            let constant = if data_type == proto::INT64 { most } else { 1.0 };
            self.0.insert(name, Magnitude { most, constant });
        }
    }

    pub(super) fn note(&mut self, node: &'g Node) {
        self.0.extend(self.of_output(node).map(|magnitude| (node.output(), magnitude)));
    }

    pub(super) fn is_integer(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(super) fn is_zero(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|magnitude| magnitude.most == 0.0)
    }

    /// Whether `node` may compute another result in 32 bits.
    pub(super) fn overflow_in(&self, node: &Node) -> bool {
        let mut inputs = node.inputs.iter().filter_map(|name| self.0.get(name.as_str()).copied());
        let is_wide = |magnitude: Magnitude| magnitude.constant + LARGEST_INPUT > LARGEST_INTEGER;
        let is_cut = |magnitude: Magnitude| magnitude.constant > LARGEST_INTEGER + 1.0;
        match node.operator.as_str() {
            "Mod" => inputs.any(|magnitude| magnitude.most > LARGEST_INTEGER + 1.0),
            "Add" | "Sub" | "Mul" | "MatMul" => self.of_output(node).is_some_and(is_wide),
            "Div" | "Pow" | "CastLike" => inputs.any(is_cut),
            _ => casts_to_real(node) && inputs.any(is_cut),
        }
    }

    fn of_output(&self, node: &Node) -> Option<Magnitude> {
        type Join = fn(f64, f64) -> f64;
        let (operands, join): (_, Join) = match node.operator.as_str() {
            "Mul" | "MatMul" => (&node.inputs[..], |left, right| left * right),
            "Add" | "Sub" => (&node.inputs[..], |left, right| left + right),
            "Concat" => (&node.inputs[..], f64::max),
            "Where" | "Mod" => (node.inputs.get(1..)?, f64::max),
            "Cast" if node.integer("to", 0) == i64::from(proto::FLOAT) => return None,
            // The runtime's doubles have 32 bits too. They do not wrap around, but spoil a `Mod`.
            _ if casts_to_real(node) => {
                return Some(Magnitude { constant: 1.0, ..*self.0.get(node.input(0)?)? });
            }
            _ if flow::moves(node) || node.is(&["Neg", "ReduceSum", "CumSum"]) => {
                (node.inputs.get(..1)?, f64::max)
            }
            _ => return None,
        };
        let known = operands.iter().map(|name| self.0.get(name.as_str()).copied());
        known.clone().flatten().next()?;
        known.map(|known| known.unwrap_or(Magnitude::INPUT)).reduce(|left, right| Magnitude {
            most: join(left.most, right.most),
            constant: join(left.constant, right.constant),
        })
    }
}

fn casts_to_real(node: &Node) -> bool {
    let element = proto::element(node.integer("to", 0) as i32);
    node.operator == "Cast" && element.is_some_and(|to| !matches!(to, Element::Integer(_)))
}

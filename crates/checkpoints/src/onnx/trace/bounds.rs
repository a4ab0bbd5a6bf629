//! What makes a trace of two words hold for all longer ones.
//!
//! No test of finitely many words finds a cut at 100,000 symbols. But whatever a graph computes of
//! the length with sums and constant factors moves in one direction as words grow. So each place at
//! which such a number meets a limit is noted, with its distance from that limit. If that does not
//! shrink from one traced length to the next, the limit is never reached.

use super::call::Call;
use super::movement::cuts;
use crate::onnx::array::{Array, Kind, common_shape};
use crate::onnx::proto::{self, Node};
use crate::tensor::{Allowance, Element};

/// Exporters write "no limit" as a number above this.
const ENDLESS: f64 = (1 << 29) as f64;
/// An array this small may be a shape, whose values each go their own way.
const SHAPE: usize = 6;

pub(super) enum Bound {
    /// The distance from a limit, which must not shrink.
    Margin(f64),
    /// What is not modelled as it changes with the length, so that one of these must stay the same.
    OneConstant(Vec<Vec<f64>>),
}

/// The first node that may act otherwise on a word longer than both that were traced.
pub(super) fn first_broken<'g>(
    short: &[(&'g Node, Bound)],
    long: &[(&'g Node, Bound)],
) -> Option<&'g Node> {
    let holds = |pair: (&Bound, &Bound)| match pair {
        (Bound::Margin(short), Bound::Margin(long)) => {
            short == long || short * long > 0.0 && long.abs() >= short.abs().min(ENDLESS)
        }
        (Bound::OneConstant(short), Bound::OneConstant(long)) => {
            short.iter().zip(long).any(|(short, long)| short == long)
        }
        _ => false,
    };
    (0..short.len().max(long.len())).find_map(|at| match (short.get(at), long.get(at)) {
        (Some(short), Some(long))
            if std::ptr::eq(short.0, long.0) && holds((&short.1, &long.1)) =>
        {
            None
        }
        (short, long) => short.or(long).map(|(node, _)| *node),
    })
}

/// The bounds of one node.
pub(super) fn of(call: &Call) -> Option<Vec<Bound>> {
    let margins = |values: Vec<f64>| values.into_iter().map(Bound::Margin).collect();
    let constant = |values| vec![Bound::OneConstant(vec![values])];
    let is_on_word = call.inputs.iter().flatten().any(Array::is_traced);
    Some(match call.operator() {
        "Slice" => {
            let mut bounds = Vec::new();
            for cut in cuts(call)? {
                let length = call.input(0)?.shape[cut.axis] as f64;
                bounds.extend(cut.ends.map(|end| Bound::Margin((end as f64).abs() - length)));
            }
            bounds
        }
        "Gather" | "GatherElements" if !call.input(1)?.is_traced() => {
            let length = call.input(0)?.shape[call.axis(0)?] as f64;
            margins(outline(&call.input(1)?.values).iter().map(|at| length - at.abs()).collect())
        }
        _ if is_on_word => Vec::new(),
        "Equal" | "Less" | "Greater" | "LessOrEqual" | "GreaterOrEqual" | "Min" | "Max" => {
            margins(paired(call.input(0)?, call.input(1)?, |left, right| left - right)?)
        }
        "Clip" => {
            let data = call.input(0)?;
            let limits = call.inputs[1..].iter().flatten();
            let distances = limits.map(|limit| paired(data, limit, |value, limit| value - limit));
            margins(distances.collect::<Option<Vec<_>>>()?.concat())
        }
        "Range" => margins(paired(call.input(0)?, call.input(1)?, |start, end| end - start)?),
        "Relu" => margins(outline(&call.input(0)?.values)),
        "Cast" => match call.integer("to", 0).try_into().ok()? {
            proto::BOOLEAN => margins(outline(&call.input(0)?.values)),
            to => match proto::element(to)? {
                Element::Integer(4..) => constant(outline(&Vec::from_iter(
                    call.input(0)?.values.iter().map(|x| x.fract()),
                ))),
                Element::F32 | Element::F64 => Vec::new(),
                _ => constant(outline(&call.input(0)?.values)),
            },
        },
        "Div" if call.input(0)?.kind == Kind::Integer => {
            constant(paired(call.input(0)?, call.input(1)?, |left, right| left % right)?)
        }
        "Mod" => {
            constant([outline(&call.input(0)?.values), outline(&call.input(1)?.values)].concat())
        }
        "Mul" | "MatMul" => {
            let factors = call.inputs.iter().flatten().map(|factor| outline(&factor.values));
            vec![Bound::OneConstant(factors.collect())]
        }
        "Trilu" => margins(outline(&call.input(1).map_or(Vec::new(), |diagonal| {
            let side = call.input(0).and_then(|data| data.shape.last().copied()).unwrap_or(0);
            diagonal.values.iter().map(|offset| side as f64 - offset.abs()).collect()
        }))),
        "Sqrt" | "Tanh" | "Sigmoid" | "ReduceSum" | "ReduceProd" => {
            constant(outline(&call.input(0)?.values))
        }
        _ => Vec::new(),
    })
}

/// The values of a shape, or else the least and the greatest.
fn outline(values: &[f64]) -> Vec<f64> {
    if values.len() <= SHAPE {
        return values.to_vec();
    }
    [f64::min, f64::max]
        .into_iter()
        .filter_map(|pick| values.iter().copied().reduce(pick))
        .collect()
}

/// The outline of `function` of each pair of values.
fn paired(left: &Array, right: &Array, function: fn(f64, f64) -> f64) -> Option<Vec<f64>> {
    let shape = common_shape(&left.shape, &right.shape);
    let mut allowance = Allowance::for_tracing(0);
    let left = left.expanded(&shape, &mut allowance)?;
    let right = right.expanded(&shape, &mut allowance)?;
    let pairs = left.values.iter().zip(right.values.iter());
    Some(outline(&Vec::from_iter(pairs.map(|(&left, &right)| function(left, right)))))
}

//! Operators on numbers: what exporters compute of shapes, lengths and masks, and the body of a loop.

use super::call::Call;
use crate::onnx::array::{Array, Kind, common_shape, position, require, sizes};
use crate::onnx::{constants, proto};
use crate::tensor::{Allowance, Element};

pub(super) fn evaluate(call: &Call, allowance: &mut Allowance) -> Option<Array> {
    let scalar = |at| call.input(at)?.uniform();
    let map = |kind, function: &dyn Fn(f64) -> f64| {
        let data = call.input(0)?;
        let values = data.values.iter().map(|&value| function(value)).collect();
        Some(Array::new(Option::unwrap_or(kind, data.kind), data.shape.clone(), values))
    };
    match call.operator() {
        "Constant" => constants::of_attribute(call.node.attributes.first()?),
        "ConstantOfShape" => {
            let zero = || Some(Array::vector(Kind::Real, [0.0]));
            let filler = call.attribute("value").map_or_else(zero, constants::of_attribute)?;
            let (shape, value) = (sizes(&call.input(0)?.integers())?, filler.uniform());
            Array::generate(filler.kind, shape, allowance, |_| value)
        }
        "Range" => {
            let (start, limit, step) = (scalar(0)?, scalar(1)?, scalar(2)?);
            let shape = vec![((limit - start) / step).ceil() as usize];
            let value = |at| Some(start + at as f64 * step);
            Array::generate(call.input(0)?.kind, shape, allowance, value)
        }
        "Cast" => match i32::try_from(call.integer("to", 0)).ok()? {
            proto::BOOLEAN => map(Some(Kind::Integer), &|value| (value != 0.0).into()),
            other => match proto::element(other)? {
                Element::Integer(_) => map(Some(Kind::Integer), &f64::trunc),
                _ => map(Some(Kind::Real), &|value| value),
            },
        },
        "Not" => map(None, &|value| (value == 0.0).into()),
        "Neg" => map(None, &|value| -value),
        "Sqrt" => map(None, &f64::sqrt),
        "Tanh" => map(None, &f64::tanh),
        "Sigmoid" => map(None, &|value| 1.0 / (1.0 + (-value).exp())),
        "Relu" => map(None, &|value| value.max(0.0)),
        "MatMul" => multiply(call.input(0)?, call.input(1)?, allowance),
        "Clip" if call.node.attributes.is_empty() => {
            let (least, most) = (scalar(1).unwrap_or(f64::MIN), scalar(2).unwrap_or(f64::MAX));
            map(None, &|value| value.max(least).min(most))
        }
        "ReduceSum" => reduce(call, |lane| lane.iter().sum(), allowance),
        "ReduceProd" => reduce(call, |lane| lane.iter().product(), allowance),
        "ReduceMax" => reduce(call, |lane| lane.iter().fold(f64::MIN, |a, &b| a.max(b)), allowance),
        "ReduceMin" => reduce(call, |lane| lane.iter().fold(f64::MAX, |a, &b| a.min(b)), allowance),
        "ScatterElements" => scatter(call),
        _ => combine(call, allowance),
    }
}

/// `Trilu` of numbers, with which a causal mask is made.
pub(super) fn triangle(call: &Call, allowance: &mut Allowance) -> Option<Array> {
    let data = call.input(0).filter(|data| !data.is_traced())?;
    let &[rows, columns] = data.shape.last_chunk()?;
    let diagonal = call.input(1).map_or(Some(0.0), Array::uniform)?;
    let is_upper = call.integer("upper", 1) != 0;
    Array::generate(data.kind, data.shape.clone(), allowance, |at| {
        let offset = (at % columns) as f64 - (at / columns % rows) as f64;
        let is_kept = if is_upper { offset >= diagonal } else { offset <= diagonal };
        Some(if is_kept { data.values[at] } else { 0.0 })
    })
}

fn multiply(left: &Array, right: &Array, allowance: &mut Allowance) -> Option<Array> {
    let (&[rows, inner], &[also, columns]) = (&left.shape[..], &right.shape[..]) else {
        return None;
    };
    require(inner == also)?;
    allowance.spend_on(&[rows, inner.div_ceil(16), columns]).ok()?;
    Array::generate(left.kind, vec![rows, columns], allowance, |at| {
        let (row, column) = (&left.values[at / columns * inner..], at % columns);
        Some((0..inner).map(|step| row[step] * right.values[step * columns + column]).sum())
    })
}

/// An operator on pairs of values.
fn combine(call: &Call, allowance: &mut Allowance) -> Option<Array> {
    let [Some(left), Some(right)] = &call.inputs[..] else { return None };
    let (kind, function): (Kind, fn(f64, f64) -> f64) = match call.operator() {
        "Add" => (left.kind, |a, b| a + b),
        "Sub" => (left.kind, |a, b| a - b),
        "Mul" | "And" => (left.kind, |a, b| a * b),
        "Div" if left.kind == Kind::Integer => (left.kind, |a, b| (a / b).trunc()),
        "Div" => (left.kind, |a, b| a / b),
        "Mod" if call.integer("fmod", 0) == 0 => (left.kind, |a, b| a - b * (a / b).floor()),
        "Max" | "Or" => (left.kind, f64::max),
        "Min" => (left.kind, f64::min),
        "Equal" => (Kind::Integer, |a, b| (a == b).into()),
        "Less" => (Kind::Integer, |a, b| (a < b).into()),
        "Greater" => (Kind::Integer, |a, b| (a > b).into()),
        "LessOrEqual" => (Kind::Integer, |a, b| (a <= b).into()),
        "GreaterOrEqual" => (Kind::Integer, |a, b| (a >= b).into()),
        _ => return None,
    };
    let shape = common_shape(&left.shape, &right.shape);
    let (left, right) = (left.expanded(&shape, allowance)?, right.expanded(&shape, allowance)?);
    Array::generate(kind, shape, allowance, |at| Some(function(left.values[at], right.values[at])))
}

/// The lanes that a reduction along one axis reads, and the shape that it gives.
pub(super) fn reduction(call: &Call, allowance: &mut Allowance) -> Option<(Array, Vec<usize>)> {
    let data = call.input(0)?;
    let axis = match call.integers("axes", 1).as_deref() {
        Some(&[axis]) => data.axis(axis)?,
        None if data.shape.len() == 1 && call.integer("noop_with_empty_axes", 0) == 0 => 0,
        _ => return None,
    };
    require(!data.values.is_empty())?;
    let mut shape = data.shape.clone();
    shape.splice(axis..=axis, (call.integer("keepdims", 1) != 0).then_some(1));
    Some((data.lanes(axis, allowance)?, shape))
}

fn reduce(call: &Call, total: fn(&[f64]) -> f64, allowance: &mut Allowance) -> Option<Array> {
    let (lanes, shape) = reduction(call, allowance)?;
    let totals = lanes.values.chunks(*lanes.shape.last()?).map(total);
    Some(Array::new(lanes.kind, shape, totals.collect()))
}

/// `TopK` of equal values, with which PyTorch sorts a batch of packed words by length.
pub(super) fn top(call: &Call) -> Option<Vec<Array>> {
    let (lengths, count) = (call.input(0)?, call.input(1)?.uniform()?);
    require(lengths.uniform().is_some() && lengths.shape == [count as usize])?;
    let order = Array::vector(Kind::Integer, (0..lengths.values.len()).map(|at| at as f64));
    Some(vec![lengths.clone(), order])
}

/// `ScatterElements` of vectors, with which it undoes that order.
fn scatter(call: &Call) -> Option<Array> {
    let (data, indices, updates) = (call.input(0)?, call.input(1)?, call.input(2)?);
    require(data.shape.len() == 1 && call.text("reduction").is_none_or(|how| how == b"none"))?;
    let mut values = data.values.to_vec();
    for (index, &update) in indices.integers().into_iter().zip(updates.values.iter()) {
        values[position(index, data.values.len())?] = update;
    }
    Some(Array::vector(data.kind, values))
}

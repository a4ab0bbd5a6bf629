//! Operators that only move values, and so treat numbers and tags alike.

use super::call::Call;
use crate::onnx::array::{Array, Kind, common_shape, position, require, sizes};
use crate::tensor::Allowance;

pub(super) fn shape(call: &Call) -> Option<Array> {
    let shape = &call.input(0)?.shape;
    let ends = [call.integer("start", 0), call.integer("end", i64::MAX)];
    let axes = stepped(ends, 1, shape.len())?;
    Some(Array::vector(Kind::Integer, axes.iter().map(|&axis| shape[axis] as f64)))
}

pub(super) fn reshape(call: &Call, allowance: &mut Allowance) -> Option<Array> {
    let data = call.input(0)?;
    let (old, rank) = (&data.shape, data.shape.len());
    let axes = |rank| -> Option<Vec<usize>> {
        call.integers("axes", 1)?.iter().map(|&axis| position(axis, rank)).collect()
    };
    let shape = match call.operator() {
        "Flatten" => {
            let axis = call.integer("axis", 1);
            let axis = if axis == rank as i64 { rank } else { data.axis(axis)? };
            vec![old[..axis].iter().product(), old[axis..].iter().product()]
        }
        "Squeeze" if call.integers("axes", 1).is_none() => {
            old.iter().copied().filter(|&length| length != 1).collect()
        }
        "Squeeze" => {
            let axes = axes(rank)?;
            (0..rank).filter(|axis| !axes.contains(axis)).map(|axis| old[axis]).collect()
        }
        "Unsqueeze" => {
            let mut axes = axes(rank + call.integers("axes", 1)?.len())?;
            axes.sort_unstable();
            let mut shape = old.clone();
            for axis in axes {
                require(axis <= shape.len() && shape.len() < Allowance::MAX_AXES)?;
                shape.insert(axis, 1);
            }
            shape
        }
        _ => {
            // 0 keeps an axis as it is, and -1 takes what the others leave.
            let asked = call.integers("shape", 1)?;
            let length = |(axis, &length): (usize, &i64)| match length {
                0 if call.integer("allowzero", 0) == 0 => old.get(axis).copied(),
                -1 => Some(1),
                _ => length.try_into().ok(),
            };
            let mut shape: Vec<usize> =
                asked.iter().enumerate().map(length).collect::<Option<_>>()?;
            if let Some(open) = asked.iter().position(|&length| length == -1) {
                shape[open] = shape.iter().try_fold(data.values.len(), |n, &m| n.checked_div(m))?;
            }
            shape
        }
    };
    data.reshaped(shape, allowance)
}

pub(super) fn transpose(call: &Call, allowance: &mut Allowance) -> Option<Array> {
    let data = call.input(0)?;
    let order = match call.attribute("perm") {
        Some(order) => sizes(&order.integers)?,
        None => (0..data.shape.len()).rev().collect(),
    };
    data.transposed(&order, allowance)
}

pub(super) fn slice(call: &Call, allowance: &mut Allowance) -> Option<Array> {
    let mut data = call.input(0)?.clone();
    for Cut { axis, ends, step } in cuts(call)? {
        data = data.take(axis, &stepped(ends, step, data.shape[axis])?, allowance)?;
    }
    Some(data)
}

/// What a `Slice` does along one axis.
pub(super) struct Cut {
    pub(super) axis: usize,
    pub(super) ends: [i64; 2],
    step: i64,
}

pub(super) fn cuts(call: &Call) -> Option<Vec<Cut>> {
    let starts = call.integers("starts", 1)?;
    let ends = call.integers("ends", 2)?;
    let axes = call.integers("axes", 3).unwrap_or_else(|| (0..starts.len() as i64).collect());
    let steps = call.integers("steps", 4).unwrap_or_else(|| vec![1; starts.len()]);
    let cut = |(((start, end), axis), step)| {
        Some(Cut { axis: call.input(0)?.axis(axis)?, ends: [start, end], step })
    };
    starts.into_iter().zip(ends).zip(axes).zip(steps).map(cut).collect()
}

/// The indices of a slice, whose ends are clamped to an axis of `length`.
fn stepped(ends: [i64; 2], step: i64, length: usize) -> Option<Vec<usize>> {
    let length = length as i64;
    let [start, end] = ends.map(|end| if end < 0 { end + length } else { end });
    let stride = usize::try_from(step.unsigned_abs()).ok().filter(|&stride| stride > 0)?;
    let indices: Vec<i64> = if step > 0 {
        (start.max(0)..end.min(length)).step_by(stride).collect()
    } else {
        (end.clamp(-1, length) + 1..=start.max(0).min(length - 1)).rev().step_by(stride).collect()
    };
    sizes(&indices)
}

pub(super) fn split(call: &Call, allowance: &mut Allowance) -> Option<Vec<Array>> {
    let (data, axis, parts) = (call.input(0)?, call.axis(0)?, call.node.outputs.len().max(1));
    let lengths = match call.integers("split", 1) {
        Some(lengths) => sizes(&lengths)?,
        None => vec![data.shape[axis].div_ceil(parts); parts],
    };
    let mut indices = 0..data.shape[axis];
    let part = |&length| data.take(axis, &Vec::from_iter(indices.by_ref().take(length)), allowance);
    lengths.iter().take(parts).map(part).collect()
}

pub(super) fn gather(call: &Call, allowance: &mut Allowance) -> Option<Array> {
    let (data, indices, axis) = (call.input(0)?, call.input(1)?, call.axis(0)?);
    let (strides, numbers) = (data.strides(), indices.integers());
    match call.operator() {
        "GatherElements" => {
            require(indices.shape.len() == data.shape.len())?;
            let own = indices.strides();
            Array::generate(data.kind, indices.shape.clone(), allowance, |at| {
                let offset = |other: usize| {
                    let unmoved = (at / own[other] % indices.shape[other]) as i64;
                    let index = if other == axis { numbers[at] } else { unmoved };
                    Some(position(index, data.shape[other])? * strides[other])
                };
                Some(data.values[(0..own.len()).map(offset).sum::<Option<usize>>()?])
            })
        }
        "GatherND" => {
            let (&depth, outer) = indices.shape.split_last()?;
            require(call.integer("batch_dims", 0) == 0)?;
            let inner = *strides.get(depth.checked_sub(1)?)?;
            Array::generate(data.kind, [outer, &data.shape[depth..]].concat(), allowance, |at| {
                let index = &numbers[at / inner * depth..][..depth];
                let offset = |axis| Some(position(index[axis], data.shape[axis])? * strides[axis]);
                Some(data.values[(0..depth).map(offset).sum::<Option<usize>>()? + at % inner])
            })
        }
        _ => {
            let places = numbers.iter().map(|&index| position(index, data.shape[axis]));
            let shape = [&data.shape[..axis], &indices.shape, &data.shape[axis + 1..]].concat();
            data.take(axis, &places.collect::<Option<Vec<_>>>()?, allowance)?
                .reshaped(shape, allowance)
        }
    }
}

/// `Expand` and `Tile`, and `ReverseSequence` over whole words.
pub(super) fn repeat(call: &Call, allowance: &mut Allowance) -> Option<Array> {
    let (data, counts) = (call.input(0)?, sizes(&call.input(1)?.integers())?);
    match call.operator() {
        "Expand" => data.expanded(&common_shape(&data.shape, &counts), allowance),
        "Tile" => {
            require(counts.len() == data.shape.len())?;
            counts.iter().enumerate().try_fold(data.clone(), |data, (axis, &count)| {
                let length = data.shape[axis];
                let indices = (0..allowance.spend_on(&[count, length]).ok()?).map(|at| at % length);
                data.take(axis, &indices.collect::<Vec<_>>(), allowance)
            })
        }
        _ => {
            let axis = data.axis(call.integer("time_axis", 0))?;
            require(counts.iter().all(|&count| count == data.shape[axis]))?;
            data.take(axis, &Vec::from_iter((0..data.shape[axis]).rev()), allowance)
        }
    }
}

pub(super) fn concatenate(call: &Call, allowance: &mut Allowance) -> Option<Array> {
    let (first, axis) = (call.input(0)?, call.axis(0)?);
    let mut shape = first.shape.clone();
    shape[axis] = 0;
    let parts = call.inputs.iter().flatten();
    for part in parts.clone() {
        require(part.is_traced() == first.is_traced() && part.shape.len() == shape.len())?;
        require((0..shape.len()).all(|other| other == axis || part.shape[other] == shape[other]))?;
        shape[axis] += part.shape[axis];
    }
    let mut values = Vec::with_capacity(allowance.spend_on(&shape).ok()?);
    let parts: Vec<_> = parts.filter(|part| !part.values.is_empty()).collect();
    let outer: usize = shape[..axis].iter().product();
    for index in 0..outer {
        for part in &parts {
            let inner = part.values.len() / outer;
            values.extend_from_slice(&part.values[index * inner..][..inner]);
        }
    }
    Some(Array::new(first.kind, shape, values))
}

/// `Where`, which may choose between tags and numbers only as a whole.
pub(super) fn select(call: &Call, allowance: &mut Allowance) -> Option<Array> {
    let (condition, yes, no) = (call.input(0)?, call.input(1)?, call.input(2)?);
    let shape = common_shape(&condition.shape, &common_shape(&yes.shape, &no.shape));
    if let Some(all) = condition.uniform() {
        return if all == 0.0 { no } else { yes }.expanded(&shape, allowance);
    }
    require(!condition.is_traced() && yes.is_traced() == no.is_traced())?;
    let mut expand = |array: &Array| array.expanded(&shape, allowance);
    let (condition, yes, no) = (expand(condition)?, expand(yes)?, expand(no)?);
    let value = |at: usize| Some(if condition.values[at] == 0.0 { &no } else { &yes }.values[at]);
    Array::generate(yes.kind, shape, allowance, value)
}

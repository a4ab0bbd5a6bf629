//! The operators `Conv`, `MaxPool` and `AveragePool`, along the positions of a word.

use super::Tracer;
use super::call::Call;
use super::signals::{Step, Tag};
use crate::architecture::convolution_matrix;
use crate::onnx::array::{Array, Kind, require, sizes};
use autex_neural::weights::{Block, Linear, Reduction, Window};

impl Tracer<'_> {
    /// The axes of `data` are the batch, the channels and the positions. Keras adds one of length 1.
    pub(super) fn windowed(&mut self, call: &Call, data: &Array) -> Option<Array> {
        let (&[batch, channels], space) = data.shape.split_first_chunk()?;
        let axis = space.iter().position(|&length| length > 1)?;
        require(space.iter().product::<usize>() == space[axis])?;
        let window = window(call, axis, space.len())?;
        let block = match call.operator() {
            "Conv" => {
                let (weight, groups) = (call.input(1)?, call.integer("group", 1).try_into().ok()?);
                let &[outputs, inputs] = weight.shape.first_chunk()?;
                require(inputs.checked_mul(groups) == Some(channels))?;
                require(weight.values.len() == outputs * inputs * window.size)?;
                let shape = [outputs, inputs, window.size];
                let weight = convolution_matrix(&weight.floats(), shape, groups).ok()?;
                Block::Convolution(
                    window,
                    Linear { weight, bias: call.input(2).map(Array::floats) },
                )
            }
            "MaxPool" => Block::Pool(window, Reduction::Max),
            _ if call.integer("count_include_pad", 0) == 0 => Block::Pool(window, Reduction::Mean),
            _ => Block::Pool(window, Reduction::MeanWithMargins),
        };

        let flat = data.reshaped(vec![batch, channels, space[axis]], &mut self.allowance)?;
        let by_position = flat.transposed(&[2, 0, 1], &mut self.allowance)?;
        let (source, false) = self.sequence(&by_position)? else { return None };
        let (width, length) = (block.outputs(channels), window.positions(space[axis]));
        let signal = self.signals.add(Step::Window(block), source, width)?;
        let mut shape = data.shape.clone();
        (shape[1], shape[2 + axis]) = (width, length);
        Array::generate(Kind::Traced, shape, &mut self.allowance, |at| {
            Some(Tag { signal, position: at % length, unit: at / length % width }.into())
        })
    }
}

/// The window along one of `axes`, if it is a single position along the others.
fn window(call: &Call, axis: usize, axes: usize) -> Option<Window> {
    let listed = |name| call.attribute(name).map(|attribute| sizes(&attribute.integers));
    let along = |values: &[usize], elsewhere| {
        require(values.len() == axes)?;
        require(values.iter().enumerate().all(|(at, &value)| at == axis || value == elsewhere))?;
        Some(values[axis])
    };
    let kernel =
        listed("kernel_shape").unwrap_or_else(|| Some(call.input(1)?.shape.get(2..)?.to_vec()))?;
    let pads = listed("pads").unwrap_or(Some(vec![0; 2 * axes]))?;
    let (before, after) = pads.split_at_checked(axes)?;
    require(call.integer("ceil_mode", 0) == 0)?;
    let window = Window {
        size: along(&kernel, 1)?,
        stride: listed("strides").map_or(Some(1), |all| all?.get(axis).copied())?,
        dilation: listed("dilations").map_or(Some(1), |all| all?.get(axis).copied())?,
        margins: match call.text("auto_pad").unwrap_or(b"NOTSET") {
            b"NOTSET" | b"VALID" => Some([along(before, 0)?, along(after, 0)?]),
            b"SAME_UPPER" => None,
            _ => return None,
        },
    };
    window.is_valid().then_some(window)
}

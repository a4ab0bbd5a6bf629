//! The cells' equations, on forms.

use autex_neural::weights::{Activation, Cell, Layer, Linear};

use super::activation::{Monotone, Runtimes};
use super::form::Forms;
use super::interval::Interval;
use super::linear::LinearBounds;
use super::relaxation::{blend, gated, product, sum};
use crate::Unsupported;

/// An LSTM's cell grows by at most 1 in a step, unless its forget gate passes 1. At this size,
/// 32-bit numbers round that away.
pub(crate) const LARGEST_CELL: f64 = (1 << 25) as f64;

/// Where activations overshoot, a GRU's state settles at 1 + error / (1 − z). This leaves room for
/// an update gate z of up to 0.998.
const LARGEST_OVERSHOT_STATE: f64 = 1.001;

enum Equations {
    Elman,
    Gru,
    GruResetBefore,
    /// With the projection.
    Lstm(Option<LinearBounds>),
}

/// The parts of its state are an LSTM's cells, and then the layer's outputs, as in the kernels.
pub(super) struct LayerBounds {
    equations: Equations,
    gate: Monotone,
    activation: Monotone,
    /// A map for each gate.
    pub(super) input: Vec<LinearBounds>,
    recurrent: Vec<LinearBounds>,
    pub(super) start: Vec<Vec<f32>>,
}

impl LayerBounds {
    /// A one-hot input adds only one term to each sum.
    pub(super) fn new(
        layer: &Layer,
        is_one_hot: bool,
        runtimes: Runtimes,
    ) -> Result<Self, Unsupported> {
        let (units, inputs) = (layer.units(), if is_one_hot { 1 } else { layer.inputs() });
        let gate = layer.gate_activation.unwrap_or(Activation::Sigmoid);
        if !matches!(gate, Activation::Sigmoid | Activation::HardSigmoid(_)) {
            return Err(Unsupported::Operation(format!("gates of {gate:?}")));
        }
        let activation = match layer.cell {
            Cell::Relu => Activation::Relu,
            _ => layer.activation.unwrap_or(Activation::Tanh),
        };
        let gate = Monotone::new(gate, runtimes)?;
        let activation = Monotone::new(activation, runtimes)?;
        let equations = match layer.cell {
            Cell::Tanh | Cell::Relu => Equations::Elman,
            Cell::Gru => Equations::Gru,
            Cell::GruResetBefore => Equations::GruResetBefore,
            Cell::Lstm => Equations::Lstm(layer.projection.as_ref().map(LinearBounds::of_matrix)),
            other => return Err(Unsupported::Operation(format!("cell {other:?}"))),
        };
        let by_gate = |linear: &Linear, others| {
            let map = |gate| LinearBounds::new(linear, gate * units..(gate + 1) * units, others);
            (0..layer.cell.gates()).map(map).collect()
        };
        let mut start = Vec::new();
        if layer.cell == Cell::Lstm {
            start.push(layer.start_cell.clone().unwrap_or_else(|| vec![0.0; units]));
        }
        start.push(layer.start_hidden.clone().unwrap_or_else(|| vec![0.0; layer.outputs()]));
        let input = by_gate(&layer.input, layer.outputs());
        let recurrent = by_gate(&layer.recurrent, inputs);
        Ok(Self { equations, gate, activation, input, recurrent, start })
    }

    /// For each number of its state, bounds that no step leaves. Only the search relies on them.
    pub(super) fn limits(&self) -> impl Iterator<Item = Interval> {
        let unbounded = Interval::within(f64::INFINITY);
        let is_bounded = self.activation.is_bounded();
        let overshoots = self.activation.range().join(self.gate.range()).magnitude() > 1.0;
        let cell = if is_bounded { Interval::within(LARGEST_CELL) } else { unbounded };
        let output = match self.equations {
            Equations::Elman => self.activation.range(),
            Equations::Lstm(Some(_)) => unbounded,
            _ if is_bounded && overshoots => Interval::within(LARGEST_OVERSHOT_STATE),
            _ if is_bounded => Interval::within(1.0),
            _ => unbounded,
        };
        let limits = [cell, output].into_iter().skip(2 - self.start.len());
        limits.zip(&self.start).flat_map(|(limit, part)| std::iter::repeat_n(limit, part.len()))
    }

    /// Adds to `next` the parts of the state after `state`, given each gate's `input` product. They
    /// name their errors with the noise symbols from `used` on.
    pub(super) fn step(
        &self,
        input: &[Forms],
        state: &[Forms],
        used: &mut usize,
        next: &mut Vec<Forms>,
    ) -> Option<()> {
        let (activation, hidden) = (self.activation, state.last()?);
        let plus_input = |gate: usize, other: &Forms| Forms::combine([&input[gate], other], sum);
        let total = |gate: usize| Some(plus_input(gate, &self.recurrent[gate].apply(hidden)?));
        let gate = |gate| Some(self.gate.apply(&total(gate)?));
        let times = |x: &Forms, y: &Forms| Forms::combine([x, y], product);
        let update = |reset: Forms| {
            let new = activation.apply(&plus_input(2, &reset));
            Some(Forms::combine([&gate(1)?, hidden, &new], blend))
        };
        let outputs = match &self.equations {
            Equations::Elman => activation.apply(&total(0)?),
            Equations::Gru => update(times(&gate(0)?, &self.recurrent[2].apply(hidden)?))?,
            Equations::GruResetBefore => {
                update(self.recurrent[2].apply(&times(&gate(0)?, hidden))?)?
            }
            Equations::Lstm(projection) => {
                let forget = gate(1)?;
                let kept = times(&forget, &state[0]);
                let added = times(&gate(0)?, &activation.apply(&total(2)?));
                let mut cells = Forms::combine([&kept, &added], sum);
                let before = state[0].units.iter().zip(&forget.units);
                for (new, (old, forget)) in cells.units.iter_mut().zip(before) {
                    if activation.is_bounded()
                        && forget.range.magnitude() <= 1.0
                        && old.range.magnitude() <= LARGEST_CELL
                    {
                        new.range = new.range.meet(Interval::within(LARGEST_CELL));
                    }
                }
                let cells = cells.named(used);
                let outputs = Forms::combine([&gate(3)?, &activation.apply(&cells)], gated);
                next.push(cells);
                match projection {
                    Some(projection) => projection.apply(&outputs)?,
                    None => outputs,
                }
            }
        };
        next.push(outputs.named(used));
        Some(())
    }
}

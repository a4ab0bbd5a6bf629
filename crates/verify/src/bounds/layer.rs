//! The cells' equations, on forms.

use autex_neural::weights::{Activation, Cell, Layer};

use super::activation::Monotone;
use super::form::Form;
use super::interval::Interval;
use super::linear::LinearBounds;
use crate::Unsupported;

/// An LSTM's cell grows by at most 1 in a step. At this size, 32-bit numbers round that away.
pub(crate) const LARGEST_CELL: f64 = (1 << 25) as f64;

enum Equations {
    Elman,
    Gru,
    /// With the recurrent product of the new gate.
    GruResetBefore(LinearBounds),
    /// With the projection.
    Lstm(Option<LinearBounds>),
}

/// Its state is an LSTM's cell values, and then the layer's outputs, as in the kernels.
pub(super) struct LayerBounds {
    equations: Equations,
    units: usize,
    gate: Monotone,
    activation: Monotone,
    pub(super) input: LinearBounds,
    recurrent: LinearBounds,
    pub(super) start: Vec<f32>,
    /// Where the outputs begin in its state.
    pub(super) outputs: usize,
}

impl LayerBounds {
    /// A one-hot input adds only one term to each sum.
    pub(super) fn new(layer: &Layer, is_one_hot: bool) -> Result<Self, Unsupported> {
        let (units, inputs) = (layer.units(), if is_one_hot { 1 } else { layer.inputs() });
        let gate = Monotone::new(layer.gate_activation.unwrap_or(Activation::Sigmoid))?;
        if !matches!(gate, Monotone::Sigmoid | Monotone::HardSigmoid(_)) {
            return Err(Unsupported::Operation(format!("gates of {gate:?}")));
        }
        let activation = match layer.cell {
            Cell::Relu => Monotone::Relu,
            _ => Monotone::new(layer.activation.unwrap_or(Activation::Tanh))?,
        };
        let mut recurrent = LinearBounds::new(&layer.recurrent, inputs);
        let equations = match layer.cell {
            Cell::Tanh | Cell::Relu => Equations::Elman,
            Cell::Gru => Equations::Gru,
            Cell::GruResetBefore => {
                let new = recurrent.part(2 * units..3 * units);
                recurrent = recurrent.part(0..2 * units);
                Equations::GruResetBefore(new)
            }
            Cell::Lstm => Equations::Lstm(
                layer.projection.as_ref().map(|matrix| LinearBounds::of_matrix(matrix, None, 0)),
            ),
            other => return Err(Unsupported::Operation(format!("cell {other:?}"))),
        };
        let outputs = if layer.cell == Cell::Lstm { units } else { 0 };
        let mut start = layer.start_cell.clone().unwrap_or_else(|| vec![0.0; outputs]);
        start.extend(layer.start_hidden.clone().unwrap_or_else(|| vec![0.0; layer.outputs()]));
        let input = LinearBounds::new(&layer.input, layer.outputs());
        Ok(Self { equations, units, gate, activation, input, recurrent, start, outputs })
    }

    /// For each number of its state, bounds that no step leaves. Only the search relies on them.
    pub(super) fn limits(&self) -> impl Iterator<Item = Interval> {
        let unbounded = Interval::within(f64::INFINITY);
        let is_bounded = self.activation.range().magnitude() <= 1.0;
        let cell = if is_bounded { Interval::within(LARGEST_CELL) } else { unbounded };
        let output = match self.equations {
            Equations::Elman => self.activation.range(),
            Equations::Lstm(Some(_)) => unbounded,
            _ if is_bounded => Interval::within(1.0),
            _ => unbounded,
        };
        (0..self.start.len()).map(move |at| if at < self.outputs { cell } else { output })
    }

    /// The state after `state`, given the `input` product. Its numbers name their errors with the
    /// noise symbols from `fresh` on.
    pub(super) fn step(&self, input: &[Form], state: &[Form], fresh: usize) -> Option<Vec<Form>> {
        let Self { units, activation, .. } = *self;
        let recurrent = self.recurrent.apply(&state[self.outputs..])?;
        let sum =
            |gate: usize, at: usize| input[gate * units + at].plus(&recurrent[gate * units + at]);
        let gate = |gate, at| self.gate.apply(&sum(gate, at));
        let update = |at: usize, product: &Form| {
            let new = activation.apply(&input[2 * units + at].plus(product));
            gate(1, at).blend(&state[at], &new)
        };
        let each_unit = |value: &dyn Fn(usize) -> Form| Vec::from_iter((0..units).map(value));
        let named = |forms: Vec<Form>, first: usize| {
            Vec::from_iter(forms.into_iter().zip(first..).map(|(form, symbol)| form.named(symbol)))
        };
        let next = match &self.equations {
            Equations::Elman => each_unit(&|at| activation.apply(&sum(0, at))),
            Equations::Gru => {
                each_unit(&|at| update(at, &gate(0, at).times(&recurrent[2 * units + at])))
            }
            Equations::GruResetBefore(new) => {
                let product = new.apply(&each_unit(&|at| gate(0, at).times(&state[at])))?;
                each_unit(&|at| update(at, &product[at]))
            }
            Equations::Lstm(projection) => {
                let cell = |at: usize| {
                    let (old, new) = (&state[at], activation.apply(&sum(2, at)));
                    let cell = gate(1, at).times(old).plus(&gate(0, at).times(&new));
                    match old.range.magnitude() <= LARGEST_CELL && new.range.magnitude() <= 1.0 {
                        true => cell.clamped(Interval::within(LARGEST_CELL)),
                        false => cell,
                    }
                };
                let mut cells = named(each_unit(&cell), fresh);
                let mut outputs = each_unit(&|at| {
                    // A gate is at most 1, and rounding keeps order.
                    let shown = activation.apply(&cells[at]);
                    gate(3, at).times(&shown).clamped(Interval::within(shown.range.magnitude()))
                });
                if let Some(projection) = projection {
                    outputs = projection.apply(&outputs)?;
                }
                cells.append(&mut named(outputs, fresh + units));
                return Some(cells);
            }
        };
        Some(named(next, fresh))
    }
}

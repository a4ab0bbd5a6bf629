//! The layers of one recurrent module or cell.

use super::labels::{Field, Label, Slot};
use super::parts::{Body, Part, missing};
use crate::state_dict::{Kind, StateDict, join};
use crate::tensor::Tensor;
use crate::{Conventions, LoadError};
use autex_neural::weights::{Block, Cell, Layer, Linear};

/// One layer or more, with a backward one beside each or beside none.
#[derive(Default)]
pub(super) struct Stack {
    pub(super) forward: Vec<Layer>,
    pub(super) backward: Vec<Layer>,
}

impl Stack {
    pub(super) fn read<'a>(
        state_dict: &StateDict,
        group: &[&Label<'a>],
        conventions: &mut Conventions,
    ) -> Result<Part<'a>, LoadError> {
        let tensors = Tensors(group);
        let depth = tensors.slots().map(|(layer, ..)| layer).max().unwrap_or(0);
        let is_bidirectional = tensors.slots().any(|(_, backward, _)| backward);
        let tensor = tensors.need(0, false, Field::InputWeight)?;
        let elman = |conventions: &mut Conventions| match state_dict.kind(tensor.path().0) {
            Some(Kind::Recurrent(Some(cell))) if conventions.given("activation").is_none() => {
                Ok(*cell)
            }
            Some(Kind::Recurrent(Some(Cell::Relu))) => {
                conventions.choose("activation", &ELMAN[1..])
            }
            Some(Kind::Recurrent(Some(_))) => conventions.choose("activation", &ELMAN[..1]),
            _ => match state_dict.elman.filter(|_| conventions.given("activation").is_none()) {
                Some(cell) => Ok(cell),
                None => conventions.choose("activation", &ELMAN),
            },
        };

        // Only PyTorch's own names vouch for PyTorch's order of the gates.
        let is_by_hand = !tensor.path().1.starts_with(Field::InputWeight.pytorch_name());
        let known = state_dict.kind(tensor.path().0);
        let mut read = |layer, backward, inputs| {
            let mut layer = tensors.layer(layer, backward, inputs, || elman(conventions))?;
            if (layer.cell, known)
                == (Cell::Gru, Some(&Kind::Recurrent(Some(Cell::GruResetBefore))))
            {
                layer.cell = Cell::GruResetBefore;
            }
            let orders = match layer.cell {
                Cell::Lstm if is_by_hand => &LSTM_ORDERS[..],
                Cell::Gru if is_by_hand => &GRU_ORDERS[..],
                _ => return Ok::<_, LoadError>(layer),
            };
            let options: Vec<_> = orders.iter().map(|&order| (order, order)).collect();
            let order = conventions.choose("gate-order", &options)?;
            let places = orders[0].chars().filter_map(|gate| order.find(gate));
            Ok(layer.with_gates_from(&places.collect::<Vec<_>>()))
        };

        let mut stack = Self::default();
        for layer in 0..=depth {
            let inputs = match layer {
                0 => tensor.matrix()?.columns(),
                _ => stack.outputs(),
            };
            stack.forward.push(read(layer, false, inputs)?);
            if is_bidirectional {
                stack.backward.push(read(layer, true, inputs)?);
            }
        }
        Ok(Part { tensor, body: Body::Stack(stack) })
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = Block> {
        Block::of_layers(&self.forward, &self.backward)
    }

    pub(super) fn outputs(&self) -> usize {
        self.forward.last().into_iter().chain(self.backward.last()).map(Layer::outputs).sum()
    }
}

const ELMAN: [(&str, Cell); 2] = [("tanh", Cell::Tanh), ("relu", Cell::Relu)];

/// The orders that people write, PyTorch's first: input, forget, cell (g) and output gate; and reset,
/// update (z) and new.
const LSTM_ORDERS: [&str; 9] =
    ["ifgo", "ifog", "igfo", "figo", "fiog", "iofg", "gifo", "gfio", "fgio"];
const GRU_ORDERS: [&str; 2] = ["rzn", "zrn"];

struct Tensors<'a, 'b>(&'b [&'b Label<'a>]);

impl<'a> Tensors<'a, '_> {
    fn slots(&self) -> impl Iterator<Item = (usize, bool, Field)> {
        self.0.iter().filter_map(|label| match label.slot {
            Slot::Recurrent { layer, backward, field } => Some((layer, backward, field)),
            _ => None,
        })
    }

    fn find(&self, layer: usize, backward: bool, field: Field) -> Option<&'a Tensor> {
        let slot = Slot::Recurrent { layer, backward, field };
        self.0.iter().find(|label| label.slot == slot).map(|label| label.tensor)
    }

    fn need(&self, layer: usize, backward: bool, field: Field) -> Result<&'a Tensor, LoadError> {
        self.find(layer, backward, field).ok_or_else(|| {
            let sibling = self.0[0].tensor;
            let (module, leaf) = sibling.path();
            let mut name = join(module, field.pytorch_name());
            if leaf.contains("_l") {
                name += &format!("_l{layer}{}", if backward { "_reverse" } else { "" });
            }
            missing(&name, sibling)
        })
    }

    /// A tensor that each layer has if any has.
    fn optional(
        &self,
        layer: usize,
        backward: bool,
        field: Field,
    ) -> Result<Option<&'a Tensor>, LoadError> {
        // PyTorch's own layers have both biases or neither.
        let has_biases = self.0.iter().any(|label| label.tensor.path().1.starts_with("bias_"));
        let is_due = self.slots().any(|(.., other)| other == field)
            || (has_biases && field != Field::Projection);
        is_due.then(|| self.need(layer, backward, field)).transpose()
    }

    fn layer(
        &self,
        layer: usize,
        backward: bool,
        inputs: usize,
        elman: impl FnOnce() -> Result<Cell, LoadError>,
    ) -> Result<Layer, LoadError> {
        let input = self.need(layer, backward, Field::InputWeight)?;
        let hidden = self.need(layer, backward, Field::HiddenWeight)?;
        let projection = self.optional(layer, backward, Field::Projection)?;

        let recurrent = hidden.matrix()?;
        let (rows, outputs) = (recurrent.rows(), recurrent.columns());
        let cell = match projection {
            Some(_) if rows % 4 != 0 => return Err(hidden.misshapen("4 rows for each unit")),
            Some(tensor) if tensor.shape != [outputs, rows / 4] => {
                return Err(tensor.misshapen(&format!("[{outputs}, {}]", rows / 4)));
            }
            Some(_) => Cell::Lstm,
            None if rows == outputs => elman()?,
            None if rows == 3 * outputs => Cell::Gru,
            None if rows == 4 * outputs => Cell::Lstm,
            None => return Err(hidden.misshapen("1, 3 or 4 times as many rows as columns")),
        };
        if input.shape != [rows, inputs] {
            return Err(input.misshapen(&format!("[{rows}, {inputs}] to match {}", hidden.name)));
        }
        let bias = |field| {
            self.optional(layer, backward, field)?.map(|bias| bias.vector(rows)).transpose()
        };
        let mut layer = Layer::new(
            cell,
            Linear { weight: input.matrix()?, bias: bias(Field::InputBias)? },
            Linear { weight: recurrent, bias: bias(Field::HiddenBias)? },
        );
        layer.projection = projection.map(Tensor::matrix).transpose()?;
        Ok(layer)
    }
}

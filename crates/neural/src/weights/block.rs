//! Layers that need a whole word: convolutions, local pooling, and whatever stands between
//! recurrent layers.

use serde::{Deserialize, Serialize};

use super::{Layer, Linear, Stage, stage_inputs, stage_outputs};

/// A layer that makes a sequence of vectors of another.
#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    /// A linear map of each window. Its columns are the inputs at the window's first position, then
    /// those at the second, and so on. The margins hold zeros.
    Convolution(Window, Linear),
    /// The maximum or the mean of each window.
    Pool(Window, Reduction),
    /// The same stages at every position.
    Stages(Vec<Stage>),
    /// A recurrent layer, whose outputs are followed by those of a backward one.
    Recurrent {
        /// The layer that reads from the start.
        forward: Box<Layer>,
        /// The layer that reads from the end.
        backward: Option<Box<Layer>>,
        /// An input that leaves the state as it is, as under Keras's `mask_zero`. There, one
        /// direction repeats its last outputs, and two give zeros.
        masked: Option<usize>,
    },
}

impl Block {
    /// A block for each layer, with its backward one if there are any.
    pub fn of_layers(layers: &[Layer], backward: &[Layer]) -> impl Iterator<Item = Self> {
        layers.iter().enumerate().map(|(height, layer)| Self::Recurrent {
            forward: layer.clone().into(),
            backward: backward.get(height).cloned().map(Box::new),
            masked: None,
        })
    }

    /// How many values it reads at a position, unless any number will do.
    pub fn inputs(&self) -> Option<usize> {
        match self {
            Self::Convolution(window, linear) => linear.weight.columns().checked_div(window.size),
            Self::Pool(..) => None,
            Self::Stages(stages) => stage_inputs(stages),
            Self::Recurrent { forward, .. } => Some(forward.inputs()),
        }
    }

    /// How many values it makes of `inputs`.
    pub fn outputs(&self, inputs: usize) -> usize {
        match self {
            Self::Convolution(_, linear) => linear.weight.rows(),
            Self::Pool(..) => inputs,
            Self::Stages(stages) => stage_outputs(stages, inputs),
            Self::Recurrent { forward, backward, .. } => {
                forward.outputs() + backward.as_deref().map_or(0, Layer::outputs)
            }
        }
    }

    /// Its window, if it has one.
    pub fn window(&self) -> Option<Window> {
        match self {
            Self::Convolution(window, _) | Self::Pool(window, _) => Some(*window),
            _ => None,
        }
    }
}

/// What local pooling keeps of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reduction {
    /// The maximum.
    Max,
    /// The mean of the positions that lie within the word, as in Keras.
    Mean,
    /// The mean with zeros in the margins, as in PyTorch.
    MeanWithMargins,
}

/// The positions that one output reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Window {
    /// How many there are.
    pub size: usize,
    /// How far the next output's lie further on.
    pub stride: usize,
    /// How far they lie apart.
    pub dilation: usize,
    /// How many empty positions stand before the word, and after it. Without a number, there are
    /// just enough for an output at every stride, and an odd one goes after: Keras's `same`.
    pub margins: Option<[usize; 2]>,
}

impl Window {
    /// The most positions in a window, between two of them, or in a margin.
    pub const MAX_SIZE: usize = 4096;

    /// How many positions lie from its first to its last.
    pub fn reach(self) -> usize {
        self.size.saturating_sub(1).saturating_mul(self.dilation).saturating_add(1)
    }

    /// How many outputs a sequence of `length` has.
    pub fn positions(self, length: usize) -> usize {
        let stride = self.stride.max(1);
        match self.margins {
            _ if length == 0 => 0,
            None => length.div_ceil(stride),
            Some([before, after]) => {
                let room = length.saturating_add(before).saturating_add(after);
                room.checked_sub(self.reach()).map_or(0, |room| room / stride + 1)
            }
        }
    }

    /// The margin before a sequence of `length`.
    pub(crate) fn before(self, length: usize) -> usize {
        let needed = self.positions(length).saturating_sub(1) * self.stride + self.reach();
        self.margins.map_or(needed.saturating_sub(length) / 2, |[before, _]| before)
    }

    /// Whether its sizes lie within [`MAX_SIZE`](Self::MAX_SIZE), and none is zero.
    pub fn is_valid(self) -> bool {
        [self.size, self.stride, self.dilation].iter().all(|n| (1..=Self::MAX_SIZE).contains(n))
            && self.margins.iter().flatten().all(|&margin| margin <= Self::MAX_SIZE)
    }
}

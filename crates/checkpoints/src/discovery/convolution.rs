//! A convolution's window, which only a pickled module keeps.

use crate::architecture::convolution_matrix;
use crate::state_dict::Kind;
use crate::tensor::Tensor;
use crate::{Conventions, LoadError};
use autex_neural::weights::{Linear, Window};

pub(super) fn read(
    weight: &Tensor,
    shape @ [_, _, size]: [usize; 3],
    bias: Option<Vec<f32>>,
    kind: Option<&Kind>,
    conventions: &mut Conventions,
) -> Result<(Window, Linear), LoadError> {
    let (window, groups) = match kind {
        Some(&Kind::Convolution(Some(known))) => known,
        _ => {
            let margins = [
                ("same", None),
                ("valid", Some([0, 0])),
                ("causal", Some([size.saturating_sub(1), 0])),
            ];
            let margins = conventions.choose("convolution-padding", &margins)?;
            let stride =
                conventions.choose("convolution-stride", &[("1", 1), ("2", 2), ("3", 3)])?;
            // PyTorch's `padding=k // 2` does not move with the length, as Keras's `same` does.
            let margins = margins.or((stride > 1).then_some([size / 2; 2]));
            (Window { size, stride, dilation: 1, margins }, 1)
        }
    };
    Ok((window, Linear { weight: convolution_matrix(&weight.weights()?, shape, groups)?, bias }))
}

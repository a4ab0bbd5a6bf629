//! Layers that are folded into one for speed. Folding changes how a network rounds, so the layers
//! are also kept as the file has them, and a proof goes through those.

use super::{Linear, Matrix, Stage, WeightsError};

/// `(x − mean) · scale + shift` for each value of a row: a batch normalisation after training, or
/// arithmetic with a constant.
#[derive(Clone, Debug, PartialEq)]
pub struct Affine {
    /// What is subtracted first.
    pub mean: Vec<f32>,
    /// The factors.
    pub scale: Vec<f32>,
    /// What is added last.
    pub shift: Vec<f32>,
}

impl Affine {
    /// `x · scale + shift`.
    pub fn new(scale: Vec<f32>, shift: Vec<f32>) -> Self {
        Self { mean: vec![0.0; scale.len()], scale, shift }
    }

    /// Whether it only adds `shift`.
    pub fn is_shift(&self) -> bool {
        self.scale.iter().all(|&factor| factor == 1.0) && self.mean.iter().all(|&mean| mean == 0.0)
    }

    /// What it makes of zeros.
    fn offsets(&self) -> impl Iterator<Item = f32> {
        let values = self.shift.iter().zip(&self.scale).zip(&self.mean);
        values.map(|((shift, factor), mean)| shift - factor * mean)
    }

    /// The same as a map with a diagonal matrix.
    pub fn to_linear(&self) -> Result<Linear, WeightsError> {
        let width = self.scale.len();
        let mut values = vec![0.0; width * width];
        for (value, factor) in values.iter_mut().step_by(width + 1).zip(&self.scale) {
            *value = *factor;
        }
        let weight = Matrix::new(width, width, values)?;
        Ok(Linear { weight, bias: Some(self.offsets().collect()) })
    }

    /// Makes `linear`, which must give as many values as this reads, do this too.
    pub fn fold_into(&self, Linear { weight, bias }: &mut Linear) {
        for (row, factor) in
            std::sync::Arc::make_mut(&mut weight.values).chunks_mut(weight.columns).zip(&self.scale)
        {
            row.iter_mut().for_each(|value| *value *= factor);
        }
        let bias = bias.get_or_insert_with(|| vec![0.0; weight.rows]);
        for ((bias, factor), offset) in bias.iter_mut().zip(&self.scale).zip(self.offsets()) {
            *bias = *bias * factor + offset;
        }
    }
}

/// Affine steps, and the linear map before them if there is one, as a single linear map.
#[derive(Clone, Debug, PartialEq)]
pub struct Folded {
    /// The map that is run.
    pub linear: Linear,
    /// The file's own linear map.
    pub first: Option<Linear>,
    /// The file's steps after that.
    pub steps: Vec<Affine>,
}

/// The stages between the input and the first recurrent layer. They give each symbol a fixed
/// vector, so they are run once, to make [`Weights::embedding`](super::Weights::embedding).
#[derive(Clone, Debug, PartialEq)]
pub struct Front {
    /// The file's own embedding. Without it, the first stage reads one-hot vectors.
    pub embedding: Option<Matrix>,
    /// The stages.
    pub stages: Vec<Stage>,
}

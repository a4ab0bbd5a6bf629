//! SHA-256 of what a proof is about.

use autex_models::Model;
use autex_neural::weights::{Activation, Cell, Linear, Matrix, Pooling, Stage, Weights};
use sha2::{Digest as _, Sha256};

use crate::Unsupported;

/// Every part follows its length, so that no two sequences of parts give the same bytes.
#[derive(Default)]
pub(crate) struct Digest(Sha256);

impl Digest {
    /// The digest of the weights that autex runs, and of all that says how they are read. It tells
    /// a user that a certificate is for another network; no proof rests on it.
    pub(crate) fn of_network(model: &Model) -> Result<String, Unsupported> {
        let weights: &Weights = model.weights().ok_or(Unsupported::BlackBox)?;
        let mut digest = Self::default();
        model.alphabet().names().iter().for_each(|name| digest.part(name));
        digest.optional(model.accepting_class().map(u64::from));
        digest.optional(model.threshold().map(f64::to_bits));
        if let Some(vocabulary) = &weights.vocabulary {
            digest.numbers(vocabulary.symbols.iter().map(|&input| input as u64));
            digest.optional(vocabulary.start.map(|input| input as u64));
            digest.optional(vocabulary.end.map(|input| input as u64));
        }
        digest.matrix(weights.embedding.as_ref());
        for layer in &weights.layers {
            let cell = cell_tag(layer.cell)?;
            let gates = optional_tag(layer.gate_activation)?;
            let others = optional_tag(layer.activation)?;
            digest.part(format!("({cell}, {gates}, {others})"));
            digest.linear(&layer.input);
            digest.linear(&layer.recurrent);
            digest.matrix(layer.projection.as_ref());
            digest.values(layer.start_hidden.as_deref());
            digest.values(layer.start_cell.as_deref());
        }
        digest.part(pooling_tag(weights.pooling)?);
        for stage in &weights.head {
            match (stage, stage.linear()) {
                (_, Some(linear)) => digest.linear(linear),
                (&Stage::Activation(activation), _) => {
                    digest.part(format!("Activation({})", activation_tag(activation)?));
                }
                _ => return Err(untagged()),
            }
        }
        Ok(digest.finish())
    }

    pub(crate) fn numbers(&mut self, numbers: impl IntoIterator<Item = u64>) {
        self.part(Vec::from_iter(numbers.into_iter().flat_map(u64::to_le_bytes)));
    }

    pub(crate) fn optional(&mut self, number: Option<u64>) {
        self.numbers(number);
    }

    pub(crate) fn finish(self) -> String {
        self.0.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }

    fn part(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.update((bytes.as_ref().len() as u64).to_le_bytes());
        self.0.update(bytes);
    }

    fn values(&mut self, values: Option<&[f32]>) {
        self.part(Vec::from_iter(values.into_iter().flatten().flat_map(|it| it.to_le_bytes())));
    }

    fn matrix(&mut self, matrix: Option<&Matrix>) {
        self.optional(matrix.map(|matrix| matrix.columns() as u64));
        self.values(matrix.map(Matrix::values));
    }

    fn linear(&mut self, linear: &Linear) {
        self.matrix(Some(&linear.weight));
        self.values(linear.bias.as_deref());
    }
}

// The tags below are part of the format of certificates, and must never change.

fn cell_tag(cell: Cell) -> Result<&'static str, Unsupported> {
    Ok(match cell {
        Cell::Tanh => "Tanh",
        Cell::Relu => "Relu",
        Cell::Gru => "Gru",
        Cell::GruResetBefore => "GruResetBefore",
        Cell::Lstm => "Lstm",
        _ => return Err(untagged()),
    })
}

fn pooling_tag(pooling: Pooling) -> Result<&'static str, Unsupported> {
    Ok(match pooling {
        Pooling::Last => "Last",
        Pooling::LastPosition => "LastPosition",
        Pooling::AllLayers => "AllLayers",
        _ => return Err(untagged()),
    })
}

fn optional_tag(activation: Option<Activation>) -> Result<String, Unsupported> {
    match activation {
        Some(activation) => Ok(format!("Some({})", activation_tag(activation)?)),
        None => Ok("None".into()),
    }
}

fn activation_tag(activation: Activation) -> Result<String, Unsupported> {
    let tag = match activation {
        Activation::Identity => "Identity",
        Activation::Relu => "Relu",
        Activation::Tanh => "Tanh",
        Activation::Sigmoid => "Sigmoid",
        Activation::Softsign => "Softsign",
        Activation::Softmax => "Softmax",
        Activation::LogSoftmax => "LogSoftmax",
        // The slope has the fewest digits that name it, and at least one after the point.
        Activation::HardSigmoid(slope) if slope.fract() == 0.0 => {
            return Ok(format!("HardSigmoid({slope}.0)"));
        }
        Activation::HardSigmoid(slope) => return Ok(format!("HardSigmoid({slope})")),
        _ => return Err(untagged()),
    };
    Ok(tag.into())
}

fn untagged() -> Unsupported {
    Unsupported::Operation("kind of layer".into())
}

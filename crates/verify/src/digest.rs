//! SHA-256 of what a proof is about.

use autex_models::Model;
use autex_neural::weights::{Linear, Matrix, Stage, Weights};
use sha2::{Digest as _, Sha256};

/// Every part follows its length, so that no two sequences of parts give the same bytes.
#[derive(Default)]
pub(crate) struct Digest(Sha256);

impl Digest {
    /// The digest of the weights, and of all that says how they are read.
    pub(crate) fn of_network(model: &Model, weights: &Weights) -> String {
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
            digest.part(format!("{:?}", (layer.cell, layer.gate_activation, layer.activation)));
            digest.linear(&layer.input);
            digest.linear(&layer.recurrent);
            digest.matrix(layer.projection.as_ref());
            digest.values(layer.start_hidden.as_deref());
            digest.values(layer.start_cell.as_deref());
        }
        digest.part(format!("{:?}", weights.pooling));
        for stage in &weights.head {
            match stage {
                Stage::Linear(linear) => digest.linear(linear),
                other => digest.part(format!("{other:?}")),
            }
        }
        digest.finish()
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

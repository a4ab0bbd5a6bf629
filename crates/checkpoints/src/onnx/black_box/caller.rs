//! Hands words to a graph.

use autex_automata::Symbol;

use crate::onnx::inputs::{Inputs, Place};
use crate::onnx::runtime::{Batch, Output, Runner};
use autex_neural::PADDING;
use autex_neural::weights::Matrix;

pub(in super::super) struct Caller {
    pub(in super::super) inputs: Inputs,
    /// The numbers that each symbol stands for, in place of its own or of a one-hot vector.
    pub(in super::super) vectors: Option<Matrix>,
    /// The input that the graph gets for [`PADDING`].
    pub(in super::super) padding: usize,
}

impl Caller {
    /// How many symbols there are, if they stand for vectors.
    pub(in super::super) fn symbols(&self) -> Option<usize> {
        self.vectors.as_ref().map(Matrix::rows).or(self.inputs.features)
    }

    /// The output for `words`, which have one length.
    pub(super) fn run(
        &self,
        runner: Runner<'_>,
        words: &[impl AsRef<[Symbol]>],
    ) -> Result<Output, String> {
        self.with_batch(words, |batch| runner.run(batch))
    }

    pub(super) fn with_batch<T>(
        &self,
        words: &[impl AsRef<[Symbol]>],
        run: impl FnOnce(&Batch<'_>) -> T,
    ) -> T {
        let value = |Place { word, position, feature }| {
            let symbol = words[word].as_ref()[position];
            let input = if symbol == PADDING { self.padding } else { symbol.index() };
            match (&self.vectors, self.inputs.features) {
                (Some(vectors), _) => vectors.values()[input * vectors.columns() + feature],
                (None, Some(_)) => (input == feature).into(),
                (None, None) => input as f32,
            }
        };
        let own = words.iter().map(|word| {
            let word = word.as_ref();
            let start = word.iter().position(|&symbol| symbol != PADDING).unwrap_or(0);
            start..word.iter().rposition(|&symbol| symbol != PADDING).map_or(0, |last| last + 1)
        });
        let length = words[0].as_ref().len();
        run(&Batch { inputs: &self.inputs, length, words: own.collect(), value: &value })
    }
}

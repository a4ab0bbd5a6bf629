//! Puts start and end symbols around the words of a model that is no network of ours.

use autex_automata::{Deadline, ModelError, Symbol, Words};
use autex_neural::RawModel;
use autex_neural::weights::Vocabulary;

pub(crate) struct Framed {
    inner: Box<dyn RawModel + Send>,
    inputs: Vocabulary,
}

/// `inner`, as a model over the symbols of `inputs`.
pub(crate) fn framed(
    inner: Box<dyn RawModel + Send>,
    inputs: Vocabulary,
) -> Box<dyn RawModel + Send> {
    if inputs.symbols.iter().copied().eq(0..inner.symbols()) {
        return inner;
    }
    Box::new(Framed { inner, inputs })
}

impl RawModel for Framed {
    fn symbols(&self) -> usize {
        self.inputs.symbols.len()
    }

    fn width(&self) -> usize {
        self.inner.width()
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols())?;
        let Vocabulary { symbols, start, end } = &self.inputs;
        let frame = |word: &[Symbol]| -> Vec<Symbol> {
            let inputs = word.iter().map(|symbol| &symbols[symbol.index()]);
            start.iter().chain(inputs).chain(end).map(|&input| Symbol::new(input)).collect()
        };
        self.inner.run(&words.iter().map(frame).collect())
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.inner.set_deadline(deadline);
    }

    fn longest_word(&self) -> Option<usize> {
        let markers = self.inputs.start.iter().chain(&self.inputs.end).count();
        self.inner.longest_word().map(|length| length.saturating_sub(markers))
    }

    fn steps(&self) -> u64 {
        self.inner.steps()
    }
}

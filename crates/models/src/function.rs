//! A closure that gives rows of outputs, to which a task is yet to give a meaning.

use autex_automata::{BlackBox, Deadline, ModelError, Symbol, WordFunction, Words};
use autex_neural::RawModel;

pub(crate) struct Function<F> {
    function: WordFunction<F>,
    symbols: usize,
    width: usize,
}

impl<F: FnMut(&[Symbol]) -> Vec<f32>> Function<F> {
    /// Asks a word of one symbol, to learn how many outputs there are.
    pub(crate) fn new(mut function: F, symbols: usize) -> Self {
        let width = if symbols > 0 { function(&[Symbol(0)]).len() } else { 0 };
        Self { function: WordFunction::new(function), symbols, width }
    }
}

impl<F: FnMut(&[Symbol]) -> Vec<f32>> RawModel for Function<F> {
    fn symbols(&self) -> usize {
        self.symbols
    }

    fn width(&self) -> usize {
        self.width
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols)?;
        let rows = self.function.answer(words)?;
        match rows.iter().map(Vec::len).find(|&width| width != self.width) {
            Some(width) => Err(ModelError::BadOutput(format!(
                "the function gave {width} outputs for one word and {} for another",
                self.width
            ))),
            None => Ok(rows.concat()),
        }
    }

    fn first_queries(&self) -> usize {
        1
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.function.set_deadline(deadline);
    }

    fn steps(&self) -> u64 {
        self.function.steps()
    }
}

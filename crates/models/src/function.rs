//! A closure as a model.

use autex_automata::{Deadline, ModelError, Symbol, Words};
use autex_neural::RawModel;

pub(crate) struct Function<F> {
    function: F,
    symbols: usize,
    width: usize,
    steps: u64,
    deadline: Deadline,
}

impl<F: FnMut(&[Symbol]) -> Vec<f32>> Function<F> {
    /// Asks a word of one symbol, to learn how many outputs there are.
    pub(crate) fn new(mut function: F, symbols: usize) -> Self {
        let width = if symbols > 0 { function(&[Symbol(0)]).len() } else { 0 };
        Self { function, symbols, width, steps: 0, deadline: Deadline::default() }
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
        let mut rows = Vec::with_capacity(words.len() * self.width);
        for word in words.iter() {
            self.deadline.check()?;
            let row = (self.function)(word);
            if row.len() != self.width {
                let (now, before) = (row.len(), self.width);
                return Err(ModelError::BadOutput(format!(
                    "the function gave {now} outputs for one word and {before} for another"
                )));
            }
            rows.extend(row);
            self.steps += word.len() as u64;
        }
        Ok(rows)
    }

    fn first_queries(&self) -> usize {
        1
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.deadline = deadline.clone();
    }

    fn steps(&self) -> u64 {
        self.steps
    }
}

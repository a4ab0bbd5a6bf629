//! A Python function as a model.

use std::sync::Arc;
use std::time::{Duration, Instant};

use autex_automata::{Deadline, ModelError, Symbol, Words};
use autex_neural::RawModel;
use pyo3::prelude::*;

use crate::caller_thread::Caller;

/// A call cannot be cut short, so batches are sized to take about this long.
const CALL_TIME: Duration = Duration::from_millis(200);
const FIRST_BATCH: usize = 1 << 9;
const LARGEST_BATCH: usize = 1 << 17;

/// A function from words, as lists of input numbers, to their rows end to end.
#[derive(FromPyObject)]
pub(crate) struct Answers {
    #[pyo3(attribute("answer"))]
    function: Py<PyAny>,
    #[pyo3(attribute("input_count"))]
    symbols: usize,
    width: usize,
    longest_word: Option<usize>,
}

pub(crate) struct Function {
    answers: Arc<Answers>,
    caller: Caller,
    /// How many symbols a call gets, counting one more for each word.
    batch: usize,
    steps: u64,
    deadline: Deadline,
}

impl Function {
    pub(crate) fn new(answers: Answers, caller: Caller) -> Self {
        let (answers, deadline) = (Arc::new(answers), Deadline::default());
        Self { answers, caller, batch: FIRST_BATCH, steps: 0, deadline }
    }

    fn call(&mut self, words: Vec<Vec<u32>>) -> Result<Vec<f32>, ModelError> {
        self.deadline.check()?;
        let (answers, began, count) = (Arc::clone(&self.answers), Instant::now(), words.len());
        let symbols: usize = words.iter().map(Vec::len).sum();
        let rows = self.caller.ask(move |py| answers.function.bind(py).call1((words,))?.extract());
        let rows: Vec<f32> = rows.ok_or(ModelError::Interrupted)?;
        ModelError::check_answers(rows.len(), count * self.answers.width)?;

        self.steps += symbols as u64;
        if began.elapsed() > 2 * CALL_TIME {
            self.batch = (self.batch / 2).max(FIRST_BATCH / 8);
        } else if began.elapsed() < CALL_TIME && symbols + count >= self.batch {
            self.batch = (self.batch * 2).min(LARGEST_BATCH);
        }
        Ok(rows)
    }
}

impl RawModel for Function {
    fn symbols(&self) -> usize {
        self.answers.symbols
    }

    fn width(&self) -> usize {
        self.answers.width
    }

    /// Words of like length go together, which spares a model most of its padding.
    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols())?;
        let mut order: Vec<usize> = (0..words.len()).collect();
        order.sort_by_key(|&index| (words[index].len(), &words[index]));
        let copies: Vec<&[usize]> = order.chunk_by(|&a, &b| words[a] == words[b]).collect();

        let width = self.width();
        let mut rows = vec![0.0; words.len() * width];
        let mut rest = &copies[..];
        while !rest.is_empty() {
            let (mut batch, mut size) = (Vec::new(), 0);
            while let Some(next) = rest.get(batch.len()).filter(|_| size < self.batch) {
                let word = &words[next[0]];
                size += word.len() + 1;
                batch.push(word.iter().map(|&Symbol(number)| number).collect());
            }
            let (asked, later) = rest.split_at(batch.len());
            for (places, row) in asked.iter().zip(self.call(batch)?.chunks(width)) {
                places.iter().for_each(|at| rows[at * width..][..width].copy_from_slice(row));
            }
            rest = later;
        }
        Ok(rows)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.deadline = deadline.clone();
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn longest_word(&self) -> Option<usize> {
        self.answers.longest_word
    }
}

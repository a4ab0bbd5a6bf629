//! A Python function as a model.

use std::sync::Arc;
use std::time::{Duration, Instant};

use autex_automata::{Deadline, ModelError, Words};
use autex_neural::{RawModel, run_each_prefix};
use pyo3::prelude::*;

use crate::caller_thread::Caller;

/// A call cannot be cut short, so batches are sized to take about this long.
const CALL_TIME: Duration = Duration::from_millis(200);
const FIRST_BATCH: usize = 1 << 9;
const LARGEST_BATCH: usize = 1 << 17;

/// A function from words, as lists of input numbers, to their rows end to end. If its second
/// argument is true, it gives those of each non-empty prefix.
#[derive(FromPyObject)]
pub(crate) struct Answers {
    #[pyo3(attribute("answer"))]
    function: Py<PyAny>,
    #[pyo3(attribute("input_count"))]
    symbols: usize,
    width: usize,
    longest_word: Option<usize>,
    answers_prefixes: bool,
    /// How many words it has been tried on.
    asked: usize,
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

    fn call(&mut self, words: Vec<Vec<u32>>, along: bool) -> Result<Vec<f32>, ModelError> {
        self.deadline.check()?;
        let (answers, began, count) = (Arc::clone(&self.answers), Instant::now(), words.len());
        let symbols: usize = words.iter().map(Vec::len).sum();
        let rows =
            self.caller.ask(move |py| answers.function.bind(py).call1((words, along))?.extract());
        let rows: Vec<f32> = rows.ok_or(ModelError::Interrupted)?;
        ModelError::check_answers(
            rows.len(),
            self.answers.width * if along { symbols } else { count },
        )?;

        self.steps += symbols as u64;
        if began.elapsed() > 2 * CALL_TIME {
            self.batch = (self.batch / 2).max(FIRST_BATCH / 8);
        } else if began.elapsed() < CALL_TIME && symbols + count >= self.batch {
            self.batch = (self.batch * 2).min(LARGEST_BATCH);
        }
        Ok(rows)
    }

    /// The row of each word or, with `along`, of each of its non-empty prefixes. Words of like length
    /// go together, which spares a model most of its padding.
    fn rows(&mut self, words: &Words, along: bool) -> Result<Vec<f32>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols())?;
        let mut order: Vec<usize> = (0..words.len()).collect();
        order.sort_by_key(|&index| words[index].len());

        let mut rows = vec![Vec::new(); words.len()];
        let mut unasked = order.into_iter().peekable();
        while unasked.peek().is_some() {
            let mut batch = Vec::new();
            let mut size = 0;
            while let Some(index) = unasked.next_if(|_| size < self.batch) {
                size += words[index].len() + 1;
                batch.push(index);
            }
            let numbers = |&index: &usize| words[index].iter().map(|symbol| symbol.0).collect();
            let mut outputs = self.call(batch.iter().map(numbers).collect(), along)?.into_iter();
            for index in batch {
                let count = if along { words[index].len() } else { 1 };
                rows[index].extend(outputs.by_ref().take(count * self.width()));
            }
        }
        Ok(rows.concat())
    }
}

impl RawModel for Function {
    fn symbols(&self) -> usize {
        self.answers.symbols
    }

    fn width(&self) -> usize {
        self.answers.width
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        self.rows(words, false)
    }

    fn run_prefixes(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        if self.answers_prefixes() { self.rows(words, true) } else { run_each_prefix(self, words) }
    }

    fn answers_prefixes(&self) -> bool {
        self.answers.answers_prefixes
    }

    fn first_queries(&self) -> usize {
        self.answers.asked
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

//! `autex.train` and `autex.retrain`

use std::path::PathBuf;
use std::time::Instant;

use autex::train::{Cell, Retraining, Sampling, Schedule, Shape, TrainingSet};
use autex_automata::{Alphabet, Deadline};
use pyo3::prelude::*;

use crate::automaton::{Automaton, Spelled, words};
use crate::caller_thread::{CallerThread, Outcome};
use crate::error::{refused, time_limit, unwritten};
use crate::extract::Subject;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Options {
    file: Option<PathBuf>,
    output: PathBuf,
    samples: Option<usize>,
    max_length: Option<usize>,
    epochs: Option<usize>,
    batch: Option<usize>,
    learning_rate: Option<f64>,
    decay: Option<f64>,
    seed: u64,
    time: Option<f64>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct NewNetwork {
    alphabet: Option<Vec<String>>,
    task: Option<String>,
    cell: String,
    layers: usize,
    units: usize,
    embedding: usize,
    dropout: f64,
}

impl Options {
    fn apply(&self, schedule: &mut Schedule) -> PyResult<()> {
        schedule.epochs = self.epochs.unwrap_or(schedule.epochs);
        schedule.batch = self.batch.unwrap_or(schedule.batch);
        schedule.learning_rate = self.learning_rate.unwrap_or(schedule.learning_rate);
        schedule.decay = self.decay.unwrap_or(schedule.decay);
        schedule.seed = self.seed;
        schedule.deadline =
            self.time.map(time_limit).transpose()?.map(Deadline::after).unwrap_or_default();
        autex::files::check_writable(&self.output).map_err(unwritten)
    }
}

impl NewNetwork {
    fn shape(&self) -> PyResult<Shape> {
        let mut shape = Shape::default();
        shape.cell = match self.cell.as_str() {
            "gru" => Cell::Gru,
            "lstm" => Cell::Lstm,
            "tanh" => Cell::Tanh,
            "relu" => Cell::Relu,
            _ => return Err(refused(r#"`cell` is "gru", "lstm", "tanh" or "relu""#)),
        };
        shape.layers = self.layers;
        shape.units = self.units;
        shape.embedding = Some(self.embedding).filter(|&size| size > 0);
        shape.dropout = self.dropout;
        Ok(shape)
    }
}

/// The summary, and the result as JSON.
type Told = (String, String);

#[pyfunction]
pub(crate) fn train(
    py: Python<'_>,
    specification: Option<&Automaton>,
    network: NewNetwork,
    given: Options,
) -> PyResult<Outcome<Told>> {
    let mut schedule = Schedule::default();
    given.apply(&mut schedule)?;
    let shape = network.shape()?;
    let alphabet = network.alphabet.map(Alphabet::new).transpose().map_err(refused)?;
    let task = network.task.map(|task| task.parse()).transpose().map_err(refused)?;
    let mut sampling = Sampling::default();
    sampling.words = given.samples.unwrap_or(sampling.words);
    sampling.max_length = given.max_length;
    sampling.seed = given.seed;

    CallerThread::new().serve(py, &schedule.deadline, || {
        let set = match (specification, &given.file) {
            (Some(specification), _) => {
                TrainingSet::from_automaton(&specification.0, &sampling).map_err(refused)?
            }
            (None, Some(path)) => {
                TrainingSet::from_file(path, alphabet, task, given.seed).map_err(refused)?
            }
            (None, None) => return Err(refused("give `file`, `regex` or `spec`")),
        };
        let began = Instant::now();
        let trained = set.train(&shape, &schedule, |_| {}).map_err(refused)?;
        let elapsed = began.elapsed();
        let contents = trained.to_safetensors(&set.alphabet).map_err(refused)?;
        autex::files::write_atomically(&given.output, contents).map_err(unwritten)?;
        Ok((set.summary(&trained, elapsed), set.to_json(&trained, elapsed).to_string()))
    })
}

#[pyfunction]
pub(crate) fn retrain(
    py: Python<'_>,
    subject: Subject,
    specification: Option<&Automaton>,
    own_words: Vec<Spelled>,
    turns: usize,
    given: Options,
) -> PyResult<Outcome<Told>> {
    let model = subject.model.get();
    let mut retraining = Retraining::default();
    given.apply(&mut retraining.schedule)?;
    retraining.words = words(&own_words, model.lock().alphabet())?;
    retraining.classes = subject.classes.names().to_vec();
    retraining.turns = turns;
    retraining.samples = given.samples.unwrap_or(retraining.samples);
    retraining.sample_length = given.max_length.unwrap_or(retraining.sample_length);
    let numbered =
        specification.map(|automaton| subject.classes.numbered(&automaton.0)).transpose()?;

    model.thread.serve(py, &retraining.schedule.deadline, || {
        let retrained = match (&numbered, &given.file) {
            (Some(specification), _) => {
                retraining.against(&mut model.lock(), specification, |_| {}).map_err(refused)?
            }
            (None, Some(path)) => retraining.on_file(&mut model.lock(), path).map_err(refused)?,
            (None, None) => return Err(refused("give `file`, `regex` or `spec`")),
        };
        retrained.model.save(&given.output).map_err(unwritten)?;
        Ok((retrained.to_string(), retrained.to_json().to_string()))
    })
}

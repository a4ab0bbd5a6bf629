//! A checkpoint, a module's weights or a function, ready to be asked.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use autex::model::{self, Check, ModelOptions, OpenError};
use autex_automata::Alphabet;
use autex_neural::checkpoint::{Checkpoint, LoadError};
use pyo3::prelude::*;

use crate::errands::{Errands, Outcome};
use crate::error::refused;
use crate::function::{Answers, Function};

#[derive(FromPyObject)]
pub(crate) struct Options {
    alphabet: Option<Vec<String>>,
    task: Option<String>,
    start_symbol: Option<String>,
    end_symbol: Option<String>,
    accepting_class: Option<u32>,
    threshold: Option<f64>,
    assume: BTreeMap<String, String>,
    threads: Option<usize>,
}

impl Options {
    fn checked(self) -> PyResult<ModelOptions> {
        let mut options = ModelOptions::default();
        options.alphabet = self.alphabet.map(Alphabet::new).transpose().map_err(refused)?;
        options.task = self.task.map(|task| task.parse()).transpose().map_err(refused)?;
        (options.start_symbol, options.end_symbol) = (self.start_symbol, self.end_symbol);
        (options.accepting_class, options.threshold) = (self.accepting_class, self.threshold);
        (options.conventions, options.threads) = (self.assume, self.threads);
        Ok(options)
    }
}

#[pyclass(frozen, module = "autex._native")]
pub(crate) struct Model {
    model: Mutex<model::Model>,
    pub(crate) errands: Errands,
}

impl Model {
    fn new(opened: Result<model::Model, OpenError>, errands: Errands) -> PyResult<Self> {
        Ok(Self { model: Mutex::new(opened.map_err(with_way_out)?), errands })
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, model::Model> {
        self.model.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn of_file(py: Python<'_>, path: PathBuf, options: Options) -> PyResult<Self> {
        let options = options.checked()?;
        Self::new(py.detach(|| model::Model::open(path, &options)), Errands::new())
    }

    /// The network in the bytes of a checkpoint, if some reading of it gives the `expected` outputs.
    #[staticmethod]
    fn of_weights(
        py: Python<'_>,
        checkpoint: &[u8],
        expected: Vec<(String, Vec<f32>)>,
        options: Options,
    ) -> PyResult<Outcome<Self>> {
        let mut options = options.checked()?;
        options.check = Some(Check::new(expected));
        Errands::new().serve(py, &options.deadline, || {
            let checkpoint = Checkpoint::parse(checkpoint).map_err(refused)?;
            Self::new(model::Model::from_checkpoint(&checkpoint, &options), Errands::new())
        })
    }

    #[staticmethod]
    fn of_function(answers: Answers, options: Options) -> PyResult<Self> {
        let errands = Errands::new();
        let function = Function::new(answers, errands.caller());
        Self::new(model::Model::from_raw(function, &options.checked()?), errands)
    }

    fn description(&self) -> PyResult<String> {
        serde_json::to_string(self.lock().description()).map_err(refused)
    }
}

/// The error, and then what a Python user can do about it.
fn with_way_out(error: OpenError) -> PyErr {
    let way_out = match error.kind() {
        OpenError::Load(LoadError::Unsupported(_) | LoadError::Misplaced { .. }) => {
            "pass the module itself, or a function that calls it"
        }
        OpenError::Load(LoadError::RealValued(_)) => {
            "choose symbols that stand for inputs, and pass a function that calls the model"
        }
        OpenError::Load(LoadError::WideHead(_)) => {
            r#"if those are the final states of all layers, give assume={"pooling": "all-layers"}"#
        }
        OpenError::NoAlphabet => "give `alphabet`",
        OpenError::AlphabetSize { lacks_one: true, .. } => {
            r#"if the other input is padding, name it "<pad>" in `alphabet`"#
        }
        OpenError::UnknownMarker { .. } => "name it in `alphabet`, at the place of its input",
        OpenError::WrongOutputs { .. } => "choose another `task`",
        OpenError::NoAcceptingClass { .. } => r#"give `accepting_class`, or task="classifier""#,
        OpenError::NoClasses(_) => "give `threshold`",
        _ => return refused(error),
    };
    refused(format!("{error}; {way_out}"))
}

//! A checkpoint, a module's weights or a function, ready to be asked.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use autex::model::{self, Check, Description, ModelOptions, OpenError, Side, Unsettled, Vectors};
use autex_automata::Alphabet;
use autex_checkpoints::{Checkpoint, LoadError};
use pyo3::prelude::*;

use crate::caller_thread::{CallerThread, Outcome};
use crate::error::{UnknownMeaning, refused};
use crate::function::{Answers, Function};

#[derive(FromPyObject)]
pub(crate) struct Options {
    alphabet: Option<Vec<String>>,
    symbols: Option<Vec<String>>,
    prompt: Option<String>,
    inputs: Option<Inputs>,
    pad_to: Option<usize>,
    pad_side: Option<String>,
    window: Option<usize>,
    top_k: Option<usize>,
    head: Option<String>,
    task: Option<String>,
    start_symbol: Option<String>,
    end_symbol: Option<String>,
    accepting_class: Option<u32>,
    threshold: Option<f64>,
    assume: Vec<String>,
    check: Option<Outputs>,
    threads: Option<usize>,
    max_queries: Option<u64>,
}

#[derive(FromPyObject)]
enum Inputs {
    File(PathBuf),
    Listed(Vec<(String, Vec<f32>)>),
}

#[derive(FromPyObject)]
enum Outputs {
    File(PathBuf),
    Listed(Vec<(String, Vec<f32>)>),
}

impl Options {
    fn checked(self) -> PyResult<ModelOptions> {
        let mut options = ModelOptions::default();
        options.alphabet = self.alphabet.map(Alphabet::new).transpose().map_err(refused)?;
        options.symbols = self.symbols.map(Alphabet::new).transpose().map_err(refused)?;
        options.prompt = self.prompt;
        options.inputs = match self.inputs {
            Some(Inputs::File(path)) => Some(Vectors::read(&path).map_err(refused)?),
            Some(Inputs::Listed(symbols)) => Some(Vectors::new(symbols).map_err(refused)?),
            None => None,
        };
        let side = |name: String| {
            let side = Side::ALL.iter().copied().find(|side| side.name() == name);
            side.ok_or_else(|| refused(r#"`pad_side` is "left" or "right""#))
        };
        (options.pad_to, options.pad_side) = (self.pad_to, self.pad_side.map(side).transpose()?);
        (options.window, options.top_k, options.head) = (self.window, self.top_k, self.head);
        options.task = self.task.map(|task| task.parse()).transpose().map_err(refused)?;
        (options.start_symbol, options.end_symbol) = (self.start_symbol, self.end_symbol);
        (options.accepting_class, options.threshold) = (self.accepting_class, self.threshold);
        for answer in self.assume {
            options.assume(answer.parse().map_err(|error| refused(format!("`assume`: {error}")))?);
        }
        options.check = match self.check {
            Some(Outputs::File(path)) => Some(Check::read(&path).map_err(refused)?),
            Some(Outputs::Listed(examples)) if examples.is_empty() => {
                return Err(refused("`check` has no word"));
            }
            Some(Outputs::Listed(examples)) => Some(Check::new(examples)),
            None => None,
        };
        options.threads = self.threads;
        options.max_queries = self.max_queries;
        Ok(options)
    }
}

#[pyclass(frozen, module = "autex._native")]
pub(crate) struct Model {
    model: Mutex<model::Model>,
    pub(crate) thread: CallerThread,
}

impl Model {
    fn new(opened: Result<model::Model, OpenError>, thread: CallerThread) -> PyResult<Self> {
        Ok(Self { model: Mutex::new(opened.map_err(with_way_out)?), thread })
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
        let opened = py.detach(|| model::Model::open(&path, &options));
        if opened.is_err() && autex::holds_traces(&path) {
            let cause = "this is text, and no network; if it holds traces, use `autex.learn`";
            return Err(refused(format!("{}: {cause}", path.display())));
        }
        Self::new(opened, CallerThread::new())
    }

    /// The files that are to be compared. Each takes the options that it leaves open.
    #[staticmethod]
    fn of_files(py: Python<'_>, paths: Vec<PathBuf>, options: Options) -> PyResult<Vec<Self>> {
        let options = options.checked()?;
        let paths = Vec::from_iter(paths.iter().map(PathBuf::as_path));
        let models = py.detach(|| model::Model::open_together(&paths, &options));
        let models = models.map_err(with_way_out)?.into_iter();
        models.map(|model| Self::new(Ok(model), CallerThread::new())).collect()
    }

    /// Whether `path` is a network, and not an automaton.
    #[staticmethod]
    fn is_checkpoint(path: PathBuf) -> bool {
        model::is_checkpoint(&path)
    }

    /// What the checkpoint at `path` holds, in JSON and as text, be it settled or not.
    #[staticmethod]
    fn describe(py: Python<'_>, path: PathBuf, options: Options) -> PyResult<(String, String)> {
        let options = options.checked()?;
        let description = py.detach(|| Description::of_file(path, &options));
        described(&description.map_err(with_way_out)?)
    }

    /// The network in the bytes of a checkpoint.
    #[staticmethod]
    fn of_weights(py: Python<'_>, checkpoint: &[u8], options: Options) -> PyResult<Outcome<Self>> {
        let options = options.checked()?;
        CallerThread::new().serve(py, &options.deadline, || {
            let checkpoint = Checkpoint::parse(checkpoint).map_err(refused)?;
            Self::new(model::Model::from_checkpoint(&checkpoint, &options), CallerThread::new())
        })
    }

    #[staticmethod]
    fn of_function(py: Python<'_>, answers: Answers, options: Options) -> PyResult<Self> {
        let (thread, options) = (CallerThread::new(), options.checked()?);
        let function = Function::new(answers, thread.caller());
        let open = || model::Model::from_raw(function, &options).map_err(with_way_out);
        match thread.serve(py, &options.deadline, open)? {
            (Some(model), None) => Self::new(Ok(model), thread),
            (_, exception) => Err(exception.map_or_else(
                || refused("the function gave no answer"),
                |exception| PyErr::from_value(exception.into_bound(py).into_any()),
            )),
        }
    }

    /// The files in which the checkpoint at `path` keeps its weights, relative to its folder.
    #[staticmethod]
    fn weight_files(py: Python<'_>, path: PathBuf) -> PyResult<Vec<PathBuf>> {
        let checkpoint = py.detach(|| Checkpoint::open(&path));
        let checkpoint =
            checkpoint.map_err(|error| refused(format!("{}: {error}", path.display())))?;
        Ok(checkpoint.weight_files().to_vec())
    }

    fn description(&self) -> PyResult<(String, String)> {
        described(self.lock().description())
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.lock().save(path).map_err(refused)
    }
}

/// The description in JSON, and as text.
fn described(description: &Description) -> PyResult<(String, String)> {
    let mut text = description.to_string();
    if let Some(unsettled) = &description.unsettled {
        text += &format!("\n\nIt cannot be used yet: {unsettled}\n\n{}", ways_to_settle(unsettled));
    }
    Ok((serde_json::to_string(description).map_err(refused)?, text))
}

/// How to answer the open questions: by keywords, or by the network's own outputs.
fn ways_to_settle(unsettled: &Unsettled) -> String {
    let mut answers = Vec::from_iter(
        unsettled
            .without_usual_answer()
            .map(|open| format!("{:?}", format!("{}={}", open.name, open.value))),
    );
    let mut text = if answers.is_empty() {
        let other = unsettled
            .questions
            .iter()
            .find_map(|open| Some(format!("{}={}", open.name, open.alternatives.first()?)));
        format!(
            r#"If the usual answers are right, give assume="usual". Name any other, as in assume=[{:?}, "usual"]."#,
            other.unwrap_or_default()
        )
    } else {
        answers.extend(unsettled.has_usual_answers().then(|| r#""usual""#.into()));
        format!("Give the answers that are right, as in assume=[{}].", answers.join(", "))
    };
    if !unsettled.words.is_empty() {
        let opening = if unsettled.was_checked {
            "Or check these words too"
        } else {
            "Or let the network answer"
        };
        text += &format!(
            "\n{opening}:\n\n    check={{word: model(encode(word)) for word in {}}}",
            unsettled.word_list()
        );
    }
    text
}

/// The error, and then what a Python user can do about it.
fn with_way_out(error: OpenError) -> PyErr {
    let way_out = match error.kind() {
        OpenError::Load(LoadError::Unsupported(_) | LoadError::Misplaced { .. }) => {
            "pass a function that calls the model; in place of a file, its module will also do"
        }
        OpenError::Load(LoadError::RealValued(_)) => {
            "give `inputs`, the numbers that each symbol stands for, or pass a function that calls \
             the model"
        }
        OpenError::Load(LoadError::Heads(_)) => "choose one with `head`",
        OpenError::Unsettled(unsettled) => {
            let text = format!("{error}\n\n{}", ways_to_settle(unsettled));
            return if unsettled.words.is_empty() {
                UnknownMeaning::new_err(text)
            } else {
                refused(text)
            };
        }
        OpenError::Load(LoadError::WideHead(_)) => {
            r#"if those are the final states of all layers, give assume={"pooling": "all-layers"}"#
        }
        OpenError::NoAlphabet => "give `alphabet`",
        OpenError::AlphabetSize { lacks_one: true, .. } => {
            r#"name the other input in `alphabet`, at its place: "<pad>", or your start or end symbol"#
        }
        OpenError::UnknownMarker { .. } => "name it in `alphabet`, at the place of its input",
        OpenError::WrongOutputs { .. } => "choose another `task`",
        OpenError::NoAcceptingClass { .. } => r#"give `accepting_class`, or task="classifier""#,
        OpenError::NoClasses(_) => "give `threshold`",
        _ => return refused(error),
    };
    let export = error.how_to_export().map(|export| format!("\n\n{export}"));
    refused(format!("{error}; {way_out}{}", export.unwrap_or_default()))
}

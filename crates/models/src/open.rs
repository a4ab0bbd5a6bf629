//! Makes a [`Model`] of a file, weights, a command or a closure.

use std::io::Read;
use std::path::Path;

use autex_automata::Symbol;
use autex_neural::RawModel;
use autex_neural::checkpoint::{Checkpoint, Conventions, Feeding, Format, Reading};
use autex_neural::weights::Weights;

use crate::assembly::assemble;
use crate::check::{COARSE_TOLERANCE, TOLERANCE};
use crate::function::Function;
use crate::program::Program;
use crate::symbols::all_inputs;
use crate::{Model, ModelOptions, OpenError, Task, evidence, vocabulary};

/// Whether the file at `path` is a checkpoint, by its first bytes or, if those are damaged, by its
/// extension.
pub fn is_checkpoint(path: &Path) -> bool {
    const EXTENSIONS: [&str; 9] =
        ["safetensors", "pt", "pth", "ckpt", "bin", "onnx", "keras", "h5", "hdf5"];
    let mut start = Vec::new();
    // Looking into a pipe would take its bytes from the reader that follows.
    if path.is_file() {
        let _ = std::fs::File::open(path).and_then(|file| file.take(16).read_to_end(&mut start));
    }
    let extension = path.extension().unwrap_or_default();
    Format::of(&start).is_some()
        || EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

impl Model {
    /// Reads a safetensors, `torch.save`, Keras or ONNX file. No code from it is run.
    pub fn open(path: impl AsRef<Path>, options: &ModelOptions) -> Result<Self, OpenError> {
        let path = path.as_ref();
        let open = || Self::from_checkpoint(&Checkpoint::open(path)?, options);
        open().map_err(|cause| OpenError::InFile { path: path.into(), cause: Box::new(cause) })
    }

    /// The network of a checkpoint that is already read.
    pub fn from_checkpoint(
        checkpoint: &Checkpoint,
        options: &ModelOptions,
    ) -> Result<Self, OpenError> {
        let mut options = options.clone();
        options.conventions.extend(options.head.clone().map(|head| ("head".into(), head)));
        if let Some(inputs) = &options.inputs {
            options.alphabet = Some(inputs.alphabet().clone());
        }
        let mut is_from_file = false;
        if let (None, Some(alphabet)) = (&options.alphabet, checkpoint.metadata("alphabet")) {
            options.alphabet =
                Some(vocabulary::from_metadata(alphabet).map_err(OpenError::Metadata)?);
            is_from_file = true;
        }
        if let (None, Some(task)) = (options.task, checkpoint.metadata("task")) {
            options.task = Some(task.parse()?);
        }
        let tolerance = if checkpoint.is_half_precision() { COARSE_TOLERANCE } else { TOLERANCE };
        let build = |conventions: &mut Conventions| {
            let vectors = options.inputs.as_ref().map(|inputs| &inputs.rows);
            let reading = checkpoint.network_over(vectors, conventions)?;
            assemble(reading, &options, is_from_file, conventions)
        };
        let mut conventions = Conventions::from_iter(&options.conventions);
        let mut model = match &options.check {
            Some(check) => check.search(&mut conventions, tolerance, &options.deadline, build)?,
            // Whoever names the task in the file has saved it for autex, and knows its conventions.
            None if checkpoint.metadata("task").is_some() => {
                evidence::weigh(&mut conventions, &options, evidence::Trust::High, build)?
            }
            None => evidence::weigh(&mut conventions, &options, evidence::Trust::Usual, build)?,
        };
        check_used(&conventions)?;
        let open = conventions.asked().filter(|it| !options.conventions.contains_key(&it.name));
        model.description.assumed = open.cloned().collect();
        model.description.arithmetic = checkpoint.arithmetic();
        model.description.basis.checked_words = model.description.checked_words;
        model.description.basis.stated = options.conventions.into_iter().collect();
        model.description.source = checkpoint.format().to_string();
        model.description.beside = checkpoint.beside().to_vec();
        Ok(model)
    }

    /// A network that is in memory.
    pub fn from_weights(weights: Weights, options: &ModelOptions) -> Result<Self, OpenError> {
        weights.check()?;
        let reading =
            Reading::Recurrent { weights: Box::new(weights), feeding: Feeding::default() };
        Self::from_reading(reading, "weights", options)
    }

    /// A program that speaks the protocol of `docs/command-protocol.md`. It needs an alphabet.
    pub fn from_command(command: &str, options: &ModelOptions) -> Result<Self, OpenError> {
        let program = Program::start(command, all_inputs(options)?, &options.deadline)?;
        if options.task == Some(Task::Classifier) && program.width() == 1 {
            return Err(OpenError::WrongOutputs { task: Task::Classifier, outputs: 1 });
        }
        Self::from_reading(black_box(program, "a program"), "command", options)
    }

    /// A closure that gives the outputs for a word. It needs an alphabet.
    ///
    /// ```
    /// use autex_models::{Model, ModelOptions};
    /// use autex_automata::{BlackBox, Symbol};
    ///
    /// let mut options = ModelOptions::default();
    /// options.alphabet = Some("ab".parse()?);
    /// let mut even = Model::from_fn(|word| vec![f32::from(word.len() % 2 == 0)], &options)?;
    /// assert_eq!(even.classifier()?.answer_one(&[Symbol(0), Symbol(1)])?, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_fn(
        function: impl FnMut(&[Symbol]) -> Vec<f32> + Send + 'static,
        options: &ModelOptions,
    ) -> Result<Self, OpenError> {
        Self::from_raw(Function::new(function, all_inputs(options)?.len()), options)
    }

    /// Any model that answers batches.
    pub fn from_raw(
        raw: impl RawModel + Send + 'static,
        options: &ModelOptions,
    ) -> Result<Self, OpenError> {
        Self::from_reading(black_box(raw, "a function"), "function", options)
    }

    /// A model that leaves no conventions to try.
    fn from_reading(
        reading: Reading,
        source: &str,
        options: &ModelOptions,
    ) -> Result<Self, OpenError> {
        if options.inputs.is_some() || options.head.is_some() {
            let fault = "numbers for the symbols, and a head, can be given only for a checkpoint";
            return Err(OpenError::Feeding(fault.into()));
        }
        let mut conventions = Conventions::from_iter(&options.conventions);
        let mut model = assemble(reading, options, false, &mut conventions)?;
        check_used(&conventions)?;
        if let Some(check) = &options.check {
            check.confirm(&mut model, TOLERANCE)?;
        }
        model.description.assumed = conventions.assumed().cloned().collect();
        model.description.source = source.into();
        Ok(model)
    }
}

fn black_box(raw: impl RawModel + Send + 'static, reason: &str) -> Reading {
    let inputs = Some(raw.symbols());
    let (model, feeding, reason) = (Box::new(raw), Feeding::default(), reason.into());
    Reading::BlackBox { inputs, model, feeding, gives_probabilities: None, reason }
}

fn check_used(conventions: &Conventions) -> Result<(), OpenError> {
    // A script that runs many networks names an activation for the gated ones too.
    let Some(name) = conventions.unused().find(|&name| name != "activation") else { return Ok(()) };
    let open = conventions.asked().map(|asked| asked.name.clone()).collect();
    Err(OpenError::NotOpen { name: name.into(), open })
}

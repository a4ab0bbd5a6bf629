//! Makes a [`Model`] of a file, weights, a command or a closure.

use std::io::Read;
use std::path::Path;

use autex_automata::Symbol;
use autex_checkpoints::{Checkpoint, Conventions, Feeding, Format, Reading};
use autex_neural::RawModel;
use autex_neural::weights::Weights;

use crate::assembly::{Naming, assemble};
use crate::check::{COARSE_TOLERANCE, Search, TOLERANCE};
use crate::function::Function;
use crate::program::Program;
use crate::symbols::all_inputs;
use crate::{Description, Model, ModelOptions, OpenError, Task, metadata, reading};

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
    Checkpoint::is_folder(path)
        || Format::of(&start).is_some()
        || EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

impl Description {
    /// What a file holds, and what it leaves [open](Self::unsettled). Unlike [`Model::open`], this
    /// needs no question answered.
    pub fn of_file(path: impl AsRef<Path>, options: &ModelOptions) -> Result<Self, OpenError> {
        in_file(path.as_ref(), |checkpoint| Ok(Model::unsettled(&checkpoint, options)?.description))
    }
}

/// What `read` makes of the checkpoint at `path`. Any fault names the file.
pub(crate) fn in_file<T>(
    path: &Path,
    read: impl FnOnce(Checkpoint) -> Result<T, OpenError>,
) -> Result<T, OpenError> {
    let fault =
        |cause, export| OpenError::InFile { path: path.into(), cause: Box::new(cause), export };
    let checkpoint = Checkpoint::open(path).map_err(|cause| fault(cause.into(), None))?;
    let export = checkpoint.export();
    read(checkpoint).map_err(|cause| fault(cause, export))
}

impl Model {
    /// Reads a safetensors, `torch.save`, Keras or ONNX file, or a Hugging Face folder. No code from it is run.
    ///
    /// # Errors
    /// [`OpenError::Unsettled`], while the file leaves a question open that `options` do not answer.
    pub fn open(path: impl AsRef<Path>, options: &ModelOptions) -> Result<Self, OpenError> {
        in_file(path.as_ref(), |checkpoint| Self::from_checkpoint(&checkpoint, options))
    }

    /// The network of a checkpoint that is already read.
    pub fn from_checkpoint(
        checkpoint: &Checkpoint,
        options: &ModelOptions,
    ) -> Result<Self, OpenError> {
        /// A search over more of a tokenizer's tokens would not get past the first few words.
        const MOST_TOKENS: usize = 4096;
        let model = reading::settled(Self::unsettled(checkpoint, options)?, options)?;
        let tokens = model.alphabet().len();
        if checkpoint.tokenizer().is_some() && tokens > MOST_TOKENS && !options.outputs_only {
            return Err(OpenError::NoSelection { tokens });
        }
        Ok(model)
    }

    /// The network under the first answer to each question that is still open.
    fn unsettled(checkpoint: &Checkpoint, user: &ModelOptions) -> Result<Self, OpenError> {
        let options = metadata::complete(user, checkpoint)?;
        let is_from_file =
            user.alphabet.is_none() && user.inputs.is_none() && options.alphabet.is_some();
        let tokenizer = checkpoint.tokenizer();
        let build = |conventions: &mut Conventions| {
            let vectors = options.inputs.as_ref().map(|inputs| &inputs.rows);
            let reading = checkpoint.network_over(vectors, conventions)?;
            assemble(reading, &options, Naming { is_from_file, tokenizer }, conventions)
        };
        let mut given = reading::conventions(&options);
        let (mut model, conventions, doubts) = match &options.check {
            Some(check) => {
                let is_coarse = checkpoint.is_half_precision()
                    || checkpoint.arithmetic().is_some_and(|name| name.contains("float16"));
                let tolerance = if is_coarse { COARSE_TOLERANCE } else { TOLERANCE };
                let deadline = &options.deadline;
                let search = Search { check, given: &given, tolerance, deadline, build: &build };
                let (fit, doubts) = search.run()?;
                (fit.model, fit.conventions, doubts)
            }
            None => (build(&mut given)?, given, Vec::new()),
        };
        model.description.source = checkpoint.format().to_string();
        model.description.beside = checkpoint.beside().to_vec();
        model.description.arithmetic = checkpoint.arithmetic();
        model.description.basis = metadata::basis(checkpoint)?;
        let is_usual = metadata::is_for_autex(checkpoint);
        if let (Some(source), Some(names)) = (&mut model.source, checkpoint.metadata("classes")) {
            source.metadata.extend(is_usual.then(|| ("classes".into(), names.into())));
        }
        reading::conclude(&mut model, &conventions, &doubts, user, is_usual)?;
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
        options.check_budget()?;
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
        options.check_budget()?;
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
        let mut conventions = reading::conventions(options);
        if matches!(reading, Reading::Recurrent { .. }) {
            // Whoever builds the weights has said how they run.
            conventions = conventions.usual();
        }
        // A function or a program gets words as they are, unless the options say otherwise.
        for (name, value) in [("length", "any"), ("start", "none")] {
            if conventions.given(name).is_none() && options.pad_side.is_none() {
                conventions = conventions.with(name, value);
            }
        }
        let mut model = assemble(reading, options, Naming::default(), &mut conventions)?;
        if let Some(check) = &options.check {
            check.confirm(&mut model, TOLERANCE)?;
        }
        model.description.source = source.into();
        model.description.basis.is_itself = true;
        reading::conclude(&mut model, &conventions, &[], options, false)?;
        reading::settled(model, options)
    }
}

fn black_box(raw: impl RawModel + Send + 'static, reason: &str) -> Reading {
    let inputs = Some(raw.symbols());
    let (model, feeding, reason) = (Box::new(raw), Feeding::default(), reason.into());
    Reading::BlackBox { inputs, model, feeding, gives_probabilities: None, reason }
}

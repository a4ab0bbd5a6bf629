//! Makes a [`Model`] of a file, weights, a command or a closure.

use std::io::Read;
use std::path::Path;

use autex_automata::{Alphabet, ModelError, Symbol};
use autex_neural::checkpoint::{Checkpoint, Conventions, Format, LoadError, Reading};
use autex_neural::weights::{Activation, Stage, Weights};
use autex_neural::{Kernel, Network, NetworkOptions, RawModel};

use crate::check::{COARSE_TOLERANCE, TOLERANCE};
use crate::description::{self, Description};
use crate::framed::framed;
use crate::function::Function;
use crate::program::Program;
use crate::symbols::{Inputs, Symbols, all_inputs};
use crate::window::Sliding;
use crate::{Model, ModelOptions, OpenError, Scores, Task, vocabulary};

/// Whether the file at `path` is a checkpoint, by its first bytes or, if those are damaged, by its
/// extension.
pub fn is_checkpoint(path: &Path) -> bool {
    const EXTENSIONS: [&str; 6] = ["safetensors", "pt", "pth", "ckpt", "bin", "onnx"];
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
    /// Reads a safetensors, `torch.save` or ONNX file. No code from it is run.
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
        let mut model = settle(&options, tolerance, |conventions| {
            let reading = checkpoint.network(conventions)?;
            assemble(reading, &options, is_from_file, conventions)
        })?;
        model.description.source = checkpoint.format().to_string();
        model.description.beside = checkpoint.beside().to_vec();
        Ok(model)
    }

    /// A network that is in memory.
    pub fn from_weights(weights: Weights, options: &ModelOptions) -> Result<Self, OpenError> {
        weights.check()?;
        let reading = Reading::Recurrent { weights: Box::new(weights), padding: None };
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
    Reading::BlackBox { inputs, model: Box::new(raw), padding: None, reason: reason.into() }
}

/// Builds the model under the conventions of `options`, or under those that pass its check.
fn settle(
    options: &ModelOptions,
    tolerance: f32,
    build: impl Fn(&mut Conventions) -> Result<Model, OpenError>,
) -> Result<Model, OpenError> {
    let mut conventions = Conventions::from_iter(&options.conventions);
    let mut model = match &options.check {
        Some(check) => check.search(&mut conventions, tolerance, &options.deadline, build)?,
        None => build(&mut conventions)?,
    };
    check_used(&conventions)?;
    let open = conventions.asked().filter(|asked| !options.conventions.contains_key(&asked.name));
    model.description.assumed = open.cloned().collect();
    Ok(model)
}

fn check_used(conventions: &Conventions) -> Result<(), OpenError> {
    // A script that runs many networks names an activation for the gated ones too.
    let Some(name) = conventions.unused().find(|&name| name != "activation") else { return Ok(()) };
    let open = conventions.asked().map(|asked| asked.name.clone()).collect();
    Err(OpenError::NotOpen { name: name.into(), open })
}

fn assemble(
    reading: Reading,
    options: &ModelOptions,
    is_from_file: bool,
    conventions: &mut Conventions,
) -> Result<Model, OpenError> {
    let (inputs, width) = match &reading {
        Reading::Recurrent { weights, padding } => {
            let is_one_hot = weights.embedding.is_none();
            (Inputs { count: weights.inputs(), padding: *padding, is_one_hot }, weights.outputs())
        }
        Reading::BlackBox { model, inputs, padding, .. } => {
            let count = inputs.map_or_else(|| all_inputs(options).map(|all| all.len()), Ok)?;
            (Inputs { count, padding: *padding, is_one_hot: false }, model.width())
        }
    };
    if inputs.count == 1 && options.alphabet.as_ref().map(Alphabet::len) != Some(1) {
        return Err(LoadError::RealValued("the network has a single input".into()).into());
    }
    let symbols = Symbols::lay_out(inputs, options, is_from_file, conventions)?;
    let task = task(options, &symbols, width, conventions)?;

    let (mut vocabulary, mut predictions) = (symbols.inputs.clone(), None);
    if task == Task::LanguageModel {
        (vocabulary.end, predictions) = (None, symbols.predictions(width, conventions)?);
    }
    let mut description = Description::new(&symbols, task, width, options);
    let mut last_activation = None;
    let mut raw: Box<dyn RawModel + Send> = match reading {
        Reading::Recurrent { mut weights, .. } => {
            description.layers = description::layers(&weights);
            description.parameters = Some(description::parameters(&weights));
            if let Some(&Stage::Activation(activation)) = weights.head.last() {
                last_activation = Some(activation);
            }
            weights.vocabulary = Some(vocabulary);
            Box::new(Network::new(&weights, &network_options(options)?)?)
        }
        Reading::BlackBox { model, reason, .. } => {
            description.layers = vec![reason];
            framed(model, vocabulary)
        }
    };
    raw.set_deadline(&options.deadline);
    description.longest_word = raw.longest_word();
    description.has_states = raw.stepper().is_some();

    let is_probability = matches!(last_activation, Some(Activation::Sigmoid)) && width == 1;
    let sliding = Sliding::default();
    Ok(Model {
        raw: sliding.around(raw),
        sliding,
        accepting: options.accepting_class,
        threshold: options.threshold.or((is_probability && task != Task::Regressor).then_some(0.5)),
        predictions,
        scores: if last_activation == Some(Activation::Softmax) {
            Scores::Probabilities
        } else {
            Scores::Logits
        },
        description,
    })
}

/// The task that was named, or else the likeliest for so many outputs.
fn task(
    options: &ModelOptions,
    symbols: &Symbols,
    width: usize,
    conventions: &mut Conventions,
) -> Result<Task, OpenError> {
    use Task::{Acceptor, Classifier, LanguageModel, Regressor};
    let likely: &[Task] = match width {
        0 => return Err(ModelError::Failed("the model gives no outputs".into()).into()),
        _ if options.accepting_class.is_some() => &[Acceptor],
        1 => &[Acceptor, Regressor],
        2 => &[Acceptor, Classifier],
        _ if symbols.are_predicted_by(width) => &[LanguageModel, Classifier],
        _ if width > symbols.alphabet.len() => &[Classifier, LanguageModel],
        _ => &[Classifier],
    };
    let likely: Vec<_> = likely.iter().map(|&task| (task.name(), task)).collect();
    let task = match options.task {
        Some(Classifier) if options.accepting_class.is_some() => Acceptor,
        Some(task) => task,
        None => conventions.choose("task", &likely)?,
    };
    match (task, options.accepting_class) {
        (Regressor, _) if width > 1 => Err(OpenError::WrongOutputs { task, outputs: width }),
        (Acceptor, None) if width > 2 => Err(OpenError::NoAcceptingClass { outputs: width }),
        (Acceptor, Some(class)) if class as usize >= width.max(2) => {
            Err(OpenError::UnknownClass { class, classes: width.max(2) })
        }
        (Regressor | LanguageModel, Some(_)) => Err(OpenError::NoClasses(task)),
        (Acceptor | Classifier, _) if width > 1 && options.threshold.is_some() => {
            Err(OpenError::NeedlessThreshold { outputs: width })
        }
        _ => Ok(task),
    }
}

fn network_options(options: &ModelOptions) -> Result<NetworkOptions, OpenError> {
    let mut network = NetworkOptions::default();
    network.threads = options.threads.unwrap_or(network.threads);
    network.cache_bytes =
        network.cache_bytes.min(options.memory.map_or(usize::MAX, |bytes| bytes / 4));
    network.kernel = Kernel::from_env().map_err(|error| ModelError::Failed(error.to_string()))?;
    Ok(network)
}

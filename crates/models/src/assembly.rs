//! Puts a [`Model`] together from one reading of a network: its symbols, its feeding and its task.

use autex_automata::{Alphabet, ModelError};
use autex_neural::checkpoint::{Conventions, LoadError, Reading};
use autex_neural::weights::{Activation, Stage};
use autex_neural::{Kernel, Network, NetworkOptions, RawModel};

use crate::description::{self, Description};
use crate::feeding::Feed;
use crate::symbols::{Inputs, Symbols, all_inputs, usual_markers};
use crate::{Model, ModelOptions, OpenError, Scores, Task, outputs};

/// `is_from_file` says where `options.alphabet` came from.
pub(crate) fn assemble(
    reading: Reading,
    options: &ModelOptions,
    is_from_file: bool,
    conventions: &mut Conventions,
) -> Result<Model, OpenError> {
    let (count, width, mut feeding, is_one_hot) = match &reading {
        Reading::Recurrent { weights, feeding } => {
            (weights.inputs(), weights.outputs(), *feeding, weights.embedding.is_none())
        }
        Reading::BlackBox { model, inputs, feeding, .. } => {
            let count = inputs.map_or_else(|| all_inputs(options).map(|all| all.len()), Ok)?;
            (count, model.width(), *feeding, false)
        }
    };
    if count == 1 && options.alphabet.as_ref().map(Alphabet::len) != Some(1) {
        return Err(LoadError::RealValued("the network has a single input".into()).into());
    }
    let options = &with_markers(options, width > 2 && width == count);
    if let (Some(length), None, Reading::Recurrent { .. }) =
        (feeding.length, options.pad_to, &reading)
    {
        let mut lengths = [(length.to_string(), Some(length)), ("any".into(), None)];
        if feeding.is_example_length && feeding.padding.is_none() {
            lengths.reverse();
        }
        feeding.length = conventions.choose("length", &lengths)?;
    }
    let is_padded = options.pad_to.or(feeding.length).is_some();
    let inputs = Inputs { count, padding: feeding.padding, is_padded, is_one_hot };
    let symbols = Symbols::lay_out(inputs, options, is_from_file, conventions)?;
    let task = task(options, &symbols, width, conventions)?;

    let (mut vocabulary, mut predictions) = (symbols.inputs.clone(), None);
    if task == Task::LanguageModel {
        let may_lack_end = options.top_k.or(options.window).is_some();
        (vocabulary.end, predictions) =
            (None, symbols.predictions(width, may_lack_end, conventions)?);
    }
    // Our kernels run a network that skips its padding without any.
    let is_ours = matches!(reading, Reading::Recurrent { .. });
    let options = &match feeding.padding {
        Some(padding) if padding.is_masked && is_ours => {
            ModelOptions { pad_to: None, pad_side: None, ..options.clone() }
        }
        _ => options.clone(),
    };
    let padding = symbols.padding.or(feeding.padding.map(|padding| padding.input));
    let feed = Feed::new(vocabulary, feeding.length, padding, options, conventions)?;
    let mut description = Description::new(&symbols, task, width, options);
    description.feeding = Some(feed.to_string()).filter(|text| !text.is_empty());

    let mut kept = None;
    let (mut raw, known): (Box<dyn RawModel + Send>, _) = match reading {
        Reading::Recurrent { mut weights, .. } => {
            description.layers = description::layers(&weights);
            description.parameters = Some(description::parameters(&weights));
            let is_probability = match weights.head.last() {
                Some(Stage::Activation(Activation::Sigmoid | Activation::HardSigmoid(_))) => {
                    width == 1
                }
                last => last == Some(&Stage::Activation(Activation::Softmax)),
            };
            weights.vocabulary = feed.as_vocabulary();
            let network = Box::new(Network::new(&weights, &network_options(options)?)?);
            kept = weights.vocabulary.is_some().then_some(weights);
            (if kept.is_some() { network } else { feed.around(network) }, Some(is_probability))
        }
        Reading::BlackBox { mut model, reason, gives_probabilities, .. } => {
            description.layers = vec![reason];
            options.memory.inspect(|&bytes| model.set_memory(bytes));
            model.set_threads(options.threads.unwrap_or(0));
            (feed.around(model), gives_probabilities)
        }
    };
    raw.set_deadline(&options.deadline);
    let sampled =
        (!is_ours).then(|| outputs::sample(raw.as_mut(), &symbols.alphabet)).transpose()?;
    let is_probability =
        known.unwrap_or_else(|| outputs::are_probabilities(&sampled.unwrap_or_default(), width));
    description.longest_word = raw.longest_word();
    description.has_states = raw.stepper().is_some();

    let is_cut = is_probability && width == 1 && matches!(task, Task::Acceptor | Task::Classifier);
    Ok(Model {
        raw,
        weights: kept,
        accepting: options.accepting_class,
        threshold: options.threshold.or(is_cut.then_some(0.5)),
        seems_probability: is_cut && known.is_none() && options.threshold.is_none(),
        predictions,
        top_k: options.top_k,
        unjudged: options.window.unwrap_or(0),
        scores: if is_probability { Scores::Probabilities } else { Scores::Logits },
        description,
    })
}

/// `options`, with the start and end symbols that the names show if the model `predicts_inputs`.
fn with_markers(options: &ModelOptions, predicts_inputs: bool) -> ModelOptions {
    let mut options = options.clone();
    let is_open = options.start_symbol.is_none() && options.end_symbol.is_none();
    if predicts_inputs
        && is_open
        && options.task.is_none_or(|task| task == Task::LanguageModel)
        && let Some((start, end)) = options.alphabet.as_ref().and_then(usual_markers)
    {
        (options.start_symbol, options.end_symbol) = (Some(start), Some(end));
    }
    options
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
        _ if options.top_k.is_some() => &[LanguageModel],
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
    if options.top_k.is_some_and(|k| k == 0 || task != LanguageModel || options.threshold.is_some())
    {
        let rule = "a top k is 1 or more, and is for a language model without a threshold";
        return Err(OpenError::Feeding(rule.into()));
    }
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

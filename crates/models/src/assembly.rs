//! Puts a [`Model`] together from one reading of a network: its symbols, its feeding and its task.

use autex_automata::{Alphabet, ModelError, Symbol};
use autex_checkpoints::{Conventions, Feeding, LoadError, Reading};
use autex_neural::weights::{Activation, Matrix, Pooling, Stage, Weights};
use autex_neural::{Kernel, Network, NetworkOptions, RawModel};

use crate::description::{self, Description};
use crate::feeding::{Feed, Padding};
use crate::model::Source;
use crate::padding::{self, Length};
use crate::symbols::{Inputs, Symbols, all_inputs, usual_markers};
use crate::{Model, ModelOptions, OpenError, Scores, Task, metadata, outputs, task};

/// `is_from_file` says where `options.alphabet` came from. Each question that comes up is recorded
/// in `conventions`, and the caller must see to it that none stays open.
pub(crate) fn assemble(
    mut reading: Reading,
    options: &ModelOptions,
    is_from_file: bool,
    conventions: &mut Conventions,
) -> Result<Model, OpenError> {
    let (count, width, facts) = match &reading {
        Reading::Recurrent { weights, feeding } => (weights.inputs(), weights.outputs(), *feeding),
        Reading::BlackBox { model, inputs, feeding, .. } => {
            let count = inputs.map_or_else(|| all_inputs(options).map(|all| all.len()), Ok)?;
            (count, model.width(), *feeding)
        }
    };
    check_reads_symbols(count, &facts, options, conventions)?;

    let options = &with_markers(options, width > 2 && width == count);
    let symbols = Symbols::lay_out(Inputs { count, facts }, options, is_from_file, conventions)?;
    let task = task::settle(options, &symbols, width, conventions)?;
    let mut vocabulary = symbols.inputs.clone();
    let mut predictions = None;
    if task == Task::LanguageModel {
        let may_lack_end = options.top_k.or(options.window).is_some();
        predictions = symbols.predictions(width, may_lack_end, conventions)?;
        vocabulary.start = symbols.start_of_language_model(conventions)?;
        // The end is predicted, and never read.
        vocabulary.end = None;
    }

    let unpadded = Feed::new(vocabulary, options.window, &facts)?;
    let is_one_hot =
        matches!(&reading, Reading::Recurrent { weights, .. } if weights.embedding.is_none());
    let padding = settle_padding(&mut reading, &unpadded, &symbols, options, conventions)?;
    let feed = unpadded.padded(padding);
    feed.check_room()?;
    let mut description = Description::new(&symbols, task, width, options);
    description.feeding = Some(feed.to_string()).filter(|text| !text.is_empty());
    let Runnable { mut raw, mut weights, gives_probabilities } =
        Runnable::new(reading, feed, options, &mut description)?;
    // A vector of zeros for padding belongs to the feeding, and is no weight to keep.
    if let Some(weights) = weights.as_mut().filter(|_| is_one_hot) {
        weights.embedding = None;
    }

    // What the last layer does not show, only outputs can: they may rule a range out.
    let is_cut = width == 1 && matches!(task, Task::Acceptor | Task::Classifier);
    let is_cut = is_cut && options.threshold.is_none();
    let needs_sample = weights.is_none() || (is_cut && gives_probabilities != Some(true));
    let sample = needs_sample.then(|| outputs::sample(raw.as_mut(), &symbols.alphabet));
    let sample = sample.transpose()?.unwrap_or_default();
    let is_probability =
        gives_probabilities.unwrap_or_else(|| outputs::are_probabilities(&sample, width));
    let scores = [("logit", None), ("probability", Some(0.5))];
    let threshold = match is_cut {
        false => options.threshold,
        true if is_probability => conventions.offer("score", &[scores[1], scores[0]])?,
        true if outputs::may_lie_from_zero_to_one(&sample) => {
            conventions.choose("score", &scores)?
        }
        true => conventions.offer("score", &scores)?,
    };
    description.decision =
        task::decision(task, width, threshold, options.top_k, options.accepting_class);
    description.threshold = threshold.or(is_cut.then_some(0.0));

    let padded = padding.map(|padding| (padding.length, padding.side));
    let metadata = metadata::of(options, task, padded, conventions);
    Ok(Model {
        raw,
        source: weights.map(|weights| Source { weights, facts, metadata }),
        accepting: options.accepting_class,
        threshold,
        seems_probability: is_cut
            && is_probability
            && gives_probabilities.is_none()
            && conventions.given("score").is_none(),
        predictions,
        top_k: options.top_k,
        unjudged: options.window.unwrap_or(0),
        scores: if is_probability { Scores::Probabilities } else { Scores::Logits },
        description,
    })
}

/// A network without an embedding may read real numbers. Whoever names its symbols says that it does not.
fn check_reads_symbols(
    count: usize,
    facts: &Feeding,
    options: &ModelOptions,
    conventions: &mut Conventions,
) -> Result<(), LoadError> {
    if count == 1 && options.alphabet.as_ref().map(Alphabet::len) != Some(1) {
        return Err(LoadError::RealValued("the network has a single input".into()));
    }
    let is_open = facts.reads_vectors && options.alphabet.is_none();
    if is_open && !conventions.choose("input", &[("one-hot", true), ("numbers", false)])? {
        return Err(LoadError::RealValued("the network's inputs are not one-hot".into()));
    }
    Ok(())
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
        options.start_symbol = Some(start);
        options.end_symbol = Some(end);
    }
    options
}

fn settle_padding(
    reading: &mut Reading,
    feed: &Feed,
    symbols: &Symbols,
    options: &ModelOptions,
    conventions: &mut Conventions,
) -> Result<Option<Padding>, OpenError> {
    let (facts, can_vary) = match reading {
        Reading::Recurrent { weights, feeding } => {
            (*feeding, !matches!(weights.pooling, Pooling::Flatten(_)))
        }
        Reading::BlackBox { feeding, .. } => (*feeding, feeding.length.is_none()),
    };
    let row = symbols.padding.or(facts.padding.map(|padding| padding.input));
    let length = padding::length(&facts, row.is_some(), can_vary, options, conventions)?;
    if length == Length::Any {
        return Ok(None);
    }
    let side = padding::side(conventions)?;
    let mut input = row.unwrap_or(0);
    if let (None, Reading::Recurrent { weights, .. }) = (row, &mut *reading)
        && facts.reads_vectors
        && conventions.choose("padding", &[("first", false), ("zeros", true)])?
    {
        input = add_zero_vector(weights)?;
    }
    let padding = |length| Padding { length, side, input: Symbol::new(input) };
    if let Length::Padded(length) = length {
        return Ok(Some(padding(length)));
    }
    let check = (options.check.as_ref().ok_or(OpenError::NoPaddedLength)?, &symbols.alphabet);
    let length = match reading {
        Reading::Recurrent { weights, .. } => {
            let mut network = Network::new(weights, &network_options(options)?)?;
            network.set_deadline(&options.deadline);
            padding::find_length(&mut network, feed, padding, check, conventions)?
        }
        Reading::BlackBox { model, .. } => {
            model.set_padding(input);
            padding::find_length(model.as_mut(), feed, padding, check, conventions)?
        }
    };
    Ok(Some(padding(length)))
}

/// Gives a network over one-hot vectors a further input that stands for zeros, and returns it.
fn add_zero_vector(weights: &mut Weights) -> Result<usize, OpenError> {
    const MAX_INPUTS: usize = 1 << 12;
    let count = weights.inputs();
    if weights.embedding.is_some() || count > MAX_INPUTS {
        let fault = format!(
            "only up to {MAX_INPUTS} one-hot inputs to a recurrent layer or a convolution can be padded with zeros"
        );
        return Err(OpenError::Feeding(fault));
    }
    let mut values = vec![0.0; (count + 1) * count];
    values.iter_mut().step_by(count + 1).take(count).for_each(|value| *value = 1.0);
    weights.embedding = Some(Matrix::new(count + 1, count, values)?);
    Ok(count)
}

/// A reading that is ready to run on words.
struct Runnable {
    raw: Box<dyn RawModel + Send>,
    weights: Option<Box<Weights>>,
    gives_probabilities: Option<bool>,
}

impl Runnable {
    fn new(
        reading: Reading,
        feed: Feed,
        options: &ModelOptions,
        description: &mut Description,
    ) -> Result<Self, OpenError> {
        let mut runnable = match reading {
            Reading::Recurrent { mut weights, .. } => {
                description.layers = description::layers(&weights);
                description.parameters = Some(description::parameters(&weights));
                let gives_probabilities = Some(match weights.head.last() {
                    Some(Stage::Activation(Activation::Sigmoid | Activation::HardSigmoid(_))) => {
                        weights.outputs() == 1
                    }
                    last => last == Some(&Stage::Activation(Activation::Softmax)),
                });
                weights.vocabulary = feed.as_vocabulary();
                let network = Box::new(Network::new(&weights, &network_options(options)?)?);
                let raw = if weights.vocabulary.is_some() { network } else { feed.around(network) };
                Self { raw, weights: Some(weights), gives_probabilities }
            }
            Reading::BlackBox { mut model, reason, gives_probabilities, .. } => {
                description.layers = vec![reason];
                options.memory.inspect(|&bytes| model.set_memory(bytes));
                model.set_threads(options.threads.unwrap_or(0));
                Self { raw: feed.around(model), weights: None, gives_probabilities }
            }
        };
        runnable.raw.set_deadline(&options.deadline);
        description.longest_word = runnable.raw.longest_word();
        description.has_states = runnable.raw.stepper().is_some();
        Ok(runnable)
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

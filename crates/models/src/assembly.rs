//! Puts a [`Model`] together from one reading of a network: its symbols, its feeding and its task.

use autex_automata::{Alphabet, Meter};
use autex_checkpoints::{Conventions, Feeding, LoadError, Reading, Tokenizer};
use autex_neural::RawModel;
use autex_neural::weights::{Activation, Vocabulary};

use crate::description::Description;
use crate::feeding::{Feed, Spelling};
use crate::forks::Blueprint;
use crate::language_model::{Among, Choices};
use crate::metered::{Counted, Recall, Remembering};
use crate::model::{Layers, Source};
use crate::replay::Replay;
use crate::runnable::Runnable;
use crate::selection::{self, Selection};
use crate::symbols::{Inputs, Symbols, all_inputs, usual_markers};
use crate::{Model, ModelOptions, OpenError, Scores, Task, metadata, outputs, padding, task};

/// The memory for a black box, where the options name no limit.
const ANSWERS: usize = 1 << 30;

/// Where a model's symbols come from, beside its options.
#[derive(Clone, Copy, Default)]
pub(crate) struct Naming<'a> {
    /// Whether the file gave the alphabet, and not the user.
    pub(crate) is_from_file: bool,
    pub(crate) tokenizer: Option<&'a Tokenizer>,
}

/// Each question that comes up is recorded in `conventions`, and the caller must see to it that none
/// stays open.
pub(crate) fn assemble(
    mut reading: Reading,
    options: &ModelOptions,
    naming: Naming<'_>,
    conventions: &mut Conventions,
) -> Result<Model, OpenError> {
    options.check_budget()?;
    let (count, width, facts) = match &reading {
        Reading::Recurrent { weights, feeding } => (weights.inputs(), weights.outputs(), *feeding),
        Reading::Transformer { weights, feeding } => {
            (weights.embedding.rows(), weights.output.rows(), *feeding)
        }
        Reading::BlackBox { model, inputs, feeding, .. } => {
            let count = inputs.map_or_else(|| all_inputs(options).map(|all| all.len()), Ok)?;
            (count, model.width(), *feeding)
        }
    };
    check_reads_symbols(count, &facts, options, conventions)?;

    // What each input and each output stands for.
    let options = &with_markers(options, width > 2 && width == count);
    let symbols =
        Symbols::lay_out(Inputs { count, facts }, options, naming.is_from_file, conventions)?;
    let task = task::settle(options, &symbols, width, conventions)?;
    let mut description = Description::new(&symbols, task, options);
    let mut spelling = Spelling {
        start: symbols.inputs.start,
        prompt: selection::prompt(&symbols, options, naming.tokenizer)?,
        symbols: symbols.inputs.symbols.iter().map(|&input| vec![input]).collect(),
        end: symbols.inputs.end,
    };
    let mut predictions = None;
    if task == Task::LanguageModel {
        let may_lack_end = options.top_k.or(options.window).is_some();
        predictions = symbols.predictions(width, may_lack_end, conventions)?;
        spelling.start = symbols.start_of_language_model(conventions)?;
        // The end is predicted, and never read.
        spelling.end = None;
    }
    let mut transformer = None;
    if let Reading::Transformer { weights, .. } = &reading {
        description.parameters = Some(weights.parameters());
        // A settled file has no room for a tokenizer.
        transformer = naming.tokenizer.is_none().then(|| Layers::Transformer(weights.clone()));
    }
    let mut choices = None;
    if let Some(selection) = Selection::new(&symbols, options, naming.tokenizer)? {
        description.tokens = selection.tokens(&symbols);
        description.alphabet = selection.alphabet;
        spelling.symbols = selection.spellings;
        if let Some(predictions) = &mut predictions {
            choices = Some(narrow(&mut reading, &symbols, &mut spelling, predictions, options)?);
        }
    }

    // How a word reaches the inputs.
    let mut unpadded = Feed::new(spelling, options.window, &facts)?;
    unpadded.skips_end = facts.tags && facts.skips_end && unpadded.spelling.end.is_some();
    let is_one_hot =
        matches!(&reading, Reading::Recurrent { weights, .. } if weights.embedding.is_none());
    let is_black_box = matches!(reading, Reading::BlackBox { .. });
    let alphabet = &description.alphabet;
    let padding =
        padding::settle(&mut reading, &unpadded, &symbols, alphabet, options, conventions)?;
    let can_replay = padding.is_none()
        && options.window.is_none()
        && matches!(&reading, Reading::Transformer { weights, .. } if weights.is_causal);
    let feed = unpadded.padded(padding);
    feed.check_room()?;
    description.feeding = Some(feed.to_string()).filter(|text| !text.is_empty());
    let blueprint = choices.is_none().then(|| Blueprint::of(&reading, &feed, can_replay, options));
    let meter = Meter::new(options.max_queries);
    let recall = Recall::default();
    // Whoever wants only outputs asks each word once anyway.
    let remembers = is_black_box && !options.outputs_only;
    let remembering = |model: Box<dyn RawModel + Send>| -> Result<Box<dyn RawModel + Send>, _> {
        meter.charge(model.first_queries())?;
        let bytes = options.memory.unwrap_or(ANSWERS) / 2;
        Ok(match remembers {
            true => Box::new(Remembering::new(model, meter.clone(), recall.clone(), bytes)),
            false => model,
        })
    };
    let Runnable { mut raw, mut weights, gives_probabilities, ends_in_sigmoid } =
        Runnable::new(reading, feed, options, &mut description, remembering)?;
    // A vector of zeros for padding belongs to the feeding, and is no weight to keep.
    if let Some(weights) = weights.as_mut().filter(|_| is_one_hot) {
        weights.embedding = None;
    }

    // What the last layer does not show, only outputs can: they may rule a range out.
    let is_cut = width == 1 && matches!(task, Task::Acceptor | Task::Classifier);
    let is_cut = is_cut && options.threshold.is_none();
    let needs_sample = is_black_box || (is_cut && gives_probabilities != Some(true));
    let sample = needs_sample
        .then(|| outputs::sample(raw.as_mut(), &description.alphabet, options.max_queries));
    let sample = sample.transpose()?.unwrap_or_default();
    recall.switch_on();
    let is_probability =
        gives_probabilities.unwrap_or_else(|| outputs::are_probabilities(&sample, width));
    let scores = match task {
        Task::LanguageModel if ends_in_sigmoid => Scores::Independent,
        _ if is_probability => Scores::Probabilities,
        _ => Scores::Logits,
    };
    let threshold = match is_cut {
        true => task::cut(is_probability, &sample, conventions)?,
        false if scores == Scores::Independent && options.top_k.is_none() => {
            options.threshold.or(Some(0.5))
        }
        false => options.threshold,
    };
    if let Some(choices) = choices {
        if !choices.are_tokens() && scores != Scores::Logits {
            return Err(OpenError::Feeding(
                "a symbol of several tokens needs a language model that gives logits".into(),
            ));
        }
        raw = Box::new(Among::new(raw, choices, scores));
    }
    if can_replay {
        raw = Box::new(Replay::new(raw)?);
    }
    if !remembers {
        raw = Box::new(Counted::new(raw, meter.clone()));
    }

    description.outputs = raw.width();
    description.longest_word = raw.longest_word();
    description.has_states = raw.stepper().is_some();
    description.decision =
        task::decision(task, width, threshold, options.top_k, options.accepting_class);
    description.threshold = threshold.or(is_cut.then_some(0.0));
    let padded = padding.map(|padding| (padding.length, padding.side));
    let metadata = metadata::of(options, task, padded, conventions);
    let is_sampled = gives_probabilities.is_none() && conventions.given("score").is_none();
    Ok(Model {
        raw,
        meter,
        source: weights.map(Layers::Recurrent).or(transformer).map(|layers| Source {
            layers,
            facts,
            metadata,
        }),
        blueprint: blueprint.flatten().map(Box::new),
        threads: options.threads,
        accepting: options.accepting_class,
        threshold,
        seems_probability: is_cut && is_probability && is_sampled,
        predictions,
        top_k: options.top_k,
        unjudged: options.window.unwrap_or(0),
        scores,
        description,
    })
}

/// Lets a language model choose among the symbols of `spelling` and the end alone. `predictions`
/// are then those of an [`Among`].
fn narrow(
    reading: &mut Reading,
    all: &Symbols,
    spelling: &mut Spelling,
    predictions: &mut Vocabulary,
    options: &ModelOptions,
) -> Result<Choices, OpenError> {
    let count = spelling.symbols.len();
    // The symbols lie in the order of their inputs.
    let output =
        |input| predictions.symbols[all.inputs.symbols.partition_point(|&other| other < input)];
    let mut choices = Choices::new(&mut spelling.symbols, predictions.end, output);
    if !choices.are_tokens() && options.window.is_some() {
        return Err(OpenError::Feeding("a window needs symbols of one token each".into()));
    }
    // A vocabulary may take as long to score as the rest of a transformer takes to run.
    if let Reading::Transformer { weights, .. } = reading
        && matches!(weights.output_activation, None | Some(Activation::Sigmoid))
        && choices.are_tokens()
    {
        weights.keep_outputs(&choices.first)?;
        choices.first = (0..choices.first.len()).collect();
    }
    *predictions = Vocabulary::new(choices.first.len(), None, predictions.end.map(|_| count));
    Ok(choices)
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

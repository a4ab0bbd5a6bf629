//! Whether words are padded, to which length and on which side. A file seldom says all three.

use autex_automata::{Alphabet, Symbol, Words};
use autex_checkpoints::{Conventions, Feeding, LoadError, Reading};
use autex_neural::weights::{Matrix, Pooling, Weights};
use autex_neural::{Network, RawModel, TransformerNetwork};

use crate::check::{COARSE_TOLERANCE, ROUNDING, distance};
use crate::feeding::{Feed, Padding, Side};
use crate::runnable::network_options;
use crate::symbols::Symbols;
use crate::{Check, ModelOptions, OpenError};

/// A check is tried with every length up to this, and with [`ROUND_LENGTHS`].
const EVERY_LENGTH: usize = 128;
const ROUND_LENGTHS: [usize; 14] =
    [140, 150, 160, 180, 200, 250, 255, 256, 300, 400, 500, 512, 1000, 1024];
/// How many of its words narrow the lengths down. The rest are tried on the few that remain.
const WORDS_FOR_LENGTHS: usize = 16;

/// The length of the words that a network reads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Length {
    Any,
    Padded(usize),
    /// Words are padded, and the length is still to be found.
    Unknown,
}

/// Whether words are padded, and how.
pub(crate) fn settle(
    reading: &mut Reading,
    feed: &Feed,
    symbols: &Symbols,
    alphabet: &Alphabet,
    options: &ModelOptions,
    conventions: &mut Conventions,
) -> Result<Option<Padding>, OpenError> {
    let (facts, can_vary) = match reading {
        Reading::Recurrent { weights, feeding } => {
            (*feeding, !matches!(weights.pooling, Pooling::Flatten(_)))
        }
        Reading::Transformer { feeding, .. } | Reading::BlackBox { feeding, .. } => {
            (*feeding, feeding.length.is_none())
        }
    };
    let row = symbols.padding.or(facts.padding.map(|padding| padding.input));
    let length = length(&facts, row.is_some(), can_vary, options, conventions)?;
    if length == Length::Any {
        return Ok(None);
    }
    let side = side(conventions)?;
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
    let check = (options.check.as_ref().ok_or(OpenError::NoPaddedLength)?, alphabet);
    let length = match reading {
        Reading::Recurrent { weights, .. } => {
            let mut network = Network::new(weights, &network_options(options)?)?;
            network.set_deadline(&options.deadline);
            find_length(&mut network, feed, padding, check, conventions)?
        }
        Reading::Transformer { weights, .. } => {
            let mut network = TransformerNetwork::new(weights, &network_options(options)?)?;
            network.set_deadline(&options.deadline);
            find_length(&mut network, feed, padding, check, conventions)?
        }
        Reading::BlackBox { model, .. } => {
            model.set_padding(input);
            find_length(model.as_mut(), feed, padding, check, conventions)?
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

/// Settles the length. `has_row` says whether some input is padding, and `can_vary` whether the
/// model can be run on other lengths than the one that its file declares.
fn length(
    facts: &Feeding,
    has_row: bool,
    can_vary: bool,
    options: &ModelOptions,
    conventions: &mut Conventions,
) -> Result<Length, OpenError> {
    let is_masked = facts.padding.is_some_and(|padding| padding.is_masked);
    if (is_masked || facts.skips_padding) && can_vary {
        return Ok(Length::Any);
    }
    if let Some(length) = options.pad_to {
        return Ok(Length::Padded(length));
    }
    let is_stated = options.says_padded(conventions);
    let padded = |length: usize| (length.to_string(), Length::Padded(length));
    let any = (String::from("any"), Length::Any);
    let unknown = (String::from("padded"), Length::Unknown);
    let given = conventions.given("length").and_then(|text| text.parse().ok());
    Ok(match (facts.length, given) {
        (Some(length), _) if !can_vary => Length::Padded(length),
        (_, Some(length)) => conventions.offer("length", &[padded(length)])?,
        (Some(length), _) if facts.is_example_length && !has_row && !is_stated => {
            conventions.choose("length", &[any, padded(length)])?
        }
        (Some(length), _) => conventions.offer("length", &[padded(length), any])?,
        (None, _) if is_stated => conventions.offer("length", &[unknown])?,
        (None, _) if (has_row && !is_masked) || facts.takes_mask => {
            conventions.choose("length", &[any, unknown])?
        }
        (None, _) => Length::Any,
    })
}

fn side(conventions: &mut Conventions) -> Result<Side, LoadError> {
    let sides = Vec::from_iter(Side::ALL.iter().map(|&side| (side.name(), side)));
    conventions.ask("pad-side", &sides)
}

/// Finds the length to which `model`, which reads inputs, must be padded to pass a check.
///
/// All lengths are tried in one batch for each word, which is far quicker than a reading for each.
fn find_length(
    model: &mut dyn RawModel,
    feed: &Feed,
    padding: impl Fn(usize) -> Padding,
    (check, alphabet): (&Check, &Alphabet),
    conventions: &mut Conventions,
) -> Result<usize, OpenError> {
    let limit = model.longest_word().unwrap_or(usize::MAX);
    let lengths = (1..=EVERY_LENGTH).chain(ROUND_LENGTHS).filter(|&length| length <= limit);
    let mut fits = Vec::from_iter(lengths.map(|length| (length, 0.0_f32)));
    // Long words rule out the most, as a network may come to rest in the padding of a short one.
    for (word, expected) in check.longest_first(alphabet)?.into_iter().take(WORDS_FOR_LENGTHS) {
        let mut batch = Words::new();
        let mut positions = Vec::new();
        let mut inputs = Vec::<Symbol>::new();
        fits.retain(|&(length, _)| {
            let filled = feed.padded(Some(padding(length))).fill(&word, &mut inputs);
            let Ok(last) = filled else { return false };
            positions.push(last);
            batch.push(&inputs);
            true
        });
        let rows = feed.padded(Some(padding(limit))).run(model, &batch, &positions)?;
        for ((_, error), row) in fits.iter_mut().zip(rows.chunks(model.width())) {
            *error = error.max(distance(row, expected));
        }
        fits.retain(|&(_, error)| error <= COARSE_TOLERANCE);
        if fits.is_empty() {
            return Err(OpenError::NoPaddedLength);
        }
    }

    // The closest few are the candidates. Where many fit equally, the search must see that too.
    let longest = fits.last().map(|&(length, _)| length);
    fits.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut candidates = Vec::from_iter(fits.iter().take(4).map(|&(length, _)| length));
    let shortest = fits.iter().filter(|fit| fit.1 <= ROUNDING).map(|&(length, _)| length).min();
    let given = conventions.given("pad-to").and_then(|text| text.parse().ok());
    for length in [shortest, longest, given].into_iter().flatten() {
        if !candidates.contains(&length) {
            candidates.push(length);
        }
    }
    let candidates = Vec::from_iter(candidates.iter().map(|&length| (length.to_string(), length)));
    Ok(conventions.ask("pad-to", &candidates)?)
}

//! Whether words are padded, to which length and on which side. A file seldom says all three.

use autex_automata::{Alphabet, Symbol, Words};
use autex_checkpoints::{Conventions, Feeding, LoadError};
use autex_neural::RawModel;

use crate::check::{COARSE_TOLERANCE, ROUNDING, distance};
use crate::feeding::{Feed, Padding, Side};
use crate::{Check, ModelOptions, OpenError};

/// A check is tried with every length up to this, and with [`ROUND_LENGTHS`].
const EVERY_LENGTH: usize = 128;
const ROUND_LENGTHS: [usize; 14] =
    [140, 150, 160, 180, 200, 250, 255, 256, 300, 400, 500, 512, 1000, 1024];
/// How many of its words narrow the lengths down. The rest are tried on the few that remain.
const WORDS_FOR_LENGTHS: usize = 16;

/// The length of the words that a network reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Length {
    Any,
    Padded(usize),
    /// Words are padded, and the length is still to be found.
    Unknown,
}

/// Whether the user has said that words are padded.
pub(crate) fn is_stated(options: &ModelOptions, conventions: &Conventions) -> bool {
    options.pad_to.is_some() || conventions.given("pad-side").is_some()
}

/// Settles the length. `has_row` says whether some input is padding, and `can_vary` whether the
/// model can be run on other lengths than the one that its file declares.
pub(crate) fn length(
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
    let is_stated = is_stated(options, conventions);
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

pub(crate) fn side(conventions: &mut Conventions) -> Result<Side, LoadError> {
    let sides = Vec::from_iter(Side::ALL.iter().map(|&side| (side.name(), side)));
    conventions.ask("pad-side", &sides)
}

/// Finds the length to which `model`, which reads inputs, must be padded to pass a check.
///
/// All lengths are tried in one batch for each word, which is far quicker than a reading for each.
pub(crate) fn find_length(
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

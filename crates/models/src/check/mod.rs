//! Compares a model's outputs with some of its owner's.

mod search;

use std::path::Path;

use autex_automata::formats::FormatError;
use autex_automata::formats::files::{FileError, read_text};
use autex_automata::{Alphabet, Word, Words};

pub(crate) use self::search::{Doubt, Search};
use crate::{Model, OpenError};

/// Absolute, or relative above 1. It allows for the four decimals that PyTorch prints.
pub(crate) const TOLERANCE: f32 = 1e-3;
/// For outputs that may have been computed with 16 bits.
pub(crate) const COARSE_TOLERANCE: f32 = 2e-2;
/// Two frameworks differ by up to this much on one network, through rounding alone.
pub(crate) const ROUNDING: f32 = 1e-5;
/// How many words it takes to drop a wrong reading.
const FIRST_WORDS: usize = 4;
/// How many it takes to tell which of two wrong readings is closer.
const WORDS_FOR_MISFIT: usize = 8;

/// Some words with the outputs that a model's owner gets for them.
#[derive(Clone, Debug)]
pub struct Check {
    examples: Vec<Example>,
}

#[derive(Clone, Debug)]
struct Example {
    /// Where it stands, for messages.
    place: String,
    word: String,
    outputs: Vec<f32>,
}

impl Check {
    /// Each word as `autex run` reads it, with its outputs.
    pub fn new(examples: impl IntoIterator<Item = (String, Vec<f32>)>) -> Self {
        let example = |((word, outputs), number): (_, usize)| Example {
            place: format!("example {number}"),
            word,
            outputs,
        };
        Self { examples: examples.into_iter().zip(1..).map(example).collect() }
    }

    /// Reads a file that [`parse`](Self::parse) accepts.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let mut check =
            Self::parse(&read_text(path)?).map_err(|error| FileError::new(path, error))?;
        for example in &mut check.examples {
            example.place += &format!(" of {}", path.display());
        }
        Ok(check)
    }

    /// Reads lines of a word, a tab and its outputs. A title or a header may stand above them.
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        const FORM: &str = "a word, a tab, and the model's outputs for it";
        let mut examples = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let place = format!("line {number}");
            match line.split_once('\t').and_then(|(word, outputs)| Some((word, numbers(outputs)?)))
            {
                Some((word, outputs)) => {
                    examples.push(Example { place, word: word.into(), outputs })
                }
                None if examples.is_empty() || line.trim().is_empty() => {}
                None => return Err(FormatError::new(format!("{place} is not {FORM}"))),
            }
        }
        if examples.is_empty() {
            return Err(FormatError::new(format!("no line is {FORM}")));
        }
        Ok(Self { examples })
    }

    /// The largest distance of the model's outputs from the examples', if that is within `tolerance`.
    pub(crate) fn confirm(&self, model: &mut Model, tolerance: f32) -> Result<f32, OpenError> {
        let (first, rest) = self.examples.split_at(FIRST_WORDS.min(self.examples.len()));
        let error = compare(model, first, tolerance)?.max(compare(model, rest, tolerance)?);
        model.description.checked_words = Some(self.examples.len());
        Ok(error)
    }

    /// How far the model is from a few examples of all lengths, on a logarithmic scale. The shortest
    /// counts a second time, since heads, masks and pooling have no bearing on a single symbol.
    pub(crate) fn misfit(&self, model: &mut Model) -> Result<f32, OpenError> {
        let mut examples = Vec::from_iter(&self.examples);
        examples.sort_by_key(|example| (example.word.is_empty(), example.word.len()));
        let step = examples.len().div_ceil(WORDS_FOR_MISFIT).max(1);
        let examples = examples.into_iter().step_by(step);
        let words = examples.clone().map(|example| example.parse(model.alphabet()));
        let rows = model.outputs(&words.collect::<Result<Words, _>>()?)?;
        let pairs = rows.chunks(model.width()).zip(examples);
        let errors = pairs.map(|(ours, example)| distance(ours, &example.outputs).max(ROUNDING));
        let errors = Vec::from_iter(errors);
        let shortest = errors.first().map_or(0.0, |error| error.ln());
        Ok(errors.len() as f32 * errors.iter().sum::<f32>().ln() + shortest)
    }

    /// Each word with its outputs, the longest first.
    pub(crate) fn longest_first(
        &self,
        alphabet: &Alphabet,
    ) -> Result<Vec<(Word, &[f32])>, OpenError> {
        let parse = |example: &Example| example.parse(alphabet);
        let words = self.examples.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        let outputs = self.examples.iter().map(|example| example.outputs.as_slice());
        let mut examples = Vec::from_iter(words.into_iter().zip(outputs));
        examples.sort_by_key(|(word, _)| std::cmp::Reverse(word.len()));
        Ok(examples)
    }
}

impl Example {
    fn parse(&self, alphabet: &Alphabet) -> Result<Word, OpenError> {
        let fault = |cause| OpenError::BadExample { place: self.place.clone(), cause };
        alphabet.parse(&self.word).map_err(fault)
    }
}

fn compare(model: &mut Model, examples: &[Example], tolerance: f32) -> Result<f32, OpenError> {
    let words = examples.iter().map(|example| example.parse(model.alphabet()));
    let rows = model.outputs(&words.collect::<Result<Words, _>>()?)?;
    let mut largest = 0.0_f32;
    for (example, ours) in examples.iter().zip(rows.chunks(model.width())) {
        let error = distance(ours, &example.outputs);
        if error > tolerance {
            return Err(OpenError::Mismatch {
                word: example.word.clone(),
                place: example.place.clone(),
                found: ours.to_vec(),
                expected: example.outputs.clone(),
                other_readings: 0,
            });
        }
        largest = largest.max(error);
    }
    Ok(largest)
}

/// The largest difference between two rows: absolute, or relative above 1. It is never NaN.
pub(crate) fn distance(ours: &[f32], theirs: &[f32]) -> f32 {
    let difference = |(&ours, &theirs): (&f32, &f32)| {
        let difference = (ours - theirs).abs() / theirs.abs().max(1.0);
        match difference.is_nan() {
            true if ours == theirs => 0.0,
            true => f32::INFINITY,
            false => difference,
        }
    };
    if ours.len() != theirs.len() {
        return f32::INFINITY;
    }
    ours.iter().zip(theirs).map(difference).fold(0.0, f32::max)
}

/// Reads numbers between tabs or spaces, or a list as Python prints it.
pub(crate) fn numbers(text: &str) -> Option<Vec<f32>> {
    let fields = text.split(|c: char| c.is_whitespace() || "[]".contains(c));
    let fields = fields.map(|field| field.trim_end_matches(',')).filter(|field| !field.is_empty());
    let numbers: Vec<f32> = fields.map(|field| field.parse().ok()).collect::<Option<_>>()?;
    (!numbers.is_empty()).then_some(numbers)
}

//! Compares a model's outputs with some of its owner's, and tries the open conventions until they
//! agree.

use std::collections::VecDeque;
use std::path::Path;

use autex_automata::formats::FormatError;
use autex_automata::{Deadline, Words};
use autex_neural::checkpoint::Conventions;

use crate::{Model, OpenError};
use autex_automata::formats::files::{FileError, read_text};

/// Absolute, or relative above 1. It allows for the four decimals that PyTorch prints.
pub(crate) const TOLERANCE: f32 = 1e-3;
/// For outputs that may have been computed with 16 bits.
pub(crate) const COARSE_TOLERANCE: f32 = 2e-2;
/// The most readings of one file that are tried. Those nearest the likeliest come first.
const MAX_READINGS: usize = 2000;
/// How many words it takes to drop a wrong reading.
const FIRST_WORDS: usize = 4;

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

    /// The first model that passes, changing as few of `conventions` as will do.
    pub(crate) fn search(
        &self,
        conventions: &mut Conventions,
        tolerance: f32,
        deadline: &Deadline,
        build: impl Fn(&mut Conventions) -> Result<Model, OpenError>,
    ) -> Result<Model, OpenError> {
        let attempt = |conventions: &mut Conventions| {
            let mut model = build(conventions)?;
            self.confirm(&mut model, tolerance).map(|()| model)
        };
        let mut first_fault = match attempt(conventions) {
            Ok(model) => return Ok(model),
            Err(fault) => fault,
        };
        let mut readings = VecDeque::from_iter(variations(conventions, None));
        let mut tried = 0;
        while let Some((changed, mut reading)) =
            readings.pop_front().filter(|_| tried < MAX_READINGS)
        {
            deadline.check()?;
            if let Ok(model) = attempt(&mut reading) {
                *conventions = reading;
                return Ok(model);
            }
            readings.extend(variations(&reading, Some(&changed)));
            tried += 1;
        }
        if let OpenError::Mismatch { other_readings, .. } = &mut first_fault {
            *other_readings = tried;
        }
        Err(first_fault)
    }

    /// Fails unless the model gives the outputs of every example.
    pub(crate) fn confirm(&self, model: &mut Model, tolerance: f32) -> Result<(), OpenError> {
        let (first, rest) = self.examples.split_at(FIRST_WORDS.min(self.examples.len()));
        compare(model, first, tolerance)?;
        compare(model, rest, tolerance)?;
        model.description.checked_words = Some(self.examples.len());
        Ok(())
    }
}

fn compare(model: &mut Model, examples: &[Example], tolerance: f32) -> Result<(), OpenError> {
    let parse = |Example { place, word, .. }: &Example| {
        model
            .alphabet()
            .parse(word)
            .map_err(|error| OpenError::BadExample { place: place.clone(), cause: error })
    };
    let words: Words = examples.iter().map(parse).collect::<Result<_, _>>()?;
    let rows = model.outputs(&words)?;
    for (Example { place, word, outputs }, ours) in examples.iter().zip(rows.chunks(model.width()))
    {
        if !agree(ours, outputs, tolerance) {
            return Err(OpenError::Mismatch {
                word: word.clone(),
                place: place.clone(),
                found: ours.to_vec(),
                expected: outputs.clone(),
                other_readings: 0,
            });
        }
    }
    Ok(())
}

pub(crate) fn agree(ours: &[f32], theirs: &[f32], tolerance: f32) -> bool {
    let is_near = |(&ours, &theirs): (&f32, &f32)| {
        ours == theirs || (ours - theirs).abs() / theirs.abs().max(1.0) <= tolerance
    };
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(is_near)
}

/// Each way of changing one more assumption. Only those after the last change are taken, so that no
/// set of changes comes up twice.
fn variations(reading: &Conventions, changed: Option<&str>) -> Vec<(String, Conventions)> {
    let later = reading.asked().skip_while(|asked| changed.is_some_and(|name| name != asked.name));
    // These give the outputs a meaning, and change none of them.
    let open = later.filter(|asked| !["task", "predictions"].contains(&asked.name.as_str()));
    open.filter(|asked| reading.given(&asked.name).is_none())
        .flat_map(|asked| {
            let others = asked.alternatives.iter();
            others.map(|value| (asked.name.clone(), reading.with(&asked.name, value)))
        })
        .collect()
}

/// Reads numbers between tabs or spaces, or a list as Python prints it.
pub(crate) fn numbers(text: &str) -> Option<Vec<f32>> {
    let fields = text.split(|c: char| c.is_whitespace() || "[]".contains(c));
    let fields = fields.map(|field| field.trim_end_matches(',')).filter(|field| !field.is_empty());
    let numbers: Vec<f32> = fields.map(|field| field.parse().ok()).collect::<Option<_>>()?;
    (!numbers.is_empty()).then_some(numbers)
}

//! Compares a model's outputs with some of its owner's, and tries the open conventions until they
//! agree.

use std::collections::VecDeque;
use std::path::Path;

use autex_automata::{Deadline, Words};
use autex_neural::checkpoint::Conventions;

use super::{Model, OpenError};
use crate::files::{FileError, read_text};

/// The most readings of one file that are tried. Those nearest the likeliest come first.
const MAX_READINGS: usize = 2000;
/// How many words it takes to drop a wrong reading.
const FIRST_WORDS: usize = 4;

pub(super) struct Check<'a> {
    path: &'a Path,
    lines: Vec<Line>,
    /// Absolute, or relative above 1. It allows for the four decimals that PyTorch prints.
    tolerance: f32,
}

struct Line {
    number: usize,
    word: String,
    outputs: Vec<f32>,
}

impl<'a> Check<'a> {
    /// Reads lines of a word, a tab and its outputs. A title or a header may stand above them.
    pub(super) fn read(path: &'a Path, is_half_precision: bool) -> Result<Self, FileError> {
        const FORM: &str = "a word, a tab, and the model's outputs for it";
        let mut lines = Vec::new();
        for (line, number) in read_text(path)?.lines().zip(1..) {
            match line.split_once('\t').and_then(|(word, outputs)| Some((word, numbers(outputs)?)))
            {
                Some((word, outputs)) => lines.push(Line { number, word: word.into(), outputs }),
                None if lines.is_empty() || line.trim().is_empty() => {}
                None => return Err(FileError::new(path, format!("line {number} is not {FORM}"))),
            }
        }
        if lines.is_empty() {
            return Err(FileError::new(path, format!("no line is {FORM}")));
        }
        Ok(Self { path, lines, tolerance: if is_half_precision { 2e-2 } else { 1e-3 } })
    }

    /// The first model that passes, changing as few of `conventions` as will do.
    pub(super) fn search(
        &self,
        conventions: &mut Conventions,
        deadline: &Deadline,
        build: impl Fn(&mut Conventions) -> Result<Model, OpenError>,
    ) -> Result<Model, OpenError> {
        let attempt = |conventions: &mut Conventions| {
            let mut model = build(conventions)?;
            self.confirm(&mut model).map(|()| model)
        };
        let first_fault = match attempt(conventions) {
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
        Err(match first_fault {
            OpenError::Options(fault) => OpenError::Options(format!(
                "{fault}. None of {tried} other readings of the file agrees either; if the alphabet and \
                 its order are right, export the model to ONNX or run it with --command"
            )),
            fault => fault,
        })
    }

    /// Fails unless the model gives the outputs of every line.
    pub(super) fn confirm(&self, model: &mut Model) -> Result<(), OpenError> {
        let (first, rest) = self.lines.split_at(FIRST_WORDS.min(self.lines.len()));
        self.compare(model, first)?;
        self.compare(model, rest)?;
        model.description.checked_words = Some(self.lines.len());
        Ok(())
    }

    fn compare(&self, model: &mut Model, lines: &[Line]) -> Result<(), OpenError> {
        let mut words = Words::new();
        for Line { number, word, .. } in lines {
            let word = model.alphabet().parse(word);
            words.push(
                &word.map_err(|error| {
                    FileError::new(self.path, format!("line {number}: {error}"))
                })?,
            );
        }
        let agree = |(&ours, &theirs): (&f32, &f32)| {
            ours == theirs || (ours - theirs).abs() / theirs.abs().max(1.0) <= self.tolerance
        };
        for (line, ours) in lines.iter().zip(model.outputs(&words)?.chunks(model.width())) {
            if ours.len() != line.outputs.len() || !ours.iter().zip(&line.outputs).all(agree) {
                let Line { number, word, outputs } = line;
                return Err(OpenError::Options(format!(
                    "for the word {word:?} the model gives {ours:?}, but line {number} of {} has {outputs:?}",
                    self.path.display()
                )));
            }
        }
        Ok(())
    }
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
fn numbers(text: &str) -> Option<Vec<f32>> {
    let fields = text.split(|c: char| c.is_whitespace() || "[]".contains(c));
    let fields = fields.map(|field| field.trim_end_matches(',')).filter(|field| !field.is_empty());
    let numbers: Vec<f32> = fields.map(|field| field.parse().ok()).collect::<Option<_>>()?;
    (!numbers.is_empty()).then_some(numbers)
}

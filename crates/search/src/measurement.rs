//! The figures that every kind of automaton has.

use std::collections::{BTreeMap, BTreeSet};

use autex_automata::Class;
use autex_words::{Agreement, ClassMachine, Sample};

/// The fidelity on words of one length.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LengthPoint {
    /// The length.
    pub length: usize,
    /// How many words had it.
    pub words: usize,
    /// The share of them on which the automaton agrees with the model.
    pub fidelity: f64,
}

/// On which words a machine agrees with its model, by their classes and by their lengths.
#[derive(Clone, Debug, Default)]
pub struct Measurement {
    overall: Agreement,
    by_length: BTreeMap<usize, Agreement>,
    classes: BTreeSet<Class>,
}

impl Measurement {
    /// Of a `machine` with classes, on the ordinary words of `sample`.
    pub fn of_classes(machine: &impl ClassMachine, sample: &Sample) -> Self {
        let mut measurement = Self::default();
        for trace in sample.traces() {
            trace.judge(machine, |length, class, agrees| {
                for _ in 0..trace.counts[length] {
                    measurement.add(length, Some(class), agrees);
                }
            });
        }
        measurement
    }

    /// Counts a word of `length`, with the model's `class` if it has classes.
    pub fn add(&mut self, length: usize, class: Option<Class>, agrees: bool) {
        self.overall.add(class.unwrap_or(0), 1, agrees);
        self.by_length.entry(length).or_default().add(0, 1, agrees);
        self.classes.extend(class);
    }

    /// The share of the words on which the machine agrees.
    pub fn fidelity(&self) -> f64 {
        self.overall.accuracy()
    }

    /// The mean of that share over the model's classes, if it has any.
    pub fn balanced(&self) -> Option<f64> {
        (!self.classes.is_empty()).then(|| self.overall.balanced())
    }

    /// The share of the words that have the commonest class, if the model has classes.
    pub fn constant(&self) -> Option<f64> {
        (!self.classes.is_empty()).then(|| self.overall.constant())
    }

    pub(crate) fn has_one_class(&self) -> bool {
        self.classes.len() == 1
    }

    pub(crate) fn by_length(&self) -> Vec<LengthPoint> {
        let point = |(&length, agreement): (&usize, &Agreement)| LengthPoint {
            length,
            words: agreement.words() as usize,
            fidelity: agreement.accuracy(),
        };
        self.by_length.iter().map(point).collect()
    }
}

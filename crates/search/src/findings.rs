//! What a search ends with, and the figures that every kind of automaton has.

use std::collections::BTreeMap;

use autex_automata::Automaton;
use autex_learners::Stop;
use autex_learners::sample::Agreement;
use autex_words::wilson_interval;

use crate::{Exception, Fact, LengthPoint, SizePoint, Sketch};

/// The parts of an [`Extraction`](crate::Extraction) that depend on its kind.
pub(crate) struct Findings {
    pub(crate) automaton: Automaton,
    pub(crate) stop: Stop,
    pub(crate) measurement: Measurement,
    pub(crate) facts: Vec<Fact>,
    pub(crate) exceptions: Vec<Exception>,
    pub(crate) curve: Vec<SizePoint>,
    pub(crate) sketch: Option<Sketch>,
    pub(crate) notes: Vec<String>,
}

/// How well an automaton agrees with its model on test words.
pub(crate) struct Measurement {
    pub(crate) fidelity: f64,
    pub(crate) interval: Option<[f64; 2]>,
    pub(crate) balanced: Option<f64>,
    pub(crate) has_one_class: bool,
    pub(crate) words: u64,
    /// What the words are, after their number.
    pub(crate) source: String,
    pub(crate) by_length: Vec<LengthPoint>,
}

impl Measurement {
    /// What the words are if there was no time for fresh ones.
    pub(crate) const STALE: &str = "words that also chose the result";

    /// Of a machine with classes. Only so many of the words are `independent`, since the prefixes of
    /// one word are not.
    pub(crate) fn of_classes(
        agreement: &Agreement,
        independent: usize,
        by_length: Lengths,
        source: String,
    ) -> Self {
        Self {
            fidelity: agreement.accuracy(),
            interval: Some(wilson_interval(agreement.accuracy(), independent)),
            balanced: Some(agreement.balanced()),
            has_one_class: false,
            words: independent as u64,
            source,
            by_length: by_length.points(),
        }
    }

    /// The same, where every word got one class and so the figures say nothing.
    pub(crate) fn of_one_class(self) -> Self {
        Self { interval: None, balanced: None, has_one_class: true, ..self }
    }

    pub(crate) fn description(&self) -> String {
        format!("{} {}", self.words, self.source)
    }

    pub(crate) fn facts(&self) -> impl Iterator<Item = Fact> {
        let interval = self.interval.map(|[low, high]| {
            let text = format!("{:.1}% to {:.1}%, at 95% confidence", 100.0 * low, 100.0 * high);
            Fact::new("fidelity_interval", vec![low, high], text)
        });
        let balanced = self.balanced.map(|share| {
            let text = format!("{:.2}%, with each class counted equally", 100.0 * share);
            Fact::new("balanced_fidelity", share, text)
        });
        interval.into_iter().chain(balanced)
    }
}

/// For each length, how many words have it and on how many of them a machine agrees.
#[derive(Default)]
pub(crate) struct Lengths(BTreeMap<usize, [usize; 2]>);

impl Lengths {
    pub(crate) fn add(&mut self, length: usize, agrees: bool) {
        let [words, agreed] = self.0.entry(length).or_default();
        *words += 1;
        *agreed += usize::from(agrees);
    }

    pub(crate) fn points(self) -> Vec<LengthPoint> {
        let point = |(length, [words, agreed]): (usize, [usize; 2])| LengthPoint {
            length,
            words,
            fidelity: agreed as f64 / words as f64,
        };
        self.0.into_iter().map(point).collect()
    }
}

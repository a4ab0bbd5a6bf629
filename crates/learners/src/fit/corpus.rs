//! A sample laid out for fitting.

use std::sync::atomic::{AtomicU64, Ordering};

use autex_automata::Class;
use autex_words::Sample;

use super::table::Table;

/// The weight of an ordinary word where all classes are as common.
const UNIT: f64 = 64.0;
/// The weight of all prefixes that are no ordinary words, as a share of that of the words.
const PREFIXES: f64 = 0.5;

/// A prefix of a word, and the cost of a wrong class after it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    /// The place of the prefix that is one letter shorter.
    pub(crate) parent: u32,
    pub(crate) letter: u32,
    pub(crate) class: Class,
    pub(crate) weight: u32,
    pub(crate) context: u8,
}

impl Place {
    #[inline]
    pub(super) fn loss(&self, table: &Table, state: u16) -> u32 {
        self.weight * u32::from(table.output(state, self.context) != self.class)
    }
}

/// How much the words of a sample count.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weighting {
    /// The empty word's class.
    pub empty_class: Class,
    /// The share of the score that the empty word is worth.
    pub empty_share: f64,
    /// The share of accuracy in the score. The rest is balanced accuracy.
    pub accuracy_share: f64,
}

/// The prefixes of some words. The weights are whole numbers, so that sums do not depend on their order.
pub struct Corpus {
    /// The empty word comes first, and each other prefix after its parent.
    pub(crate) places: Vec<Place>,
    pub(crate) classes: usize,
    /// Whether words share their prefixes. Otherwise they lie end to end.
    pub(super) is_branching: bool,
    /// The most threads that share a pass over it.
    pub(super) threads: usize,
    /// How many steps all passes over it have taken.
    work: AtomicU64,
}

impl Corpus {
    /// Prefixes that are no ordinary words still show structure, so they have a part of the weight.
    pub fn new(sample: &Sample, weighting: Weighting) -> Self {
        // For each class, how many ordinary words and how many mere prefixes have it.
        let empty = weighting.empty_class;
        let mut counts: Vec<[f64; 2]> = vec![[0.0; 2]; empty as usize + 1];
        for (&label, &count) in
            sample.traces().flat_map(|trace| trace.labels.iter().zip(trace.counts))
        {
            let Some(class) = label else { continue };
            counts.resize(counts.len().max(class as usize + 1), [0.0; 2]);
            counts[class as usize][usize::from(count == 0)] += 1.0;
        }
        let share = counts.iter().map(|[ordinary, _]| ordinary).sum::<f64>() / counts.len() as f64;
        let weigh = |&[ordinary, other]: &[f64; 2]| {
            let weight =
                UNIT * (share / ordinary.max(1.0)).min(32.0).powf(1.0 - weighting.accuracy_share);
            [weight, (PREFIXES * UNIT * share / other.max(1.0)).min(weight)]
                .map(|weight| weight.ceil() as u32)
        };
        let weights: Vec<[u32; 2]> = counts.iter().map(weigh).collect();
        let mut places = Vec::with_capacity(1 + sample.size());
        places.push(Place { class: empty, ..Place::default() });
        for trace in sample.traces() {
            let prefixes = trace.labels.iter().zip(trace.counts).skip(1);
            for (at, (&symbol, (label, &count))) in trace.word.iter().zip(prefixes).enumerate() {
                let weight =
                    label.map_or(0, |class| weights[class as usize][usize::from(count == 0)]);
                let parent = if at == 0 { 0 } else { places.len() as u32 - 1 };
                let class = label.unwrap_or(0);
                places.push(Place { parent, letter: symbol.0, class, weight, context: 0 });
            }
        }
        let total: f64 = places.iter().map(|place| f64::from(place.weight)).sum();
        places[0].weight = (total * weighting.empty_share) as u32;
        Self::from_places(places)
    }

    /// Lets so many `threads` share each long pass over it. That changes no result.
    #[must_use]
    pub fn on_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    pub(crate) fn from_places(places: Vec<Place>) -> Self {
        let classes = places.iter().map(|place| place.class as usize + 1).max().unwrap_or(1);
        let branches = |(place, at): (&Place, u32)| place.parent > 0 && place.parent + 1 != at;
        let is_branching = places.iter().zip(0..).any(branches);
        Self { places, classes, is_branching, threads: 1, work: AtomicU64::new(0) }
    }

    pub(crate) fn work(&self) -> u64 {
        self.work.load(Ordering::Relaxed)
    }

    pub(super) fn add_work(&self, steps: usize) {
        self.work.fetch_add(steps as u64, Ordering::Relaxed);
    }
}

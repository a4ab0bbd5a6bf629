//! Some of the traces: those that teach, or those that are held out.

use std::hash::BuildHasher;

use autex_automata::formats::{Labels, Traces};
use autex_automata::{Class, Symbol, Words};
use autex_words::Sample;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use rustc_hash::{FxHashSet, FxSeededState};

use crate::options::ExtractOptions;

/// Traces in a random order.
#[derive(Clone, Default)]
pub(super) struct Part {
    pub(super) words: Words,
    /// One for each word, or for each symbol, or none.
    labels: Vec<Class>,
    has_steps: bool,
}

/// Each word of `traces` with its labels.
pub(super) fn labelled(traces: &Traces) -> impl Iterator<Item = (&[Symbol], &[Class])> {
    match traces.labels() {
        Labels::None => paired(traces.words(), &[], false),
        Labels::Words(labels) => paired(traces.words(), labels, false),
        Labels::Steps(labels) => paired(traces.words(), labels, true),
    }
}

/// Whether `traces` have too few distinct words to hold any out, or to tell noise from structure.
pub(super) fn are_few(traces: &Traces, options: &ExtractOptions) -> bool {
    let enough = options.config.driver.min_given_words;
    let mut distinct = FxHashSet::default();
    !traces.words().iter().any(|word| distinct.insert(word) && distinct.len() >= enough)
}

fn paired<'t>(
    words: &'t Words,
    mut labels: &'t [Class],
    has_steps: bool,
) -> impl Iterator<Item = (&'t [Symbol], &'t [Class])> {
    words.iter().map(move |word| {
        let count = if has_steps { word.len() } else { 1 };
        (word, labels.split_off(..count).unwrap_or_default())
    })
}

impl Part {
    /// All `traces`.
    pub(super) fn all(traces: &Traces, seed: u64) -> Self {
        Self::of(Vec::from_iter(labelled(traces)), traces, seed)
    }

    /// The traces that teach, and those that are held out, if there are enough for that. A word's
    /// hash decides, so its copies stay together.
    pub(super) fn split(traces: &Traces, options: &ExtractOptions) -> (Self, Self) {
        let config = &options.config.driver;
        if are_few(traces, options) {
            return (Self::all(traces, options.seed), Self::default());
        }

        let hasher = FxSeededState::with_seed(options.seed as usize);
        let hash = |word: &[Symbol]| {
            // Words that are alike have hashes that are alike, until they are mixed.
            let mut mixed = Pcg64Mcg::seed_from_u64(hasher.hash_one(word));
            rand::RngExt::random::<u64>(&mut mixed)
        };
        let hashes = Vec::from_iter(traces.words().iter().map(hash));
        let mut ranked = hashes.clone();
        ranked.sort_unstable();
        ranked.dedup();
        let count = (ranked.len() as f64 * config.held_out_share) as usize;
        let bound = ranked[count.min(ranked.len() - 1)];
        let side = |is_held_out: bool| {
            let chosen =
                labelled(traces).zip(&hashes).filter(|(_, hash)| (**hash < bound) == is_held_out);
            Self::of(chosen.map(|(trace, _)| trace).collect(), traces, options.seed)
        };
        (side(false), side(true))
    }

    fn of(mut chosen: Vec<(&[Symbol], &[Class])>, traces: &Traces, seed: u64) -> Self {
        chosen.shuffle(&mut Pcg64Mcg::seed_from_u64(seed));
        let has_steps = matches!(traces.labels(), Labels::Steps(_));
        let mut part = Self { has_steps, ..Self::default() };
        for (word, labels) in chosen {
            part.words.push(word);
            part.labels.extend_from_slice(labels);
        }
        part
    }

    /// Changes each label by `change`.
    pub(super) fn relabel(&mut self, change: impl Fn(Class) -> Class) {
        self.labels.iter_mut().for_each(|label| *label = change(*label));
    }

    /// Each word with its labels.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&[Symbol], &[Class])> {
        paired(&self.words, &self.labels, self.has_steps)
    }

    /// Adds the traces that follow those of `sample` to it, until it has `size` symbols.
    pub(super) fn fill(&self, sample: &mut Sample, size: usize) {
        for (word, labels) in self.iter().skip(sample.words().len()) {
            if sample.size() >= size && !word.is_empty() {
                break;
            }
            match labels {
                &[class] if !self.has_steps => sample.push_word(word, class),
                _ => {
                    let labels = [None].into_iter().chain(labels.iter().copied().map(Some));
                    sample.push(word, labels, |length| u8::from(length > 0));
                }
            }
        }
    }
}

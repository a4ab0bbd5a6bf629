//! Which counter to add: the one whose signs best compress the classes that are still unexplained.

use autex_automata::{Deadline, Dfa, ModelError, State};
use rustc_hash::FxHashMap;

use super::increments::Counter;
use super::tree::{Node, PrefixTree};

/// So many of the best counters are climbed from, for at most so many steps.
const CLIMBS: usize = 2;
const LONGEST_CLIMB: usize = 6;
/// Further classes share the tallies of these.
const MOST_CLASSES: usize = 8;
/// A counter's sign now and before the last symbol, and whether it was ever positive or negative.
const HISTORIES: usize = 3 * 3 * 4;
/// Each tally in use costs this many times the logarithm of its weight, as parameters do in BIC.
const TALLY_COST: f64 = 3.0;
/// By this share, each unit of a counter's size lengthens its code.
const SIZE_COST: f64 = 0.004;

pub(super) struct Ranking<'a> {
    tree: &'a PrefixTree,
    classes: usize,
    /// For each node, where the tallies of its context and class begin.
    offsets: Vec<usize>,
    tallies: Vec<u32>,
    scored: Vec<(f64, Counter)>,
}

impl<'a> Ranking<'a> {
    /// `contexts` has what is already known about each node, its last symbol included.
    pub(super) fn new(tree: &'a PrefixTree, contexts: impl Iterator<Item = usize>) -> Self {
        let classes = tree.classes().min(MOST_CLASSES);
        let mut numbers = FxHashMap::default();
        let offset = |(node, context): (&Node, usize)| {
            let next = numbers.len();
            let number = *numbers.entry(context).or_insert(next);
            number * HISTORIES * classes + node.class as usize % classes
        };
        let offsets = tree.nodes.iter().zip(contexts).map(offset).collect();
        let tallies = vec![0; numbers.len() * HISTORIES * classes];
        Self { tree, classes, offsets, tallies, scored: Vec::new() }
    }

    /// Scores about `ranked_counters` of the simplest counters over `phases`, and climbs from the best.
    pub(super) fn explore(
        &mut self,
        phases: &Dfa,
        ranked_counters: usize,
        deadline: &Deadline,
    ) -> Result<(), ModelError> {
        let features = self.features(phases);
        let mut scored: Vec<(f64, Counter)> = Vec::new();
        let mut open = Counter::simplest(phases, ranked_counters);
        for _ in 0..=LONGEST_CLIMB {
            for counter in open {
                deadline.check()?;
                if scored.iter().all(|(_, known)| *known != counter) {
                    scored.push((self.code_length(&counter, &features), counter));
                }
            }
            scored.sort_by(|a, b| a.0.total_cmp(&b.0));
            open = scored.iter().take(CLIMBS).flat_map(|(_, best)| best.neighbours()).collect();
        }
        self.scored.append(&mut scored);
        self.scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(())
    }

    /// The code length with each of `counters`, which have the same phases.
    pub(super) fn code_lengths(&mut self, counters: &[Counter]) -> Vec<f64> {
        let features = counters.first().map_or(Vec::new(), |first| self.features(&first.phases));
        counters.iter().map(|counter| self.code_length(counter, &features)).collect()
    }

    /// For each node, which of a counter's increments its last symbol adds.
    fn features(&self, phases: &Dfa) -> Vec<usize> {
        let states = self.tree.scan(State::START, |state, symbol| phases.next(state, symbol));
        let feature = |node: &Node| {
            states[node.parent as usize].index() * phases.symbols() + node.symbol.index()
        };
        self.tree.nodes.iter().map(feature).collect()
    }

    /// The counters that were scored, the best first.
    pub(super) fn into_counters(self) -> Vec<Counter> {
        self.scored.into_iter().map(|(_, counter)| counter).collect()
    }

    /// The nats that it takes to give each node's class, once its context and the history of the
    /// counter's signs are known.
    fn code_length(&mut self, counter: &Counter, features: &[usize]) -> f64 {
        let digit = |count: i32| usize::from(count != 0) + usize::from(count < 0);
        let initial = i32::from(counter.initial);
        // The count at each node, and a bit for each non-zero sign that it has had.
        let mut runs = vec![(initial, digit(initial)); self.offsets.len()];
        self.tallies.fill(0);
        for (at, node) in self.tree.nodes.iter().enumerate().skip(1) {
            let (before, seen) = runs[node.parent as usize];
            let step = i32::from(counter.increments[features[at]]);
            let count = before + if counter.has_floor && before <= 0 { step.max(0) } else { step };
            let signs_seen = seen | digit(count);
            runs[at] = (count, signs_seen);
            let history = (signs_seen * 3 + digit(before)) * 3 + digit(count);
            self.tallies[self.offsets[at] + history * self.classes] += node.weight;
        }
        let x_ln_x = |weight: u32| f64::from(weight) * f64::from(weight.max(1)).ln();
        let tally_length = |tally: &[u32]| match tally.iter().sum::<u32>() {
            0 => 0.0,
            all => {
                x_ln_x(all) - tally.iter().map(|&weight| x_ln_x(weight)).sum::<f64>()
                    + TALLY_COST * f64::from(all + 1).ln()
            }
        };
        let length: f64 = self.tallies.chunks(self.classes).map(tally_length).sum();
        length * (1.0 + SIZE_COST * counter.size() as f64)
    }
}

//! A beam search for the prefixes that a network treats specially.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use autex_automata::{ModelError, Symbol, Words};
use rustc_hash::FxBuildHasher;

use super::{Landscape, RareSearch};

/// How many random words show what the usual hidden states are.
const RANDOM_WORDS: usize = 128;
/// The most values in the hidden states of one length, which bounds the memory.
const MOST_VALUES: usize = 1 << 23;
/// Distances are taken between sketches of so many values, since they take most of the time.
const SKETCH: usize = 64;
/// A prefix's distance counts by its rank in score, from 0 to 1, to this power.
const RANK_POWER: i32 = 4;

/// Which prefixes a beam keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keeping {
    /// Those whose hidden states lie farthest from those of random words, and from each other.
    Novel,
    /// The same, with a preference for high scores. Many networks score a prefix that can still be
    /// completed above one that cannot, though far below the threshold. Others do not.
    Promising,
}

impl RareSearch {
    /// Extends each prefix by every symbol, and keeps `width` of each length.
    pub(super) fn beam(
        &mut self,
        model: &mut dyn Landscape,
        start: &[f32],
        width: usize,
        keeping: Keeping,
    ) -> Result<(), ModelError> {
        let size = start.len().max(1);
        let mut random_states = start.repeat(RANDOM_WORDS.min(width));
        let mut states = start.to_vec();
        let mut prefixes = Words::from_iter([[]]);
        // On long words, drift makes any state look unusual.
        for _ in 0..crate::lengths::scales(self.max_length)[0] {
            let next = self.sampler.random(random_states.len() / size, 1..=1);
            model.step(&mut random_states, next.symbols())?;

            // Over a very large alphabet, a random share of the extensions has to do.
            let odds = (prefixes.len() * self.symbols * size).div_ceil(MOST_VALUES);
            let mut words = Words::new();
            let mut symbols = Vec::new();
            let mut extended = Vec::new();
            for (prefix, state) in prefixes.iter().zip(states.chunks(size)) {
                let mut word = [prefix, &[Symbol(0)]].concat();
                for symbol in Symbol::all(self.symbols) {
                    word[prefix.len()] = symbol;
                    if (odds <= 1 || self.sampler.one_in(odds)) && model.may_begin_with(&word) {
                        words.push(&word);
                        symbols.push(symbol);
                        extended.extend_from_slice(state);
                    }
                }
            }
            model.step(&mut extended, &symbols)?;
            let margins = model.margins(&words)?;

            let weights = match keeping {
                Keeping::Novel => vec![1.0; words.len()],
                Keeping::Promising => weights_by_rank(&margins),
            };
            let [points, usual] = [&extended, &random_states].map(|states| sketches(states, size));
            let points = Vec::from_iter(points.chunks(SKETCH).zip(weights));
            let kept = farthest(&points, usual.chunks(SKETCH).collect(), width);
            let hits = (0..words.len()).filter(|&at| margins[at] > 0.0);
            hits.chain(kept.iter().copied()).for_each(|at| self.admit(&words[at], margins[at]));
            prefixes = kept.iter().map(|&at| &words[at]).collect();
            states = kept.iter().flat_map(|&at| &extended[at * size..][..size]).copied().collect();
            self.prefixes.extend(prefixes.iter());
        }
        Ok(())
    }
}

/// Folds each state of `size` values into a sketch, with signs that keep distances on average. Values
/// are clipped, since an LSTM's cells grow without bound and would drown out the units that tell most.
fn sketches(states: &[f32], size: usize) -> Vec<f32> {
    let sign = |unit: usize| {
        if FxBuildHasher.hash_one(unit).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 }
    };
    let signs = Vec::from_iter((0..size).map(sign));
    let mut sketches = vec![0.0; states.len() / size * SKETCH];
    for (sketch, state) in sketches.chunks_mut(SKETCH).zip(states.chunks(size)) {
        for (values, signs) in state.chunks(SKETCH).zip(signs.chunks(SKETCH)) {
            for (sum, (value, sign)) in sketch.iter_mut().zip(values.iter().zip(signs)) {
                *sum += sign * value.clamp(-1.0, 1.0);
            }
        }
    }
    sketches
}

/// A word without a margin lies in the middle.
fn weights_by_rank(margins: &[f32]) -> Vec<f32> {
    let mut order = Vec::from_iter((0..margins.len()).filter(|&at| !margins[at].is_nan()));
    order.sort_by(|&a, &b| margins[a].total_cmp(&margins[b]));
    let mut weights = vec![0.5_f32.powi(RANK_POWER); margins.len()];
    for (rank, &at) in order.iter().enumerate() {
        weights[at] = ((rank + 1) as f32 / order.len() as f32).powi(RANK_POWER);
    }
    weights
}

/// A point, with its weighted distance from the nearest of the first `compared` centres.
struct Bound {
    distance: f32,
    point: usize,
    compared: usize,
}

impl Ord for Bound {
    fn cmp(&self, other: &Self) -> Ordering {
        self.distance.total_cmp(&other.distance).then(other.point.cmp(&self.point))
    }
}

impl PartialOrd for Bound {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Bound {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Bound {}

/// Greedy k-centre: picks `count` of the weighted `points`, each time the one farthest from all `centres` and
/// earlier picks. A distance only falls, so a point is looked at only while it could be the next.
fn farthest<'p>(
    points: &[(&'p [f32], f32)],
    mut centres: Vec<&'p [f32]>,
    count: usize,
) -> Vec<usize> {
    /// So many centres are compared between two looks at the queue.
    const STRIDE: usize = 16;
    let unknown = |point| Bound { distance: f32::INFINITY, point, compared: 0 };
    let mut queue = BinaryHeap::from_iter((0..points.len()).map(unknown));
    let mut picked = Vec::new();
    while let Some(mut bound) = queue.pop().filter(|_| picked.len() < count) {
        let (point, weight) = points[bound.point];
        if bound.compared == centres.len() {
            picked.push(bound.point);
            centres.push(point);
            continue;
        }
        for centre in centres[bound.compared..].iter().take(STRIDE) {
            bound.distance = bound.distance.min(weight * squared_distance(point, centre));
            bound.compared += 1;
        }
        queue.push(bound);
    }
    picked
}

/// The squared Euclidean distance between two hidden states.
#[inline]
pub fn squared_distance(left: &[f32], right: &[f32]) -> f32 {
    // Separate sums, so that the loop runs in vector registers.
    let (left, left_rest) = left.as_chunks::<16>();
    let (right, right_rest) = right.as_chunks::<16>();
    let mut sums = [0.0; 16];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..16 {
            let difference = left[lane] - right[lane];
            sums[lane] += difference * difference;
        }
    }
    let rest = left_rest.iter().zip(right_rest).map(|(a, b)| (a - b).powi(2));
    rest.chain(sums).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pick_is_the_farthest_from_all_before_it() {
        let values =
            Vec::from_iter((0..400_u32).map(|n| (n * n * 7919 % 1009) as f32 + n as f32 / 512.0));
        let points = Vec::from_iter(values.chunks(2));
        let (centres, points) = points.split_at(40);
        let mut known = centres.to_vec();
        let weighted = Vec::from_iter(points.iter().map(|&point| (point, 1.0)));
        for pick in farthest(&weighted, centres.to_vec(), 30) {
            let distance = |point: &[f32]| {
                known.iter().map(|centre| squared_distance(point, centre)).fold(f32::MAX, f32::min)
            };
            assert!(points.iter().all(|point| distance(point) <= distance(points[pick])));
            known.push(points[pick]);
        }
        assert_eq!(known.len(), 70);
    }
}

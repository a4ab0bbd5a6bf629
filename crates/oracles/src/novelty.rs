//! A search for the rare continuations that a white box treats specially.

use std::ops::Range;

use autex_automata::{Label, ModelError, Moore, Symbol};
use autex_learners::{Counterexample, Oracle, Teacher};

use crate::visits::{Visits, squared_distance, white_box};

/// How many symbols the search goes beyond a state.
const DEPTH: usize = 5;
/// The most words that are extended at each depth.
const WIDEST_BEAM: usize = 24;
/// Over a large alphabet the beam is narrower, so that a level has about this many words at most.
const WIDEST_LEVEL: usize = 1 << 13;

/// A beam search from each state of the hypothesis, which follows the words whose hidden states
/// stand out. It finds what no sampling would, such as the one ending `net` among 38³, because a
/// network that waits for `t` is in an unusual state after `ne`.
#[derive(Clone, Copy, Debug)]
pub struct Novelty {
    max_states: usize,
}

impl Novelty {
    /// The search from the `max_states` states that are nearest to the start.
    pub fn new(max_states: usize) -> Self {
        Self { max_states }
    }
}

impl<O: Label> Oracle<Moore<O>> for Novelty {
    fn counterexamples(
        &mut self,
        hypothesis: &Moore<O>,
        teacher: &mut Teacher<'_, O>,
    ) -> Result<Vec<Counterexample<O>>, ModelError> {
        let symbols = hypothesis.symbols();
        let mut accesses: Vec<_> = hypothesis.access_sequences().into_iter().flatten().collect();
        accesses.sort_by_key(Vec::len);
        let mut found = Vec::new();
        for access in accesses.iter().take(self.max_states) {
            let mut visits = Visits::new(hypothesis, white_box(teacher)?);
            for (from, &symbol) in access.iter().enumerate() {
                visits.step([(from, symbol)], white_box(teacher)?)?;
            }
            let mut beam = vec![access.len()];
            for _ in 0..DEPTH {
                let level = visits.expand(&beam, white_box(teacher)?)?;
                let wrong = visits.disagreements(level.clone(), white_box(teacher)?)?;
                found.extend(wrong.into_iter().take(WIDEST_BEAM));
                beam = most_unusual(&visits, level, symbols);
            }
        }
        found.sort_by_key(|counterexample| counterexample.word.len());
        Ok(found)
    }
}

/// Picks from the successors of a beam, each time the one farthest from those already picked.
fn most_unusual<O: Label>(
    visits: &Visits<'_, O>,
    level: Range<usize>,
    symbols: usize,
) -> Vec<usize> {
    let mut vectors: Vec<Vec<f32>> = level.clone().map(|at| visits.vector(at).to_vec()).collect();
    let size = visits.vector(0).len();
    let parents = level.len() / symbols.max(1);
    // What the last symbol does to every word says nothing about one of them.
    let group = if parents > 1 { symbols } else { 1 };
    for first in Symbol::all(group).map(Symbol::index) {
        let mut mean = vec![0.0; size];
        let share = group as f32 / level.len() as f32;
        for vector in vectors.iter().skip(first).step_by(group) {
            mean.iter_mut().zip(vector).for_each(|(mean, value)| *mean += value * share);
        }
        for vector in vectors.iter_mut().skip(first).step_by(group) {
            vector.iter_mut().zip(&mean).for_each(|(value, mean)| *value -= mean);
        }
    }
    let mut distances = vec![f32::INFINITY; vectors.len()];
    let mut picked = Vec::new();
    let mut last = &vec![0.0; size];
    for _ in
        0..(WIDEST_LEVEL / symbols.max(1)).clamp(1, WIDEST_BEAM).min(2 * symbols).min(level.len())
    {
        for (distance, vector) in distances.iter_mut().zip(&vectors) {
            *distance = distance.min(squared_distance(vector, last));
        }
        let farthest = (0..vectors.len()).max_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        picked.extend(farthest.map(|at| level.start + at));
        last = farthest.map_or(last, |at| &vectors[at]);
    }
    picked
}

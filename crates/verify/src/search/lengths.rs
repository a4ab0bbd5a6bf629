//! The length up to which every word is right, for when there is no proof of all lengths.

use autex_automata::{Deadline, State, Symbol, Word};
use rustc_hash::FxHashMap;

use super::samples::{Batch, Halt, Origin, Samples};
use super::unroll::{Choice, Unroller};
use crate::bounds::Interval;

/// The most numbers in the states of all words of one length: 128 MB.
const MOST_NUMBERS: usize = 1 << 25;

const BATCH: usize = 4096;

/// The most histories that get a box of their own, and the most steps for all lengths.
const MOST_HISTORIES: usize = 16;
const MOST_STEPS: u64 = 100_000;

/// Runs all words on the kernels, by length, and keeps `verified` at the last that was complete.
pub(super) fn enumerate(
    samples: &mut Samples<'_>,
    mut steps: usize,
    deadline: &Deadline,
    verified: &mut usize,
) -> Result<(), Halt> {
    let (claim, size) = (samples.claim, samples.size);
    let mut level = samples.batch([0]);
    // For each length, each word's parent among the shorter ones, and its last symbol.
    let mut trie: Vec<Vec<(u32, Symbol)>> = Vec::new();
    loop {
        let edges = |(parent, &state)| claim.transitions(state).map(move |it| (parent, it.0));
        let most = steps.min(MOST_NUMBERS / size.max(8));
        let edges = Vec::from_iter((0..).zip(&level.states).flat_map(edges).take(most + 1));
        if edges.is_empty() || edges.len() > most {
            return Ok(());
        }
        steps = steps.saturating_sub(edges.len().max(BATCH / 64));
        let mut next = Batch::default();
        for edges in edges.chunks(BATCH) {
            deadline.check()?;
            let mut batch = Batch::default();
            for &(parent, _) in edges {
                batch.hidden.extend_from_slice(&level.hidden[parent as usize * size..][..size]);
                batch.states.push(level.states[parent as usize]);
            }
            let symbols = Vec::from_iter(edges.iter().map(|edge| edge.1));
            if !samples.step(&mut batch, &symbols, |run| spell(&trie, edges[run]))? {
                return Ok(());
            }
            next.hidden.append(&mut batch.hidden);
            next.states.append(&mut batch.states);
        }
        trie.push(edges);
        (level, *verified) = (next, trie.len().max(*verified));
    }
}

fn spell(trie: &[Vec<(u32, Symbol)>], mut edge: (u32, Symbol)) -> Origin {
    let mut piece = vec![edge.1];
    for edges in trie.iter().rev() {
        edge = edges[edge.0 as usize];
        piece.push(edge.1);
    }
    piece.reverse();
    Origin { parent: 0, length: piece.len(), piece }
}

/// Steps a box for each state and recent history, length by length, until a class is unsure.
pub(super) fn bound(unroller: &mut Unroller<'_>, start: &[Interval]) -> usize {
    let memory = MOST_HISTORIES.ilog(unroller.claim.machine().symbols().max(2)) as usize;
    let mut level = FxHashMap::from_iter([((State::START, Word::new()), start.to_vec())]);
    let (mut verified, until) = (0, unroller.steps + MOST_STEPS);
    while unroller.steps < until && !level.is_empty() {
        let mut next: FxHashMap<_, Vec<Interval>> = FxHashMap::default();
        for ((from, history), bounds) in &level {
            let tree = unroller.tree(*from, bounds, &mut |word, state, hull| {
                let mut history = [history, word].concat();
                history.drain(..history.len().saturating_sub(memory));
                let joined = next.entry((state, history)).or_insert_with(|| hull.to_vec());
                joined.iter_mut().zip(hull).for_each(|(side, &new)| *side = side.join(new));
                Choice::Land(0)
            });
            if !matches!(tree, Ok(Ok(_))) {
                return verified;
            }
        }
        (level, verified) = (next, verified + 1);
    }
    verified
}

//! A trie of states, so that words which share a prefix compute it once.

use std::cmp::Reverse;

use autex_automata::{ModelError, Symbol, Words};
use rustc_hash::FxHashMap;

use crate::sweep::{sweep, words_per_sweep};
use crate::{Stepper, joined_rows};

/// What an edge takes in the hash table, at its emptiest.
const BYTES_PER_EDGE: usize = 32;
/// A batch keeps about this many states that only one of its words needs. Learners come back to
/// the words of their small batches, while the tails of a test's many words are never seen again.
const UNSHARED_PER_BATCH: usize = 2048;

/// The states that a [`Stepper`] reached on earlier words, as a trie whose node 0 is the empty word.
/// A full trie is emptied: the prefixes in use soon return.
pub struct PrefixCache {
    bytes: usize,
    edges: FxHashMap<(u32, Symbol), u32>,
    /// Each node's state.
    states: Vec<f32>,
}

/// A word on its way down the trie.
struct Cursor<'w> {
    index: usize,
    node: u32,
    rest: &'w [Symbol],
}

impl PrefixCache {
    pub(crate) const DEFAULT_BYTES: usize = 64 << 20;

    /// An empty cache that may take so many bytes.
    pub fn new(bytes: usize) -> Self {
        Self { bytes, edges: FxHashMap::default(), states: Vec::new() }
    }

    /// The outputs for `words`. Every call must bring the same stepper.
    pub fn run(
        &mut self,
        stepper: &mut dyn Stepper,
        words: &Words,
    ) -> Result<Vec<f32>, ModelError> {
        let size = stepper.start().len();
        let capacity = (self.bytes / (size_of_val(stepper.start()) + BYTES_PER_EDGE)).min(1 << 31);
        let (mut outputs, per_sweep) = (Vec::new(), words_per_sweep(stepper));
        for first in (0..words.len()).step_by(per_sweep) {
            let batch = first..words.len().min(first + per_sweep);
            if self.edges.is_empty() || self.edges.len() + batch.len() >= capacity {
                self.edges.clear();
                stepper.start().clone_into(&mut self.states);
            }
            let mut cursors: Vec<_> = batch.map(|index| self.descend(index, words)).collect();
            // An error leaves nodes whose states were never computed.
            self.grow(stepper, &mut cursors, capacity).inspect_err(|_| self.edges.clear())?;

            cursors.sort_by_key(|cursor| Reverse(cursor.rest.len()));
            let mut states = Vec::with_capacity(cursors.len() * size);
            for cursor in &cursors {
                states.extend_from_slice(&self.states[cursor.node as usize * size..][..size]);
            }
            let tails: Vec<_> = cursors.iter().map(|cursor| cursor.rest).collect();
            sweep(stepper, &mut states, &tails)?;

            // The states go back into order, and not their rows, which may be as wide as a vocabulary.
            let mut in_order = vec![0.0; states.len()];
            for (cursor, state) in cursors.iter().zip(states.chunks_exact(size.max(1))) {
                in_order[(cursor.index - first) * size..][..size].copy_from_slice(state);
            }
            outputs = joined_rows(outputs, stepper.outputs(&in_order)?);
        }
        Ok(outputs)
    }

    /// Follows a word as far as it is known.
    fn descend<'w>(&self, index: usize, words: &'w Words) -> Cursor<'w> {
        let (mut node, mut rest) = (0, &words[index]);
        while let [symbol, tail @ ..] = rest
            && let Some(&child) = self.edges.get(&(node, *symbol))
        {
            (node, rest) = (child, tail);
        }
        Cursor { index, node, rest }
    }

    /// Extends the trie along the words, a node for each in one step, while that is worth the room.
    fn grow(
        &mut self,
        stepper: &mut dyn Stepper,
        cursors: &mut [Cursor<'_>],
        capacity: usize,
    ) -> Result<(), ModelError> {
        let size = stepper.start().len();
        let mut active: Vec<_> = cursors.iter_mut().filter(|at| !at.rest.is_empty()).collect();
        let mut unshared_levels = (UNSHARED_PER_BATCH / active.len().max(1)).max(2);
        let (mut symbols, mut shared) = (Vec::new(), Vec::new());
        while !active.is_empty() && self.edges.len() + active.len() < capacity {
            // A level's nodes are numbered in a row, so their states are one batch, in place.
            let first = self.edges.len() + 1;
            symbols.clear();
            shared.clear();
            for cursor in &mut active {
                let (parent, symbol) = (cursor.node as usize, cursor.rest[0]);
                let fresh = (first + symbols.len()) as u32;
                cursor.node = *self.edges.entry((cursor.node, symbol)).or_insert(fresh);
                cursor.rest = &cursor.rest[1..];
                if cursor.node == fresh {
                    self.states.extend_from_within(parent * size..(parent + 1) * size);
                    symbols.push(symbol);
                    shared.push(false);
                } else {
                    shared[cursor.node as usize - first] = true;
                }
            }
            stepper.step(&mut self.states[first * size..], &symbols)?;
            unshared_levels = unshared_levels.saturating_sub(1);
            active.retain(|cursor| {
                let wanted = unshared_levels > 0 || shared[cursor.node as usize - first];
                wanted && !cursor.rest.is_empty()
            });
        }
        Ok(())
    }
}

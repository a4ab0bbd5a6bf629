//! State merging in the red-blue framework of Lang, Pearlmutter and Price (1998), which learns from
//! words alone, with no one to ask.
//!
//! The words form a [`PrefixTree`]. Its red nodes are the states of the result, and their other
//! children are blue. A blue node that fits no red state becomes one; otherwise the merge with the
//! most [`Evidence`] is made. [`Labels`] is the evidence of labelled words.
//!
//! ```
//! use autex_learners::automata::Moore;
//! use autex_learners::merging::{Labels, StateMerging};
//! use autex_words::{Sample, Sampler};
//!
//! let target = Moore::random_with_classes(10, 2, 2, 0)?;
//! let mut sample = Sample::default();
//! for word in Sampler::new(2, 0).random(2000, 0..=12).iter() {
//!     sample.push_word(word, target.run(word));
//! }
//! let mut tree = Labels::tree_of_words(2, sample.traces());
//! StateMerging::default().run(&mut tree, &mut Labels::new(&sample.class_counts(), 0.0))?;
//! assert_eq!(tree.to_moore().difference(&target)?, None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod labels;
mod tree;

use std::cmp::Reverse;

use autex_automata::{Deadline, ModelError, State};

pub use self::labels::{Labels, Votes};
pub use self::tree::{Node, PrefixTree, Tally};

/// What speaks for a merge.
pub trait Evidence<T> {
    /// How much speaks for folding `blue` into `red`, or `None` if the two are different states. A
    /// pair that gets `None` is not asked about again. `tree` must be left as it is, as
    /// [`PrefixTree::trial`] leaves it.
    fn score(&mut self, tree: &mut PrefixTree<T>, red: State, blue: Node) -> Option<f64>;

    /// A merge with this score is made at once, whatever lighter nodes may have.
    fn decisive(&self) -> f64 {
        f64::INFINITY
    }
}

/// The red-blue loop. See the [module's example](self).
#[derive(Clone, Debug)]
pub struct StateMerging {
    /// So many blue nodes, those with the most words, compete for each step; 256 by default.
    pub window: usize,
    /// The loop ends where it would need more red states. By default there is no limit.
    pub max_states: usize,
    /// When to give up.
    pub deadline: Deadline,
}

impl Default for StateMerging {
    fn default() -> Self {
        Self { window: 256, max_states: usize::MAX, deadline: Deadline::default() }
    }
}

/// A blue node, and the red states that it may still be.
struct Blue {
    node: Node,
    candidates: Vec<State>,
    /// How many red states there were when it was last scored.
    known_states: usize,
}

impl StateMerging {
    /// Merges until no node is blue, and says whether it got so far within the limit on states.
    ///
    /// # Errors
    /// If the deadline passes. The red states so far stay in `tree`.
    pub fn run<T: Tally>(
        &self,
        tree: &mut PrefixTree<T>,
        evidence: &mut impl Evidence<T>,
    ) -> Result<bool, ModelError> {
        let blue = |node| Blue { node, candidates: Vec::new(), known_states: 0 };
        let children = State::all(tree.states()).flat_map(|state| tree.edges(tree.red(state)));
        let mut blues: Vec<Blue> = children
            .filter(|&(symbol, node, _)| symbol != tree.end() && tree.state(node).is_none())
            .map(|(_, node, _)| blue(node))
            .collect();

        while !blues.is_empty() {
            // The list is nearly in order already, so this takes about linear time.
            blues.sort_by_key(|blue| Reverse(tree.tally(blue.node).words()));
            let mut best: Option<(f64, usize, State)> = None;
            let mut isolated = None;
            for (at, blue) in blues.iter_mut().enumerate().take(self.window.max(1)) {
                self.deadline.check()?;
                blue.candidates.extend((blue.known_states..tree.states()).map(State::new));
                blue.known_states = tree.states();
                blue.candidates.retain(|&red| {
                    let Some(score) = evidence.score(tree, red, blue.node) else { return false };
                    if best.is_none_or(|(most, ..)| score > most) {
                        best = Some((score, at, red));
                    }
                    true
                });
                if blue.candidates.is_empty() {
                    isolated = Some(at);
                    break;
                }
                if best.is_some_and(|(most, ..)| most >= evidence.decisive()) {
                    break;
                }
            }
            let turned_blue = match (isolated, best) {
                (None, Some((_, at, red))) => tree.merge(red, blues.remove(at).node),
                (Some(at), _) if tree.states() < self.max_states => {
                    tree.promote(blues.remove(at).node)
                }
                _ => return Ok(false),
            };
            blues.extend(turned_blue.into_iter().map(blue));
        }
        Ok(true)
    }
}

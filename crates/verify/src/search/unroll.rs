//! Grows the tree of one region.

use autex_automata::{Deadline, ModelError, State, Symbol, Word};

use crate::bounds::{Interval, NetworkBounds, Zonotope};
use crate::{Claim, Region};

/// What to do at a node of a tree.
pub(super) enum Choice {
    /// End here, in this region.
    Land(usize),
    Deeper,
    GiveUp,
}

/// A tree, or else the word at which it failed.
pub(super) type Tree = Result<Vec<Option<u32>>, Word>;

#[derive(Clone)]
pub(super) struct Unroller<'a> {
    pub(super) bounds: &'a NetworkBounds,
    pub(super) claim: &'a Claim,
    pub(super) limits: Vec<Interval>,
    pub(super) deadline: Deadline,
    /// How many sets were stepped. Unlike time, this is the same in every run.
    pub(super) steps: u64,
}

impl<'a> Unroller<'a> {
    pub(super) fn new(bounds: &'a NetworkBounds, claim: &'a Claim, deadline: Deadline) -> Self {
        Self { bounds, claim, limits: bounds.limits(), deadline, steps: 0 }
    }

    /// Follows all words from a box, depth first. `choose` sees each word whose class is right,
    /// with its state and a box around its image.
    pub(super) fn tree(
        &mut self,
        state: State,
        bounds: &[Interval],
        choose: &mut impl FnMut(&[Symbol], State, &[Interval]) -> Choice,
    ) -> Result<Tree, ModelError> {
        let claim = self.claim;
        let Some(root) = self.bounds.states_in(bounds) else { return Ok(Err(Word::new())) };
        let mut stack = vec![(root, claim.transitions(state))];
        let (mut tree, mut word, mut hull) = (Vec::new(), Word::new(), Vec::new());
        while let Some(depth) = stack.len().checked_sub(1) {
            let (hidden, transitions) = &mut stack[depth];
            let Some((symbol, state)) = transitions.next() else {
                stack.pop();
                continue;
            };
            self.deadline.check()?;
            self.steps += 1;
            word.truncate(depth);
            word.push(symbol);
            let class = claim.machine().output(state);
            let is_right = |image: &Zonotope| class.is_none_or(|it| self.bounds.gives(image, it));
            let Some(image) = self.bounds.step(hidden, symbol).filter(is_right) else {
                return Ok(Err(word));
            };
            hull.clear();
            hull.extend(image.hull());
            match choose(&word, state, &hull) {
                Choice::Land(region) => tree.push(Some(region as u32)),
                Choice::Deeper if word.len() < Region::MAX_DEPTH => {
                    tree.push(None);
                    stack.push((image, claim.transitions(state)));
                }
                _ => return Ok(Err(word)),
            }
        }
        Ok(Ok(tree))
    }
}

pub(super) fn encloses(outer: &[Interval], inner: &[Interval]) -> bool {
    outer.iter().zip(inner).all(|(outer, &inner)| outer.contains(inner))
}

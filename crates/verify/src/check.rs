//! The checker. With [`bounds`](crate::bounds), it is all that a proof rests on.
//!
//! The argument is by induction. The empty word ends in region 0. If a word ends in a region, each
//! of its continuations follows that region's tree, where every node has the right class, until it
//! ends in a region again, at least one symbol later.

use autex_automata::{Deadline, State};
use rayon::prelude::*;

use crate::bounds::{Interval, LARGEST, NetworkBounds, Zonotope};
use crate::{Claim, Flaw, Region, VerifyError};

/// Succeeds only if the network of `bounds` gives every non-empty word the class that `claim`
/// requires. The claim must be over the network's symbols. It runs on the caller's pool of threads.
pub(crate) fn check_regions(
    bounds: &NetworkBounds,
    claim: &Claim,
    regions: &[Region],
    deadline: &Deadline,
) -> Result<(), VerifyError> {
    let is_sound = |region: &Region| {
        let is_interval = |it: Interval| it.lower <= it.upper && it.magnitude() <= LARGEST;
        (region.state as usize) < claim.machine().states()
            && [region.lower.len(), region.upper.len()] == [bounds.size(); 2]
            && region.bounds().all(is_interval)
    };
    if let Some(number) = regions.iter().position(|region| !is_sound(region)) {
        return Err(Flaw::Malformed(number).into());
    }
    let start = regions.first().zip(bounds.start());
    if !start.is_some_and(|(region, start)| holds(region, State::START, &start)) {
        return Err(Flaw::Start.into());
    }

    let check = |(number, region): (usize, &Region)| {
        let tree = region.tree.iter();
        let mut walk = Walk { bounds, claim, regions, deadline, number, tree };
        let root = bounds.states_in(&Vec::from_iter(region.bounds()));
        walk.descend(State(region.state), &root.ok_or(Flaw::Malformed(number))?, 1)?;
        if walk.tree.next().is_some() {
            return Err(Flaw::Malformed(number).into());
        }
        Ok(())
    };
    regions.par_iter().enumerate().map(check).find_first(Result::is_err).unwrap_or(Ok(()))
}

fn holds(region: &Region, state: State, hidden: &Zonotope) -> bool {
    region.state == state.0
        && region.bounds().zip(hidden.hull()).all(|(outer, inner)| outer.contains(inner))
}

/// A walk through the tree of region `number`.
struct Walk<'a> {
    bounds: &'a NetworkBounds,
    claim: &'a Claim,
    regions: &'a [Region],
    deadline: &'a Deadline,
    number: usize,
    tree: std::slice::Iter<'a, Option<u32>>,
}

impl Walk<'_> {
    fn descend(&mut self, from: State, hidden: &Zonotope, depth: usize) -> Result<(), VerifyError> {
        let Self { claim, regions, number, .. } = *self;
        for (symbol, state) in claim.transitions(from) {
            self.deadline.check()?;
            let image = self.bounds.step(hidden, symbol).ok_or(Flaw::NotClosed(number))?;
            let class = claim.machine().output(state);
            if class.is_some_and(|class| !self.bounds.gives(&image, class)) {
                return Err(Flaw::WrongClass(number).into());
            }
            match self.tree.next() {
                Some(&Some(target)) => match regions.get(target as usize) {
                    Some(target) if holds(target, state, &image) => {}
                    _ => return Err(Flaw::NotClosed(number).into()),
                },
                Some(None) if depth < Region::MAX_DEPTH => {
                    self.descend(state, &image, depth + 1)?
                }
                _ => return Err(Flaw::Malformed(number).into()),
            }
        }
        Ok(())
    }
}

//! Grows the boxes of given regions until their trees close again, under wider bounds than those with
//! which they were found.

use std::collections::VecDeque;

use autex_automata::{Deadline, ModelError, State};

use super::history::{MOST_VISITS, widened};
use super::unroll::{Choice, Unroller, encloses};
use crate::bounds::{Interval, NetworkBounds};
use crate::{Claim, Region};

/// The same trees with larger boxes, or `None` if a class becomes unsure or a box keeps growing.
/// Each region must belong to a state of `claim`.
pub(crate) fn grown(
    bounds: &NetworkBounds,
    claim: &Claim,
    regions: &[Region],
    deadline: &Deadline,
) -> Result<Option<Vec<Region>>, ModelError> {
    let mut unroller = Unroller::new(bounds, claim, deadline.clone());
    let mut boxes = Boxes {
        sides: regions.iter().map(|region| region.bounds().collect()).collect(),
        limits: unroller.limits.clone(),
        visits: vec![0; regions.len()],
        is_queued: vec![true; regions.len()],
        queue: (0..regions.len()).collect(),
    };
    let Some(start) = bounds.start() else { return Ok(None) };
    boxes.land(0, &Vec::from_iter(start.hull()));

    while let Some(number) = boxes.queue.pop_front() {
        boxes.is_queued[number] = false;
        boxes.visits[number] += 1;
        let sides = boxes.sides[number].clone();
        let mut nodes = regions[number].tree.iter();
        let tree =
            unroller.tree(State(regions[number].state), &sides, &mut |_, _, hull| match nodes
                .next()
            {
                Some(&Some(target)) => boxes.land(target as usize, hull),
                Some(None) => Choice::Deeper,
                None => Choice::GiveUp,
            })?;
        if tree.is_err() || boxes.visits[number] >= MOST_VISITS {
            return Ok(None);
        }
    }
    let with_sides = |(region, sides): (&Region, Vec<Interval>)| {
        Region::new(State(region.state), &sides, region.tree.clone())
    };
    Ok(Some(regions.iter().zip(boxes.sides).map(with_sides).collect()))
}

struct Boxes {
    sides: Vec<Vec<Interval>>,
    limits: Vec<Interval>,
    visits: Vec<u32>,
    is_queued: Vec<bool>,
    queue: VecDeque<usize>,
}

impl Boxes {
    /// Makes box `target` hold `hull`. If it grows, its own tree must be followed again.
    fn land(&mut self, target: usize, hull: &[Interval]) -> Choice {
        let Some(sides) = self.sides.get_mut(target) else { return Choice::GiveUp };
        if !encloses(sides, hull) {
            for ((side, &needed), &limit) in sides.iter_mut().zip(hull).zip(&self.limits) {
                *side = widened(*side, needed, limit, self.visits[target]);
            }
            if !std::mem::replace(&mut self.is_queued[target], true) {
                self.queue.push_back(target);
            }
        }
        Choice::Land(target)
    }
}

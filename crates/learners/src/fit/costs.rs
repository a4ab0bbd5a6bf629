//! What it would cost to send each transition to each state.

use std::ops::Range;

use autex_automata::Class;

use super::corpus::Corpus;
use super::steps::Fit;

/// The most states. It is a power of two, so a mask stands in for a bounds check.
pub(super) const MOST_STATES: usize = 2048;

/// For each transition and state, the loss on the rest of the transition's words had they gone on
/// from that state. Later visits to the transition keep its present target, so this is an estimate.
///
/// It takes one backward pass, which knows the loss ahead from every state at once.
pub(crate) struct Costs<'a> {
    corpus: &'a Corpus,
    fit: &'a Fit,
    /// By transition and then state. The sums wrap around, and their differences are right all the same.
    sums: Vec<i32>,
    /// By place and then state, the loss beyond the place. Words that lie end to end share one row.
    ahead: Vec<i32>,
    /// By letter and then state.
    targets: Vec<u16>,
    /// Indexed by class, context and state: -1 if that state's output is not that class, and else 0.
    /// So `wrong & weight` is the loss, without a branch.
    wrong: Vec<i32>,
}

impl<'a> Costs<'a> {
    /// The costs on no place.
    pub(crate) fn new(corpus: &'a Corpus, fit: &'a Fit) -> Self {
        let table = &fit.table;
        let states = table.states();
        let mut targets = Vec::with_capacity(table.targets.len());
        for letter in 0..table.letters {
            targets.extend(table.targets[letter..].iter().step_by(table.letters));
        }
        let mut wrong = Vec::with_capacity(corpus.classes * table.outputs.len());
        for class in 0..corpus.classes as Class {
            for context in 0..table.contexts {
                let outputs = table.outputs[context..].iter().step_by(table.contexts);
                wrong.extend(outputs.map(|&output| -i32::from(output != class)));
            }
        }
        let rows = if corpus.is_branching { corpus.places.len() } else { 1 };
        let sums = vec![0; table.targets.len() * states];
        Self { corpus, fit, sums, ahead: vec![0; rows * states], targets, wrong }
    }

    /// Takes in `places`, which end where those of the last call began.
    pub(crate) fn add(&mut self, places: Range<usize>) {
        let table = &self.fit.table;
        let states = table.states();
        self.corpus.add_work(places.len() * states);
        let stride = if self.corpus.is_branching { states } else { 0 };
        let mut here = [0_i32; MOST_STATES];
        for at in places.rev() {
            let place = &self.corpus.places[at];
            let sums = &mut self.sums[self.fit.transition(place) * states..][..states];
            let ahead = &mut self.ahead[at * stride..][..states];
            let label = place.class as usize * table.contexts + usize::from(place.context);
            let losses = ahead.iter_mut().zip(&self.wrong[label * states..][..states]);
            for ((here, sum), (ahead, wrong)) in here.iter_mut().zip(sums).zip(losses) {
                *here = std::mem::take(ahead).wrapping_add(wrong & place.weight as i32);
                *sum = sum.wrapping_add(*here);
            }
            if place.parent > 0 {
                let ahead = &mut self.ahead[place.parent as usize * stride..][..states];
                let targets = &self.targets[place.letter as usize * states..][..states];
                for (ahead, &target) in ahead.iter_mut().zip(targets) {
                    *ahead = ahead.wrapping_add(here[usize::from(target) % MOST_STATES]);
                }
            }
        }
    }

    /// With the costs on `other` words too.
    pub(super) fn joined(mut self, other: &Self) -> Self {
        for (sum, other) in self.sums.iter_mut().zip(&other.sums) {
            *sum = sum.wrapping_add(*other);
        }
        self
    }

    /// Each state, with how much more it would cost as the target of `transition` than the present one.
    pub(crate) fn of_targets(&self, transition: usize) -> impl Iterator<Item = (i32, u16)> {
        let states = self.fit.table.states();
        let row = &self.sums[transition * states..][..states];
        let present = row[usize::from(self.fit.table.targets[transition])];
        row.iter().map(move |sum| sum.wrapping_sub(present)).zip(0..)
    }
}

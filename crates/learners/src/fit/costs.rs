//! What it would cost to send each transition to each state.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use autex_automata::{Class, Deadline};

use super::corpus::Corpus;
use super::steps::Fit;
use crate::threads::side_by_side;

/// The most states. It is a power of two, so a mask stands in for a bounds check.
pub(super) const MOST_STATES: usize = 2048;

/// How many places are taken in between two looks at the deadline.
const PIECE: usize = 4096;
/// Up to so many sums fit a core's own cache, and each thread has its own. More are shared.
const MOST_PRIVATE_SUMS: usize = 1 << 18;

/// For each transition and state, the loss on the rest of the transition's words had they gone on
/// from that state. Later visits to the transition keep its present target, so this is an estimate.
///
/// It takes one backward pass, which knows the loss ahead from every state at once.
pub(crate) struct Costs<'a> {
    fit: &'a Fit,
    /// By transition and then state. The sums wrap around, and their differences are right all the same.
    sums: Vec<i32>,
}

impl<'a> Costs<'a> {
    /// The costs on some `parts` of `corpus`, each of which gets a thread. They are incomplete once
    /// the `deadline` has passed.
    pub(crate) fn new(
        corpus: &Corpus,
        fit: &'a Fit,
        parts: &[Range<usize>],
        deadline: &Deadline,
    ) -> Self {
        let pass = BackwardPass::new(corpus, fit);
        let states = fit.table.states();
        let size = fit.table.targets.len() * states;
        if parts.len() > 1 && size > MOST_PRIVATE_SUMS {
            let mut sums = vec![0; size];
            let rows = Vec::from_iter(sums.chunks_mut(states).map(Mutex::new));
            side_by_side(parts, |part| {
                pass.run(part.clone(), deadline, |transition, losses| {
                    let mut row = rows[transition].lock().unwrap_or_else(PoisonError::into_inner);
                    add(&mut row, losses);
                })
            });
            return Self { fit, sums };
        }

        let mut tables = side_by_side(parts, |part| {
            let mut sums = vec![0; size];
            let take_in =
                |transition, losses: &[i32]| add(&mut sums[transition * states..], losses);
            pass.run(part.clone(), deadline, take_in);
            sums
        });
        let mut sums = tables.pop().unwrap_or_else(|| vec![0; size]);
        for other in tables {
            add(&mut sums, &other);
        }
        Self { fit, sums }
    }

    /// Each state, with how much more it would cost as the target of `transition` than the present one.
    pub(crate) fn of_targets(&self, transition: usize) -> impl Iterator<Item = (i32, u16)> {
        let states = self.fit.table.states();
        let row = &self.sums[transition * states..][..states];
        let present = row[usize::from(self.fit.table.targets[transition])];
        row.iter().map(move |sum| sum.wrapping_sub(present)).zip(0..)
    }
}

#[inline]
fn add(sums: &mut [i32], more: &[i32]) {
    for (sum, more) in sums.iter_mut().zip(more) {
        *sum = sum.wrapping_add(*more);
    }
}

/// A machine's tables, laid out so that all its states take a step at once.
struct BackwardPass<'a> {
    corpus: &'a Corpus,
    fit: &'a Fit,
    /// By letter and then state.
    targets: Vec<u16>,
    /// Indexed by class, context and state: -1 if that state's output is not that class, and else 0.
    /// So `wrong & weight` is the loss, without a branch.
    wrong: Vec<i32>,
}

impl<'a> BackwardPass<'a> {
    fn new(corpus: &'a Corpus, fit: &'a Fit) -> Self {
        let table = &fit.table;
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
        Self { corpus, fit, targets, wrong }
    }

    /// Goes through `places` from the last, and shows `take_in` each one's transition with the loss
    /// from there on, for each state that it might lead to.
    fn run(
        &self,
        places: Range<usize>,
        deadline: &Deadline,
        mut take_in: impl FnMut(usize, &[i32]),
    ) {
        let Self { corpus, fit, .. } = self;
        let states = fit.table.states();
        corpus.add_work(places.len() * states);

        // By place and then state, the loss beyond the place. Words that lie end to end share one row.
        let stride = if corpus.is_branching { states } else { 0 };
        let mut ahead = vec![0_i32; (corpus.places.len() - 1) * stride + states];
        let mut here = [0_i32; MOST_STATES];
        for at in places.rev() {
            if at % PIECE == 0 && deadline.check().is_err() {
                return;
            }
            let place = &corpus.places[at];
            let label = place.class as usize * fit.table.contexts + usize::from(place.context);
            let losses = ahead[at * stride..][..states].iter().zip(&self.wrong[label * states..]);
            for (here, (ahead, wrong)) in here.iter_mut().zip(losses) {
                *here = ahead.wrapping_add(wrong & place.weight as i32);
            }
            take_in(fit.transition(place), &here[..states]);

            let before = &mut ahead[place.parent as usize * stride..][..states];
            let targets = &self.targets[place.letter as usize * states..][..states];
            let from = |target: &u16| here[usize::from(*target) % MOST_STATES];
            match (place.parent, corpus.is_branching) {
                (0, _) => before.fill(0),
                (_, true) => {
                    for (loss, target) in before.iter_mut().zip(targets) {
                        *loss = loss.wrapping_add(from(target));
                    }
                }
                (_, false) => {
                    for (loss, target) in before.iter_mut().zip(targets) {
                        *loss = from(target);
                    }
                }
            }
        }
    }
}

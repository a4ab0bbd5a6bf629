//! What it would cost to send each transition to each state.

use std::ops::Range;

use autex_automata::{Deadline, ModelError, Moore, State, Symbol};

use super::corpus::{Corpus, Trace};

/// The most states. It is a power of two, so a mask stands in for a bounds check.
pub(super) const MOST_STATES: usize = 2048;

/// For each transition and state, the loss on the rest of the transition's words had they gone on
/// from that state. Later visits to the transition keep its present target, so this is an estimate.
pub(super) struct Costs {
    states: usize,
    /// The sums wrap around, and their differences are right all the same.
    sums: Vec<i32>,
}

impl Costs {
    /// One backward pass over `places`, which knows the loss ahead from every state at once.
    pub(super) fn new(
        machine: &Moore,
        corpus: &Corpus,
        trace: &Trace,
        places: Range<usize>,
        deadline: &Deadline,
    ) -> Result<Self, ModelError> {
        let states = machine.states();
        let all = State::all(machine.states());
        let targets = |symbol| all.clone().map(|s| machine.next(s, symbol).0 as u16).collect();
        let targets: Vec<Vec<u16>> = Symbol::all(machine.symbols()).map(targets).collect();
        let masks = |class| all.clone().map(|s| -i32::from(machine.output(s) != class)).collect();
        let wrong: Vec<Vec<i32>> = (0..corpus.classes as u32).map(masks).collect();

        let mut sums = vec![0_i32; states * machine.symbols() * states];
        let mut ahead = vec![0_i32; states];
        let mut here = Box::new([0_i32; MOST_STATES]);
        for at in places.rev() {
            if at % 4096 == 0 {
                deadline.check()?;
            }
            let place = corpus.places[at];
            let row = &mut sums[trace.transitions[at] as usize * states..][..states];
            let losses = ahead.iter().zip(&wrong[place.class as usize]);
            for ((here, sum), (ahead, wrong)) in here.iter_mut().zip(row).zip(losses) {
                *here = ahead.wrapping_add(wrong & i32::from(place.weight));
                *sum = sum.wrapping_add(*here);
            }
            if place.is_first {
                ahead.fill(0);
            } else {
                for (ahead, &target) in ahead.iter_mut().zip(&targets[place.symbol.index()]) {
                    *ahead = here[usize::from(target) % MOST_STATES];
                }
            }
        }
        Ok(Self { states, sums })
    }

    /// For each state, how much more it would cost as the target of `transition` than `present` does.
    pub(super) fn beyond(&self, transition: usize, present: State) -> impl Iterator<Item = i32> {
        let row = &self.sums[transition * self.states..][..self.states];
        let base = row[present.index()];
        row.iter().map(move |sum| sum.wrapping_sub(base))
    }
}

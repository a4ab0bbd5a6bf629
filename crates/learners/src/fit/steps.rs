//! The steps of every local search: states vote, and transitions move where that saves errors.

use std::ops::Range;

use autex_automata::{Class, Moore, State};

use super::corpus::{Corpus, Place};
use super::table::Table;
use crate::threads::side_by_side;

/// How much an error counts against the transition before it, beside its own.
const DECAY: f32 = 0.7;

/// A table with its run through a corpus.
#[derive(Clone)]
pub(crate) struct Fit {
    pub(crate) table: Table,
    /// The state after each place.
    pub(crate) states: Vec<u16>,
    /// The weight of the places at which it is wrong.
    pub(crate) errors: u64,
}

/// A transition, and the target that it might have instead.
pub(crate) type Move = (usize, u16);

impl Fit {
    /// The transition that leads to `place`.
    #[inline]
    pub(crate) fn transition(&self, place: &Place) -> usize {
        usize::from(self.states[place.parent as usize]) * self.table.letters + place.letter as usize
    }
}

impl Corpus {
    /// Gives each state of `machine` the class with the most weight among its visitors. It must not
    /// have more than 2¹⁶ states.
    pub fn vote(&self, machine: &mut Moore) {
        let voted = self.voted(Table::new(machine));
        for (state, class) in State::all(machine.states()).zip(voted.table.outputs) {
            machine.set_output(state, class);
        }
    }

    /// Runs `table` through the corpus and sums its errors. Unlike [`voted`](Self::voted), it
    /// changes no output.
    pub(crate) fn judged(&self, table: Table) -> Fit {
        let mut errors = 0;
        let mut states = vec![0; self.places.len()];
        self.run(&table, 0, &mut states, |state, place| {
            errors += u64::from(place.loss(&table, state))
        });
        Fit { table, states, errors }
    }

    /// `table` with each output changed to the class that has the most weight there.
    pub(crate) fn voted(&self, mut table: Table) -> Fit {
        let (states, votes) = self.votes(&table);
        let mut errors = 0;
        for (output, votes) in table.outputs.iter_mut().zip(votes.chunks_exact(self.classes)) {
            let winner = winner(votes, *output);
            *output = winner.unwrap_or(*output);
            errors += votes.iter().sum::<u64>() - winner.map_or(0, |class| votes[class as usize]);
        }
        Fit { table, states, errors }
    }

    /// The state after each place; and by output and then class, the weight of the places.
    pub(crate) fn votes(&self, table: &Table) -> (Vec<u16>, Vec<u64>) {
        let size = self.places.len();
        let mut states = vec![0; size];
        let mut rest = states.as_mut_slice();
        let with_states =
            |part: Range<usize>| Some((part.start, rest.split_off_mut(..part.len())?));
        let parts = self.cut(0..size, self.threads_for(size)).into_iter().filter_map(with_states);
        let parts = side_by_side(parts, |(start, states)| {
            let mut votes = vec![0; table.outputs.len() * self.classes];
            self.run(table, start, states, |state, place| {
                let output = usize::from(state) * table.contexts + usize::from(place.context);
                votes[output * self.classes + place.class as usize] += u64::from(place.weight);
            });
            votes
        });
        let add =
            |all: Vec<u64>, part: Vec<u64>| all.iter().zip(part).map(|(a, b)| a + b).collect();
        (states, parts.into_iter().reduce(add).unwrap_or_default())
    }

    /// For each transition, how many places take it.
    pub(crate) fn usage(&self, fit: &Fit) -> Vec<u64> {
        let mut usage = vec![0; fit.table.targets.len()];
        for place in &self.places[1..] {
            usage[fit.transition(place)] += 1;
        }
        usage
    }

    /// The transitions that errors follow closely, each with a score. That is high if they do so
    /// often, and on a large share of the transition's `usage`.
    pub(crate) fn suspects(&self, fit: &Fit, usage: &[u64]) -> Vec<(f32, usize)> {
        let mut errors = vec![0.0_f32; usage.len()];
        let mut ahead = vec![0.0_f32; self.places.len()];
        for (at, place) in self.places.iter().enumerate().skip(1).rev() {
            let here = place.loss(&fit.table, fit.states[at]) as f32 + DECAY * ahead[at];
            // Tiny numbers are slow to compute with.
            if here >= 1e-3 {
                errors[fit.transition(place)] += here;
                ahead[place.parent as usize] += here;
            }
        }
        let score = |transition: usize| {
            let rate = errors[transition] / usage[transition] as f32;
            (errors[transition] * rate.sqrt(), transition)
        };
        (0..usage.len()).filter(|&transition| errors[transition] > 0.0).map(score).collect()
    }

    /// Makes `moves` if that saves errors, and says whether it did. Moves that each help alone may
    /// spoil each other, and then the first half of them is tried, and so on.
    pub(crate) fn try_moves(&self, fit: &mut Fit, mut moves: &[Move]) -> bool {
        while !moves.is_empty() {
            let mut table = fit.table.clone();
            for &(transition, target) in moves {
                table.targets[transition] = target;
            }
            let moved = self.voted(table);
            if moved.errors < fit.errors {
                *fit = moved;
                return true;
            }
            moves = &moves[..moves.len() / 2];
        }
        false
    }

    /// Fills in the `states` after the places from `start` on, where a word begins. `visit` sees each.
    #[inline]
    fn run(
        &self,
        table: &Table,
        start: usize,
        states: &mut [u16],
        mut visit: impl FnMut(u16, &Place),
    ) {
        self.add_work(states.len());
        let places = &self.places[start..][..states.len()];
        if let (0, Some(empty)) = (start, places.first()) {
            visit(0, empty);
        }
        for (at, place) in places.iter().enumerate().skip(usize::from(start == 0)) {
            let source = match place.parent as usize {
                0 => 0,
                parent => usize::from(states[parent - start]),
            };
            states[at] = table.targets[source * table.letters + place.letter as usize];
            visit(states[at], place);
        }
    }
}

/// The class with the most `votes`, if there are any. A tie goes to the `present` one.
fn winner(votes: &[u64], present: Class) -> Option<Class> {
    let tally = |class: &Class| (votes[*class as usize], *class == present);
    (0..votes.len() as Class).max_by_key(tally).filter(|&class| votes[class as usize] > 0)
}

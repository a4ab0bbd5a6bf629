//! Equivalence within a tolerance.

use rustc_hash::FxHashMap;

use super::Pdfa;
use crate::{State, Symbol, TableError, Word};

/// Where a prefix leads in both automata.
#[derive(Clone, Copy)]
struct Visit {
    states: [State; 2],
    /// The prefix's probabilities, as shares of the larger.
    shares: [f64; 2],
    /// The position of the visit before it, and the symbol between them.
    arrival: Option<(usize, Symbol)>,
}

impl Pdfa {
    /// A shortest word whose probabilities differ by more than `tolerance` times the larger, if
    /// there is one. A difference that only adds up to that over many symbols may be missed.
    ///
    /// # Errors
    /// If the two read different numbers of symbols.
    pub fn difference(&self, other: &Self, tolerance: f64) -> Result<Option<Word>, TableError> {
        self.transitions.check_same_symbols(&other.transitions)?;
        let both = [self, other];
        let differ = |[a, b]: [f64; 2]| (a - b).abs() > tolerance * a.max(b);
        let after = |visit: &Visit, outcome: usize| {
            let chance = |side: usize| both[side].probabilities(visit.states[side])[outcome];
            [0, 1].map(|side| visit.shares[side] * chance(side))
        };

        // If two prefixes reach a pair of states in different proportions, then any possible suffix
        // tells the automata apart after one of them. So no pair is visited a third time.
        let mut proportions: FxHashMap<[State; 2], Vec<[f64; 2]>> = FxHashMap::default();
        let mut visits = vec![Visit { states: [State::START; 2], shares: [1.0; 2], arrival: None }];
        let mut at = 0;
        while let Some(&visit) = visits.get(at) {
            if differ(after(&visit, self.symbols())) {
                let path = std::iter::successors(visit.arrival, |&(from, _)| visits[from].arrival);
                let mut word: Word = path.map(|(_, symbol)| symbol).collect();
                word.reverse();
                return Ok(Some(word));
            }
            for symbol in Symbol::all(self.symbols()) {
                let [left, right] = after(&visit, symbol.index());
                let larger = left.max(right);
                if larger == 0.0 {
                    continue;
                }
                let shares = [left / larger, right / larger];
                let states = [0, 1].map(|i| both[i].transitions.next(visit.states[i], symbol));
                let known = proportions.entry(states).or_default();
                let is_other = |old: &[f64; 2]| (0..2).any(|i| differ([old[i], shares[i]]));
                if known.len() < 2 && known.iter().all(is_other) {
                    known.push(shares);
                    visits.push(Visit { states, shares, arrival: Some((at, symbol)) });
                }
            }
            at += 1;
        }
        Ok(None)
    }
}

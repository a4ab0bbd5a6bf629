//! The hypotheses on the way, and signs of life.

use std::time::{Duration, Instant};

use autex_automata::{Alphabet, Automaton, Machine, Symbol};

use crate::Round;

/// Every round is listed up to this many, and after that each time that the size grows by 1%.
const ROUNDS_LISTED: usize = 1000;
/// Hypotheses are kept until they have this many transitions in all.
const TRANSITIONS_KEPT: usize = 50_000;

/// A sign of life from a running extraction.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The size of the automaton being worked on.
    pub states: usize,
    /// The best fidelity so far, if any was measured.
    pub fidelity: Option<f64>,
    /// The time since the extraction began.
    pub elapsed: Duration,
}

pub(crate) struct Journal<'o> {
    pub(crate) rounds: Vec<Round>,
    pub(crate) began: Instant,
    alphabet: Alphabet,
    fidelity: Option<f64>,
    transitions_seen: usize,
    observer: Option<&'o mut dyn FnMut(Progress)>,
}

impl<'o> Journal<'o> {
    pub(crate) fn new(alphabet: Alphabet, observer: Option<&'o mut dyn FnMut(Progress)>) -> Self {
        let (rounds, began) = (Vec::new(), Instant::now());
        Self { rounds, began, alphabet, fidelity: None, transitions_seen: 0, observer }
    }

    /// Notes a hypothesis of `states` states. `machine` is called only if it is to be kept.
    pub(crate) fn record(
        &mut self,
        counterexample: Option<&[Symbol]>,
        states: usize,
        machine: impl FnOnce() -> Option<Machine>,
    ) {
        let has_grown = self.rounds.last().is_none_or(|last| states > last.states * 101 / 100);
        if self.rounds.len() < ROUNDS_LISTED || has_grown {
            self.transitions_seen += states * self.alphabet.len();
            let machine = (self.transitions_seen <= TRANSITIONS_KEPT).then(machine).flatten();
            self.rounds.push(Round {
                counterexample: counterexample.map(<[Symbol]>::to_vec),
                states,
                elapsed: self.began.elapsed(),
                hypothesis: machine.and_then(|it| Automaton::new(self.alphabet.clone(), it).ok()),
            });
        }
        self.show(states, None);
    }

    /// Reports progress. Without a new best `fidelity`, the last one stands.
    pub(crate) fn show(&mut self, states: usize, fidelity: Option<f64>) {
        self.fidelity = fidelity.or(self.fidelity);
        if let Some(observer) = &mut self.observer {
            observer(Progress { states, fidelity: self.fidelity, elapsed: self.began.elapsed() });
        }
    }
}

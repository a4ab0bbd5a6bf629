//! What every kind of extraction shares while it runs.

use std::time::{Duration, Instant};

use autex_automata::{Alphabet, Deadline, Symbol};

use super::{ExtractOptions, Round};
use crate::{Automaton, Machine};

/// The share of the time for the search; the rest is for measuring its result.
const SEARCH_SHARE: f64 = 0.95;
/// How long the measuring may take after an interrupt.
const GRACE: Duration = Duration::from_millis(250);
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

pub(super) struct Job<'a> {
    pub(super) options: &'a ExtractOptions,
    pub(super) alphabet: Alphabet,
    /// When the search must end.
    pub(super) deadline: Deadline,
    pub(super) rounds: Vec<Round>,
    pub(super) began: Instant,
    end: Deadline,
    fidelity: Option<f64>,
    transitions_seen: usize,
    observer: &'a mut dyn FnMut(Progress),
}

impl<'a> Job<'a> {
    pub(super) fn new(
        options: &'a ExtractOptions,
        alphabet: Alphabet,
        observer: &'a mut dyn FnMut(Progress),
    ) -> Self {
        let end = options.deadline.within(options.time);
        Self {
            options,
            alphabet,
            deadline: end.share(SEARCH_SHARE),
            rounds: Vec::new(),
            began: Instant::now(),
            end,
            fidelity: None,
            transitions_seen: 0,
            observer,
        }
    }

    /// The deadline for measuring the result, which leaves a moment even after an interrupt.
    pub(super) fn closing_deadline(&self) -> Deadline {
        match self.end.remaining() {
            _ if self.end.is_interrupted() => Deadline::after(GRACE),
            Some(left) if left < GRACE => Deadline::after(GRACE),
            _ => self.end.clone(),
        }
    }

    /// Notes a hypothesis of `states` states. `machine` is called only if it is to be kept.
    pub(super) fn record(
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
    pub(super) fn show(&mut self, states: usize, fidelity: Option<f64>) {
        self.fidelity = fidelity.or(self.fidelity);
        (self.observer)(Progress {
            states,
            fidelity: self.fidelity,
            elapsed: self.began.elapsed(),
        });
    }
}

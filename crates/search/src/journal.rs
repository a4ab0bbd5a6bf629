//! The hypotheses on the way, and signs of life.

use std::time::{Duration, Instant};

use autex_automata::{Alphabet, Automaton, Machine, Meter, Symbol, Word};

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

/// One hypothesis on the way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Round {
    /// The word that led to it, if one did.
    pub counterexample: Option<Word>,
    /// Its size.
    pub states: usize,
    /// When it was made.
    pub elapsed: Duration,
    /// How many words had reached the model by then, if it counts them.
    pub queries: u64,
    /// The hypothesis itself, if it is among the first and small.
    pub hypothesis: Option<Automaton>,
}

/// Passes signs of life to whoever watches an extraction.
pub(crate) struct Observer<'o> {
    began: Instant,
    meter: Meter,
    used_before: u64,
    call: Box<dyn FnMut(Progress) + 'o>,
}

impl<'o> Observer<'o> {
    pub(crate) fn new(call: Box<dyn FnMut(Progress) + 'o>) -> Self {
        Self { began: Instant::now(), meter: Meter::default(), used_before: 0, call }
    }

    /// Counts the queries of `meter` from now on.
    pub(crate) fn counting(self, meter: Option<Meter>) -> Self {
        let meter = meter.unwrap_or_default();
        Self { used_before: meter.used(), meter, ..self }
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    pub(crate) fn show(&mut self, states: usize, fidelity: f64) {
        let elapsed = self.elapsed();
        let fidelity = Some(fidelity).filter(|share| *share > 0.0);
        (self.call)(Progress { states, fidelity, elapsed });
    }
}

/// The hypotheses of one search.
pub(crate) struct Journal {
    pub(crate) rounds: Vec<Round>,
    alphabet: Alphabet,
    transitions_seen: usize,
}

impl Journal {
    pub(crate) fn new(alphabet: Alphabet) -> Self {
        Self { rounds: Vec::new(), alphabet, transitions_seen: 0 }
    }

    /// Notes a hypothesis of `states` states. `machine` is called only if it is to be kept.
    pub(crate) fn record(
        &mut self,
        counterexample: Option<&[Symbol]>,
        states: usize,
        observer: &Observer<'_>,
        machine: impl FnOnce() -> Option<Machine>,
    ) {
        let has_grown = self.rounds.last().is_none_or(|last| states > last.states * 101 / 100);
        if self.rounds.len() >= ROUNDS_LISTED && !has_grown {
            return;
        }
        self.transitions_seen += states * self.alphabet.len();
        let machine = (self.transitions_seen <= TRANSITIONS_KEPT).then(machine).flatten();
        let hypothesis =
            machine.and_then(|machine| Automaton::new(self.alphabet.clone(), machine).ok());
        let counterexample = counterexample.map(<[Symbol]>::to_vec);
        let elapsed = observer.elapsed();
        let queries = observer.meter.used() - observer.used_before;
        self.rounds.push(Round { counterexample, states, elapsed, queries, hypothesis });
    }
}

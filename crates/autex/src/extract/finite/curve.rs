//! The best machine of each size, and the choice among them.

use std::collections::BTreeMap;

use autex_automata::{Class, Moore, State};

use super::sample::Sample;
use crate::extract::SizePoint;

/// What candidates are scored on.
#[derive(Default)]
pub(super) struct Jury {
    pub(super) ordinary: Sample,
    /// Counterexamples that count as one more word each.
    pub(super) counterexamples: Sample,
    /// The empty word's class, and the share of fidelity that it is worth.
    pub(super) empty_word: (Class, f64),
    /// How far classes count by their sizes, from 0 for equally to 1.
    pub(super) plainness: f64,
}

impl Jury {
    fn score(&self, machine: &Moore) -> f64 {
        let (ordinary, odd) =
            (self.ordinary.agreement(machine), self.counterexamples.agreement(machine));
        let odd_share = odd.words() as f64 / (ordinary.words() + odd.words()).max(1) as f64;
        let (class, worth) = self.empty_word;
        let lost = if machine.output(State::START) == class { 0.0 } else { worth };
        let fidelity =
            ordinary.balanced() + self.plainness * (ordinary.plain() - ordinary.balanced());
        (fidelity + odd_share * (odd.plain() - fidelity)) * (1.0 - lost)
    }
}

#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) machine: Moore,
    pub(super) fidelity: f64,
}

pub(super) struct Curve {
    pub(super) jury: Jury,
    pub(super) max_states: usize,
    pub(super) tolerance: f64,
    by_size: BTreeMap<usize, Candidate>,
}

impl Curve {
    pub(super) fn new(max_states: usize, tolerance: f64) -> Self {
        Self { jury: Jury::default(), max_states, tolerance, by_size: BTreeMap::new() }
    }

    /// Scores `machine`, and keeps it if it is the best of its size.
    pub(super) fn offer(&mut self, machine: &Moore) -> f64 {
        let machine = machine.minimise();
        let fidelity = self.jury.score(&machine);
        if let Some(twin) = twin_of_start(&machine) {
            self.offer(&machine.starting_at(twin));
        }
        if self.by_size.get(&machine.states()).is_none_or(|known| fidelity > known.fidelity) {
            self.by_size.insert(machine.states(), Candidate { machine, fidelity });
        }
        fidelity
    }

    /// Scores all again after the jury has changed, and drops those that a smaller one clearly beats.
    pub(super) fn rescore(&mut self) {
        let mut best = f64::NEG_INFINITY;
        self.by_size.retain(|_, candidate| {
            candidate.fidelity = self.jury.score(&candidate.machine);
            best = best.max(candidate.fidelity);
            candidate.fidelity >= best - 0.001
        });
    }

    /// The most faithful machine of at most `states` states, and of equal ones the smallest.
    pub(super) fn best_within(&self, states: usize) -> Option<&Candidate> {
        let candidates = self.by_size.range(..=states).map(|(_, candidate)| candidate);
        candidates.rev().max_by(|a, b| a.fidelity.total_cmp(&b.fidelity))
    }

    pub(super) fn best(&self) -> Option<&Candidate> {
        self.best_within(self.max_states)
    }

    pub(super) fn best_fidelity(&self) -> f64 {
        self.best().map_or(0.0, |best| best.fidelity)
    }

    /// The smallest machine within the tolerance of the best.
    pub(super) fn choice(&self) -> Option<&Candidate> {
        self.smallest_within(self.tolerance)
    }

    pub(super) fn smallest_within(&self, tolerance: f64) -> Option<&Candidate> {
        let least = self.best_fidelity() - tolerance;
        self.by_size.values().find(|candidate| candidate.fidelity >= least)
    }

    /// The sizes at which fidelity rises.
    pub(super) fn points(&self) -> Vec<SizePoint> {
        let mut points: Vec<SizePoint> = Vec::new();
        for (&states, &Candidate { fidelity, .. }) in &self.by_size {
            if points.last().is_none_or(|last| fidelity > last.fidelity) {
                points.push(SizePoint { states, fidelity });
            }
        }
        points
    }
}

/// The state of a minimal machine that differs from the start on the empty word alone, if nothing
/// leads back to the start.
pub(super) fn twin_of_start(machine: &Moore) -> Option<State> {
    let mut states = State::all(machine.states());
    if states.clone().any(|state| machine.successors(state).contains(&State::START)) {
        return None;
    }
    states
        .rfind(|&s| s != State::START && machine.successors(s) == machine.successors(State::START))
}

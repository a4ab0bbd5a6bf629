//! The words that choose among DFAs and Moore machines.

use autex_automata::{Moore, State};
use autex_learners::fit::Weighting;
use autex_learners::sample::Sample;

use crate::front::{Metric, ParetoFront};

/// What it costs to miss any of the required words. It is more than a guide or a choice may lack.
const COST_OF_A_MISS: f64 = 0.03;

pub(super) struct ValidationSet {
    /// What the model clearly does, however rare that is among ordinary words.
    pub(super) required: Sample,
    pub(super) ordinary: Sample,
    /// Where every counterexample counts, each as one more word. No difference is noise then.
    pub(super) counterexamples: Option<Sample>,
    pub(super) weighting: Weighting,
}

impl ValidationSet {
    /// The same, with other ordinary words.
    pub(super) fn with_ordinary(&self, ordinary: Sample) -> Self {
        Self {
            required: self.required.clone(),
            ordinary,
            counterexamples: self.counterexamples.clone(),
            weighting: self.weighting,
        }
    }
}

impl Metric for ValidationSet {
    type Machine = Moore;

    fn states(machine: &Moore) -> usize {
        machine.states()
    }

    fn score(&self, machine: &Moore) -> f64 {
        let Weighting { empty_word: (class, worth), accuracy_share } = self.weighting;
        let ordinary = self.ordinary.agreement(machine);
        let mut score = ordinary.balanced();
        score += accuracy_share * (ordinary.accuracy() - score);
        if let Some(counterexamples) = &self.counterexamples {
            let odd = counterexamples.agreement(machine);
            let share = odd.words() as f64 / (ordinary.words() + odd.words()).max(1) as f64;
            score += share * (odd.accuracy() - score);
        }
        let required = self.required.agreement(machine);
        if required.words() > 0 && required.accuracy() < 1.0 {
            score -= COST_OF_A_MISS * (2.0 - required.accuracy());
        }
        score * if machine.output(State::START) == class { 1.0 } else { 1.0 - worth }
    }

    fn words(&self) -> usize {
        self.ordinary.count()
    }

    /// One standard error of the difference, if no word is wrong in both machines.
    fn noise(&self, better: f64, worse: f64) -> f64 {
        match self.counterexamples {
            Some(_) => 0.0,
            None => ((2.0 - better - worse).max(0.0) / self.words().max(1) as f64).sqrt(),
        }
    }
}

impl ParetoFront<ValidationSet> {
    /// Offers `machine` minimised, and also without a start state for the empty word alone.
    pub(super) fn offer_minimal(&mut self, machine: &Moore) -> f64 {
        let machine = machine.minimise();
        if let Some(twin) = twin_of_start(&machine) {
            self.offer_minimal(&machine.starting_at(twin));
        }
        self.offer(machine)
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

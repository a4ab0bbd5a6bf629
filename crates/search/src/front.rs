//! The best machine of each size, and the choice among them.

use autex_automata::{Deadline, ModelError};

use crate::SizePoint;

/// A validation set: words that score machines, and that no proposer was fitted to.
pub(crate) trait Metric {
    type Machine: Clone;

    fn states(machine: &Self::Machine) -> usize;

    /// At most 1, which is perfect.
    fn score(&self, machine: &Self::Machine) -> f64;

    /// How many words there are.
    fn words(&self) -> usize;

    /// By how much chance alone may have put the `better` score above the `worse`.
    fn noise(&self, better: f64, worse: f64) -> f64;
}

#[derive(Clone)]
pub(crate) struct Candidate<M> {
    pub(crate) machine: M,
    pub(crate) states: usize,
    pub(crate) score: f64,
}

/// How much of the best score a smaller machine may give up.
#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    pub(crate) absolute: f64,
    /// A further bound, as a share of the best machine's error.
    pub(crate) relative: Option<f64>,
}

impl Tolerance {
    pub(crate) fn absolute(absolute: f64) -> Self {
        Self { absolute, relative: None }
    }

    fn below(self, best: f64) -> f64 {
        self.relative.map_or(self.absolute, |share| self.absolute.min(share * (1.0 - best)))
    }
}

pub(crate) struct ParetoFront<V: Metric> {
    metric: V,
    tolerance: Tolerance,
    max_states: usize,
    /// From the smallest on. There is always one.
    candidates: Vec<Candidate<V::Machine>>,
}

impl<V: Metric> ParetoFront<V> {
    /// A front of the `trivial` machine alone. A machine above `max_states` is kept, but not chosen.
    pub(crate) fn new(
        metric: V,
        trivial: V::Machine,
        tolerance: Tolerance,
        max_states: Option<usize>,
    ) -> Self {
        let max_states = max_states.unwrap_or(usize::MAX);
        let mut front = Self { metric, tolerance, max_states, candidates: Vec::new() };
        front.offer(trivial);
        front
    }

    pub(crate) fn metric(&self) -> &V {
        &self.metric
    }

    pub(crate) fn tolerance(&self) -> f64 {
        self.tolerance.absolute
    }

    pub(crate) fn max_states(&self) -> usize {
        self.max_states
    }

    /// Keeps `machine` if it is the best of its size, and returns its score.
    pub(crate) fn offer(&mut self, machine: V::Machine) -> f64 {
        let (states, score) = (V::states(&machine), self.metric.score(&machine));
        let candidate = Candidate { machine, states, score };
        match self.candidates.binary_search_by_key(&states, |known| known.states) {
            Ok(at) if score > self.candidates[at].score => self.candidates[at] = candidate,
            Ok(_) => {}
            Err(at) => self.candidates.insert(at, candidate),
        }
        score
    }

    /// Changes the validation set, and scores all again, even if `change` fails halfway.
    pub(crate) fn amend<T>(&mut self, change: impl FnOnce(&mut V) -> T) -> T {
        self.prune();
        let result = change(&mut self.metric);
        self.candidates.iter_mut().for_each(|it| it.score = self.metric.score(&it.machine));
        result
    }

    /// Scores all on another validation set. If the deadline passes, the old one stays.
    pub(crate) fn revalidate(&mut self, metric: V, deadline: &Deadline) -> Result<(), ModelError> {
        self.prune();
        let score = |it: &Candidate<_>| deadline.check().map(|()| metric.score(&it.machine));
        let scores: Vec<f64> = self.candidates.iter().map(score).collect::<Result<_, _>>()?;
        self.candidates.iter_mut().zip(scores).for_each(|(it, score)| it.score = score);
        self.metric = metric;
        Ok(())
    }

    /// Drops the machines that a smaller one clearly beats.
    fn prune(&mut self) {
        let mut best = self.candidates[0].score;
        self.candidates.retain(|candidate| {
            best = best.max(candidate.score);
            candidate.score >= best - self.metric.noise(best, best)
        });
    }

    /// The best machine of at most `states` states, and of equal ones the smallest.
    pub(crate) fn best_within(&self, states: usize) -> &Candidate<V::Machine> {
        let small = self.candidates.iter().take_while(|it| it.states <= states);
        small.fold(&self.candidates[0], |best, it| if it.score > best.score { it } else { best })
    }

    pub(crate) fn best(&self) -> &Candidate<V::Machine> {
        self.best_within(self.max_states)
    }

    /// The smallest machine within the tolerance of the best, or within the noise.
    pub(crate) fn choice(&self) -> &Candidate<V::Machine> {
        self.smallest_within(self.tolerance.below(self.best().score))
    }

    pub(crate) fn smallest_within(&self, tolerance: f64) -> &Candidate<V::Machine> {
        let best = self.best();
        let is_near = |it: &&Candidate<_>| {
            it.score.is_finite()
                && best.score - it.score <= tolerance.max(self.metric.noise(best.score, it.score))
        };
        self.candidates.iter().find(is_near).unwrap_or(best)
    }

    /// Whether the choice is within the tolerance of any machine that could yet be found.
    pub(crate) fn is_beyond_improvement(&self) -> bool {
        self.choice().score >= 1.0 - self.tolerance.absolute
    }

    /// Whether a machine above the limit on states is clearly better.
    pub(crate) fn is_held_back(&self) -> bool {
        self.best_within(usize::MAX).score > self.best().score + self.tolerance.absolute
    }

    /// The machines that no smaller one beats, from the smallest on.
    pub(crate) fn undominated(&self) -> Vec<&Candidate<V::Machine>> {
        let mut best = f64::NEG_INFINITY;
        let leads = |it: &&Candidate<_>| {
            best = best.max(it.score);
            it.score >= best
        };
        self.candidates.iter().filter(leads).collect()
    }

    /// The sizes at which the score rises.
    pub(crate) fn points(&self) -> Vec<SizePoint> {
        let mut rising = self.undominated();
        rising.dedup_by_key(|it| it.score);
        rising.iter().map(|it| SizePoint { states: it.states, fidelity: it.score }).collect()
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// Takes a machine's word for its size and its score.
    pub(crate) struct Stated {
        pub(crate) noise: f64,
    }

    impl Metric for Stated {
        type Machine = (usize, f64);

        fn states(machine: &(usize, f64)) -> usize {
            machine.0
        }

        fn score(&self, machine: &(usize, f64)) -> f64 {
            machine.1
        }

        fn words(&self) -> usize {
            1
        }

        fn noise(&self, _: f64, _: f64) -> f64 {
            self.noise
        }
    }

    fn front(noise: f64, tolerance: Tolerance, max_states: Option<usize>) -> ParetoFront<Stated> {
        let mut front = ParetoFront::new(Stated { noise }, (1, 0.5), tolerance, max_states);
        for machine in [(200, 0.99), (5, 0.9), (5, 0.96), (5, 0.8), (9, 0.95), (40, 0.987)] {
            front.offer(machine);
        }
        front
    }

    #[test]
    fn the_choice_is_the_smallest_machine_near_the_best() {
        let chosen = |noise, tolerance| front(noise, tolerance, None).choice().states;
        assert_eq!(chosen(0.0, Tolerance::absolute(0.0)), 200);
        assert_eq!(chosen(0.0, Tolerance::absolute(0.005)), 40);
        assert_eq!(chosen(0.0, Tolerance { absolute: 0.005, relative: Some(0.1) }), 200);
        assert_eq!(chosen(0.04, Tolerance::absolute(0.0)), 5);
    }

    #[test]
    fn a_limit_holds_back_the_choice_but_not_the_curve() {
        let front = front(0.0, Tolerance::absolute(0.0), Some(30));
        assert_eq!((front.choice().machine, front.is_held_back()), ((5, 0.96), true));
        assert_eq!(Vec::from_iter(front.points().iter().map(|it| it.states)), [1, 5, 40, 200]);
    }
}

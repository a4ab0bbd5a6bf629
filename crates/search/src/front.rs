//! The Pareto front: the best machine of each size, and the choice among them.

/// The best automaton of one size.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SizePoint {
    /// Its size.
    pub states: usize,
    /// Its fidelity, by the measure that chose the result.
    pub fidelity: f64,
}

/// A machine on the front.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Candidate<M> {
    /// The machine.
    pub machine: M,
    /// Its size.
    pub states: usize,
    /// Its score on the validation words. It is at most 1, which is perfect.
    pub score: f64,
}

/// Which machine is chosen: the smallest that is about as good as the best.
#[derive(Clone, Copy, Debug)]
pub struct ChoiceRule {
    /// How much of the best score a smaller machine may give up.
    pub tolerance: f64,
    /// A further bound on that, as a share of the best machine's error.
    pub relative_tolerance: Option<f64>,
    /// A larger machine is kept, but not chosen.
    pub max_states: Option<usize>,
}

/// By how much chance alone may put one score above another.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Noise {
    /// Every difference counts.
    None,
    /// By one standard error of the difference, where scores are shares of so many words.
    Words(usize),
    /// By this share of the better machine's error.
    Relative(f64),
}

impl Noise {
    fn between(self, better: f64, worse: f64) -> f64 {
        match self {
            Self::None => 0.0,
            // This is the largest that it can be, where no word is wrong in both machines.
            Self::Words(words) => ((2.0 - better - worse).max(0.0) / words.max(1) as f64).sqrt(),
            // Rounding makes two perfect scores differ too.
            Self::Relative(share) => share * (1.0 - better) + 1e-9,
        }
    }
}

/// The best machine of each size. There is always at least one.
#[derive(Clone, Debug)]
pub struct Front<M> {
    rule: ChoiceRule,
    noise: Noise,
    /// From the smallest on.
    candidates: Vec<Candidate<M>>,
}

impl<M> Front<M> {
    pub(crate) fn new(first: Candidate<M>, rule: ChoiceRule) -> Self {
        Self { rule, noise: Noise::None, candidates: vec![first] }
    }

    /// How much of the best score a smaller machine may give up.
    pub fn tolerance(&self) -> f64 {
        self.rule.tolerance
    }

    /// The most states that the choice may have.
    pub fn max_states(&self) -> usize {
        self.rule.max_states.unwrap_or(usize::MAX)
    }

    /// The best machine of at most `states` states, and of equal ones the smallest. If none is so
    /// small, it is the smallest of all.
    pub fn best_within(&self, states: usize) -> &Candidate<M> {
        let mut best = &self.candidates[0];
        for candidate in self.candidates.iter().take_while(|candidate| candidate.states <= states) {
            if candidate.score > best.score {
                best = candidate;
            }
        }
        best
    }

    /// The best machine within the limit on states.
    pub fn best(&self) -> &Candidate<M> {
        self.best_within(self.max_states())
    }

    /// The smallest machine within the tolerance of the best, or within the noise.
    pub fn choice(&self) -> &Candidate<M> {
        let error = 1.0 - self.best().score;
        let relative = self.rule.relative_tolerance.map_or(f64::INFINITY, |share| share * error);
        self.smallest_within(self.rule.tolerance.min(relative))
    }

    pub(crate) fn smallest_within(&self, tolerance: f64) -> &Candidate<M> {
        let best = self.best();
        let is_near = |candidate: &&Candidate<M>| {
            let allowed = tolerance.max(self.noise.between(best.score, candidate.score));
            candidate.score.is_finite() && best.score - candidate.score <= allowed
        };
        self.candidates.iter().find(is_near).unwrap_or(best)
    }

    /// By how much chance alone may put the best score above `score`.
    pub(crate) fn noise_below_best(&self, score: f64) -> f64 {
        self.noise.between(self.best().score, score)
    }

    /// Whether the choice is within the tolerance of any machine that could yet be found.
    pub fn is_beyond_improvement(&self) -> bool {
        self.choice().score >= 1.0 - self.rule.tolerance
    }

    /// Whether a machine above the limit on states is clearly better.
    pub(crate) fn is_held_back(&self) -> bool {
        self.best_within(usize::MAX).score > self.best().score + self.rule.tolerance
    }

    /// The machines that no smaller one beats, from the smallest on.
    pub(crate) fn undominated(&self) -> Vec<&Candidate<M>> {
        let mut best = f64::NEG_INFINITY;
        let leads = |candidate: &&Candidate<M>| {
            best = best.max(candidate.score);
            candidate.score >= best
        };
        self.candidates.iter().filter(leads).collect()
    }

    /// The sizes at which the score rises.
    pub(crate) fn points(&self) -> Vec<SizePoint> {
        let mut rising = self.undominated();
        rising.dedup_by_key(|candidate| candidate.score);
        let point = |best: &Candidate<M>| SizePoint { states: best.states, fidelity: best.score };
        rising.into_iter().map(point).collect()
    }

    /// Keeps `candidate` if it is the best of its size.
    pub(crate) fn insert(&mut self, candidate: Candidate<M>) {
        match self.candidates.binary_search_by_key(&candidate.states, |known| known.states) {
            Ok(at) if candidate.score > self.candidates[at].score => {
                self.candidates[at] = candidate
            }
            Ok(_) => {}
            Err(at) => self.candidates.insert(at, candidate),
        }
    }

    /// Inserts `candidate` in place of the machines that are `superseded`.
    pub(crate) fn replace(&mut self, superseded: impl Fn(&M) -> bool, candidate: Candidate<M>) {
        self.candidates.retain(|known| !superseded(&known.machine));
        self.insert(candidate);
    }

    /// Gives each machine a new `score`, but first drops those that a smaller one clearly beats.
    /// After an error, the old scores stand.
    pub(crate) fn rescore<E>(
        &mut self,
        noise: Noise,
        score: impl Fn(&M) -> Result<f64, E>,
    ) -> Result<(), E> {
        let mut best = self.candidates[0].score;
        let mut is_smallest = true;
        self.candidates.retain(|candidate| {
            best = best.max(candidate.score);
            std::mem::take(&mut is_smallest)
                || candidate.score >= best - self.noise.between(best, best)
        });
        let scores = self.candidates.iter().map(|candidate| score(&candidate.machine));
        let scores: Vec<f64> = scores.collect::<Result<_, _>>()?;
        for (candidate, score) in self.candidates.iter_mut().zip(scores) {
            candidate.score = score;
        }
        self.noise = noise;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn front(
        noise: Noise,
        tolerance: f64,
        relative: Option<f64>,
        max_states: Option<usize>,
    ) -> Front<()> {
        let candidate = |(states, score)| Candidate { machine: (), states, score };
        let rule = ChoiceRule { tolerance, relative_tolerance: relative, max_states };
        let mut front = Front { noise, ..Front::new(candidate((1, 0.5)), rule) };
        for machine in [(200, 0.99), (5, 0.9), (5, 0.96), (5, 0.8), (9, 0.95), (40, 0.987)] {
            front.insert(candidate(machine));
        }
        front
    }

    #[test]
    fn the_choice_is_the_smallest_machine_near_the_best() {
        assert_eq!(front(Noise::None, 0.0, None, None).choice().states, 200);
        assert_eq!(front(Noise::None, 0.005, None, None).choice().states, 40);
        assert_eq!(front(Noise::None, 0.005, Some(0.1), None).choice().states, 200);
        assert_eq!(front(Noise::Words(30), 0.0, None, None).choice().states, 5);
    }

    #[test]
    fn a_limit_holds_back_the_choice_but_not_the_curve() {
        let front = front(Noise::None, 0.0, None, Some(30));
        assert_eq!((front.choice().score, front.is_held_back()), (0.96, true));
        assert_eq!(
            Vec::from_iter(front.points().iter().map(|point| point.states)),
            [1, 5, 40, 200]
        );
    }
}

//! The one learning loop.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use autex_automata::{BlackBox, Deadline, ModelError};

use crate::{Counterexample, Hypothesis, Learner, Oracle, Teacher};

/// Why a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The oracle found nothing. That is no proof of equivalence unless the oracle is exact.
    Converged,
    /// The observer ended the run, as more rounds would not better the result.
    Stable,
    /// The oracle found counterexamples, and the learner could use none of them.
    Stalled,
    /// The next hypothesis had too many states.
    MaxStates,
    /// The observer ended the run, as a larger hypothesis would take too much memory.
    Memory,
    /// The search did all the work that it is allowed, or asked all the queries.
    Budget,
    /// The time was spent.
    TimeLimit,
    /// The deadline was interrupted.
    Interrupted,
    /// The model failed, with this message.
    Failed(String),
}

impl Stop {
    /// `converged` for a run that had nothing left to gain, and else `stalled`, `max-states`,
    /// `budget`, `time-limit`, `interrupted` or `failed`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Converged | Self::Stable => "converged",
            Self::Stalled => "stalled",
            Self::MaxStates | Self::Memory => "max-states",
            Self::Budget => "budget",
            Self::TimeLimit => "time-limit",
            Self::Interrupted => "interrupted",
            Self::Failed(_) => "failed",
        }
    }
}

impl From<ModelError> for Stop {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::TimeLimit => Self::TimeLimit,
            ModelError::Budget => Self::Budget,
            ModelError::Interrupted => Self::Interrupted,
            other => Self::Failed(other.to_string()),
        }
    }
}

/// A progress event: the learner has a new hypothesis.
#[derive(Debug)]
#[non_exhaustive]
pub struct Round<'a, H: Hypothesis> {
    /// The new hypothesis.
    pub hypothesis: &'a H,
    /// The word that led to it; the first hypothesis has none.
    pub counterexample: Option<&'a Counterexample<H::Output>>,
    /// The time since the run began.
    pub elapsed: Duration,
    /// The words asked about so far.
    pub queries: u64,
}

/// What a run ends with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome<H> {
    /// The hypothesis with the best score; without a score, the last within the size limit.
    pub hypothesis: H,
    /// Why the run ended.
    pub stop: Stop,
    /// How many counterexamples the learner used.
    pub counterexamples: usize,
    /// How many words the learner and the oracle asked about.
    pub queries: u64,
    /// The total length of those words.
    pub symbols: u64,
}

type Score<'a, H> = Box<dyn FnMut(&H) -> f64 + 'a>;
type Observer<'a, H> = Box<dyn FnMut(&Round<'_, H>) -> ControlFlow<()> + 'a>;

/// The loop in which a learner proposes and an oracle objects, until the oracle finds nothing or
/// the budget is spent. By default there is no limit. See the [crate's example](crate).
#[must_use]
pub struct Learning<'a, H: Hypothesis> {
    deadline: Deadline,
    max_states: Option<usize>,
    score: Option<Score<'a, H>>,
    observer: Option<Observer<'a, H>>,
    best: Option<(f64, H)>,
    counterexamples: usize,
}

impl<H: Hypothesis> Default for Learning<'_, H> {
    fn default() -> Self {
        Self {
            deadline: Deadline::default(),
            max_states: None,
            score: None,
            observer: None,
            best: None,
            counterexamples: 0,
        }
    }
}

impl<'a, H: Hypothesis> Learning<'a, H> {
    /// A run without limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Ends the run when `deadline` passes.
    pub fn deadline(self, deadline: Deadline) -> Self {
        Self { deadline, ..self }
    }

    /// Ends the run at the first hypothesis of more than `states` states, and leaves that one out.
    pub fn max_states(self, states: usize) -> Self {
        Self { max_states: Some(states), ..self }
    }

    /// Keeps the hypothesis with the highest `score`, and of equal ones the latest.
    pub fn score(self, score: impl FnMut(&H) -> f64 + 'a) -> Self {
        Self { score: Some(Box::new(score)), ..self }
    }

    /// Shows each hypothesis to `observer`, which can end the run as [`Stop::Stable`].
    pub fn observe(self, observer: impl FnMut(&Round<'_, H>) -> ControlFlow<()> + 'a) -> Self {
        Self { observer: Some(Box::new(observer)), ..self }
    }

    /// Learns `model`. However the run ends, the outcome has the best hypothesis so far.
    pub fn run(
        mut self,
        learner: &mut dyn Learner<Output = H::Output, Hypothesis = H>,
        oracle: &mut dyn Oracle<H>,
        model: &mut dyn BlackBox<Output = H::Output>,
    ) -> Outcome<H> {
        let mut teacher = Teacher::new(model, self.deadline.clone());
        if self.keeps_copies() {
            self.best = Some((f64::NEG_INFINITY, learner.hypothesis().clone()));
        }
        let stop = self.rounds(learner, oracle, &mut teacher).unwrap_or_else(Stop::from);
        Outcome {
            hypothesis: self.best.map_or_else(|| learner.hypothesis().clone(), |(_, best)| best),
            stop,
            counterexamples: self.counterexamples,
            queries: teacher.queries(),
            symbols: teacher.symbols(),
        }
    }

    fn rounds(
        &mut self,
        learner: &mut dyn Learner<Output = H::Output, Hypothesis = H>,
        oracle: &mut dyn Oracle<H>,
        teacher: &mut Teacher<'_, H::Output>,
    ) -> Result<Stop, ModelError> {
        let began = Instant::now();
        learner.start(teacher)?;
        if let Some(stop) = self.take_in(learner.hypothesis(), None, began, teacher.queries()) {
            return Ok(stop);
        }
        loop {
            teacher.deadline().check()?;
            let found = oracle.counterexamples(learner.hypothesis(), teacher)?;
            let used_before = self.counterexamples;
            for counterexample in &found {
                teacher.deadline().check()?;
                if learner.refine(teacher, counterexample)? {
                    self.counterexamples += 1;
                    let hypothesis = learner.hypothesis();
                    let queries = teacher.queries();
                    if let Some(stop) =
                        self.take_in(hypothesis, Some(counterexample), began, queries)
                    {
                        return Ok(stop);
                    }
                }
            }
            if self.counterexamples == used_before {
                return Ok(if found.is_empty() { Stop::Converged } else { Stop::Stalled });
            }
        }
    }

    /// Scores and shows a new hypothesis, and says whether the run ends with it.
    fn take_in(
        &mut self,
        hypothesis: &H,
        counterexample: Option<&Counterexample<H::Output>>,
        began: Instant,
        queries: u64,
    ) -> Option<Stop> {
        if self.max_states.is_some_and(|most| hypothesis.size() > most) {
            return Some(Stop::MaxStates);
        }
        if let Some((best_score, best)) = &mut self.best {
            let score = self.score.as_mut().map_or(0.0, |score| score(hypothesis));
            if score >= *best_score {
                *best_score = score;
                best.clone_from(hypothesis);
            }
        }
        let round = Round { hypothesis, counterexample, elapsed: began.elapsed(), queries };
        self.observer.as_mut()?(&round).is_break().then_some(Stop::Stable)
    }

    /// A copy each round is quadratic in all, so it is made only if the last may not be the best.
    fn keeps_copies(&self) -> bool {
        self.score.is_some() || self.max_states.is_some()
    }
}

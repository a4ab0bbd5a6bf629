//! The transitions of automata of many sizes, for one set of words.

use autex_automata::{ModelError, Moore, State, Symbol, Words};
use autex_learners::probabilistic::PdfaLearner;

use crate::job::Job;

/// Gives ever smaller transitions, as the price of a state doubles.
pub(super) struct Sizes<'w> {
    words: &'w Words,
    symbols: usize,
    learner: PdfaLearner,
    is_done: bool,
}

impl<'w> Sizes<'w> {
    /// Of `words`, those of the length `cut_at` have not ended.
    pub(super) fn new(words: &'w Words, cut_at: usize, job: &Job<'_>) -> Self {
        let learner = PdfaLearner {
            price: job.options.config.probabilistic.price,
            max_states: most_states(job),
            cut_at,
            deadline: job.model.deadline().clone(),
        };
        Self { words, symbols: job.alphabet.len(), learner, is_done: false }
    }
}

impl Iterator for Sizes<'_> {
    type Item = Result<Moore<()>, ModelError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_done {
            return None;
        }
        let found = self.learner.transitions(self.symbols, self.words);
        self.is_done = !found.as_ref().is_ok_and(|transitions| transitions.states() > 1);
        self.learner.price *= 2.0;
        Some(found)
    }
}

/// The user's limit on states, or a lower one of the search.
pub(super) fn most_states(job: &Job<'_>) -> usize {
    let config = &job.options.config.probabilistic;
    let fitting = config.max_probabilities / (job.alphabet.len() + 1);
    job.options.max_states.unwrap_or(config.max_states).min(fitting).max(1)
}

/// A state for the start and one for each last symbol, unless that takes too much room.
pub(super) fn bigram(job: &Job<'_>) -> Option<Moore<()>> {
    let symbols = job.alphabet.len();
    let fits = (symbols + 1).pow(2) <= job.options.config.probabilistic.max_probabilities;
    let after = |_: &State, symbol: Symbol| State(symbol.0 + 1);
    fits.then(|| Moore::explore(symbols, State::START, after, |_| ()))
}

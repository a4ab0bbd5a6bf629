//! How large the machines are that an epoch fits to its training set.

use autex_learners::fit::LocalSearch;

use super::last_symbol::MOST_FORGIVEN;
use crate::finite::search::FiniteSearch;

pub(super) const LEAST_STATES: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Sizes {
    /// The size that the training set supports.
    pub(super) target: usize,
    /// The largest machine that is worth a start.
    pub(super) most: usize,
    /// The largest machine that fits in memory.
    pub(super) affordable: usize,
}

impl Sizes {
    /// None where size costs nothing: a fit smaller than the exact machine only takes that one's time.
    pub(super) fn of(search: &FiniteSearch<'_, '_>) -> Option<Self> {
        let (options, symbols) = (search.job.options, search.job.alphabet.len());
        let affordable = LocalSearch::most_states(symbols, options.memory / 4);
        let (with_room_to_split, limit) = (affordable * 2 / 3, search.front.max_states());
        // A state for each symbol needs little evidence, since it is not learned.
        let by_symbol = search.front.best_within((symbols + 1) * (MOST_FORGIVEN + 1)).states;
        let supported = search.supported_states().max(LEAST_STATES).max(by_symbol);
        let target = supported.min(with_room_to_split).min(limit);
        let most = (2 * target).max(4 * LEAST_STATES).min(affordable);
        let waits = options.is_exhaustive()
            && (target + 1..=limit).contains(&search.standing.learner_states);
        (!waits).then_some(Self { target, most, affordable })
    }
}

//! How large the machines are that an epoch fits to its training set.

use autex_learners::fit::LocalSearch;

use crate::finite::state::Finite;
use crate::job::Job;
use crate::kind::Search;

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
    /// None while the most faithful machine is wanted and the exact learner's is larger than any fit.
    /// A fit would then only take the learner's time.
    pub(super) fn of(search: &Search<Finite>, job: &Job<'_>) -> Option<Self> {
        let config = &job.options.config.finite;
        let symbols = job.model.symbols();
        let affordable = LocalSearch::most_states(symbols, job.options.memory / 4);
        let with_room_to_split = affordable * 2 / 3;

        // The symbols within a long word tell less than the ends of short ones.
        let evidence = search.plan().training / search.kind.source.symbols_per_word().isqrt();
        let supported = evidence / (config.symbols_per_transition * symbols.max(1));
        // A state for each last symbol needs little evidence, since it is not learned.
        let by_symbol =
            search.front().best_within((symbols + 1) * (config.proposers.max_forgiven + 1)).states;
        let least = config.proposers.min_fitted_states;

        let limit = search.front().max_states();
        let target = supported.max(least).max(by_symbol).min(with_room_to_split).min(limit);
        let most = (2 * target).max(4 * least).min(affordable);
        let waits = job.options.is_exhaustive()
            && (target + 1..=limit).contains(&search.kind.learning.states);
        (!waits).then_some(Self { target, most, affordable })
    }
}

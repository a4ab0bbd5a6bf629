//! A turn in each epoch for work that may make the finite search needless.

use autex_automata::Moore;
use autex_learners::Stop;

use super::search::FiniteSearch;
use crate::driver::Proposer;
use crate::job::Job;

pub(crate) trait Interlude {
    /// Sees the choice so far with its score, after an epoch that trained on so many `symbols`.
    /// Returns whether the search is to end.
    fn review(&mut self, job: &mut Job<'_>, choice: (&Moore, f64), symbols: usize) -> bool;
}

impl Proposer<FiniteSearch<'_, '_>> for &mut dyn Interlude {
    fn name(&self) -> &'static str {
        "other kinds"
    }

    fn propose(&mut self, search: &mut FiniteSearch<'_, '_>) -> Result<Option<Stop>, Stop> {
        let choice = search.front.choice();
        Ok(self
            .review(search.job, (&choice.machine, choice.score), search.size)
            .then_some(Stop::Stable))
    }
}

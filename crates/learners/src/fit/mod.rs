//! The structure under the noise: a local search for the machine of a given size that agrees best
//! with a sample. States vote on their classes, transitions move to better targets, states split
//! where errors follow, and those that matter least are merged.
//!
//! [`LocalSearch`] takes those steps many at a time, for machines of up to thousands of states. The
//! [counter learner](crate::counter) takes them one by one, for its few.

mod corpus;
mod costs;
mod parts;
mod redirect;
mod resize;
mod steps;
mod table;

use std::ops::Range;

use autex_automata::{Deadline, ModelError, Moore};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub(crate) use self::corpus::Place;
pub use self::corpus::{Corpus, Weighting};
pub(crate) use self::costs::Costs;
use self::costs::MOST_STATES;
pub(crate) use self::steps::Fit;
pub(crate) use self::table::Table;

/// A machine grows by so many tenths before it shrinks again.
const OVERSHOOT_TENTHS: usize = 3;
const REDIRECTING_SWEEPS: usize = 2;
/// At most one in so many states is merged at once.
const MERGED_ONE_IN: usize = 6;
/// Costs are taken on so many places for each transition, and on an eighth of the corpus at least.
const PLACES_PER_TRANSITION: usize = 60;

/// A machine that is being fitted to a corpus. It must not have more than
/// [`most_states`](Self::most_states).
pub struct LocalSearch<'c> {
    fit: Fit,
    corpus: &'c Corpus,
    rng: Pcg64Mcg,
    deadline: Deadline,
}

impl<'c> LocalSearch<'c> {
    /// The largest machine that can be fitted in `bytes`, its splits included.
    pub fn most_states(symbols: usize, bytes: usize) -> usize {
        (bytes / size_of::<i32>() / (symbols + 2)).isqrt().clamp(12, MOST_STATES)
    }

    /// Begins at `machine`.
    pub fn new(machine: &Moore, corpus: &'c Corpus, seed: u64, deadline: Deadline) -> Self {
        let fit = corpus.voted(Table::new(machine));
        Self { fit, corpus, rng: Pcg64Mcg::seed_from_u64(seed), deadline }
    }

    /// The machine so far.
    pub fn machine(&self) -> Moore {
        self.fit.table.to_moore()
    }

    /// Its size.
    pub fn states(&self) -> usize {
        self.fit.table.states()
    }

    /// Goes on from `machine`.
    pub fn restart(&mut self, machine: &Moore) {
        self.fit = self.corpus.voted(Table::new(machine));
    }

    /// Grows past `states`, and shrinks back to it. Both machines go to `offer`.
    pub fn rebuild(
        &mut self,
        states: usize,
        mut offer: impl FnMut(&Moore),
    ) -> Result<(), ModelError> {
        /// A copy's transitions can be split in turn, which lets a chain of new states appear.
        const LEVELS: usize = 3;
        let most = (states + states * OVERSHOOT_TENTHS / 10 + 6).min(MOST_STATES);
        for level in (1..=LEVELS).rev() {
            self.split(most.saturating_sub(self.states()) / level);
        }
        for _ in 0..REDIRECTING_SWEEPS {
            if !self.redirect()? {
                break;
            }
        }
        self.restart(&self.machine().minimise());
        offer(&self.machine());
        self.shrink_to(states)?;
        offer(&self.machine());
        Ok(())
    }

    /// Merges states until at most `states` are left.
    pub fn shrink_to(&mut self, states: usize) -> Result<(), ModelError> {
        while self.states() > states.max(1) {
            self.merge((self.states() - states).min(self.states() / MERGED_ONE_IN))?;
            self.redirect()?;
        }
        Ok(())
    }

    /// A stretch of the corpus that is long enough to tell the costs for this size.
    fn random_stretch(&mut self) -> Range<usize> {
        let size = self.corpus.places.len() - 1;
        let transitions = self.fit.table.targets.len();
        let length = (PLACES_PER_TRANSITION * transitions).max(size / 8).max(1 << 14).min(size);
        let start = 1 + self.rng.random_range(0..=size - length);
        start..start + length
    }

    fn costs(&self, stretch: Range<usize>) -> Result<Costs<'_>, ModelError> {
        /// So many states are taken in at the price of one step.
        const LANES: usize = 4;
        let threads = self.corpus.threads_for(stretch.len() * self.states() / LANES);
        let parts = self.corpus.cut(stretch, threads);
        let costs = Costs::new(self.corpus, &self.fit, &parts, &self.deadline);
        self.deadline.check().map(|()| costs)
    }
}

#[cfg(test)]
mod tests {
    use autex_automata::{Dfa, Symbol};
    use autex_words::{Counting, Sample, Sampler};

    use super::*;

    #[test]
    fn the_machine_under_noisy_answers_is_found() -> Result<(), ModelError> {
        let target = Dfa::random(6, 3, 2).expect("such DFAs exist").map(u32::from);
        let mut rng = Pcg64Mcg::seed_from_u64(0);
        let mut noisy = |word: &[Symbol]| target.run(word) ^ u32::from(rng.random_bool(0.05));
        let mut sample = Sample::default();
        sample.ask(&Sampler::new(3, 0).random(1000, 12..=12), Counting::EveryPrefix, &mut noisy)?;
        let weighting =
            Weighting { empty_class: target.run(&[]), empty_share: 0.05, accuracy_share: 0.0 };
        let corpus = Corpus::new(&sample, weighting);

        let mut search = LocalSearch::new(&Moore::constant(3, 0), &corpus, 0, Deadline::default());
        for states in [8, 16, 32, 32, 16, 6] {
            search.rebuild(states, |_| {})?;
        }
        assert_eq!(search.machine().minimise(), target);
        Ok(())
    }

    #[test]
    fn threads_change_no_result() -> Result<(), ModelError> {
        let mut target = Dfa::random(60, 3, 0).expect("such DFAs exist").map(u32::from);
        let mut sample = Sample::default();
        sample.ask(
            &Sampler::new(3, 0).random(40_000, 1..=20),
            Counting::EveryPrefix,
            &mut target,
        )?;
        let fitted = |threads| {
            let corpus = Corpus::new(&sample, Weighting::default()).on_threads(threads);
            let mut search =
                LocalSearch::new(&Moore::constant(3, 0), &corpus, 0, Deadline::default());
            [16, 32, 300].into_iter().try_for_each(|states| search.rebuild(states, |_| {}))?;
            Ok::<_, ModelError>(search.machine())
        };
        assert_eq!(fitted(1)?, fitted(3)?);
        Ok(())
    }
}

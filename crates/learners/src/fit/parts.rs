//! Shares a pass over a corpus among threads. All sums are of whole numbers, so a result is the
//! same on any number of them.

use std::ops::Range;

use super::corpus::Corpus;

/// The steps, about 0.2 ms of them, that make it worth starting one more thread.
const STEPS_PER_THREAD: usize = 1 << 17;

impl Corpus {
    /// How many threads a pass of so many `steps` deserves.
    pub(super) fn threads_for(&self, steps: usize) -> usize {
        self.threads.min(steps / STEPS_PER_THREAD).max(1)
    }

    /// `places` in up to `count` ranges of about one size. No word lies in two of them.
    pub(super) fn cut(&self, places: Range<usize>, count: usize) -> Vec<Range<usize>> {
        let count = if self.is_branching { 1 } else { count };
        let word_from = |at: usize| (at..places.end).find(|&at| self.places[at].parent == 0);
        let cuts =
            (1..count).filter_map(|part| word_from(places.start + places.len() * part / count));
        let ends = Vec::from_iter([places.start].into_iter().chain(cuts).chain([places.end]));
        ends.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }
}

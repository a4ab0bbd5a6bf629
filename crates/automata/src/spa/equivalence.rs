//! Words on which two systems differ.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::paths::Paths;
use super::runner::Runner;
use super::{Sequences, Spa, SpaError};
use crate::{Symbol, Word};

/// How many steps are tried on systems that pair their symbols differently.
const SEARCH_STEPS: usize = 1 << 21;

impl Spa {
    /// A shortest word on which the two systems differ, or `None` if they are equivalent.
    ///
    /// This is always decided for one [`Signature`](super::Signature). Systems that pair their
    /// symbols differently are searched breadth first, which fails if it can neither find a word
    /// nor finish.
    pub fn difference(&self, other: &Self) -> Result<Option<Word>, SpaError> {
        Ok(self.differences(other)?.into_iter().next())
    }

    /// Words on which the two systems differ, shortest first: for each procedure, a shortest one
    /// that it makes the other system reject, and the reverse.
    pub fn differences(&self, other: &Self) -> Result<Vec<Word>, SpaError> {
        let (ours, theirs) = (self.signature.symbols(), other.signature.symbols());
        if ours != theirs {
            return Err(SpaError(format!(
                "one system reads {ours} symbols and the other {theirs}"
            )));
        }
        if self.signature != other.signature {
            let (ours, theirs) =
                (self.without_idle_procedures()?, other.without_idle_procedures()?);
            if ours.signature == theirs.signature {
                return ours.differences(&theirs);
            }
            return Ok(ours.search_difference(&theirs)?.into_iter().collect());
        }
        let mut words = [self.excess(other)?, other.excess(self)?].concat();
        words.sort_unstable_by(|u, v| (u.len(), u).cmp(&(v.len(), v)));
        words.dedup();
        Ok(words)
    }

    /// By the localisation theorem (§4.1), `other` rejects a word of this system exactly when it
    /// rejects one of the word's projections.
    fn excess(&self, other: &Self) -> Result<Vec<Word>, SpaError> {
        let sequences = self.sequences()?;
        let costs = sequences.costs();
        let mut words = Vec::new();
        for procedure in self.signature.procedures() {
            let (ours, theirs) = (self.procedure(procedure), other.procedure(procedure));
            if ours == theirs || sequences.context(procedure).is_none() {
                continue;
            }
            let only_ours =
                ours.product(theirs, |a, b| a && !b).map_err(|e| SpaError(e.to_string()))?;
            if let Some((length, local)) = Paths::cheapest_word(&only_ours, &costs) {
                Sequences::check_length(length)?;
                let mut word = Word::new();
                sequences.embed(procedure, &local, &mut word);
                words.push(word);
            }
        }
        Ok(words)
    }

    fn search_difference(&self, other: &Self) -> Result<Option<Word>, SpaError> {
        let systems = [Runner::new(self)?, Runner::new(other)?];
        let start = systems.each_ref().map(Runner::start);
        let mut seen = FxHashSet::from_iter([start.clone()]);
        let mut queue = VecDeque::from([(start, Word::new())]);
        let mut steps_left = SEARCH_STEPS;
        while let Some((runs, word)) = queue.pop_front() {
            if self.accepts(&word) != other.accepts(&word) {
                return Ok(Some(word));
            }
            let steps = self.signature.symbols() * (1 + word.len() / 16);
            steps_left = steps_left.checked_sub(steps).ok_or_else(|| {
                SpaError(format!(
                    "the two agree on all words of fewer than {} symbols, but pair their symbols \
                     differently, so their equivalence cannot be decided",
                    word.len()
                ))
            })?;
            for symbol in Symbol::all(self.signature.symbols()) {
                let next = [0, 1].map(|side| systems[side].next(&runs[side], symbol));
                if seen.insert(next.clone()) {
                    queue.push_back((next, [&word[..], &[symbol]].concat()));
                }
            }
        }
        Ok(None)
    }
}

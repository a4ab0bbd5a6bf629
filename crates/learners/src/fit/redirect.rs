//! Sending the transitions of a large machine to better targets.

use autex_automata::ModelError;

use super::LocalSearch;
use crate::threads::side_by_side;

/// How many targets of each transition are tried on the whole corpus.
const FINALISTS: usize = 3;

impl LocalSearch<'_> {
    /// The costs on a part of the corpus name a few better targets for each transition, and a trial
    /// on all of it decides. Says whether anything changed.
    pub(super) fn redirect(&mut self) -> Result<bool, ModelError> {
        let stretch = self.random_stretch();
        let costs = self.costs(stretch)?;
        let visits = self.visits();
        let threads = self.corpus.threads_for(self.corpus.places.len());
        let parts = side_by_side(0..threads, |first| {
            let mut gains = Vec::new();
            for (transition, visits) in visits.iter().enumerate().skip(first).step_by(threads) {
                self.deadline.check()?;
                let mut better =
                    Vec::from_iter(costs.of_targets(transition).filter(|&(cost, _)| cost < 0));
                better.sort_unstable();
                let trial = |&(_, target): &(i32, u16)| {
                    self.gain(transition, target, visits).map(|gain| (gain, (transition, target)))
                };
                gains.extend(better.iter().take(FINALISTS).filter_map(trial).max());
            }
            Ok(gains)
        });
        let mut gains = parts.into_iter().collect::<Result<Vec<_>, ModelError>>()?.concat();
        gains.sort_unstable_by(|a, b| b.cmp(a));
        let moves = Vec::from_iter(gains.into_iter().map(|(_, gainful)| gainful));
        Ok(self.corpus.try_moves(&mut self.fit, &moves))
    }

    /// The places at which each transition is taken.
    fn visits(&self) -> Vec<Vec<u32>> {
        let mut visits = vec![Vec::new(); self.fit.table.targets.len()];
        for (place, at) in self.corpus.places.iter().zip(0..).skip(1) {
            visits[self.fit.transition(place)].push(at);
        }
        visits
    }

    /// How much loss `target` would save, if that is more than chance explains. A word is followed
    /// only until it is back on its old path.
    fn gain(&self, transition: usize, target: u16, visits: &[u32]) -> Option<i64> {
        let places = &self.corpus.places;
        let old_states = &self.fit.states;
        let table = &self.fit.table;
        let mut total = 0;
        let mut squares = 0.0;
        let mut at = 0;
        for &visit in visits {
            if (visit as usize) < at {
                continue;
            }
            let mut state = target;
            let mut saved = 0;
            at = visit as usize;
            while state != old_states[at] {
                saved += i64::from(places[at].loss(table, old_states[at]));
                saved -= i64::from(places[at].loss(table, state));
                at += 1;
                let Some(next) = places.get(at).filter(|next| next.parent > 0) else { break };
                let taken = usize::from(state) * table.letters + next.letter as usize;
                state = if taken == transition { target } else { table.targets[taken] };
            }
            total += saved;
            squares += (saved as f64).powi(2);
        }
        (total > 0 && (total as f64).powi(2) >= squares).then_some(total)
    }
}

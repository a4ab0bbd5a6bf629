//! Sending transitions to better targets.

use autex_automata::{ModelError, State};

use super::LocalSearch;

/// How many targets of each transition are tried on the whole corpus.
const FINALISTS: usize = 3;

impl LocalSearch<'_> {
    /// The costs on a part of the corpus name a few better targets for each transition, and a trial
    /// on all of it decides. Says whether anything changed.
    pub(super) fn redirect(&mut self) -> Result<bool, ModelError> {
        let costs = self.costs()?;
        let visits = self.visits();
        let mut moves: Vec<(i64, usize, State)> = Vec::new();
        for (transition, visits) in visits.iter().enumerate() {
            self.deadline.check()?;
            let costs = costs.beyond(transition, self.target(transition));
            let mut better: Vec<_> =
                costs.zip(State::all(self.states())).filter(|&(cost, _)| cost < 0).collect();
            better.sort_unstable();
            let trial = |&(_, target): &(i32, State)| {
                self.gain(transition, target, visits).map(|gain| (gain, transition, target))
            };
            moves.extend(better.iter().take(FINALISTS).filter_map(trial).max());
        }
        // Moves that each help alone may spoil each other, and then the best half is tried.
        moves.sort_unstable_by(|a, b| b.cmp(a));
        while !moves.is_empty() {
            let mut machine = self.machine.clone();
            for &(_, transition, target) in &moves {
                let (source, symbol) = self.split_up(transition);
                machine.set_transition(source, symbol, target);
            }
            let trace = self.corpus.run(&mut machine);
            if trace.loss < self.trace.loss {
                (self.machine, self.trace) = (machine, trace);
                return Ok(true);
            }
            moves.truncate(moves.len() / 2);
        }
        Ok(false)
    }

    /// The places at which each transition is taken.
    fn visits(&self) -> Vec<Vec<u32>> {
        let mut visits = vec![Vec::new(); self.states() * self.machine.symbols()];
        for (&transition, at) in self.trace.transitions.iter().zip(0..) {
            visits[transition as usize].push(at);
        }
        visits
    }

    /// How much loss `target` would save, if that is more than chance explains. A word is followed
    /// only until it is back on its old path.
    fn gain(&self, transition: usize, target: State, visits: &[u32]) -> Option<i64> {
        let places = &self.corpus.places;
        let old_states = &self.trace.states;
        let changed = self.split_up(transition);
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
                saved += places[at].loss(&self.machine, old_states[at]);
                saved -= places[at].loss(&self.machine, state);
                at += 1;
                let Some(next) = places.get(at).filter(|next| !next.is_first) else { break };
                let is_changed = (state, next.symbol) == changed;
                state = if is_changed { target } else { self.machine.next(state, next.symbol) };
            }
            total += saved;
            squares += (saved as f64).powi(2);
        }
        (total > 0 && (total as f64).powi(2) >= squares).then_some(total)
    }
}

//! Splitting states and merging them.

use autex_automata::{ModelError, Moore, State, Symbol};
use rand::RngExt;

use super::LocalSearch;

/// How much an error counts against the transition before it, beside its own.
const DECAY: f32 = 0.7;

impl LocalSearch<'_> {
    /// Gives up to `count` transitions a copy of their target for themselves. That changes no
    /// answer, but lets the copy go its own way. Transitions with errors close ahead are likeliest.
    pub(super) fn split(&mut self, count: usize) {
        let transitions = self.states() * self.machine.symbols();
        let mut errors = vec![0.0_f32; transitions];
        let mut visits = vec![0.0_f32; transitions];
        let mut arrivals = vec![0.0_f32; self.states()];
        let mut ahead = 0.0;
        for (at, place) in self.corpus.places.iter().enumerate().rev() {
            let state = self.trace.states[at];
            let transition = self.trace.transitions[at] as usize;
            ahead = place.loss(&self.machine, state) as f32 + DECAY * ahead;
            errors[transition] += ahead;
            visits[transition] += 1.0;
            arrivals[state.index()] += 1.0;
            // Tiny numbers are slow to compute with.
            ahead = if place.is_first || ahead < 1e-3 { 0.0 } else { ahead };
        }
        arrivals[State::START.index()] += 1.0;

        let mut ranked: Vec<(f32, usize)> = Vec::new();
        for transition in (0..transitions).filter(|&transition| errors[transition] > 0.0) {
            let rate = errors[transition] / visits[transition];
            let luck = self.rng.random::<f32>();
            ranked.push((errors[transition] * rate.sqrt() * luck, transition));
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let limit = self.states() + count;
        for (_, transition) in ranked {
            let target = self.target(transition);
            if self.states() < limit && arrivals[target.index()] > visits[transition] {
                arrivals[target.index()] -= visits[transition];
                let copy = self.machine.add_state(self.machine.output(target));
                for symbol in Symbol::all(self.machine.symbols()) {
                    self.machine.set_transition(copy, symbol, self.machine.next(target, symbol));
                }
                let (source, symbol) = self.split_up(transition);
                self.machine.set_transition(source, symbol, copy);
            }
        }
        self.trace = self.corpus.run(&mut self.machine);
    }

    /// Merges up to `count` states, and at least one, each into the state that replaces it at the
    /// least cost.
    pub(super) fn merge(&mut self, count: usize) -> Result<(), ModelError> {
        let states = self.states();
        let costs = self.costs()?;
        let mut replacing = vec![0_i64; states * states];
        for transition in 0..states * self.machine.symbols() {
            let target = self.target(transition);
            if self.split_up(transition).0 != target {
                let sums = &mut replacing[target.index() * states..][..states];
                let costs = sums.iter_mut().zip(costs.beyond(transition, target));
                costs.for_each(|(sum, cost)| *sum += i64::from(cost));
            }
        }
        let differences = |a: State, b: State| {
            let pairs = self.machine.successors(a).iter().zip(self.machine.successors(b));
            (
                self.machine.output(a) != self.machine.output(b),
                pairs.filter(|(a, b)| a != b).count(),
            )
        };
        let cheapest = |state: State| {
            let costs = replacing[state.index() * states..].iter().zip(State::all(states));
            let others = costs.filter(|&(_, other)| other != state);
            let least = others.clone().map(|(&cost, _)| cost).min()?;
            let tied = others.filter(|&(&cost, _)| cost == least).map(|(_, other)| other);
            Some((least, state, tied.min_by_key(|&other| differences(state, other))?))
        };
        let mut merges: Vec<_> = State::all(states).skip(1).filter_map(cheapest).collect();
        merges.sort_unstable();

        let mut heirs: Vec<State> = State::all(states).collect();
        let mut is_heir = vec![false; states];
        let mut left = count.max(1);
        for (_, state, heir) in merges {
            if left > 0 && !is_heir[state.index()] && heirs[heir.index()] == heir {
                (heirs[state.index()], is_heir[heir.index()]) = (heir, true);
                left -= 1;
            }
        }
        let next = |&state: &State, symbol| heirs[self.machine.next(state, symbol).index()];
        let output = |&state: &State| self.machine.output(state);
        self.restart(Moore::explore(self.machine.symbols(), State::START, next, output));
        Ok(())
    }
}

//! Splitting and merging many states of a large machine at once.

use autex_automata::ModelError;
use rand::RngExt;

use super::LocalSearch;

impl LocalSearch<'_> {
    /// Gives up to `count` transitions a copy of their target. Those with errors close ahead are likeliest.
    pub(super) fn split(&mut self, count: usize) {
        let usage = self.corpus.usage(&self.fit);
        let mut suspects = self.corpus.suspects(&self.fit, &usage);
        for (score, _) in &mut suspects {
            *score *= self.rng.random::<f32>();
        }
        suspects.sort_by(|a, b| b.0.total_cmp(&a.0));

        // A state that is reached in one way only has nothing to be split from.
        let mut arrivals = vec![0; self.states()];
        for &state in &self.fit.states {
            arrivals[usize::from(state)] += 1;
        }
        let mut table = self.fit.table.clone();
        for (_, transition) in suspects {
            let target = usize::from(table.targets[transition]);
            if table.states() < self.states() + count && arrivals[target] > usage[transition] {
                arrivals[target] -= usage[transition];
                table.split(&[transition]);
            }
        }
        self.fit = self.corpus.voted(table);
    }

    /// Merges up to `count` states, and at least one, each into the state that replaces it at the
    /// least cost.
    pub(super) fn merge(&mut self, count: usize) -> Result<(), ModelError> {
        let states = self.states();
        let stretch = self.random_stretch();
        let costs = self.costs(stretch)?;
        let table = &self.fit.table;

        // By state and then heir, the cost of sending all that enters the state to the heir.
        let mut replacing = vec![0_i64; states * states];
        for (transition, &target) in table.targets.iter().enumerate() {
            if transition / table.letters != usize::from(target) {
                let sums = &mut replacing[usize::from(target) * states..][..states];
                for (sum, (cost, _)) in sums.iter_mut().zip(costs.of_targets(transition)) {
                    *sum += i64::from(cost);
                }
            }
        }
        let differences = |a: u16, b: u16| {
            let pairs = table.successors(a).iter().zip(table.successors(b));
            (table.output(a, 0) != table.output(b, 0), pairs.filter(|(a, b)| a != b).count())
        };
        let cheapest = |state: u16| {
            let costs = replacing[usize::from(state) * states..][..states].iter().zip(0..);
            let others = costs.filter(|&(_, other)| other != state);
            let least = others.clone().map(|(&cost, _)| cost).min()?;
            let tied = others.filter(|&(&cost, _)| cost == least).map(|(_, other)| other);
            Some((least, state, tied.min_by_key(|&other| differences(state, other))?))
        };
        let mut merges = Vec::from_iter((1..states as u16).filter_map(cheapest));
        merges.sort_unstable();

        let mut heirs = Vec::from_iter(0..states as u16);
        let mut is_heir = vec![false; states];
        let mut left = count.max(1);
        for (_, state, heir) in merges {
            if left > 0 && !is_heir[usize::from(state)] && heirs[usize::from(heir)] == heir {
                heirs[usize::from(state)] = heir;
                is_heir[usize::from(heir)] = true;
                left -= 1;
            }
        }
        self.restart(&table.merged(&heirs).to_moore());
        Ok(())
    }
}

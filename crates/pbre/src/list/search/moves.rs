//! The changes that the search makes to a list.

use std::cmp::Ordering::Equal;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Found, List, ListSearch};
use crate::list::fit::Draft;
use crate::list::loss::Loss;
use crate::row_set::RowSet;

impl<'a, L: Loss<'a>> ListSearch<'a, L> {
    /// Damages one of the best lists, and repairs it.
    pub(super) fn rebuild(&mut self) {
        let nearby = self.winner().list.len() + self.random.random_range(0..4usize).div_ceil(2) - 1;
        let distance = |found: &&Found<_>| found.list.len().abs_diff(nearby);
        let mut list =
            self.best.values().min_by_key(distance).unwrap_or(self.winner()).list.clone();
        let length = list.len() + usize::from(self.random.random_bool(0.5));
        for _ in 0..self.random.random_range(1..=2) {
            self.damage(&mut list);
        }
        if self.random.random_bool(0.5) {
            self.settle(&mut list);
        }
        const MOST_NEW_RULES: usize = 8;
        for _ in 0..length.saturating_sub(list.len()).clamp(1, MOST_NEW_RULES) {
            self.insert(&mut list);
        }
    }

    fn damage(&mut self, list: &mut List<L::Conclusion>) {
        let last = list.len() - 1;
        if last == 0 {
            let mut constants = self.loss.constants();
            list[0].conclusion =
                constants.swap_remove(self.random.random_range(0..constants.len()));
            return;
        }
        if L::IS_SMOOTH && self.random.random_bool(0.1) {
            // In the order of their values, rules need fewer bounds and are easier to read.
            list[..last].sort_by(|a, b| a.conclusion.partial_cmp(&b.conclusion).unwrap_or(Equal));
            if self.random.random_bool(0.5) {
                list[..last].reverse();
            }
            return;
        }
        let victim = self.random.random_range(0..last);
        match self.random.random_range(0..6) {
            0 => {
                let conclusion = list[victim].conclusion.clone();
                list.pop();
                list.retain(|draft| draft.conclusion != conclusion);
                list.push(Draft::always(conclusion, self.grid));
            }
            1 => {
                let draft = list.remove(victim);
                list.insert(self.random.random_range(0..last), draft);
            }
            2 | 3 => {
                let premise = &mut list[victim].premise;
                if let Some(&(axis, _)) = premise.conditions.choose(&mut self.random) {
                    premise.set(axis, None, self.grid);
                }
            }
            _ => drop(list.remove(victim)),
        }
    }

    /// Adds the best of a few new rules, each grown for a row that the list gets wrong.
    pub(super) fn insert(&mut self, list: &mut List<L::Conclusion>) {
        const CANDIDATES: usize = 3;
        let outcome = self.outcome(list);
        let price = self.pricing.condition(self.loss.errors(&outcome));
        let wrong = self.loss.wrong(&outcome);
        let mut best: Option<(f64, usize, Draft<_>)> = None;
        for _ in 0..CANDIDATES {
            let Some(&seed) = wrong.choose(&mut self.random) else { break };
            let culprit = list.iter().position(|it| it.premise.cover.contains(seed)).unwrap_or(0);
            let place = self.random.random_range(0..=2 * culprit).min(culprit);
            let mut draft = Draft::always(self.loss.conclusion_of(seed), self.grid);
            let reaching =
                list[..place].iter().fold(self.all(), |rest, it| rest.without(&it.premise.cover));
            let after = self.outcome(&list[place..]);
            if L::IS_SMOOTH && self.random.random_bool(0.5) {
                // Splits the culprit, and takes the rows that lie the seed's way from its value.
                draft.premise = list[culprit].premise.clone();
                let wins = self.loss.stakes(&reaching, &draft.conclusion, &after).wins;
                let best = self.loss.best_for(|| wins.and(&draft.premise.cover));
                draft.conclusion = best.unwrap_or(draft.conclusion);
            }
            let stakes = self.loss.stakes(&reaching, &draft.conclusion, &after);
            let seed = self.random.random_bool(0.5).then_some(seed);
            self.fitter.grow(&mut draft.premise, &stakes, seed, self.random.random_range(1.0..8.0));
            let (gain, _) = self.tune(&mut draft, &reaching, &after, price);
            if gain > best.as_ref().map_or(0.0, |best| best.0) {
                best = Some((gain, place, draft));
            }
        }
        if let Some((_, place, draft)) = best {
            list.insert(place, draft);
        }
        self.settle(list);
    }

    /// Tunes each rule against the others until all are at rest, and drops those that gain nothing.
    /// Returns what each rule but the last gains, and the list's cost.
    pub(super) fn settle(&mut self, list: &mut List<L::Conclusion>) -> (Vec<f64>, f64) {
        const MAX_SWEEPS: usize = 4;
        let mut gains = Vec::new();
        for _ in 0..MAX_SWEEPS {
            let price = self.pricing.condition(self.loss.errors(&self.outcome(list)));
            // The sweep runs backwards, so the rows that reach each rule stay as they are now.
            let mut reaching = vec![self.all()];
            for (place, draft) in list[..list.len() - 1].iter().enumerate() {
                reaching.push(reaching[place].clone().without(&draft.premise.cover));
            }
            let last = list.len() - 1;
            if let Some(conclusion) = self.loss.best_for(|| reaching[last].clone()) {
                list[last].conclusion = conclusion;
            }
            let (mut after, mut has_changed) = (self.outcome(&list[last..]), false);
            gains.clear();
            for place in (0..last).rev().take_while(|_| !(self.stop)()) {
                let (gain, is_new) = self.tune(&mut list[place], &reaching[place], &after, price);
                has_changed |= is_new;
                if list[place].premise.conditions.is_empty() {
                    list.truncate(place + 1);
                    gains.clear();
                } else if gain > 0.0 {
                    gains.push(gain);
                } else {
                    list.remove(place);
                    has_changed = true;
                    continue;
                }
                self.loss.prepend(&mut after, &list[place].premise.cover, &list[place].conclusion);
            }
            if !has_changed {
                break;
            }
        }
        gains.reverse();
        (gains, self.record(list))
    }

    /// Fits a rule's conclusion and its conditions to each other. Returns what it gains after the
    /// price of its conditions, and whether they have changed.
    fn tune(
        &mut self,
        draft: &mut Draft<L::Conclusion>,
        reaching: &RowSet,
        after: &L::Outcome,
        price: f64,
    ) -> (f64, bool) {
        if let Some(best) = self.loss.best_for(|| draft.premise.cover.clone().and(reaching)) {
            draft.conclusion = best;
        }
        let stakes = self.loss.stakes(reaching, &draft.conclusion, after);
        let has_changed = self.fitter.tune(&mut draft.premise, &stakes, price);
        let (wins, losses) = self.fitter.tally(&draft.premise, &stakes);
        (wins - losses - price * draft.premise.size(self.grid), has_changed)
    }
}

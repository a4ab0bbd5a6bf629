//! Which columns matter. One that plays no part may still fit the last few errors by chance.

use std::collections::BTreeSet;

use super::{Effort, List, ListSearch};
use crate::list::fit::Premise;
use crate::list::loss::Loss;
use crate::row_set::RowSet;

impl<'a, L: Loss<'a>> ListSearch<'a, L> {
    /// The useful columns that a search finds, and its winner's errors.
    pub(in crate::list) fn useful_columns(mut self, effort: Effort) -> (BTreeSet<usize>, f64) {
        self.lengthen(effort.limits().1 / 4, usize::MAX);
        self.improve(effort);
        (self.useful_axes(), self.winner().errors)
    }

    /// Those of the significant conditions in the best lists of about the winner's length. If the
    /// winner has no errors, or nothing is significant, all of its own count.
    fn useful_axes(&self) -> BTreeSet<usize> {
        let winner = self.winner();
        let lists = self.best.range(..=winner.list.len() + 2);
        let mut useful: BTreeSet<_> =
            lists.flat_map(|(_, found)| self.significant_axes(&found.list)).collect();
        if useful.is_empty() || winner.errors == 0.0 {
            useful.extend(axes_of(&winner.list));
        }
        useful
    }

    /// Takes the conditions on other than the useful axes out of the winner, and mends it with those.
    pub(super) fn keep_to_useful_axes(&mut self) {
        let useful = self.useful_axes();
        let mut list = self.winner().list.clone();
        if axes_of(&list).all(|axis| useful.contains(&axis)) || (self.stop)() {
            return;
        }
        for draft in &mut list {
            let mut conditions = std::mem::take(&mut draft.premise.conditions);
            conditions.retain(|(axis, _)| useful.contains(axis));
            draft.premise = Premise::new(conditions, self.grid);
        }
        self.best.retain(|_, found| axes_of(&found.list).all(|axis| useful.contains(&axis)));
        self.fitter.keep_to(useful);
        self.settle(&mut list);
        self.improve(Effort::Quick);
    }

    /// The axes of the conditions that part their rule's wins from its losses better than any would
    /// by chance. That is a G-test, with Bonferroni's correction: any rule could have
    /// had an upper or a lower bound at any bin.
    fn significant_axes(&self, list: &List<L::Conclusion>) -> Vec<usize> {
        let by_chance = ((2 * self.grid.bins * list.len()) as f64).ln();
        let mut axes = Vec::new();
        let mut reaching = self.all();
        for (place, draft) in list.iter().enumerate() {
            let premise = &draft.premise;
            let after = self.outcome(&list[place + 1..]);
            let stakes = self.loss.stakes(&reaching, &draft.conclusion, &after);
            let fit = |rows: &RowSet| {
                log_likelihood(
                    [&stakes.wins, &stakes.losses].map(|side| rows.shared_with(side).count()),
                )
            };
            for &(axis, _) in &premise.conditions {
                let offered = premise.cover_without(Some(axis), self.grid);
                let barred = offered.clone().without(&premise.cover);
                if fit(&premise.cover) + fit(&barred) - fit(&offered) > by_chance {
                    axes.push(axis);
                }
            }
            reaching = reaching.without(&premise.cover);
        }
        axes
    }
}

fn axes_of<C>(list: &List<C>) -> impl Iterator<Item = usize> {
    list.iter().flat_map(|draft| &draft.premise.conditions).map(|&(axis, _)| axis)
}

/// The log-likelihood of so many wins and losses, under their own frequencies.
fn log_likelihood(counts: [usize; 2]) -> f64 {
    let all = (counts[0] + counts[1]) as f64;
    let present = counts.into_iter().filter(|&count| count > 0);
    present.map(|count| count as f64 * (count as f64 / all).ln()).sum()
}

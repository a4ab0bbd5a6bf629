//! Which of many columns matter. Among hundreds, some fit the last few errors by chance.

use std::collections::BTreeSet;

use super::{Effort, List, ListSearch};
use crate::list::loss::Loss;
use crate::row_set::RowSet;

impl<'a, L: Loss<'a>> ListSearch<'a, L> {
    /// The columns of the significant conditions in the best lists of about the winner's length, and
    /// the winner's errors. If it has no errors, or nothing is significant, all its columns count.
    pub(in crate::list) fn useful_columns(mut self, effort: Effort) -> (BTreeSet<usize>, f64) {
        self.lengthen(effort.limits().1 / 4, usize::MAX);
        self.improve(effort);
        let winner = self.winner();
        let lists = self.best.range(..=winner.list.len() + 2);
        let mut useful: BTreeSet<_> =
            lists.flat_map(|(_, found)| self.significant_axes(&found.list)).collect();
        if useful.is_empty() || winner.errors == 0.0 {
            let conditions = winner.list.iter().flat_map(|draft| &draft.premise.conditions);
            useful.extend(conditions.map(|&(axis, _)| axis));
        }
        (useful, winner.errors)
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

/// The log-likelihood of so many wins and losses, under their own frequencies.
fn log_likelihood(counts: [usize; 2]) -> f64 {
    let all = (counts[0] + counts[1]) as f64;
    let present = counts.into_iter().filter(|&count| count > 0);
    present.map(|count| count as f64 * (count as f64 / all).ln()).sum()
}

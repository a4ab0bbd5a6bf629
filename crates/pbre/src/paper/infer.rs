//! Algorithm 2: the choice among several rules that match.

use serde::{Deserialize, Serialize};

use super::pearson;
use crate::row_set::RowSet;
use crate::{Column, RuleSet};

/// Correlations this near each other are a tie.
const CLOSE: f64 = 1e-4;

/// What the choice is made by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inference {
    /// The numeric features. In text, all rules that match a row agree.
    pub(crate) features: Vec<String>,
    /// The correlation of each with the target.
    pub(super) weights: Vec<f64>,
    /// For each rule, the mean of each feature.
    pub(super) means: Vec<Vec<f64>>,
    /// For each rule, how often its conclusion occurred.
    pub(super) counts: Vec<usize>,
}

impl Inference {
    /// The rule for each row, given the rows that each rule matches and the columns of `features`.
    pub(crate) fn choose(
        &self,
        matches: &[RowSet],
        columns: &[&Column],
        rows: usize,
    ) -> Vec<Option<usize>> {
        let choose = |row| {
            let matching: Vec<_> =
                (0..matches.len()).filter(|&r| matches[r].contains(row)).collect();
            if matching.len() < 2 {
                return matching.first().copied();
            }
            let correlation = |&rule: &usize| {
                let nodes = self.means[rule].iter().zip(columns).zip(&self.weights);
                (rule, pearson(nodes.map(|((mean, column), w)| (w * mean, w * column.values[row]))))
            };
            let scored: Vec<_> = matching.iter().map(correlation).collect();
            let &(best, highest) = scored.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
            if scored.iter().all(|(_, correlation)| highest - correlation <= CLOSE) {
                matching.into_iter().rev().max_by_key(|&rule| self.counts[rule])
            } else {
                Some(best)
            }
        };
        (0..rows).map(choose).collect()
    }

    /// Whether it has an entry for each rule of `set`, and only features of it.
    pub(crate) fn fits(&self, set: &RuleSet) -> bool {
        let is_known = |name: &String| set.features.iter().any(|feature| feature.name == *name);
        [self.means.len(), self.counts.len()] == [set.rules.len(); 2]
            && self.means.iter().chain([&self.weights]).all(|row| row.len() == self.features.len())
            && self.features.iter().all(is_known)
    }
}

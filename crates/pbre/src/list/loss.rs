//! What a list's errors are: wrong conclusions, or squared distances from a quantity.

use std::borrow::Cow;

use super::evidence::Evidence;
use crate::Column;
use crate::feature::{rounded, spell};
use crate::row_set::RowSet;

/// What one rule can change: of the rows that reach it, those on which it would do better than the
/// rules after it, and those on which it would do worse.
pub(super) struct Stakes<'a> {
    pub(super) wins: RowSet,
    pub(super) losses: RowSet,
    /// For each of those rows, by how much.
    pub(super) amounts: Cow<'a, [f64]>,
}

/// A measure of errors, in rows.
pub(super) trait Loss<'a> {
    /// Whether a conclusion can be nearly right.
    const IS_SMOOTH: bool;
    /// What a rule concludes.
    type Conclusion: Clone + PartialOrd;
    /// How each row fares under a list.
    type Outcome: Clone;

    fn new(evidence: &'a Evidence<'a>) -> Self;
    /// The outcome of the empty list.
    fn unanswered(&self) -> Self::Outcome;
    /// Puts a rule that matches `cover` before the list.
    fn prepend(&self, outcome: &mut Self::Outcome, cover: &RowSet, conclusion: &Self::Conclusion);
    fn errors(&self, outcome: &Self::Outcome) -> f64;
    /// What is at stake in an ordinary real row.
    fn row_stake(&self, outcome: &Self::Outcome) -> f64;
    /// The rows that are worth a new rule.
    fn wrong(&self, outcome: &Self::Outcome) -> Vec<usize>;
    /// The stakes of a rule that the rows `reaching` reach, before the list that fares as `after`.
    fn stakes(
        &self,
        reaching: &RowSet,
        conclusion: &Self::Conclusion,
        after: &Self::Outcome,
    ) -> Stakes<'a>;
    /// The conclusions to try for a list of one rule.
    fn constants(&self) -> Vec<Self::Conclusion>;
    /// The conclusion that is right in `row`.
    fn conclusion_of(&self, row: usize) -> Self::Conclusion;
    /// The best conclusion for a rule that decides `rows`, if that depends on them.
    fn best_for(&self, rows: impl FnOnce() -> RowSet) -> Option<Self::Conclusion>;
    /// A value for each target, with no more digits than a list that fares as `outcome` deserves.
    fn spell(&self, conclusion: &Self::Conclusion, outcome: &Self::Outcome) -> Vec<String>;
}

/// The weight of the rows whose conclusion is wrong. An outcome is the rows that are right.
pub(super) struct Mismatches<'a> {
    evidence: &'a Evidence<'a>,
    /// The rows of each conclusion.
    members: Vec<RowSet>,
}

impl<'a> Loss<'a> for Mismatches<'a> {
    const IS_SMOOTH: bool = false;
    type Conclusion = usize;
    type Outcome = RowSet;

    fn new(evidence: &'a Evidence<'a>) -> Self {
        let mut members = vec![RowSet::none(evidence.rows()); evidence.conclusions()];
        evidence.labels.iter().enumerate().for_each(|(row, &label)| members[label].insert(row));
        Self { evidence, members }
    }

    fn unanswered(&self) -> RowSet {
        RowSet::none(self.evidence.rows())
    }

    fn prepend(&self, right: &mut RowSet, cover: &RowSet, &label: &usize) {
        right.copy_within(cover, &self.members[label]);
    }

    fn errors(&self, right: &RowSet) -> f64 {
        self.evidence.weigh(&RowSet::all(self.evidence.rows()).without(right))
    }

    fn row_stake(&self, _: &RowSet) -> f64 {
        self.evidence.row_weight
    }

    fn wrong(&self, right: &RowSet) -> Vec<usize> {
        RowSet::all(self.evidence.rows()).without(right).iter().collect()
    }

    fn stakes(&self, reaching: &RowSet, &label: &usize, right_anyway: &RowSet) -> Stakes<'a> {
        Stakes {
            wins: reaching.clone().and(&self.members[label]).without(right_anyway),
            losses: reaching.clone().without(&self.members[label]).and(right_anyway),
            amounts: Cow::Borrowed(&self.evidence.weights),
        }
    }

    fn constants(&self) -> Vec<usize> {
        (0..self.members.len()).collect()
    }

    fn conclusion_of(&self, row: usize) -> usize {
        self.evidence.labels[row]
    }

    fn best_for(&self, _: impl FnOnce() -> RowSet) -> Option<usize> {
        None
    }

    fn spell(&self, &label: &usize, _: &RowSet) -> Vec<String> {
        self.evidence.decisions.conclusions[label].clone()
    }
}

/// Squared errors in units of each quantity's variance, so that a constant misses by a row for each
/// row. A conclusion has a number or a text's code for each target, and an outcome each row's error.
pub(super) struct SquaredErrors<'a> {
    evidence: &'a Evidence<'a>,
    /// Each target with what a unit of its error counts for.
    targets: Vec<(&'a Column, f64)>,
}

impl SquaredErrors<'_> {
    /// A wrong text counts like a number that is two standard deviations off.
    const WRONG_TEXT: f64 = 4.0;

    fn error(&self, row: usize, conclusion: &[f64]) -> f64 {
        let error = |(&(target, unit), value): (&(&Column, f64), &f64)| {
            let off = target.values[row] - value;
            unit * if target.is_text() { f64::from(off != 0.0) } else { off * off }
        };
        self.evidence.weights[row] * self.targets.iter().zip(conclusion).map(error).sum::<f64>()
    }
}

impl<'a> Loss<'a> for SquaredErrors<'a> {
    const IS_SMOOTH: bool = true;
    type Conclusion = Vec<f64>;
    type Outcome = Vec<f64>;

    fn new(evidence: &'a Evidence<'a>) -> Self {
        let weights = || evidence.weights.iter().copied().enumerate();
        let unit = |target: &Column| {
            let mean = target.typical(weights());
            let squares: f64 =
                weights().map(|(row, w)| w * (target.values[row] - mean).powi(2)).sum();
            let unit = evidence.weights.iter().sum::<f64>() / squares;
            if unit.is_finite() { unit } else { 0.0 }
        };
        let weighed = |it: &'a Column| (it, if it.is_text() { Self::WRONG_TEXT } else { unit(it) });
        Self { evidence, targets: evidence.targets.iter().map(weighed).collect() }
    }

    fn unanswered(&self) -> Vec<f64> {
        vec![0.0; self.evidence.rows()]
    }

    fn prepend(&self, errors: &mut Vec<f64>, cover: &RowSet, conclusion: &Vec<f64>) {
        cover.iter().for_each(|row| errors[row] = self.error(row, conclusion));
    }

    fn errors(&self, errors: &Vec<f64>) -> f64 {
        errors.iter().sum()
    }

    fn row_stake(&self, errors: &Vec<f64>) -> f64 {
        self.evidence.row_weight * self.errors(errors) / self.evidence.weights.iter().sum::<f64>()
    }

    fn wrong(&self, errors: &Vec<f64>) -> Vec<usize> {
        let mean = self.errors(errors) / errors.len() as f64;
        (0..errors.len()).filter(|&row| errors[row] > 0.0 && errors[row] >= mean).collect()
    }

    fn stakes(&self, reaching: &RowSet, conclusion: &Vec<f64>, after: &Vec<f64>) -> Stakes<'a> {
        let mut gains = self.unanswered();
        reaching.iter().for_each(|row| gains[row] = after[row] - self.error(row, conclusion));
        Stakes {
            wins: RowSet::passing(&gains, |gain| gain > 0.0),
            losses: RowSet::passing(&gains, |gain| gain < 0.0),
            amounts: gains.into_iter().map(f64::abs).collect(),
        }
    }

    fn constants(&self) -> Vec<Vec<f64>> {
        self.best_for(|| RowSet::all(self.evidence.rows())).into_iter().collect()
    }

    fn conclusion_of(&self, row: usize) -> Vec<f64> {
        self.targets.iter().map(|(target, _)| target.values[row]).collect()
    }

    fn best_for(&self, rows: impl FnOnce() -> RowSet) -> Option<Vec<f64>> {
        let rows = rows();
        let weighed = || rows.iter().map(|row| (row, self.evidence.weights[row]));
        let best = self.targets.iter().map(|(target, _)| target.typical(weighed()));
        (self.evidence.weigh(&rows) > 0.0).then(|| best.collect())
    }

    fn spell(&self, conclusion: &Vec<f64>, errors: &Vec<f64>) -> Vec<String> {
        // Rounding to a third of the error adds under 1% to its square.
        let mean_error = self.errors(errors) / self.evidence.weights.iter().sum::<f64>();
        let value = |(&(target, unit), &value): (&(&Column, f64), &f64)| {
            if target.is_text() {
                return target.categories[value as usize].clone();
            }
            let step = (mean_error / unit).sqrt() / 3.0;
            let power = step.max(value.abs() * 1e-12).log10().floor().clamp(-300.0, 300.0);
            spell(rounded(value, power as i32))
        };
        self.targets.iter().zip(conclusion).map(value).collect()
    }
}

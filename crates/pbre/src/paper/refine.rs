//! Algorithm 1: the removal of insignificant features.

use super::pearson;
use crate::{Column, Dataset, Error, Metrics, RuleSet};

/// The correlation of each feature with the target. Text and conclusions count by their place in
/// alphabetical order.
pub(super) fn correlations(data: &Dataset) -> Vec<f64> {
    let correlation = |column: &Column| {
        let pairs = column.values.iter().zip(&data.decisions.labels);
        pearson(pairs.filter(|(value, _)| !value.is_nan()).map(|(&x, &label)| (x, label as f64)))
    };
    data.columns.iter().map(correlation).collect()
}

/// Which features stay. `rules` gives the rule set with only some features, and it is judged on
/// `data`: against the truth where that is known, or else against the model.
pub(super) fn significant_features(
    rules: impl Fn(&[bool]) -> RuleSet,
    correlations: &[f64],
    data: &Dataset,
    stop: &dyn Fn() -> bool,
) -> Result<Vec<bool>, Error> {
    let accuracy = |kept: &[bool]| {
        Metrics::of(&rules(kept), data).map(|scores| scores.accuracy.unwrap_or(scores.fidelity))
    };
    let mut order: Vec<_> = (0..correlations.len()).collect();
    order.sort_by(|&a, &b| correlations[a].abs().total_cmp(&correlations[b].abs()));

    let mut kept = vec![true; order.len()];
    let mut best = accuracy(&kept)?;
    // First try to drop each feature, and then to add back each that was dropped.
    for keep in [false, true] {
        for &feature in order.iter().take_while(|_| !stop()) {
            if kept[feature] != keep {
                kept[feature] = keep;
                match accuracy(&kept)? {
                    now if now >= best => best = now,
                    _ => kept[feature] = !keep,
                }
            }
        }
    }
    Ok(kept)
}

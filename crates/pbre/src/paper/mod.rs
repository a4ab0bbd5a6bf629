//! PBRE as published: Qiu and others, "PBRE: a rule extraction method from trained neural networks
//! designed for smart home services". It is run by [`Method::Paper`](crate::Method::Paper).
//!
//! A rule has a range for every feature, and bounds are inclusive. A row that no rule matches gets
//! no answer. A text feature's range is one value, and rows with a missing value are not learned
//! from.

mod combine;
mod generalise;
mod infer;
mod refine;
#[cfg(test)]
mod worked_example;

pub(crate) use infer::Inference;

use crate::{Condition, Dataset, Error, Rule, RuleSet, Test};

/// The choices that the paper leaves open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// How far outside a rule's range a value may lie and still join it (ε). By default a tenth
    /// of each column's range.
    pub epsilon: Option<f64>,
    /// Whether to refine on the held-out rows, as the authors do. Their scores are then too good,
    /// so by default the rows seen are used.
    pub refine_on_unseen: bool,
}

/// The values of one feature among the instances of a rule: the paper's `data` of a node.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Span {
    mean: f64,
    min: f64,
    max: f64,
}

/// A branch of the paper's tree: a conclusion, then a node for each feature.
#[derive(Clone, Debug, PartialEq)]
struct Branch {
    label: usize,
    spans: Vec<Span>,
    /// How many instance rules it stands for.
    count: usize,
}

impl Branch {
    fn absorb(&mut self, other: &Self) {
        self.count += other.count;
        let share = other.count as f64 / self.count as f64;
        for (span, other) in self.spans.iter_mut().zip(&other.spans) {
            span.mean = if span.mean == other.mean {
                span.mean
            } else {
                (1.0 - share) * span.mean + share * other.mean
            };
            (span.min, span.max) = (span.min.min(other.min), span.max.max(other.max));
        }
    }
}

/// The whole method, in the paper's order.
pub(crate) fn learn(
    seen: &Dataset,
    unseen: Option<&Dataset>,
    settings: Settings,
    stop: &(dyn Fn() -> bool + Sync),
) -> Result<RuleSet, Error> {
    if settings.epsilon.is_some_and(|epsilon| epsilon.is_nan() || epsilon < 0.0) {
        return Err(Error::Invalid("`epsilon` must be 0 or more".into()));
    }
    let instances = generalise::instance_rules(seen);
    let tree = generalise::generalise(instances, &generalise::tolerances(seen, settings), stop);
    let branches = combine::combine(tree, &seen.columns);
    if branches.is_empty() {
        return Err(Error::Invalid("the paper's method needs a row with no missing value".into()));
    }
    let correlations = refine::correlations(seen);
    let rules = |kept: &[bool]| rule_set(&branches, kept, &correlations, seen);
    let judged_on = unseen.filter(|_| settings.refine_on_unseen).unwrap_or(seen);
    Ok(rules(&refine::significant_features(rules, &correlations, judged_on, stop)?))
}

/// The rules that `branches` make with only the `kept` features, without duplicates.
fn rule_set(branches: &[Branch], kept: &[bool], correlations: &[f64], seen: &Dataset) -> RuleSet {
    let features = || (0..kept.len()).filter(|&feature| kept[feature]);
    let ranges = |branch: &Branch| -> Vec<_> {
        features().map(|f| (branch.spans[f].min.to_bits(), branch.spans[f].max.to_bits())).collect()
    };
    let mut distinct = std::collections::BTreeMap::<_, Branch>::new();
    for branch in branches {
        let twin = distinct.entry((branch.label, ranges(branch)));
        twin.and_modify(|twin| twin.absorb(branch)).or_insert_with(|| branch.clone());
    }
    let rule = |branch: &Branch| {
        let conditions = features().flat_map(|feature| {
            let (column, Span { min, max, .. }) = (&seen.columns[feature], branch.spans[feature]);
            let tests = match column.categories.get(min as usize) {
                Some(name) => vec![Test::OneOf(vec![name.clone()])],
                None => vec![Test::AtLeast(min), Test::AtMost(max)],
            };
            tests.into_iter().map(|test| Condition { feature: column.name().to_owned(), test })
        });
        Rule::new(conditions.collect(), seen.decisions.conclusions[branch.label].clone())
    };

    let numeric = || features().filter(|&feature| !seen.columns[feature].is_text());
    let mut frequencies = vec![0; seen.decisions.conclusions.len()];
    branches.iter().for_each(|branch| frequencies[branch.label] += branch.count);
    let inference = Inference {
        features: numeric().map(|feature| seen.columns[feature].name().to_owned()).collect(),
        weights: numeric().map(|feature| correlations[feature]).collect(),
        means: distinct.values().map(|b| numeric().map(|f| b.spans[f].mean).collect()).collect(),
        counts: distinct.values().map(|branch| frequencies[branch.label]).collect(),
    };
    let rules = distinct.values().map(rule).collect();
    RuleSet { inference: Some(inference), ..RuleSet::new(&seen.decisions, &seen.columns, rules) }
}

/// Pearson's correlation coefficient (the paper's PPMCC), or 0 where either side is constant.
fn pearson(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let count = pairs.clone().count() as f64;
    let (mean_x, mean_y) = pairs.clone().fold((0.0, 0.0), |(a, b), (x, y)| (a + x, b + y));
    let centred = pairs.map(|(x, y)| (x - mean_x / count, y - mean_y / count));
    let (xy, xx, yy) =
        centred.fold((0.0, 0.0, 0.0), |(xy, xx, yy), (x, y)| (xy + x * y, xx + x * x, yy + y * y));
    let correlation: f64 = xy / f64::sqrt(xx * yy);
    if correlation.is_finite() { correlation } else { 0.0 }
}

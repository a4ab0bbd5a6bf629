//! Instance rules, and the tree that generalises them.

use std::collections::BTreeMap;

use super::{Branch, Settings, Span};
use crate::{Column, Dataset};

/// The paper's tree: under the root a node for each conclusion, and under it that one's branches.
pub(super) type Tree = BTreeMap<usize, Vec<Branch>>;

/// A rule for each row: if the inputs are exactly these, then the model's decision.
pub(super) fn instance_rules(data: &Dataset) -> impl Iterator<Item = Branch> {
    data.decisions.labels.iter().enumerate().filter_map(|(row, &label)| {
        let point =
            |value: f64| (!value.is_nan()).then_some(Span { mean: value, min: value, max: value });
        let spans = data.columns.iter().map(|column| point(column.values[row]));
        Some(Branch { label, spans: spans.collect::<Option<_>>()?, count: 1 })
    })
}

/// ε for each column. Text must be equal.
pub(super) fn tolerances(data: &Dataset, settings: Settings) -> Vec<f64> {
    let tolerance = |column: &Column| {
        let (least, most) = column.range();
        if column.is_text() { 0.0 } else { settings.epsilon.unwrap_or((most - least) / 10.0) }
    };
    data.columns.iter().map(tolerance).collect()
}

/// Each instance joins the first branch of its conclusion whose ranges hold its values or are
/// within ε of them, or else starts a branch.
pub(super) fn generalise(
    instances: impl Iterator<Item = Branch>,
    tolerances: &[f64],
    stop: &dyn Fn() -> bool,
) -> Tree {
    let mut tree = Tree::new();
    for instance in instances {
        let is_close = |branch: &&mut Branch| {
            let nodes = branch.spans.iter().zip(&instance.spans).zip(tolerances);
            nodes.into_iter().all(|((span, value), epsilon)| {
                (span.min - epsilon..=span.max + epsilon).contains(&value.mean)
            })
        };
        let branches = tree.entry(instance.label).or_default();
        match branches.iter_mut().find(is_close) {
            Some(branch) => branch.absorb(&instance),
            None => branches.push(instance),
        }
        if stop() {
            break;
        }
    }
    tree
}

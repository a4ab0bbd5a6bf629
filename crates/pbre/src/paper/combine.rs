//! The combination of rules whose ranges overlap.

use std::collections::BTreeMap;

use super::Branch;
use super::generalise::Tree;
use crate::Column;

/// Feature by feature, merges the rules of one conclusion whose ranges overlap. Rules that differ
/// in a text feature have no range in common, and stay apart.
///
/// The paper's text widens only the range of the feature at hand, and leaves open whether a pass
/// starts from the one before. Here a merge widens every range, so that no instance loses its rule,
/// and each pass takes the last one's rules.
pub(super) fn combine(tree: Tree, columns: &[Column]) -> Vec<Branch> {
    let (text, numeric): (Vec<_>, Vec<_>) = (0..columns.len()).partition(|&f| columns[f].is_text());
    let mut groups = BTreeMap::<_, Vec<Branch>>::new();
    for branch in tree.into_values().flatten() {
        let names: Vec<_> =
            text.iter().map(|&feature| branch.spans[feature].min as usize).collect();
        groups.entry((branch.label, names)).or_default().push(branch);
    }
    let combined = |rules| numeric.iter().fold(rules, |rules, &feature| sweep(rules, feature));
    groups.into_values().flat_map(combined).collect()
}

/// One pass in ascending order of the minimum: the paper's R_a in, and R_b out.
fn sweep(mut rules: Vec<Branch>, feature: usize) -> Vec<Branch> {
    rules.sort_by(|a, b| a.spans[feature].min.total_cmp(&b.spans[feature].min));
    let mut merged: Vec<Branch> = Vec::new();
    for rule in rules {
        match merged.last_mut() {
            Some(last) if rule.spans[feature].min <= last.spans[feature].max => last.absorb(&rule),
            _ => merged.push(rule),
        }
    }
    merged
}

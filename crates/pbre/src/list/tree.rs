//! A decision tree on the exact values, whose leaves are a first list for a model of many boxes.
//!
//! No one of 500 boxes removes a good share of the errors, so a search that adds a rule at a time
//! never gets to the last of them. A tree finds them all at once.

use std::ops::Range;

use super::evidence::Evidence;
use super::fit::{Draft, Premise};
use super::grid::{Bins, Grid};

/// A split must lower the Gini impurity by this many rows, which one stray row does not.
const LEAST_GAIN: f64 = 2.5;
/// A node with this share of wrong rows is split anyway: a chequerboard's first cut gains nothing.
const MIXED: f64 = 0.2;
/// That needs a node with this share of all rows, which bounds the leaves that noise can make.
const LEAST_MIXED_SHARE: f64 = 1.0 / 2000.0;
/// The leaves are boxes if as many median leaves weigh this many times their errors and conditions.
/// Along a curved boundary most leaves are tiny.
const SOLID: f64 = 5.0;

/// A column's place and a value. The rows with a lesser value pass; for text, with a lesser code.
type Cut = (usize, f64);

struct Leaf {
    /// The cuts on its path that its rows pass. Those that they fail need no condition, as an
    /// earlier leaf has taken the rows that pass.
    cuts: Vec<Cut>,
    label: usize,
    /// The weight of its rows with that label, and of the others.
    right: f64,
    wrong: f64,
}

/// The leaves, with those that pass a cut before those that fail it.
pub(super) struct Tree(Vec<Leaf>);

impl Tree {
    pub(super) fn grow(evidence: &Evidence<'_>, stop: &dyn Fn() -> bool) -> Self {
        let mut tree = Self(Growth::new(evidence, stop).collect());
        if tree.boxes() == 0 {
            tree.keep_largest(3 * evidence.conclusions());
        }
        tree
    }

    /// The tree, if its leaves are [boxes](Self::boxes). It gives up early where they are far from it.
    pub(super) fn of_boxes(evidence: &Evidence<'_>, stop: &dyn Fn() -> bool) -> Option<Self> {
        const FIRST_LEAVES: usize = 128;
        let mut growth = Growth::new(evidence, stop);
        let mut tree = Self(growth.by_ref().take(FIRST_LEAVES).collect());
        if tree.solidity() < SOLID / 3.0 {
            return None;
        }
        tree.0.extend(growth);
        (tree.boxes() > 0).then_some(tree)
    }

    /// How many boxes the model is made of, or 0 if it is not.
    pub(super) fn boxes(&self) -> usize {
        if self.solidity() >= SOLID { self.0.len() } else { 0 }
    }

    fn solidity(&self) -> f64 {
        let mut weights: Vec<_> = self.0.iter().map(|leaf| leaf.right).collect();
        weights.sort_unstable_by(f64::total_cmp);
        let wrong = self.0.iter().map(|leaf| leaf.wrong).sum::<f64>() / weights.len() as f64;
        weights[(weights.len() - 1) / 2] / (wrong + 2.0)
    }

    fn keep_largest(&mut self, count: usize) {
        let mut order = Vec::from_iter(0..self.0.len() - 1);
        order.sort_by(|&a, &b| self.0[b].right.total_cmp(&self.0[a].right));
        let mut is_kept = vec![true; self.0.len()];
        order.into_iter().skip(count).for_each(|leaf| is_kept[leaf] = false);
        let mut is_kept = is_kept.into_iter();
        self.0.retain(|_| is_kept.next() == Some(true));
    }

    pub(super) fn cuts(&self) -> Vec<Cut> {
        self.0.iter().flat_map(|leaf| leaf.cuts.iter().copied()).collect()
    }

    /// A rule for each leaf, on a `grid` that has the [cuts](Self::cuts).
    pub(super) fn list(&self, grid: &Grid<'_>) -> Vec<Draft<usize>> {
        let condition = |&(index, value): &Cut| {
            let axis = &grid.axes[index];
            let bins = 0..axis.spans.partition_point(|span| span.0 < value);
            (index, if axis.is_text { Bins::Set(bins.collect()) } else { Bins::Run(bins) })
        };
        let draft = |leaf: &Leaf| Draft {
            premise: Premise::new(leaf.cuts.iter().map(condition).collect(), grid),
            conclusion: leaf.label,
        };
        self.0.iter().map(draft).collect()
    }
}

/// Gives the leaves one by one, depth first.
struct Growth<'a> {
    evidence: &'a Evidence<'a>,
    stop: &'a dyn Fn() -> bool,
    /// For each column, the rows: node after node, and in each by value, the missing last.
    orders: Vec<Vec<u32>>,
    /// The nodes to come, each as its part of the orders and the cuts that it passes.
    nodes: Vec<(Range<usize>, Vec<Cut>)>,
    /// The rows and the weight of each label: in the node at hand, and before a cut.
    totals: Vec<(usize, f64)>,
    passed: Vec<(usize, f64)>,
}

#[derive(Clone, Copy)]
struct Split {
    cut: Cut,
    gain: f64,
    /// If no label has rows on both sides, the rows on the smaller side; else 0.
    clean_rows: usize,
}

impl<'a> Growth<'a> {
    fn new(evidence: &'a Evidence<'a>, stop: &'a dyn Fn() -> bool) -> Self {
        let order = |values: &[f64]| {
            let last_if_missing = |value: f64| if value.is_nan() { f64::INFINITY } else { value };
            let mut rows: Vec<_> = values.iter().copied().map(last_if_missing).zip(0..).collect();
            rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            rows.into_iter().map(|(_, row)| row).collect()
        };
        let tallies = vec![(0, 0.0); evidence.conclusions()];
        Self {
            evidence,
            stop,
            orders: evidence.columns.iter().map(|column| order(&column.values)).collect(),
            nodes: vec![(0..evidence.rows(), Vec::new())],
            totals: tallies.clone(),
            passed: tallies,
        }
    }

    /// The most even split that parts no label's rows, or else the one that gains most.
    fn best_split(&mut self, node: &Range<usize>) -> Option<Split> {
        let Evidence { labels, weights, columns, .. } = self.evidence;
        let all: f64 = self.totals.iter().map(|it| it.1).sum();
        let squares: f64 = self.totals.iter().map(|it| it.1 * it.1).sum();
        let mut best: Option<Split> = None;
        for (index, (column, order)) in columns.iter().zip(&self.orders).enumerate() {
            self.passed.fill((0, 0.0));
            let (mut left, mut left_squares, mut right_squares, mut parted) =
                (0.0, 0.0, squares, 0);
            for (pair, rows) in order[node.clone()].windows(2).zip(1..) {
                let (row, next) = (pair[0] as usize, column.values[pair[1] as usize]);
                let (weight, total) = (weights[row], self.totals[labels[row]]);
                let passed = &mut self.passed[labels[row]];
                left_squares += weight * (2.0 * passed.1 + weight);
                right_squares -= weight * (2.0 * (total.1 - passed.1) - weight);
                left += weight;
                *passed = (passed.0 + 1, passed.1 + weight);
                parted = parted + usize::from(passed.0 == 1) - usize::from(passed.0 == total.0);
                if column.values[row] < next && left > 1e-9 && all - left > 1e-9 {
                    let gain = left_squares / left + right_squares / (all - left) - squares / all;
                    let clean_rows = if parted == 0 { rows.min(node.len() - rows) } else { 0 };
                    let clean_rows = if clean_rows > 1 { clean_rows } else { 0 };
                    if best.is_none_or(|it| (clean_rows, gain) > (it.clean_rows, it.gain)) {
                        best = Some(Split { cut: (index, next), gain, clean_rows });
                    }
                }
            }
        }
        best
    }

    /// Puts the rows of `node` that pass `cut` first in every order, and returns where they end.
    fn part(&mut self, node: &Range<usize>, (index, value): Cut) -> usize {
        let values = &self.evidence.columns[index].values;
        let (mut end, mut failing) = (node.start, Vec::with_capacity(node.len()));
        for order in &mut self.orders {
            end = node.start;
            failing.clear();
            for at in node.clone() {
                if values[order[at] as usize] < value {
                    order[end] = order[at];
                    end += 1;
                } else {
                    failing.push(order[at]);
                }
            }
            order[end..node.end].copy_from_slice(&failing);
        }
        end
    }
}

impl Iterator for Growth<'_> {
    type Item = Leaf;

    fn next(&mut self) -> Option<Leaf> {
        let (mut node, mut cuts) = self.nodes.pop()?;
        loop {
            self.totals.fill((0, 0.0));
            for &row in &self.orders[0][node.clone()] {
                let total = &mut self.totals[self.evidence.labels[row as usize]];
                *total = (total.0 + 1, total.1 + self.evidence.weights[row as usize]);
            }
            let weights = self.totals.iter().map(|it| it.1);
            let (label, right) = weights.clone().enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
            let wrong = weights.sum::<f64>() - right;
            let is_mixed = wrong > MIXED * (right + wrong)
                && node.len() as f64 >= LEAST_MIXED_SHARE * self.evidence.rows() as f64;
            let split = (wrong > 0.0 && !(self.stop)()).then(|| self.best_split(&node)).flatten();
            let is_worthwhile = |it: &Split| is_mixed || it.clean_rows > 0 || it.gain >= LEAST_GAIN;
            let Some(Split { cut, .. }) = split.filter(is_worthwhile) else {
                return Some(Leaf { cuts, label, right, wrong });
            };
            let end = self.part(&node, cut);
            self.nodes.push((end..node.end, cuts.clone()));
            cuts.retain(|earlier| earlier.0 != cut.0);
            cuts.push(cut);
            node.end = end;
        }
    }
}
